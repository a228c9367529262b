//! Results as they finish, so that a run can go on after a kill and a re-run grades only what changed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::disk::{self, Fingerprint};
use crate::base::error::{Context, Error, Result};
use crate::report::Report;

const STORE_FORMAT: u32 = 1;
pub const FOLDER: &str = ".store";

pub struct Store {
    folder: PathBuf,
    /// Held for the whole run, and released by the system however the run ends.
    _lock: File,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    format: u32,
    /// Of the submission, the assignment with its override, the grader and its settings.
    pub key: String,
    /// Of the toolchain that the report names.
    pub toolchain: String,
    pub report: Report,
}

impl Store {
    pub fn open(out: &Path) -> Result<Self> {
        let folder = out.join(FOLDER);
        fs::create_dir_all(&folder).writing(out)?;
        let lock = File::create(folder.join("lock")).writing(out)?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::usage(format!(
                "another `homeplate grade`, `merge` or `review` is using {}; let it finish, or stop it with Ctrl-C",
                out.display()
            )));
        }
        [out, &folder].into_iter().for_each(disk::remove_drafts);
        Ok(Self { folder, _lock: lock })
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(Fingerprint::default().add(id).hex() + ".json")
    }

    /// What cannot be read is simply graded again.
    pub fn get(&self, id: &str) -> Option<Stored> {
        disk::recall_json(&self.path(id)).filter(|stored: &Stored| stored.format == STORE_FORMAT)
    }

    pub fn put(&self, id: &str, key: String, toolchain: String, report: Report) -> Result<Report> {
        let stored = Stored { format: STORE_FORMAT, key, toolchain, report };
        disk::write_json(&self.path(id), &stored)?;
        Ok(stored.report)
    }
}
