//! Plays every test of an assignment against one program, and yields the evidence.

use super::answer_key::{AnswerKey, answered};
use super::bench::{Bench, Sat, Sitting};
use super::listed_draws::allow_for_its_dice;
use super::model::Model;
use super::questions::with_them_answered;
use super::shrink::shrink;
use super::{checker, code};
use crate::base::error::Result;
use crate::evidence::{Evidence, Finding};
use crate::harness::{Definitions, names_in_code};
use crate::reply::Fault;
use crate::run::Target;

/// How many tests a program gets when it is one of several that might be the homework.
const TESTS_TO_CHOOSE_BY: usize = 5;

/// The tests of the main program, or else those that run their own lines.
fn sit<'a>(
    target: &'a Target,
    answer_key: &'a AnswerKey,
    of_code: bool,
    most: usize,
) -> Result<Sitting<'a>> {
    let all: Vec<_> =
        answer_key.tests.iter().filter(|(_, it)| it.code.is_some() == of_code).collect();
    let tests: Vec<_> = all.iter().copied().step_by(all.len().div_ceil(most).max(1)).collect();
    let bench = Bench { target, answer_key, answers: Vec::new(), uses_asides: false };
    with_them_answered(bench.sit(&tests)?, &tests)
}

pub fn passes_any(target: &Target, model: Option<Model>) -> Result<bool> {
    let answer_key = &AnswerKey::of(target.assignment, target.settings, model)?;
    Ok(sit(target, answer_key, false, TESTS_TO_CHOOSE_BY)?.merit() > 0)
}

/// With `definitions`, the target is a harness, and the tests that have `code` are played.
pub fn run_all(
    target: &Target,
    model: Option<Model>,
    definitions: Option<&Definitions>,
) -> Result<Evidence> {
    let answer_key = &AnswerKey::of(target.assignment, target.settings, model)?;
    let (mut sitting, mut evidence) =
        (sit(target, answer_key, definitions.is_some(), usize::MAX)?, Evidence::default());
    allow_for_its_dice(&mut sitting)?;
    checker::check_all(&mut sitting, model)?;
    for sat @ Sat { case, judged, .. } in &sitting.tests {
        let rule = &case.test.rule;
        evidence.exercised.insert(rule.clone());
        evidence.cases.entry(rule.clone()).or_default().push(judged.finding.is_none());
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
    let codes = answer_key.tests.iter().filter_map(|(_, script)| script.spec.code.as_deref());
    let names: Vec<String> =
        codes.filter(|_| !evidence.findings.is_empty()).flat_map(names_in_code).collect();
    for finding in &mut evidence.findings {
        let complaint = match finding.fault() {
            Some(Fault::Stopped { crash, .. }) => crash.line.clone().unwrap_or_default(),
            _ => finding.last_words().unwrap_or_default().to_owned(),
        };
        if let Some((shown, definitions)) = finding.code.as_mut().zip(definitions) {
            code::point_at_definitions(shown, &complaint, definitions, &names);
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
    let (case, answer_key) = (sat.case, sitting.bench.answer_key);
    let is_costly = finding.fault().is_none_or(Fault::is_timeout);
    let is_brief = sitting.bench.target.settings.brief;
    if !case.test.needs_the_model()
        || case.test.checker.is_some()
        || is_costly
        || is_brief
        || sat.script.spec.draws.is_some()
    {
        return Ok(finding);
    }
    let mistake = finding.mistake();
    shrink(case, finding, &mut |asked| {
        let script = answer_key.with_its_prompts(case, answered(case, asked.clone(), model).ok()?);
        sitting.again(case, &script, 0).ok()?.1.finding.filter(|again| again.mistake() == mistake)
    })
}
