//! Proof that an assignment grades well: right programs pass, and each known mistake fails the
//! rules that it should and no others.

mod solution_files;

mod mutants;
mod mutations;
mod proof;

use std::fs;
use std::path::PathBuf;

pub use mutants::{Fate, Mutants};
pub use proof::{Proof, Specimen};

use self::solution_files::{copy_solution, text_of};

use crate::assignment::Assignment;
use crate::assignment::model::{Kind, Test};
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};
use crate::engines::calls;
use crate::fairness::Status;
use crate::grader::{Grader, Request};
use crate::report::{Points, Report};

pub const FOLDER: &str = "verify";

pub struct Checked<'a> {
    pub case: &'a Specimen,
    /// `None` if an edit does not apply.
    pub report: Option<Report>,
    pub problems: Vec<Problem>,
}

pub enum Problem {
    EditDoesNotApply {
        old: String,
        found: usize,
    },
    /// The rule should have failed.
    Missed {
        rule: String,
        status: Status,
    },
    WrongCost {
        wanted: Points,
        cost: Points,
    },
    /// A mistake gets full marks.
    CostsNothing,
    WronglyBlamed {
        rule: String,
        status: Status,
        reason: String,
    },
}

pub fn try_case<'a>(
    grader: &Grader,
    assignment: &Assignment,
    case: &'a Specimen,
) -> Result<Checked<'a>> {
    let scratch = Scratch::new()?;
    let copies = copy_solution(grader, assignment, &case.solution, scratch.path())?;
    for (old, new) in &case.edits {
        if let Some(problem) = edit(&copies, old, new)? {
            return Ok(Checked { case, report: None, problems: vec![problem] });
        }
    }
    let mut report = grader.check(assignment, &Request::at(scratch.path()))?;
    // Short plans draw no samples.
    let is_sampled = |id: &String| assignment.samples.values().any(|sample| sample.rule == *id);
    report.rules.retain(|rule| {
        !(grader.settings.brief
            && is_sampled(&rule.id)
            && rule.status == Status::Unclear
            && !case.fails.contains(&rule.id))
    });
    Ok(Checked { case, problems: problems(assignment, case, &report), report: Some(report) })
}

/// The old text must stand exactly once, so that an edit cannot drift as the solution changes.
fn edit(files: &[PathBuf], old: &str, new: &str) -> Result<Option<Problem>> {
    let holding: Vec<(&PathBuf, String)> = files
        .iter()
        .filter_map(|path| Some((path, text_of(path)?)))
        .filter(|(_, text)| text.contains(old))
        .collect();
    match (holding.iter().map(|(_, text)| text.matches(old).count()).sum(), holding.first()) {
        (1, Some((path, text))) => {
            fs::write(path, text.replace(old, new)).writing(path).map(|()| None)
        }
        (found, _) => Ok(Some(Problem::EditDoesNotApply { old: old.to_owned(), found })),
    }
}

fn problems(assignment: &Assignment, case: &Specimen, report: &Report) -> Vec<Problem> {
    let problem = |result: &crate::report::RuleResult| {
        let (rule, status) = (result.id.clone(), result.status);
        if case.fails.contains(&rule) {
            return (status != Status::Fail).then_some(Problem::Missed { rule, status });
        }
        let is_right = match status {
            _ if result.kind == Kind::Advice || result.by_hand => true,
            Status::Pass => !case.skips.contains(&rule),
            // Only some languages have a driver for function rules.
            Status::Skipped => {
                case.skips.contains(&rule) || calls::own_rules(assignment).any(|own| own == rule)
            }
            Status::Blocked => {
                result.blocked_by.as_ref().is_some_and(|blocker| case.fails.contains(blocker))
            }
            // A model need not have the tests that students are to write.
            Status::Unclear => {
                let asks_for_tests = |test: &&Test| test.rule == rule && !test.catches.is_empty();
                assignment.model_path.as_ref() == Some(&case.solution)
                    && assignment.tests.iter().filter(asks_for_tests).any(|test| {
                        !case.solution.join(test.suite.as_deref().unwrap_or_default()).exists()
                    })
            }
            Status::Fail => false,
        };
        let reason =
            result.failures.first().map(|failure| failure.reason.clone()).unwrap_or_default();
        (!is_right).then_some(Problem::WronglyBlamed { rule, status, reason })
    };
    let tested = report.rules.iter().filter(|rule| !rule.by_hand);
    let cost = Points::sum(tested.map(|rule| rule.max_points.0 - rule.points.0));
    let should_cost = |id: &String| {
        assignment
            .rules
            .get(id)
            .is_some_and(|rule| rule.kind != Kind::Advice && rule.points != Some(0.0))
    };
    let in_points = match case.loses.map(Points) {
        Some(wanted) => (wanted != cost).then_some(Problem::WrongCost { wanted, cost }),
        None => {
            (cost.0 == 0.0 && case.fails.iter().any(should_cost)).then_some(Problem::CostsNothing)
        }
    };
    report.rules.iter().filter_map(problem).chain(in_points).collect()
}

/// The required rules that no mistake shows to be able to fail.
pub fn unproved<'a>(assignment: &'a Assignment, cases: &[Specimen]) -> Vec<&'a str> {
    // A model alone is a first draft, which `--mutate` puts to the test.
    let has_a_proof = assignment.model_path.is_none() || cases.len() > 1;
    let required = assignment.rules.iter().filter(|(_, rule)| has_a_proof && rule.must_pass());
    required
        .filter(|(id, _)| cases.iter().all(|case| !case.fails.contains(id)))
        .map(|(id, _)| id.as_str())
        .collect()
}
