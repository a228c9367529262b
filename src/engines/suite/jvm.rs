//! Makes a JUnit suite ready to run. It joins the student's package, and a test that does not
//! compile against their code is left out, so that the others still run.

use indexmap::IndexMap;
use lazy_regex::{Captures, regex, regex_captures};

use super::fixture::{Fixture, Obstacle, Readied, Ready};
use super::notes::CaseResult;
use crate::assignment::JUNIT;
use crate::base::disk::listing::File;
use crate::base::disk::names::file_name;
use crate::base::disk::names::{extension, text_of};
use crate::base::error::Result;
use crate::evidence::Trouble;
use crate::submission::{Around, Lack, Unrunnable, libraries_for};
use crate::syntax::{self, Role, TestPart};

const RUNNER: &str = "HomeplateSuite";
const FOLDER: &str = "homeplate-suite/";
/// A helper that is left out takes its users along in the next.
const MOST_BUILDS: usize = 4;

pub fn prepare(fixture: &Fixture) -> Result<Readied> {
    let Fixture { builder, codebase, suite } = *fixture;
    let supplied = libraries_for(builder.assignment, builder.tools, &codebase.language);
    if supplied.iter().any(|it| it.names == [JUNIT] && !it.is_fetched()) {
        return Ok(Err(Obstacle::Trouble(Trouble::NoFramework("JUnit 5"))));
    }
    let top_level = |language: &str, text: &str| -> Vec<String> {
        syntax::definitions(language, text)
            .into_iter()
            .filter(|it| it.owner.is_none())
            .map(|it| it.name)
            .collect()
    };
    let own_classes = top_level(suite.language, &suite.text);
    let (mut packages, mut unlinked) = (IndexMap::new(), Vec::new());
    for file in &codebase.files {
        let text = text_of(file);
        let package = syntax::package_of(&text).unwrap_or_default().to_owned();
        let names = top_level(if extension(&file.name) == "kt" { "kotlin" } else { "java" }, &text);
        // Such a file would stand in for the framework or for the tests.
        let is_ours = |name: &String| {
            [RUNNER, "Assertions"].contains(&name.as_str()) || own_classes.contains(name)
        };
        if ["org.junit", "org.opentest4j"].iter().any(|ours| package.starts_with(ours))
            || names.iter().any(is_ours)
        {
            unlinked.push(&file.name);
            continue;
        }
        names.into_iter().for_each(|name| _ = packages.entry(name).or_insert(package.clone()));
    }
    let package = package_for(&suite.text, &packages);
    let (name, mut text) =
        (format!("{FOLDER}{}", file_name(&suite.name)), moved(&suite.text, &package, &packages));
    let support: Vec<_> =
        fixture.supporting_sources().filter(|(_, text)| !text.contains("@Test")).collect();
    let support = support.iter().map(|(name, text)| {
        (format!("{FOLDER}{}", file_name(name)), moved(text, &package, &packages))
    });
    let support: Vec<_> = support.collect();
    let (mut left_out, mut first_failure) = (Vec::<CaseResult>::new(), None);
    for _ in 0..MOST_BUILDS {
        let runner =
            (format!("{RUNNER}.java"), include_str!("runners/HomeplateSuite.java").to_owned());
        let added = [vec![runner, (name.clone(), text.clone())], support.clone()].concat();
        let is_linked = &|file: &File| !unlinked.contains(&&file.name);
        match builder.prepare_around(&Around { codebase, added: &added, is_linked })? {
            Ok(mut runnable) => {
                fixture.furnish(&mut runnable, "");
                let whole = |class: &String| {
                    (
                        "class",
                        if package.is_empty() {
                            class.clone()
                        } else {
                            format!("{package}.{class}")
                        },
                    )
                };
                return Ok(Ok(Ready {
                    runnable,
                    plan: own_classes.iter().map(whole).collect(),
                    left_out,
                }));
            }
            Err(Unrunnable::BuildFailed { output, ending }) => {
                let output = output.replace(FOLDER, "");
                if let Some(library) = lacking_library(&output, file_name(&name), &suite.text) {
                    return Ok(Err(Obstacle::Unrunnable(Unrunnable::Lacks(Lack::Library(
                        library,
                    )))));
                }
                let first = first_failure
                    .get_or_insert(Unrunnable::BuildFailed { output: output.clone(), ending });
                let earlier = match first {
                    Unrunnable::BuildFailed { output, .. } => output.clone(),
                    _ => String::new(),
                };
                if !leave_out(
                    suite.language,
                    (file_name(&name), &mut text),
                    [&output, &earlier],
                    &mut left_out,
                ) {
                    break;
                }
            }
            Err(other) => return Ok(Err(Obstacle::Unrunnable(other))),
        }
    }
    Ok(Err(Obstacle::Unrunnable(first_failure.unwrap_or(Unrunnable::NoMainClass))))
}

/// An import of the suite's that fails, and that leads into no package which the task may mean.
fn lacking_library(output: &str, file: &str, text: &str) -> Option<String> {
    let errors = regex!(
        r"(?m)^(\S+?):\d+.*: error.*\n(?:package \S+)?\s*import (?:static )?((?:org|com|io|net|junit)\.\w+)"
    );
    let own = syntax::package_of(text).unwrap_or_default();
    let mut lacking =
        errors.captures_iter(output).filter(|it| it[1] == *file && !own.starts_with(&it[2]));
    lacking.next().map(|it| it[2].to_owned())
}

/// That of the first of the student's classes which the suite names and does not import rightly.
fn package_for(text: &str, packages: &IndexMap<String, String>) -> String {
    let mut words =
        regex!(r"\w+").find_iter(text).filter_map(|word| packages.get_key_value(word.as_str()));
    let theirs = words.find(|(name, package)| !text.contains(&format!("import {package}.{name}")));
    theirs.map_or(syntax::package_of(text).unwrap_or_default(), |(_, package)| package).to_owned()
}

/// The text in another package, with its imports of the student's classes led to them. Every line
/// keeps its number.
fn moved(text: &str, package: &str, packages: &IndexMap<String, String>) -> String {
    let pattern = regex!(
        r"(?m)^[ \t]*import[ \t]+(?<static>static[ \t]+)?(?<path>[a-z][\w.]*?)\.(?<name>[A-Z]\w*|\w+$|\*)(?<rest>[\w.*]*)[ \t]*;?"
    );
    let text = pattern.replace_all(text, |found: &Captures| {
        let (path, name) = (&found["path"], &found["name"]);
        let is_a_library = ["java", "javax", "kotlin", "kotlinx"]
            .contains(&path.split('.').next().unwrap_or_default())
            || ["org.junit", "org.opentest4j", "org.assertj", "org.hamcrest", "org.mockito"]
                .iter()
                .any(|it| path.starts_with(it));
        match packages.get(name).map(String::as_str) {
            _ if is_a_library
                || packages.values().any(|theirs| {
                    theirs == path && (name == "*" || packages.get(name) == Some(theirs))
                }) =>
            {
                found[0].to_owned()
            }
            Some("") => String::new(),
            Some(theirs) => format!(
                "import {}{theirs}.{name}{};",
                found.name("static").map_or("", |it| it.as_str()),
                &found["rest"]
            ),
            None if name == "*" => String::new(),
            None => found[0].to_owned(),
        }
    });
    if syntax::package_of(&text).unwrap_or_default() == package {
        return text.into_owned();
    }
    let (line, old) = (
        if package.is_empty() { String::new() } else { format!("package {package}; ") },
        regex!(r"(?m)^[ \t]*package[ \t]+[\w.`]+;?"),
    );
    if old.is_match(&text) { old.replace(&text, line.as_str()).into_owned() } else { line + &text }
}

/// Blanks the parts of the suite in which the compiler finds fault. False if a fault lies elsewhere.
fn leave_out(
    language: &str,
    (file, text): (&str, &mut String),
    [output, first]: [&str; 2],
    left_out: &mut Vec<CaseResult>,
) -> bool {
    let parts = syntax::test_parts(language, text);
    let mut faulty: IndexMap<usize, (&TestPart, String)> = IndexMap::new();
    let starts: Vec<usize> =
        regex!(r"(?m)^\S+:\d+(?::\d+)?: error").find_iter(output).map(|it| it.start()).collect();
    for (start, end) in starts.iter().zip(starts.iter().skip(1).chain([&output.len()])) {
        let error = regex!(r"(?m)^\d+ errors?\n?").replace(&output[*start..*end], "");
        let line = regex_captures!(r"^(\S+?):(\d+)", &error).filter(|(_, its, _)| *its == file);
        let line = line.and_then(|(_, _, line)| line.parse::<usize>().ok());
        let lines_of = |part: &TestPart| {
            [part.range.start, part.range.end].map(|at| text[..at].matches('\n').count() + 1)
        };
        let holds = |part: &&TestPart| {
            part.role != Role::Group
                && line.is_some_and(|line| (lines_of(part)[0]..=lines_of(part)[1]).contains(&line))
        };
        let Some(part) = parts.iter().find(holds) else { return false };
        faulty.entry(part.range.start).or_insert((part, error.into_owned()));
    }
    faulty.sort_keys();
    for (part, error) in faulty.values().rev() {
        // A later fault only names a helper that was left out for the first.
        let why = if output == first { error.clone() } else { first.to_owned() };
        left_out.extend(
            (part.role == Role::Test)
                .then(|| (part.name.clone(), Some(Trouble::DoesNotCompile(why)))),
        );
        let breaks = "\n".repeat(text[part.range.clone()].matches('\n').count());
        text.replace_range(part.range.clone(), &breaks);
    }
    !faulty.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_joins_the_students_package_and_keeps_its_lines() {
        let text = "package school;\nimport org.junit.jupiter.api.*;\nimport school.sums.Fraction;\nclass T { Fraction f; }";
        for (theirs, wanted) in [
            ("", "\nimport org.junit.jupiter.api.*;\n\nclass T { Fraction f; }"),
            (
                "hw",
                "package hw; \nimport org.junit.jupiter.api.*;\nimport hw.Fraction;\nclass T { Fraction f; }",
            ),
            ("school.sums", text),
        ] {
            let packages = IndexMap::from([("Fraction".to_owned(), theirs.to_owned())]);
            assert_eq!(moved(text, &package_for(text, &packages), &packages), wanted);
        }
    }
}
