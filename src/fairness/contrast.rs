//! The contrast rule: a met trial proves nothing if other trials at its place want another reply,
//! and all of them got this one.

use std::collections::{BTreeMap, BTreeSet};

use crate::evidence::{Trial, Trials};
use crate::reply::{shape, without_given, words_of};

#[derive(Default)]
pub struct Weighed<'a> {
    /// Rules whose passes prove nothing, each with the failing rule that shows it, if one does.
    pub unproved: BTreeMap<&'a str, Option<&'a str>>,
    /// Rules with a right answer that could have been a wrong one.
    pub shown: BTreeSet<&'a str>,
}

pub fn weigh(trials: &Trials) -> Weighed<'_> {
    let places: Vec<Vec<(&str, &Trial)>> = trials.by_place().collect();
    let last_words = || places.iter().flatten().filter(|(_, trial)| trial.wants_to_leave);
    let (mut weighed, mut proved) = (Weighed::default(), BTreeSet::new());
    for here in &places {
        let is_deaf = says_the_same_to_all(here);
        for &(rule, _) in here.iter().filter(|(rule, trial)| is_met_by_leaving_alone(rule, trial)) {
            if let Some(cause) = failure_that_always_leaves(here) {
                weighed.unproved.entry(rule).or_default().get_or_insert(cause);
            }
        }
        for &(rule, trial) in here.iter().filter(|(_, trial)| trial.missed.is_none()) {
            let cause = failure_with_the_same_reply(trial, here);
            if cause.is_some() || (is_deaf && !trial.wanted.is_empty()) {
                let known = weighed.unproved.entry(rule).or_default();
                *known = known.or(cause);
                continue;
            }
            // A step on the way, or the farewell after a refusal, is some other rule's proof.
            let is_others =
                |(owner, other): &(&str, &Trial)| *owner != rule && other.wanted == trial.wanted;
            let is_borrowed = here.iter().any(|one| is_others(one) && one.1.given == trial.given)
                || (trial.wants_to_leave && last_words().any(is_others));
            if !trial.wanted.is_empty() {
                weighed.shown.insert(rule);
                proved.extend((!is_borrowed).then_some(rule));
            }
        }
    }
    weighed.unproved.retain(|rule, _| !proved.contains(rule));
    weighed.shown.retain(|rule| !weighed.unproved.contains_key(rule));
    weighed
}

/// Its words were wrong, and another rule answers for those.
fn is_met_by_leaving_alone(rule: &str, trial: &Trial) -> bool {
    trial.wants_to_leave && trial.left && trial.missed.as_ref().is_some_and(|other| other != rule)
}

fn failure_that_always_leaves<'a>(here: &[(&str, &'a Trial)]) -> Option<&'a str> {
    let should_stay = || here.iter().map(|(_, trial)| *trial).filter(|it| !it.wants_to_leave);
    // One input that is answered rightly shows that the program tells inputs apart.
    let always = should_stay().all(|it| it.left) && here.iter().all(|(_, it)| it.missed.is_some());
    should_stay().find_map(|it| it.missed.as_deref()).filter(|_| always)
}

fn failure_with_the_same_reply<'a>(trial: &Trial, here: &[(&str, &'a Trial)]) -> Option<&'a str> {
    let wants_another = |other: &&Trial| {
        other.missed.is_some()
            || (&other.wanted, other.wants_to_leave) != (&trial.wanted, trial.wants_to_leave)
    };
    let others = here.iter().map(|(_, other)| *other).filter(wants_another);
    let others =
        others.filter(|other| other.given != trial.given && !(trial.refuses && other.refuses));
    // Otherwise a counter of attempts would make every refusal another.
    let wants_a_number = trial.wanted.contains(char::is_numeric) && !trial.refuses;
    let (alike, unlike): (Vec<&Trial>, Vec<&Trial>) =
        others.partition(|other| is_the_same_reply(trial, other, wants_a_number));
    // Knowing how to quit is no sign of taking good input, unless good input ends the program too.
    let only_quits =
        |other: &&Trial| other.left && !trial.left && alike.iter().any(|good| !good.wants_to_leave);
    alike.iter().find_map(|other| other.missed.as_deref()).filter(|_| unlike.iter().all(only_quits))
}

/// Whether one reply meets demands for different answers, as a list of all answers does.
fn says_the_same_to_all(here: &[(&str, &Trial)]) -> bool {
    let mut demands = here.iter().map(|(_, trial)| *trial).filter(|one| !one.wanted.is_empty());
    let Some(first) = demands.next() else { return false };
    // A demand that holds the input is told from the others by that alone.
    let repeats_its_input =
        |one: &Trial| words_of(&one.given).any(|word| words_of(&one.wanted).any(|it| it == word));
    let is_alike = |(_, other): &(&str, &Trial)| {
        other.got == first.got
            || (!repeats_its_input(other) && is_the_same_reply(first, other, true))
    };
    here.iter().all(is_alike)
        && demands.any(|other| other.wanted != first.wanted && other.given != first.given)
}

/// What was given is left out, so that `Cannot open a` is `Cannot open b`.
fn is_the_same_reply(trial: &Trial, other: &Trial, numbers_count: bool) -> bool {
    let given = format!("{} {}", trial.given, other.given);
    let gist = |one: &Trial| {
        let bare = without_given(one.got.trim(), &given);
        if numbers_count { bare } else { shape(&bare) }
    };
    trial.left == other.left && (trial.got == other.got || gist(trial) == gist(other))
}
