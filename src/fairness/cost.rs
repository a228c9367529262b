//! One mistake costs once: of the rules that it fails, one pays and the others keep their points.

use std::collections::BTreeSet;

use super::contrast::Weighed;
use super::verdict::{RuleVerdict, Status};
use crate::assignment::model::Kind;
use crate::evidence::{Finding, Mistake};

/// Rules that follow each other round a circle have no cause, and each pays for itself.
const MOST_LEADERS_IN_A_ROW: usize = 8;

pub fn charge_each_mistake_once(verdicts: &mut [RuleVerdict], weighed: &Weighed) {
    charge_followers_with_their_leader(verdicts);
    charge_showings_of_one_mistake_together(verdicts, weighed);
}

fn counts(verdict: &RuleVerdict) -> bool {
    // A rule that is marked by its share of cases pays for just those.
    verdict.status == Status::Fail && verdict.rule.kind != Kind::Advice && !verdict.rule.partial
}

fn dearest(verdicts: &[RuleVerdict], among: impl Iterator<Item = usize>) -> Option<usize> {
    let points = |index: usize| verdicts[index].max_points;
    among.reduce(|best, next| if points(next) > points(best) { next } else { best })
}

fn spare(verdicts: &mut [RuleVerdict], index: usize, payer: usize) {
    (verdicts[index].follows, verdicts[index].points) =
        (Some(verdicts[payer].id), verdicts[index].max_points);
}

/// A failing rule and those that fail through it are one mistake. The dearest of them pays.
fn charge_followers_with_their_leader(verdicts: &mut [RuleVerdict]) {
    let causes: Vec<Vec<usize>> =
        (0..verdicts.len()).map(|index| causes_of(verdicts, index, 0)).collect();
    let mut payers: Vec<(usize, usize)> = Vec::new();
    for cause in (0..verdicts.len()).filter(|&index| causes[index] == [index]) {
        let is_free = |index: &usize| {
            causes[*index].contains(&cause) && payers.iter().all(|(_, payer)| payer != index)
        };
        let group = [cause].into_iter().chain((0..verdicts.len()).filter(is_free));
        payers.push((cause, dearest(verdicts, group).unwrap_or(cause)));
    }
    for (index, causes) in causes.iter().enumerate() {
        let paid = payers.iter().find(|(_, payer)| *payer == index);
        let Some(&(cause, payer)) =
            paid.or(payers.iter().find(|(cause, _)| causes.contains(cause)))
        else {
            continue;
        };
        verdicts[index].cause = (cause != index).then_some(verdicts[cause].id);
        if payer != index {
            spare(verdicts, index, payer);
        }
    }
}

/// The failing rules in which this one's mistakes lie: itself, unless all its showings are excused.
fn causes_of(verdicts: &[RuleVerdict], index: usize, depth: usize) -> Vec<usize> {
    if !counts(&verdicts[index]) || depth > MOST_LEADERS_IN_A_ROW {
        return Vec::new();
    }
    let leader_of = |finding: &Finding| {
        let leads = |other: &RuleVerdict| {
            finding.excused_by.as_deref() == Some(other.id)
                || (verdicts[index].rule.follows.iter().any(|leader| leader == other.id)
                    && other.findings.iter().any(|theirs| finding.has_the_input_of(theirs)))
        };
        verdicts.iter().position(|other| counts(other) && leads(other))
    };
    match verdicts[index].findings.iter().map(leader_of).collect::<Option<BTreeSet<usize>>>() {
        Some(leaders) => {
            leaders.into_iter().flat_map(|leader| causes_of(verdicts, leader, depth + 1)).collect()
        }
        None => vec![index],
    }
}

/// A rule is spared only if it has shown a right answer of its own. Otherwise a program that
/// crashes on its first line would keep all rules but one.
fn charge_showings_of_one_mistake_together(verdicts: &mut [RuleVerdict], weighed: &Weighed) {
    let mistakes: Vec<Vec<Option<Mistake>>> = verdicts
        .iter()
        .map(|verdict| verdict.findings.iter().map(Finding::mistake).collect())
        .collect();
    let pays = |index: &usize| counts(&verdicts[*index]) && verdicts[*index].follows.is_none();
    let paying: Vec<usize> = (0..verdicts.len()).filter(pays).collect();
    let is_shown = |index: &usize| weighed.shown.contains(verdicts[*index].id);
    let is_sparable = |index: &usize| {
        is_shown(index)
            && verdicts[*index].cause.is_none()
            && mistakes[*index].iter().all(Option::is_some)
    };
    let mut payers: Vec<(&Mistake, usize)> = Vec::new();
    for mistake in paying.iter().flat_map(|&index| mistakes[index].iter().flatten()) {
        let has_it = |index: &usize| mistakes[*index].iter().flatten().any(|it| it == mistake);
        let group = || paying.iter().copied().filter(has_it);
        let is_free = |index: &usize| payers.iter().all(|(_, payer)| payer != index);
        let unshown = || group().filter(|index| !is_shown(index));
        // A rule that wants nothing but frame is the one that the frame is marked by.
        let payer = dearest(verdicts, unshown().filter(|_| *mistake == Mistake::Frame))
            .or(dearest(verdicts, unshown().chain(group().filter(is_sparable).filter(is_free))))
            .or(group().next());
        if payers.iter().all(|(known, _)| *known != mistake) {
            payers.extend(payer.map(|payer| (mistake, payer)));
        }
    }
    let spared: Vec<usize> = paying.iter().copied().filter(is_sparable).collect();
    for index in spared.into_iter().filter(|index| payers.iter().all(|(_, it)| it != index)) {
        let own = |(mistake, _): &&(&Mistake, usize)| mistakes[index][0].as_ref() == Some(mistake);
        if let Some(&(_, payer)) = payers.iter().find(own) {
            verdicts[index].cause = Some(verdicts[payer].id);
            spare(verdicts, index, payer);
        }
    }
}
