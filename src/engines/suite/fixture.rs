//! A suite beside the code that it tests, before and after it is made ready to run.

use super::notes::CaseResult;
use crate::assignment::Suite;
use crate::base::disk::listing::File;
use crate::base::error::Result;
use crate::evidence::Trouble;
use crate::submission::{
    Builder, Chooser, Codebase, Runnable, Submission, Unrunnable, extension, text_of,
};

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
        let folders = self.codebase.files.iter().map(|file| folder_of(&file.name));
        folders.min_by_key(|folder| folder.len()).unwrap_or_default().to_owned()
    }

    /// The suite's support that is code.
    pub fn supporting_sources(&self) -> impl Iterator<Item = (String, String)> {
        let toolchain = self.builder.assignment.toolchains.get(&self.codebase.language);
        let is_code = move |file: &&File| {
            toolchain.is_some_and(|it| {
                it.extensions.contains(&extension(&file.name))
                    || (!it.build.is_empty() && it.companions.contains(&extension(&file.name)))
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

/// With its slash, unless it is the top.
pub fn folder_of(name: &str) -> &str {
    name.rfind('/').map_or("", |slash| &name[..=slash])
}

pub fn file_name(name: &str) -> &str {
    &name[folder_of(name).len()..]
}

/// The file's name without its last ending.
pub fn stem(name: &str) -> &str {
    file_name(name).rsplit_once('.').map_or(file_name(name), |(stem, _)| stem)
}

/// The sources for a suite in this language. Java and Kotlin test each other.
pub fn codebase_for(builder: &Builder, language: &str) -> Option<Codebase> {
    let of = |language: &str| {
        let languages = [language.to_owned()];
        let chooser = Chooser {
            builder,
            languages: Some(&languages),
            is_in_a_class: false,
            plays: &|_| Ok(true),
        };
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
    let open = |path| Submission::open(path, builder.assignment, &[], &[], false);
    builder.assignment.model_path.as_deref().map(open).transpose()
}
