//! Finds a graded submission's files again, so that its program can be played.

use std::path::{Path, PathBuf};

use super::download::unpack;
use super::folder::memory::{Memory, Whereabouts, resolved};
use super::{Download, Shelves};
use crate::assignment::{Assignment, stays_within};
use crate::base::disk;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Error, Result};
use crate::grader::{Grader, Request};
use crate::report::{Graded, Layout};
use crate::submission::Submission;

pub struct Work {
    pub assignment: Assignment,
    pub submission: Submission,
    /// How it may differ from what was graded.
    pub caveat: Option<String>,
    _files: (Option<Scratch>, Option<Shelves>),
}

impl Work {
    /// From the download, or else from the sources that the results hold. The grader is told what
    /// the program must not read.
    pub fn open(
        out: &Path,
        memory: &Memory,
        layout: Option<Layout>,
        graded: &Graded,
        grader: &mut Grader,
    ) -> Result<Self> {
        let (out, origin) = (resolved(out), memory.origin.as_ref());
        let place = |way: &String| resolved(&out.join(way));
        let overrides = origin.and_then(|origin| origin.overrides.as_ref());
        let mut own: Vec<PathBuf> =
            memory.own_files.iter().chain(overrides).map(place).chain([out.clone()]).collect();
        let loaded = origin.and_then(|origin| assignment_of(origin, graded, &place).ok());
        let has_its_assignment = loaded.is_some();
        let assignment = loaded.map_or_else(Assignment::blank, Ok)?;
        own.extend(assignment.private.clone());
        let download = origin.map(|origin| place(&origin.download)).filter(|path| path.exists());
        grader.private =
            own.iter().chain(&download).filter(|path| path.exists()).cloned().collect();
        let download = download.and_then(|path| Download::open(&path, layout, &own).ok());
        let within = origin.and_then(|origin| origin.within.as_deref());
        let shelves = download
            .as_ref()
            .zip(within)
            .map(|(all, key)| Shelves::open(all, &[key]))
            .transpose()?;
        let download = shelves
            .as_ref()
            .zip(within)
            .and_then(|(all, key)| all.downloads(&[key]).pop())
            .or(download);
        if let Some(download) = &download
            && let Some(entry) = download.entries.iter().find(|entry| entry.hand_in.id == graded.id)
        {
            let (submission, files) = unpack::open(download, entry, grader, &assignment)?;
            let caveat = match submission.hash()? == graded.report.submission_hash {
                _ if !has_its_assignment => {
                    Some("The assignment was not found, so its files and libraries are missing.")
                }
                true => None,
                false => Some("These files have changed since they were graded."),
            };
            return Ok(Self {
                assignment,
                submission,
                caveat: caveat.map(String::from),
                _files: (files, shelves),
            });
        }
        if graded.sources.is_empty() {
            return Err(Error::usage(
                "the submission is not where it was graded, and the results hold no source of it",
            ));
        }
        let files = Scratch::new()?;
        for (name, text) in graded.sources.iter().filter(|(name, _)| stays_within(name)) {
            disk::write_atomically(&files.path().join(name), text.as_bytes())?;
        }
        let submission = grader
            .open(&assignment, &Request { path: Some(files.path()), ..Request::default() })?;
        let caveat = "The download was not found, so this is the stored source alone. Running `grade` again finds the rest.";
        Ok(Self {
            assignment,
            submission,
            caveat: Some(caveat.to_owned()),
            _files: (Some(files), None),
        })
    }
}

fn assignment_of(
    origin: &Whereabouts,
    graded: &Graded,
    place: &dyn Fn(&String) -> PathBuf,
) -> Result<Assignment> {
    let own = origin.overrides.as_ref().zip(graded.override_file.as_ref());
    let own = own.map(|(folder, file)| place(folder).join(file));
    match origin.is_built_in {
        true => Assignment::load(&origin.assignment, own.as_deref()),
        false => Assignment::load(&place(&origin.assignment).to_string_lossy(), own.as_deref()),
    }
}
