//! Many runs of one program, which yield findings. It decides no verdict.
//!
//! The order is: probe how the program wants to be played, play the scenarios, explore, judge the
//! draws, and shrink what was found.

mod agenda;
mod blame;

mod draws;
mod explore;
mod history;
mod luck;
mod notebook;
mod opening;
mod plan;
mod probe;
mod prober;
mod randomness;
mod shrink;
mod steering;
mod trials;
mod walk;

mod worker;

use std::time::{Duration, Instant};

use history::{History, SharedHistory};
use opening::Opened;
pub use probe::starts_a_game;

use worker::{Shared, Worker};

use crate::base::error::Result;
use crate::engines::moves::dialogue::{Graph, Profile, Reader, Runner, Session, Unsteered};
use crate::evidence::{Evidence, Finding, Origin, Reason};
use crate::run::{RUNS_TO_SEE_OTHER_DICE, Target};

/// Shrinking never changes a verdict, so where turns are slow, time bounds it.
const TIME_TO_SHRINK: Duration = Duration::from_secs(4);

pub fn search(target: &Target) -> Result<Evidence> {
    let probed = probe::probe(target)?;
    let mut evidence = match &probed.profile {
        None => probed.history.evidence,
        Some(profile) => play(target, profile, probed.opened, probed.history)?,
    };
    doubt_listed_draws(target, &probed.profile.unwrap_or_default(), &mut evidence.findings)?;
    Ok(evidence)
}

/// What a program does with other numbers than the listed ones proves nothing, for it or against it.
fn doubt_listed_draws(
    target: &Target,
    profile: &Profile,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let is_pinned = target.launcher.pinning().dice;
    // With other seeds, a program that has no dice of its own does the same again.
    let varies = |finding: &Finding| -> Result<bool> {
        let session = Session::new(target, target.series, profile)?;
        let mut runner = Runner::new(Graph::new(target.assignment, profile)?, session);
        for _ in 0..RUNS_TO_SEE_OTHER_DICE {
            runner.replay(&finding.origin.trail, &Unsteered)?;
            let [now, then] = [&runner.session.run.dialogue, &finding.dialogue].map(|it| it.last());
            if now.map(|last| &last.printed) != then.map(|last| &last.printed) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    for finding in findings.iter_mut().filter(|finding| finding.spec.draws.is_some()) {
        let Origin { has_drawn, observed, .. } = &finding.origin;
        let is_out_of_reach =
            !is_pinned || observed.has_shuffled || (!has_drawn && varies(finding)?);
        if finding.crash_place().is_none() && is_out_of_reach {
            finding.doubt_the_draws();
        }
    }
    for move_ in target.assignment.moves_with_draws().filter(|_| !is_pinned) {
        if findings.iter().all(|finding| finding.rule != move_.rule()) {
            let mut finding = Finding::new(move_.rule(), Reason::DrawsOutOfReach);
            finding.doubt_the_draws();
            findings.push(finding);
        }
    }
    Ok(())
}

fn play<'a>(
    target: &'a Target,
    profile: &'a Profile,
    opened: Option<Opened<'a>>,
    history: History,
) -> Result<Evidence> {
    let (graph, history) = (&Graph::new(target.assignment, profile)?, &SharedHistory::new(history));
    let reader = &Reader::new(&profile.familiar).into();
    let shared = Shared { target, profile, graph, history, reader };
    explore::explore(shared, opened)?;
    let settle =
        |history: &mut History| history.lucks.settle(target.assignment, &mut history.evidence);
    settle(&mut history.open())?;
    if !target.settings.brief {
        draws::judge_samples(shared)?;
    }
    let mut evidence = std::mem::take(&mut history.open().evidence);
    blame::settle(graph, &mut evidence.findings, &history.open().record.guilty);
    if !target.settings.brief {
        let deadline = (!target.has_quick_turns()).then(|| Instant::now() + TIME_TO_SHRINK);
        let mut worker = Worker::alone(shared)?;
        shrink::shrink_all(
            graph,
            &mut evidence.findings,
            &mut |steps| worker.replay(steps),
            deadline,
        )?;
    }
    probe::cast_doubts(profile, &mut evidence.findings);
    Ok(evidence)
}
