//! Remembers how each move has fared, so that play can steer round those that fail.

use std::collections::{BTreeSet, HashMap};

use crate::engines::moves::dialogue::Graph;
use crate::evidence::step::{Attempt, MoveId};

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub successes: usize,
    pub derailments: usize,
    pub timeouts: usize,
}

#[derive(Clone, Default)]
pub struct TrackRecord {
    /// Refusals that have been shown to spoil what follows them.
    pub guilty: BTreeSet<MoveId>,
    /// The start stands under `None`.
    counts: HashMap<Option<Attempt>, Counts>,
}

impl TrackRecord {
    pub fn of(&mut self, attempt: Option<Attempt>) -> &mut Counts {
        self.counts.entry(attempt).or_default()
    }

    /// In all rounds together.
    fn of_input(&self, input: (MoveId, usize)) -> Counts {
        self.total(|attempt| attempt.map(Attempt::input) == Some(input))
    }

    pub fn safest_variant(&self, graph: &Graph, move_id: MoveId, variant: usize) -> usize {
        let variants = graph.move_(move_id).variants();
        let in_turn = (0..variants).map(|offset| (variant + offset) % variants);
        in_turn
            .min_by_key(|variant| self.of_input((move_id, *variant)).derailments)
            .unwrap_or(variant)
    }

    fn total(&self, picks: impl Fn(Option<Attempt>) -> bool) -> Counts {
        let picked = self.counts.iter().filter(|(attempt, _)| picks(**attempt));
        picked.fold(Counts::default(), |sum, (_, one)| Counts {
            successes: sum.successes + one.successes,
            derailments: sum.derailments + one.derailments,
            timeouts: sum.timeouts + one.timeouts,
        })
    }

    /// A move that others depend on gets many more chances, since its fault may hang on the secret.
    pub fn avoids(&self, graph: &Graph, attempt: Option<Attempt>, essential: bool) -> bool {
        let move_of = |attempt: Option<Attempt>| attempt.map(|attempt| attempt.move_id);
        let whole_move = self.total(|other| move_of(other) == move_of(attempt));
        let Some(attempt) = attempt.filter(|attempt| !graph.is_a_way(attempt.move_id)) else {
            let own = self.counts.get(&attempt).copied().unwrap_or_default();
            return match own.successes {
                0 => (own.derailments >= 12 && !essential) || whole_move.timeouts >= 4,
                _ => own.derailments >= 100 || whole_move.timeouts >= 8,
            };
        };
        let own = self.of_input(attempt.input());
        let patience = if own.successes == 0 && !graph.ends(attempt.move_id) { 2 } else { 8 };
        own.timeouts > 0
            || whole_move.timeouts > 1
            || self.guilty.contains(&attempt.move_id)
            || (!essential && own.derailments >= patience)
    }
}
