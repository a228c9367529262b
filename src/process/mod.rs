//! Runs a stranger's program: terminal, waiting, limits and sandbox. Knows nothing of homework.
//!
//! Each operating system supplies the same `Child` and `protections`; `Program` builds turns on
//! them. docs/turns.md explains the waiting and docs/safety.md the containment.

mod disk_use;
mod launch;
mod patience;
mod program;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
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

use std::time::Duration;

pub use launch::{Access, Ending, Launch, Limit, Limits};
pub use os::{protections, run_supervisor};
pub use patience::{Patience, Progress, Waiting};
pub use program::Program;

pub const SUPERVISOR_ROLE: &str = "__supervisor";

/// What this machine can enforce and observe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protections {
    pub files: bool,
    pub network: bool,
    pub signals: bool,
    pub exact_waiting: bool,
}

/// What the operating system shows a program to be doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Observed {
    Busy,
    /// Blocked on the terminal, with nothing else to do.
    Waiting,
    /// Ready for input, but a timer or another thread may print more first.
    Listening,
    Unknown,
}

/// What a program and all its children have used.
#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    cpu: Duration,
    running: bool,
    memory: u64,
    processes: u64,
    threads: u64,
}

impl Usage {
    fn exceeds(&self, limits: &Limits) -> Option<Limit> {
        // Runtimes start threads by the core, so threads get a much higher ceiling.
        if self.processes > limits.processes || self.threads > limits.processes.saturating_mul(32) {
            Some(Limit::Processes(limits.processes))
        } else {
            (self.memory > limits.memory_bytes()).then_some(Limit::Memory(limits.memory_mb))
        }
    }
}
