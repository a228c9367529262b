//! Gathers the evidence on a submission's code, apart from its program: each kind of test that
//! needs no main program is called from here.

use super::examiner::Examiner;
use crate::base::error::Result;
use crate::engines::source;
use crate::engines::suite;
use crate::evidence::Evidence;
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
    let mut evidence = super::code::examine(
        examiner,
        builder,
        codebase,
        depth.finds_lines.then_some(depth.is_verbose),
    )?;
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
