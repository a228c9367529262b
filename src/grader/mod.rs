//! One submission from path to report. `check` is that path, and this file holds what it needs
//! of the machine and of the command line.

mod check;
mod codebase;
pub mod examiner;
pub mod gate;
pub mod idlers;
mod lines;
mod memory_safety;
mod model;
mod programs;
mod second_tries;
pub mod solution;

use std::path::{Path, PathBuf};

use self::gate::Gates;
use self::solution::Solutions;
use crate::assignment::Assignment;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, Text};
use crate::evidence::{Evidence, Finding, Reason, Unclear};
use crate::report::{self, Report, Subject};
use crate::run::settings::Settings;
use crate::submission::{Builder, Chooser, Runnable, Submission, Tools};
use crate::{fairness, process};

/// What is the same for every submission of a run.
pub struct Grader {
    pub settings: Settings,
    pub lang: Lang,
    /// Reports keep whole dialogues.
    pub verbose: bool,
    /// Failures are replayed, to find the student's lines.
    pub finds_lines: bool,
    /// Only this rule is reported. All are played, since the others bear on its status and points.
    pub only_rule: Option<String>,
    pub sandbox: bool,
    /// Programs get their dice and their clock from the seed.
    pub pins: bool,
    /// Narrows the languages that the assignment accepts.
    pub languages: Vec<String>,
    /// What no submission may read, besides the assignment.
    pub private: Vec<PathBuf>,
    pub tools: Tools,
    pub solutions: Solutions,
    /// `None` grades by every rule, to show what is wrong with one.
    pub gates: Option<Gates>,
}

#[derive(Default)]
pub struct Request<'a> {
    pub path: Option<&'a Path>,
    pub entry: Option<&'a str>,
    pub command: &'a [String],
    /// The files beside `path` belong to other students.
    pub alone: bool,
    pub is_in_a_class: bool,
    /// The words of a command that makes this check again.
    pub rerun: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn at(path: &'a Path) -> Self {
        Self { path: Some(path), ..Self::default() }
    }
}

impl Grader {
    pub fn open(&self, assignment: &Assignment, request: &Request) -> Result<Submission> {
        let first_folder = |word: &String| {
            word.trim_start_matches("./").split(['/', '\\', ':']).next().map(String::from)
        };
        let entry = request.entry.map(String::from);
        let wanted: Vec<String> =
            request.command.iter().skip(1).chain(&entry).filter_map(first_folder).collect();
        let mut private = [&self.private[..], &assignment.private].concat();
        // The model's own folder may be checked like any other.
        let root = request
            .path
            .and_then(|path| dunce::canonicalize(path).ok())
            .filter(|root| Some(root) != assignment.folder.as_ref());
        private.retain(|path| {
            Some(path) != assignment.model_path.as_ref() || path.parent() != root.as_deref()
        });
        let opened = Submission::open(
            request.path.unwrap_or(Path::new(".")),
            assignment,
            &private,
            &wanted,
            request.alone,
        );
        match opened {
            // A command that was given from some large folder has no use for that folder.
            Err(Error::Usage(_)) if request.path.is_none() && !request.command.is_empty() => {
                Ok(Submission::default())
            }
            other => other,
        }
    }

    /// The result for a submission that could not be opened or told apart. A person must look.
    pub fn refusal(&self, assignment: &Assignment, why: Text) -> Report {
        let mut finding = Finding::new(assignment.start_rule(), Reason::Refused(why));
        (finding.blocks, finding.unclear) = (true, Some(Unclear::default()));
        let evidence = Evidence { findings: vec![finding], ..Evidence::default() };
        self.report(assignment, &evidence, &self.no_subject())
    }

    /// Makes an instructor's program ready to run, in whatever language it is.
    pub fn build(&self, assignment: &Assignment, path: &Path) -> Result<Runnable> {
        self.prepare(assignment, &Submission::whole(path, assignment)?, None)
    }

    pub fn prepare(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        entry: Option<&str>,
    ) -> Result<Runnable> {
        let private = self.private_from(assignment, submission, &Request::default())?;
        let builder = &self.builder(assignment, submission, &private);
        let chosen = Chooser::of_any(builder).choose(entry)?;
        chosen
            .and_then(|choice| choice.prepared)
            .map_err(|why| Error::usage(report::why_unrunnable(&why)))
    }

    fn builder<'a>(
        &'a self,
        assignment: &'a Assignment,
        submission: &'a Submission,
        private: &'a [PathBuf],
    ) -> Builder<'a> {
        let private = self.sandbox.then_some(private);
        Builder {
            assignment,
            submission,
            tools: &self.tools,
            private,
            pins: self.pins,
            sanitized_runs: None,
        }
    }

    /// What the submission's programs must not read.
    fn private_from(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        request: &Request,
    ) -> Result<Vec<PathBuf>> {
        let own = [submission.root.clone(), disk::scratch::root()?]
            .into_iter()
            .chain(disk::cache_folder());
        // Of a single file's folder, the system's parts stay readable: it may be /usr/bin.
        let own =
            own.skip(usize::from(submission.named_file.is_some() || !request.command.is_empty()));
        Ok(own.chain(self.private.clone()).chain(assignment.private.clone()).collect())
    }

    fn subject(&self, hash: String, request: &Request) -> Subject<'_> {
        Subject {
            settings: &self.settings,
            lang: self.lang,
            verbose: self.verbose,
            sandboxed: self.sandbox && process::protections().files,
            hash,
            language: None,
            entry: None,
            tools: Default::default(),
            rerun: request.rerun.clone(),
            command: request.command.to_vec(),
        }
    }

    /// For a result that is of no submission.
    fn no_subject(&self) -> Subject<'_> {
        self.subject(String::new(), &Request::default())
    }

    fn report(&self, assignment: &Assignment, evidence: &Evidence, subject: &Subject) -> Report {
        let mut verdicts = fairness::decide(assignment, evidence);
        verdicts.retain(|verdict| self.only_rule.iter().all(|only| only == verdict.id));
        report::compose(assignment, evidence, &verdicts, subject)
    }
}
