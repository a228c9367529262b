//! The assignment's moves as a state machine, as it applies to one program.

use std::collections::{HashMap, VecDeque};

use super::calibrate::Profile;
use crate::assignment::Assignment;
use crate::assignment::model::{FIRST_STATE, Move};
use crate::error::Result;

/// Where a move usually leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lead<'a> {
    pub ends: bool,
    /// `None` stays in the same state.
    pub to: Option<&'a str>,
    pub new_round: bool,
}

pub struct Board<'a> {
    pub assignment: &'a Assignment,
    pub first_state: &'a str,
    /// For each move; `None` if it does not apply to this program.
    leads: Vec<Option<Lead<'a>>>,
}

impl<'a> Board<'a> {
    pub fn new(assignment: &'a Assignment, profile: &Profile<'a>) -> Result<Self> {
        let lead = |(index, step): (usize, &'a Move)| {
            let applies = step.when.as_ref().map_or(Ok(true), |when| when.holds(&profile.opening));
            let first = &step.outcomes()[0];
            let to = first.to.as_deref().or(step.to.as_deref());
            let written = Lead { ends: first.must_end(), to, new_round: first.new_round };
            let applies = applies.map_err(|error| assignment.blame(error))?;
            Ok(applies.then(|| profile.usual_lead(index).unwrap_or(written)))
        };
        let leads = assignment.moves.values().enumerate().map(lead).collect::<Result<_>>()?;
        Ok(Self { assignment, first_state: profile.first_state.unwrap_or(FIRST_STATE), leads })
    }

    pub fn step(&self, index: usize) -> &'a Move {
        &self.assignment.moves[index]
    }

    pub fn lead(&self, index: usize) -> Option<Lead<'a>> {
        self.leads[index]
    }

    /// The moves that exploration may play, apart from those of dropped rules.
    pub fn explored(&self) -> impl Iterator<Item = usize> {
        (0..self.leads.len()).filter(|&index| {
            let step = self.step(index);
            let is_dropped = self.assignment.rules.get(step.rule()).is_some_and(|rule| rule.drop);
            self.leads[index].is_some() && step.explores() && (!is_dropped || self.is_a_way(index))
        })
    }

    /// The state after a move, or `None` if the program is over.
    pub fn after(&self, index: usize, state: &'a str) -> Option<&'a str> {
        self.leads[index].filter(|lead| !lead.ends).map(|lead| lead.to.unwrap_or(state))
    }

    /// Whether the move serves to get from one state or round to another.
    pub fn is_a_way(&self, index: usize) -> bool {
        let step = self.step(index);
        let leaves = |lead: Lead| {
            !lead.ends && (lead.new_round || lead.to.is_some_and(|to| *step.from != [to]))
        };
        step.explores()
            && !step.last
            && step.proved_by.is_empty()
            && self.leads[index].is_some_and(leaves)
    }

    /// The shortest way to a state from which `target` can be played.
    pub fn way_to(
        &self,
        target: usize,
        from: &'a str,
        usable: &dyn Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let mut ways = HashMap::from([(from, Vec::new())]);
        let mut pending = VecDeque::from([from]);
        while let Some(state) = pending.pop_front() {
            let way = ways[state].clone();
            if self.step(target).starts_from(state) {
                return Some(way);
            }
            let onward = |&index: &usize| {
                self.is_a_way(index) && self.step(index).starts_from(state) && usable(index)
            };
            for index in (0..self.leads.len()).filter(onward) {
                if let Some(next) = self.after(index, state).filter(|next| !ways.contains_key(next))
                {
                    ways.insert(next, [&way[..], &[index]].concat());
                    pending.push_back(next);
                }
            }
        }
        None
    }

    /// A move that begins a new round.
    pub fn round_opener(&self) -> Option<usize> {
        (0..self.leads.len()).find(|&index| {
            self.is_a_way(index) && self.leads[index].is_some_and(|lead| lead.new_round)
        })
    }
}
