//! A clean copy of a submission to run in. The original is never touched.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::disk::listing::File;
use crate::base::disk::scratch::{Scratch, remove_tree};
use crate::base::disk::{self};
use crate::base::error::{Context, Result};

/// Copies are dated long ago, so that any write shows however coarse the file system's clock is.
/// Each has a date of its own, so that a swap of two names shows too.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

pub const COPY_NAME: &str = "work";

/// Each path with its length, its date, and whether it is read-only.
type Snapshot = Vec<(PathBuf, u64, Option<SystemTime>, bool)>;

pub struct Workspace {
    scratch: Scratch,
    clean: Option<Snapshot>,
}

impl Workspace {
    pub fn new() -> Result<Self> {
        Ok(Self { scratch: Scratch::new()?, clean: None })
    }

    pub fn root(&self) -> &Path {
        self.scratch.path()
    }

    pub fn copy(&self) -> PathBuf {
        self.root().join(COPY_NAME)
    }

    /// The program's home and temporary folder.
    pub fn temporary(&self) -> PathBuf {
        self.root().join("home")
    }

    /// Makes the copy clean. Most programs write nothing, so most calls only look.
    /// Each of `links` is a name in the copy and the folder that it leads to.
    pub fn reset(
        &mut self,
        files: &[File],
        folders: &[String],
        links: &[(String, PathBuf)],
    ) -> Result<()> {
        if self.clean.is_some() && self.clean == self.snapshot().ok() {
            return Ok(());
        }
        remove_tree(self.root());
        let within = folders.iter().map(|name| self.copy().join(name));
        for folder in [self.copy(), self.temporary()].into_iter().chain(within) {
            fs::create_dir_all(&folder).writing(&folder)?;
        }
        for (number, file) in (0..).zip(files) {
            let date = SystemTime::UNIX_EPOCH + LONG_AGO + Duration::from_secs(2 * number);
            copy_file(&file.path, &self.copy().join(&file.name), date)
                .doing(&format!("copy {}", file.path.display()))?;
        }
        for (name, target) in links {
            link(target, &self.copy().join(name));
        }
        self.clean = self.snapshot().ok();
        Ok(())
    }

    fn snapshot(&self) -> io::Result<Snapshot> {
        let describe = |entry: std::result::Result<walkdir::DirEntry, walkdir::Error>| {
            let entry = entry?;
            let found = entry.metadata()?;
            let file = Some(&found).filter(|found| !found.is_dir());
            let (size, date) =
                (file.map_or(0, |it| it.len()), file.and_then(|it| it.modified().ok()));
            Ok((entry.into_path(), size, date, found.permissions().readonly()))
        };
        walkdir::WalkDir::new(self.root()).into_iter().map(describe).collect()
    }
}

fn copy_file(from: &Path, to: &Path, date: SystemTime) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let mut copy = fs::File::create(to)?;
    io::copy(&mut fs::File::open(from)?, &mut copy)?;
    copy.set_modified(date)?;
    disk::make_executable(to)
}

/// A program that misses the folder says so itself, so a failure here needs no report.
pub fn link(target: &Path, name: &Path) {
    let _ = fs::create_dir_all(name.parent().unwrap_or(name));
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(target, name);
    #[cfg(windows)]
    let _ = std::os::windows::fs::symlink_dir(target, name);
}
