//! A copy of an assignment that stands alone: it extends nothing, and has answers in place of a model.

use std::fs;

use serde_json::{Map, Value as Json};

use super::conceal::{conceal, conceal_values, entries};
use super::{suites, test_of, tests_as_text};
use crate::assignment::model::TestKind;
use crate::assignment::{Assignment, MAIN_FILE, PROVIDED};
use crate::base::disk::encoding::readable_name;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::engines::calls::Right;
use crate::engines::tests::{AnswerKey, Case};
use crate::evidence::HeldBack;
use crate::grader::Grader;
use crate::grader::examiner::Examiner;
use crate::grader::solution::Solution;

/// A file of tests is closed once it has this many bytes, to stay under the limit on a TOML file.
const FULL_FILE: usize = 500_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Gets nothing of hidden rules.
    Student,
    Platform,
}

/// Each file's name and contents.
pub fn copy_for(
    audience: Audience,
    assignment: &Assignment,
    grader: &Grader,
) -> Result<Vec<(String, Vec<u8>)>> {
    let (mut written, solution) = (assignment.written()?, grader.solution(assignment)?);
    let tests = written.shift_remove("test").unwrap_or_default();
    let examiner =
        Examiner { assignment, settings: &grader.settings, solution: solution.as_deref() };
    if written.shift_remove("model").is_some() {
        refuse_what_the_model_fails(grader, examiner, audience)?;
        let rules = entries(&mut written, "rule").filter_map(|(_, rule)| rule.as_object_mut());
        for rule in rules.filter(|rule| rule.contains_key("memory-safe")) {
            rule.insert("tests-free".to_owned(), true.into());
        }
    }
    if let (Audience::Student, Some(Json::Object(late))) = (audience, written.get_mut("late")) {
        late.shift_remove("extensions");
    }
    written.insert("format".to_owned(), 1.into());
    // Each has been given its original's keys, and the original may be hidden.
    for move_ in entries(&mut written, "move").filter_map(|(_, move_)| move_.as_object_mut()) {
        move_.shift_remove("like");
    }
    if let Some(solution) = &solution {
        write_in_results(&mut written, solution);
    }
    if audience == Audience::Student {
        conceal(&mut written, assignment)?;
    }
    let mut files = Vec::new();
    for jar in &assignment.classpath {
        files.push((
            readable_name(jar.file_name().unwrap_or_default()),
            fs::read(jar).reading_given(jar)?,
        ));
    }
    if let Some(Json::Object(submission)) = written.get_mut("submission") {
        submission
            .insert("classpath".to_owned(), files.iter().map(|(name, _)| name.as_str()).collect());
    }
    for file in &assignment.provided {
        files.push((
            format!("{PROVIDED}/{}", file.name),
            fs::read(&file.path).reading_given(&file.path)?,
        ));
    }
    files.extend(suites::copy(&mut written, assignment, audience == Audience::Student)?);
    let answer_key = examiner.answer_key()?;
    let is_kept =
        |case: &Case| audience == Audience::Platform || !assignment.rules[&case.test.rule].hidden;
    // Fewer tests would show another frame.
    if answer_key.tests.iter().any(|(case, _)| is_kept(case)) {
        written.insert("frame".to_owned(), answer_key.frame_of(is_kept).into());
    } else {
        written.retain(|key, _| !["frame", "prompts"].contains(&key.as_str()));
        if written.get("function").and_then(Json::as_object).is_none_or(Map::is_empty) {
            written.retain(|key, _| !["compare", "tolerance"].contains(&key.as_str()));
        }
    }
    let tests = answered_tests(assignment, &tests, &answer_key, &is_kept, audience)?;
    let named = |test: &toml::Table| -> Vec<String> {
        let files = ["files", "writes"]
            .into_iter()
            .filter_map(|key| test.get(key)?.as_table())
            .flat_map(toml::Table::values);
        files
            .filter_map(|it| it.get("file"))
            .chain(test.get("checker"))
            .filter_map(|it| it.as_str().map(String::from))
            .collect()
    };
    for name in tests.iter().flat_map(named).collect::<std::collections::BTreeSet<_>>() {
        let path = &assignment.attached[&name];
        files.push((name, fs::read(path).reading_given(path)?));
    }
    if audience == Audience::Student {
        conceal_values(&mut written, &tests, assignment)?;
    }
    let mut texts = vec![toml::to_string(&written).doing("write the assignment")?];
    for test in tests {
        let test = tests_as_text(&[test])?;
        match texts.last_mut().filter(|text| text.len() + test.len() < FULL_FILE) {
            Some(text) => *text += &test,
            None => texts.push(test),
        }
    }
    for (number, text) in texts.into_iter().enumerate() {
        let name =
            if number == 0 { MAIN_FILE.to_owned() } else { format!("tests-{number:03}.toml") };
        files.push((name, text.into_bytes()));
    }
    check_that_it_opens(&files).map(|()| files)
}

/// The copy has no model, so nothing there would hold such a rule back.
fn refuse_what_the_model_fails(
    grader: &Grader,
    examiner: Examiner,
    audience: Audience,
) -> Result<()> {
    let held = grader.held_back(examiner)?;
    let is_kept =
        |rule: &str| audience == Audience::Platform || !examiner.assignment.rules[rule].hidden;
    match held.iter().find(|(rule, why)| **why == HeldBack::TheModelFailsIt && is_kept(rule)) {
        Some((rule, _)) => Err(Error::usage(format!(
            "the model fails the rule `{rule}` of `{}`, so a copy could fail right programs. `homeplate verify` shows why. Nothing was written",
            examiner.assignment.name
        ))),
        None => Ok(()),
    }
}

fn answered_tests(
    assignment: &Assignment,
    written: &Json,
    answer_key: &AnswerKey,
    is_kept: &dyn Fn(&Case) -> bool,
    audience: Audience,
) -> Result<Vec<toml::Table>> {
    let mut tests = Vec::new();
    for (index, test) in assignment.tests.iter().enumerate() {
        let mut table = toml::Table::try_from(&written[index]).doing("write a test")?;
        let own = answer_key
            .tests
            .iter()
            .filter(|(case, _)| std::ptr::eq(case.test, test) && is_kept(case));
        if test.kind() == TestKind::Suite {
            tests.extend(
                suites::is_copied(test, assignment, audience == Audience::Student).then_some(table),
            );
            continue;
        }
        if test.kind() == TestKind::Source {
            tests.extend(
                (audience == Audience::Platform || !assignment.rules[&test.rule].hidden)
                    .then_some(table),
            );
            continue;
        }
        if !test.needs_the_model() && (test.checker.is_none() || assignment.model.is_none()) {
            tests.extend(own.take(1).map(|_| table.clone()));
            continue;
        }
        let kept = [
            "compare",
            "tolerance",
            "prompts",
            "refuses",
            "in-order",
            "checker",
            "files",
            "writes",
        ];
        table.retain(|key, _| kept.contains(&key));
        for (_, script) in own {
            let mut recorded = test_of(&test.rule, script);
            for (key, value) in &table {
                let toml::Value::Table(files) = value else {
                    recorded.insert(key.clone(), value.clone());
                    continue;
                };
                // A file's text has been filled in, and all else stays as it was written.
                let filled =
                    recorded.entry(key).or_insert(toml::Table::new().into()).as_table_mut();
                filled.into_iter().for_each(|it| {
                    it.extend(files.clone().into_iter().filter(|it| !it.1.is_str()))
                });
            }
            if !tests.contains(&recorded) {
                tests.push(recorded);
            }
        }
    }
    Ok(tests)
}

fn write_in_results(written: &mut Map<String, Json>, solution: &Solution) {
    type Part = fn(&Right) -> Option<Json>;
    let keys: [(&str, Part); 4] = [
        ("returns", |right| right.returns.clone()),
        ("prints", |right| right.prints.clone().map(Json::from)),
        ("leaves", |right| right.leaves.clone().filter(|_| !right.may_leave_them_as_they_are)),
        ("raises-when", |right| right.raises.then_some(true.into())),
    ];
    for (name, function) in entries(written, "function") {
        let Some((results, function)) = solution.results.get(name).zip(function.as_object_mut())
        else {
            continue;
        };
        function.shift_remove("thorough-calls");
        for (key, of) in keys {
            let is_needed = key == "raises-when" && function.contains_key("raises");
            if is_needed || results.iter().any(|right| of(right).is_some()) {
                let each = results.iter().map(|right| of(right).unwrap_or_default()).collect();
                function
                    .insert(key.to_owned(), format!("{}[call]", as_an_expression(&each)).into());
            }
        }
    }
}

fn as_an_expression(value: &Json) -> String {
    let entry = |(key, value): (&String, &Json)| {
        format!("{}: {}", Json::from(key.as_str()), as_an_expression(value))
    };
    match value {
        Json::Null => "none".to_owned(),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(as_an_expression).collect::<Vec<_>>().join(", "))
        }
        Json::Object(table) => {
            format!("{{ {} }}", table.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}

fn check_that_it_opens(files: &[(String, Vec<u8>)]) -> Result<()> {
    let scratch = Scratch::new()?;
    for (name, contents) in files {
        crate::base::disk::write_atomically(&scratch.path().join(name), contents)?;
    }
    let folder = scratch.path().to_string_lossy();
    Assignment::load(&folder, None).map(drop).map_err(|error| {
        let mistakes = error.to_string().replace(&*folder, "the copy");
        Error::usage(format!("the copy would not work by itself, so nothing was written. A visible rule may need a hidden rule's move:\n{mistakes}"))
    })
}
