//! Looks for a shorter dialogue that still shows each fault, and for where it matters.

use std::time::Instant;

use super::blame::Replay;
use crate::assignment::model::Kind;
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::engines::moves::dialogue::Graph;
use crate::evidence::step::Step;
use crate::evidence::{Circumstance, Finding};
use crate::process::Ending;
use crate::reply::Fault;

const MOST_RUNS_IN_ALL: usize = 60;
const MOST_RUNS_PER_FINDING: usize = 40;
const MISTAKES_PER_RULE: usize = 2;
/// How often a dialogue must show a fault, or fail to, before a report says "only".
const RUNS_TO_BE_SURE: usize = 3;

pub fn shrink_all(
    graph: &Graph,
    findings: &mut [Finding],
    replay: Replay,
    deadline: Option<Instant>,
) -> Result<()> {
    findings.sort_by_key(|finding| finding.dialogue.len());
    let mut runs_left = MOST_RUNS_IN_ALL;
    for index in 0..findings.len() {
        let (earlier, finding) = (&findings[..index], &findings[index]);
        let same_rule = || earlier.iter().filter(|other| other.rule == finding.rule);
        let shrunk = same_rule().filter(|other| {
            !same_rule().take_while(|one| !std::ptr::eq(*one, *other)).any(|one| one.is_like(other))
        });
        let is_advice =
            graph.assignment.rules.get(&finding.rule).is_some_and(|rule| rule.kind == Kind::Advice);
        let is_costly =
            matches!(finding.fault(), Some(Fault::Stopped { ending: Ending::Exceeded(_), .. }));
        let is_worthwhile = finding.origin.trail.len() > 1
            && !is_advice
            && !is_costly
            && shrunk.count() < MISTAKES_PER_RULE
            && same_rule().all(|other| !other.is_like(finding));
        if is_worthwhile {
            let mut shrinker =
                Shrinker { graph, replay, original: finding, runs: 0, runs_left, deadline };
            let (shorter, circumstance) = shrinker.shrink()?;
            runs_left = shrinker.runs_left;
            let finding = &mut findings[index];
            if let Some(shorter) =
                shorter.filter(|shorter| shorter.dialogue.len() <= finding.dialogue.len())
            {
                (finding.dialogue, finding.reason, finding.wanted) =
                    (shorter.dialogue, shorter.reason, shorter.wanted);
                finding.origin.variables = shorter.origin.variables;
            }
            finding.circumstance = circumstance;
        }
    }
    findings.sort_by_key(|finding| (finding.circumstance.is_none(), finding.dialogue.len()));
    Ok(())
}

struct Shrinker<'a> {
    graph: &'a Graph<'a>,
    replay: Replay<'a>,
    original: &'a Finding,
    runs: usize,
    /// For all findings.
    runs_left: usize,
    deadline: Option<Instant>,
}

impl Shrinker<'_> {
    fn shrink(&mut self) -> Result<(Option<Finding>, Option<Circumstance>)> {
        let trail = self.original.origin.trail.clone();
        let plainest = &trail[trail.len() - 1..];
        let mut best = None;
        for steps in self.likely_dialogues(&trail).into_iter().chain([trail.clone()]) {
            if let Some(found) = self.showing(&steps)? {
                best = Some((steps, found));
                break;
            }
        }
        let Some((mut steps, mut found)) = best else {
            return Ok((None, self.has_time().then_some(Circumstance::Sometimes)));
        };
        let mut chunk = steps.len() / 2;
        while chunk > 0 && steps.len() > 2 && self.has_time() {
            let mut start = 0;
            while start + chunk < steps.len() {
                let fewer = [&steps[..start], &steps[start + chunk..]].concat();
                match self
                    .showing(&fewer)?
                    .filter(|again| again.dialogue.len() < found.dialogue.len())
                {
                    Some(again) => (steps, found) = (fewer, again),
                    None => start += chunk,
                }
            }
            chunk /= 2;
        }
        self.runs = 0;
        if steps == plainest {
            return Ok((Some(found), None));
        }
        for _ in 1..RUNS_TO_BE_SURE {
            if let Some(plain) = self.showing(plainest)? {
                return Ok((Some(plain), None));
            }
            if self.showing(&steps)?.is_none() {
                return Ok((Some(found), self.has_time().then_some(Circumstance::Sometimes)));
            }
        }
        let before = match &found.dialogue[..] {
            [.., before, _] if steps.len() == 2 => before.typed.line().map(String::from),
            _ => None,
        };
        let graph = self.graph;
        let opens_by_finishing =
            graph.round_opener().is_some_and(|index| graph.move_(index).repeat.is_some());
        let circumstance = match found.round() {
            1 => before.map(Circumstance::After),
            round if opens_by_finishing => Some(Circumstance::AfterRounds(round - 1)),
            round => Some(Circumstance::FromRound(round)),
        };
        Ok((Some(found), circumstance))
    }

    /// The last step or two, in the first round and then in later ones. Most faults are among these.
    fn likely_dialogues(&self, trail: &[Step]) -> Vec<Vec<Step>> {
        let graph = self.graph;
        let opener = graph.round_opener().map(|index| {
            trail
                .iter()
                .copied()
                .find(|step| step.move_id() == Some(index))
                .unwrap_or_else(|| graph.step(index, &mut Dice::new(0, 0)))
        });
        let rounds = if opener.is_some() { self.original.round() } else { 1 };
        let dialogue = |(round, length): (usize, usize)| {
            let openers = opener.into_iter().cycle().take(round - 1);
            openers.chain(trail[trail.len() - length..].iter().copied()).collect()
        };
        (1..=rounds).flat_map(|round| [(round, 1), (round, 2)]).map(dialogue).collect()
    }

    fn has_time(&self) -> bool {
        self.runs < MOST_RUNS_PER_FINDING
            && self.runs_left > 0
            && self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    fn showing(&mut self, steps: &[Step]) -> Result<Option<Finding>> {
        if !self.has_time() {
            return Ok(None);
        }
        (self.runs, self.runs_left) = (self.runs + 1, self.runs_left - 1);
        let original = self.original;
        let move_of = |finding: &Finding| finding.origin.attempt.map(|attempt| attempt.move_id);
        let is_the_same = |again: &Finding| {
            again.rule == original.first_rule()
                && move_of(again) == move_of(original)
                && again.is_like(original)
        };
        Ok((self.replay)(steps)?.into_iter().find(is_the_same))
    }
}
