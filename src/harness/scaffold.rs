//! The files of ours that are compiled with a submission's.

use indexmap::IndexSet;

use super::lines::{self, Language};
use crate::assignment::CodeLine;
use crate::submission::{Around, Codebase};

/// Each test's number, and its lines.
pub(super) type Tests<'a> = &'a [(usize, Vec<CodeLine>)];

pub(super) fn names_needed(tests: Tests) -> IndexSet<String> {
    tests.iter().flat_map(|(_, code)| lines::names_needed(code)).collect()
}

/// The file of all tests, which knows where each of its lines has come from.
#[derive(Default)]
pub(super) struct TestsFile {
    pub text: String,
    pub origins: Vec<Option<(usize, usize)>>,
}

impl TestsFile {
    pub fn ours(&mut self, lines: &str) {
        lines.lines().for_each(|line| self.line(line, None));
    }

    fn line(&mut self, line: &str, origin: Option<(usize, usize)>) {
        self.text.extend([line, "\n"]);
        self.origins.push(origin);
    }

    pub fn imports(&mut self, tests: Tests) {
        for (test, code) in tests {
            let imports = code.iter().enumerate().filter(|(_, it)| lines::is_an_import(&it.text));
            imports.for_each(|(at, it)| self.line(&it.text, Some((*test, at))));
        }
    }

    pub fn function(&mut self, heading: &str, test: usize, code: &[CodeLine], language: Language) {
        self.line(&format!("{heading} {{"), Some((test, 0)));
        for (at, line) in lines::reporting(code, language).iter().enumerate() {
            self.line(if lines::is_an_import(line) { "" } else { line }, Some((test, at)));
        }
        self.line("}", Some((test, code.len().saturating_sub(1))));
    }
}

pub(super) struct Scaffold {
    /// The driver first.
    pub added: Vec<(String, String)>,
    pub tests: TestsFile,
    /// The student's files that the compiler is not to be given.
    pub unlinked: Vec<String>,
}

impl Scaffold {
    pub fn around<T>(&self, codebase: &Codebase, then: impl FnOnce(&Around) -> T) -> T {
        then(&Around {
            codebase,
            added: &self.added,
            is_linked: &|file| !self.unlinked.contains(&file.name),
        })
    }
}

/// A file with these parts as spaces, so that no line moves.
pub(super) fn blanked(text: &str, parts: impl Iterator<Item = std::ops::Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    parts
        .flatten()
        .filter(|at| !b"\r\n".contains(&text.as_bytes()[*at]))
        .for_each(|at| bytes[at] = b' ');
    String::from_utf8_lossy(&bytes).into_owned()
}
