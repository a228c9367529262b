//! Collects a sample's draws, and settles by the clock what only looks constant.
//!
//! `srand(time(0))` is right student code, yet repeats itself within a second. So draws that do
//! not vary fail only once they have stayed the same over four different seconds.

use std::time::{Duration, SystemTime};

use super::player::{Player, Progress, Table};
use super::step::Dice;
use super::{DrawFault, Finding, Note, Reason, randomness};
use crate::error::Result;

const DIFFERENT_SECONDS: usize = 4;
/// C's `time` follows a coarser clock than ours.
const PAST_THE_TICK: Duration = Duration::from_millis(30);

/// Draws in one new process until it is used up or `enough` holds.
pub fn collect(player: &mut Player, sample: &str, enough: &dyn Fn() -> bool) -> Result<()> {
    let most = player.table.stage.assignment.exploration.inputs_per_run;
    let mut going = player.begin()? == Progress::Played;
    while going && player.session.dialogue.len() < most && !enough() {
        going = draw_once(player, sample)?.is_some() && player.session.state.is_some();
    }
    player.session.stop();
    Ok(())
}

/// Plays the sample's steps in the running process, and returns the new draw if there was one.
fn draw_once(player: &mut Player, sample: &str) -> Result<Option<String>> {
    let Table { stage, board, .. } = player.table;
    let before = player.drawn(sample).len();
    let mut dice = Dice::new(stage.settings.seed, (1 << 32) + stage.inputs() as u64);
    for index in stage.assignment.samples[sample]
        .steps
        .iter()
        .filter_map(|name| stage.assignment.moves.get_index_of(name))
    {
        let can_go_on = player
            .session
            .state
            .is_some_and(|state| board.way_to(index, state, &|_| true).is_some());
        if !can_go_on || player.step_any_variant(dice.step(board, index))? != Progress::Played {
            break;
        }
    }
    Ok(player.drawn(sample).split_off(before.min(player.drawn(sample).len())).pop())
}

fn first_draw(player: &mut Player, sample: &str) -> Result<Option<String>> {
    if player.begin()? != Progress::Played {
        return Ok(None);
    }
    match player.drawn(sample).into_iter().next() {
        Some(first) => Ok(Some(first)),
        None => draw_once(player, sample),
    }
}

pub fn judge_samples(table: &Table) -> Result<()> {
    let assignment = table.stage.assignment;
    let is_wanted =
        |rule: &String| table.stage.settings.only_rule.as_ref().is_none_or(|only| only == rule);
    for (name, sample) in assignment.samples.iter().filter(|(_, sample)| is_wanted(&sample.rule)) {
        if table.ledger.open().drawn(name) == 0 {
            continue;
        }
        let constant = watch_the_clock(table, name)?;
        let mut entries = table.ledger.open();
        let runs = entries.draws.get(name).cloned().unwrap_or_default();
        let draws = randomness::independent(&runs);
        let (faults, games) = match constant {
            Some(fault) => (vec![fault], entries.drawn(name)),
            None => {
                let tested =
                    randomness::test(sample, &draws).map_err(|error| assignment.blame(error))?;
                if !tested.not_run.is_empty() {
                    entries.note(Note::TestsNotRun {
                        rule: sample.rule.clone(),
                        tests: tested.not_run,
                        draws: draws.len(),
                    });
                }
                (tested.faults, draws.len())
            }
        };
        if draws.iter().any(|draw| *draw != draws[0]) {
            entries.exercise(&sample.rule);
        }
        entries.findings.extend(
            faults
                .into_iter()
                .map(|fault| Finding::new(&sample.rule, Reason::Draws { fault, games })),
        );
    }
    Ok(())
}

fn watch_the_clock(table: &Table, sample: &str) -> Result<Option<DrawFault>> {
    let runs = table.ledger.open().draws.get(sample).cloned().unwrap_or_default();
    let firsts: Vec<&String> = runs.iter().filter_map(|run| Some(&run.first()?.0)).collect();
    // The draws that have stayed the same so far, each in a second of its own.
    let mut across_runs =
        firsts.iter().all(|first| *first == firsts[0]).then(|| vec![firsts[0].clone()]);
    let mut within_a_run = randomness::mostly_repeats(&runs).then(Vec::<String>::new);
    if across_runs.is_none() && within_a_run.is_none() {
        return Ok(None);
    }
    let (mut lasting, mut fresh) = (Player::new(*table)?, Player::new(*table)?);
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
            collect(&mut fresh, sample, &|| false)?;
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
