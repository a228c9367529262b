//! The results of a class, as results.json holds them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::assignment::model::Late;
use crate::fairness::Status;
use crate::report::model::{Points, Report, RuleResult};

/// The results of a class.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "homeplate class results")]
pub struct ClassResults {
    /// The version of this format.
    pub format: u32,
    pub assignment: String,
    /// Of the assignment without any override.
    pub assignment_hash: String,
    /// Present if this is one part of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Identifies the whole class, the assignment, the grader and its settings.
    pub run_hash: String,
    #[serde(default)]
    pub layout: Option<Layout>,
    /// What each rule is worth where it applies.
    #[serde(default)]
    pub worth: IndexMap<String, Points>,
    /// Each changes with what its rule demands.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub rule_hashes: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late_policy: Option<Late>,
    pub submissions: Vec<Graded>,
    /// Students on the roster who handed in nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<Person>,
    /// What the download or the folder of overrides holds, and was not used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// Each list is the ids of submissions whose code is the same, spacing aside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub identical: Vec<Vec<String>>,
    /// The grades that differ from those that the results folder held before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

/// How a download says which files are whose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// A folder, a file or an archive for each student
    Plain,
    Canvas,
    Moodle,
    Gradescope,
    Classroom50,
    Brightspace,
}

impl Layout {
    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "plain folder",
            Self::Canvas => "Canvas download",
            Self::Moodle => "Moodle download",
            Self::Gradescope => "Gradescope export",
            Self::Classroom50 => "Classroom 50 clones",
            Self::Brightspace => "Brightspace download",
        }
    }
}

/// Whose a submission is, and how it arrived.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HandIn {
    pub id: String,
    /// From the roster, or else from the download.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The student's or the group's name as the download gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed: Option<String>,
    /// Other ways in which the download identifies the students, such as e-mail addresses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Those whom the download lists one by one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub submitters: Vec<Person>,
    /// Those who get the grade, where the roster or the download says who they are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub students: Vec<Person>,
    /// The platform calls it late.
    pub late: bool,
    /// When it was handed in, in the download's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_in: Option<String>,
    /// The name under which the platform's bulk upload takes its feedback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload: Option<String>,
    /// A roster was given, and this submission matches nobody on it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    pub id: String,
    pub name: Option<String>,
    /// Their other ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

impl Person {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        [&self.id].into_iter().chain(&self.aliases).map(String::as_str)
    }
}

/// The score and the rules are the final ones, after the instructor's marks and any late penalty.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Graded {
    #[serde(flatten)]
    pub hand_in: HandIn,
    /// The grader or its machine failed, so there is no grade.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The student's own page, relative to the results folder.
    pub feedback: String,
    /// The name of the override that it was graded with.
    #[serde(default, rename = "override", skip_serializing_if = "Option::is_none")]
    pub override_file: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// Before any mark or penalty. Absent if there is none, or if the grader could not judge a rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grader_score: Option<Points>,
    /// Present where its override changes the class's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late_policy: Option<Late>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lateness: Option<Lateness>,
    /// What the instructor should look into, beyond the result itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    #[serde(flatten)]
    pub report: Report,
    /// The source files of the program that was graded, each with its text.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sources: IndexMap<String, String>,
}

impl std::ops::Deref for Graded {
    type Target = HandIn;

    fn deref(&self) -> &HandIn {
        &self.hand_in
    }
}

impl Graded {
    pub fn new(hand_in: HandIn, report: Report) -> Self {
        let (
            error,
            feedback,
            override_file,
            marks,
            grader_score,
            late_policy,
            lateness,
            doubts,
            sources,
        ) = Default::default();
        Self {
            hand_in,
            error,
            feedback,
            override_file,
            marks,
            grader_score,
            late_policy,
            lateness,
            doubts,
            report,
            sources,
        }
    }

    /// `None` while a person has to look.
    pub fn grade(&self) -> Option<Points> {
        let stands = self.error.is_none() || !self.marks.is_empty();
        (stands && self.report.is_decided()).then_some(self.report.score)
    }

    /// The grade, or the grader's part of it while only rules that are marked by hand are open.
    pub fn graders_part(&self) -> Option<Points> {
        let by_hand = self.report.rules.iter().filter(|rule| rule.by_hand);
        let is_all_that_is_open =
            Points::sum(by_hand.map(|rule| rule.max_points.0)) == self.report.undecided_points;
        self.grade().or((self.error.is_none() && is_all_that_is_open).then_some(self.report.score))
    }

    /// The grade, or else the score so far if any points are decided.
    pub fn decided(&self) -> Option<Points> {
        let is_decided =
            |rule: &RuleResult| rule.status != Status::Unclear && rule.max_points.0 > 0.0;
        self.grade().or(self.report.rules.iter().any(is_decided).then_some(self.report.score))
    }

    pub fn is_late(&self) -> bool {
        self.late || self.lateness.is_some()
    }

    pub fn rule(&self, id: &str) -> Option<&RuleResult> {
        self.report.rules.iter().find(|rule| rule.id == id)
    }

    /// As grades.csv calls it.
    pub fn standing(&self) -> &'static str {
        let is_open = |rule: &RuleResult| rule.is_unclear() && rule.max_points.0 > 0.0;
        match self.grade() {
            None if self.error.is_some() => "grader-error",
            None if self.report.rules.iter().any(is_open) => "unclear",
            None => "to-mark",
            Some(_) if self.unlisted => "not-on-roster",
            Some(_) => "graded",
        }
    }
}

/// Points or a comment from the instructor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// Without one, the points are added to the total.
    pub rule: Option<String>,
    /// Absent from a mere comment.
    pub points: Option<Points>,
    pub comment: String,
    /// The line of source that the comment is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
    /// Of the submission that the instructor was looking at. Empty if that is not known.
    pub submission_hash: String,
    /// What the rule was worth when it was marked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of: Option<Points>,
    /// Of the rule as it was when it was marked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_hash: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    pub file: String,
    /// From 1.
    pub number: usize,
    /// As it read when the comment was written.
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lateness {
    /// Absent where the platform says only that it is late.
    pub days: Option<u32>,
    /// Those of the days that a term's allowance has paid for.
    #[serde(default)]
    pub late_days_spent: u32,
    pub due: String,
    pub handed_in: Option<String>,
    pub score_before: Points,
    pub penalty: Points,
}

/// What a doubt is about if a mark was given for other work, or for another rule.
pub const OLD_MARK: &str = "old mark";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Doubt {
    pub about: String,
    pub cause: String,
    pub next_step: String,
}

impl Doubt {
    pub fn new(about: &str, cause: impl Into<String>, next_step: &str) -> Self {
        Self {
            about: about.into(),
            cause: crate::report::text::one_line(&cause.into()),
            next_step: next_step.into(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
    /// It may be somebody's work, or meant for them.
    pub matters: bool,
}

impl LeftOut {
    pub fn new(name: &str, reason: &str, matters: bool) -> Self {
        Self { name: crate::report::text::one_line(name), reason: reason.into(), matters }
    }
}

/// Figures are written as grades.csv would, and a word stands for a missing one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub id: String,
    pub name: Option<String>,
    pub before: String,
    pub after: String,
    /// Each rule that changed, with its figure before and after.
    pub rules: Vec<[String; 3]>,
}

impl Change {
    pub fn told(&self) -> String {
        let rules =
            self.rules.iter().map(|[rule, before, after]| format!("{rule} {before} → {after}"));
        let mut rules: Vec<String> = rules.collect();
        if rules.len() > 4 {
            let more = format!("{} more", rules.len() - 3);
            rules.splice(3.., [more]);
        }
        let why = if rules.is_empty() { String::new() } else { format!(" ({})", rules.join(", ")) };
        format!("{} → {}{why}", self.before, self.after)
    }
}
