//! What all lanes have seen so far: findings, exercised rules, draws, and which moves to avoid.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::steering::Steering;
use super::{Evidence, Finding, Note};

/// Enough to keep one showing for each variant of each move.
const MOST_FINDINGS_PER_RULE: usize = 40;

#[derive(Default)]
pub struct Ledger(Mutex<Entries>);

#[derive(Default)]
pub struct Entries {
    pub findings: Vec<Finding>,
    pub exercised: BTreeSet<String>,
    /// Rules with a check whose condition has so far been false.
    pub passed_over: BTreeSet<String>,
    pub inapplicable: BTreeSet<String>,
    pub notes: Vec<Note>,
    /// For each sample, what each process drew, with the clock second of each draw.
    pub draws: HashMap<String, Vec<Vec<(String, u64)>>>,
    pub investigations: usize,
    pub steering: Steering,
}

impl Ledger {
    pub fn open(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn into_evidence(self) -> Evidence {
        let Entries { findings, exercised, passed_over, inapplicable, notes, .. } =
            self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        Evidence { findings, exercised, passed_over, inapplicable, notes, ..Evidence::default() }
    }
}

impl Entries {
    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn exercise(&mut self, rule: &str) {
        if !self.exercised.contains(rule) {
            self.exercised.insert(rule.to_owned());
        }
    }

    /// Keeps the shortest showing of each mistake for each variant of a move.
    pub fn add(&mut self, finding: Finding) {
        let same = |old: &&mut Finding| {
            old.rule == finding.rule
                && old.origin.turn == finding.origin.turn
                && old.is_like(&finding)
        };
        if let Some(old) = self.findings.iter_mut().find(same) {
            let blocks = old.blocks || finding.blocks;
            let rank = |one: &Finding| (!one.origin.suspects.is_empty(), one.dialogue.len());
            if rank(&finding) < rank(old) {
                *old = finding;
            }
            old.blocks = blocks;
        } else if self.findings.iter().filter(|old| old.rule == finding.rule).count()
            < MOST_FINDINGS_PER_RULE
        {
            self.findings.push(finding);
        }
    }

    pub fn drawn(&self, sample: &str) -> usize {
        self.draws.get(sample).map_or(0, |runs| runs.iter().map(Vec::len).sum())
    }
}
