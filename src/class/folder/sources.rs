//! The source files that were graded: who handed in the same, and a folder for tools that compare them.

use std::path::Path;

use indexmap::IndexMap;

use crate::assignment::Assignment;
use crate::base::disk::Fingerprint;
use crate::base::disk::names::{stays_within, text_of};
use crate::report::{Graded, harmless, one_line};
use crate::submission::{self, Submission};

pub const FOLDER: &str = "sources";
const MOST_BYTES: u64 = 256 * 1024;

/// Those that the graded program reaches. If none was chosen, those of every program.
pub fn sources(
    submission: &Submission,
    assignment: &Assignment,
    entry: Option<&str>,
) -> IndexMap<String, String> {
    let programs = submission::candidates_among(&submission.files, assignment, entry);
    let (mut sources, mut bytes) = (IndexMap::new(), 0);
    for file in programs.iter().flat_map(|program| &program.reached) {
        let (name, text) = (one_line(&file.name), text_of(file));
        let is_theirs = !submission::is_provided(file, assignment) && !text.contains('\0');
        if is_theirs && bytes + file.bytes <= MOST_BYTES && !sources.contains_key(&name) {
            bytes += file.bytes;
            sources.insert(name, harmless(&text.replace("\r\n", "\n").replace('\t', "    ")));
        }
    }
    sources
}

/// File names do not count.
pub fn identical(all: &[Graded]) -> Vec<Vec<String>> {
    let mut by_code: IndexMap<String, Vec<String>> = IndexMap::new();
    for graded in all {
        let mut code: Vec<String> =
            graded.sources.values().map(|text| text.split_whitespace().collect()).collect();
        code.retain(|text| !text.is_empty());
        code.sort();
        if !code.is_empty() {
            by_code
                .entry(Fingerprint::default().add(code.join("\0")).hex())
                .or_default()
                .push(graded.id.clone());
        }
    }
    by_code.into_values().filter(|ids| ids.len() > 1).collect()
}

/// Where a source goes in the results folder: a folder for each language, and in it one for each
/// submission, named as its feedback page is.
pub fn place(language: Option<&str>, feedback: &str, file: &str) -> Option<String> {
    let owner = Path::new(feedback).file_stem()?.to_str()?;
    Some(format!("{FOLDER}/{}/{owner}/{file}", language?)).filter(|path| stays_within(path))
}
