//! Everything in a class that needs a person, each with its cause and the next step.

use indexmap::IndexMap;
use serde::Serialize;

use super::class_model::{ClassResults, Doubt, Graded};
use super::{causes, detail};
use crate::fairness::Status;
use crate::reply::numbers_of;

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
const ORDER: [&str; 8] = [
    "grader fault",
    "suspect test",
    "unclear",
    "unmatched",
    "left out",
    "zero",
    "changed",
    "to mark",
];

pub fn items(results: &ClassResults) -> Vec<Item> {
    let all = &results.submissions;
    let of = |id: &str, doubt: Doubt| Item { ids: vec![id.to_owned()], doubt };
    let mut items: Vec<Item> = Vec::new();
    for graded in all {
        let doubts = about_the_result(graded).into_iter().chain(graded.doubts.clone());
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
        "Enter them, save the marks, and run again with `--marks`.",
    );
    items.extend((!ids.is_empty()).then_some(Item { ids, doubt }));
    items.extend(results.changes.iter().map(|change| {
        of(
            &change.id,
            Doubt::new(
                "changed",
                change.told(),
                "If the old grade was handed back, hand back the new one.",
            ),
        )
    }));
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
            // Students word an answer in their own ways, so its numbers tell it where it has any.
            let numbers: Vec<&str> = numbers_of(got).map(|number| number.as_str()).collect();
            let answer = if numbers.is_empty() { got.to_lowercase() } else { numbers.join(" ") };
            let typed: Vec<_> = failure.dialogue.iter().map(|exchange| &exchange.typed).collect();
            let told =
                || format!("`{}` wants {wanted}, and most of the class gives {got}", rule.id);
            let key = (&rule.id, typed, &failure.arguments, &failure.call, answer);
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
        ("unclear", _) => {
            let next = format!(
                "Enter the points as marks, or write the override `{}.toml` for `grade --overrides DIR`.",
                graded.id
            );
            Doubt::new("unclear", why, &next)
        }
        _ if graded.grade()?.0 == 0.0 && graded.marks.is_empty() => {
            let why = if why.is_empty() { "the late penalty takes it all".to_owned() } else { why };
            Doubt::new("zero", why, "Look at the hand-in. A mark confirms the zero or changes it.")
        }
        _ => return None,
    })
}
