//! Gives runs their seeds, and counts them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::interface::{Console, Launcher, Reply, RunSpec, Typed, Wait};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::pin::{Draws, Observed};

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

    pub fn console<'a>(&self, launcher: &'a dyn Launcher) -> Result<Box<dyn Console + 'a>> {
        Ok(Box::new(Seeded { series: self.clone(), console: launcher.console()? }))
    }

    pub fn tally(&self) -> Tally {
        Tally { inputs: self.0.inputs.load(Relaxed), runs: self.0.runs.load(Relaxed) }
    }

    pub fn add(&self, tally: Tally) {
        self.0.inputs.fetch_add(tally.inputs, Relaxed);
        self.0.runs.fetch_add(tally.runs, Relaxed);
    }
}

struct Seeded<'a> {
    series: Series,
    console: Box<dyn Console + 'a>,
}

impl Console for Seeded<'_> {
    fn clean(&mut self) -> Result<()> {
        self.console.clean()
    }

    fn start(&mut self, spec: &RunSpec) -> Result<()> {
        self.series.add(Tally { inputs: 0, runs: 1 });
        self.console.start(&RunSpec { seed: self.series.next_seed(), ..spec.clone() })
    }

    fn send(&mut self, typed: &Typed, wait: &Wait) -> Result<Reply> {
        self.series.add(Tally { inputs: usize::from(matches!(typed, Typed::Line(_))), runs: 0 });
        self.console.send(typed, wait)
    }

    fn stop(&mut self) {
        self.console.stop();
    }

    fn file(&self, name: &str) -> Option<String> {
        self.console.file(name)
    }

    fn list_draws(&mut self, draws: &Draws) -> Result<()> {
        self.console.list_draws(draws)
    }

    fn has_drawn(&self) -> bool {
        self.console.has_drawn()
    }

    fn observed(&self) -> Observed {
        self.console.observed()
    }
}
