//! Copies of a solution, which can then be changed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::assignment::Assignment;
use crate::base::disk::encoding::decode;
use crate::base::disk::listing::File;
use crate::base::error::{Context, Result};
use crate::grader::{Grader, Request};
use crate::submission::is_provided;

/// The solution's files, less those that the assignment provides.
pub fn own_files(grader: &Grader, assignment: &Assignment, solution: &Path) -> Result<Vec<File>> {
    let request = Request { alone: true, ..Request::at(solution) };
    let mut files = grader.open(assignment, &request)?.files;
    files.retain(|file| !is_provided(file, assignment));
    Ok(files)
}

pub fn copy_solution(
    grader: &Grader,
    assignment: &Assignment,
    solution: &Path,
    to: &Path,
) -> Result<Vec<PathBuf>> {
    let copy = |file: &File| {
        let copy = to.join(&file.name);
        crate::base::disk::write_atomically(
            &copy,
            &fs::read(&file.path).reading_given(&file.path)?,
        )?;
        Ok(copy)
    };
    own_files(grader, assignment, solution)?.iter().map(copy).collect()
}

pub fn text_of(path: &Path) -> Option<String> {
    Some(decode(&fs::read(path).ok()?).if_whole()?.text.replace("\r\n", "\n"))
}
