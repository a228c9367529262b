//! One run of a program that was built with a sanitizer, and what that reported.

use std::sync::{Arc, Mutex};

pub type SanitizedRuns = Arc<Mutex<Vec<SanitizedRun>>>;

#[derive(Clone, Default)]
pub struct SanitizedRun {
    pub program: String,
    /// The rule that it was played for.
    pub rule: String,
    /// The test's lines, if those ran in place of the main program.
    pub code: Option<String>,
    pub args: Vec<String>,
    pub files: Vec<(String, String)>,
    /// Each line that was typed, if one was, and the reply.
    pub turns: Vec<(Option<String>, String)>,
    pub report: String,
}
