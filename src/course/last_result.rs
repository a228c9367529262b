//! The last result for each exercise, so that a check of a whole course runs only what has changed.
//! Looking one up reads no assignment: it only compares the sizes and dates of files.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::assignment::Assignment;
use crate::base::disk::{self, Fingerprint};
use crate::report::{Report, score_line};
use crate::submission::{is_clutter, is_library};

/// The first line of the file. The whole report follows it.
#[derive(Serialize, Deserialize)]
pub struct LastResult {
    pub line: String,
    pub passed: bool,
    /// All that it was made from.
    paths: Vec<PathBuf>,
    stamp: String,
}

/// A day's end forgets everything, as a compiler may have changed, and some answers follow the date.
fn stamp_of(paths: &[PathBuf]) -> String {
    let (mut stamp, now) =
        (Fingerprint::default(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default());
    stamp
        .add((now.as_secs() / 86_400).to_string())
        .add(std::env::var_os("PATH").unwrap_or_default().as_encoded_bytes());
    for path in paths {
        let mut entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
        while let Some(Ok(entry)) = entries.next() {
            let (name, is_a_folder) =
                (entry.file_name().to_string_lossy(), entry.file_type().is_dir());
            if is_a_folder && (is_clutter(&name) || is_library(&name)) {
                entries.skip_current_dir();
            }
            if !is_clutter(&name) && (!is_a_folder || is_library(&name)) {
                stamp.add_stamp(entry.path());
            }
        }
    }
    stamp.hex()
}

impl LastResult {
    /// `how` is all else that bears on the result.
    pub fn file_for(folder: &Path, how: &str) -> Option<PathBuf> {
        let mut key = Fingerprint::default();
        key.add(env!("HOMEPLATE_SOURCE_HASH")).add(folder.as_os_str().as_encoded_bytes()).add(how);
        disk::cached("exercises", &key)
    }

    /// With the report itself if that `is_wanted`.
    pub fn recall(
        file: &Path,
        is_wanted: impl Fn(&Self) -> bool,
    ) -> Option<(Self, Option<Report>)> {
        let (mut reader, mut line) =
            (BufReader::new(std::fs::File::open(file).ok()?), String::new());
        reader.read_line(&mut line).ok()?;
        let known =
            serde_json::from_str(&line).ok().filter(|it: &Self| it.stamp == stamp_of(&it.paths))?;
        let report =
            if is_wanted(&known) { Some(serde_json::from_reader(reader).ok()?) } else { None };
        Some((known, report))
    }

    /// Before the check, so that a save meanwhile is not taken for checked.
    pub fn begin(folder: &Path, assignment: &Assignment) -> Self {
        let paths: Vec<PathBuf> =
            [folder.to_owned()].into_iter().chain(assignment.private.clone()).collect();
        Self { line: String::new(), passed: false, stamp: stamp_of(&paths), paths }
    }

    /// What is unclear, or was never run, may hang on something that this machine gets later.
    pub fn finish(self, report: &Report, file: Option<&Path>) -> Self {
        let done = Self { line: score_line(report), passed: report.passed, ..self };
        let is_settled =
            report.passed || (report.runs > 0 && !report.rules.iter().any(|it| it.is_unclear()));
        if let (Some(file), Ok(first), Ok(rest)) = (
            file.filter(|_| is_settled),
            serde_json::to_string(&done),
            serde_json::to_string(report),
        ) {
            let _ = disk::write_atomically(file, format!("{first}\n{rest}").as_bytes());
        }
        done
    }
}
