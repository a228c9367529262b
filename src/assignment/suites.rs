//! The files of unit tests and the wrong solutions that an assignment names: found, checked, and
//! added to its hash. Their framework joins its libraries.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::materials::{PROVIDED, files_in, hashed};
use super::mistake::Mistakes;
use super::model::{Spec, Test};
use super::tree::Node;
use crate::base::disk::Fingerprint;
use crate::base::disk::encoding::decode;
use crate::base::disk::listing::File;
use crate::base::disk::names::stays_within;
use crate::base::error::{Context, Error, Result};
use crate::syntax::{self, Role, TestPart};

pub const PYTEST: &str = "pytest==8.3.5";
pub const JUNIT: &str = "https://repo1.maven.org/maven2/org/junit/platform/junit-platform-console-standalone/1.11.4/junit-platform-console-standalone-1.11.4.jar";

#[derive(Clone)]
pub struct Suite {
    pub name: String,
    pub language: &'static str,
    pub text: String,
    /// What lies beside it and is no other suite, such as a conftest.py or data.
    pub support: Vec<File>,
}

/// Each by the name that is written.
#[derive(Default)]
pub struct Suites {
    pub files: IndexMap<String, Suite>,
    pub wrong: IndexMap<String, PathBuf>,
}

pub fn language_of(suite: &str) -> Option<&'static str> {
    match suite.rsplit_once('.')?.1 {
        "py" => Some("python"),
        "java" => Some("java"),
        "kt" => Some("kotlin"),
        "js" | "mjs" | "cjs" => Some("javascript"),
        _ => None,
    }
}

/// What a case's name must hold. The file's or its class's name is no part of that, and "" keeps all.
pub fn wanted_by(test: &Test) -> String {
    let file = test.suite.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let only = test.only.as_deref().unwrap_or_default().replace("::", ".");
    let class = file.strip_suffix(".java").or(file.strip_suffix(".kt")).unwrap_or(file);
    match only.strip_prefix(class).filter(|rest| rest.is_empty() || rest.starts_with(['.', '#'])) {
        Some(rest) => rest.get(1..).unwrap_or_default().to_owned(),
        None => only,
    }
}

/// Which of one file's cases students may not see.
pub struct Secrecy {
    hidden: Vec<String>,
    visible: Vec<String>,
}

impl Secrecy {
    pub fn of(spec: &Spec, suite: &str) -> Self {
        let wanted = |is_hidden: bool| {
            let own = spec
                .tests
                .iter()
                .filter(|test| test.suite.as_deref() == Some(suite) && test.catches.is_empty());
            own.filter(|test| {
                spec.rules.get(&test.rule).is_some_and(|rule| rule.hidden == is_hidden)
            })
            .map(wanted_by)
            .collect()
        };
        Self { hidden: wanted(true), visible: wanted(false) }
    }

    /// A hidden rule without `only` hides whatever no visible one asks for.
    pub fn hides(&self, case: &str) -> bool {
        self.hidden.iter().any(|only| match only.is_empty() {
            true => !self.visible.iter().any(|only| case.contains(only)),
            false => case.contains(only),
        })
    }

    /// The hidden tests, and the helpers that only they use. `Err` holds an `only` that names no
    /// whole test, whose cases therefore cannot be taken out of the text.
    pub fn parts_in(&self, suite: &Suite) -> std::result::Result<Vec<TestPart>, &str> {
        let all = syntax::test_parts(suite.language, &suite.text);
        let names_one = |only: &String| {
            all.iter().any(|part| part.role != Role::Helper && part.name.contains(only))
        };
        let mut unnamed = self
            .hidden
            .iter()
            .chain(self.visible.iter().filter(|_| self.hidden.contains(&String::new())));
        if let Some(only) = unnamed.find(|only| !only.is_empty() && !names_one(only)) {
            return Err(only);
        }
        let is_hidden = |part: &TestPart| {
            let inside = |test: &&TestPart| {
                test.role == Role::Test && part.range.contains(&test.range.start)
            };
            let mut tests = all.iter().filter(inside).peekable();
            let is_named =
                self.hidden.iter().any(|only| !only.is_empty() && part.name.contains(only));
            part.role != Role::Helper
                && (is_named
                    || (tests.peek().is_some() && tests.all(|test| self.hides(&test.name))))
        };
        let (mut gone, mut others): (Vec<TestPart>, Vec<TestPart>) =
            all.iter().cloned().partition(is_hidden);
        loop {
            let is_theirs = |helper: &mut TestPart| {
                let words = lazy_regex::regex!(r"\w+").find_iter(&suite.text);
                let uses = words.filter(|word| {
                    word.as_str() == helper.name && !helper.range.contains(&word.start())
                });
                let mut uses = uses.peekable();
                helper.role == Role::Helper
                    && uses.peek().is_some()
                    && uses.all(|word| gone.iter().any(|part| part.range.contains(&word.start())))
            };
            let more: Vec<TestPart> = others.extract_if(.., is_theirs).collect();
            if more.is_empty() {
                return Ok(gone);
            }
            gone.extend(more);
        }
    }
}

pub(super) fn gather(
    spec: &mut Spec,
    tree: &Node,
    mistakes: &mut Mistakes,
    hash: &mut Fingerprint,
    private: &mut Vec<PathBuf>,
) -> Suites {
    let mut suites = Suites::default();
    for (index, test) in spec.tests.iter().enumerate() {
        let Some(node) = tree.get("test").and_then(|tests| tests.get(&index.to_string())) else {
            continue;
        };
        let place = |key: &str| node.get(key).map_or(&node.place, |it| &it.key_place).clone();
        let folder = |key: &str| mistakes.folder_of(&place(key));
        let (beside, mut problems) =
            ([folder("suite"), folder("catches")], problems(spec, test, node));
        for name in test.catches.iter() {
            match wrong_solution(&beside[1], name, hash) {
                Ok(path) => private.push(suites.wrong.entry(name.clone()).or_insert(path).clone()),
                Err(error) => problems.push(("catches", error.to_string())),
            }
        }
        if let Some(name) =
            test.suite.as_ref().filter(|_| test.catches.is_empty() && problems.is_empty())
        {
            let known = suites.files.get(name).cloned();
            match known.map_or_else(|| read(spec, &beside[0], name, hash, private), Ok) {
                Ok(suite) => {
                    problems.extend(unknown_word(test, &suite).map(|problem| ("only", problem)));
                    if lazy_regex::regex_is_match!(r"(?m)^import org\.junit\.Test\b", &suite.text) {
                        problems.push(("suite", format!("{name} is written for JUnit 4; a suite needs JUnit 5, with org.junit.jupiter.api.Test")));
                    }
                    suites.files.insert(name.clone(), suite);
                }
                Err(error) => problems.push(("suite", error.to_string())),
            }
        }
        problems.into_iter().for_each(|(key, problem)| mistakes.add(place(key), problem));
    }
    let listed =
        tree.get("submission").and_then(|settings| settings.get("classpath")).map(Node::children);
    supply_frameworks(
        spec,
        &suites,
        listed.iter().flatten().filter_map(|jar| jar.as_str()).collect(),
    );
    suites
}

/// Each with the key at which to show it.
fn problems(spec: &Spec, test: &Test, node: &Node) -> Vec<(&'static str, String)> {
    const OF_A_PROGRAM: [&str; 20] = [
        "code",
        "uses",
        "avoids",
        "within",
        "dialogue",
        "input",
        "output",
        "args",
        "writes",
        "exit",
        "ends",
        "raises",
        "refuses",
        "waits",
        "send",
        "keep-sending",
        "compare",
        "tolerance",
        "checker",
        "never",
    ];
    let given =
        |keys: &'static [&'static str]| keys.iter().copied().filter(|key| node.get(key).is_some());
    let Some(name) = &test.suite else {
        return given(&["only", "catches"])
            .map(|key| (key, format!("`{key}` needs a `suite`")))
            .collect();
    };
    let is_hidden = spec.hides(&test.rule);
    let is_given_out = test.catches.is_empty() && Path::new(name).starts_with(PROVIDED);
    let own = [
        (
            language_of(name).is_none(),
            "suite",
            "a suite is one file that ends in .py, .java, .kt, .js, .mjs or .cjs",
        ),
        (!stays_within(name), "suite", "the suite must lie within the assignment's folder"),
        (
            is_hidden && is_given_out,
            "suite",
            "every student gets what is in provided/, so a hidden rule's suite cannot lie there",
        ),
        (
            !test.catches.is_empty() && spec.model.is_none(),
            "catches",
            "the student's tests must pass on the model, so name a `model` at the top",
        ),
        (
            !test.catches.is_empty() && test.only.is_some(),
            "only",
            "with `catches` the tests are the student's, and all of them run",
        ),
    ];
    let own = own
        .into_iter()
        .filter(|(is_wrong, ..)| *is_wrong)
        .map(|(_, key, problem)| (key, problem.to_owned()));
    let foreign = given(&OF_A_PROGRAM)
        .map(|key| (key, format!("`{key}` goes with no `suite`; give it a test of its own")));
    own.chain(foreign).collect()
}

/// A case's name is made of the file's own words, apart from numbers that count its parameters.
fn unknown_word(test: &Test, suite: &Suite) -> Option<String> {
    let only = wanted_by(test);
    let mut words = only.split(|letter: char| !letter.is_alphabetic());
    let word = words.find(|word| !suite.text.contains(word))?;
    Some(format!("no test of {} has `{word}` in its name", suite.name))
}

fn read(
    spec: &Spec,
    folder: &Path,
    name: &str,
    hash: &mut Fingerprint,
    private: &mut Vec<PathBuf>,
) -> Result<Suite> {
    let path = dunce::canonicalize(folder.join(name)).reading_given(&folder.join(name))?;
    let text = decode(&std::fs::read(&path).reading_given(&path)?).text.replace("\r\n", "\n");
    hash.add(&text);
    let name = name.trim_start_matches("./");
    let language = language_of(name).unwrap_or_default();
    if let Some(name) = name.strip_prefix(&format!("{PROVIDED}/")) {
        return Ok(Suite { name: name.to_owned(), language, text, support: Vec::new() });
    }
    let mut support = Vec::new();
    match name.rsplit_once('/') {
        Some((within, _)) => {
            let files = files_in(&path.with_file_name(""), hash)?.into_iter();
            support
                .extend(files.map(|file| File { name: format!("{within}/{}", file.name), ..file }));
            private.extend(path.parent().map(Path::to_owned));
        }
        None => private.push(path.clone()),
    }
    let conftest = folder.join("conftest.py");
    if let Ok(found) =
        conftest.metadata().and_then(|found| hash.add_contents(&conftest).map(|_| found))
    {
        private.extend(dunce::canonicalize(&conftest));
        support.push(File { name: "conftest.py".to_owned(), path: conftest, bytes: found.len() });
    }
    let named = spec
        .tests
        .iter()
        .flat_map(|test| test.suite.iter().chain(test.catches.iter()))
        .chain(&spec.model);
    let named: Vec<&str> = named.map(|name| name.trim_start_matches("./")).collect();
    let is_named = |file: &File| {
        named.iter().any(|name| {
            Path::new(&file.name).starts_with(name)
                || Path::new(&file.name).with_extension("") == Path::new(name)
        })
    };
    support.retain(|file| !is_named(file) && !file.name.ends_with(".toml"));
    Ok(Suite { name: name.to_owned(), language, text, support })
}

/// A folder, or a file whose ending may be left out.
fn wrong_solution(folder: &Path, name: &str, hash: &mut Fingerprint) -> Result<PathBuf> {
    if !stays_within(name) || Path::new(name).starts_with(PROVIDED) {
        return Err(Error::usage(format!(
            "`{name}` must lie within the assignment's folder, and not in provided/"
        )));
    }
    let ways = ["", ".py", ".java", ".kt", ".js", ".mjs", ".cjs"]
        .map(|ending| folder.join(format!("{name}{ending}")));
    hashed(ways.iter().find(|path| path.exists()).unwrap_or(&ways[0]), hash)
}

fn supply_frameworks(spec: &mut Spec, suites: &Suites, classpath: Vec<&str>) {
    let names = || spec.tests.iter().filter_map(|test| test.suite.as_ref());
    let is_for_pytest = |name: &String| {
        language_of(name) == Some("python")
            && suites.files.get(name).is_none_or(|suite| syntax::needs_pytest(&suite.text))
    };
    let (pytest, junit) = (
        names().any(is_for_pytest),
        names().any(|name| matches!(language_of(name), Some("java" | "kotlin"))),
    );
    let libraries = &mut spec.libraries;
    if pytest
        && !libraries
            .pip
            .iter()
            .any(|name| name.split(['=', '<', '>', '~']).next() == Some("pytest"))
    {
        libraries.pip.push(PYTEST.to_owned());
    }
    let launches = |jar: &str| {
        jar.contains("junit-platform-console-standalone") || jar.contains("junit-platform-launcher")
    };
    if junit && !libraries.jars.iter().map(String::as_str).chain(classpath).any(launches) {
        libraries.jars.push(JUNIT.to_owned());
    }
}
