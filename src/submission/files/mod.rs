//! The files of a submission: what counts, what is ignored, and its hash.

mod build_output;
pub mod misnamed;
pub mod provided;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::entry;
use crate::assignment::Assignment;
use crate::base::disk::Fingerprint;
use crate::base::disk::encoding::{composed, readable_name};
use crate::base::disk::listing::{self, Bounds, File, Listing, Refusal};
use crate::base::error::{Context, Error, Result};
use crate::base::language::text;

pub const BOUNDS: Bounds = Bounds { files: 5000, megabytes: 200, depth: 40 };

const CLUTTER: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vscode",
    ".vs",
    ".gradle",
    ".kotlin",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".ipynb_checkpoints",
    "__pycache__",
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
];
/// Packages that a program reads in place.
pub const LENT: &str = "node_modules";
const LIBRARIES: &[&str] = &[LENT, "venv", ".venv", "site-packages"];

/// What systems and editors leave lying about.
pub fn is_clutter(name: &str) -> bool {
    CLUTTER.contains(&name) || name.starts_with("._")
}

/// The files at or below a path, without those that come with an empty repository.
pub fn work_in(path: &Path) -> impl Iterator<Item = String> {
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let is_work = move |entry: &walkdir::DirEntry| {
        let name = name(entry);
        entry.depth() == 0
            || !(name.starts_with('.')
                || name.starts_with("readme")
                || is_clutter(&entry.file_name().to_string_lossy()))
    };
    let all =
        walkdir::WalkDir::new(path).follow_root_links(false).into_iter().filter_entry(is_work);
    all.flatten().filter(|entry| !entry.file_type().is_dir()).map(move |entry| name(&entry))
}

/// Folders of installed packages.
pub fn is_library(name: &str) -> bool {
    LIBRARIES.contains(&name)
}

#[derive(Clone, Default)]
pub struct Submission {
    /// The folder that the files' names are relative to.
    pub root: PathBuf,
    pub files: Vec<File>,
    /// Empty ones too, as a program may count on them.
    pub folders: Vec<String>,
    /// What lies in folders such as `out/`. A program gets it, but it is no part of the work.
    pub aside: Listing,
    pub links_left_out: Vec<String>,
    /// The file that was named instead of a folder.
    pub named_file: Option<String>,
    /// Each source's name as it was handed in, and the one that its toolchain needs.
    pub renamed: Vec<(String, String)>,
}

impl Submission {
    /// `wanted` names ignored folders that are needed after all. With `alone`, a file's
    /// neighbours belong to other students.
    pub fn open(
        path: &Path,
        assignment: &Assignment,
        private: &[PathBuf],
        wanted: &[String],
        alone: bool,
    ) -> Result<Self> {
        let mut submission = Self::as_handed_in(path, assignment, private, wanted, alone)?;
        let has_a_source = |one: &Self| misnamed::has_a_source(&one.files, assignment);
        if submission.named_file.is_none() && !has_a_source(&submission) {
            let wanted = [
                wanted,
                &build_output::NAMES.iter().map(|name| name.to_string()).collect::<Vec<_>>(),
            ]
            .concat();
            let whole = Self::as_handed_in(path, assignment, private, &wanted, alone).ok();
            let is_all = |whole: &Self| {
                has_a_source(whole)
                    || entry::candidates(&submission.files, assignment, None).is_empty()
            };
            submission = whole.filter(is_all).unwrap_or(submission);
        }
        submission.renamed = misnamed::mend(&mut submission.files, assignment);
        submission.named_file =
            submission.named_file.as_deref().map(|name| submission.now_called(name).to_owned());
        provided::add(&mut submission.files, assignment);
        submission
            .aside
            .files
            .retain(|file| submission.files.iter().all(|provided| provided.name != file.name));
        Ok(submission)
    }

    /// The instructor's own work, of which nothing is private.
    pub fn whole(path: &Path, assignment: &Assignment) -> Result<Self> {
        Self::open(path, assignment, &[], &[], false)
    }

    fn as_handed_in(
        path: &Path,
        assignment: &Assignment,
        private: &[PathBuf],
        wanted: &[String],
        alone: bool,
    ) -> Result<Self> {
        let root = dunce::canonicalize(path).reading_given(path)?;
        let refused = |refusal: Refusal| {
            let (path, why) = (path.display(), refusal.text());
            let (en, ko) = (
                why.get(crate::base::language::Lang::En),
                why.get(crate::base::language::Lang::Ko),
            );
            Error::Usage(text!(
                "{path} cannot be graded: {en}",
                "{path} 제출물은 채점할 수 없습니다: {ko}"
            ))
        };
        if root.is_dir() {
            let is_wanted = |name: &str| wanted.iter().any(|folder| folder == name);
            let is_ignored = |name: &str, path: &Path| {
                let ignored =
                    is_clutter(name) || is_library(name) || path.join("pyvenv.cfg").exists();
                (ignored && !is_wanted(name)) || private.iter().any(|other| other == path)
            };
            let is_build_output = |name: &str, path: &Path| {
                let inside_sources = || {
                    path.strip_prefix(&root).is_ok_and(|path| path.iter().any(|part| part == "src"))
                };
                build_output::NAMES.contains(&name)
                    && path.is_dir()
                    && !inside_sources()
                    && !is_wanted(name)
            };
            let skip =
                |name: &str, path: &Path| is_ignored(name, path) || is_build_output(name, path);
            let Listing { files, folders, links_left_out, .. } =
                listing::list(&root, BOUNDS, &skip).map_err(refused)?;
            let aside = build_output::data(&root, &folders, &is_ignored);
            return Ok(Self { root, files, folders, aside, links_left_out, ..Self::default() });
        }
        if !root.is_file() {
            return Err("it is neither a file nor a folder").reading_given(path);
        }
        let name = readable_name(root.file_name().unwrap_or_default());
        let folder = root.parent().unwrap_or(&root).to_owned();
        let mut listing = Listing::default();
        listing.add(name.clone(), root, BOUNDS).map_err(refused)?;
        if !alone {
            for used in used_neighbours(&listing.files[0], &folder, assignment)
                .into_iter()
                .filter(|used| !private.contains(&used.path))
            {
                listing.add(used.name, used.path, BOUNDS).map_err(refused)?;
            }
        }
        Ok(Self { root: folder, files: listing.files, named_file: Some(name), ..Self::default() })
    }

    fn now_called<'a>(&'a self, name: &'a str) -> &'a str {
        self.renamed.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new)
    }

    /// The name of the file that `--entry` means, given from the submission or from the caller's folder.
    pub fn find(&self, entry: &str) -> Result<&str> {
        let name = composed(&entry.replace('\\', "/"));
        let path = dunce::canonicalize(entry).ok();
        let by_name = self
            .files
            .iter()
            .find(|file| file.name == self.now_called(name.trim_start_matches("./")));
        let found =
            by_name.or_else(|| self.files.iter().find(|file| Some(&file.path) == path.as_ref()));
        found.map(|file| file.name.as_str()).ok_or_else(|| {
            Error::Usage(text!(
                "--entry {entry}: the submission has no such file",
                "--entry {entry}: 제출물에 그런 파일이 없습니다"
            ))
        })
    }

    pub fn hash(&self) -> Result<String> {
        let mut hash = Fingerprint::default();
        for file in &self.files {
            hash.add(&file.name).add_contents(&file.path).reading_given(&file.path)?;
        }
        let is_empty = |folder: &&String| {
            !self.files.iter().any(|file| Path::new(&file.name).starts_with(folder))
        };
        for folder in self.folders.iter().filter(is_empty).collect::<BTreeSet<_>>() {
            hash.add(folder);
        }
        Ok(hash.hex())
    }

    /// Changes with all that a check reads, which is more than the student's own work.
    pub fn state(&self) -> Result<String> {
        let mut hash = Fingerprint::default();
        hash.add(self.hash()?)
            .add(format!("{:?}", (&self.renamed, &self.links_left_out, &self.aside.folders)));
        for file in &self.aside.files {
            hash.add(&file.name).add_contents(&file.path).reading_given(&file.path)?;
        }
        let mut folders = Vec::from_iter(self.folders.iter().map(String::as_str).chain([""]));
        folders.sort_unstable();
        let lent = folders.into_iter().map(|folder| self.root.join(folder).join(LENT));
        let walks = lent
            .map(|packages| WalkDir::new(packages).follow_root_links(false).sort_by_file_name());
        for entry in walks.flatten().flatten() {
            let path = entry.path();
            hash.add(path.strip_prefix(&self.root).unwrap_or(path).as_os_str().as_encoded_bytes());
            // What cannot be read here cannot be read by the program either.
            let is_read = entry.file_type().is_file() && hash.add_contents(path).is_ok();
            hash.add(format!("{:?}", (!is_read).then(|| fs::read_link(path).ok())));
        }
        Ok(hash.hex())
    }
}

/// Only the sources that a single file uses come along, not whatever else lies beside it.
fn used_neighbours(file: &File, folder: &Path, assignment: &Assignment) -> Vec<File> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(BOUNDS.files);
    let neighbours: Vec<File> = entries
        .filter_map(|entry| {
            let found = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some(File {
                name: readable_name(&entry.file_name()),
                path: entry.path(),
                bytes: found.len(),
            })
        })
        .filter(|other| other.name != file.name && !is_clutter(&other.name))
        .collect();
    entry::used_by(file, &neighbours, assignment)
}
