//! Judges a submission by one file of the instructor's tests.

use std::collections::{BTreeMap, HashSet};

use super::fixture::{Fixture, Obstacle, codebase_for, the_model};
use super::notes::{CaseResult, test_of};
use super::run::{Errand, run};
use crate::assignment::model::Test;
use crate::assignment::{Secrecy, Suite, wanted_by};
use crate::base::disk::{self, Fingerprint};
use crate::base::error::Result;
use crate::console::RunSpec;
use crate::evidence::{Evidence, Finding, Reason, SuiteFault, Trouble};
use crate::submission::{Builder, Codebase, Unrunnable};

/// `tests` all name the same file.
pub fn judge(
    builder: &Builder,
    codebase: &Codebase,
    tests: &[&Test],
    spec: &RunSpec,
    evidence: &mut Evidence,
) -> Result<()> {
    let (assignment, name) = (builder.assignment, tests[0].suite.as_deref().unwrap_or_default());
    let Some(suite) = assignment.suites.files.get(name) else { return Ok(()) };
    let only: Vec<String> = tests.iter().map(|test| wanted_by(test)).collect();
    let (errand, secrecy) =
        (Errand { only: &only, spec, stops_early: false }, Secrecy::of(assignment, name));
    let other =
        (codebase.language != suite.language).then(|| codebase_for(builder, suite.language));
    let mut outcome = match other.as_ref().map_or(Some(codebase), Option::as_ref) {
        Some(codebase) => run(&Fixture { builder, codebase, suite }, &errand)?,
        None => super::run::SuiteRun {
            obstacle: Some(Obstacle::Trouble(Trouble::OtherLanguage(suite.language))),
            ..Default::default()
        },
    };
    (evidence.runs, evidence.pinning) = (evidence.runs + outcome.runs, outcome.pinning);
    let is_whole =
        outcome.obstacle.is_none() && outcome.cases.iter().all(|(_, trouble)| trouble.is_none());
    if !is_whole && tests.iter().any(|test| assignment.rules[&test.rule].partial) {
        add_the_unrun(&mut outcome.cases, &cases_of_the_model(builder, suite, &errand)?);
    }
    let secret = secret_lines(suite, &secrecy);
    let first_rule =
        tests.iter().min_by_key(|test| assignment.rules[&test.rule].hidden).map(|test| &test.rule);
    for (test, only) in tests.iter().zip(&only) {
        let (rule, is_hidden) = (&test.rule, assignment.rules[&test.rule].hidden);
        let own: Vec<&CaseResult> =
            outcome.cases.iter().filter(|(name, _)| name.contains(only)).collect();
        let finding = |case: Option<&String>, trouble: &Trouble, share| {
            let (case, trouble) = match case {
                _ if is_hidden => (case.cloned(), trouble.clone()),
                Some(name) if secrecy.hides(name) => (None, Trouble::Hidden),
                _ => (case.cloned(), without(trouble.clone(), &secret)),
            };
            // Without a model, a module that is missing may be a library of the suite's own.
            let is_in_doubt = match &trouble {
                Trouble::NoFramework(_) | Trouble::NoCase(_) => true,
                Trouble::NoModule(_) => {
                    assignment.model_path.is_none() && assignment.submission.files.is_empty()
                }
                _ => false,
            };
            let reason = Reason::Suite(SuiteFault { case, trouble, share });
            let found = if is_in_doubt {
                Finding::doubted(rule, reason)
            } else {
                Finding::new(rule, reason)
            };
            Finding { spec: spec.clone(), ..found }
        };
        evidence.exercised.insert(rule.clone());
        let passes = evidence.cases.entry(rule.clone()).or_default();
        if let Some(obstacle) = &outcome.obstacle {
            passes.extend(vec![false; own.len().max(1)]);
            let has_other_tests = assignment
                .tests
                .iter()
                .any(|other| other.rule == *rule && other.suite != test.suite);
            match (obstacle, first_rule.filter(|first| *first != rule && !has_other_tests)) {
                (_, Some(first)) => drop(evidence.unreached.insert(rule.clone(), first.clone())),
                (Obstacle::Trouble(trouble), _) => {
                    evidence.findings.push(finding(None, trouble, None))
                }
                (Obstacle::Unrunnable(why), _) => {
                    let mut why = why.clone();
                    if let Unrunnable::BuildFailed { output, .. } = &mut why {
                        *output = without_lines(output, &secret);
                    }
                    let found = if matches!(why, Unrunnable::Lacks(_)) {
                        Finding::doubted
                    } else {
                        Finding::new
                    };
                    evidence.findings.push(found(rule, Reason::Unrunnable(why)));
                }
            }
            continue;
        }
        passes.extend(own.iter().map(|(_, trouble)| trouble.is_none()));
        let failed = || own.iter().filter_map(|(name, trouble)| Some((name, trouble.as_ref()?)));
        let share = Some((failed().count(), own.len()));
        evidence
            .findings
            .extend(failed().map(|(name, trouble)| finding(Some(name), trouble, share)));
        // Only node:test does not list its cases beforehand.
        let unknown = outcome
            .cut_short
            .filter(|_| own.is_empty() || suite.language == "javascript")
            .map(Trouble::Stopped);
        if let Some(trouble) = unknown.or(own.is_empty().then(|| Trouble::NoCase(only.clone()))) {
            passes.push(false);
            evidence.findings.push(finding(None, &trouble, None));
        }
    }
    Ok(())
}

/// How many cases each test has is the instructor's to say, so one that never ran still counts.
fn add_the_unrun(cases: &mut Vec<CaseResult>, wanted: &[String]) {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    cases.iter().for_each(|(name, _)| *counts.entry(test_of(name).to_owned()).or_default() += 1);
    for name in wanted {
        match counts.get_mut(test_of(name)).filter(|left| **left > 0) {
            Some(left) => *left -= 1,
            None => cases.push((name.clone(), Some(Trouble::NotRun))),
        }
    }
}

/// They are kept in the cache. There are none without a model.
fn cases_of_the_model(builder: &Builder, suite: &Suite, errand: &Errand) -> Result<Vec<String>> {
    let mut key = Fingerprint::default();
    key.add(&builder.assignment.hash)
        .add(&suite.name)
        .add(format!("{:?}", (errand.only, errand.spec)));
    let kept = disk::cached("suites", key.add(env!("HOMEPLATE_SOURCE_HASH")));
    if let Some(names) = kept.as_deref().and_then(disk::recall_json) {
        return Ok(names);
    }
    let Some(submission) = &the_model(builder)? else { return Ok(Vec::new()) };
    let builder = &Builder { submission, ..*builder };
    let Some(codebase) = &codebase_for(builder, suite.language) else { return Ok(Vec::new()) };
    let outcome = run(&Fixture { builder, codebase, suite }, errand)?;
    let is_clean =
        outcome.obstacle.is_none() && outcome.cases.iter().all(|(_, trouble)| trouble.is_none());
    let names: Vec<String> = outcome.cases.into_iter().map(|(name, _)| name).collect();
    if let Some(file) = kept.filter(|_| is_clean) {
        let _ = disk::write_json(&file, &names);
    }
    Ok(names)
}

/// The lines that only hidden tests have. A compiler or an exception may quote them.
fn secret_lines<'a>(suite: &'a Suite, secrecy: &Secrecy) -> HashSet<&'a str> {
    let hidden = secrecy.parts_in(suite).unwrap_or_default();
    let (mut at, mut lines) = (0, [HashSet::new(), HashSet::new()]);
    for line in suite.text.split_inclusive('\n') {
        let is_hidden =
            hidden.iter().any(|part| part.range.start < at + line.len() && at < part.range.end);
        lines[usize::from(is_hidden)].insert(line.trim());
        at += line.len();
    }
    &lines[1] - &lines[0]
}

pub fn without(trouble: Trouble, secret: &HashSet<&str>) -> Trouble {
    match trouble {
        Trouble::Fails { message, check, place } => {
            Trouble::Fails { message: without_lines(&message, secret), check, place }
        }
        Trouble::DoesNotCompile(output) => Trouble::DoesNotCompile(without_lines(&output, secret)),
        other => other,
    }
}

fn without_lines(text: &str, secret: &HashSet<&str>) -> String {
    const SHORTEST: usize = 8;
    let shown = |line| {
        if secret.iter().any(|it| it.len() >= SHORTEST && str::contains(line, it)) {
            "…"
        } else {
            line
        }
    };
    text.lines().map(shown).collect::<Vec<_>>().join("\n")
}
