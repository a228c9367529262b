//! The files in an assignment's verify folder: model solutions, and small edits to them.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::FOLDER;
use crate::assignment::{Assignment, read_checked, toml_files};
use crate::base::error::{Error, Result};

/// Right programs and known mistakes. Any of these keys may stand in any TOML file of the folder.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "homeplate verify data")]
pub struct Proof {
    /// The version of the file format.
    #[schemars(range(min = 1, max = 1))]
    format: Option<u32>,
    /// Programs that must pass as they are.
    #[serde(rename = "solution")]
    solutions: IndexMap<String, Solution>,
    /// Changes that must fail the listed rules, and no others.
    #[serde(rename = "mistake")]
    mistakes: Vec<Change>,
    /// Changes that must still pass.
    #[serde(rename = "variation")]
    variations: Vec<Change>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Solution {
    /// A file or a folder, relative to the verify folder.
    path: String,
    /// The rules that do not apply to it, and the optional ones that it does not attempt.
    #[serde(default)]
    skips: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Change {
    name: String,
    /// The solution to change; the first, if not given. The assignment's model is the last, as `model`.
    solution: Option<String>,
    /// Made in order. Each `old` must stand exactly once in the solution.
    edits: Vec<Edit>,
    /// The rules that must fail.
    #[serde(default)]
    fails: Vec<String>,
    /// The points that a mistake must cost.
    loses: Option<f64>,
    /// The rules that must be skipped; the solution's, if not given.
    skips: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    old: String,
    new: String,
}

/// One program to grade, and what must come of it.
pub struct Specimen {
    pub name: String,
    pub solution: PathBuf,
    pub edits: Vec<(String, String)>,
    pub fails: Vec<String>,
    pub loses: Option<f64>,
    pub skips: Vec<String>,
}

impl Specimen {
    pub fn all_of(assignment: &Assignment) -> Result<Vec<Self>> {
        let folder = assignment.folder.as_ref().map(|folder| folder.join(FOLDER)).ok_or_else(|| {
            let name = &assignment.name;
            Error::usage(format!("solutions are not built in; give the assignment's folder, such as ./{name}, or scenarios/{name} in homeplate's source"))
        })?;
        let files = if folder.is_dir() { toml_files(&folder)? } else { Vec::new() };
        if files.is_empty() && assignment.model_path.is_none() {
            return Err(Error::usage(format!(
                "{} holds no TOML file that lists a [solution.NAME], and the assignment names no `model`",
                folder.display()
            )));
        }
        let mut proof = if files.is_empty() { Proof::default() } else { read_checked(&files)? };
        let is_listed = |model: &&PathBuf| {
            proof
                .solutions
                .values()
                .any(|one| dunce::canonicalize(folder.join(&one.path)).ok().as_ref() == Some(model))
        };
        if let Some(model) = assignment.model_path.as_ref().filter(|model| !is_listed(model)) {
            let path = model.to_string_lossy().into_owned();
            proof
                .solutions
                .entry("model".to_owned())
                .or_insert(Solution { path, skips: Vec::new() });
        }
        let mut problems = Vec::new();
        let as_written = |(name, solution): (&String, &Solution)| Self {
            name: format!("solution: {name}"),
            solution: folder.join(&solution.path),
            edits: Vec::new(),
            fails: Vec::new(),
            loses: None,
            skips: solution.skips.clone(),
        };
        let mut cases: Vec<Self> = proof.solutions.iter().map(as_written).collect();
        let changes = proof
            .variations
            .iter()
            .map(|change| (change, false))
            .chain(proof.mistakes.iter().map(|change| (change, true)));
        for (change, is_a_mistake) in changes {
            let name = &change.name;
            if change.fails.is_empty() == is_a_mistake {
                problems.push(format!("\"{name}\": a mistake lists the rules that it `fails`, and a variation lists none"));
            }
            match change
                .solution
                .as_ref()
                .map_or(proof.solutions.first(), |wanted| proof.solutions.get_key_value(wanted))
            {
                Some(solution) => cases.push(Self {
                    name: name.clone(),
                    edits: change
                        .edits
                        .iter()
                        .map(|edit| (edit.old.clone(), edit.new.clone()))
                        .collect(),
                    fails: change.fails.clone(),
                    loses: change.loses,
                    skips: change.skips.clone().unwrap_or_else(|| solution.1.skips.clone()),
                    ..as_written(solution)
                }),
                None => problems.push(format!(
                    "\"{name}\": there is no [solution.{}]",
                    change.solution.as_deref().unwrap_or("NAME")
                )),
            }
        }
        for case in &cases {
            let unknown = case.fails.iter().chain(&case.skips).filter(|id| !assignment.grades(id));
            problems.extend(unknown.map(|id| format!("\"{}\": unknown rule `{id}`", case.name)));
        }
        let located =
            problems.iter().map(|problem| format!("error: in {}, {problem}", folder.display()));
        if problems.is_empty() {
            Ok(cases)
        } else {
            Err(Error::Assignment(located.collect::<Vec<_>>().join("\n")))
        }
    }
}
