//! The steps of which plans are made.

/// A move's place among the assignment's moves.
pub type MoveId = usize;

/// The first round, the second, and any later one.
pub const ROUNDS_TOLD_APART: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Play { move_id: MoveId, variant: usize },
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

    pub fn move_id(&self) -> Option<MoveId> {
        match self.action {
            Action::Play { move_id, .. } => Some(move_id),
            Action::Restart => None,
        }
    }
}

pub type Plan = Vec<Step>;

/// One variant of a move, played in one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attempt {
    pub move_id: MoveId,
    pub variant: usize,
    pub round: usize,
}

impl Attempt {
    pub fn new(move_id: MoveId, variant: usize, round: usize) -> Self {
        Self { move_id, variant, round: round.min(ROUNDS_TOLD_APART) }
    }

    /// What was typed, whatever the round.
    pub fn input(self) -> (MoveId, usize) {
        (self.move_id, self.variant)
    }
}
