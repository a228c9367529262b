//! Runs a stranger's program: terminal, waiting, limits and sandbox. Knows nothing of homework.
//!
//! Each operating system supplies the same `Child` and `protections`; `Program` builds turns on
//! them. docs/turns.md explains the waiting and docs/safety.md the containment.

mod disk_use;
mod keys;
mod launch;
mod link;
mod marks;
mod observed;
mod patience;
mod program;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod rlimit;
#[cfg(unix)]
mod supervisor;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

pub use launch::{Access, Ending, Launch, Limit, Limits, SANITIZER_VARIABLE, SUPERVISOR_ROLE};
pub use marks::{Doing, MARKS_VARIABLE, Marking, Site};
pub use observed::Protections;
use observed::{Observed, Usage};
pub use os::{protections, run_supervisor};
pub use patience::{Completeness, Patience, Waiting};
pub use program::Program;
