//! Collects a sample's draws, and settles by the clock what only looks constant.
//!
//! `srand(time(0))` is right student code, yet on the machine's clock it repeats itself within a
//! second. So draws that do not vary fail only once they have stayed the same over four real seconds.

use std::time::{Duration, SystemTime};

use super::randomness;
use super::worker::{Shared, Worker};
use crate::assignment::Assignment;
use crate::assignment::model::Sample;
use crate::base::error::Result;
use crate::engines::moves::dialogue::Advance;
use crate::evidence::step::{Need, Step};
use crate::evidence::{DrawFault, Finding, Note, Reason};

const DIFFERENT_SECONDS: usize = 4;
/// How many more processes are started for tests that the planned draws leave open.
const MOST_FURTHER_RUNS: usize = 40;
/// C's `time` follows a coarser clock than ours.
const PAST_THE_TICK: Duration = Duration::from_millis(30);

/// Draws in one new process until it is used up or `enough` holds.
pub fn collect<'a>(
    worker: &mut Worker<'a>,
    sample: &str,
    enough: &dyn Fn(&Worker<'a>) -> bool,
) -> Result<()> {
    let most = worker.shared.target.assignment.exploration.inputs_per_run;
    let mut going = worker.begin()? == Advance::Played;
    while going && worker.session().run.dialogue.len() < most && !enough(worker) {
        going = draw_once(worker, sample)?.is_some() && worker.session().state.is_some();
    }
    worker.session().stop();
    Ok(())
}

/// Plays the sample's steps in the running process, and returns the new draw if there was one.
fn draw_once(worker: &mut Worker, sample: &str) -> Result<Option<String>> {
    let Shared { target, graph, .. } = worker.shared;
    let before = worker.drawn(sample).len();
    let mut is_whole = true;
    for move_id in target.assignment.samples[sample]
        .steps
        .iter()
        .filter_map(|name| target.assignment.moves.get_index_of(name))
    {
        let can_go_on = worker
            .session()
            .state
            .is_some_and(|state| graph.way_to(move_id, state, &|_| true).is_some());
        // A move that always goes wrong in the end may still show a draw first.
        let sample = sample.to_owned();
        let has_drawn = worker.notebook.consult(move |history| history.drawn(&sample) > 0);
        let need = if has_drawn { Need::Essential } else { Need::Planned };
        let step = Step { need, ..graph.step(move_id, &mut worker.dice) };
        is_whole = can_go_on && worker.step_any_variant(step)? == Advance::Played;
        if !is_whole {
            break;
        }
    }
    let drawn = worker.drawn(sample).into_iter().skip(before).next_back().cloned();
    if let Some(value) = drawn.clone().filter(|_| is_whole) {
        let sample = sample.to_owned();
        worker.notebook.consult(move |history| {
            history.coverage.entry(sample.clone()).or_default().add(&value)
        });
    }
    Ok(drawn)
}

fn first_draw(worker: &mut Worker, sample: &str) -> Result<Option<String>> {
    if worker.begin()? != Advance::Played {
        return Ok(None);
    }
    match worker.drawn(sample).into_iter().next() {
        Some(first) => Ok(Some(first.clone())),
        None => draw_once(worker, sample),
    }
}

pub fn judge_samples(shared: Shared) -> Result<()> {
    let assignment = shared.target.assignment;
    for (name, sample) in &assignment.samples {
        let history = shared.history.open();
        let is_void =
            history.drawn(name) == 0 || history.evidence.unreached.contains_key(&sample.rule);
        drop(history);
        if !is_void {
            judge_sample(shared, name, sample)?;
        }
    }
    Ok(())
}

fn judge_sample(shared: Shared, name: &str, sample: &Sample) -> Result<()> {
    let assignment = shared.target.assignment;
    let finding = |fault, games| Finding::new(&sample.rule, Reason::Draws { fault, games });
    if let Some(fault) = watch_the_clock(shared, name)? {
        let mut history = shared.history.open();
        let games = history.drawn(name);
        match failed_round_opener(assignment, &history.evidence.findings) {
            Some(cause) if matches!(fault, DrawFault::SameInEveryGame(_)) => {
                drop(history.evidence.unreached.insert(sample.rule.clone(), cause))
            }
            _ => history.evidence.findings.push(finding(fault, games)),
        }
        return Ok(());
    }
    let mut further_runs = 0..MOST_FURTHER_RUNS;
    let (tested, draws) = loop {
        let runs = shared.history.open().runs(name);
        let draws = randomness::independent(&runs);
        let tested = randomness::test(sample, &draws).map_err(|error| assignment.blame(error))?;
        let follows_the_clock = 2 * draws.len() < runs.iter().map(Vec::len).sum();
        let is_open = tested.faults.is_empty() && !tested.not_run.is_empty() && !follows_the_clock;
        if !is_open || further_runs.next().is_none() {
            break (tested, draws);
        }
        let enough = |_: &Worker| {
            shared.history.open().drawn(name) >= 2 * runs.iter().map(Vec::len).sum::<usize>()
        };
        collect(&mut Worker::alone(shared)?, name, &enough)?;
    };
    let mut history = shared.history.open();
    if tested.not_run.is_empty() && draws.iter().any(|draw| *draw != draws[0]) {
        history.exercise(&sample.rule);
    }
    if !tested.not_run.is_empty() {
        let rule = sample.rule.clone();
        history.evidence.note(Note::TestsNotRun {
            rule,
            tests: tested.not_run,
            draws: draws.len(),
        });
    }
    history
        .evidence
        .findings
        .extend(tested.faults.into_iter().map(|fault| finding(fault, draws.len())));
    Ok(())
}

/// Where a new round never really begins, it is no further mistake that it draws nothing new.
fn failed_round_opener(assignment: &Assignment, findings: &[Finding]) -> Option<String> {
    let opens = |rule: &str| {
        assignment.moves.values().any(|move_| {
            let mut opening = move_.outcomes().iter().filter(|outcome| outcome.new_round);
            opening.any(|outcome| outcome.rule.as_deref().unwrap_or(move_.rule()) == rule)
        })
    };
    findings.iter().find(|finding| opens(&finding.rule)).map(|finding| finding.rule.clone())
}

fn watch_the_clock(shared: Shared, sample: &str) -> Result<Option<DrawFault>> {
    let runs = shared.history.open().runs(sample);
    let firsts: Vec<&String> = runs.iter().filter_map(|run| Some(&run.first()?.0)).collect();
    // The draws that have stayed the same so far, each in a second of its own.
    let mut across_runs =
        firsts.iter().all(|first| *first == firsts[0]).then(|| vec![firsts[0].clone()]);
    let mut within_a_run = randomness::mostly_repeats(&runs).then(Vec::<String>::new);
    if across_runs.is_none() && within_a_run.is_none() {
        return Ok(None);
    }
    let (mut lasting, mut fresh) = (Worker::alone(shared)?, Worker::alone(shared)?);
    if within_a_run.is_some() {
        // The first game may draw in a place of its own, so the count starts after it.
        first_draw(&mut lasting, sample)?;
    }
    let is_open = |seen: &Option<Vec<String>>| {
        seen.as_ref().is_some_and(|seen| seen.len() < DIFFERENT_SECONDS)
    };
    let goes_on = |seen: Vec<String>, drawn: Option<String>| {
        let drawn = drawn.filter(|drawn| seen.iter().all(|old| old == drawn))?;
        Some([seen, vec![drawn]].concat())
    };
    let mut is_first = true;
    while is_open(&across_runs) || is_open(&within_a_run) {
        if !std::mem::take(&mut is_first) || within_a_run.is_none() {
            wait_for_the_next_second();
            if let Some(seen) = across_runs.take_if(|seen| seen.len() < DIFFERENT_SECONDS) {
                across_runs = goes_on(seen, first_draw(&mut fresh, sample)?);
            }
        }
        if let Some(seen) = within_a_run.take_if(|seen| seen.len() < DIFFERENT_SECONDS) {
            within_a_run = goes_on(seen, draw_once(&mut lasting, sample)?);
        }
    }
    let value = |seen: Option<Vec<String>>| seen.and_then(|mut seen| seen.pop());
    Ok(match (value(across_runs), value(within_a_run)) {
        (Some(first), Some(later)) if first == later => Some(DrawFault::AlwaysTheSame(first)),
        (Some(first), _) => Some(DrawFault::SameOnEveryRun(first)),
        (None, Some(later)) => Some(DrawFault::SameInEveryGame(later)),
        (None, None) => {
            // The clock has moved on, so one more process gives draws that are new.
            collect(&mut fresh, sample, &|_| false)?;
            None
        }
    })
}

fn wait_for_the_next_second() {
    let into_this_one = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.subsec_nanos());
    std::thread::sleep(
        Duration::from_secs(1) - Duration::from_nanos(into_this_one.into()) + PAST_THE_TICK,
    );
}
