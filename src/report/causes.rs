//! What to do next: the mistakes behind a result, those that win back most first.

use serde::Serialize;

use super::detail::{self, Block};
use super::model::{Points, Report, RuleResult};
use crate::assignment::model::Kind;
use crate::base::language::{Lang, tr};
use crate::fairness::Status;
use crate::reply::shape;

/// More than this is more than a beginner can start on.
pub const MOST_SHOWN: usize = 3;

pub struct Cause<'a> {
    /// The rule whose failure shows the mistake best.
    pub rule: &'a RuleResult,
    /// The rules that fail or are blocked through the same mistake.
    pub others: Vec<&'a RuleResult>,
}

/// A cause in words.
#[derive(Serialize)]
pub struct Told {
    /// The points at stake, and the place in the source.
    pub stake: String,
    pub block: Block,
}

pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause> = Vec::new();
    let troubled =
        report.rules.iter().filter(|rule| rule.kind != Kind::Advice && !rule.status.is_fine());
    let troubled = troubled.filter(|rule| !rule.by_hand && rule.before_the_mark.is_none());
    for rule in troubled {
        let behind = |rule: &&RuleResult| {
            let id = rule.cause.as_ref().or(rule.blocked_by.as_ref())?;
            report.rules.iter().find(|other| other.id == *id)
        };
        let root = std::iter::successors(Some(rule), behind)
            .take(report.rules.len())
            .last()
            .unwrap_or(rule);
        let index = causes
            .iter()
            .position(|cause| are_one_mistake(cause.rule, root))
            .unwrap_or_else(|| {
                causes.push(Cause { rule: root, others: Vec::new() });
                causes.len() - 1
            });
        let cause = &mut causes[index];
        cause.others.extend((rule.id != cause.rule.id).then_some(rule));
    }
    causes
        .sort_by(|a, b| a.is_hidden().cmp(&b.is_hidden()).then(b.gain().0.total_cmp(&a.gain().0)));
    causes
}

/// They crash at the same line, or go wrong in play in the same words.
fn are_one_mistake(one: &RuleResult, other: &RuleResult) -> bool {
    let firsts = one.failures.first().zip(other.failures.first());
    one.id == other.id
        || firsts.is_some_and(|(ours, theirs)| {
            let is_in_play = !ours.dialogue.is_empty() && !theirs.dialogue.is_empty();
            let is_one_crash = is_in_play
                && ours.is_a_crash()
                && theirs.is_a_crash()
                && (&ours.file, ours.line) == (&theirs.file, theirs.line);
            is_one_crash
                || (is_in_play
                    && ours.wanted.is_some()
                    && ours.wanted == theirs.wanted
                    && ours.line == theirs.line
                    && shape(&ours.reason) == shape(&theirs.reason))
        })
}

impl Cause<'_> {
    pub fn rules(&self) -> impl Iterator<Item = &RuleResult> {
        [self.rule].into_iter().chain(self.others.iter().copied())
    }

    /// Its details were taken out for the student, who can do nothing with it.
    pub fn is_hidden(&self) -> bool {
        self.rule.hidden && self.rule.failures.is_empty()
    }

    pub fn gain(&self) -> Points {
        Points::sum(self.rules().map(|rule| rule.max_points.0 - rule.points.0))
    }

    pub fn told(&self, lang: Lang) -> Told {
        let (rule, gain) = (self.rule, self.gain());
        let s = if gain.0 == 1.0 { "" } else { "s" };
        let mut stake = match rule.status {
            Status::Unclear => {
                tr!(lang, "{gain} point{s} for a person to decide", "사람이 확인해야 하는 {gain}점")
            }
            _ if self.others.is_empty() => tr!(lang, "{gain} point{s}", "{gain}점"),
            _ => tr!(lang, "up to {gain} point{s}", "최대 {gain}점"),
        };
        let failure = rule.failures.first();
        if let Some((file, line)) =
            failure.and_then(|failure| failure.file.as_ref().zip(failure.line))
        {
            stake += &tr!(lang, ", at {file} line {line}", ", {file} {line}번째 줄");
        }
        let mut block = failure.map(|failure| detail::block(failure, lang)).unwrap_or_default();
        let remark = detail::remark(rule, lang).filter(|_| failure.is_none());
        let others: Vec<&str> = self
            .others
            .iter()
            .filter(|other| other.points < other.max_points)
            .map(|other| other.id.as_str())
            .collect();
        let facts = [
            (tr!(lang, "Why", "이유"), remark),
            (tr!(lang, "Hint", "힌트"), rule.hint.clone()),
            (
                tr!(lang, "Unblocks", "함께 풀림"),
                Some(others.join(", ")).filter(|list| !list.is_empty()),
            ),
            (tr!(lang, "Again", "다시 보기"), rule.rerun.clone()),
        ];
        // The override stands right under the line that announces it, which is the block's last.
        let at = block.facts.len() - usize::from(!block.settle.is_empty());
        block
            .facts
            .splice(at..at, facts.into_iter().filter_map(|(label, text)| Some((label, text?))));
        Told { stake, block }
    }
}
