//! The status of one rule.

use std::cmp::Reverse;

use super::contrast::Weighed;
use super::verdict::{RuleVerdict, Status};
use crate::assignment::Assignment;
use crate::assignment::model::{Kind, Move, Rule};
use crate::evidence::{Evidence, Finding, Reason};

pub fn of<'a>(
    assignment: &'a Assignment,
    evidence: &'a Evidence,
    weighed: &Weighed<'a>,
    id: &'a str,
    rule: &'a Rule,
) -> RuleVerdict<'a> {
    let own = evidence.findings.iter().filter(|finding| finding.rule == id).cloned();
    let (unclear, failures): (Vec<Finding>, Vec<Finding>) =
        own.partition(|finding| finding.unclear.is_some());
    let doubted = |reason| (Status::Unclear, vec![Finding::doubted(id, reason)], None);
    let unreached = evidence.unreached.get(id).map(|cause| Some(cause.as_str()));
    let (status, findings, blocked_by) = match unreached.or(weighed.unproved.get(id).copied()) {
        _ if rule.by_hand => (Status::Unclear, Vec::new(), None),
        _ if evidence.inapplicable.contains(id) => (Status::Skipped, Vec::new(), None),
        _ if let Some(why) = evidence.held_back.get(id) => doubted(Reason::HeldBack(*why)),
        // A share cannot be given while a case is open.
        _ if rule.partial && !unclear.is_empty() => {
            (Status::Unclear, [unclear, failures].concat(), None)
        }
        _ if !failures.is_empty() => (Status::Fail, failures, None),
        _ if !unclear.is_empty() => (Status::Unclear, unclear, None),
        Some(Some(cause)) => {
            let shows_it = |one: &Finding| one.rule == cause && is_proof(evidence, one);
            let is_shown = evidence.findings.iter().any(shows_it);
            (if is_shown { Status::Blocked } else { Status::Unclear }, Vec::new(), Some(cause))
        }
        Some(None) => doubted(Reason::SameForAll),
        None if evidence.exercised.contains(id) => (Status::Pass, Vec::new(), None),
        None => {
            let (status, obstacle) = when_never_reached(assignment, evidence, id, rule);
            (status, Vec::new(), obstacle.map(|finding| finding.rule.as_str()))
        }
    };
    let max_points = if status == Status::Skipped { 0.0 } else { rule.worth() };
    let points = match (status, evidence.cases.get(id).filter(|_| rule.partial)) {
        (Status::Pass, _) => max_points,
        // Where every case has passed, it has failed in some other way.
        (Status::Fail, Some(cases)) if cases.contains(&false) => {
            max_points * cases.iter().filter(|passed| **passed).count() as f64 / cases.len() as f64
        }
        _ => 0.0,
    };
    let (follows, cause) = (None, None);
    RuleVerdict { id, rule, status, points, max_points, findings, blocked_by, follows, cause }
}

fn is_proof(evidence: &Evidence, finding: &Finding) -> bool {
    finding.unclear.is_none() && !evidence.held_back.contains_key(&finding.rule)
}

fn when_never_reached<'a>(
    assignment: &Assignment,
    evidence: &'a Evidence,
    id: &str,
    rule: &Rule,
) -> (Status, Option<&'a Finding>) {
    let obstacle = obstacle(assignment, evidence, id);
    // An optional part whose `when` holds is offered, so it is never passed over in silence.
    let may_be_absent =
        rule.kind == Kind::Advice || (rule.kind == Kind::Optional && rule.when.is_none());
    let had_its_chance = obstacle.is_none()
        || (evidence.passed_over.contains(id) && has_played_through(assignment, evidence));
    let was_not_attempted = evidence.not_offered.contains(id) || (may_be_absent && had_its_chance);
    match obstacle {
        _ if was_not_attempted => (Status::Skipped, None),
        Some(finding) if is_proof(evidence, finding) => (Status::Blocked, obstacle),
        // Nothing of the student's stood in the way, so it must not become a silent zero.
        _ => (Status::Unclear, obstacle),
    }
}

/// The nearest finding that stopped play, or that lies in a move which tests the rule or leads to it.
fn obstacle<'a>(
    assignment: &Assignment,
    evidence: &'a Evidence,
    rule: &str,
) -> Option<&'a Finding> {
    let tests_it = |move_: &Move| assignment.rules_of(move_).contains(&rule);
    let leads_to_it = |move_: &Move| {
        let mut states = move_.outcomes().iter().filter_map(|outcome| outcome.to.as_ref());
        states.any(|state| {
            assignment.moves.values().any(|next| next.from.contains(state) && tests_it(next))
        })
    };
    let nearness = |finding: &Finding| {
        let move_ = finding.origin.attempt.map(|attempt| &assignment.moves[attempt.move_id]);
        (move_.is_some_and(tests_it), move_.is_some_and(leads_to_it))
    };
    let is_in_the_way = |finding: &&Finding| {
        let counts =
            assignment.rules.get(&finding.rule).is_some_and(|rule| rule.kind != Kind::Advice);
        finding.blocks || (counts && nearness(finding) != (false, false))
    };
    let rank = |finding: &&Finding| {
        let (blocks, is_unclear) = (finding.blocks, finding.unclear.is_some());
        let length = Reverse(finding.dialogue.len());
        (blocks && is_unclear, nearness(finding), blocks, is_unclear, length)
    };
    evidence.findings.iter().rev().filter(is_in_the_way).max_by_key(rank)
}

/// Whether play reached every required rule, so that an optional part had its chance to show.
fn has_played_through(assignment: &Assignment, evidence: &Evidence) -> bool {
    let is_reached = |id: &String| {
        evidence.exercised.contains(id)
            || evidence.inapplicable.contains(id)
            || evidence.findings.iter().any(|finding| finding.rule == *id)
    };
    assignment.rules.iter().filter(|(_, rule)| rule.must_pass()).all(|(id, _)| is_reached(id))
}
