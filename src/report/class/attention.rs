//! Everything in a class that needs a person, each with its cause and the next step.

use indexmap::IndexMap;
use serde::Serialize;

use super::common_causes;
use super::model::{ClassResults, Doubt, Graded, OLD_MARK};
use crate::fairness::Status;
use crate::report::{causes, detail};

/// In a smaller class, most students may share a mistake by chance.
const FEWEST_THAT_TELL: usize = 4;

#[derive(Serialize)]
pub struct Item {
    /// The submissions that it is about.
    pub ids: Vec<String>,
    #[serde(flatten)]
    pub doubt: Doubt,
}

/// What decides a grade comes first.
const ORDER: [&str; 10] = [
    "grader fault",
    "suspect test",
    "unclear",
    "unmatched",
    "left out",
    OLD_MARK,
    "to mark",
    "zero",
    "changed",
    "late",
];

pub fn items(results: &ClassResults) -> Vec<Item> {
    let all = &results.submissions;
    let of = |id: &str, doubt: Doubt| Item { ids: vec![id.to_owned()], doubt };
    let mut items: Vec<Item> = Vec::new();
    for graded in all {
        let doubts = about_the_result(graded)
            .into_iter()
            .chain(graded.doubts.clone())
            .chain(about_lateness(graded));
        items.extend(doubts.map(|doubt| of(&graded.id, doubt)));
    }
    items.extend(suspect_tests(results).into_iter().map(|(ids, cause)| Item {
        ids,
        doubt: Doubt::new(
            "suspect test",
            cause,
            "Check the test against the task. If it is right, nothing needs doing.",
        ),
    }));
    let to_mark = all.iter().filter(|graded| graded.standing() == "to-mark");
    let ids: Vec<String> = to_mark.map(|graded| graded.id.clone()).collect();
    let doubt = Doubt::new(
        "to mark",
        "a rule that is marked by hand has no points yet",
        "Give them in `homeplate review`.",
    );
    items.extend((!ids.is_empty()).then_some(Item { ids, doubt }));
    // A first grade changes none that could have been handed back.
    let changes = results.changes.iter().filter(|change| change.before.parse::<f64>().is_ok());
    items.extend(changes.map(|change| {
        of(
            &change.id,
            Doubt::new(
                "changed",
                change.told(),
                "If the old grade was handed back, hand back the new one.",
            ),
        )
    }));
    let mut alike: IndexMap<_, Item> = IndexMap::new();
    for Item { ids, doubt } in items {
        let key = (doubt.about.clone(), doubt.cause.clone(), doubt.next_step.clone());
        alike.entry(key).or_insert(Item { ids: Vec::new(), doubt }).ids.extend(ids);
    }
    let mut items: Vec<Item> = alike.into_values().collect();
    items.extend(results.identical.iter().map(|ids| Item {
        ids: ids.clone(),
        doubt: Doubt::new(
            "identical",
            "their code is the same, spacing aside",
            "Compare it with the template, and ask them. No grade was changed.",
        ),
    }));
    items.extend(results.left_out.iter().filter(|one| one.matters).map(|one| Item {
        ids: Vec::new(),
        doubt: Doubt::new(
            "left out",
            format!("`{}`: {}", one.name, one.reason),
            "If it should count, rename or move it, and run again.",
        ),
    }));
    items.sort_by_key(|item| {
        ORDER.iter().position(|about| *about == item.doubt.about).unwrap_or(ORDER.len())
    });
    items
}

/// Each test that most of the class fails with one answer: who they are, and what they say.
pub fn suspect_tests(results: &ClassResults) -> Vec<(Vec<String>, String)> {
    let mut alike: IndexMap<_, (Vec<String>, String)> = IndexMap::new();
    let played = results.submissions.iter().filter(|graded| graded.report.language.is_some());
    for graded in played.clone() {
        let (id, report) = (&graded.id, &graded.report);
        for rule in
            report.rules.iter().filter(|rule| rule.status == Status::Fail && rule.lost().0 > 0.0)
        {
            let Some(failure) = rule.failures.first() else { continue };
            let Some((wanted, got)) = failure.wanted.as_ref().zip(failure.got.as_ref()) else {
                continue;
            };
            let told =
                || format!("`{}` wants {wanted}, and most of the class gives {got}", rule.id);
            let key = (&rule.id, common_causes::answer(failure));
            alike.entry(key).or_insert_with(|| (Vec::new(), told())).0.push(id.clone());
        }
    }
    let class = played.count().max(FEWEST_THAT_TELL);
    alike.into_values().filter(|(ids, _)| 2 * ids.len() > class).collect()
}

fn about_the_result(graded: &Graded) -> Option<Doubt> {
    let causes = causes::causes(&graded.report);
    let cause = causes.iter().map(|cause| cause.rule).min_by_key(|rule| !rule.is_unclear());
    let why = cause.map(|rule| detail::summary_of(rule, graded.report.lang)).unwrap_or_default();
    Some(match (graded.standing(), &graded.error) {
        ("grader-error", Some(error)) => {
            Doubt::new("grader fault", error, "Mend the cause, and run `grade` again.")
        }
        ("unclear", _) => Doubt::new(
            "unclear",
            why,
            "Give the points in `homeplate review`, or write an override for `grade --overrides DIR`.",
        ),
        _ if is_an_unconfirmed_zero(graded) => {
            let why = if why.is_empty() { "the late penalty takes it all".to_owned() } else { why };
            Doubt::new("zero", why, "Look at the hand-in. A mark confirms the zero or changes it.")
        }
        _ => return None,
    })
}

/// Rules that everyone is marked on by hand neither hide a zero nor confirm it.
fn is_an_unconfirmed_zero(graded: &Graded) -> bool {
    let judged =
        || graded.report.rules.iter().filter(|rule| !rule.by_hand && rule.max_points.0 > 0.0);
    let earns_nothing = judged().next().is_some() && judged().all(|rule| rule.points.0 == 0.0);
    let is_by_hand = |id: &str| graded.rule(id).is_some_and(|rule| rule.by_hand);
    let is_confirmed =
        graded.marks.iter().any(|mark| !mark.rule.as_deref().is_some_and(is_by_hand));
    let is_all_taken = graded
        .lateness
        .as_ref()
        .is_some_and(|late| late.penalty.0 > 0.0 && late.penalty == late.score_before);
    !is_confirmed && (earns_nothing || is_all_taken)
}

fn about_lateness(graded: &Graded) -> Option<Doubt> {
    let cause = match graded.lateness.as_ref().map(|late| late.days) {
        Some(Some(1)) => "1 day late".to_owned(),
        Some(Some(days)) => format!("{days} days late"),
        Some(None) => "the platform calls it late, without a time".to_owned(),
        None if graded.late && graded.doubts.iter().all(|doubt| doubt.about != "late") => {
            let next = "If it should cost points, give the assignment a `[late]` policy.";
            return Some(Doubt::new(
                "late",
                "the platform calls it late, and nothing was taken off",
                next,
            ));
        }
        None => return None,
    };
    Some(Doubt::new("late", cause, "The penalty is taken off. An extension in `[late]` lifts it."))
}
