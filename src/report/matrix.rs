//! A grid of programs by rules, with one character for each result.

use super::model::Report;
use crate::assignment::model::Kind;
use crate::fairness::Status;

pub const LEGEND: &str = ". pass   F fail   f fail at no cost   b blocked   ? unclear   - skipped   ! advice   !! full marks for no work";

/// Each rule's id stands above its column, joined to it by a line.
pub fn heading(ids: &[&str]) -> String {
    ids.iter().enumerate().map(|(column, id)| format!("{}{id}\n", "| ".repeat(column))).collect()
}

pub fn row(ids: &[&str], report: Option<&Report>) -> String {
    let mark = |id: &&str| match report
        .and_then(|report| report.rules.iter().find(|rule| rule.id == *id))
    {
        None => "  ",
        Some(rule) => match rule.status {
            Status::Pass => ". ",
            Status::Fail if rule.kind == Kind::Advice => "! ",
            Status::Fail if rule.follows.is_some() => "f ",
            Status::Fail => "F ",
            Status::Blocked => "b ",
            Status::Unclear => "? ",
            Status::Skipped => "- ",
        },
    };
    let score = report.map(|report| format!("{}/{}", report.score, report.max_score));
    format!("{}{:>5}", ids.iter().map(mark).collect::<String>(), score.unwrap_or_default())
}
