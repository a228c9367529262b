//! Moves, the ways in which they can turn out, and the scenarios that string them together.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listed_draws::ListedDraws;
use super::many::Many;
use super::message::Check;
use crate::assignment::{Expr, Fill, Pattern, Template};

/// The step that runs the program again in the same folder.
pub const RESTART: &str = "restart";
/// In `allow`, this stands for every message.
pub const ANYTHING: &str = "*";

/// One turn: a line that is typed, and what must come of it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Move {
    /// Another move, from which this one takes whatever it does not say itself.
    like: Option<String>,
    /// The rule that this move tests.
    #[schemars(extend("x-kind" = "rule"))]
    pub(super) rule: Option<String>,
    /// The states in which it can be played; any, if not given.
    #[schemars(extend("x-kind" = "state"))]
    pub from: Many<String>,
    /// It is played only if this holds once the program has started.
    pub when: Option<Expr>,
    /// The program is started anew for this move, with these arguments.
    pub args: Option<Many<Fill>>,
    /// The program is started anew for this move, with these files beside it.
    pub files: IndexMap<String, Fill>,
    /// The random numbers that the program gets from this move on. If it is the first of its run,
    /// from the start.
    pub draws: Option<ListedDraws>,
    /// Variables to set before typing.
    pub pick: IndexMap<String, Expr>,
    /// What to type. Each is tried. A line break types several lines, one per wait.
    pub send: Many<Template>,
    /// End the input instead of typing.
    pub end_input: bool,
    /// Instead of typing, play that move until the state or the round changes.
    #[schemars(extend("x-kind" = "move"))]
    pub repeat: Option<String>,
    /// Gives a list of texts. A line that quotes one of them, and not the typed line, is not read:
    /// it recalls an earlier turn.
    pub disregard: Option<Expr>,
    /// Variables to set once the reply is read, before it is judged.
    pub set: IndexMap<String, Expr>,
    /// The messages that must come. One that is listed twice must come twice.
    expect: Many<Expected>,
    /// They must come in the order in which they are listed.
    in_order: bool,
    /// Messages that may come too, or "*" for all.
    #[schemars(extend("x-kind" = "allowed"))]
    allow: Many<String>,
    /// The state that follows; the same, if not given.
    pub to: Option<String>,
    /// Whether the program must end.
    ends: Option<Ends>,
    /// The program must end with exactly this status.
    #[schemars(range(min = 0, max = 255))]
    exit: Option<i32>,
    /// The program must end with this exception, or one that extends it, uncaught.
    raises: Option<String>,
    /// A new game begins.
    new_round: bool,
    /// The name under which the reply's lines are learned.
    lines: Option<String>,
    /// Values to add to samples.
    #[schemars(extend("x-key-kind" = "sample"))]
    draw: IndexMap<String, Expr>,
    /// Checks for every outcome.
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    /// Alternatives, instead of one expectation. The first that fits is taken.
    #[serde(rename = "outcome")]
    alternatives: Vec<Outcome>,
    /// A fault in these rules that shows only after this move, say a refusal, is this move's.
    #[schemars(extend("x-kind" = "rule"))]
    pub proved_by: Vec<String>,
    /// Its input is bad, so it counts only if good input gets another reply. True where `proved-by`
    /// is given.
    refuses: Option<bool>,
    /// False keeps it out of exploration, so that only scenarios play it.
    pub(super) explore: Option<bool>,
    /// Nothing that follows it in a process could be judged fairly, so nothing else does.
    pub last: bool,
    /// A shorter processor limit for its reply.
    #[schemars(range(min = 0.1, max = 3600))]
    pub cpu_seconds: Option<f64>,
    /// The expectation that is written on the move itself.
    #[serde(skip)]
    pub own: Outcome,
    #[serde(skip)]
    pub in_place: bool,
}

impl Move {
    /// A start that demands nothing leaves the greeting to the student, whatever words it uses.
    pub(super) fn complete_as_the_start(&mut self) {
        if self.expect.is_empty() && self.allow.is_empty() && self.alternatives.is_empty() {
            self.allow.0.push(ANYTHING.to_owned());
        }
        self.complete();
    }

    pub(super) fn complete(&mut self) {
        use std::mem::take;
        self.own = Outcome {
            rule: self.rule.clone(),
            expect: take(&mut self.expect),
            in_order: self.in_order,
            allow: take(&mut self.allow),
            to: self.to.clone(),
            ends: self.ends,
            exit: self.exit,
            raises: self.raises.take(),
            new_round: self.new_round,
            lines: self.lines.take(),
            draw: take(&mut self.draw),
            ..Outcome::default()
        };
        for outcome in self.alternatives.iter_mut().chain([&mut self.own]) {
            if outcome.raises.is_some() {
                outcome.ends.get_or_insert(Ends::Otherwise(OtherEnd::WithError));
            }
        }
    }

    pub fn outcomes(&self) -> &[Outcome] {
        if self.alternatives.is_empty() {
            std::slice::from_ref(&self.own)
        } else {
            &self.alternatives
        }
    }

    /// Whether an expectation is written both on the move and in outcomes, which ignore it.
    pub fn mixes_forms(&self) -> bool {
        let own = &self.own;
        let written = !own.expect.is_empty()
            || !own.allow.is_empty()
            || own.ends.is_some()
            || own.exit.is_some()
            || own.new_round
            || own.in_order;
        !self.alternatives.is_empty() && (written || own.lines.is_some() || !own.draw.is_empty())
    }

    pub fn rule(&self) -> &str {
        self.own.rule.as_deref().unwrap_or_default()
    }

    /// For the start: whether the assignment demands anything of it.
    pub fn is_written(&self) -> bool {
        self.names_its_rule() || self.outcomes().iter().any(|outcome| !outcome.expect.is_empty())
    }

    pub fn starts_anew(&self) -> bool {
        self.args.is_some() || !self.files.is_empty()
    }

    pub fn names_its_rule(&self) -> bool {
        self.rule.is_some()
    }

    pub fn explores(&self) -> bool {
        self.explore != Some(false)
    }

    pub fn starts_from(&self, state: &str) -> bool {
        self.from.is_empty() || self.from.iter().any(|from| from == state)
    }

    /// A move that play must come through unharmed, such as a bad guess.
    pub fn is_a_refusal(&self) -> bool {
        !self.proved_by.is_empty()
    }

    pub fn refuses(&self) -> bool {
        self.refuses.unwrap_or(self.is_a_refusal())
    }

    pub fn variants(&self) -> usize {
        self.send.len().max(1)
    }
}

/// One way in which a move can rightly turn out.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Outcome {
    /// It is considered only if this holds once the reply is read.
    pub when: Option<Expr>,
    /// The move's rule, if not given.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: Option<String>,
    /// The messages that must come. One that is listed twice must come twice.
    pub expect: Many<Expected>,
    /// They must come in the order in which they are listed.
    pub in_order: bool,
    /// Messages that may come too, or "*" for all.
    #[schemars(extend("x-kind" = "allowed"))]
    pub allow: Many<String>,
    /// The state that follows; the move's, if not given.
    pub to: Option<String>,
    /// Whether the program must end.
    pub ends: Option<Ends>,
    /// The program must end with exactly this status.
    #[schemars(range(min = 0, max = 255))]
    pub exit: Option<i32>,
    /// The program must end with this exception, or one that extends it, uncaught.
    pub raises: Option<String>,
    /// A new game begins.
    pub new_round: bool,
    /// The program does not offer what its rule is about, so that rule is skipped.
    pub skips: bool,
    /// Further demands on the reply.
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    /// Values to add to samples.
    #[schemars(extend("x-key-kind" = "sample"))]
    pub draw: IndexMap<String, Expr>,
    /// Variables to set after the checks.
    pub set: IndexMap<String, Expr>,
    /// The name under which the reply's lines are learned.
    pub lines: Option<String>,
    /// Lines that come only with this outcome are learned as a way of saying this message.
    #[schemars(extend("x-kind" = "message"))]
    pub teaches: Option<String>,
}

impl Outcome {
    pub fn expected_names(&self) -> impl Iterator<Item = &str> {
        self.expect.iter().flat_map(Expected::entries).map(|(name, _)| name)
    }

    pub fn must_end_with_an_error(&self) -> bool {
        self.exit.is_some_and(|status| status != 0)
            || self.ends == Some(Ends::Otherwise(OtherEnd::WithError))
    }

    pub fn must_end(&self) -> bool {
        self.exit.is_some() || !matches!(self.ends, None | Some(Ends::Cleanly(false)))
    }
}

/// Whether the program must end: `true` demands exit status 0.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Ends {
    Cleanly(bool),
    Otherwise(OtherEnd),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OtherEnd {
    /// With an exit status other than 0. Death by a signal is none.
    WithError,
    /// With any exit status.
    Anyhow,
}

/// A message's name, or `{ name = { value = ... } }` to demand its values too.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Expected {
    #[schemars(extend("x-kind" = "message"))]
    Said(String),
    #[schemars(extend("x-key-kind" = "message"))]
    WithValues(IndexMap<String, IndexMap<String, Wanted>>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Wanted {
    Number(i64),
    Computed(Template),
}

impl Expected {
    pub fn entries(&self) -> Vec<(&str, Vec<(&str, &Wanted)>)> {
        match self {
            Self::Said(name) => vec![(name, Vec::new())],
            Self::WithValues(messages) => (messages.iter())
                .map(|(name, values)| {
                    (
                        name.as_str(),
                        values.iter().map(|(key, value)| (key.as_str(), value)).collect(),
                    )
                })
                .collect(),
        }
    }
}

/// A side question, such as "press Enter", which is answered within the turn.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct SideQuestion {
    /// Matched against the end of the reply. Named groups are variables for `answer`.
    pub asks: Many<Pattern>,
    /// It is not asked if this matches there too.
    pub unless: Many<Pattern>,
    /// How many of the reply's last lines are looked at; 1 if not given.
    #[schemars(range(min = 1, max = 100))]
    pub last_lines: Option<usize>,
    /// The moves after which it can come, "start" among them; any, if not given.
    #[schemars(extend("x-kind" = "turn"))]
    pub after: Vec<String>,
    /// It is answered only if this holds.
    pub when: Option<Expr>,
    /// An empty line, if not given.
    pub answer: Option<Template>,
}

/// A dialogue that is always played.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Scenario {
    /// Lets an assignment that extends this one change the scenario.
    pub name: String,
    /// The rule for steps that are written in place and name none.
    #[schemars(extend("x-kind" = "rule"))]
    pub rule: Option<String>,
    /// If a move cannot be played in the current state, the shortest way to it is played first.
    pub steps: Vec<ScenarioStep>,
    /// Removes the inherited scenario of this name.
    pub drop: bool,
}

impl Scenario {
    pub fn step_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            ScenarioStep::Named(name) => Some(name.as_str()),
            ScenarioStep::InPlace(_) => None,
        })
    }
}

/// A move's name, "restart", or a move written in place.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ScenarioStep {
    #[schemars(extend("x-kind" = "step"))]
    Named(String),
    InPlace(Box<Move>),
}

/// Finds out how a submission wants to be played, before anything is judged.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Probe {
    /// It is learned only if this holds.
    pub when: Option<Expr>,
    /// For each variable, the values to try. The first combination that plays is kept.
    #[serde(rename = "try")]
    pub candidates: IndexMap<String, Vec<serde_json::Value>>,
    /// The moves that must play.
    #[schemars(extend("x-kind" = "move"))]
    pub steps: Vec<String>,
    /// Must also come to hold. The steps end as soon as it does.
    pub needs: Option<Expr>,
    /// How often a combination is tried while all that is wrong is a missing message.
    #[schemars(range(min = 1, max = 100))]
    pub attempts: Option<usize>,
    /// The values to go on with if nothing plays; the first of each, if not given.
    pub otherwise: IndexMap<String, serde_json::Value>,
    /// A list of choices that had to be answered at the start may be a way of saying this message,
    /// with the answer as its `key`.
    #[schemars(extend("x-kind" = "message"))]
    pub teaches: Option<String>,
    /// If nothing plays, grading stops and every rule is unclear.
    pub essential: bool,
    /// If nothing plays, or the grader had to choose among answers that all play, a failure of these
    /// rules is unclear instead.
    #[schemars(extend("x-kind" = "rule"))]
    pub doubts: Vec<String>,
    /// The TOML that would settle that, made from `line`. Empty lines part forms that are tried one by one.
    pub settle: Option<Template>,
}
