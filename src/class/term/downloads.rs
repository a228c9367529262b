//! A term's hand-ins: a download for each homework, or else one that holds the students' repositories.

use std::path::{Path, PathBuf};

use crate::assignment::MAIN_FILE;
use crate::base::error::{Context, Error, Result};
use crate::class::download::Download;
use crate::class::download::shelves::Shelves;
use crate::report::Layout;
use crate::report::class::summary;

/// The endings of a homework's own sheets.
pub const SHEETS: [&str; 3] = ["csv", "xlsx", "ods"];

pub struct TermDownloads {
    path: PathBuf,
    layout: Option<Layout>,
    /// The instructor's own files and folders, which are no submissions and which none may read.
    pub own: Vec<PathBuf>,
    repositories: Option<Shelves>,
}

/// What was handed in for one homework.
pub struct HomeworkDownloads {
    pub path: PathBuf,
    /// One for each exercise.
    pub parts: Vec<Download>,
    pub warning: Option<String>,
    _unpacked: Option<Shelves>,
}

pub fn file_named(folder: &Path, key: &str, endings: &[&str]) -> Option<PathBuf> {
    endings.iter().map(|ending| folder.join(format!("{key}.{ending}"))).find(|it| it.is_file())
}

impl TermDownloads {
    /// `keys` name the homeworks. Also returns what the instructor should know.
    pub fn open(
        path: &Path,
        layout: Option<Layout>,
        keys: &[&str],
        own: Vec<PathBuf>,
    ) -> Result<(Self, Vec<String>)> {
        dunce::canonicalize(path).reading_given(path)?;
        let all = Self { path: path.to_owned(), layout, own, repositories: None };
        if keys.iter().any(|key| all.may_have(key)) {
            return Ok((all, Vec::new()));
        }
        let download = Download::open(path, layout, &all.own)?;
        let shelves = Shelves::open(&download, keys)?;
        if !keys.iter().any(|key| shelves.has_work_in(key)) {
            return Err(Error::usage(format!(
                "{} holds no download that is named as a homework, and no student with such a folder. The course has these: {}",
                path.display(),
                keys.join(", ")
            )));
        }
        let left_out = summary::about_what_is_left_out(&download.left_out);
        let warnings = download.warning.clone().into_iter().chain(left_out).collect();
        Ok((Self { repositories: Some(shelves), ..all }, warnings))
    }

    pub fn are_repositories(&self) -> bool {
        self.repositories.is_some()
    }

    pub fn may_have(&self, key: &str) -> bool {
        self.are_repositories() || self.own_download(key).is_some()
    }

    fn own_download(&self, key: &str) -> Option<PathBuf> {
        let folder =
            Some(self.path.join(key)).filter(|it| it.is_dir() && !it.join(MAIN_FILE).exists());
        folder.or(file_named(&self.path, key, &["zip"]))
    }

    /// `parts` are the exercises' folders within the homework's, or else one empty name.
    pub fn of(&self, key: &str, parts: &[&str]) -> Result<HomeworkDownloads> {
        let path = self.own_download(key).unwrap_or(self.path.clone());
        if let Some(repositories) = &self.repositories {
            let folders: Vec<String> = parts.iter().map(|part| format!("{key}/{part}")).collect();
            let folders: Vec<&str> = folders.iter().map(|it| it.trim_end_matches('/')).collect();
            let parts = repositories.downloads(&folders);
            return Ok(HomeworkDownloads { path, parts, warning: None, _unpacked: None });
        }
        let download = Download::open(&path, self.layout, &self.own)?;
        let warning = download.warning.clone();
        if parts == [""] {
            return Ok(HomeworkDownloads { path, parts: vec![download], warning, _unpacked: None });
        }
        let shelves = Shelves::open(&download, parts)?;
        let mut parts = shelves.downloads(parts);
        parts[0].left_out.extend(download.left_out);
        Ok(HomeworkDownloads { path, parts, warning, _unpacked: Some(shelves) })
    }
}
