//! Decides whose fault a fault is, so that one mistake costs once.
//!
//! A refusal is proved by what follows it. When a later turn fails, the dialogue is played again
//! without the refusals, and then with one kind at a time, to see which of them is to blame.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::engines::moves::dialogue::Graph;
use crate::evidence::Finding;
use crate::evidence::step::{Attempt, MoveId, Step};
use crate::reply::Fault;

const CONTROL_RUNS: usize = 3;
/// With a hidden secret, a spoilt game shows most times but not always.
const RUNS_PER_SUSPECT: usize = 6;
const SHOWINGS_TO_CONVICT: usize = 3;

/// Plays steps in a new process, and returns what went wrong.
pub type Replay<'a> = &'a mut dyn FnMut(&[Step]) -> Result<Vec<Finding>>;

#[derive(Debug, PartialEq)]
pub enum Cause {
    /// The fault shows with no refusal before it.
    Itself,
    Refusal(MoveId),
    Unknown,
}

pub fn may_be_a_refusals_doing(finding: &Finding, known: &[Finding]) -> bool {
    let needs_no_refusal = |old: &Finding| {
        old.rule == finding.rule && old.origin.suspects.is_empty() && old.is_like(finding)
    };
    !finding.origin.suspects.is_empty()
        && finding.unclear.is_none()
        && !known.iter().any(needs_no_refusal)
}

pub fn charge_to(rule: &str, finding: &mut Finding) {
    finding.origin.shown_under = Some(std::mem::replace(&mut finding.rule, rule.to_owned()));
    finding.blocks = false;
}

/// Where a cause is found, the finding becomes the showing that proved it.
pub fn investigate(graph: &Graph, finding: &mut Finding, replay: Replay) -> Result<Cause> {
    let (trail, suspects) = (finding.origin.trail.clone(), finding.origin.suspects.clone());
    let is_refusal = |id: MoveId| graph.move_(id).is_a_refusal();
    let with_only = |kept: Option<MoveId>| -> Vec<Step> {
        let (last, earlier) =
            trail.split_last().map_or((None, &[][..]), |(last, earlier)| (Some(last), earlier));
        let stays =
            |step: &&Step| step.move_id().is_none_or(|id| Some(id) == kept || !is_refusal(id));
        earlier.iter().filter(stays).chain(last).copied().collect()
    };
    // A hang is too costly to repeat often, and leaves little to chance.
    let hangs = finding.fault().is_some_and(Fault::is_timeout);
    let (control_runs, runs, needed) =
        if hangs { (1, 1, 1) } else { (CONTROL_RUNS, RUNS_PER_SUSPECT, SHOWINGS_TO_CONVICT) };
    let mut showing = |steps: &[Step]| -> Result<Option<Finding>> {
        let is_spoilt = |again: &Finding| {
            again.unclear.is_none()
                && again.origin.attempt.is_some()
                && suspects.iter().any(|&id| graph.move_(id).proved_by.contains(&again.rule))
        };
        Ok(replay(steps)?.into_iter().find(is_spoilt))
    };
    let mut controls = vec![with_only(None)];
    // A refusal that also fails after itself needs no other kind to spoil it.
    if let Some(last) = trail.last().filter(|last| last.move_id().is_some_and(is_refusal)) {
        controls.push([&controls[0][..], &[*last]].concat());
    }
    for control in controls.iter().cycle().take(control_runs * controls.len()) {
        if let Some(again) = showing(control)?.filter(|again| again.rule == finding.rule) {
            *finding = again;
            return Ok(Cause::Itself);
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
            return Ok(Cause::Refusal(suspect));
        }
    }
    Ok(Cause::Unknown)
}

/// Drops the findings that hindsight explains by another.
pub fn settle(graph: &Graph, findings: &mut Vec<Finding>, guilty: &BTreeSet<MoveId>) {
    let all = findings.clone();
    findings.retain(|finding| {
        let origin = &finding.origin;
        let shows_unprovoked = all.iter().any(|other| {
            other.rule == finding.first_rule()
                && other.origin.suspects.is_empty()
                && other.origin.attempt.is_some()
                && other.is_like(finding)
        });
        // The same crash before any input is the start's, wherever else it strikes. So is a hang where
        // a round begins.
        let opens_a_round =
            |attempt: Attempt| graph.lead(attempt.move_id).is_some_and(|lead| lead.new_round);
        let hangs_as_it_opens = finding.fault().is_some_and(Fault::is_timeout)
            && origin.attempt.is_some_and(opens_a_round);
        let is_the_starts_crash = (finding.crash_place().is_some() || hangs_as_it_opens)
            && origin.attempt.is_some()
            && all.iter().any(|other| other.origin.attempt.is_none() && other.is_like(finding));
        let is_explained = match origin.shown_under {
            Some(_) => shows_unprovoked,
            None => !shows_unprovoked && origin.suspects.iter().any(|id| guilty.contains(id)),
        };
        !is_explained && !is_the_starts_crash
    });
}
