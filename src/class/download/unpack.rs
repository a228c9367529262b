//! Opens one entry of a download as a submission. A student's own archives are opened only where no
//! program lies beside them, since beside one they are backups.

use std::fs;
use std::path::Path;

use super::archive::{self, Allowance, is_an_archive};
use super::content::Entry;
use crate::assignment::Assignment;
use crate::base::disk::listing::File;
use crate::base::disk::names::{extension, text_of};
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::class::Download;
use crate::grader::{Grader, Request};
use crate::submission::{self, Submission};

const DEEPEST_ARCHIVE: usize = 3;

pub fn archives<'a>(submission: &'a Submission, assignment: &Assignment) -> Vec<&'a File> {
    let is_theirs =
        |file: &&File| is_an_archive(&file.name) && !submission::is_provided(file, assignment);
    submission.files.iter().filter(is_theirs).collect()
}

/// The scratch folder holds the submission's files, if they had to be put together.
pub fn open(
    download: &Download,
    entry: &Entry,
    grader: &Grader,
    assignment: &Assignment,
) -> Result<(Submission, Option<Scratch>)> {
    entry.trouble.clone().map_or(Ok(()), Err)?;
    let open = |path: &Path| grader.open(assignment, &Request { alone: true, ..Request::at(path) });
    let hides_its_program = |opened: &Submission| {
        let own = opened.files.iter().filter(|file| !submission::is_provided(file, assignment));
        !archives(opened, assignment).is_empty()
            && !submission::has_a_source(&own.cloned().collect::<Vec<_>>(), assignment)
    };
    let in_place = download.path_of(entry).map(open).transpose()?;
    if let Some(opened) = in_place.filter(|opened| !hides_its_program(opened)) {
        return Ok((opened, None));
    }
    let (scratch, mut allowance) = (Scratch::new()?, Allowance::default());
    download.assemble(entry, scratch.path(), &mut allowance)?;
    restore_own_numbers(entry, scratch.path(), assignment)?;
    for depth in 0..=DEEPEST_ARCHIVE {
        let opened = open(scratch.path())?;
        if !hides_its_program(&opened) {
            return Ok((opened, Some(scratch)));
        }
        for file in archives(&opened, assignment).into_iter().filter(|_| depth < DEEPEST_ARCHIVE) {
            archive::unpack_all(&file.path, &file.path.with_extension("unzipped"), &mut allowance)?;
            let _ = fs::remove_file(&file.path);
        }
    }
    Err(Error::usage(format!(
        "its archives are nested more than {DEEPEST_ARCHIVE} deep, which is the limit"
    )))
}

/// Nothing tells Canvas's `-1` from one that the student wrote, so data gets both names. Two copies of
/// a source would clash, so it gets the longer one only if the assignment or a file beside it uses that.
fn restore_own_numbers(entry: &Entry, folder: &Path, assignment: &Assignment) -> Result<()> {
    let file = |name: &str| File { name: name.to_owned(), path: folder.join(name), bytes: 0 };
    let asked_for = assignment.submission.files.iter().chain(&assignment.submission.entry);
    for (short, long) in entry.shortened.iter().filter(|(short, _)| folder.join(short).is_file()) {
        let (from, to) = (folder.join(short), folder.join(long));
        let stem = long.rsplit_once('.').map_or(long.as_str(), |(stem, _)| stem);
        let names_it =
            |(other, _): &(String, _)| other != short && text_of(&file(other)).contains(stem);
        let ending = extension(short);
        if assignment.toolchains.values().all(|one| !one.extensions.contains(&ending)) {
            if !is_an_archive(short) && !submission::may_hold_work(short) {
                fs::copy(&from, &to).writing(&to)?;
            }
        } else if asked_for.clone().any(|name| name == long) || entry.pieces.iter().any(names_it) {
            fs::rename(&from, &to).writing(&to)?;
        }
    }
    Ok(())
}
