//! Evidence from outside single turns: samples over many games, and calls of functions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::assignment::Expr;
use crate::base::language::Text;

/// Values that a program draws at random, judged together.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Sample {
    /// The rule that it tests.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: String,
    /// How many independent draws to collect.
    #[schemars(range(max = 100_000))]
    pub draws: usize,
    /// The moves that bring one more draw.
    #[schemars(extend("x-kind" = "move"))]
    pub steps: Vec<String>,
    /// The values that a right program draws from, all equally often, such as `range(1, 7) | list`.
    pub among: Expr,
    /// This many different values, or fewer, are too few.
    #[serde(default)]
    pub handful: usize,
    /// What must be true of at least one draw.
    #[serde(default, rename = "event")]
    pub events: Vec<Event>,
}

/// Something that must be true of at least one draw.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Event {
    /// Makes one event for each `item` of this list.
    #[serde(rename = "for")]
    pub each: Option<Expr>,
    /// A condition on `value`.
    pub holds: Expr,
    /// What a student reads if it never does.
    #[schemars(extend("x-kind" = "template"))]
    pub never: Text,
}

/// A function of the submission that is called directly, where its toolchain has a driver.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Function {
    /// The rule that it tests.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: String,
    /// The function's name, if it is not the table's. With it, one function can have several tables.
    pub name: Option<String>,
    /// The names by which expressions know the arguments.
    pub parameters: Vec<String>,
    /// The arguments of each call: a list, or a bare value for one parameter.
    pub calls: Vec<serde_json::Value>,
    /// Gives more calls.
    pub more_calls: Option<Expr>,
    /// Gives more calls for `--thorough`.
    pub thorough_calls: Option<Expr>,
    /// How often to call a function that has no parameters.
    #[schemars(range(max = 1_000_000))]
    pub times: usize,
    /// A function of the submission that is replaced, for one call per feed.
    pub replace: Option<String>,
    /// The values that the replacement returns, round and round. Expressions know them as `feed`.
    pub feeds: Vec<Vec<serde_json::Value>>,
    /// The right result, whose type must match too. If the table demands nothing, the model's.
    pub returns: Option<Expr>,
    /// Where several results are right: a condition on `returned`.
    pub accepts: Option<Expr>,
    /// What it must print.
    pub prints: Option<Expr>,
    /// The list of its arguments as it must leave them.
    pub leaves: Option<Expr>,
    /// It must raise this exception, or one that extends it: where the model does, if that is asked.
    pub raises: Option<String>,
    /// It must raise only if this holds.
    pub raises_when: Option<Expr>,
    /// How much each number may differ.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// The type that `returned` must have, by its name in the student's language.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// What `accepts` demands, in words.
    #[schemars(extend("x-kind" = "template"))]
    pub wanted: Option<Text>,
    /// The arguments with which to try an input on which a rule that follows this one failed.
    pub on_input: Option<Expr>,
    /// The arguments for which the function is specified at all.
    pub given: Option<Expr>,
    #[serde(skip)]
    pub asks_the_model: bool,
}

impl Function {
    pub fn demands_a_result(&self) -> bool {
        [&self.returns, &self.accepts, &self.prints, &self.leaves].iter().any(|key| key.is_some())
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}
