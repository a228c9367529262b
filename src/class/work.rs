//! Finds a graded submission's files again, so that its program can be played.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::download::shelves::Shelves;
use super::download::{Download, unpack};
use super::folder::memory::{AssignmentAt, Memory, Whereabouts, resolved};
use super::folder::sources;
use crate::assignment::Assignment;
use crate::base::disk;
use crate::base::disk::names::stays_within;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Error, Result};
use crate::grader::{Grader, Request};
use crate::report::{Graded, Layout};
use crate::submission::Submission;

const NO_ASSIGNMENT: &str = "The assignment was not found, so its files and libraries are missing.";
const CHANGED: &str = "These files have changed since they were graded.";
const NO_DOWNLOAD: &str = "The download was not found, so this is the stored source alone. Running `grade` again finds the rest.";

/// Of a homework with several exercises, only the one that is played.
pub struct Work {
    pub assignment: Assignment,
    pub submission: Submission,
    /// The file to start, as the submission calls it.
    pub entry: Option<String>,
    /// How it may differ from what was graded.
    pub caveat: Option<&'static str>,
    _files: (Option<Scratch>, Option<Shelves>),
}

impl Work {
    /// From the download, or else from the sources that the results hold. `entry` is as those call
    /// it. The grader is told what the program must not read.
    pub fn open(
        out: &Path,
        memory: &Memory,
        layout: Option<Layout>,
        (graded, entry): (&Graded, Option<&str>),
        grader: &mut Grader,
    ) -> Result<Self> {
        let in_full =
            |way: &Path| resolved(&resolved(out).join(way)).to_string_lossy().into_owned();
        let origin = memory.origin.clone().map(|origin| origin.moved(in_full));
        let all = origin.as_ref().map_or(&[][..], |origin| &origin.assignments);
        let entry = entry.or(graded.report.entry.as_deref());
        let file = entry.or(graded.sources.keys().next().map(String::as_str)).unwrap_or_default();
        let exercise = all.iter().find(|it| it.own_name(file).is_some()).or(all.first());
        let own_name =
            |file: &str| exercise.map_or(Some(file), |it| it.own_name(file)).map(String::from);
        let stored = graded.sources.iter().filter_map(|(name, text)| Some((own_name(name)?, text)));
        let (entry, stored): (_, IndexMap<_, _>) = (entry.and_then(own_name), stored.collect());

        let loaded = exercise.and_then(|it| assignment_of(it, graded).ok());
        let lacking = loaded.is_none().then_some(NO_ASSIGNMENT);
        let assignment = loaded.map_or_else(Assignment::blank, Ok)?;
        let ours = all.iter().flat_map(|it| it.overrides.iter().chain([&it.assignment]));
        let ours = ours.map(PathBuf::from).filter(|path| path.is_absolute()).collect();
        let own = [memory.own_paths(out), ours, assignment.private.clone()].concat();
        let download = origin.as_ref().map(|origin| PathBuf::from(&origin.download));
        grader.private = own.iter().chain(&download).filter(|it| it.exists()).cloned().collect();

        let part = exercise.map_or("", |it| &it.part);
        if let Some(origin) = &origin
            && let Ok(mut download) = Download::open(origin.download.as_ref(), layout, &own)
            && let shelves = narrow(&mut download, origin, &graded.id, part)?
            && let Some(theirs) = download.entries.first()
        {
            let (submission, files) = unpack::open(&download, theirs, grader, &assignment)?;
            // The results hold only one hash for all of a homework's exercises.
            let is_unchanged = if part.is_empty() {
                submission.hash()? == graded.report.submission_hash
            } else {
                let now = sources::sources(&submission, &assignment, None);
                stored.iter().all(|(name, text)| now.get(name) == Some(text))
            };
            let caveat = lacking.or((!is_unchanged).then_some(CHANGED));
            return Ok(Self { assignment, submission, entry, caveat, _files: (files, shelves) });
        }

        if stored.is_empty() {
            return Err(Error::usage(
                "the submission is not where it was graded, and the results hold no source of it",
            ));
        }
        let files = Scratch::new()?;
        for (name, text) in stored.iter().filter(|(name, _)| stays_within(name)) {
            disk::write_atomically(&files.path().join(name), text.as_bytes())?;
        }
        let submission = grader.open(&assignment, &Request::at(files.path()))?;
        Ok(Self {
            assignment,
            submission,
            entry,
            caveat: Some(NO_DOWNLOAD),
            _files: (Some(files), None),
        })
    }
}

/// Leaves one student's work for one exercise. Returns what that was unpacked into.
fn narrow(
    download: &mut Download,
    origin: &Whereabouts,
    id: &str,
    part: &str,
) -> Result<Option<Shelves>> {
    download.entries.retain(|entry| entry.hand_in.id == id);
    let within = origin.within.as_deref();
    let folder = [within.unwrap_or_default(), part].join("/");
    let folder = folder.trim_matches('/');
    if folder.is_empty() {
        return Ok(None);
    }
    let shelves = Shelves::open(download, &[within.unwrap_or(part)])?;
    *download = shelves.downloads(&[folder]).remove(0);
    Ok(Some(shelves))
}

fn assignment_of(exercise: &AssignmentAt, graded: &Graded) -> Result<Assignment> {
    // The results name the override of only one exercise, and the others' have the same name.
    let name = graded.override_file.as_deref().and_then(|file| file.rsplit('/').next());
    let own =
        exercise.overrides.as_ref().zip(name).map(|(folder, name)| Path::new(folder).join(name));
    Assignment::load(
        &exercise.assignment,
        own.filter(|it| exercise.part.is_empty() || it.exists()).as_deref(),
    )
}
