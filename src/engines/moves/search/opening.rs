//! Gets a program to start, or finds out why it does not.

use std::time::{Duration, Instant};

use super::history::History;
use crate::base::error::Result;
use crate::console::RunSpec;
use crate::engines::moves::dialogue::{
    Advance, Event, Graph, PlayedTurn, Profile, Runner, Said, Session, Unsteered,
};
use crate::evidence::{Exchange, Finding, Reason, Unclear};
use crate::process::{Ending, Limit};
use crate::reply::Fault;
use crate::run::{Answer, Question, Target};

/// A start may fail by chance, as when only a first draw with a repeated digit crashes.
const START_ATTEMPTS: usize = 14;
/// Only for a program that sleeps, so that a busy machine takes no attempt away.
const START_ATTEMPTS_TIME: Duration = Duration::from_secs(3);
const ATTEMPTS_AFTER_A_SPIN: usize = 5;
const CPU_SECONDS_AFTER_A_SPIN: f64 = 0.15;

/// A process that has started well, and its first turn, which is not yet in the history.
pub type Opened<'a> = (Session<'a>, Box<PlayedTurn<'a>>);

/// With `None`, the history says why no process started well.
pub fn open<'a>(
    target: &Target<'a>,
    profile: &mut Profile<'a>,
    history: &mut History,
) -> Result<Option<Opened<'a>>> {
    let assignment = target.assignment;
    let mut runner = Runner::new(
        Graph::new(assignment, profile)?,
        Session::new(target, target.series, profile)?,
    );
    let mut attempts = START_ATTEMPTS;
    let mut first_failure: Option<Instant> = None;
    loop {
        let mut played = runner.begin(&Unsteered)?;
        let Some(Event::Turn(mut start)) = played.events.pop() else { return Ok(None) };
        let list = mistaken_list(&runner.session.run.dialogue, start.turn.ending, profile);
        if let Some(list) = list.filter(|_| attempts > 1) {
            attempts -= 1;
            profile.answers.push(Answer::withheld(list));
            runner.session.adopt(profile);
            continue;
        }
        if played.advance == Advance::Played {
            runner.session.cpu_seconds = None;
            return Ok(Some((runner.session, start)));
        }
        let fault = start.findings.first().and_then(Finding::fault).cloned();
        let is_blank = start.turn.said.reading.text.trim().is_empty();

        if let Some(name) = &assignment.submission.main_function
            && first_failure.is_none()
            && matches!(fault, Some(Fault::EndedEarly { .. }))
            && !profile.spec.calls_main
            && target.launcher.has_a_main_to_call()
            && (is_blank || says_more_through_main(target, profile, &start.turn.said)?)
        {
            profile.spec.calls_main = true;
            runner.session.adopt(profile);
            history.add(Finding {
                dialogue: start.exchanges,
                ..Finding::new(assignment.start_rule(), Reason::MainNeverCalled(name.clone()))
            });
            continue;
        }
        if is_blank && target.launcher.holds_output_back()? {
            let finding = Finding::new(assignment.start_rule(), Reason::OutputHeldBack);
            history.add(Finding { unclear: Some(Unclear::default()), blocks: true, ..finding });
            return Ok(None);
        }
        if runner.session.cpu_seconds.is_none() {
            start.findings.drain(..).for_each(|finding| history.add(finding));
            history.count(&start, false);
        }
        match fault {
            Some(Fault::Stopped { ending: Ending::Exceeded(Limit::Cpu(_)), .. }) if !is_blank => {
                attempts = attempts.min(ATTEMPTS_AFTER_A_SPIN + 1);
                runner.session.cpu_seconds = Some(CPU_SECONDS_AFTER_A_SPIN);
            }
            Some(Fault::Stopped { ending: Ending::Exceeded(_), .. }) => return Ok(None),
            _ => {}
        }
        attempts -= 1;
        let took = first_failure.get_or_insert_with(Instant::now).elapsed();
        if attempts == 0 || (took > START_ATTEMPTS_TIME && target.launcher.sleeps()) {
            return Ok(None);
        }
    }
}

/// A list of choices at which an aside's answer ended the program or only brought the list back,
/// as when a menu says to press Enter after choosing.
fn mistaken_list(
    dialogue: &[Exchange],
    ending: Option<Ending>,
    profile: &Profile,
) -> Option<Question> {
    (1..dialogue.len()).find_map(|at| {
        let (screen, reply) = (&dialogue[at - 1].printed, &dialogue[at]);
        let asked = Question::ending(screen);
        let was_an_asides = Answer::to(&profile.answers, screen, None).is_none();
        let has_ended = at + 1 == dialogue.len() && matches!(ending, Some(Ending::Exited(_)));
        let led_nowhere = has_ended || Question::ending(&reply.printed).is(&asked);
        (reply.is_an_answer && was_an_asides && led_nowhere && asked.choices().len() > 1)
            .then_some(asked)
    })
}

/// Tells a main that is never called from one that is, and ends too early.
fn says_more_through_main(target: &Target, profile: &Profile, without: &Said) -> Result<bool> {
    let spec = RunSpec { calls_main: true, ..RunSpec::default() };
    let turn =
        Session::new(target, target.series, &Profile { spec, ..profile.clone() })?.begin()?;
    let mut both = turn.said.reading.said.iter().zip(&without.reading.said);
    Ok(both.any(|(with, without)| !with.is_empty() && without.is_empty()))
}
