//! Remembers how each move has fared, so that play can steer round those that fail.

use std::collections::{BTreeSet, HashMap};

use super::board::Board;

/// A move and its variant in a round, or with `None` the start.
pub type Try = Option<(usize, usize, usize)>;

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub successes: usize,
    pub derailments: usize,
    pub timeouts: usize,
}

#[derive(Default)]
pub struct Steering {
    /// Refusals that have been shown to spoil what follows them.
    pub guilty: BTreeSet<usize>,
    records: HashMap<Try, Record>,
}

impl Steering {
    pub fn record(&mut self, attempt: Try) -> &mut Record {
        self.records.entry(attempt).or_default()
    }

    /// Adds up the records of the tries that `counts` picks.
    pub fn total(&self, counts: impl Fn(Try) -> bool) -> Record {
        let picked = self.records.iter().filter(|(attempt, _)| counts(**attempt));
        picked.fold(Record::default(), |sum, (_, one)| Record {
            successes: sum.successes + one.successes,
            derailments: sum.derailments + one.derailments,
            timeouts: sum.timeouts + one.timeouts,
        })
    }

    /// A move that others depend on gets many more chances, since its fault may hang on the secret.
    pub fn avoids(&self, board: &Board, attempt: Try, essential: bool) -> bool {
        let whole_move = self.total(|other| other.map(|one| one.0) == attempt.map(|one| one.0));
        if attempt.is_none_or(|(index, ..)| board.is_a_way(index)) {
            let own = self.total(|other| other == attempt);
            return match own.successes {
                0 => own.derailments >= 12 || whole_move.timeouts >= 4,
                _ => own.derailments >= 100 || whole_move.timeouts >= 8,
            };
        }
        let Some((index, variant, _)) = attempt else { return false };
        let own =
            self.total(|other| other.is_some_and(|other| (other.0, other.1) == (index, variant)));
        let ends = board.after(index, "").is_none();
        let patience = if own.successes == 0 && !ends { 2 } else { 8 };
        own.timeouts > 0
            || whole_move.timeouts > 1
            || self.guilty.contains(&index)
            || (!essential && own.derailments >= patience)
    }
}
