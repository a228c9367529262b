//! Turns folders of TOML into a checked model of a homework.
//!
//! Every file becomes a tree with source positions. The defaults, the assignments that are
//! extended, the assignment and an override are merged in that order, and the result is checked.

mod chain;
mod check;
mod check_test_tables;
mod code;
mod datum;
mod fill;
mod layers;
mod materials;
mod mistake;
pub mod model;
mod other_files;
mod pasted;
mod script;
mod shape;
mod suites;
mod tree;

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};

pub use code::{Code, CodeLine, WantedValue};
pub use datum::{Datum, Leeway};
pub use fill::{Fill, quoted, unmasked};
pub use layers::{
    LARGEST_FILE, MAIN_FILE, built_in_files, built_in_names, is_built_in, toml_files,
};
pub use materials::PROVIDED;
use mistake::{Mistakes, TomlPlace};
pub use other_files::{Problems, read_checked, read_checked_with};
pub use pasted::{END_OF_INPUT, Pasted};
pub use script::{Expr, Pattern, ScriptError, Template, Variables, render_text};
pub use suites::{JUNIT, Secrecy, Suite, language_of, wanted_by};

use crate::base::disk::listing::File;
use crate::base::error::{Context, Error, Result};
use crate::base::language::Text;

pub struct Assignment {
    spec: model::Spec,
    /// Changes with anything that could change a verdict, but not with how a file was saved.
    pub hash: String,
    /// It is one of ours, and no file overrides it.
    pub is_built_in: bool,
    /// The folders and files that it was read from, which a submission must not see.
    pub private: Vec<PathBuf>,
    /// Absolute paths of the libraries named in `submission.classpath`.
    pub classpath: Vec<PathBuf>,
    /// The model solution's file or folder.
    pub model_path: Option<PathBuf>,
    /// What is put beside every submission.
    pub provided: Vec<File>,
    pub suites: suites::Suites,
    /// The checkers and files that tests name, by their names as written.
    pub attached: HashMap<String, PathBuf>,
    /// The assignment's own folder, unless it is built in.
    pub folder: Option<PathBuf>,
    /// The name and the override that it was loaded by.
    given: (Option<String>, Option<PathBuf>),
    sources: Mistakes,
    /// Everything that was written, merged, as JSON.
    merged: String,
    script_places: HashMap<String, TomlPlace>,
}

impl Deref for Assignment {
    type Target = model::Spec;

    fn deref(&self) -> &model::Spec {
        &self.spec
    }
}

impl Assignment {
    /// `name` is a built-in assignment, a folder or a file.
    pub fn load(name: &str, override_file: Option<&Path>) -> Result<Self> {
        Self::read((Some(name.to_owned()), override_file.map(Path::to_owned)), None)
    }

    /// One that demands nothing, for running a program that has no assignment yet.
    pub fn blank() -> Result<Self> {
        Self::read((None, None), Some("rule.runs = {}\ntest = [{ rule = 'runs', output = '...' }]"))
    }

    /// The same assignment with one more override.
    pub fn with(&self, toml: &str) -> Result<Self> {
        Self::read(self.given.clone(), Some(toml))
    }

    fn read(given: (Option<String>, Option<PathBuf>), last: Option<&str>) -> Result<Self> {
        let layers::Layers { mut tree, mut mistakes, mut private, folders, unparsed } =
            layers::gather(given.0.as_deref(), given.1.as_deref(), last)?;
        // A file that does not parse would make every name that it defines look unknown.
        if unparsed {
            return Err(mistakes.into_error());
        }
        layers::expand_likes(&mut tree, &mut mistakes);
        let is_built_in = private.is_empty();
        // A test loads the built-in files as folders, with every check, so that each run need not.
        let is_trusted = is_built_in && last.is_none();
        let marked = match is_trusted {
            true => Vec::new(),
            false => shape::check(&mut tree, &schemars::schema_for!(model::Spec), &mut mistakes),
        };
        let json = tree.to_json();
        let mut hash = crate::base::disk::Fingerprint::default();
        let merged = json.to_string();
        // One more extension must not have a whole class graded again.
        let mut judged = json.clone();
        judged.as_object_mut().map(|top| top.shift_remove("late"));
        hash.add(judged.to_string());
        let mut spec: model::Spec = match serde_json::from_value(json) {
            Ok(spec) => spec,
            Err(error) => {
                mistakes.add(tree.place.clone(), error.to_string());
                return Err(mistakes.into_error());
            }
        };
        spec.complete();
        if !is_trusted {
            check::check(&spec, &tree, &marked, &mut mistakes);
            check_test_tables::check(&spec, &tree, &mut mistakes);
        }
        let classpath = materials::classpath(&tree, &mut mistakes, &mut hash);
        let model_path = materials::model(&tree, &mut mistakes, &mut hash);
        let attached = materials::attached(&tree, &mut mistakes, &mut hash);
        private.extend(attached.values().cloned());
        let suites = suites::gather(&mut spec, &tree, &mut mistakes, &mut hash, &mut private);
        let provided = materials::provided(&folders, &mut hash)?;
        // Around an assignment of one file, only what belongs to it is kept from programs.
        let beside =
            folders.iter().flat_map(|folder| [PROVIDED, "verify"].map(|name| folder.join(name)));
        private.extend(beside.filter(|folder| folder.is_dir()).chain(model_path.clone()));
        if !mistakes.is_empty() {
            return Err(mistakes.into_error());
        }
        let script_places = marked.into_iter().map(|found| (found.text, found.place)).collect();
        Ok(Self {
            spec,
            hash: hash.hex(),
            is_built_in,
            private,
            classpath,
            model_path,
            provided,
            attached,
            suites,
            folder: folders.into_iter().next(),
            given,
            sources: mistakes,
            merged,
            script_places,
        })
    }

    /// Everything that was written, merged so that it extends nothing, less what is the default anyway.
    pub fn written(&self) -> Result<serde_json::Map<String, serde_json::Value>> {
        let defaults = layers::gather(None, None, None)?.tree.to_json();
        let mut merged: serde_json::Map<_, _> =
            serde_json::from_str(&self.merged).doing("read the assignment")?;
        merged.retain(|key, value| defaults.get(key) != Some(value));
        Ok(merged)
    }

    /// Whether the language's `hello` was written for the commands that build and run it here.
    pub fn has_a_fitting_hello(&self, language: &str) -> Result<bool> {
        let defaults = layers::gather(None, None, None)?.tree.to_json();
        let merged: serde_json::Value =
            serde_json::from_str(&self.merged).doing("read the assignment")?;
        let is_usual =
            |key: &str| defaults["toolchain"][language][key] == merged["toolchain"][language][key];
        Ok(!is_usual("hello") || (is_usual("build") && is_usual("run")))
    }

    /// The files beside the assignment that a test puts beside the program, by their names there.
    pub fn copies_for(&self, test: &model::Test) -> Vec<(String, PathBuf)> {
        test.files
            .iter()
            .filter_map(|(name, given)| Some((name.clone(), self.file_of(given)?)))
            .collect()
    }

    pub fn file_of(&self, given: &model::Given) -> Option<PathBuf> {
        match given {
            model::Given::Beside(beside) => self.attached.get(&beside.file).cloned(),
            model::Given::Text(_) => None,
        }
    }

    /// An expression that fails during play is the assignment's mistake, never the student's.
    pub fn blame(&self, error: ScriptError) -> Error {
        let mut mistakes = self.sources.clone();
        match self.script_places.get(&error.source) {
            Some(place) => mistakes.add(place.clone(), error.problem),
            None => {
                return Error::Assignment(format!("error: `{}`: {}", error.source, error.problem));
            }
        }
        mistakes.into_error()
    }

    /// Fills in a text that may hold `{{ expressions }}`, in each of its languages.
    pub fn say(&self, text: &Text, variables: &Variables) -> Result<Text> {
        render_text(text, variables).map_err(|error| self.blame(error))
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn from_text(text: &str) -> Result<Assignment> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(MAIN_FILE), text).unwrap();
        Assignment::load(folder.path().to_str().unwrap(), None)
    }

    #[test]
    fn every_built_in_assignment_passes_the_checks_that_a_folder_gets() {
        assert_eq!(
            built_in_names(),
            ["baseball", "baseball-menu", "baseball-precourse", "factorial"]
        );
        for name in built_in_names() {
            let folder = format!("{}/scenarios/{name}", env!("CARGO_MANIFEST_DIR"));
            let hash = |name: &str| {
                Assignment::load(name, None)
                    .map(|loaded| loaded.hash)
                    .map_err(|error| error.to_string())
            };
            assert_eq!(hash(&folder), Ok(hash(name).unwrap()));
        }
    }

    #[test]
    fn the_built_in_toolchains_pass_the_checks_that_a_folder_gets() {
        let toolchains = include_str!("toolchains.toml");
        let text = format!("extends = 'factorial'\n{toolchains}");
        assert_eq!(from_text(&text).err().map(|error| error.to_string()), None);
        assert!(from_text(&text.replace("'^MemoryError'", "'(unclosed'")).is_err());
    }

    #[test]
    fn no_built_in_assignment_lets_nodes_own_timer_pass_for_a_sleep() {
        for name in built_in_names() {
            let run = &Assignment::load(name, None).unwrap().spec.toolchains["javascript"].run;
            assert_eq!(run[..2], ["{node}", "--no-memory-reducer"], "{name}");
        }
    }

    const KEYS: &str = "(rule|move|message|start|sample|function|learn|limits|values|aside)\
        (\\.(win|a|score|secret|outcome))?\\.(rule|send|expect|points|means|to|like|repeat|set|steps|seconds)";
    const VALUES: &str = r#""(win|a|\{\{|\(|한)?"|-?[0-9]{1,20}|nan|inf|true|\[\]|\{\}|\[\{ a = \{ b = 1 \} \}\]|\["a", 1\]|1979-05-27"#;

    proptest! {
        #![proptest_config(crate::seeded(150))]

        #[test]
        fn any_text_loads_or_is_refused_as_a_faulty_assignment(text in "\\PC{0,60}(\n\\PC{0,30}){0,3}") {
            prop_assert!(matches!(from_text(&text), Ok(_) | Err(Error::Assignment(_))));
        }

        #[test]
        fn any_change_to_a_built_in_loads_or_points_at_a_line(
            pairs in proptest::collection::vec((KEYS, VALUES), 1..4)
        ) {
            let lines: String = pairs.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
            match from_text(&format!("extends = \"baseball\"\n{lines}")) {
                Ok(assignment) => prop_assert!(assignment.rules.contains_key("banner")),
                Err(error) => prop_assert!(error.to_string().contains(".toml:"), "{error}"),
            }
        }
    }
}
