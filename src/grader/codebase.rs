//! Gathers the evidence on a submission's code, apart from its program: each kind of test that
//! needs no main program is called from here.

use super::examiner::Examiner;
use super::lines;
use super::solution::Solution;
use crate::base::error::Result;
use crate::base::steady::until_steady;
use crate::console::Terminals;
use crate::engines::{source, suite, tests};
use crate::evidence::{Evidence, Finding, Reason};
use crate::harness::Harness;
use crate::submission::{Builder, Codebase};

/// What a report is to get besides the marks.
#[derive(Clone, Copy)]
pub struct Depth {
    pub finds_lines: bool,
    pub is_verbose: bool,
}

pub fn examine(
    examiner: Examiner,
    builder: &Builder,
    codebase: &Codebase,
    depth: Depth,
) -> Result<Evidence> {
    let mut evidence = run_code(examiner, builder, codebase, depth)?;
    evidence.add(source::examine(builder.assignment, codebase));
    let suites = suite::examine(builder, codebase, examiner.settings)?;
    if suites.runs > 0 {
        (evidence.runs, evidence.pinning) = (evidence.runs + suites.runs, suites.pinning);
    }
    evidence.add(suites);
    if !evidence.findings.is_empty() {
        evidence.sources = codebase.own_texts(builder);
    }
    Ok(evidence)
}

/// The tests that run their own lines.
fn run_code(
    examiner: Examiner,
    builder: &Builder,
    codebase: &Codebase,
    depth: Depth,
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
    let mut evidence = until_steady(clocks, || {
        examiner.run_code(&harness.runnable.sources, &terminals(), &harness.definitions)
    })?;
    if depth.finds_lines && !evidence.findings.is_empty() {
        let with_symbols = &|| harness.with_symbols(builder, codebase);
        lines::find(
            examiner,
            (&harness.runnable, &terminals),
            with_symbols,
            &mut evidence,
            depth.is_verbose,
        )?;
    }
    Ok(evidence)
}
