//! Gradescope's results.json. Every format is `text`, since its default renders HTML.

use serde_json::{Value, json};

use crate::fairness::Status;
use crate::report::detail;
use crate::report::model::Report;

pub fn results(report: &Report) -> Value {
    let shown = report.rules.iter().filter(|rule| rule.status != Status::Skipped);
    let tests = shown.enumerate().map(|(index, rule)| {
        json!({
            "name": format!("{}: {}", rule.id, rule.title),
            "number": (index + 1).to_string(),
            "score": rule.points,
            "max_score": if rule.required { json!(rule.max_points) } else { json!(0) },
            "status": if rule.status == Status::Pass { "passed" } else { "failed" },
            "output": detail::plain(rule, report.lang),
            "output_format": "text",
            "visibility": if rule.hidden { "after_published" } else { "visible" },
        })
    });
    // Gradescope cannot hold a grade back. It hides the total while any test is hidden.
    let warning = (!report.is_decided()).then(|| detail::not_a_grade(report.lang).to_owned());
    let hides_the_total = warning.iter().map(|warning| {
        json!({ "name": "needs a person", "status": "failed", "output": warning, "visibility": "after_published" })
    });
    let tests: Vec<Value> = tests.chain(hides_the_total).collect();
    // Students always see this text, and the total would give a hidden rule's verdict away.
    let has_hidden = report.rules.iter().any(|rule| rule.hidden && rule.status != Status::Skipped);
    let lines = (warning.into_iter())
        .chain((!has_hidden).then(|| detail::score_line(report)))
        .chain(report.notes.clone())
        .chain([detail::method_line(report)]);
    json!({
        "score": report.score,
        "output": lines.collect::<Vec<_>>().join("\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": { "undecided_points": report.undecided_points, "submission_hash": report.submission_hash },
        "tests": tests,
    })
}
