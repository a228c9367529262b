//! Rosters, gradebooks and worksheets as people save them, and whose row each submission is.

pub mod gradebook;
mod headings;
pub mod matching;
pub mod roster;
pub mod sheet;
mod teams;
#[cfg(test)]
mod tests;
mod workbook;
mod worksheet;
