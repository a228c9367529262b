//! Finds the student's own lines behind a fault, by playing its dialogue again while the kit marks
//! each print, read and crash. Nothing here bears on a mark.

mod frames;
mod line_table;
mod loops;
mod printers;
mod replay;

pub use frames::OwnFiles;
pub use line_table::LineTable;
pub use replay::{Tracer, can_be_replayed};
