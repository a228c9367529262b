//! What the terminal says when a class has been graded.

use super::model::{ClassResults, Graded, LeftOut, OLD_MARK};

const MOST_NAMED: usize = 20;

pub fn first_of(mut all: Vec<String>) -> Vec<String> {
    if all.len() > MOST_NAMED {
        let more = format!("… and {} more", all.len() - MOST_NAMED);
        all.splice(MOST_NAMED.., [more]);
    }
    all
}

pub fn about_what_is_left_out(all: &[LeftOut]) -> impl Iterator<Item = String> {
    all.iter()
        .filter(|one| one.matters)
        .map(|one| format!("left out `{}`: {}", one.name, one.reason))
}

pub fn warnings(results: &ClassResults) -> Vec<String> {
    let doubts = results.submissions.iter().flat_map(|graded| {
        graded.doubts.iter().map(|doubt| format!("{}: {}", graded.id, doubt.cause))
    });
    about_what_is_left_out(&results.left_out).chain(doubts).collect()
}

pub fn summary(results: &ClassResults) -> String {
    let all = &results.submissions;
    let ids = |keep: fn(&Graded) -> bool| -> Vec<String> {
        all.iter().filter(|graded| keep(graded)).map(|graded| graded.id.clone()).collect()
    };
    let groups = [
        ("Unclear, so a person must look", ids(|graded| graded.standing() == "unclear")),
        ("To mark by hand", ids(|graded| graded.standing() == "to-mark")),
        (
            "No program in an accepted language, so no points",
            ids(|graded| {
                graded.grade().is_some_and(|grade| grade.0 == 0.0)
                    && graded.report.language.is_none()
            }),
        ),
        ("Not on the roster", ids(|graded| graded.unlisted)),
        ("Handed in nothing", results.absent.iter().map(|absent| absent.id.clone()).collect()),
        ("Late", ids(Graded::is_late)),
        ("With your marks", ids(|graded| !graded.marks.is_empty())),
        (
            "With a mark to look at again",
            ids(|graded| graded.doubts.iter().any(|doubt| doubt.about == OLD_MARK)),
        ),
        ("With an override", ids(|graded| graded.override_file.is_some())),
        (
            "Identical code",
            results.identical.iter().map(|ids| first_of(ids.clone()).join(" = ")).collect(),
        ),
        (
            "Left out",
            results.left_out.iter().map(|one| format!("{} ({})", one.name, one.reason)).collect(),
        ),
    ];
    let passed = all.iter().filter(|graded| graded.report.passed).count();
    let mut lines =
        vec![format!("Submissions: {}, of which {passed} pass every required rule.", all.len())];
    lines.extend(results.layout.map(|layout| format!("Layout: {}", layout.title())));
    for (label, ids) in groups.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        lines.push(format!("{label} ({}): {}", ids.len(), first_of(ids).join(", ")));
    }
    for (ids, cause) in super::attention::suspect_tests(results) {
        lines.push(format!("Check this test ({} fail it alike): {cause}", ids.len()));
    }
    if !results.changes.is_empty() {
        lines.push(format!(
            "Changed since the last run ({}), as changes.csv lists:",
            results.changes.len()
        ));
        lines.extend(first_of(
            results
                .changes
                .iter()
                .map(|change| format!("  {}: {}", change.id, change.told()))
                .collect(),
        ));
    }
    lines.join("\n") + "\n"
}

/// One line, for a homework among others.
pub fn in_brief(results: &ClassResults) -> String {
    let count =
        |keep: fn(&Graded) -> bool| results.submissions.iter().filter(|it| keep(it)).count();
    let others = [
        (count(|it| it.grade().is_none()), "undecided"),
        (count(Graded::is_late), "late"),
        (results.absent.len(), "missing"),
        (results.changes.len(), "changed"),
    ];
    let others = others
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {count} {what}"));
    format!(
        "{} handed in, {} passed{}",
        count(|_| true),
        count(|it| it.report.passed),
        others.collect::<String>()
    )
}
