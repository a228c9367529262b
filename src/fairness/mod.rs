//! Pure: the one place where evidence becomes a status and points, whether tests, moves or calls
//! gave it. docs/marks.md states what it promises.

mod contrast;
mod cost;
mod status;
mod verdict;

pub use verdict::{RuleVerdict, Status};

use crate::assignment::Assignment;
use crate::evidence::Evidence;

pub fn decide<'a>(assignment: &'a Assignment, evidence: &'a Evidence) -> Vec<RuleVerdict<'a>> {
    let weighed = contrast::weigh(&evidence.trials);
    let rules = assignment.graded_rules();
    let mut verdicts: Vec<_> =
        rules.map(|(id, rule)| status::of(assignment, evidence, &weighed, id, rule)).collect();
    cost::charge_each_mistake_once(&mut verdicts, &weighed);
    verdicts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::{Finding, Reason, Unclear};

    fn statuses(evidence: &Evidence) -> Vec<(Status, f64)> {
        let assignment = crate::assignment::tests::from_text(
            r#"
            rule = { first = { points = 2 }, second = { points = 3 }, extra = { kind = "optional" } }
            move = { a = { rule = "first", send = "a" }, b = { rule = "second", send = "b" }, c = { rule = "extra", send = "c" } }
            "#,
        );
        decide(&assignment.unwrap(), evidence)
            .iter()
            .map(|rule| (rule.status, rule.points))
            .collect()
    }

    fn blocking(rule: &str) -> Finding {
        let mut finding = Finding::new(rule, Reason::NotUnderstood);
        finding.blocks = true;
        finding
    }

    #[test]
    fn a_rule_that_was_never_exercised_cannot_pass() {
        let evidence = Evidence { exercised: ["first".to_owned()].into(), ..Evidence::default() };
        assert_eq!(
            statuses(&evidence),
            [(Status::Pass, 2.0), (Status::Unclear, 0.0), (Status::Skipped, 0.0)]
        );
    }

    #[test]
    fn what_a_failure_hides_is_blocked_and_what_a_misunderstanding_hides_is_unclear() {
        let mut evidence = Evidence { findings: vec![blocking("first")], ..Evidence::default() };
        assert_eq!(
            statuses(&evidence),
            [(Status::Fail, 0.0), (Status::Blocked, 0.0), (Status::Blocked, 0.0)]
        );
        evidence.findings[0].unclear = Some(Unclear::default());
        assert_eq!(statuses(&evidence), [(Status::Unclear, 0.0); 3]);
    }

    #[test]
    fn one_mistake_costs_its_dearest_rule_and_only_if_all_showings_are_excused() {
        let mut excused = blocking("second");
        excused.excused_by = Some("first".into());
        let mut evidence =
            Evidence { findings: vec![blocking("first"), excused], ..Evidence::default() };
        assert_eq!(statuses(&evidence)[..2], [(Status::Fail, 2.0), (Status::Fail, 0.0)]);
        evidence.findings.push(blocking("second"));
        assert_eq!(statuses(&evidence)[..2], [(Status::Fail, 0.0), (Status::Fail, 0.0)]);
    }
}
