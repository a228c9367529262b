//! A term's homeworks, tied together by `course.toml`: what they are, where a student keeps each, and
//! which of them a push has changed.

mod file;
mod git;
mod handout;
mod last_result;
mod locate;

pub use file::{COURSE_FILE, Course, CourseFile, Exercise, Homework};
pub use git::{Push, Repository};
pub use handout::{copy_of, update};
pub use last_result::LastResult;
pub use locate::{Nearest, Position, find, own_folder_of, refuse_what_runs_outside};
