//! Judges a student's own tests: they must pass on the model, and fail on each wrong solution.

use std::path::Path;

use super::cases::without;
use super::fixture::{Fixture, Obstacle, codebase_for, the_model};
use super::run::{Errand, SuiteRun, run};
use crate::assignment::model::Test;
use crate::assignment::{Suite, language_of};
use crate::base::disk::listing::File;
use crate::base::disk::names::text_of;
use crate::base::disk::names::{file_name, folder_prefix, without_its_ending};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::console::RunSpec;
use crate::evidence::{Evidence, Finding, Reason, SuiteFault, Trouble};
use crate::submission::{Builder, Lack, Submission, Unrunnable, is_provided};
use crate::syntax::{self, Role};

pub fn judge(
    builder: &Builder,
    test: &Test,
    spec: &RunSpec,
    workers: usize,
    evidence: &mut Evidence,
) -> Result<()> {
    let (assignment, rule, name) =
        (builder.assignment, &test.rule, test.suite.as_deref().unwrap_or_default());
    let Some(model) = &the_model(builder)? else { return Ok(()) };
    let finding = |case, trouble: Trouble, share| {
        let is_in_doubt = matches!(
            trouble,
            Trouble::NoFramework(_) | Trouble::IsTheModel(_) | Trouble::WrongOneIsBroken(_)
        );
        let reason = Reason::Suite(SuiteFault { case, trouble, share });
        if is_in_doubt { Finding::doubted(rule, reason) } else { Finding::new(rule, reason) }
    };
    let fail_all = |evidence: &mut Evidence, finding: Finding| {
        evidence.cases.entry(rule.clone()).or_default().extend(test.catches.iter().map(|_| false));
        evidence.findings.push(finding);
        Ok(())
    };
    evidence.exercised.insert(rule.clone());
    let Some(suite) = &students_suite(builder, model, name) else {
        let is_the_model = builder.submission.hash()? == model.hash()?;
        let trouble = if is_the_model { Trouble::IsTheModel } else { Trouble::NoTestFile };
        return fail_all(evidence, finding(None, trouble(file_name(name).to_owned()), None));
    };
    let on = |submission: &Submission| {
        let builder = &Builder { submission, ..*builder };
        let codebase = &codebase_for(builder, suite.language).ok_or_else(|| {
            Error::Assignment(format!("error: the model has no source that {name} could test"))
        })?;
        run(
            &Fixture { builder, codebase, suite },
            &Errand { only: &[String::new()], spec, stops_early: true },
        )
    };
    let right = on(model)?;
    (evidence.runs, evidence.pinning) = (evidence.runs + right.runs, right.pinning);
    if let Some((case, trouble)) = objection(right) {
        let texts: Vec<String> =
            model.files.iter().filter(|file| !is_provided(file, assignment)).map(text_of).collect();
        let secret = texts
            .iter()
            .flat_map(|text| text.lines())
            .map(str::trim)
            .filter(|line| !suite.text.contains(line))
            .collect();
        let trouble = match without(trouble, &secret) {
            // The tests may be right, and only use a library that this machine lacks.
            Trouble::NoModule(name)
                if model
                    .files
                    .iter()
                    .any(|file| suite.text.contains(without_its_ending(&file.name))) =>
            {
                return fail_all(
                    evidence,
                    Finding::doubted(
                        rule,
                        Reason::Unrunnable(Unrunnable::Lacks(Lack::Library(name))),
                    ),
                );
            }
            trouble @ Trouble::NoFramework(_) => trouble,
            // The place would be one in the model.
            Trouble::Fails { message, check, .. } => {
                Trouble::RejectsTheModel(Box::new(Trouble::Fails { message, check, place: None }))
            }
            trouble => Trouble::RejectsTheModel(Box::new(trouble)),
        };
        return fail_all(evidence, finding(case, trouble, None));
    }
    let wrong: Vec<&Path> = test
        .catches
        .iter()
        .filter_map(|name| assignment.suites.wrong.get(name))
        .map(|it| it.as_path())
        .collect();
    let outcomes =
        parallel::map(&wrong, workers, |path| on(&laid_over(builder, model, path)?), |_| ())?;
    evidence.runs += outcomes.iter().map(|outcome| outcome.runs).sum::<usize>();
    let troubles = (1..).zip(outcomes).map(|(number, outcome)| match &outcome.obstacle {
        Some(
            Obstacle::Unrunnable(_)
            | Obstacle::Trouble(Trouble::NoModule(_) | Trouble::Fails { place: Some(_), .. }),
        ) => Some(Trouble::WrongOneIsBroken(number)),
        _ => objection(outcome).is_none().then_some(Trouble::Misses(number)),
    });
    let troubles: Vec<Option<Trouble>> = troubles.collect();
    let share = Some((troubles.iter().flatten().count(), troubles.len()));
    evidence.cases.entry(rule.clone()).or_default().extend(troubles.iter().map(Option::is_none));
    evidence
        .findings
        .extend(troubles.into_iter().flatten().map(|trouble| finding(None, trouble, share)));
    Ok(())
}

/// Why the tests do not accept a solution, and in which case. They may skip some.
fn objection(outcome: SuiteRun) -> Option<(Option<String>, Trouble)> {
    let has_a_pass = outcome.cases.iter().any(|(_, trouble)| trouble.is_none());
    let mut failed =
        outcome.cases.into_iter().filter_map(|(name, trouble)| Some((Some(name), trouble?)));
    match outcome.obstacle {
        Some(Obstacle::Trouble(trouble)) => Some((None, trouble)),
        Some(Obstacle::Unrunnable(Unrunnable::BuildFailed { output, .. })) => {
            Some((None, Trouble::DoesNotCompile(output)))
        }
        Some(Obstacle::Unrunnable(Unrunnable::Lacks(Lack::Library(name)))) => {
            Some((None, Trouble::NoModule(name)))
        }
        Some(Obstacle::Unrunnable(_)) => Some((None, Trouble::NotRun)),
        None => failed
            .find(|(_, trouble)| *trouble != Trouble::Skipped)
            .or(outcome.cut_short.map(|ending| (None, Trouble::Stopped(ending))))
            .or((!has_a_pass).then(|| (None, Trouble::NoCase(String::new())))),
    }
}

/// The file of that name, or else the only one that holds tests. Its neighbours come along, but
/// none that would stand in for a file of the model's.
fn students_suite(builder: &Builder, model: &Submission, name: &str) -> Option<Suite> {
    let language = language_of(name)?;
    let own =
        || builder.submission.files.iter().filter(|file| !is_provided(file, builder.assignment));
    let is_named =
        |file: &&File, name: &str| file_name(&file.name).eq_ignore_ascii_case(file_name(name));
    let has_tests = |file: &&File| {
        language_of(&file.name) == Some(language)
            && syntax::test_parts(language, &text_of(file))
                .iter()
                .any(|part| part.role == Role::Test)
    };
    let the_only = || {
        Some(own().filter(has_tests).collect::<Vec<_>>())
            .filter(|all| all.len() == 1)
            .map(|all| all[0])
    };
    let file = own()
        .filter(|file| is_named(file, name))
        .min_by_key(|file| file.name.len())
        .or_else(the_only)?;
    let beside = own().filter(|other| {
        other.name != file.name && !model.files.iter().any(|it| is_named(other, &it.name))
    });
    let beside = beside.filter(|other| {
        ["python", "javascript"].contains(&language) || language_of(&other.name).is_none()
    });
    let support = beside.filter_map(|other| {
        Some(File {
            name: other.name.strip_prefix(folder_prefix(&file.name))?.to_owned(),
            ..other.clone()
        })
    });
    // Java demands the name of the class, and any other file may lack the one that a runner can load.
    let name = if language == "java" { file_name(&file.name) } else { file_name(name) };
    Some(Suite {
        name: name.to_owned(),
        language,
        text: text_of(file).replace("\r\n", "\n"),
        support: support.collect(),
    })
}

/// The model with a wrong solution's files in place of its own. A lone file takes the name of the
/// model's, so that the tests find it and cannot tell the two by name.
fn laid_over(builder: &Builder, model: &Submission, path: &Path) -> Result<Submission> {
    let wrong = Submission::open(path, builder.assignment, &[], &[], true)?;
    let own = |all: &Submission| -> Vec<File> {
        let sources = all.files.iter().filter(|file| !is_provided(file, builder.assignment));
        sources.filter(|file| language_of(&file.name).is_some()).cloned().collect()
    };
    let (mut laid, theirs) = (model.clone(), own(&wrong));
    let is_tested = |file: &File| {
        !syntax::test_parts(language_of(&file.name).unwrap_or_default(), &text_of(file))
            .iter()
            .any(|part| part.role == Role::Test)
    };
    let ours: Vec<File> = own(model).into_iter().filter(is_tested).collect();
    for file in &theirs {
        let namesake = ours.iter().find(|it| file_name(&it.name) == file_name(&file.name));
        let name = namesake
            .or(ours.first().filter(|_| ours.len() == 1 && theirs.len() == 1))
            .unwrap_or(file)
            .name
            .clone();
        laid.files.retain(|it| it.name != name);
        laid.files.push(File { name, ..file.clone() });
    }
    if ours.iter().all(|file| laid.files.iter().any(|it| it.path == file.path)) {
        return Err(Error::Assignment(format!(
            "error: no file of {} has the name of one of the model's",
            path.display()
        )));
    }
    Ok(laid)
}
