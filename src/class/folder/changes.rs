//! The grades that a re-run has changed, and changes.csv.

use std::collections::HashSet;
use std::io::{self, Write};

use super::earlier::{Before, Earlier};
use super::grades_csv::figure;
use crate::class::marks::added;
use crate::class::sheets::sheet::{self, as_text};
use crate::report::{Change, Graded, Lateness, Points};

const HEADINGS: [&str; 7] = ["id", "name", "before", "after", "rule", "rule_before", "rule_after"];
const MISSING: &str = "missing";

fn told(grade: Option<Points>) -> String {
    grade.map_or("undecided".to_owned(), |grade| grade.to_string())
}

pub fn since(earlier: &Earlier, all: &[Graded]) -> Vec<Change> {
    let now = all.iter().map(|graded| {
        let before = earlier.of(&graded.id);
        Change {
            id: graded.id.clone(),
            name: graded.name.clone(),
            before: before.map_or(MISSING.to_owned(), |before| told(before.grade())),
            after: told(graded.grade()),
            rules: before.map(|before| parts(before, graded)).unwrap_or_default(),
        }
    });
    let ids: HashSet<&String> = all.iter().map(|graded| &graded.id).collect();
    let gone =
        earlier.submissions.values().filter(|before| !ids.contains(&before.id)).map(|before| {
            Change {
                id: before.id.clone(),
                name: before.name.clone(),
                before: told(before.grade()),
                after: MISSING.to_owned(),
                rules: Vec::new(),
            }
        });
    now.chain(gone).filter(|change| change.before != change.after).collect()
}

fn parts(before: &Before, graded: &Graded) -> Vec<[String; 3]> {
    let counted = |most: Points| most.0 > 0.0;
    let old = before.rules.iter().filter(|rule| counted(rule.max_points)).map(|rule| &rule.id);
    let new =
        graded.report.rules.iter().filter(|rule| counted(rule.max_points)).map(|rule| &rule.id);
    let of_a_rule = |id: &String| {
        let old = before
            .rules
            .iter()
            .find(|rule| rule.id == *id)
            .map(|rule| figure(rule.status, rule.points, rule.max_points));
        let new = graded.rule(id).map(|rule| figure(rule.status, rule.points, rule.max_points));
        [id.clone(), old.unwrap_or(MISSING.to_owned()), new.unwrap_or(MISSING.to_owned())]
    };
    let penalty = |lateness: &Option<Lateness>| {
        lateness.as_ref().map(|late| late.penalty).unwrap_or_default()
    };
    let beside = [
        ("(added to the total)", added(&before.marks), added(&graded.marks)),
        ("(late penalty)", penalty(&before.lateness), penalty(&graded.lateness)),
    ];
    let ids: indexmap::IndexSet<&String> = new.chain(old).collect();
    let beside = beside.map(|(what, old, new)| [what.to_owned(), old.to_string(), new.to_string()]);
    ids.into_iter().map(of_a_rule).chain(beside).filter(|[_, old, new]| old != new).collect()
}

/// A row for each rule that changed.
pub fn write(changes: &[Change], file: &mut dyn Write) -> io::Result<()> {
    let rows = changes.iter().flat_map(|Change { id, name, before, after, rules }| {
        let rules = if rules.is_empty() { vec![Default::default()] } else { rules.clone() };
        rules.into_iter().map(|[rule, old, new]| {
            vec![
                as_text(id),
                as_text(name.as_deref().unwrap_or_default()),
                before.clone(),
                after.clone(),
                as_text(&rule),
                old,
                new,
            ]
        })
    });
    sheet::write(file, [HEADINGS.map(String::from).to_vec()].into_iter().chain(rows))
}
