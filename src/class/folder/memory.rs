//! What a results folder remembers of the commands that wrote it, so that a shorter one changes no
//! grade. Paths lead from the folder, so that a course's files can be moved together.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::store;
use crate::assignment::is_built_in;
use crate::base::disk::{self, Fingerprint};
use crate::base::error::{Context, Error, Result};
use crate::class::sheets::roster::WrittenTime;

const FILE: &str = "memory.json";
const COPIES: &str = "sheets";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub assignment: String,
    pub roster: Option<Kept>,
    pub gradebook: Option<Kept>,
    /// The gradebook's column, if one was named.
    pub column: Option<String>,
    pub scale: bool,
    /// By the submission's id.
    pub times: BTreeMap<String, Times>,
    /// Every sheet and marks file that was ever given. They are no submissions, wherever they lie.
    pub own_files: BTreeSet<String>,
    pub origin: Option<Whereabouts>,
}

/// A sheet as it was when it was given.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub given_as: String,
    copy: String,
}

/// When a submission was handed in, as the sheets said.
#[derive(Clone, Serialize, Deserialize)]
pub struct Times {
    pub submission_hash: String,
    pub written: Vec<WrittenTime>,
}

/// Where `grade` found the work, for playing a student's program.
#[derive(Clone, Serialize, Deserialize)]
pub struct Whereabouts {
    pub download: String,
    /// The homework's folder in each submission, if those are a term's repositories.
    #[serde(default)]
    pub within: Option<String>,
    /// One, or one for each exercise.
    #[serde(default)]
    pub assignments: Vec<AssignmentAt>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AssignmentAt {
    /// The exercise's folder, in a homework that has several.
    pub part: String,
    /// A path, or the name of a built-in one.
    pub assignment: String,
    is_built_in: bool,
    pub overrides: Option<String>,
}

impl Whereabouts {
    /// With each path as `moved` writes it.
    pub fn moved(mut self, moved: impl Fn(&Path) -> String) -> Self {
        let of_assignments = self.assignments.iter_mut().flat_map(|it| {
            Some(&mut it.assignment)
                .filter(|_| !it.is_built_in)
                .into_iter()
                .chain(&mut it.overrides)
        });
        of_assignments.chain([&mut self.download]).for_each(|path| *path = moved(path.as_ref()));
        self
    }
}

impl AssignmentAt {
    /// `named` is as `--assignment` takes it.
    pub fn new(part: &str, named: &str, overrides: Option<&Path>) -> Self {
        Self {
            part: part.to_owned(),
            assignment: named.to_owned(),
            is_built_in: is_built_in(named),
            overrides: overrides.map(|folder| folder.to_string_lossy().into_owned()),
        }
    }

    /// What the exercise calls a file of the homework. `None` if that is another exercise's.
    pub fn own_name<'a>(&self, file: &'a str) -> Option<&'a str> {
        match self.part.as_str() {
            "" => Some(file),
            part => file.strip_prefix(part)?.strip_prefix('/'),
        }
    }
}

impl Memory {
    /// `None` for a folder that is new, or that an earlier release wrote.
    pub fn read(out: &Path) -> Result<Option<Self>> {
        let path = out.join(store::FOLDER).join(FILE);
        let bytes = match fs::read(&path) {
            Err(error)
                if [io::ErrorKind::NotFound, io::ErrorKind::NotADirectory]
                    .contains(&error.kind()) =>
            {
                return Ok(None);
            }
            other => other.reading_given(&path)?,
        };
        serde_json::from_slice(&bytes).map_err(|error| {
            Error::usage(format!(
                "{} cannot be read ({error}); delete it, and give the roster and the gradebook again",
                path.display()
            ))
        })
    }

    /// The instructor's own files and folders, which are no submissions and which none may read.
    pub fn own_paths(&self, out: &Path) -> Vec<PathBuf> {
        let out = resolved(out);
        self.own_files.iter().map(|file| resolved(&out.join(file))).chain([out.clone()]).collect()
    }

    /// `fresh` are the sheets that the folder does not hold yet, with their bytes.
    pub fn write(&self, out: &Path, fresh: &[(Kept, Vec<u8>)]) -> Result<()> {
        let store = out.join(store::FOLDER);
        for (kept, bytes) in fresh {
            disk::write_atomically(&kept.path(out), bytes)?;
        }
        disk::write_json(&store.join(FILE), self)?;
        let in_use: Vec<PathBuf> =
            self.roster.iter().chain(&self.gradebook).map(|kept| kept.path(out)).collect();
        let copies = fs::read_dir(store.join(COPIES)).into_iter().flatten().flatten();
        for old in copies.map(|entry| entry.path()).filter(|path| !in_use.contains(path)) {
            let _ = fs::remove_file(old);
        }
        Ok(())
    }
}

impl Kept {
    /// A copy's name follows its contents, so that a kill cannot pair it with another's settings.
    pub fn of(out: &Path, file: &Path, bytes: &[u8]) -> Self {
        let ending = file.extension().and_then(|ending| ending.to_str()).unwrap_or("csv");
        let copy = format!("{}.{ending}", &Fingerprint::default().add(bytes).hex()[..12]);
        Self { given_as: way_from(out, file), copy }
    }

    pub fn path(&self, out: &Path) -> PathBuf {
        out.join(store::FOLDER)
            .join(COPIES)
            .join(Path::new(&self.copy).file_name().unwrap_or_default())
    }
}

/// Without links, as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = path.ancestors().find_map(|part| {
        let rest = path.strip_prefix(part).ok()?;
        Some(dunce::canonicalize(part).ok()?.components().chain(rest.components()).collect())
    });
    found.unwrap_or(path)
}

/// The path that leads from a folder to a file. Between drives it is absolute.
pub fn way_from(folder: &Path, to: &Path) -> String {
    let (folder, to) = (resolved(folder), resolved(to));
    let way = folder.ancestors().enumerate().find_map(|(up, shared)| {
        Some(PathBuf::from_iter(vec![".."; up]).join(to.strip_prefix(shared).ok()?))
    });
    way.unwrap_or(to).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
