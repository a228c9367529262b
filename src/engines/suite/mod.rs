//! Tests that are a file for unittest, pytest, JUnit 5 or node:test. A runner of ours, in
//! `runners/`, starts the framework and notes each case. `run` starts it again past a case that
//! hangs or exits. `cases` judges a submission by the instructor's file, and `catches` judges a
//! student's file by the instructor's solutions.

mod cases;
mod catches;
mod fixture;
mod jvm;
mod notes;
mod run;
mod scripts;

use minijinja::value::Serde;

use crate::assignment::model::Test;
use crate::assignment::{Assignment, language_of};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::RunSpec;
use crate::evidence::Evidence;
use crate::run::settings::Settings;
use crate::submission::{Builder, Codebase};

pub fn examine(builder: &Builder, codebase: &Codebase, settings: &Settings) -> Result<Evidence> {
    let (assignment, mut evidence) = (builder.assignment, Evidence::default());
    let is_kept = |test: &&Test| test.suite.is_some() && assignment.grades(&test.rule);
    let all = || assignment.tests.iter().filter(is_kept);
    let fits =
        |test: &Test| test.suite.as_deref().and_then(language_of) == Some(&codebase.language);
    // A rule may have a suite for each language that is accepted.
    let applies =
        |test: &&Test| fits(test) || !all().any(|other| other.rule == test.rule && fits(other));
    let mut sittings: Vec<(RunSpec, Vec<&Test>)> = Vec::new();
    for test in all().filter(applies) {
        for spec in starts_of(assignment, test, settings.seed)? {
            let shares = |(its, tests): &&mut (RunSpec, Vec<&Test>)| {
                *its == spec
                    && tests[0].suite == test.suite
                    && tests[0].catches.is_empty()
                    && test.catches.is_empty()
            };
            match sittings.iter_mut().find(shares) {
                Some((_, tests)) => tests.push(test),
                None => sittings.push((spec, vec![test])),
            }
        }
    }
    for (spec, tests) in &sittings {
        match tests[0].catches.is_empty() {
            true => cases::judge(builder, codebase, tests, spec, &mut evidence)?,
            false => catches::judge(builder, tests[0], spec, settings.workers, &mut evidence)?,
        }
    }
    Ok(evidence)
}

/// One for each of `each` and `times`.
fn starts_of(assignment: &Assignment, test: &Test, seed: u64) -> Result<Vec<RunSpec>> {
    let start = |index: usize| {
        let (mut dice, mut variables) = (Dice::new(seed, index as u64), assignment.first_values());
        test.each
            .iter()
            .cycle()
            .skip(index)
            .take(1)
            .for_each(|each| variables.set("each", Serde(each)));
        let seed = dice.roll();
        let texts = test.files.iter().filter_map(|(name, given)| Some((name, given.text()?)));
        let spec =
            RunSpec::filled(&[], texts, test.draws.as_ref(), &variables, &mut || dice.roll());
        Ok(RunSpec {
            seed,
            copies: assignment.copies_for(test),
            ..spec.map_err(|error| assignment.blame(error))?
        })
    };
    (0..test.each.len().max(1) * test.times.unwrap_or(1)).map(start).collect()
}
