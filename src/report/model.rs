//! The result of a check, as it is stored and as every format sees it.
//! Its JSON is a public interface: fields may be added, and none may change or go.

use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::assignment::model::Kind;
use crate::base::language::Lang;
use crate::fairness::Status;
use crate::pin::{Draws, Pinned};
use crate::process::Waiting;

pub const RESULT_FORMAT: u32 = 1;

/// Points, to the hundredth.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Points(pub f64);

impl Points {
    pub fn of(points: f64) -> Self {
        Self::sum([points].into_iter())
    }

    pub fn sum(all: impl Iterator<Item = f64>) -> Self {
        Self(all.map(|points| (points * 100.0).round()).fold(0.0, |sum, one| sum + one) / 100.0)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl fmt::Display for Points {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The result of checking one submission.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "homeplate result")]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    pub assignment: String,
    pub title: String,
    /// Optional rules can lift it above `max_score`.
    pub score: Points,
    /// The points of the required rules that apply.
    pub max_score: Points,
    /// The points of unclear rules. While this is above 0, the score is not a grade.
    pub undecided_points: Points,
    /// No required rule failed, was blocked or is unclear.
    pub passed: bool,
    /// How many lines were typed into the program.
    pub inputs: usize,
    /// How often the program was started.
    pub runs: usize,
    pub rules: Vec<RuleResult>,
    /// Remarks that change no verdict.
    pub notes: Vec<String>,
    /// The toolchain that ran it.
    pub language: Option<String>,
    /// The file in which the program starts.
    pub entry: Option<String>,
    /// The version of each compiler or interpreter that was used.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tools: IndexMap<String, String>,
    /// The language of this result's texts.
    pub lang: Lang,
    pub seed: u64,
    pub thorough: bool,
    pub waiting: Waiting,
    /// Under the fallback, the program itself told of every wait for input.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signalled: bool,
    /// What the program got from the seed, in place of the machine's own.
    #[serde(default)]
    pub pinned: Vec<Pinned>,
    /// The program was kept from files that are not its own.
    pub sandboxed: bool,
    pub grader_version: String,
    pub assignment_hash: String,
    pub submission_hash: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RuleResult {
    pub id: String,
    pub status: Status,
    pub required: bool,
    pub kind: Kind,
    pub points: Points,
    /// 0 for advice and for a skipped rule.
    pub max_points: Points,
    pub title: String,
    /// Students' views leave out its details.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The instructor gives its points. Until then it is `unclear`, and does not count against `passed`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// What the grader gave, where the instructor's mark has taken its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_the_mark: Option<Given>,
    /// The rule whose result kept this one from being judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
    /// Why it is skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped_because: Option<String>,
    /// The rule that pays for the same mistake, so that this failure costs nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// The rule in which the mistake behind this failure lies, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// A command that shows the failure again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Given {
    pub status: Status,
    pub points: Points,
    pub max_points: Points,
}

/// One mistake, or one thing that the grader could not understand.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    pub reason: String,
    /// Where it matters, such as "only from the second game on".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub circumstance: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<Exchange>,
    /// The arguments that the program was started with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The files that were put beside it before the run, each with its beginning.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub files: IndexMap<String, String>,
    /// The random numbers that the assignment chose for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draws: Option<Draws>,
    /// The lines around a test's first difference, side by side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LinePair>,
    /// Those lines are of this file after the run, and not of the screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compared_file: Option<String>,
    /// The test's own lines, up to the one that shows it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<String>,
    /// The variables in the last of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_values: Option<String>,
    /// The call of a function that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What a compiler said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub got: Option<String>,
    /// Where those two first differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    /// Other typed lines that show the same mistake.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_inputs: Vec<String>,
    /// With `line`, the place in the submission. `at` says what happens there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<At>,
    /// In Python, the variables on that line.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, String>,
    /// The student's calls that were under way at a crash, the innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// The lines of source that this failure names, and those around them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<KeptLine>,
    /// The line that could not be understood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
    /// An override that would settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle: Option<String>,
    /// In a class, the name that the override's file must have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle_file: Option<String>,
    /// With that override, the program was played and understood. Otherwise it is a form to fill in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub settle_works: bool,
    /// What hidden rules typed in this dialogue. Students' views mask it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden_inputs: Vec<String>,
}

impl Failure {
    pub fn is_a_crash(&self) -> bool {
        self.line.is_some()
            && matches!(self.at, None | Some(At::Crashes | At::Recurses | At::Loops))
    }
}

/// What the program does at a line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum At {
    Prints,
    Reads,
    Loops,
    /// It hangs there, outside any loop.
    Lingers,
    Recurses,
    Crashes,
    /// The function that was called begins there.
    Defines,
    /// What the reason speaks of is written there.
    Stands,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub file: String,
    pub line: u32,
    pub function: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeptLine {
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Exchange {
    /// How many exchanges before this one are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted_before: usize,
    /// What was typed in them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub typed_before: Vec<String>,
    /// Absent when the program starts, and when input ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub end_of_input: bool,
    pub printed: String,
    /// For each of its lines, the student's line that printed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed_by: Vec<Option<Place>>,
    /// Which of its lines is the wrong one, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrong_line: Option<usize>,
    /// It is a turn of a hidden rule. Students' views leave out its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

/// A side is absent where it has run out of lines.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LinePair {
    pub wanted: Option<String>,
    pub got: Option<String>,
    /// This is where they part.
    pub differs: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Report {
    pub fn is_decided(&self) -> bool {
        self.undecided_points.0 == 0.0
    }

    /// Works the totals out from the rules.
    pub fn add_up(&mut self) {
        let those =
            |keep: fn(&RuleResult) -> bool| self.rules.iter().filter(move |rule| keep(rule));
        let most = |keep| Points::sum(those(keep).map(|rule| rule.max_points.0));
        self.score = Points::sum(self.rules.iter().map(|rule| rule.points.0));
        self.max_score = most(|rule| rule.required);
        self.undecided_points = most(|rule| rule.status == Status::Unclear);
        self.passed =
            those(|rule| rule.required && !rule.by_hand).all(|rule| rule.status.is_fine());
    }
}

impl RuleResult {
    /// Undecided points are not lost.
    pub fn lost(&self) -> Points {
        Points::of(if self.status == Status::Unclear {
            0.0
        } else {
            self.max_points.0 - self.points.0
        })
    }

    /// Whether the grader could not decide it, and nobody has yet.
    pub fn is_unclear(&self) -> bool {
        self.status == Status::Unclear && !self.by_hand
    }
}
