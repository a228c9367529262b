//! The path from an opened submission to its report.

use super::codebase::{self, Depth};
use super::examiner::Examiner;
use super::idlers::Idler;
use super::programs::{PlayedProgram, fails_to_start, unplayed};
use super::{Grader, Request, memory_safety, second_tries};
use crate::assignment::Assignment;
use crate::assignment::model::COMMAND;
use crate::base::disk;
use crate::base::error::Result;
use crate::evidence::{Evidence, Note};
use crate::report::Report;
use crate::submission::{self, Chooser, Submission};

/// With less free temporary space than this, no failure is believed.
const ROOM_MB: u64 = 16;

impl Grader {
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
            PlayedProgram { subject, evidence: Evidence::default() }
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
        let PlayedProgram { subject, mut evidence } = played;
        memory_safety::examine(examiner, &builder, subject.entry.as_deref(), &mut evidence)?;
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

    /// A rule that has tests of the program too passes only if those were played.
    fn add_the_codebase(
        &self,
        chooser: &Chooser,
        examiner: Examiner,
        entry: Option<&str>,
        played: &mut PlayedProgram,
    ) -> Result<()> {
        let (builder, PlayedProgram { subject, evidence }) = (chooser.builder, played);
        let assignment = builder.assignment;
        let entry =
            entry.or(assignment.submission.entry.as_deref()).map(|it| builder.submission.find(it));
        let codebase = match chooser.codebase(entry.transpose()?.or(subject.entry.as_deref())) {
            Ok(codebase) => codebase,
            Err(_) if fails_to_start(evidence) => return Ok(()),
            Err(why) => {
                evidence.add(unplayed(assignment, subject, why));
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

    /// The result for a program that is no submission.
    pub fn check_stand_in(&self, assignment: &Assignment, idler: &Idler) -> Result<Report> {
        let solution = self.solution(assignment)?;
        let examiner =
            Examiner { assignment, settings: &self.settings, solution: solution.as_deref() };
        let evidence = idler.examined_by(examiner)?;
        Ok(self.report(assignment, &evidence, &self.no_subject()))
    }
}
