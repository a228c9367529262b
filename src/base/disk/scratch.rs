//! Temporary folders that disappear however the grader ends.
//!
//! All lie under one root. A janitor process holds the other end of a pipe and removes the root
//! when that pipe closes, which also happens when the grader is killed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::listing::MEGABYTE;
use crate::base::error::{Context, Error, Result};
use crate::base::language::text;
use crate::base::parallel::locked;

pub const JANITOR_ROLE: &str = "__janitor";
const PREFIX: &str = "homeplate-";

static ROOT: Mutex<Option<(PathBuf, Child)>> = Mutex::new(None);
static NEXT: AtomicU64 = AtomicU64::new(0);

#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let path = root()?.join(NEXT.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&path).writing(&path)?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(&self.0);
    }
}

pub fn root() -> Result<PathBuf> {
    let mut root = locked(&ROOT);
    if let Some((path, _)) = &*root {
        return Ok(path.clone());
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix(PREFIX).tempdir().doing("make a temporary folder")?;
    let path = dunce::canonicalize(folder.path()).doing("find the temporary folder")?;
    let janitor = helper(JANITOR_ROLE)
        .and_then(|mut command| command.arg(&path).stdout(Stdio::null()).spawn())
        .doing("start the process that cleans up")?;
    drop(folder.keep());
    *root = Some((path.clone(), janitor));
    Ok(path)
}

/// On a full disk a right program fails, and a compiler may leave half a file without a word.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn ensure_room(folder: &Path, megabytes: u64) -> Result<()> {
    #[cfg(unix)]
    let is_full = rustix::fs::statvfs(folder).is_ok_and(|disk| {
        // A file system that counts no files or blocks shows zeros.
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < megabytes * MEGABYTE)
            || (disk.f_files > 0 && disk.f_favail < 16 * megabytes)
    });
    #[cfg(not(unix))]
    let is_full = false;
    if is_full { Err(too_full()) } else { Ok(()) }
}

/// The same by a write, which also meets a quota.
pub fn prove_room(megabytes: u64) -> Result<()> {
    let root = root()?;
    ensure_room(&root, megabytes)?;
    let write = |mut file: fs::File| io::Write::write_all(&mut file, &vec![0; MEGABYTE as usize]);
    tempfile::tempfile_in(root).and_then(write).map_err(|_| too_full())
}

fn too_full() -> Error {
    let folder = std::env::temp_dir();
    let folder = folder.display();
    Error::Machine(text!(
        "the temporary folder {folder} is nearly full. Make room there, or name another in TMPDIR",
        "임시 폴더 {folder}에 남은 공간이 부족합니다. 공간을 비우거나 TMPDIR로 다른 폴더를 지정하세요"
    ))
}

/// This executable in another role, out of reach of the Ctrl-C that ends the grader.
pub fn helper(role: &str) -> io::Result<Command> {
    // The path stays valid even if the file is replaced by an upgrade during a long run.
    let itself = if cfg!(target_os = "linux") && Path::new("/proc/self/exe").exists() {
        PathBuf::from("/proc/self/exe")
    } else {
        std::env::current_exe()?
    };
    let mut command = Command::new(itself);
    command.arg(role).stdin(Stdio::piped()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
    );
    Ok(command)
}

/// Removes everything before the grader exits, so that a caller never sees leftovers.
pub fn finish() {
    let root = locked(&ROOT).take();
    if let Some((path, mut janitor)) = root {
        remove_tree(&path);
        let _ = janitor.wait();
    }
}

pub fn run_janitor(root: &Path) {
    if !root.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX)) {
        return;
    }
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    // Programs that are being killed at the same moment may still be writing.
    for _ in 0..100 {
        remove_tree(root);
        if !root.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn remove_tree(path: &Path) {
    if fs::remove_dir_all(path).is_ok() {
        return;
    }
    entries_within(path).for_each(drop);
    let _ = fs::remove_dir_all(path);
}

/// A folder of ours and all that is in it, even where a program has turned permissions off.
pub fn entries_within(folder: &Path) -> Box<dyn Iterator<Item = DirEntry>> {
    unlock(folder);
    let walk = WalkDir::new(folder).follow_root_links(false).into_iter();
    Box::new(walk.flat_map(|entry| -> Box<dyn Iterator<Item = DirEntry>> {
        match entry {
            Ok(entry) => {
                if entry.file_type().is_dir() {
                    unlock(entry.path());
                }
                Box::new(std::iter::once(entry))
            }
            // The walk tried this folder before we had seen and unlocked it.
            Err(error) => match error.path().filter(|_| error.depth() > 0) {
                Some(locked) => Box::new(entries_within(locked).skip(1)),
                None => Box::new(std::iter::empty()),
            },
        }
    }))
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn unlock(folder: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let is_locked =
            |found: fs::Metadata| found.is_dir() && !found.permissions().mode() & 0o700 != 0;
        if fs::symlink_metadata(folder).is_ok_and(is_locked) {
            let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
        }
    }
}
