//! The assignment's moves as a graph of states, as it applies to one program.

use std::collections::{HashMap, VecDeque};

use super::profile::{Lead, Profile};
use crate::assignment::Assignment;
use crate::assignment::model::{FIRST_STATE, Move};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::evidence::step::{Action, MoveId, Need, Step};

/// About how many lines a repeated move types.
pub const REPEAT_COST: usize = 9;

#[derive(Clone)]
pub struct Graph<'a> {
    pub assignment: &'a Assignment,
    pub first_state: &'a str,
    /// Where each move usually leads; `None` if it does not apply to this program.
    leads: Vec<Option<Lead<'a>>>,
}

impl<'a> Graph<'a> {
    pub fn new(assignment: &'a Assignment, profile: &Profile<'a>) -> Result<Self> {
        let lead = |(id, move_): (MoveId, &'a Move)| {
            let applies = move_.when.as_ref().map_or(Ok(true), |when| when.holds(&profile.opening));
            let first = &move_.outcomes()[0];
            let to = first.to.as_deref().or(move_.to.as_deref());
            let written = Lead { ends: first.must_end(), to, new_round: first.new_round };
            let applies = applies.map_err(|error| assignment.blame(error))?;
            Ok(applies.then(|| profile.usual_lead(id).unwrap_or(written)))
        };
        let leads = assignment.moves.values().enumerate().map(lead).collect::<Result<_>>()?;
        Ok(Self { assignment, first_state: profile.first_state.unwrap_or(FIRST_STATE), leads })
    }

    pub fn move_(&self, id: MoveId) -> &'a Move {
        &self.assignment.moves[id]
    }

    pub fn lead(&self, id: MoveId) -> Option<Lead<'a>> {
        self.leads[id]
    }

    /// About how many lines the move types.
    pub fn cost(&self, id: MoveId) -> usize {
        if self.move_(id).repeat.is_some() { REPEAT_COST } else { 1 }
    }

    /// A step that plays any variant of the move.
    pub fn step(&self, move_id: MoveId, dice: &mut Dice) -> Step {
        let variant = dice.below(self.move_(move_id).variants());
        Step { action: Action::Play { move_id, variant }, dice: dice.roll(), need: Need::Planned }
    }

    /// The moves that exploration may play, apart from those of dropped rules.
    pub fn explored(&self) -> impl Iterator<Item = MoveId> {
        (0..self.leads.len()).filter(|&id| {
            let move_ = self.move_(id);
            let is_dropped = self.assignment.rules.get(move_.rule()).is_some_and(|rule| rule.drop);
            self.leads[id].is_some() && move_.explores() && (!is_dropped || self.is_a_way(id))
        })
    }

    /// The state after a move, or `None` if the program is over.
    pub fn after(&self, id: MoveId, state: &'a str) -> Option<&'a str> {
        self.leads[id].filter(|lead| !lead.ends).map(|lead| lead.to.unwrap_or(state))
    }

    /// Whether the program is over after the move, or the move does not apply.
    pub fn ends(&self, id: MoveId) -> bool {
        self.leads[id].is_none_or(|lead| lead.ends)
    }

    /// Whether the move serves to get from one state or round to another.
    pub fn is_a_way(&self, id: MoveId) -> bool {
        let move_ = self.move_(id);
        let leaves = |lead: Lead| {
            !lead.ends && (lead.new_round || lead.to.is_some_and(|to| *move_.from != [to]))
        };
        move_.explores()
            && !move_.last
            && !move_.is_a_refusal()
            && self.leads[id].is_some_and(leaves)
    }

    /// The shortest way to a state from which `target` can be played.
    pub fn way_to(
        &self,
        target: MoveId,
        from: &'a str,
        usable: &dyn Fn(MoveId) -> bool,
    ) -> Option<Vec<MoveId>> {
        let mut ways = HashMap::from([(from, Vec::new())]);
        let mut pending = VecDeque::from([from]);
        while let Some(state) = pending.pop_front() {
            let way = ways[state].clone();
            if self.move_(target).starts_from(state) {
                return Some(way);
            }
            let onward =
                |&id: &MoveId| self.is_a_way(id) && self.move_(id).starts_from(state) && usable(id);
            for id in (0..self.leads.len()).filter(onward) {
                if let Some(next) = self.after(id, state).filter(|next| !ways.contains_key(next)) {
                    ways.insert(next, [&way[..], &[id]].concat());
                    pending.push_back(next);
                }
            }
        }
        None
    }

    /// A move that begins a new round.
    pub fn round_opener(&self) -> Option<MoveId> {
        (0..self.leads.len())
            .find(|&id| self.is_a_way(id) && self.leads[id].is_some_and(|lead| lead.new_round))
    }
}
