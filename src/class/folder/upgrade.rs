//! Gives a results folder of an earlier release the memory that it lacks. That release kept no
//! sheet, but its filled gradebook serves as one once it is known which column was filled, and how.

use std::fs;
use std::path::Path;

use super::memory::{Kept, Memory};
use super::publish;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};
use crate::class::settle::Sheets;
use crate::class::{Gradebook, Roster};
use crate::report::ClassResults;
use crate::report::class::feedback;

pub fn first_memory(out: &Path, results: &ClassResults) -> Result<Memory> {
    let mut memory = Memory { assignment: results.assignment.clone(), ..Memory::default() };
    let (path, mut fresh) = (out.join(publish::GRADEBOOK), Vec::new());
    if let Some(settings) = settings_of(&path, results) {
        let bytes = fs::read(&path).reading_given(&path)?;
        let kept = Kept::of(out, &path, &bytes);
        (memory.gradebook, (memory.column, memory.scale)) = (Some(kept.clone()), settings);
        fresh.push((kept, bytes));
    }
    memory.write(out, &fresh).map(|()| memory)
}

/// The column and the scaling with which these results change no grade in the file. Any but the
/// assignment's own column must be the only one that fits.
fn settings_of(path: &Path, results: &ClassResults) -> Option<(Option<String>, bool)> {
    let (written, scratch) = (Roster::read(path).ok()?, Scratch::new().ok()?);
    let refilled = |column: Option<&str>, scale: bool| {
        let gradebook = Gradebook::read(path, column, &results.assignment, scale).ok();
        let sheets = Sheets { gradebook, ..Sheets::default() };
        let copy = scratch.path().join(publish::GRADEBOOK);
        fs::write(&copy, sheets.filled_gradebook(results, &mut Vec::new()).ok()??).ok()?;
        Some(grades_in(&Roster::read(&copy).ok()?))
    };
    let fitting = |column: Option<&str>| {
        let fits = |scale: &bool| refilled(column, *scale) == Some(grades_in(&written));
        Some((column.map(String::from), [false, true].into_iter().find(fits)?))
    };
    fitting(None).or_else(|| {
        let headings = written.sheet.header.cells.iter();
        let mut named = headings.filter_map(|heading| fitting(Some(heading)));
        named.next().filter(|_| named.next().is_none())
    })
}

/// Every cell but our feedback, whose words differ from release to release.
fn grades_in(book: &Roster) -> Vec<String> {
    let cells = book.sheet.rows.iter().flat_map(|row| &row.cells);
    cells.filter(|cell| !cell.contains(feedback::SIGNATURE)).cloned().collect()
}
