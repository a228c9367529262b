//! A suite beside the code that it tests, before and after it is made ready to run.

use super::notes::CaseResult;
use crate::assignment::Suite;
use crate::base::disk::listing::File;
use crate::base::disk::names::folder_prefix;
use crate::base::disk::names::text_of;
use crate::base::error::Result;
use crate::evidence::Trouble;
use crate::submission::{Builder, Chooser, Codebase, Runnable, Submission, Unrunnable};

#[derive(Clone, Copy)]
pub struct Fixture<'a> {
    pub builder: &'a Builder<'a>,
    pub codebase: &'a Codebase,
    pub suite: &'a Suite,
}

pub struct Ready {
    pub runnable: Runnable,
    /// What its runner is told: a word, and a value.
    pub plan: Vec<(&'static str, String)>,
    /// The tests that had to be left out of the build.
    pub left_out: Vec<CaseResult>,
}

/// Why no test can run.
#[derive(Clone)]
pub enum Obstacle {
    Unrunnable(Unrunnable),
    Trouble(Trouble),
}

pub type Readied = std::result::Result<Ready, Obstacle>;

impl Fixture<'_> {
    /// The topmost folder of the sources, with its slash. The suite and its support go there.
    pub fn base(&self) -> String {
        let folders = self.codebase.files.iter().map(|file| folder_prefix(&file.name));
        folders.min_by_key(|folder| folder.len()).unwrap_or_default().to_owned()
    }

    /// The suite's support that is code.
    pub fn supporting_sources(&self) -> impl Iterator<Item = (String, String)> {
        let toolchain = self.builder.assignment.toolchains.get(&self.codebase.language);
        let is_code = move |file: &&File| {
            toolchain.is_some_and(|it| {
                it.is_for(&file.name) || (!it.build.is_empty() && it.is_a_companion(&file.name))
            })
        };
        self.suite.support.iter().filter(is_code).map(|file| (file.name.clone(), text_of(file)))
    }

    /// Puts the rest of the support in place, and takes away the student's own tests and settings.
    pub fn furnish(&self, runnable: &mut Runnable, base: &str) {
        let code: Vec<String> = self.supporting_sources().map(|(name, _)| name).collect();
        let data = self.suite.support.iter().filter(|file| !code.contains(&file.name));
        let data: Vec<File> = data
            .map(|file| File { name: format!("{base}{}", file.name), ..file.clone() })
            .collect();
        let is_a_test = |file: &File| {
            self.codebase.tests.iter().any(|test| test.path == file.path)
                && file.name.ends_with("conftest.py")
        };
        runnable
            .files
            .retain(|file| !is_a_test(file) && data.iter().all(|ours| ours.name != file.name));
        runnable.files.extend(data);
    }
}

/// The sources for a suite in this language. Java and Kotlin test each other.
pub fn codebase_for(builder: &Builder, language: &str) -> Option<Codebase> {
    let of = |language: &str| {
        let languages = [language.to_owned()];
        let chooser = Chooser { languages: Some(&languages), ..Chooser::of_any(builder) };
        chooser.codebase(None).ok()
    };
    match language {
        "java" => of("java")
            .filter(|it| !it.files.is_empty())
            .or_else(|| of("kotlin"))
            .or_else(|| of("java")),
        "kotlin" => {
            of("kotlin").or_else(|| Some(Codebase { language: language.to_owned(), ..of("java")? }))
        }
        _ => of(language),
    }
}

/// `None` if the assignment has no model.
pub fn the_model(builder: &Builder) -> Result<Option<Submission>> {
    let open = |path| Submission::whole(path, builder.assignment);
    builder.assignment.model_path.as_deref().map(open).transpose()
}
