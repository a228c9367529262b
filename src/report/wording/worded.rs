//! One finding in words, before it is made harmless and cut to size.

use crate::report::model::{At, LinePair};

#[derive(Default)]
pub struct Worded {
    pub reason: String,
    pub call: Option<String>,
    pub output: Option<String>,
    pub wanted: Option<String>,
    pub got: Option<String>,
    pub difference: Option<String>,
    pub lines: Vec<LinePair>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// A crash, unless it says otherwise.
    pub at: Option<At>,
    /// A test's own lines, and the variables in the last.
    pub code: Vec<String>,
    pub code_values: Option<String>,
    pub compared_file: Option<String>,
}

impl From<String> for Worded {
    fn from(reason: String) -> Self {
        Self { reason, ..Self::default() }
    }
}
