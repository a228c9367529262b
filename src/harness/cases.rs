//! What a built harness needs to know to run one test's lines.

use std::collections::HashMap;

use super::lines::Language;
use super::results::Uncompiled;
use super::scaffold::Scaffold;

pub enum Cases {
    /// Any lines can be run. These statements at the top of the student's files are left out.
    Scripted { language: Language, skipped: Vec<String> },
    /// Each code's number in the program.
    Compiled { numbers: HashMap<String, std::result::Result<usize, Uncompiled>>, sources: Scaffold },
}
