//! The report for a terminal: a line for each rule, then what went wrong, then the score.

use anstyle::{AnsiColor, Style};

use super::detail::{self, Block};
use super::model::{Report, RuleResult};
use super::text::{pad, widest};
use crate::assignment::model::Kind;
use crate::language::tr;
use crate::verdict::Status;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const TYPED: Style = AnsiColor::Cyan.on_default().bold();

fn style_of(rule: &RuleResult) -> Style {
    match rule.status {
        Status::Pass => AnsiColor::Green.on_default(),
        Status::Fail if rule.kind == Kind::Advice => AnsiColor::Yellow.on_default(),
        Status::Fail => AnsiColor::Red.on_default().bold(),
        Status::Blocked => AnsiColor::Yellow.on_default(),
        Status::Unclear => AnsiColor::Magenta.on_default().bold(),
        Status::Skipped => DIM,
    }
}

pub fn render(report: &Report) -> String {
    let lang = report.lang;
    let entry =
        report.entry.as_ref().map(|entry| format!(" {DIM}({entry}){DIM:#}")).unwrap_or_default();
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}{entry}", report.title), String::new()];
    let points: Vec<String> = report.rules.iter().map(detail::points).collect();
    let status_width = widest(report.rules.iter().map(|rule| detail::status_word(rule, lang)));
    let points_width = widest(points.iter().map(String::as_str));
    // One very long id must not push every title to the right.
    let id_width =
        widest(report.rules.iter().map(|rule| rule.id.as_str()).filter(|id| id.len() <= 26));
    for (rule, points) in report.rules.iter().zip(&points) {
        let (style, status) = (style_of(rule), pad(detail::status_word(rule, lang), status_width));
        let remark = detail::remark(rule, lang).filter(|_| rule.failures.is_empty());
        let remark = remark.map(|remark| format!(" {DIM}({remark}){DIM:#}")).unwrap_or_default();
        lines.push(format!(
            "  {style}{status}{style:#}  {points:>points_width$}  {}  {}{remark}",
            pad(&rule.id, id_width),
            rule.title
        ));
    }
    let mut detailed: Vec<&RuleResult> =
        report.rules.iter().filter(|rule| !rule.failures.is_empty()).collect();
    // What costs points stands last, next to the score, where a terminal leaves it in view.
    detailed.sort_by_key(|rule| (rule.kind != Kind::Advice, rule.points < rule.max_points));
    for rule in detailed {
        let style = style_of(rule);
        lines.extend([
            String::new(),
            format!(
                "{style}{} {}{style:#}: {BOLD}{}{BOLD:#}",
                detail::status_word(rule, lang),
                rule.id,
                rule.title
            ),
        ]);
        lines.extend(detail::remark(rule, lang).map(|remark| format!("  {DIM}({remark}){DIM:#}")));
        for (index, block) in detail::blocks(rule, lang).iter().enumerate() {
            lines.extend((index > 0).then(String::new));
            lines.extend(block_lines(block));
        }
    }
    lines.push(String::new());
    lines.extend(report.notes.iter().map(|note| format!("{}: {note}", tr!(lang, "Note", "참고"))));
    let outcome = if report.passed { AnsiColor::Green } else { AnsiColor::Red }.on_default().bold();
    lines.push(format!("{outcome}{}{outcome:#}", detail::score_line(report)));
    lines.push(format!("{DIM}{}{DIM:#}\n", detail::method_line(report)));
    lines.join("\n")
}

fn block_lines(block: &Block) -> Vec<String> {
    let transcript = block.transcript.iter().map(|line| {
        let typed = line
            .typed
            .as_ref()
            .map(|typed| format!("{TYPED}«{typed}»{TYPED:#}"))
            .unwrap_or_default();
        format!("  {DIM}│{DIM:#} {}{typed}", line.printed)
    });
    let width = widest(block.facts.iter().map(|(label, _)| label.as_str()));
    let facts = block
        .facts
        .iter()
        .map(|(label, text)| format!("  {BOLD}{}{BOLD:#}  {text}", pad(label, width)));
    transcript.chain(facts).chain(block.settle.iter().map(|line| format!("      {line}"))).collect()
}
