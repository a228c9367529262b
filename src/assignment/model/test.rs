//! The short form: one run of a program, as a pasted dialogue or against a model solution.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::dialogue::OtherEnd;
use super::listed_draws::ListedDraws;
use super::many::Many;
use crate::assignment::{Code, Fill};

/// One run of the program, and what it must print.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Test {
    /// Lets an assignment that extends this one change the test.
    name: Option<String>,
    /// The rule that it tests.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: String,
    /// All that is printed, with each typed line between « and ». `...` stands for any text.
    pub dialogue: Option<Fill>,
    /// In place of a dialogue: all the lines to type.
    pub input: Option<Many<Fill>>,
    /// In place of a dialogue: all the lines wanted.
    pub output: Option<Many<Fill>>,
    /// Lines in the submission's language that run in place of its main program. `EXPRESSION ==> VALUE`
    /// demands a value.
    pub code: Option<Code>,
    /// A file of unit tests, beside the assignment. With `catches`, the student's own.
    pub suite: Option<String>,
    /// Keeps the suite's cases whose names hold this text.
    pub only: Option<String>,
    /// Wrong solutions, beside the assignment, on each of which the student's suite must fail.
    pub catches: Many<String>,
    /// What the source must have: a call such as `sort()`, an import, or a word such as `recursion`.
    pub uses: Many<String>,
    /// What the source must not have.
    pub avoids: Many<String>,
    /// Limits `uses` and `avoids` to one function, and those of the student's that it calls.
    pub within: Option<String>,
    /// Plays the test once for each value, which expressions know as `each`.
    pub each: Vec<serde_json::Value>,
    /// The program's arguments.
    pub args: Many<Fill>,
    /// Files that are put beside the program, by name.
    pub files: IndexMap<String, Given>,
    /// The random numbers that the program gets.
    pub draws: Option<ListedDraws>,
    /// Files that the program must have written when it ends, by name. `false` for one that must not be there.
    pub writes: IndexMap<String, Written>,
    /// Texts that the program must not print.
    pub never: Many<Fill>,
    /// With `false`, the wanted lines may come in any order.
    pub in_order: Option<bool>,
    /// A program beside the assignment that judges the output. It is given three files: the input, the
    /// output and the model's output.
    pub checker: Option<String>,
    /// What the checker gets as the model's output, where there is no model. `publish` writes it.
    pub model_output: Option<String>,
    /// The exit status. If none is given, any will do, but no crash.
    #[schemars(range(min = 0, max = 255))]
    pub exit: Option<i32>,
    /// In place of `exit`, where the task asks for an error and names no status.
    pub ends: Option<OtherEnd>,
    /// The program must end with this exception, or one that extends it, uncaught.
    pub raises: Option<String>,
    /// Its input is bad, so it counts only if good input gets another reply.
    pub refuses: bool,
    /// After the last line it must wait for input, instead of ending.
    pub waits: bool,
    /// The lines of one run. The model gives the answers.
    pub send: Many<Fill>,
    /// Lines to pick from, after any `send`, until the model ends.
    pub keep_sending: Many<Fill>,
    /// How often to play it, each time with new `dice`.
    #[schemars(range(min = 1, max = 10_000))]
    pub times: Option<usize>,
    /// What counts when output is compared.
    pub compare: Option<Compare>,
    /// How much each number may differ.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// Whether the text before a typed line is compared.
    pub prompts: Option<Prompts>,
}

/// A file's text, or the file beside the assignment that holds it.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Given {
    Text(Fill),
    Beside(Beside),
}

/// A file's text, the file beside the assignment that holds it, or `false`.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Written {
    Is(Given),
    Exists(bool),
}

/// A file beside the assignment.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Beside {
    /// Its path from the assignment's folder. One that is not text is compared byte for byte.
    pub file: String,
}

impl Given {
    pub fn text(&self) -> Option<&Fill> {
        match self {
            Self::Text(text) => Some(text),
            Self::Beside(_) => None,
        }
    }
}

impl Written {
    pub fn text(&self) -> Option<&Fill> {
        match self {
            Self::Is(given) => given.text(),
            Self::Exists(_) => None,
        }
    }
}

/// What a test is put to.
#[derive(Clone, Copy, PartialEq)]
pub enum TestKind {
    Program,
    Code,
    Suite,
    Source,
}

impl Test {
    pub fn kind(&self) -> TestKind {
        match self {
            Self { code: Some(_), .. } => TestKind::Code,
            Self { suite: Some(_), .. } => TestKind::Suite,
            _ if !self.uses.is_empty() || !self.avoids.is_empty() => TestKind::Source,
            _ => TestKind::Program,
        }
    }

    /// Whether it is one run on a terminal.
    pub fn is_played(&self) -> bool {
        matches!(self.kind(), TestKind::Program | TestKind::Code)
    }

    pub fn needs_the_model(&self) -> bool {
        self.takes_the_models_output() || self.code.as_ref().is_some_and(Code::asks_the_model)
    }

    /// Whether it says nothing of its own about what the run must do.
    pub fn takes_the_models_output(&self) -> bool {
        let demands_more = !self.writes.is_empty()
            || !self.never.is_empty()
            || self.checker.is_some()
            || self.code.is_some();
        self.is_played()
            && !self.says_what_is_printed()
            && (!demands_more || self.generates_input())
    }

    pub fn says_what_is_printed(&self) -> bool {
        self.dialogue.is_some() || self.output.is_some()
    }

    pub fn generates_input(&self) -> bool {
        !self.send.is_empty() || !self.keep_sending.is_empty()
    }
}

/// What counts when output is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    /// Each line's text, letter case and leading spaces. Not trailing spaces or empty lines.
    #[default]
    Lines,
    /// The words and numbers in order. Not letter case, punctuation or spacing.
    Words,
    /// The numbers in order, and nothing else.
    Numbers,
    /// Everything but the line ending.
    Exact,
}

/// Whether the text before a typed line is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    /// Any prompt will do, or none.
    #[default]
    Free,
    /// It must be as written.
    Exact,
}
