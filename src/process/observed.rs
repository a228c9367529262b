//! What the operating system shows, of itself and of a running program.

use std::time::Duration;

use super::launch::{Limit, Limits};

/// What this machine can enforce and observe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protections {
    pub files: bool,
    pub network: bool,
    pub signals: bool,
    pub exact_waiting: bool,
}

/// What the operating system or its kit shows a program to be doing.
#[derive(Clone, Copy, Debug, PartialEq)]

pub enum ProgramState {
    Busy,
    /// Blocked on the terminal, with nothing else to do.
    Waiting,
    /// Ready for input, but a timer or another thread may print more first.
    Listening,
    /// Its kit would have said so, if it waited in any usual way.
    Unannounced,
    Unknown,
}

/// What a program and all its children have used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub running: bool,
    pub memory: u64,
    pub processes: u64,
    pub threads: u64,
}

impl Usage {
    pub fn exceeds(&self, limits: &Limits) -> Option<Limit> {
        // Runtimes start threads by the core, so threads get a much higher ceiling.
        if self.processes > limits.processes || self.threads > limits.processes.saturating_mul(32) {
            Some(Limit::Processes(limits.processes))
        } else {
            (self.memory > limits.memory_bytes()).then_some(Limit::Memory(limits.memory_mb))
        }
    }
}
