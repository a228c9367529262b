//! One submission from path to report: assignment + submission -> evidence -> verdict -> report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assignment::Assignment;
use crate::assignment::model::COMMAND;

use crate::error::{Error, Result};
use crate::evidence::{Evidence, Finding, Note, Reason, Unclear};
use crate::examiner::Examiner;
use crate::gate::{Gates, Held};
use crate::idlers::Idler;
use crate::language::{Lang, Text};
use crate::report::{self, Report, Subject};
use crate::settings::Settings;
use crate::solution::{Solution, Solutions};
use crate::submission::{
    self, Builder, Chooser, Prepared, Runnable, Submission, Tools, Unrunnable,
};
use crate::{disk, fairness, process};

/// What is the same for every submission of a run.
pub struct Grader {
    pub settings: Settings,
    pub lang: Lang,
    /// Reports keep whole dialogues.
    pub verbose: bool,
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

    pub fn check(&self, assignment: &Assignment, request: &Request) -> Result<Report> {
        self.check_opened(assignment, &self.open(assignment, request)?, request)
    }

    pub fn check_opened(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        request: &Request,
    ) -> Result<Report> {
        let solution = self.solution(assignment)?;
        let examiner =
            Examiner { assignment, settings: &self.settings, solution: solution.as_deref() };
        let private = self.private_from(assignment, submission, request)?;
        let builder = Builder {
            assignment,
            submission,
            tools: &self.tools,
            private: self.sandbox.then_some(&private),
            pins: self.pins,
        };
        let (mut notes, held_back) = (Vec::new(), self.tools.all_held_back());
        let mut subject = self.subject(submission.hash()?, request);
        let mut evidence =
            match self.prepare(&builder, examiner, request, &mut subject, &mut notes)? {
                Ok(mut runnable) => examiner.examine(&mut runnable)?,
                Err(why) => self.unplayed(assignment, &subject, why),
            };
        let blocks_the_start = |finding: &Finding| finding.blocks && finding.typed().is_none();
        let fails_to_start = evidence.findings.iter().any(blocks_the_start);
        if let Some((language, entry)) = subject.language.clone().zip(subject.entry.clone()) {
            let outputs: Vec<&str> =
                evidence.findings.iter().filter_map(Finding::last_words).collect();
            if fails_to_start || !outputs.is_empty() || evidence.exercised.is_empty() {
                builder.prove(&language)?;
            }
            let as_played = held_back.get(&language).copied().unwrap_or_default();
            if as_played != self.tools.held_back(&language) {
                return self.check_opened(assignment, submission, request);
            }
            subject.tools = self.tools.versions(assignment, &language);
            if let Some(lack) = builder.lack_in(&language, &entry, &outputs) {
                evidence = self.unplayed(assignment, &subject, Unrunnable::Lacks(lack));
            }
        }
        let renamed =
            submission.renamed.iter().find(|(_, new)| Some(new) == subject.entry.as_ref());
        notes.extend(renamed.cloned().map(|(old, new)| Note::Renamed { old, new }));
        // What was taken for code may be something else.
        let is_a_guess = renamed
            .is_some_and(|(old, new)| !old.contains(&format!(".{}", submission::extension(new))));
        if notes.contains(&Note::NonePlays) || (is_a_guess && fails_to_start) {
            for finding in &mut evidence.findings {
                finding.unclear.get_or_insert_default();
            }
        }
        notes.retain(|note| fails_to_start || !matches!(note, Note::SavedAs { .. }));
        notes.extend(
            (!submission.links_left_out.is_empty())
                .then(|| Note::LinksLeftOut(submission.links_left_out.clone())),
        );
        evidence.notes.splice(0..0, notes);
        evidence.held_back = self.held_back(examiner)?;
        Ok(self.report(assignment, &evidence, &subject))
    }

    /// The result for a submission that could not be opened or told apart. A person must look.
    pub fn refusal(&self, assignment: &Assignment, why: Text) -> Report {
        let mut finding = Finding::new(assignment.start_rule(), Reason::Refused(why));
        (finding.blocks, finding.unclear) = (true, Some(Unclear::default()));
        let evidence = Evidence { findings: vec![finding], ..Evidence::default() };
        self.report(assignment, &evidence, &self.subject(String::new(), &Request::default()))
    }

    /// The result for a program that is no submission.
    pub fn check_stand_in(&self, assignment: &Assignment, idler: &Idler) -> Result<Report> {
        let solution = self.solution(assignment)?;
        let examiner =
            Examiner { assignment, settings: &self.settings, solution: solution.as_deref() };
        let evidence = idler.examined_by(examiner)?;
        Ok(self.report(assignment, &evidence, &self.subject(String::new(), &Request::default())))
    }

    fn held_back(&self, examiner: Examiner) -> Result<Held> {
        let Some(gates) = &self.gates else { return Ok(Held::new()) };
        gates.held_back(examiner, || {
            // A model that nothing asks need not run on this machine.
            let model = examiner.assignment.model_path.as_ref();
            let model = model.and_then(|path| self.build(examiner.assignment, path).ok());
            model.map(|mut model| examiner.examine(&mut model)).transpose()
        })
    }

    /// `None` if nothing asks the model.
    pub fn solution(&self, assignment: &Assignment) -> Result<Option<Arc<Solution>>> {
        self.solutions.of(assignment, &self.settings, || {
            let built =
                self.build(assignment, assignment.model_path.as_deref().unwrap_or(Path::new("")));
            built.map_err(|error| match error {
                Error::Usage(why) => {
                    Error::Assignment(format!("error: the model solution cannot be run: {why}"))
                }
                other => other,
            })
        })
    }

    /// Makes an instructor's program ready to run, in whatever language it is.
    pub fn build(&self, assignment: &Assignment, path: &Path) -> Result<Runnable> {
        let submission = &Submission::open(path, assignment, &[], &[], false)?;
        let private = self.private_from(assignment, submission, &Request::default())?;
        let builder = &Builder {
            assignment,
            submission,
            tools: &self.tools,
            private: self.sandbox.then_some(&private),
            pins: self.pins,
        };
        let chosen =
            Chooser { builder, languages: None, is_in_a_class: false, plays: &|_| Ok(true) }
                .choose(None)?;
        chosen
            .and_then(|choice| choice.prepared)
            .map_err(|why| Error::usage(report::why_unrunnable(&why)))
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

    fn report(&self, assignment: &Assignment, evidence: &Evidence, subject: &Subject) -> Report {
        let mut verdicts = fairness::decide(assignment, evidence);
        verdicts.retain(|verdict| self.only_rule.iter().all(|only| only == verdict.id));
        report::compose(assignment, evidence, &verdicts, subject)
    }

    fn unplayed(&self, assignment: &Assignment, subject: &Subject, why: Unrunnable) -> Evidence {
        let toolchain =
            subject.language.as_ref().and_then(|language| assignment.toolchains.get(language));
        let is_accepted = !matches!(why, Unrunnable::LanguageRefused { .. });
        let has_no_driver =
            is_accepted && toolchain.is_some_and(|toolchain| toolchain.driver.is_empty());
        let functions = crate::functions::own_rules(assignment).filter(|_| has_no_driver);
        let unclear =
            matches!(why, Unrunnable::Unreadable(_) | Unrunnable::Lacks(_)).then(Unclear::default);
        let mut finding = Finding::new(assignment.start_rule(), Reason::Unrunnable(why));
        (finding.blocks, finding.unclear) = (true, unclear);
        Evidence {
            findings: vec![finding],
            inapplicable: functions.collect(),
            ..Evidence::default()
        }
    }

    fn prepare(
        &self,
        builder: &Builder,
        examiner: Examiner,
        request: &Request,
        subject: &mut Subject,
        notes: &mut Vec<Note>,
    ) -> Result<Prepared> {
        let assignment = builder.assignment;
        let plays = |runnable: &Runnable| examiner.starts_a_game(runnable);
        let chooser = Chooser {
            builder,
            languages: Some(&self.languages),
            is_in_a_class: request.is_in_a_class,
            plays: &plays,
        };
        if !request.command.is_empty() {
            subject.language = Some(COMMAND.to_owned());
            return match chooser.refuses(COMMAND) {
                Some(refusal) => Ok(Err(refusal)),
                None => submission::given_command(builder, request.command).map(Ok),
            };
        }
        let choice = match chooser.choose(request.entry)? {
            Ok(choice) => choice,
            Err(why) => return Ok(Err(why)),
        };
        let (chosen, others) = (choice.candidate, choice.rivals);
        if !others.is_empty() {
            notes.push(Note::ChoseEntry { entry: chosen.entry.name.clone(), others });
        }
        notes.extend(choice.passed_over.into_iter().map(Note::PassedOver));
        notes.extend(choice.is_a_guess.then_some(Note::NonePlays));
        let unusual = chosen.unusual_encoding(assignment);
        notes.extend(unusual.map(|(file, encoding)| Note::SavedAs { file, encoding }));
        (subject.language, subject.entry) = (Some(chosen.language), Some(chosen.entry.name));
        Ok(choice.prepared)
    }
}
