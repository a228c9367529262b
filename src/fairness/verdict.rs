//! What is decided for each rule.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::assignment::model::Rule;
use crate::evidence::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Exercised, and right every time.
    Pass,
    /// Shown wrong.
    Fail,
    /// Could not be reached because of another failure.
    Blocked,
    /// Does not apply, or is an optional part that was not attempted.
    Skipped,
    /// The grader could not understand the program; a person should look.
    Unclear,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Blocked => "blocked",
            Self::Skipped => "skipped",
            Self::Unclear => "unclear",
        }
    }

    pub fn is_fine(self) -> bool {
        matches!(self, Self::Pass | Self::Skipped)
    }
}

pub struct RuleVerdict<'a> {
    pub id: &'a str,
    pub rule: &'a Rule,
    pub status: Status,
    pub points: f64,
    pub max_points: f64,
    pub findings: Vec<Finding>,
    /// The rule whose failure kept this one from being judged.
    pub blocked_by: Option<&'a str>,
    /// The rule that has already paid for this failure.
    pub follows: Option<&'a str>,
    /// The rule in which the mistake behind this failure lies.
    pub cause: Option<&'a str>,
}
