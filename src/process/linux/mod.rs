//! Linux: /proc shows what a program does, and Landlock and seccomp confine it.

mod forker;
mod image;
mod own_tmp;
mod sandbox;
mod syscall_filter;
mod tree;
mod watcher;

pub use forker::Forker;
pub use sandbox::{confinement, is_too_large_to_load};
pub use tree::{Tree, every_descendant};
pub use watcher::Watcher;

use super::Protections;

pub fn adopt_orphans() {
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// `child` is a process of ours, to try the observation on.
pub fn protections(child: Option<i32>) -> Protections {
    let filtered = syscall_filter::is_supported();
    Protections {
        files: sandbox::landlock_version() > 0 && filtered,
        network: filtered,
        signals: filtered,
        exact_waiting: child.is_some_and(|pid| {
            std::fs::read(format!("/proc/{pid}/syscall")).is_ok_and(|shown| !shown.is_empty())
        }),
    }
}
