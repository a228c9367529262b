//! What has been built, kept between runs by a key. A damaged entry counts as none.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::disk::listing::{self, Bounds};
use crate::base::disk::scratch::{Scratch, remove_tree};
use crate::base::disk::{self, seal};
use crate::base::error::{Context, Error, Result};

const UNUSED_BUILDS_STAY: Duration = Duration::from_secs(30 * 24 * 3600);
const OUTPUT_BOUNDS: Bounds = Bounds { files: 50_000, megabytes: 2048, depth: 60 };

pub struct Built {
    pub folder: PathBuf,
    /// Holds the folder where there is no cache.
    scratch: Option<Scratch>,
}

impl Built {
    pub fn is_intact(&self) -> bool {
        self.scratch.is_some() || seal::is_intact(&self.folder)
    }
}

pub fn place(key: &str) -> Option<PathBuf> {
    disk::cache_folder().map(|cache| cache.join("builds").join(key))
}

pub fn recall(kept: Option<&Path>) -> Option<Built> {
    let folder = kept.filter(|folder| seal::is_intact(folder))?;
    let _ = fs::File::open(folder).and_then(|opened| opened.set_modified(SystemTime::now()));
    Some(Built { folder: folder.to_owned(), scratch: None })
}

/// Copies plain files only.
pub fn keep(out: &Path, kept: Option<PathBuf>) -> Result<Built> {
    let files = listing::list(out, OUTPUT_BOUNDS, &|_, _| false)
        .map_err(|refusal| Error::Machine(refusal.text()))?
        .files;
    let copy_to = |folder: &Path| {
        files.iter().try_for_each(|file| {
            let copy = folder.join(&file.name);
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            fs::copy(&file.path, &copy)?;
            disk::make_executable(&copy)
        })
    };
    let install = |folder: &Path| {
        let builds = folder.with_file_name("");
        forget_unused(&builds);
        let draft = fs::create_dir_all(&builds).and_then(|()| tempfile::tempdir_in(&builds))?;
        copy_to(draft.path()).and_then(|()| seal::install(draft.path(), folder, true))
    };
    if let Some(folder) = kept.filter(|folder| install(folder).is_ok()) {
        return Ok(Built { folder, scratch: None });
    }
    let scratch = Scratch::new()?;
    copy_to(scratch.path()).writing(scratch.path())?;
    Ok(Built { folder: scratch.path().to_owned(), scratch: Some(scratch) })
}

pub fn forget_unused(builds: &Path) {
    for entry in fs::read_dir(builds).into_iter().flatten().flatten() {
        let used = entry.metadata().and_then(|found| found.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > UNUSED_BUILDS_STAY)) {
            remove_tree(&entry.path());
        }
    }
}
