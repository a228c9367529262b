//! Runs a stranger's program: terminal, waiting, limits and sandbox. Knows nothing of homework.
//!
//! Each operating system supplies the same `Child` and `protections`; `Program` builds turns on
//! them. docs/turns.md explains the waiting and docs/safety.md the containment.

mod disk_use;
mod keys;
mod kit_marks;
mod launch;
mod link;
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

pub use kit_marks::{Doing, KitMarking, MARKS_VARIABLE, Site};
pub use launch::{Access, Ending, Launch, Limit, Limits, SANITIZER_VARIABLE, SUPERVISOR_ROLE};
pub use observed::Protections;
use observed::{ProgramState, Usage};
pub use os::{protections, run_supervisor};
pub use patience::{Completeness, Patience, Waiting};
pub use program::Program;
