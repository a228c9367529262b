//! What all runs have shown so far: findings, exercised rules, draws, and which moves to avoid.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard};

use indexmap::IndexMap;

use super::luck::Lucks;
use super::randomness::SampledRun;
use super::steering::TrackRecord;
use crate::base::parallel::locked;
use crate::engines::moves::dialogue::PlayedTurn;
use crate::evidence::step::Attempt;
use crate::evidence::{Evidence, Finding, Note};

/// Enough to keep one showing for each variant of each move.
const MOST_FINDINGS_PER_RULE: usize = 40;

#[derive(Clone, Default)]
pub struct History {
    pub evidence: Evidence,
    /// For each sample, what each process drew.
    pub draws: HashMap<String, IndexMap<u64, SampledRun>>,
    /// For each sample, how many of its draws have met its last step. A plan may end before that.
    pub tried: HashMap<String, usize>,
    pub coverage: HashMap<String, Coverage>,
    pub investigations: usize,
    pub record: TrackRecord,

    pub lucks: Lucks,
}

/// The values of a sample with which all its steps have been played.
#[derive(Clone, Default)]
pub struct Coverage {
    pub values: BTreeSet<String>,
    pub draws_since_a_new_one: usize,
}

impl Coverage {
    pub fn add(&mut self, value: &str) {
        let is_new = self.values.insert(value.to_owned());
        self.draws_since_a_new_one = if is_new { 0 } else { self.draws_since_a_new_one + 1 };
    }
}

pub struct SharedHistory(Mutex<History>);

impl SharedHistory {
    pub fn new(history: History) -> Self {
        Self(Mutex::new(history))
    }

    pub fn open(&self) -> MutexGuard<'_, History> {
        locked(&self.0)
    }
}

impl History {
    pub fn exercise(&mut self, rule: &str) {
        insert(&mut self.evidence.exercised, rule);
    }

    pub fn add(&mut self, finding: Finding) {
        keep_the_shortest(&mut self.evidence.findings, finding);
    }

    /// `is_excused`: what went wrong in the turn was an earlier move's doing.
    pub fn count(&mut self, played: &PlayedTurn, is_excused: bool) {
        let (turn, counts) = (&played.turn, self.record.of(played.attempt));
        counts.successes += usize::from(!turn.derailed);
        counts.derailments += usize::from(turn.derailed && !is_excused);
        counts.timeouts += usize::from(played.timed_out);
        if !self.lucks.add(played) {
            turn.exercised.iter().for_each(|rule| self.exercise(rule));
        }
        turn.passed_over.iter().for_each(|rule| insert(&mut self.evidence.passed_over, rule));
        if let Some(rule) = turn.not_offered {
            insert(&mut self.evidence.not_offered, rule);
        }
        if played.garbled {
            self.evidence.note(Note::Garbled);
        }
    }

    pub fn drawn(&self, sample: &str) -> usize {
        self.draws.get(sample).map_or(0, |runs| runs.values().map(Vec::len).sum())
    }

    pub fn runs(&self, sample: &str) -> Vec<SampledRun> {
        self.draws.get(sample).into_iter().flat_map(IndexMap::values).cloned().collect()
    }
}

/// Keeps one showing of each mistake for each variant of a move. False if this one adds nothing to that.
pub fn keep_the_shortest(findings: &mut Vec<Finding>, finding: Finding) -> bool {
    let input = |one: &Finding| one.origin.attempt.map(Attempt::input);
    let same = |old: &&mut Finding| {
        old.rule == finding.rule && input(old) == input(&finding) && old.is_like(&finding)
    };
    let Some(old) = findings.iter_mut().find(same) else {
        let of_its_rule = findings.iter().filter(|old| old.rule == finding.rule).count();
        findings.extend((of_its_rule < MOST_FINDINGS_PER_RULE).then_some(finding));
        return true;
    };
    let blocks = old.blocks || finding.blocks;
    let rank = |one: &Finding| (!one.origin.suspects.is_empty(), one.dialogue.len());
    let (is_shorter, blocks_anew) = (rank(&finding) < rank(old), blocks != old.blocks);
    if is_shorter {
        *old = finding;
    }
    old.blocks = blocks;
    is_shorter || blocks_anew
}

/// Most turns bring no new rule, so this looks before it allocates.
fn insert(rules: &mut BTreeSet<String>, rule: &str) {
    if !rules.contains(rule) {
        rules.insert(rule.to_owned());
    }
}
