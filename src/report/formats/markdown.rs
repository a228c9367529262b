//! GitHub-flavoured Markdown. Student text stands only inside code fences that it cannot close.

use crate::assignment::model::Kind;
use crate::base::language::tr;
use crate::fairness::Status;
use crate::report::detail;
use crate::report::model::Report;

pub fn render(report: &Report) -> String {
    let lang = report.lang;
    let mut lines = vec![
        format!("## {}\n", escape(&report.title)),
        format!("**{}**\n", escape(&detail::score_line(report))),
        tr!(lang, "| Result | Points | Rule | |", "| 결과 | 점수 | 규칙 | |"),
        "|---|--:|---|---|".to_owned(),
    ];
    for rule in &detail::rows(report, true) {
        let mark = match rule.status {
            Status::Pass => "✅",
            Status::Fail if rule.kind == Kind::Advice => "💡",
            Status::Fail => "❌",
            Status::Blocked => "⛔",
            Status::Skipped => "➖",
            Status::Unclear => "❓",
        };
        let remark =
            detail::remark(rule, lang).map(|remark| format!(" ({remark})")).unwrap_or_default();
        let (status, points, title) = (
            detail::status_word(rule, lang),
            detail::points(rule),
            escape(&format!("{}{remark}", rule.title)),
        );
        lines.push(format!("| {mark} {status} | {points} | {} | {title} |", escape(&rule.id)));
    }
    for rule in report.rules.iter().filter(|rule| !rule.failures.is_empty()) {
        lines.push(format!(
            "\n### {}: {}\n\n{}",
            escape(&rule.id),
            escape(&rule.title),
            fenced(&detail::plain(rule, lang))
        ));
    }
    if !report.notes.is_empty() {
        let notes: Vec<String> = report.notes.iter().map(|note| format!("- {note}")).collect();
        lines.push(format!("\n{}", fenced(&notes.join("\n"))));
    }
    lines.push(format!("\n{}\n", escape(&detail::method_line(report))));
    lines.join("\n")
}

fn fenced(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

fn escape(text: &str) -> String {
    let escaped = |letter: char| {
        if "\\`*_[]<>|&~#!$".contains(letter) { format!("\\{letter}") } else { letter.to_string() }
    };
    text.replace('\n', " ").chars().map(escaped).collect()
}
