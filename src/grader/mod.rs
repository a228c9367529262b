//! One submission from path to report: assignment + submission -> evidence -> verdict -> report.

mod code;
pub mod codebase;
pub mod examiner;
pub mod gate;
pub mod idlers;
mod lines;
mod memory;
mod second_tries;
pub mod solution;

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::codebase::Depth;
use self::second_tries::Standing;
use crate::assignment::Assignment;
use crate::assignment::model::{COMMAND, Kind};
use crate::base::disk::names::extension;

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, Text};
use crate::engines::calls::Driver;
use crate::engines::tests;
use crate::evidence::{Evidence, Finding, Note, Reason, Unclear};
use crate::fairness;
use crate::grader::examiner::Examiner;
use crate::grader::gate::{Gates, Held};
use crate::grader::idlers::Idler;
use crate::grader::solution::{OwnPrograms, Solution, Solutions};
use crate::harness::Harness;
use crate::process;
use crate::report::{self, Report, Subject};
use crate::run::settings::Settings;
use crate::submission::{
    self, Builder, Candidate, Choice, Chooser, Codebase, Prepared, Runnable, Submission, Tools,
    Unrunnable,
};

/// With less free temporary space than this, no failure is believed.
const ROOM_MB: u64 = 16;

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

/// One of a submission's programs, played.
struct Played<'a> {
    subject: Subject<'a>,
    evidence: Evidence,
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
        let builder = self.builder(assignment, submission, &private);
        let concessions = self.tools.all_concessions();
        let mut subject = self.subject(submission.hash()?, request);
        let chooser = Chooser {
            builder: &builder,
            languages: Some(&self.languages),
            is_in_a_class: request.is_in_a_class,
            plays: &|runnable| second_tries::plays(examiner, runnable),
        };
        let mut played = if !assignment.has_a_program() {
            Played { subject, evidence: Evidence::default() }
        } else if request.command.is_empty() {
            match chooser.choose(request.entry)? {
                Ok(choice) => self.play_the_best(&chooser, examiner, &subject, choice)?,
                Err(why) => self.play(&builder, examiner, subject, Err(why), None)?,
            }
        } else {
            subject.language = Some(COMMAND.to_owned());
            let prepared = match chooser.refuses(COMMAND) {
                Some(refusal) => Err(refusal),
                None => Ok(submission::given_command(&builder, request.command)?),
            };
            self.play(&builder, examiner, subject, prepared, None)?
        };
        if assignment.tests_the_codebase() {
            self.add_the_codebase(&chooser, examiner, request.entry, &mut played)?;
        }
        let Played { subject, mut evidence } = played;
        memory::examine(examiner, &builder, subject.entry.as_deref(), &mut evidence)?;
        evidence.held_back = self.held_back(examiner)?;
        if let Some(language) = &subject.language
            && concessions.get(language).copied().unwrap_or_default()
                != self.tools.concessions(language)
        {
            return self.check_opened(assignment, submission, request);
        }
        if !evidence.findings.is_empty() {
            // What a program wrote may be gone again by the time that it fails.
            disk::scratch::prove_room(assignment.limits.file_mb.min(ROOM_MB))?;
        }
        let links = &submission.links_left_out;
        evidence.notes.extend((!links.is_empty()).then(|| Note::LinksLeftOut(links.clone())));
        Ok(self.report(assignment, &evidence, &subject))
    }

    /// Names and sizes only choose what is played first. After a failure the others get their turn.
    fn play_the_best<'a>(
        &'a self,
        chooser: &Chooser,
        examiner: Examiner,
        subject: &Subject<'a>,
        mut choice: Choice,
    ) -> Result<Played<'a>> {
        let (builder, assignment) = (chooser.builder, examiner.assignment);
        let (spares, mut others) = (take(&mut choice.spares), take(&mut choice.rivals));
        let mut best = self.play_choice(builder, examiner, subject, choice)?;
        for spare in spares {
            let standing @ Standing { ceiling, .. } = self.standing(assignment, &best.evidence);
            // An earlier level may pass every required rule, and lack the optional parts of a later one.
            let is_optional = |id: &String| assignment.rules[id].kind == Kind::Optional;
            if standing.has_passed && !best.evidence.inapplicable.iter().any(is_optional) {
                break;
            }
            // A stray file in a language that this machine lacks stops no grade.
            let Ok(Ok(choice)) = chooser.choose(Some(&spare)) else { continue };
            let Ok(runnable) = &choice.prepared else { continue };
            // A provided program counts only to show that the file which it starts is missing.
            let is_ours = submission::is_provided(&choice.candidate.entry, assignment);
            if (is_ours && ceiling > 0.0) || (!is_ours && !(chooser.plays)(runnable)?) {
                continue;
            }
            let is_aside = choice.candidate.is_aside();
            let other = self.play_choice(builder, examiner, subject, choice)?;
            let lacks = |one: &Finding| matches!(one.reason, Reason::Unrunnable(_));
            if self.standing(assignment, &other.evidence) <= standing
                || (is_ours && !other.evidence.findings.iter().any(lacks))
            {
                continue;
            }
            others.retain(|name| *name != spare);
            if is_aside && ceiling > 0.0 {
                // It may be an example or an old copy, which the student did not mean to hand in.
                others.insert(0, spare);
                doubt(&mut best.evidence);
            } else {
                others.splice(0..0, std::mem::replace(&mut best, other).subject.entry);
            }
        }
        if let Some(entry) = best.subject.entry.clone().filter(|_| !others.is_empty()) {
            best.evidence.notes.insert(0, Note::ChoseEntry { entry, others });
        }
        Ok(best)
    }

    fn play_choice<'a>(
        &'a self,
        builder: &Builder,
        examiner: Examiner,
        subject: &Subject<'a>,
        choice: Choice,
    ) -> Result<Played<'a>> {
        let Choice { candidate, prepared, passed_over, is_a_guess, .. } = choice;
        let (assignment, entry) = (builder.assignment, &candidate.entry.name);
        let mut subject = subject.clone();
        (subject.language, subject.entry) = (Some(candidate.language.clone()), Some(entry.clone()));
        let Played { subject, mut evidence } =
            self.play(builder, examiner, subject, prepared, Some(&candidate))?;
        let mut notes: Vec<Note> = passed_over.into_iter().map(Note::PassedOver).collect();
        notes.extend(is_a_guess.then_some(Note::NonePlays));
        let unusual = candidate.unusual_encoding(assignment).filter(|_| fails_to_start(&evidence));
        notes.extend(unusual.map(|(file, encoding)| Note::SavedAs { file, encoding }));
        let renamed = builder.submission.renamed.iter().find(|(_, new)| new == entry);
        notes.extend(renamed.cloned().map(|(old, new)| Note::Renamed { old, new }));
        // What was taken for code by its look may be something else.
        let is_by_look =
            renamed.is_some_and(|(old, new)| !old.contains(&format!(".{}", extension(new))));
        let earns_nothing = || self.standing(assignment, &evidence).score <= 0.0;
        if is_a_guess || (is_by_look && (fails_to_start(&evidence) || earns_nothing())) {
            doubt(&mut evidence);
        }
        evidence.notes.splice(0..0, notes);
        Ok(Played { subject, evidence })
    }

    fn play<'a>(
        &self,
        builder: &Builder,
        examiner: Examiner,
        mut subject: Subject<'a>,
        prepared: Prepared,
        candidate: Option<&Candidate>,
    ) -> Result<Played<'a>> {
        let assignment = builder.assignment;
        let standing = |evidence: &Evidence| self.standing(assignment, evidence);
        let mut evidence = match prepared {
            Ok(mut runnable) => {
                let mut evidence = second_tries::examine(examiner, &mut runnable, &standing)?;
                if let Some(candidate) =
                    candidate.filter(|_| self.finds_lines && !evidence.findings.is_empty())
                {
                    let with_symbols = &|| builder.with_symbols(candidate);
                    let driver = Driver::install(assignment, &mut runnable)?;
                    lines::find(
                        examiner,
                        (&runnable, &|| examiner.terminals(&runnable, driver.as_ref())),
                        with_symbols,
                        &mut evidence,
                        self.verbose,
                    )?;
                }
                evidence
            }
            Err(why) => self.unplayed(assignment, &subject, why),
        };
        self.rule_out_the_machine(builder, &mut subject, &mut evidence)?;
        evidence.held_back = self.held_back(examiner)?;
        Ok(Played { subject, evidence })
    }

    /// A rule that has tests of the program too passes only if those were played.
    fn add_the_codebase(
        &self,
        chooser: &Chooser,
        examiner: Examiner,
        entry: Option<&str>,
        played: &mut Played,
    ) -> Result<()> {
        let (builder, Played { subject, evidence }) = (chooser.builder, played);
        let assignment = builder.assignment;
        let entry =
            entry.or(assignment.submission.entry.as_deref()).map(|it| builder.submission.find(it));
        let codebase = match chooser.codebase(entry.transpose()?.or(subject.entry.as_deref())) {
            Ok(codebase) => codebase,
            Err(_) if fails_to_start(evidence) => return Ok(()),
            Err(why) => {
                evidence.add(self.unplayed(assignment, subject, why));
                return Ok(());
            }
        };
        let first = codebase.files.iter().chain(&codebase.tests).next();
        subject.entry = subject.entry.take().or(first.map(|file| file.name.clone()));
        subject.language = Some(codebase.language.clone());
        let depth = Depth { finds_lines: self.finds_lines, is_verbose: self.verbose };
        let mut more = codebase::examine(examiner, builder, &codebase, depth)?;
        self.rule_out_the_machine(builder, subject, &mut more)?;
        more.exercised
            .retain(|id| evidence.exercised.contains(id) || !assignment.needs_the_program(id));
        (evidence.inputs, evidence.runs) =
            (evidence.inputs + more.inputs, evidence.runs + more.runs);
        if !assignment.has_a_program() {
            (evidence.pinning, evidence.is_signalled) = (more.pinning, more.is_signalled);
        }
        evidence.add(more);
        Ok(())
    }

    /// A crash or a failed build may be the fault of this machine, or of something that it lacks.
    fn rule_out_the_machine(
        &self,
        builder: &Builder,
        subject: &mut Subject,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let Some(language) = subject.language.clone().filter(|_| subject.entry.is_some()) else {
            return Ok(());
        };
        let outputs: Vec<&str> = evidence.findings.iter().filter_map(Finding::last_words).collect();
        if fails_to_start(evidence) || !outputs.is_empty() || evidence.exercised.is_empty() {
            builder.prove(&language)?;
        }
        subject.tools = self.tools.versions(builder.assignment, &language);
        if let Some(lack) = builder.lack_in(&language, &outputs) {
            *evidence = self.unplayed(builder.assignment, subject, Unrunnable::Lacks(lack));
        }
        Ok(())
    }

    fn standing(&self, assignment: &Assignment, evidence: &Evidence) -> Standing {
        let verdicts = fairness::decide(assignment, evidence);
        let subject = self.subject(String::new(), &Request::default());
        let report = report::compose(assignment, evidence, &verdicts, &subject);
        let share = |points: f64| points / report.max_score.0.max(f64::MIN_POSITIVE);
        let ceiling = share(report.score.0 + report.undecided_points.0);
        Standing { ceiling, score: share(report.score.0), has_passed: report.passed }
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
            let (assignment, mut evidence) = (examiner.assignment, Evidence::default());
            let Some(path) = &assignment.model_path else { return Ok(None) };
            if assignment.has_a_program() {
                // A model that nothing asks need not run on this machine.
                let Ok(mut model) = self.build(assignment, path) else { return Ok(None) };
                evidence = second_tries::on_the_right_clock(examiner, &mut model)?;
            }
            if assignment.tests_the_codebase() {
                let depth = Depth { finds_lines: false, is_verbose: false };
                let examine = |builder: &Builder, model: &Codebase| {
                    codebase::examine(examiner, builder, model, depth)
                };
                evidence.add(self.with_the_codebase_at(assignment, path, examine)?);
            }
            if assignment.rules.values().any(|rule| rule.memory_safe) {
                self.with_the_codebase_at(assignment, path, |builder, _| {
                    memory::examine(examiner, builder, None, &mut evidence)
                })?;
            }
            Ok(Some(evidence))
        })
    }

    /// For the model, or another solution of the instructor's.
    pub fn with_the_codebase_at<T>(
        &self,
        assignment: &Assignment,
        path: &Path,
        then: impl FnOnce(&Builder, &Codebase) -> Result<T>,
    ) -> Result<T> {
        let submission = &Submission::whole(path, assignment)?;
        let private = self.private_from(assignment, submission, &Request::default())?;
        let builder = &self.builder(assignment, submission, &private);
        let chooser = Chooser::of_any(builder);
        let codebase = chooser.codebase(None).map_err(|why| {
            Error::Assignment(format!(
                "error: {} holds no solution: {}",
                path.display(),
                report::why_unrunnable(&why)
            ))
        })?;
        then(builder, &codebase)
    }

    /// `None` if nothing asks the model.
    pub fn solution(&self, assignment: &Assignment) -> Result<Option<Arc<Solution>>> {
        self.solutions.of(assignment, &self.settings, || {
            let faulty = |what: &str, error| match error {
                Error::Usage(why) => {
                    Error::Assignment(format!("error: {what} cannot be run: {why}"))
                }
                other => other,
            };
            let (path, mut built) =
                (assignment.model_path.as_deref().unwrap_or(Path::new("")), OwnPrograms::default());
            let [as_a_program, as_code] = solution::is_asked(assignment);
            let program = as_a_program.then(|| self.build(assignment, path));
            built.program =
                program.transpose().map_err(|error| faulty("the model solution", error))?;
            if as_code {
                let codes = tests::codes_of(assignment, &self.settings)?;
                let harness = self.with_the_codebase_at(assignment, path, |builder, model| {
                    Harness::build(builder, model, &codes)
                })?;
                let unrunnable =
                    |why| faulty("the model solution", Error::usage(report::why_unrunnable(&why)));
                built.harness = Some(harness.map_err(unrunnable)?);
            }
            for name in assignment.tests.iter().filter_map(|test| test.checker.as_ref()) {
                if !built.checkers.contains_key(name) {
                    let checker = self.build(&Assignment::blank()?, &assignment.attached[name]);
                    built.checkers.insert(
                        name.clone(),
                        checker.map_err(|error| faulty("the checker", error))?,
                    );
                }
            }
            Ok(built)
        })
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
        let functions = crate::engines::calls::own_rules(assignment).filter(|_| has_no_driver);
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
}

fn fails_to_start(evidence: &Evidence) -> bool {
    evidence.findings.iter().any(|finding| finding.blocks && finding.typed().is_none())
}

fn doubt(evidence: &mut Evidence) {
    evidence.findings.iter_mut().for_each(|finding| _ = finding.unclear.get_or_insert_default());
}
