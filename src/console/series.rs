//! Gives runs their seeds, and counts them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::base::dice::Dice;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub inputs: usize,
    pub runs: usize,
}

/// Runs that follow one another, each with the next seed. Work that goes on at the same time
/// takes a `branch`, so that no seed depends on which thread came first.
#[derive(Clone)]
pub struct Series(Arc<Counts>);

#[derive(Default)]
struct Counts {
    seed: u64,
    seeds_given: AtomicUsize,
    inputs: AtomicUsize,
    runs: AtomicUsize,
}

impl Series {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Counts { seed, ..Counts::default() }))
    }

    /// The same name gives the same seeds. What it counts is its own until it is `add`ed.
    pub fn branch(&self, name: u64) -> Self {
        Self::new(Dice::new(self.0.seed, name | 1 << 63).roll())
    }

    pub fn next_seed(&self) -> u64 {
        Dice::new(self.0.seed, 1 << 62 | self.0.seeds_given.fetch_add(1, Relaxed) as u64).roll()
    }

    pub fn tally(&self) -> Tally {
        Tally { inputs: self.0.inputs.load(Relaxed), runs: self.0.runs.load(Relaxed) }
    }

    pub fn add(&self, tally: Tally) {
        self.0.inputs.fetch_add(tally.inputs, Relaxed);
        self.0.runs.fetch_add(tally.runs, Relaxed);
    }
}
