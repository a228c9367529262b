//! What a copy of an assignment gets of its suites. Students get no hidden test and no wrong solution.

use std::fs;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};

use crate::assignment::model::Test;
use crate::assignment::{Assignment, PROVIDED, Secrecy, Suite};
use crate::base::disk::listing;
use crate::base::error::{Context, Error, Result};
use crate::submission::BOUNDS;
use crate::syntax::{self, Role};

pub fn is_copied(test: &Test, assignment: &Assignment, is_for_students: bool) -> bool {
    let rule = &assignment.rules[&test.rule];
    !rule.drop && !(is_for_students && (rule.hidden || !test.catches.is_empty()))
}

/// Returns the files, and makes `written` fit them.
pub fn copy(
    written: &mut Map<String, Json>,
    assignment: &Assignment,
    is_for_students: bool,
) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = IndexMap::new();
    for test in assignment.tests.iter().filter(|test| is_copied(test, assignment, is_for_students))
    {
        let named = test.suite.as_ref().filter(|name| !Path::new(name).starts_with(PROVIDED));
        if let Some((name, suite)) =
            named.and_then(|name| assignment.suites.files.get_key_value(name))
        {
            let text = if is_for_students {
                for_students(suite, &Secrecy::of(assignment, name))?
            } else {
                suite.text.clone()
            };
            files.insert(suite.name.clone(), text.into_bytes());
            for file in &suite.support {
                let bytes = fs::read(&file.path).reading_given(&file.path)?;
                let has_tests = |part: &syntax::TestPart| part.role == Role::Test;
                // Tests that no rule names are not the students' either.
                if !syntax::test_parts(suite.language, &String::from_utf8_lossy(&bytes))
                    .iter()
                    .any(has_tests)
                {
                    files.insert(file.name.clone(), bytes);
                }
            }
        }
        let wrong =
            test.catches.iter().filter_map(|name| assignment.suites.wrong.get_key_value(name));
        let model = assignment
            .model
            .as_ref()
            .zip(assignment.model_path.as_ref())
            .filter(|_| !test.catches.is_empty());
        model.iter().for_each(|(name, _)| _ = written.insert("model".to_owned(), json!(name)));
        for (name, path) in wrong.chain(model) {
            files.extend(files_at(name, path)?);
        }
    }
    for rule in assignment
        .tests
        .iter()
        .filter(|test| is_for_students && !test.catches.is_empty())
        .map(|test| &test.rule)
    {
        let mut own = assignment.tests.iter().filter(|test| test.rule == *rule);
        if let Some(table) =
            written["rule"].get_mut(rule).filter(|_| own.all(|test| !test.catches.is_empty()))
        {
            *table = json!({ "drop": true });
        }
    }
    let mut rules = written.get("rule").and_then(Json::as_object).into_iter().flat_map(Map::values);
    if is_for_students
        && !assignment.suites.wrong.is_empty()
        && rules.all(|rule| rule["drop"] == true)
    {
        return Err(Error::usage(
            "every rule needs the secret wrong solutions or is hidden, so there is nothing to publish",
        ));
    }
    Ok(files.into_iter().collect())
}

fn files_at(name: &str, path: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let read = |path: &Path| fs::read(path).reading_given(path);
    if path.is_file() {
        let name = Path::new(name).with_file_name(path.file_name().unwrap_or_default());
        return Ok(vec![(name.to_string_lossy().replace('\\', "/"), read(path)?)]);
    }
    let listed = listing::list(path, BOUNDS, &|name, _| crate::submission::is_clutter(name));
    let files = listed.map_err(|refusal| Error::Usage(refusal.text()))?.files;
    files.iter().map(|file| Ok((format!("{name}/{}", file.name), read(&file.path)?))).collect()
}

fn for_students(suite: &Suite, secrecy: &Secrecy) -> Result<String> {
    let hidden = secrecy.parts_in(suite).map_err(|only| {
        Error::usage(format!(
            "`only = {only:?}` names no whole test of {}, so the hidden tests cannot be taken out of the students' copy; give them a file of their own",
            suite.name
        ))
    })?;
    let (mut ranges, mut text) =
        (Vec::from_iter(hidden.into_iter().map(|part| part.range)), String::new());
    ranges.sort_by_key(|range| range.start);
    let mut done = 0;
    for range in ranges {
        if range.start >= done {
            text += &suite.text[done..range.start];
            // A Python class needs a body.
            text +=
                if suite.language == "python" && text.ends_with([' ', '\t']) { "pass" } else { "" };
        }
        done = done.max(range.end);
    }
    Ok(lazy_regex::regex_replace_all!(
        r"\n(?:[ \t]*\n){3,}",
        &(text + &suite.text[done..]),
        "\n\n\n"
    )
    .into_owned())
}
