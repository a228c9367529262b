//! A submission as code to call and to read, whether or not it has a program that runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;

use super::SourceText;
use super::builder::Builder;
use super::choice::Chooser;
use super::entry::{self, Candidate};
use super::files::Submission;
use super::forking::Forking;

use super::files::provided::is_provided;
use super::runnable::{Prepared, Unrunnable};
use crate::base::disk::listing::File;
use crate::base::disk::names::{extension, text_of};
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};

pub struct Codebase {
    pub language: String,
    /// The student's sources, the likeliest first, and then the provided ones.
    pub files: Vec<File>,
    /// The student's own tests.
    pub tests: Vec<File>,
}

impl Codebase {
    /// Without the provided files.
    pub fn own_texts(&self, builder: &Builder) -> BTreeMap<String, String> {
        let own =
            self.files.iter().chain(&self.tests).filter(|it| !is_provided(it, builder.assignment));
        own.map(|file| (file.name.clone(), text_of(file))).collect()
    }
}

impl Chooser<'_> {
    /// `entry` is the file that was named or played, which comes first.
    pub fn codebase(&self, entry: Option<&str>) -> std::result::Result<Codebase, Unrunnable> {
        let Builder { assignment, submission, .. } = *self.builder;
        let entry = entry.or(submission.named_file.as_deref());
        let mut ranked: Vec<&File> = submission.files.iter().collect();
        ranked.sort_by_cached_key(|file| {
            let (is_ours, tier) =
                (is_provided(file, assignment), entry::tier(&file.name, assignment));
            (is_ours, Some(&*file.name) != entry, tier, Reverse(file.bytes))
        });
        let own = ranked.iter().filter(|file| !is_provided(file, assignment));
        // A header alone is a library too, in the first accepted language that has headers.
        let languages = |is_a_header: bool| {
            own.clone().flat_map(move |file| {
                assignment.toolchains.iter().filter(move |(_, it)| {
                    let endings =
                        if is_a_header && it.one_main { &it.companions } else { &it.extensions };
                    endings.contains(&extension(&file.name))
                })
            })
        };
        let mut all = languages(false).chain(languages(true));
        let Some((language, toolchain)) = all.find(|(name, _)| self.refuses(name).is_none()) else {
            let refusal = languages(false).next().and_then(|(name, _)| self.refuses(name));
            return Err(refusal.unwrap_or_else(|| self.why_there_is_none()));
        };
        let is_a_source = |file: &&File| {
            let is_a_companion =
                !toolchain.build.is_empty() && toolchain.is_a_companion(&file.name);
            toolchain.is_for(&file.name) || is_a_companion
        };
        let is_a_test =
            |file: &File| entry::is_a_test_file(&file.name) && Some(&*file.name) != entry;
        let (tests, files) = ranked.into_iter().filter(is_a_source).cloned().partition(is_a_test);
        Ok(Codebase { language: language.clone(), files, tests })
    }
}

/// A program of ours around a library.
pub struct Around<'a> {
    pub codebase: &'a Codebase,
    /// Names and texts. The program starts in the first. Each takes the place of a file of its name.
    pub added: &'a [(String, String)],
    /// Whether one of the library's files may be given to the compiler.
    pub is_linked: &'a dyn Fn(&File) -> bool,
}

impl Builder<'_> {
    /// Hands `then` a builder and a candidate that have the added files. Those last as long as the
    /// scratch folder that is returned.
    pub fn around<T>(
        &self,
        around: &Around,
        then: impl FnOnce(&Builder, &Candidate) -> Result<T>,
    ) -> Result<(T, Scratch)> {
        let (scratch, mut ours) = (Scratch::new()?, Vec::new());
        for (number, (name, text)) in around.added.iter().enumerate() {
            let path = scratch.path().join(number.to_string());
            fs::write(&path, text).writing(&path)?;
            ours.push(File { name: name.clone(), path, bytes: text.len() as u64 });
        }
        let is_kept = |file: &&File| ours.iter().all(|one| one.name != file.name);
        let mut files: Vec<File> =
            self.submission.files.iter().filter(is_kept).chain(&ours).cloned().collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let theirs: Vec<File> = around.codebase.files.iter().filter(is_kept).cloned().collect();
        let neighbours = [&ours[..], &theirs].concat();
        let mut reached = ours.clone();
        for file in ours.iter().filter(|_| theirs.len() > 1) {
            for used in entry::used_by(file, &neighbours, self.assignment) {
                reached.extend(reached.iter().all(|it| it.name != used.name).then_some(used));
            }
        }
        let linked =
            |files: &[File]| files.iter().filter(|it| (around.is_linked)(it)).cloned().collect();
        let candidate = Candidate {
            entry: ours
                .first()
                .cloned()
                .ok_or(std::io::ErrorKind::InvalidInput)
                .map_err(std::io::Error::from)
                .doing("build the tests")?,
            language: around.codebase.language.clone(),
            reached: linked(if theirs.len() > 1 { &reached } else { &neighbours }),
            everything: Vec::into(linked(&neighbours)),
            tier: 0,
        };
        let submission = &Submission { files, ..self.submission.clone() };
        Ok((then(&Builder { submission, ..*self }, &candidate)?, scratch))
    }

    /// A compiled program's runs do not get the added sources, which may hold hidden tests.
    pub fn prepare_around(&self, around: &Around) -> Result<Prepared> {
        let (prepared, scratch) =
            self.around(around, |builder, candidate| builder.prepare(candidate))?;
        Ok(prepared.map(|mut runnable| {
            if self
                .assignment
                .toolchains
                .get(&around.codebase.language)
                .is_some_and(|it| !it.build.is_empty())
            {
                runnable
                    .files
                    .retain(|file| around.added.iter().all(|(name, _)| *name != file.name));
            }
            runnable.own_files =
                around.codebase.files.iter().chain(&around.codebase.tests).cloned().collect();
            // What we add shows no set's order.
            if let Some(toolchain) = self.assignment.toolchains.get(&around.codebase.language) {
                let theirs = SourceText::read(&around.codebase.language, &runnable.own_files);
                runnable.forking = Forking::of(self.assignment, toolchain, &theirs);
            }
            runnable.own_files.retain(|file| !is_provided(file, self.assignment));
            runnable.sources.names = runnable
                .own_files
                .iter()
                .map(|it| crate::base::disk::names::file_name(&it.name).to_owned())
                .collect();
            runnable._keep.push(scratch);
            runnable
        }))
    }
}
