//! A term's homeworks, tied together by `course.toml`: what they are, where a student keeps each, and
//! which of them a push has changed.

mod file;
mod finding;
mod git;
mod handout;
mod remembered;

pub use file::{COURSE_FILE, Course, CourseFile, Exercise, Homework};
pub use finding::{Found, Place, find, own_folder_of, refuse_what_runs_outside};
pub use git::{Push, Repository};
pub use handout::{copy_of, update};
pub use remembered::Remembered;
