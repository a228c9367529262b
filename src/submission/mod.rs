//! Finds the program in what a student handed in, builds it, and says how to run it.
//! Languages are data: see the assignment's `toolchain` table.

mod aliases;
mod build;
mod build_output;
mod builder;
mod cache;
mod choice;
mod command;
mod entry;
mod files;
mod hash_order;
mod hello;
mod installed;
mod jvm;
mod lack;
mod libraries;
mod library;
mod misnamed;
mod names;
mod pinning;
mod placeholders;
mod provided;
mod runnable;
mod sources;
mod tool_folders;
mod tools;
mod visual_studio;
mod warm_compiler;
mod windows_commands;
mod workspace;

pub use builder::Builder;
pub use choice::{Choice, Chooser, PassedOver};
pub use command::given_command;
pub use entry::Candidate;
pub use files::{BOUNDS, Submission, is_clutter, is_library};
pub use libraries::libraries_for;
pub use library::{Around, Library};
pub use misnamed::{has_a_source, may_hold_work};
pub use names::{extension, text_of};
pub use provided::{candidates_among, is_provided};
pub use runnable::{Lack, Prepared, Runnable, Unrunnable};
pub use sources::Sources;
pub use tools::Tools;
pub use workspace::Workspace;
