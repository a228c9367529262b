//! Makes a Python or a JavaScript suite ready to run. The suite finds the student's files wherever
//! they lie, and a name that is missing fails only the tests that use it.

use indexmap::IndexSet;
use lazy_regex::{Captures, regex};

use super::fixture::{Fixture, Obstacle, Readied, Ready, the_model};
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, folder_prefix, without_its_ending};
use crate::base::error::Result;
use crate::evidence::Trouble;
use crate::submission::{Around, is_provided};
use crate::syntax;

const NODE_RUNNER: &str = "homeplate_suite.cjs";

fn prepare(
    fixture: &Fixture,
    runner: (&str, &str),
    suite: (&str, String),
    plan: Vec<(&'static str, String)>,
) -> Result<Readied> {
    let base = fixture.base();
    let added = [(runner.0.to_owned(), runner.1.to_owned()), (suite.0.to_owned(), suite.1)];
    let added = added.into_iter().chain(fixture.supporting_sources());
    let added: Vec<_> = added.map(|(name, text)| (format!("{base}{name}"), text)).collect();
    let prepared = fixture.builder.prepare_around(&Around {
        codebase: fixture.codebase,
        added: &added,
        is_linked: &|_| true,
    })?;
    Ok(prepared.map_err(Obstacle::Unrunnable).map(|mut runnable| {
        fixture.furnish(&mut runnable, &base);
        // A fork would have modules loaded that the runner means to choose.
        runnable.stop_forking();
        Ready {
            runnable,
            plan: [plan, vec![("suite", suite.0.to_owned())]].concat(),
            left_out: Vec::new(),
        }
    }))
}

/// A student's only file is the one that the tests import, whatever it is called.
fn only_source<'a>(fixture: &Fixture<'a>) -> Option<&'a File> {
    let mut own =
        fixture.codebase.files.iter().filter(|file| !is_provided(file, fixture.builder.assignment));
    own.next().filter(|_| own.next().is_none())
}

pub fn python(fixture: &Fixture) -> Result<Readied> {
    let (suite, assignment, base) = (fixture.suite, fixture.builder.assignment, fixture.base());
    let from_the_base = |name: &str| "../".repeat(base.matches('/').count()) + name;
    let sources = || fixture.codebase.files.iter().chain(&fixture.codebase.tests);
    let above = |file: &'_ File| -> Vec<String> {
        let ends = file.name.rmatch_indices('/').map(|(slash, _)| slash).chain([0]);
        ends.map(|end| from_the_base(&file.name[..end])).collect()
    };
    let folders: IndexSet<String> =
        [String::new()].into_iter().chain(sources().flat_map(above)).collect();
    let model =
        the_model(fixture.builder)?.into_iter().flat_map(|model| model.files).map(|file| file.name);
    let wanted = model
        .chain(assignment.submission.files.iter().cloned())
        .filter(|name| name.ends_with(".py"));
    let mut plan: Vec<_> = folders.into_iter().map(|folder| ("folder", folder)).collect();
    plan.extend(wanted.map(|name| ("wanted", without_its_ending(&name).to_owned())));
    plan.extend(fixture.codebase.files.iter().map(|file| ("source", from_the_base(&file.name))));
    plan.extend(only_source(fixture).map(|file| ("only-source", from_the_base(&file.name))));
    plan.extend(syntax::needs_pytest(&suite.text).then(|| ("pytest", String::new())));
    plan.extend(
        assignment
            .libraries
            .pip
            .iter()
            .any(|name| name.starts_with("pytest-"))
            .then(|| ("plugins", String::new())),
    );
    prepare(
        fixture,
        ("homeplate_suite.py", include_str!("runners/homeplate_suite.py")),
        (&suite.name, suite.text.clone()),
        plan,
    )
}

pub fn node(fixture: &Fixture) -> Result<Readied> {
    let suite = fixture.suite;
    let text = match redirected(fixture) {
        Ok(text) => text,
        Err(name) => return Ok(Err(Obstacle::Trouble(Trouble::NoModule(name)))),
    };
    // With such an ending, no package.json of the student's decides how it is read.
    let is_a_module =
        suite.name.ends_with(".mjs") || regex!(r#"(?m)^\s*import\s*[\w{*'"]"#).is_match(&text);
    let name = format!(
        "{}{}.{}",
        folder_prefix(&suite.name),
        without_its_ending(&suite.name),
        if is_a_module { "mjs" } else { "cjs" }
    );
    let up = "../".repeat(fixture.base().matches('/').count());
    let sources =
        fixture.codebase.files.iter().map(|file| ("source", format!("./{up}{}", file.name)));
    let readied = prepare(
        fixture,
        (NODE_RUNNER, include_str!("runners/homeplate_suite.js")),
        (&name, text),
        sources.collect(),
    )?;
    Ok(readied.map(|mut ready| {
        ready.runnable.command.insert(1, format!("--test-reporter=./{NODE_RUNNER}"));
        ready
    }))
}

/// The suite with each import of the student's code led to their file. Every line keeps its
/// number. `Err` is a name that no file has.
fn redirected(fixture: &Fixture) -> std::result::Result<String, String> {
    let (suite, mut lacking) = (fixture.suite, None);
    let up = "../".repeat(format!("{}{}", fixture.base(), suite.name).matches('/').count());
    let pattern = regex!(
        r#"(?<named>(?<how>\bimport|\b(?:const|let|var))\s*\{(?<names>[^{}]*)\}\s*(?:from\s*|=\s*require\(\s*)|\bfrom\s*|\b(?:require|import)\(\s*)['"](?<path>\.[^'"]*)['"](?<close>\s*\))?"#
    );
    let mut count = 0;
    let text = pattern.replace_all(&suite.text, |found: &Captures| {
        let (path, close) = (&found["path"], found.name("close").map_or("", |it| it.as_str()));
        let named = |file: &&File| {
            let (ours, theirs) = (file_name(path).to_lowercase(), file_name(&file.name).to_lowercase());
            without_its_ending(&theirs) == ours || without_its_ending(&theirs) == without_its_ending(&ours)
        };
        if suite.support.iter().any(|file| named(&file)) || path.ends_with(".json") {
            return found[0].to_owned();
        }
        let Some(file) = fixture.codebase.files.iter().find(named).or(only_source(fixture)) else {
            lacking.get_or_insert(file_name(path).to_owned());
            return String::new();
        };
        let path = serde_json::Value::from(format!("./{up}{}", file.name));
        count += 1;
        match found.name("how").map(|how| (how.as_str(), &found["names"])) {
            Some(("import", names)) => {
                let names = regex!(r"\s+as\s+").replace_all(names, ": ");
                format!("import * as homeplate{count} from {path}; const {{{names}}} = homeplateNames(homeplate{count})")
            }
            Some((how, names)) => format!("{how} {{{names}}} = homeplateNames(require({path}))"),
            None => format!("{}{path}{close}", &found["named"]),
        }
    });
    let text = text.into_owned();
    lacking.map_or(Ok(text), Err)
}
