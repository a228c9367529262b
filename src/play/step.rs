//! The steps of which plans are made, and the seeded dice behind every choice in them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::board::Board;

/// About how many lines a repeated move types.
pub const REPEAT_COST: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Play { index: usize, variant: usize },
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    /// Seeds every random choice within the step.
    pub dice: u64,
    pub need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// Played even when time has run out.
    Essential,
    Planned,
    /// Uses a process that is needed anyway, and is left out where turns are slow.
    Filler,
}

impl Step {
    pub fn is_essential(&self) -> bool {
        self.need == Need::Essential
    }

    pub fn index(&self) -> Option<usize> {
        match self.action {
            Action::Play { index, .. } => Some(index),
            Action::Restart => None,
        }
    }
}

pub type Plan = Vec<Step>;

pub struct Dice(ChaCha8Rng);

impl Dice {
    /// Each `stream` of one seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        Self(rng)
    }

    pub fn roll(&mut self) -> u64 {
        self.0.next_u64() >> 1
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.roll() % bound.max(1) as u64) as usize
    }

    pub fn pick(&mut self, among: &[usize]) -> Option<usize> {
        among.get(self.below(among.len())).copied()
    }

    pub fn step(&mut self, board: &Board, index: usize) -> Step {
        let variant = self.below(board.step(index).variants());
        Step { action: Action::Play { index, variant }, dice: self.roll(), need: Need::Planned }
    }
}

pub fn cost_of(board: &Board, index: usize) -> usize {
    if board.step(index).repeat.is_some() { REPEAT_COST } else { 1 }
}
