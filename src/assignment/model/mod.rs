//! What an assignment's files may say. The comments here are also the JSON Schema's descriptions.

mod beyond_turns;
mod demand;
mod dialogue;
mod late;
mod listed_draws;
mod many;
mod message;
mod test;
mod toolchain;
mod version;
mod wording;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use beyond_turns::*;
pub use demand::Demand;
pub use dialogue::*;
pub use late::*;
pub use listed_draws::*;
pub use message::*;
pub use test::*;
pub use toolchain::*;
pub use version::Version;

use super::{Expr, Variables};
use crate::base::language::{Lang, Text};
use crate::process::Limits;

/// An assignment for homeplate. Any of these keys may stand in any TOML file of its folder.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
#[schemars(title = "homeplate assignment")]
pub struct Spec {
    /// The version of the file format.
    #[schemars(range(min = 1, max = 1))]
    format: Option<u32>,
    /// A built-in assignment, or a folder relative to this one, that this one changes.
    extends: Option<String>,
    /// Stands in results. The folder's name, if none is given or inherited.
    pub name: String,
    /// The homework's name, at the top of reports.
    pub title: Text,
    /// A dialogue to show students. A typed line stands between « and ».
    pub example: String,
    /// How the program is found in what a student hands in.
    pub submission: SubmissionSettings,
    /// Libraries that every submission may use.
    pub libraries: Libraries,
    /// What late work costs.
    pub late: Option<Late>,
    /// What a program may use.
    pub limits: Limits,
    /// What a compiler may use.
    pub build_limits: Limits,
    /// How much is played beyond the written scenarios.
    pub exploration: Exploration,
    /// The variables that each run starts with. One given here is not learned.
    pub values: IndexMap<String, serde_json::Value>,
    /// The marking scheme, by rule id.
    #[serde(rename = "rule")]
    pub rules: IndexMap<String, Rule>,
    /// Runs of the program, each with what it must print.
    #[serde(rename = "test")]
    pub tests: Vec<Test>,
    /// A right solution, as a file or a folder. It gives the answers that tests and functions leave out.
    pub model: Option<String>,
    /// For all tests: what counts when output is compared.
    pub compare: Compare,
    /// For all tests and functions: how much each number may differ.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// For all tests: whether the text before a typed line is compared.
    pub prompts: Prompts,
    /// Wanted lines that do not vary with the input, in place of those that the tests show. `publish`
    /// writes it.
    pub frame: Option<Vec<String>>,
    /// What a program may say, by name.
    #[serde(rename = "message")]
    pub messages: IndexMap<String, Message>,
    /// What the program must print before its first input.
    pub start: Move,
    /// The turns that the grader strings together, by name.
    #[serde(rename = "move")]
    pub moves: IndexMap<String, Move>,
    /// Side questions that a program may ask, with their answers.
    #[serde(rename = "aside")]
    pub side_questions: IndexMap<String, SideQuestion>,
    /// Lists of moves that are always played.
    #[serde(rename = "scenario")]
    pub scenarios: Vec<Scenario>,
    /// Trial plays that find out how a program wants its input.
    #[serde(rename = "learn")]
    pub probes: IndexMap<String, Probe>,
    /// Tests on the values that a program draws at random.
    #[serde(rename = "sample")]
    pub samples: IndexMap<String, Sample>,
    /// Functions that are called directly, by their names.
    #[serde(rename = "function")]
    pub functions: IndexMap<String, Function>,
    /// A rule for the exact wording.
    pub wording: Wording,
    /// The compilers and interpreters to look for.
    #[serde(rename = "tool")]
    pub tools: IndexMap<String, Tool>,
    /// Lists of arguments, which a toolchain's commands insert as `{name}`.
    pub arguments: IndexMap<String, Vec<String>>,
    /// How each language is recognised, built and run.
    #[serde(rename = "toolchain")]
    pub toolchains: IndexMap<String, Toolchain>,
}

/// The state of a program that has just started, where `start` names none.
pub const FIRST_STATE: &str = "start";

impl Spec {
    /// Fills in what is implied, and gives each step that is written in place a move of its own.
    pub(super) fn complete(&mut self) {
        self.start.complete_as_the_start();
        if self.start.own.rule.is_none() {
            let required = || self.rules.iter().filter(|(_, rule)| rule.must_pass());
            let required =
                required().find(|(id, _)| self.needs_the_program(id)).or(required().next());
            self.start.own.rule = required.map(|(id, _)| id.clone());
        }
        if self.example.is_empty() {
            let is_shown =
                |test: &&Test| self.rules.get(&test.rule).is_some_and(|rule| !rule.hidden);
            let mut dialogues =
                self.tests.iter().filter(is_shown).filter_map(|test| test.dialogue.as_ref());
            self.example = dialogues
                .find(|text| !text.0.contains("{{"))
                .map(|text| text.0.clone())
                .unwrap_or_default();
        }
        self.scenarios.retain(|scenario| !scenario.drop);
        for (number, scenario) in self.scenarios.iter_mut().enumerate() {
            for (index, step) in scenario.steps.iter_mut().enumerate() {
                let name = format!("scenario {} step {}", number + 1, index + 1);
                if let ScenarioStep::InPlace(_) = step
                    && let ScenarioStep::InPlace(mut written) =
                        std::mem::replace(step, ScenarioStep::Named(name.clone()))
                {
                    written.explore = Some(false);
                    written.in_place = true;
                    written.rule = written.rule.or(scenario.rule.clone());
                    self.moves.insert(name, *written);
                }
            }
        }
        self.moves.values_mut().for_each(Move::complete);
        // A refusal that spoils the game spoils the next refusal too.
        let refusals = self.moves.values().filter(|move_| !move_.proved_by.is_empty());
        let refusals: Vec<(Vec<String>, String)> =
            refusals.map(|move_| (move_.from.to_vec(), move_.rule().to_owned())).collect();
        for move_ in self.moves.values_mut().filter(|move_| !move_.proved_by.is_empty()) {
            let beside = refusals
                .iter()
                .filter(|(from, rule)| **from == *move_.from && rule != move_.rule());
            move_.proved_by.extend(beside.map(|(_, rule)| rule.clone()).collect::<Vec<_>>());
        }
        self.messages
            .values_mut()
            .for_each(|message| message.complete(self.wording.rule.is_some()));
        for (table, function) in &mut self.functions {
            function.name.get_or_insert_with(|| table.clone());
            function.asks_the_model = self.model.is_some() && !function.demands_a_result();
        }
    }

    /// Without those that are dropped.
    pub fn graded_rules(&self) -> impl Iterator<Item = (&String, &Rule)> {
        self.rules.iter().filter(|(_, rule)| !rule.drop)
    }

    pub fn grades(&self, rule: &str) -> bool {
        self.rules.get(rule).is_some_and(|rule| !rule.drop)
    }

    pub fn hides(&self, rule: &str) -> bool {
        self.rules.get(rule).is_some_and(|rule| rule.hidden)
    }

    /// Its name, where it has no title.
    pub fn title_in(&self, lang: Lang) -> &str {
        Some(self.title.get(lang)).filter(|title| !title.is_empty()).unwrap_or(&self.name)
    }

    /// Whether there is anything for the search over moves to play.
    pub fn has_moves(&self) -> bool {
        !self.moves.is_empty() || self.start.is_written()
    }

    /// Whether any test or move says what the program draws.
    pub fn lists_draws(&self) -> bool {
        self.tests.iter().any(|test| test.draws.is_some())
            || self.moves_with_draws().next().is_some()
    }

    /// The start is among them.
    pub fn moves_with_draws(&self) -> impl Iterator<Item = &Move> {
        self.moves.values().chain([&self.start]).filter(|move_| move_.draws.is_some())
    }

    /// Whether the program is never run as a whole.
    pub fn has_only_functions(&self) -> bool {
        !self.has_moves() && self.tests.iter().all(|test| test.kind() != TestKind::Program)
    }

    /// Whether a submission must have a program that can be built and started.
    pub fn has_a_program(&self) -> bool {
        !self.has_only_functions() || !self.functions.is_empty()
    }

    /// Whether any test calls or reads the code, apart from its main program.
    pub fn tests_the_codebase(&self) -> bool {
        self.tests.iter().any(|test| test.kind() != TestKind::Program)
    }

    pub fn needs_the_program(&self, rule: &str) -> bool {
        let kinds = || self.tests.iter().filter(|test| test.rule == rule).map(Test::kind);
        let mut moves = self.moves.values().chain(self.start.is_written().then_some(&self.start));
        (kinds().next().is_none() && self.rules.get(rule).is_some_and(|it| !it.memory_safe))
            || kinds().any(|kind| kind == TestKind::Program)
            || moves.any(|move_| self.rules_of(move_).contains(&rule))
            || self.functions.values().any(|function| function.rule == rule)
    }

    /// The tools that a language's commands use, with their names.
    pub fn tools_of(&self, language: &str) -> impl Iterator<Item = (&String, &Tool)> {
        let toolchain = self.toolchains.get(language);
        self.tools.iter().filter(move |(name, _)| toolchain.is_some_and(|own| own.mentions(name)))
    }

    pub fn first_values(&self) -> Variables {
        let mut variables = Variables::default();
        let candidates = self.probes.values().flat_map(|probe| &probe.candidates);
        let first_tries = candidates.filter_map(|(name, values)| Some((name, values.first()?)));
        for (name, value) in first_tries.chain(&self.values) {
            variables.set(name, minijinja::value::Serde(value));
        }
        variables
    }

    /// The words of the homework's own texts, in lower case.
    pub fn vocabulary(&self) -> BTreeSet<String> {
        let shown = self.messages.values().filter_map(|message| message.shows.as_ref());
        let shown =
            shown.flat_map(|shows| shows.source().split('{').map(|piece| piece.rsplit('}').next()));
        let titles = [Lang::En, Lang::Ko].map(|lang| self.title.get(lang));
        let texts = shown.flatten().chain([self.example.as_str()]).chain(titles);
        let words = texts.flat_map(|text| text.split(|letter: char| !letter.is_alphabetic()));
        // In bytes: four Latin letters say about as much as two Hangul syllables.
        words.filter(|word| word.len() >= 4).map(str::to_lowercase).collect()
    }

    /// Every rule that playing this move can show to be kept or broken.
    pub fn rules_of<'a>(&'a self, move_: &'a Move) -> Vec<&'a str> {
        let mut rules = vec![&move_.own.rule];
        rules.extend(move_.checks.iter().map(|check| &check.rule));
        for outcome in move_.outcomes() {
            rules.push(&outcome.rule);
            rules.extend(outcome.checks.iter().map(|check| &check.rule));
            let expected = outcome.expect.iter().flat_map(Expected::entries);
            for message in expected.filter_map(|(name, _)| self.messages.get(name)) {
                rules.extend([&message.rule, &message.value_rule]);
                rules.extend(message.checks.iter().map(|check| &check.rule));
            }
        }
        rules.into_iter().filter_map(Option::as_deref).collect()
    }

    /// The rule that a program fails if it cannot even start.
    pub fn start_rule(&self) -> &str {
        let expected = self.start.outcomes().iter().flat_map(|outcome| outcome.expect.iter());
        let first = expected.flat_map(Expected::entries).next();
        let owner = first.and_then(|(name, _)| self.messages.get(name)?.rule.as_deref());
        owner.unwrap_or(self.start.rule())
    }
}

/// One line of the marking scheme.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Rule {
    /// What the rule demands, in a few words.
    pub title: Text,
    /// How a beginner might mend a failure.
    pub hint: Text,
    /// 1 if not given.
    #[schemars(range(min = 0, max = 10_000))]
    pub points: Option<f64>,
    /// How it counts. `required` if not given.
    pub kind: Kind,
    /// Students' reports give the status only.
    pub hidden: bool,
    /// If these rules fail on the same inputs, it is one mistake, and only the dearest rule pays.
    #[schemars(extend("x-kind" = "rule"))]
    pub follows: Vec<String>,
    /// The rule is skipped unless this holds once the program has started.
    pub when: Option<Expr>,
    /// It earns its points times the share of its cases that pass.
    pub partial: bool,
    /// For C and C++: the tests are played again under the compiler's sanitizers.
    pub memory_safe: bool,
    /// With `memory-safe` and no model: `code` tests free all that they get. `publish` writes it.
    pub tests_free: bool,
    /// The instructor gives its points, in a marks file. Until then it is undecided.
    pub by_hand: bool,
    /// Removes an inherited rule.
    pub drop: bool,
}

impl Rule {
    pub fn worth(&self) -> f64 {
        if self.kind == Kind::Advice { 0.0 } else { self.points.unwrap_or(1.0) }
    }

    /// Whether a check passes only if this does.
    pub fn must_pass(&self) -> bool {
        self.kind == Kind::Required && !self.drop && !self.by_hand
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Counts towards the maximum, and decides the exit code.
    #[default]
    Required,
    /// Earns extra points.
    Optional,
    /// Earns no points.
    Advice,
}

/// How the program is found in what a student hands in.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct SubmissionSettings {
    /// File names that the homework asks for. They are preferred to other programs.
    pub files: Vec<String>,
    /// The toolchains that are accepted; all, if empty.
    #[schemars(extend("x-kind" = "language"))]
    pub languages: Vec<String>,
    /// The file in which the program starts. For overrides, where a submission has several.
    pub entry: Option<String>,
    /// Of several programs, take the first that plays instead of asking which is meant.
    pub first_that_plays: bool,
    /// If a script prints nothing and defines this function, the grader calls it.
    pub main_function: Option<String>,
    /// Jars for JVM programs, relative to the file that names them.
    classpath: Vec<String>,
}

/// How much is played beyond the written scenarios.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Exploration {
    /// Random walks go on until this many lines have been typed.
    #[schemars(range(max = 10_000_000))]
    pub inputs: usize,
    /// Every move is tried after every two others and after long runs, and not only after each one.
    pub deep: bool,
    /// The most lines for one process. Recursive programs overflow their stacks in long runs.
    #[schemars(range(min = 10, max = 100_000))]
    pub inputs_per_run: usize,
    /// For a program that sleeps, exploration stops after this long; otherwise after ten times that.
    #[schemars(range(min = 0, max = 86_400))]
    pub seconds: f64,
}

/// Compares what is printed with each message's `shows`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Wording {
    /// The rule that a difference is charged to. With it, a message with a typing slip still counts.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: Option<String>,
    /// For each state, the prompt that must end a reply.
    #[schemars(extend("x-key-kind" = "state"))]
    pub prompts: IndexMap<String, String>,
}
