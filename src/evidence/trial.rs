//! One line typed or one call made, with what was wanted and what came.

use std::collections::BTreeMap;

use crate::reply::shape;

/// So many different replies under one rule are enough to show that a program tells inputs apart.
const MOST_KEPT: usize = 8;
/// A counter makes every reply new, and must not crowd the other kinds out.
const MOST_OF_ONE_SHAPE: usize = 2;

/// Where a program stands as it is given something.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrialPlace {
    /// After so many typed lines. At 0 it has been given only its arguments and files.
    Turn(usize),
    State(String),
    Function(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trial {
    /// Trials that are given the same are no contrast to each other.
    pub given: String,
    /// The answer that is demanded. Empty if there is none.
    pub wanted: String,
    /// The program should end here, or go to another state.
    pub wants_to_leave: bool,
    /// The assignment says that this input is bad.
    pub refuses: bool,
    pub got: String,
    pub left: bool,
    /// The rule that fails here, unless the trial is met.
    pub missed: Option<String>,
}

/// A few different trials for each place and rule, so that memory stays flat.
#[derive(Clone, Default)]
pub struct Trials(BTreeMap<TrialPlace, BTreeMap<String, Vec<Trial>>>);

impl Trials {
    pub fn add(&mut self, place: TrialPlace, rule: &str, trial: Trial) {
        let kept = self.0.entry(place).or_default().entry(rule.to_owned()).or_default();
        let peers = || kept.iter().filter(|old| old.missed.is_some() == trial.missed.is_some());
        let is_known = |old: &Trial| (&old.got, &old.wanted) == (&trial.got, &trial.wanted);
        if peers().count() >= MOST_KEPT || peers().any(is_known) {
            return;
        }
        let form = shape(&trial.got);
        let alike = peers().filter(|old| old.wanted == trial.wanted && shape(&old.got) == form);
        if alike.count() < MOST_OF_ONE_SHAPE {
            kept.push(trial);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (place, rules) in other.0 {
            for (rule, trials) in rules {
                trials.into_iter().for_each(|trial| self.add(place.clone(), &rule, trial));
            }
        }
    }

    /// The trials of each place, with their rules.
    pub fn by_place(&self) -> impl Iterator<Item = Vec<(&str, &Trial)>> {
        self.0.values().map(|rules| {
            let each = rules.iter().map(|(rule, trials)| (rule.as_str(), trials));
            each.flat_map(|(rule, trials)| trials.iter().map(move |trial| (rule, trial))).collect()
        })
    }
}
