//! An empty /tmp for a program that names that folder itself, instead of asking for `TMPDIR`.
//! It serves as /dev/shm too, where processes keep the locks that they share.
#![allow(unsafe_code)]

use std::fs;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{
    MoveMountFlags, OpenTreeFlags, mount_bind, mount_bind_recursive, move_mount, open_tree,
};
use rustix::process::{getgid, getuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::process::{Access, Launch};

const TMP: &str = "/tmp";

pub struct OwnTmp {
    /// It lies in the scratch folder, so it counts towards the limits and goes with the run.
    pub folder: PathBuf,
    /// What the program needs from the real /tmp, and where each is to be mounted.
    kept: Vec<(PathBuf, PathBuf)>,
    scratch: PathBuf,
    working_folder: PathBuf,
}

impl OwnTmp {
    pub fn prepare(launch: &Launch, access: &Access) -> io::Result<Self> {
        let folder = launch.scratch.join("tmp");
        fs::create_dir_all(&folder)?;
        let mut kept = Vec::new();
        for path in access.readable.iter().filter(|path| path.exists()).chain([&launch.scratch]) {
            let Ok(within) = path.strip_prefix(TMP) else { continue };
            let point = folder.join(within);
            // An earlier run of the program may have left a link here.
            let is_a_link = |part: &Path| part.starts_with(&folder) && part.is_symlink();
            if point.ancestors().any(is_a_link) {
                return Err(io::ErrorKind::InvalidData.into());
            }
            fs::create_dir_all(if path.is_dir() {
                &point
            } else {
                point.parent().unwrap_or(&point)
            })?;
            if !point.exists() {
                fs::File::create_new(&point)?;
            }
            kept.push((path.clone(), point));
        }
        let (scratch, working_folder) = (launch.scratch.clone(), launch.working_folder.clone());
        Ok(Self { folder, kept, scratch, working_folder })
    }

    /// In the child. Where the system forbids user namespaces, this fails and changes nothing.
    pub fn enter(&self) -> io::Result<()> {
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        // SAFETY: the child has one thread, and its table of descriptors stays as it is.
        unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
        let _ = mount_bind(&self.folder, "/dev/shm");
        for (path, point) in &self.kept {
            match *path == self.scratch {
                true => mount_bind(path, point)?,
                false => mount_read_only(path, point)?,
            }
        }
        mount_bind_recursive(&self.folder, TMP)?;
        std::env::set_current_dir(&self.working_folder)
    }
}

/// Landlock lets a program write to all that is mounted beneath its own folders. So the mount itself
/// must refuse, and is made so before it is attached.
fn mount_read_only(path: &Path, point: &Path) -> io::Result<()> {
    const SET_READ_ONLY: [u64; 4] = [1, 0, 0, 0];
    let tree = open_tree(CWD, path, OpenTreeFlags::OPEN_TREE_CLONE)?;
    // SAFETY: the kernel only reads the empty name and the `mount_attr`, which outlive the call.
    let failed = unsafe {
        let (tree, name, change) = (tree.as_raw_fd(), c"".as_ptr(), SET_READ_ONLY.as_ptr());
        libc::syscall(libc::SYS_mount_setattr, tree, name, libc::AT_EMPTY_PATH, change, 32usize)
    };
    if failed != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(move_mount(&tree, "", CWD, point, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}
