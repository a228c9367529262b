//! Pins a program's dice and clock to the check's seed. docs/randomness.md has the whole.
//!
//! A *kit* is a little code in the program's own language, which stands in for its random numbers,
//! its clock and its sleeps. It learns what to give from a file that the grader keeps for each run.
//! When asked, it also marks the output with the program's waits and lines: see `process::marks`.

mod class_file;
mod draws;
mod kit;
mod run_file;

pub use class_file::{calls_the_real_clock, redirected};
pub use draws::Draws;
pub use kit::{Kit, Needs, Pinned, Pinning};
pub use run_file::{Observed, RunFile};
