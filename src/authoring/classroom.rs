//! GitHub Classroom's autograding.json.

use std::path::Path;

use lazy_regex::{regex_captures, regex_is_match};
use serde::Deserialize;

use super::imported::{Imported, ImportedRule, keys, read};
use super::shell_line::{Command, Invocation};
use crate::assignment::quoted;
use crate::base::disk::listing;
use crate::base::disk::names::stays_within;
use crate::base::error::{Context, Result};
use crate::submission::{BOUNDS, is_clutter, is_library};

#[derive(Deserialize)]
struct Classroom {
    tests: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    name: String,
    run: String,
    input: Option<String>,
    output: Option<String>,
    comparison: Option<String>,
    points: Option<f64>,
}

type Carried = std::result::Result<Vec<toml::Table>, String>;

pub fn import(file: &Path) -> Result<Imported> {
    let classroom: Classroom = serde_json::from_str(&read(file)?).reading_given(file)?;
    let folder = dunce::canonicalize(file).reading_given(file)?.with_file_name("");
    let repository = folder
        .ancestors()
        .nth(if folder.ends_with(".github/classroom") { 2 } else { 0 })
        .unwrap_or(&folder);
    let commands: Vec<_> = classroom.tests.iter().map(|test| Command::read(&test.run)).collect();
    let programs: Vec<&str> = commands.iter().filter_map(|it| it.as_ref()?.program()).collect();
    let usual = programs
        .iter()
        .rev()
        .copied()
        .max_by_key(|one| programs.iter().filter(|other| *other == one).count());
    let mut imported = Imported::default();
    for (test, command) in classroom.tests.iter().zip(&commands) {
        let carried = match command {
            None => {
                Err("its command does more than run the program, or a file of tests".to_owned())
            }
            Some(Command::Invocation(run))
                if run.program.is_some() && run.program.as_deref() != usual =>
            {
                Err(format!(
                    "it runs {}, and an assignment tests one program, here {}",
                    run.program.as_deref().unwrap_or_default(),
                    usual.unwrap_or_default()
                ))
            }
            Some(Command::Invocation(run)) => of_a_run(test, run, repository, &mut imported),
            Some(Command::Suite { targets, only }) => {
                of_a_suite(targets, only.as_deref(), repository, &mut imported)
            }
        };
        match carried {
            Ok(tests) => imported.rules.push(ImportedRule {
                name: test.name.clone(),
                points: test.points,
                hidden: false,
                tests,
            }),
            Err(why) => imported.left_out.push(format!("{}: {why}", test.name)),
        }
    }
    if let Some(file) = usual.filter(|name| regex_is_match!(r"\.(py|js|c|cpp|java|kt)$", name)) {
        imported
            .settings
            .insert("submission".into(), keys([("files", Some(vec![file].into()))]).into());
    }
    demand_more_than_an_end(&mut imported);
    Ok(imported)
}

fn of_a_run(test: &Test, run: &Invocation, repository: &Path, imported: &mut Imported) -> Carried {
    let from_file = |name: &String| {
        let text = stays_within(name).then(|| read(&repository.join(name)).ok()).flatten();
        text.ok_or_else(|| format!("its input, {name}, is not in the repository"))
    };
    let input = run
        .input_file
        .as_ref()
        .map(from_file)
        .transpose()?
        .or(run.input.clone())
        .or(test.input.clone());
    let input = input.unwrap_or_default().replace("\r\n", "\n");
    let wanted = test.output.as_deref().unwrap_or_default().replace("\r\n", "\n");
    let args: Vec<String> = run.args.iter().map(|word| quoted(word)).collect();
    let mut table = keys([
        ("args", (!args.is_empty()).then(|| args.into())),
        ("input", (!input.is_empty()).then(|| quoted(&input).into())),
    ]);
    let named = run
        .args
        .iter()
        .filter_map(|name| Some((name.clone(), quoted(&from_file(name).ok()?).into())));
    table.extend(keys([(
        "files",
        Some(toml::Table::from_iter(named)).filter(|all| !all.is_empty()).map(Into::into),
    )]));
    let (key, value) = match test.comparison.as_deref() {
        _ if wanted.trim().is_empty() => ("output", "...".to_owned()),
        Some("exact") => ("output", quoted(wanted.trim_end())),
        Some("regex") => {
            let name = format!("checkers/pattern_{}.py", imported.rules.len() + 1);
            let pattern = lazy_regex::regex_replace_all!(r"\(\?<(\w)", wanted.trim(), "(?P<$1");
            let script = include_str!("pattern.py")
                .replace("\"@PATTERN@\"", &serde_json::Value::from(&*pattern).to_string());
            imported.files.push((name.clone(), script));
            ("checker", name)
        }
        _ => ("output", format!("...\n...{}...\n...\n", quoted(wanted.trim()))),
    };
    table.insert(key.into(), value.into());
    // Classroom fails a command that ends with another status.
    table.insert("exit".into(), 0.into());
    Ok(vec![table])
}

fn of_a_suite(
    targets: &[String],
    only: Option<&str>,
    repository: &Path,
    imported: &mut Imported,
) -> Carried {
    let listed = listing::list(repository, BOUNDS, &|name, _| is_clutter(name) || is_library(name));
    let files = listed.map(|it| it.files).unwrap_or_default();
    let mut tests = Vec::new();
    for target in targets.iter().map(String::as_str).chain(targets.is_empty().then_some("")) {
        let (path, case) = target
            .split_once("::")
            .map_or((target, None), |(path, case)| (path, case.rsplit("::").next()));
        let path = path.trim_start_matches("./").trim_end_matches('/').trim_matches('.');
        let is_meant = |name: &str| {
            name == path
                || (Path::new(name).starts_with(path)
                    && regex_is_match!(r"(^|/)(test_\w*|\w*_test)\.py$", name))
        };
        let before = tests.len();
        for file in files.iter().filter(|file| is_meant(&file.name)) {
            let (text, only) =
                (read(&file.path).map_err(|error| error.to_string())?, case.or(only));
            let cases = || {
                text.lines().filter_map(|line| Some(regex_captures!(r"^\s*def (test\w*)", line)?.1))
            };
            if only.is_some_and(|only| !text.contains(only)) {
                continue;
            }
            if let Some((case, other)) = case.zip(
                case.and_then(|case| cases().find(|other| *other != case && other.contains(case))),
            ) {
                imported.left_out.push(format!("the exact name {case}: `only` takes {other} too"));
            }
            let settings = Path::new(&file.name)
                .ancestors()
                .map(|folder| folder.with_file_name("conftest.py"));
            let settings =
                files.iter().filter(|it| settings.clone().any(|name| name == Path::new(&it.name)));
            for kept in settings.chain([file]) {
                let kept =
                    (kept.name.clone(), read(&kept.path).map_err(|error| error.to_string())?);
                imported.files.extend((!imported.files.contains(&kept)).then_some(kept));
            }
            tests.push(keys([
                ("suite", Some(file.name.as_str().into())),
                ("only", only.map(Into::into)),
            ]));
        }
        if tests.len() == before {
            return Err(format!(
                "its tests were not found in {}; give --from the whole repository",
                repository.display()
            ));
        }
    }
    Ok(tests)
}

/// Nobody is graded by a rule that doing nothing passes.
fn demand_more_than_an_end(imported: &mut Imported) {
    let demands = |rule: &ImportedRule| {
        rule.tests
            .iter()
            .any(|test| test.get("output").and_then(toml::Value::as_str) != Some("..."))
    };
    let first = imported
        .rules
        .iter()
        .find(|rule| demands(rule))
        .map(|rule| (rule.name.clone(), rule.tests.clone()));
    imported.rules.retain_mut(|rule| {
        match &first {
            _ if demands(rule) => return true,
            Some((name, tests)) => {
                rule.tests.extend(tests.clone());
                imported.left_out.push(format!("{}: its points for merely ending well. Doing nothing would earn them, so it now demands `{name}` too", rule.name));
            }
            None => imported.left_out.push(format!("{}: it compares no output, so doing nothing would pass it", rule.name)),
        }
        first.is_some()
    });
}
