//! Classroom 50's result.json. It takes whole numbers only, and no score above the maximum.
//! 0 of 0 is how it records that there is no grade.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::fairness::Status;
use crate::report::detail;
use crate::report::model::{Points, Report};

pub fn result(report: &Report, variable: &dyn Fn(&str) -> Option<String>) -> Value {
    // The same for the whole class, since it follows from the rules' full points.
    let makes_whole = |scale: &f64| {
        report.rules.iter().all(|rule| ((rule.max_points.0 * 100.0).round() * scale) % 100.0 == 0.0)
    };
    let scale = [1.0, 10.0].into_iter().find(makes_whole).unwrap_or(100.0);
    let whole =
        |points: Points| if report.is_decided() { (points.0 * scale).round() as u64 } else { 0 };
    let tests = report
        .rules
        .iter()
        .filter(|rule| rule.status != Status::Skipped && rule.max_points.0 > 0.0)
        .map(|rule| {
            json!({
                "test-name": format!("{}: {}", rule.id, rule.title),
                "passed": rule.status == Status::Pass,
                "score": whole(rule.points),
                "max-score": whole(rule.max_points),
                "status": rule.status,
                "output": detail::plain(rule, report.lang),
            })
        });
    // Outside the platform these have no value, and the file still shows what it would hold.
    let or = |name: &str, otherwise: &str| {
        variable(name).filter(|value| !value.is_empty()).unwrap_or_else(|| otherwise.to_owned())
    };
    let commit = or("COMMIT_URL", "local");
    let now = format!("{:.0}", Timestamp::now());
    json!({
        "schema": "classroom50/result/v1",
        "classroom": or("CLASSROOM", "local"),
        "assignment": or("ASSIGNMENT", &report.assignment),
        "assignment_type": or("ASSIGNMENT_TYPE", "individual"),
        "owner": or("OWNER", "local"),
        "submission": or("SUBMISSION_TAG", "submit/local"),
        "release": or("RELEASE_URL", &commit),
        "review": or("REVIEW_URL", &commit),
        "commit": commit,
        "datetime": now,
        "score": whole(report.score).min(whole(report.max_score)),
        "max-score": whole(report.max_score),
        "tests": tests.collect::<Vec<_>>(),
    })
}
