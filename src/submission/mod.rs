//! Finds the program in what a student handed in, builds it, and says how to run it.
//! Languages are data: see the assignment's `toolchain` table.

mod aliases;
mod build;
mod builder;
mod choice;
mod codebase;
mod command;
mod entry;
mod files;
mod forking;
mod runnable;
mod sanitized_run;
mod source_text;
mod tools;
mod windows_commands;
mod workspace;

pub use builder::Builder;
pub use choice::{Choice, Chooser, PassedOver};
pub use codebase::{Around, Codebase};
pub use command::given_command;
pub use entry::Candidate;
pub use files::misnamed::{has_a_source, may_hold_work};
pub use files::provided::{candidates_among, is_provided};
pub use files::{BOUNDS, Submission, is_clutter, is_library, work_in};
pub use runnable::{Lack, Prepared, Runnable, Unrunnable};
pub use sanitized_run::{SanitizedRun, SanitizedRuns};
pub use source_text::SourceText;
pub use tools::Tools;
pub use tools::libraries::libraries_for;
pub use workspace::Workspace;
