//! Pure: the failures of a class, grouped by their cause. Each point that the grader took off
//! belongs to exactly one group.

use std::collections::HashSet;

use indexmap::IndexMap;
use lazy_regex::regex_replace_all;

use super::model::Graded;
use crate::base::disk::Fingerprint;
use crate::reply::{numbers_of, shape};
use crate::report::causes;
use crate::report::model::{Failure, Points, RuleResult};

/// One student's part in a cause.
pub struct Share<'a> {
    pub graded: &'a Graded,
    /// The rule whose failure shows the mistake.
    pub root: &'a RuleResult,
    /// The rules that lose points through it, or are left undecided.
    pub rules: Vec<&'a RuleResult>,
}

pub struct Group<'a> {
    /// Stays the same while marks are given.
    pub key: String,
    /// They go wrong at the same place in the same way, but no two with the same answer.
    pub is_mixed: bool,
    pub shares: Vec<Share<'a>>,
}

impl Group<'_> {
    /// Optional rules are no part of the maximum, so nothing is lost under them.
    pub fn cost(&self) -> Points {
        let rules = self.shares.iter().flat_map(|share| &share.rules);
        Points::sum(rules.filter(|rule| rule.required).map(|rule| rule.lost().0))
    }
}

fn shares(graded: &Graded) -> impl Iterator<Item = Share<'_>> {
    let mut counted = HashSet::new();
    causes::causes(&graded.report).into_iter().filter_map(move |cause| {
        let mut rules = [vec![cause.rule], cause.others].concat();
        rules.retain(|rule| {
            let is_open = !rule.by_hand && rule.before_the_mark.is_none();
            is_open && rule.points < rule.max_points && counted.insert(&rule.id)
        });
        (!rules.is_empty()).then_some(Share { graded, root: cause.rule, rules })
    })
}

/// What was asked, and what came. Students word an answer in their own ways, so its numbers tell
/// it where it has any.
pub fn answer(failure: &Failure) -> Option<String> {
    let got = failure.got.as_ref().filter(|_| failure.wanted.is_some())?;
    let numbers: Vec<&str> = numbers_of(got).map(|number| number.as_str()).collect();
    let answer = if numbers.is_empty() { got.to_lowercase() } else { numbers.join(" ") };
    let typed: Vec<_> = failure.dialogue.iter().map(|exchange| &exchange.typed).collect();
    Some(format!("{:?}", (typed, &failure.arguments, &failure.call, answer)))
}

/// The largest first.
pub fn groups(all: &[Graded]) -> Vec<Group<'_>> {
    let mut kinds: IndexMap<String, IndexMap<Option<String>, Vec<Share>>> = IndexMap::new();
    for share in all.iter().flat_map(shares) {
        let failure = share.root.failures.first();
        // The file's name and what a reason quotes are the student's own wording.
        let reason = failure
            .map(|it| it.reason.replace(it.file.as_deref().unwrap_or_default(), ""))
            .unwrap_or_default();
        let reason = shape(&regex_replace_all!("«[^»]*»|`[^`]*`|\"[^\"]*\"|'[^' ]*'", &reason, ""));
        let kind = format!("{:?}", (&share.root.id, share.root.is_unclear(), reason));
        // In a game the answer hangs on each program's own secret, so it tells nothing.
        let asks_all_the_same =
            |failure: &&Failure| !failure.lines.is_empty() || failure.call.is_some();
        let answer = failure.filter(asks_all_the_same).and_then(answer);
        kinds.entry(kind).or_default().entry(answer).or_default().push(share);
    }
    let mut groups = Vec::new();
    for (kind, mut answers) in kinds {
        let key =
            |answer: &str| Fingerprint::default().add(&kind).add(answer).hex()[..12].to_owned();
        let lone =
            answers.extract_if(.., |_, shares| shares.len() == 1).flat_map(|(_, shares)| shares);
        let lone: Vec<Share> = lone.collect();
        groups.extend(answers.into_iter().map(|(answer, shares)| Group {
            key: key(&answer.unwrap_or_default()),
            is_mixed: false,
            shares,
        }));
        if !lone.is_empty() {
            groups.push(Group {
                key: key("each their own"),
                is_mixed: lone.len() > 1,
                shares: lone,
            });
        }
    }
    groups.sort_by_cached_key(|group| {
        std::cmp::Reverse((group.shares.len(), (group.cost().0 * 100.0) as i64))
    });
    groups
}
