//! Plays every test of an assignment against one program, and yields the evidence.

use super::bench::{Bench, Sat, Sitting};
use super::listed_draws::allow_for_its_dice;
use super::model::Model;
use super::questions::with_them_answered;
use super::sheet::{Sheet, answered};
use super::shrink::shrink;
use crate::base::error::Result;
use crate::evidence::{Evidence, Finding};
use crate::reply::Fault;
use crate::run::Target;

/// How many tests a program gets when it is one of several that might be the homework.
const TESTS_TO_CHOOSE_BY: usize = 5;

fn sit<'a>(target: &'a Target, sheet: &'a Sheet, step: usize) -> Result<Sitting<'a>> {
    let tests: Vec<_> = sheet.tests.iter().step_by(step.max(1)).collect();
    let bench = Bench { target, sheet, answers: Vec::new(), uses_asides: false };
    with_them_answered(bench.sit(&tests)?, &tests)
}

pub fn passes_any(target: &Target, model: Option<Model>) -> Result<bool> {
    let sheet = &Sheet::of(target.assignment, target.settings, model)?;
    Ok(sit(target, sheet, sheet.tests.len().div_ceil(TESTS_TO_CHOOSE_BY))?.merit() > 0)
}

pub fn run_all(target: &Target, model: Option<Model>) -> Result<Evidence> {
    let sheet = &Sheet::of(target.assignment, target.settings, model)?;
    let (mut sitting, mut evidence) = (sit(target, sheet, 1)?, Evidence::default());
    allow_for_its_dice(&mut sitting)?;
    for sat @ Sat { case, judged, .. } in &sitting.tests {
        let rule = &case.test.rule;
        evidence.exercised.insert(rule.clone());
        // The steps of a test that fails are a contrast to others, and no proof of its own rule.
        let owner = if judged.has_the_answers() { rule } else { "" };
        for (place, trial) in judged.trials.iter().cloned() {
            evidence.trials.add(place, owner, trial);
        }
        let Some(finding) = &judged.finding else { continue };
        let is_known = |old: &Finding| {
            old.rule == *rule && old.is_like(finding) && old.mistake() == finding.mistake()
        };
        if !evidence.findings.iter().any(is_known) {
            evidence.findings.push(plainest(&sitting, model, sat, finding.clone())?);
        }
    }
    // A wrong answer says more than a line that is missing around a right one.
    evidence.findings.sort_by_key(|finding| finding.is_in_the_frame);
    Ok(evidence)
}

fn plainest(
    sitting: &Sitting,
    model: Option<Model>,
    sat: &Sat,
    finding: Finding,
) -> Result<Finding> {
    let (case, sheet) = (sat.case, sitting.bench.sheet);
    let is_costly = finding.fault().is_none_or(Fault::is_timeout);
    let is_brief = sitting.bench.target.settings.brief;
    if !case.test.needs_the_model() || is_costly || is_brief || sat.script.spec.draws.is_some() {
        return Ok(finding);
    }
    let mistake = finding.mistake();
    shrink(case, finding, &mut |asked| {
        let script = sheet.with_its_prompts(case, answered(case, asked.clone(), model).ok()?);
        sitting.again(case, &script, 0).ok()?.1.finding.filter(|again| again.mistake() == mistake)
    })
}
