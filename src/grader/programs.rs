//! Plays the program that was chosen, and after a failure the submission's others.

use std::mem::take;

use super::examiner::Examiner;
use super::second_tries::{self, Standing};
use super::{Grader, lines};
use crate::assignment::Assignment;
use crate::assignment::model::Kind;
use crate::base::disk::names::extension;
use crate::base::error::Result;
use crate::engines::calls::{self, Driver};
use crate::evidence::{Evidence, Finding, Note, Reason, Unclear};
use crate::fairness;
use crate::report::{self, Subject};
use crate::submission::{self, Builder, Candidate, Choice, Chooser, Prepared, Unrunnable};

/// One of a submission's programs, played.
pub struct PlayedProgram<'a> {
    pub subject: Subject<'a>,
    pub evidence: Evidence,
}

impl Grader {
    /// Names and sizes only choose what is played first. After a failure the others get their turn.
    pub(super) fn play_the_best<'a>(
        &'a self,
        chooser: &Chooser,
        examiner: Examiner,
        subject: &Subject<'a>,
        mut choice: Choice,
    ) -> Result<PlayedProgram<'a>> {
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
    ) -> Result<PlayedProgram<'a>> {
        let Choice { candidate, prepared, passed_over, is_a_guess, .. } = choice;
        let (assignment, entry) = (builder.assignment, &candidate.entry.name);
        let mut subject = subject.clone();
        (subject.language, subject.entry) = (Some(candidate.language.clone()), Some(entry.clone()));
        let PlayedProgram { subject, mut evidence } =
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
        Ok(PlayedProgram { subject, evidence })
    }

    pub(super) fn play<'a>(
        &self,
        builder: &Builder,
        examiner: Examiner,
        mut subject: Subject<'a>,
        prepared: Prepared,
        candidate: Option<&Candidate>,
    ) -> Result<PlayedProgram<'a>> {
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
            Err(why) => unplayed(assignment, &subject, why),
        };
        self.rule_out_the_machine(builder, &mut subject, &mut evidence)?;
        evidence.held_back = self.held_back(examiner)?;
        Ok(PlayedProgram { subject, evidence })
    }

    /// A crash or a failed build may be the fault of this machine, or of something that it lacks.
    pub(super) fn rule_out_the_machine(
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
            *evidence = unplayed(builder.assignment, subject, Unrunnable::Lacks(lack));
        }
        Ok(())
    }

    fn standing(&self, assignment: &Assignment, evidence: &Evidence) -> Standing {
        let verdicts = fairness::decide(assignment, evidence);
        let subject = self.no_subject();
        let report = report::compose(assignment, evidence, &verdicts, &subject);
        let share = |points: f64| points / report.max_score.0.max(f64::MIN_POSITIVE);
        let ceiling = share(report.score.0 + report.undecided_points.0);
        Standing { ceiling, score: share(report.score.0), has_passed: report.passed }
    }
}

pub fn unplayed(assignment: &Assignment, subject: &Subject, why: Unrunnable) -> Evidence {
    let toolchain =
        subject.language.as_ref().and_then(|language| assignment.toolchains.get(language));
    let is_accepted = !matches!(why, Unrunnable::LanguageRefused { .. });
    let has_no_driver =
        is_accepted && toolchain.is_some_and(|toolchain| toolchain.driver.is_empty());
    let functions = calls::own_rules(assignment).filter(|_| has_no_driver);
    let unclear =
        matches!(why, Unrunnable::Unreadable(_) | Unrunnable::Lacks(_)).then(Unclear::default);
    let mut finding = Finding::new(assignment.start_rule(), Reason::Unrunnable(why));
    (finding.blocks, finding.unclear) = (true, unclear);
    Evidence { findings: vec![finding], inapplicable: functions.collect(), ..Evidence::default() }
}

pub fn fails_to_start(evidence: &Evidence) -> bool {
    evidence.findings.iter().any(|finding| finding.blocks && finding.typed().is_none())
}

fn doubt(evidence: &mut Evidence) {
    evidence.findings.iter_mut().for_each(|finding| _ = finding.unclear.get_or_insert_default());
}
