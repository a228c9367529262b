//! GitHub Actions annotations: one workflow command for each rule that needs attention.

use crate::fairness::Status;
use crate::report::detail;
use crate::report::model::Report;

pub fn render(report: &Report) -> String {
    let lang = report.lang;
    let mut lines = Vec::new();
    for rule in report.rules.iter().filter(|rule| {
        rule.status == Status::Fail || (rule.is_unclear() && rule.blocked_by.is_none())
    }) {
        let level = if rule.required { "error" } else { "warning" };
        let failure = rule.failures.first();
        let file = failure.and_then(|failure| failure.file.as_ref()).or(report.entry.as_ref());
        let properties = [
            file.map(|file| format!("file={}", property(file))),
            failure.and_then(|failure| failure.line).map(|line| format!("line={line}")),
            Some(format!("title={}", property(&format!("{}: {}", rule.id, rule.title)))),
        ];
        let properties: Vec<String> = properties.into_iter().flatten().collect();
        lines.push(format!(
            "::{level} {}::{}\n",
            properties.join(","),
            message(&detail::plain(rule, lang))
        ));
    }
    lines.push(format!(
        "::notice title={}::{}\n",
        property(&report.title),
        message(&detail::score_line(report))
    ));
    lines.concat()
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
