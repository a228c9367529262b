//! Decides whose fault a fault is, so that one mistake costs once.
//!
//! A refusal is proved by what follows it. When a later turn fails, the dialogue is played again
//! without the refusals, and then with one kind at a time, to see which of them is to blame.

use super::Finding;
use super::ledger::Ledger;
use super::player::{Player, Table};
use super::step::Step;
use crate::error::Result;
use crate::reply::Fault;

const MOST_INVESTIGATIONS: usize = 24;
const CONTROL_RUNS: usize = 3;
/// With a hidden secret, a spoilt game shows most times but not always.
const RUNS_PER_SUSPECT: usize = 6;
const SHOWINGS_TO_CONVICT: usize = 3;

/// Charges the finding to the refusal that caused it, if one did.
pub fn investigate(table: Table, finding: &mut Finding) -> Result<()> {
    if finding.origin.suspects.is_empty() || finding.unclear.is_some() {
        return Ok(());
    }
    let known = {
        let mut entries = table.ledger.open();
        let needs_no_refusal = |old: &Finding| {
            old.rule == finding.rule && old.origin.suspects.is_empty() && old.is_like(finding)
        };
        if entries.findings.iter().any(needs_no_refusal) {
            return Ok(());
        }
        let known = finding
            .origin
            .suspects
            .iter()
            .copied()
            .find(|suspect| entries.steering.guilty.contains(suspect));
        entries.investigations += usize::from(known.is_none());
        if known.is_none() && entries.investigations > MOST_INVESTIGATIONS {
            return Ok(());
        }
        known
    };
    let culprit = match known {
        Some(known) => Some(known),
        None => experiment(table, finding)?,
    };
    if let Some(culprit) = culprit {
        table.ledger.open().steering.guilty.insert(culprit);
        let rule = table.board.step(culprit).rule().to_owned();
        finding.origin.shown_under = Some(std::mem::replace(&mut finding.rule, rule));
        finding.blocks = false;
    }
    Ok(())
}

fn experiment(table: Table, finding: &mut Finding) -> Result<Option<usize>> {
    let mut player = Player::for_trials(table)?;
    let (trail, suspects) = (finding.origin.trail.clone(), finding.origin.suspects.clone());
    let is_refusal = |index: usize| !table.board.step(index).proved_by.is_empty();
    let with_only = |kept: Option<usize>| -> Vec<Step> {
        let (last, earlier) =
            trail.split_last().map_or((None, &[][..]), |(last, earlier)| (Some(last), earlier));
        let stays = |step: &&Step| {
            step.index().is_none_or(|index| Some(index) == kept || !is_refusal(index))
        };
        earlier.iter().filter(stays).chain(last).copied().collect()
    };
    // A hang is too costly to repeat often, and leaves little to chance.
    let hangs = finding.fault().is_some_and(Fault::is_timeout);
    let (control_runs, runs, needed) =
        if hangs { (1, 1, 1) } else { (CONTROL_RUNS, RUNS_PER_SUSPECT, SHOWINGS_TO_CONVICT) };
    let mut showing = |steps: &[Step]| -> Result<Option<Finding>> {
        let spoilt = |again: &Finding| {
            suspects
                .iter()
                .any(|&suspect| table.board.step(suspect).proved_by.contains(&again.rule))
        };
        Ok(player
            .replay(steps)?
            .into_iter()
            .find(|again| again.unclear.is_none() && again.origin.turn.is_some() && spoilt(again)))
    };
    let mut controls = vec![with_only(None)];
    // A refusal that also fails after itself needs no other kind to spoil it.
    if let Some(last) = trail.last().filter(|last| last.index().is_some_and(is_refusal)) {
        controls.push([&controls[0][..], &[*last]].concat());
    }
    for control in controls.iter().cycle().take(control_runs * controls.len()) {
        if let Some(again) = showing(control)?.filter(|again| again.rule == finding.rule) {
            *finding = again;
            // A verdict on a plain mistake must not use up the patience for tangled ones.
            table.ledger.open().investigations -= 1;
            return Ok(None);
        }
    }
    for &suspect in &suspects {
        let mut shown = Vec::new();
        for run in 0..runs {
            shown.extend(
                showing(&with_only(Some(suspect)))?
                    .filter(|again| again.origin.suspects.contains(&suspect)),
            );
            if shown.len() >= needed || shown.len() + (runs - run - 1) < needed {
                break;
            }
        }
        if let Some(again) = shown.pop().filter(|_| shown.len() + 1 >= needed) {
            *finding = again;
            return Ok(Some(suspect));
        }
    }
    Ok(None)
}

/// Drops the findings that hindsight explains by another.
pub fn settle(ledger: &Ledger) {
    let mut entries = ledger.open();
    let (all, guilty) = (entries.findings.clone(), entries.steering.guilty.clone());
    entries.findings.retain(|finding| {
        let origin = &finding.origin;
        let shows_unprovoked = all.iter().any(|other| {
            other.rule == finding.first_rule() && other.origin.suspects.is_empty() && other.origin.turn.is_some() && other.is_like(finding)
        });
        // The same crash before any input is the start's, wherever else it strikes.
        let is_the_starts_crash = matches!(finding.fault(), Some(Fault::Stopped { crash, .. }) if crash.place.is_some())
            && origin.turn.is_some()
            && all.iter().any(|other| other.origin.turn.is_none() && other.is_like(finding));
        let is_explained = match origin.shown_under {
            Some(_) => shows_unprovoked,
            None => !shows_unprovoked && origin.suspects.iter().any(|suspect| guilty.contains(suspect)),
        };
        !is_explained && !is_the_starts_crash
    });
}
