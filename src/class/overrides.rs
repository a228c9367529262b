//! The folder of overrides, each of which changes the assignment for one submission.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::Download;
use super::directory::Directory;
use crate::assignment::Assignment;
use crate::base::disk::encoding::readable_name;
use crate::base::error::{Context, Error, Result};
use crate::report::{LeftOut, one_line};
use crate::submission::is_clutter;

#[derive(Default)]
pub struct Overrides {
    /// For a submission's id, the file's name and the assignment as it changes it.
    pub used: HashMap<String, (String, Assignment)>,
    pub left_out: Vec<LeftOut>,
}

impl Overrides {
    /// A folder that `is_given` anew may hold a mistyped id. A remembered one may name a student who has left.
    pub fn read(
        folder: &Path,
        is_given: bool,
        assignment: &str,
        download: &Download,
    ) -> Result<Self> {
        let directory = Directory::new(download.entries.iter().map(|entry| &entry.hand_in));
        let files = fs::read_dir(folder).reading_given(folder)?.map(|entry| Ok(entry?.path()));
        let mut files = files.collect::<std::io::Result<Vec<_>>>().reading_given(folder)?;
        files.sort();
        let mut overrides = Self::default();
        for file in files {
            let name = readable_name(file.file_name().unwrap_or_default());
            let is_a_leftover = is_clutter(&name) || name.starts_with(['.', '~']);
            if is_a_leftover || !name.to_lowercase().ends_with(".toml") || !file.is_file() {
                let reason = "an override is a file named ID.toml";
                overrides.left_out.push(LeftOut::new(
                    &file.to_string_lossy(),
                    reason,
                    !is_a_leftover,
                ));
                continue;
            }
            let refuse = |problem: String| Error::usage(format!("{}: {problem}", file.display()));
            let whose = match directory.only(&readable_name(file.file_stem().unwrap_or_default())) {
                Err(problem) if !is_given => {
                    overrides.left_out.push(LeftOut::new(&file.to_string_lossy(), &problem, true));
                    continue;
                }
                other => other.map_err(refuse)?,
            };
            let (id, changed) =
                (&download.entries[whose].hand_in.id, Assignment::load(assignment, Some(&file))?);
            if let Some((other, _)) = overrides.used.insert(id.clone(), (one_line(&name), changed))
            {
                return Err(refuse(format!("`{id}` already has the override {other}")));
            }
        }
        Ok(overrides)
    }
}
