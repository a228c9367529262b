//! An assignment's rules, points and example, for a student to read before starting.

use super::formats::terminal::{BOLD, DIM, TYPED};
use super::model::Points;
use super::text::{pad, widest};
use crate::assignment::Assignment;
use crate::assignment::model::{Kind, Rule};
use crate::base::language::{Lang, tr};

pub fn rule_list(assignment: &Assignment, lang: Lang) -> String {
    let rules: Vec<(&String, &Rule)> = assignment.graded_rules().collect();
    let id_width = widest(rules.iter().map(|(id, _)| id.as_str()).filter(|id| id.len() <= 26));
    let title = assignment.title_in(lang);
    let mut lines = vec![format!("{BOLD}{title}{BOLD:#}")];
    for kind in [Kind::Required, Kind::Optional, Kind::Advice] {
        let of_kind = || rules.iter().filter(|(_, rule)| rule.kind == kind);
        let total = Points::sum(of_kind().map(|(_, rule)| rule.worth()));
        let heading = match kind {
            Kind::Required => tr!(lang, "Required: {total} points", "필수: {total}점"),
            Kind::Optional => {
                tr!(lang, "Optional: up to {total} extra points", "선택: 추가 점수 최대 {total}점")
            }
            Kind::Advice => tr!(lang, "Advice: no points", "조언: 점수 없음"),
        };
        lines.extend(of_kind().next().map(|_| format!("\n{BOLD}{heading}{BOLD:#}")));
        lines.extend(of_kind().map(|(id, rule)| {
            let points =
                if kind == Kind::Advice { String::new() } else { rule.worth().to_string() };
            let by_hand =
                if rule.by_hand { lang.pick(" (marked by hand)", " (직접 채점)") } else { "" };
            format!("  {points:>3}  {}  {}{by_hand}", pad(id, id_width), rule.title.get(lang))
        }));
    }
    if !assignment.example.is_empty() {
        lines.push(format!(
            "\n{BOLD}{}{BOLD:#}",
            tr!(lang, "Example (what you type is in « »)", "예시 (« » 안은 입력한 내용)")
        ));
        let typed = |line: &str| {
            line.replace('«', &format!("{TYPED}«")).replace('»', &format!("»{TYPED:#}"))
        };
        lines.extend(
            assignment.example.lines().map(|line| format!("  {DIM}│{DIM:#} {}", typed(line))),
        );
    }
    lines.join("\n") + "\n"
}
