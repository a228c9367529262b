//! JUnit XML. Only required rules can fail a case, as only they decide the exit code.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::base::error::{Context, Result};
use crate::fairness::Status;
use crate::report::detail;
use crate::report::model::Report;

pub fn render(report: &Report) -> Result<String> {
    let mut suite = TestSuite::new(report.assignment.as_str());
    suite.add_properties([
        ("score".to_owned(), report.score.to_string()),
        ("max_score".to_owned(), report.max_score.to_string()),
    ]);
    for rule in &report.rules {
        let mut status = match rule.status {
            Status::Pass => TestCaseStatus::success(),
            Status::Fail | Status::Blocked if rule.required => {
                TestCaseStatus::non_success(NonSuccessKind::Failure)
            }
            Status::Unclear if rule.required && !rule.by_hand => {
                TestCaseStatus::non_success(NonSuccessKind::Error)
            }
            _ => TestCaseStatus::skipped(),
        };
        // Jenkins reads the attribute and GitLab the text, so the reason stands in both.
        status.set_type(rule.status.name()).set_message(detail::summary_of(rule, report.lang));
        status.set_description(format!("{}\n{}", rule.title, detail::plain(rule, report.lang)));
        let mut case = TestCase::new(rule.id.as_str(), status);
        case.set_classname(report.assignment.as_str());
        suite.add_test_case(case);
    }
    let mut document = quick_junit::Report::new("homeplate");
    document.add_test_suite(suite);
    document.to_string().doing("write JUnit XML")
}
