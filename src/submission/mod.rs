//! Finds the program in what a student handed in, builds it, and says how to run it.
//! Languages are data: see the assignment's `toolchain` table.

mod build;
mod command;
mod entry;
mod files;
mod jvm;
mod placeholders;
mod runnable;
mod tools;
mod workspace;

pub use command::given_command;
pub use entry::{Candidate, candidates};
pub use files::{BOUNDS, Submission, is_clutter, is_library};
pub use runnable::{Builder, Runnable, Unrunnable};
pub use tools::Tools;
pub use workspace::Workspace;
