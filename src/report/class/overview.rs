//! Pure: a class at a glance, by its scores and by what its mistakes cost.

use serde_json::{Value, json};

use super::attention;
use super::common_causes::{self, Group, Share};
use super::model::{ClassResults, Graded};
use crate::report::detail;
use crate::report::model::{Failure, Points};

const MOST_BARS: usize = 12;

pub fn overview(results: &ClassResults) -> Value {
    let all = &results.submissions;
    let mut scores: Vec<f64> =
        all.iter().filter_map(Graded::decided).map(|score| score.0).collect();
    scores.sort_by(f64::total_cmp);
    let median =
        scores.get(scores.len() / 2).map(|upper| (upper + scores[(scores.len() - 1) / 2]) / 2.0);
    let counted = || all.iter().filter(|graded| graded.decided().is_some());
    let most = counted().map(|graded| decided_maximum(graded).0).fold(0.0, f64::max);
    let groups = common_causes::groups(all);
    json!({
        "passed": all.iter().filter(|graded| graded.report.passed).count(),
        "undecided": all.iter().filter(|graded| graded.grade().is_none()).count(),
        "is_partial": counted().any(|graded| graded.grade().is_none()),
        "median": median.map(Points::of),
        "most": Points::of(most),
        "bars": bars(&scores),
        "causes": groups.iter().map(cause).collect::<Vec<_>>(),
        "lost": losses(all, &groups),
        "attention": attention::items(results),
    })
}

fn decided_maximum(graded: &Graded) -> Points {
    let rules = graded.report.rules.iter().filter(|rule| rule.required);
    Points::sum(rules.map(|rule| rule.points.0 + rule.lost().0))
}

/// Where the points went that lie between the class's scores and its maximum.
fn losses(all: &[Graded], groups: &[Group]) -> Value {
    let sum = |of: &dyn Fn(&Graded) -> f64| Points::sum(all.iter().map(of)).0;
    let total = sum(&|graded| decided_maximum(graded).0 - graded.report.score.0);
    let late = sum(&|graded| graded.lateness.as_ref().map_or(0.0, |late| late.penalty.0));
    let extra = sum(&|graded| {
        graded.report.rules.iter().filter(|rule| !rule.required).map(|rule| rule.points.0).sum()
    });
    let causes = Points::sum(groups.iter().map(|group| group.cost().0)).0;
    let marks = total - causes - late + extra;
    let [total, causes, marks, late, extra] = [total, causes, marks, late, extra].map(Points::of);
    json!({ "total": total, "causes": causes, "marks": marks, "late": late, "extra": extra })
}

fn cause(group: &Group) -> Value {
    let length = |share: &&Share| share.root.failures.first().map(|failure| failure.dialogue.len());
    let Some(Share { graded, root, rules }) = group.shares.iter().min_by_key(length) else {
        return Value::Null;
    };
    let lang = graded.report.lang;
    let member = |share: &Share| {
        let rules: Vec<&String> = share.rules.iter().map(|rule| &rule.id).collect();
        json!({ "id": share.graded.id, "rules": rules, "got": share.root.failures.first().map(in_short) })
    };
    // Where nothing ran, or one crash spoils many rules, the rule is merely the first of them.
    let is_a_crash = root.failures.first().is_some_and(Failure::is_a_crash);
    let is_about_its_rule = graded.report.runs > 0 && !(is_a_crash && rules.len() > 1);
    json!({
        "key": group.key,
        "rule": root.id,
        "title": is_about_its_rule.then_some(&root.title),
        "reason": detail::summary_of(root, lang),
        "is_unclear": root.is_unclear(),
        "is_mixed": group.is_mixed,
        "cost": group.cost(),
        "example": graded.id,
        "members": group.shares.iter().map(member).collect::<Vec<_>>(),
    })
}

/// What tells one student's failure from the others of its cause.
fn in_short(failure: &Failure) -> &String {
    failure.got.as_ref().filter(|_| !failure.is_a_crash()).unwrap_or(&failure.reason)
}

/// A bar for each score, the highest first. Where there are too many, the thinnest neighbours are joined.
fn bars(sorted_grades: &[f64]) -> Vec<Value> {
    let mut bars: Vec<(f64, f64, usize)> =
        sorted_grades.chunk_by(|a, b| a == b).map(|same| (same[0], same[0], same.len())).collect();
    while let Some(at) = (1..bars.len())
        .filter(|_| bars.len() > MOST_BARS)
        .min_by_key(|&at| bars[at - 1].2 + bars[at].2)
    {
        let (_, to, count) = bars.remove(at);
        bars[at - 1] = (bars[at - 1].0, to, bars[at - 1].2 + count);
    }
    let longest = bars.iter().map(|bar| bar.2).max().unwrap_or(1);
    let bar = |&(from, to, count): &(f64, f64, usize)| {
        let label = if to > from { format!("{from}–{to}") } else { from.to_string() };
        json!({ "label": label, "range": format!("{from}_{to}"), "count": count, "length": 100 * count / longest })
    };
    bars.iter().rev().map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_score_gets_a_bar_of_its_own_and_every_student_is_in_one() {
        let grades: Vec<f64> = (0..38).map(f64::from).chain([39.0; 30]).chain([40.0; 30]).collect();
        let bars = bars(&grades);
        assert_eq!([&bars[0]["label"], &bars[1]["label"]], ["40", "39"]);
        assert_eq!(
            (bars.len(), bars.iter().map(|bar| bar["count"].as_u64().unwrap()).sum()),
            (MOST_BARS, 98u64)
        );
    }
}
