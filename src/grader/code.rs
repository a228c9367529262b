//! Gathers the evidence of the tests that run their own lines.

use super::examiner::Examiner;
use super::lines;
use super::solution::Solution;
use crate::base::error::Result;
use crate::console::Terminals;
use crate::engines::tests;
use crate::evidence::{Evidence, Finding, Reason};
use crate::harness::Harness;
use crate::submission::{Builder, Codebase};

/// With `is_verbose`, the student's lines are found too.
pub fn examine(
    examiner: Examiner,
    builder: &Builder,
    codebase: &Codebase,
    is_verbose: Option<bool>,
) -> Result<Evidence> {
    let Examiner { assignment, settings, solution } = examiner;
    let codes = tests::codes_of(assignment, settings)?;
    if codes.is_empty() {
        return Ok(Evidence::default());
    }
    let harness = match Harness::build(builder, codebase, &codes)? {
        Ok(harness) => harness,
        Err(why) => {
            let mut rules =
                assignment.tests.iter().filter(|it| it.code.is_some()).map(|it| it.rule.clone());
            let first = rules.next().unwrap_or_default();
            let unreached = rules.filter(|it| *it != first).map(|it| (it, first.clone())).collect();
            let findings = vec![Finding::new(&first, Reason::Unrunnable(why))];
            return Ok(Evidence { findings, unreached, ..Evidence::default() });
        }
    };
    let terminals = || Terminals::of_a_harness(&harness, assignment.limits, settings.waiting);
    let clocks = || (harness.runnable.pinning(), solution.map(Solution::pinning));
    let mut evidence = super::second_tries::until_steady(clocks, || {
        examiner.run_code(&harness.runnable.sources, &terminals(), &harness.definitions)
    })?;
    if let Some(is_verbose) = is_verbose.filter(|_| !evidence.findings.is_empty()) {
        let with_symbols = &|| harness.with_symbols(builder, codebase);
        lines::find(
            examiner,
            (&harness.runnable, &terminals),
            with_symbols,
            &mut evidence,
            is_verbose,
        )?;
    }
    Ok(evidence)
}
