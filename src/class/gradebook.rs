//! Fills one column of the gradebook that Canvas or Moodle exported, and keeps all else.

use std::path::Path;

use super::Roster;
use super::sheet::blurred;
use crate::error::{Error, Result};
use crate::report::{ClassResults, Points};

/// Canvas's mark for a student who is excused.
const EXCUSED: &str = "EX";

pub struct Gradebook {
    roster: Roster,
    column: usize,
    /// Grades are converted to the gradebook's own maximum.
    scale: bool,
}

impl Gradebook {
    /// `wanted` is the column's heading, or a part of it. Without it, the assignment's name is looked for.
    pub fn read(path: &Path, wanted: Option<&str>, assignment: &str, scale: bool) -> Result<Self> {
        let roster = Roster::read(path)?;
        let headings = &roster.sheet.header.cells;
        let key = blurred(wanted.unwrap_or(assignment));
        let matching = |fits: &dyn Fn(&str) -> bool| {
            (0..headings.len()).filter(|&index| fits(&headings[index])).collect::<Vec<_>>()
        };
        // Canvas adds the assignment's number in brackets, and columns of its own that it computes.
        let is_computed = |heading: &str| {
            ["current", "final"].iter().any(|when| {
                ["score", "points", "grade"]
                    .iter()
                    .any(|what| blurred(heading).ends_with(&format!("{when}{what}")))
            })
        };
        let is_a_worksheet =
            wanted.is_none() && roster.sheet.column(&["identifier", "식별자"]).is_some();
        let attempts = [
            matching(&|heading| {
                is_a_worksheet && ["grade", "성적"].contains(&blurred(heading).as_str())
            }),
            matching(&|heading| {
                blurred(heading) == key
                    || heading.rsplit_once(" (").is_some_and(|(title, _)| blurred(title) == key)
            }),
            matching(&|heading| {
                blurred(heading).contains(&key)
                    && !is_computed(heading)
                    && !blurred(heading).ends_with("feedback")
            }),
        ];
        let Some([column]) = attempts.iter().map(Vec::as_slice).find(|found| !found.is_empty())
        else {
            let (path, name, all) =
                (path.display(), wanted.unwrap_or(assignment), headings.join(" | "));
            return Err(Error::usage(format!(
                "{path}: not exactly one column fits `{name}`. Name one with --column. The headings are: {all}"
            )));
        };
        let gradebook = Self { column: *column, roster, scale };
        if scale && gradebook.maximum().is_none() {
            return Err(Error::usage(format!(
                "--scale: {} does not state the column's maximum",
                path.display()
            )));
        }
        Ok(gradebook)
    }

    fn maximum(&self) -> Option<f64> {
        let sheet = &self.roster.sheet;
        let in_a_row = sheet
            .rows
            .iter()
            .find(|row| blurred(&row.get(0)) == "pointspossible")
            .map(|row| row.get(self.column));
        let in_a_column =
            || Some(sheet.rows.first()?.get(sheet.column(&["maximumgrade", "최고성적"])?));
        in_a_row.or_else(in_a_column)?.replace(',', ".").parse().ok()
    }

    /// The filled file, and what the instructor should know about it.
    pub fn filled(&self, results: &ClassResults) -> Result<(Vec<u8>, Vec<String>)> {
        let (sheet, all) = (&self.roster.sheet, &results.submissions);
        let theirs = self.roster.submissions_of(all);
        let (mut changes, mut warnings) = (Vec::new(), Vec::new());
        for (student, submissions) in self.roster.students.iter().zip(&theirs) {
            let graded = match submissions.as_slice() {
                [] => continue,
                [one] => &all[*one],
                several => {
                    let ids: Vec<&str> =
                        several.iter().map(|&index| all[index].id.as_str()).collect();
                    warnings.push(format!("{} has several submissions ({}), so the gradebook's cell is left as it was", student.id(), ids.join(", ")));
                    continue;
                }
            };
            let Some(grade) = graded.grade().filter(|_| {
                !sheet.rows[student.row].get(self.column).eq_ignore_ascii_case(EXCUSED)
            }) else {
                continue;
            };
            let (most, maximum) = (graded.report.max_score, self.maximum());
            let grade = match maximum.filter(|maximum| *maximum != most.0 && most.0 > 0.0) {
                Some(maximum) if self.scale => {
                    Points::sum([grade.0 * maximum / most.0].into_iter())
                }
                Some(maximum) => {
                    let warning = format!(
                        "the gradebook's column is out of {maximum}, and some scores are out of {most}; --scale converts them"
                    );
                    warnings.extend((!warnings.contains(&warning)).then_some(warning));
                    grade
                }
                None => grade,
            };
            // Where semicolons part the cells, a comma is the decimal mark.
            changes.push((
                student.row,
                grade.to_string().replace('.', if sheet.delimiter == b';' { "," } else { "." }),
            ));
        }
        let placed: std::collections::HashSet<&usize> = theirs.iter().flatten().collect();
        let unplaced = all.iter().enumerate().filter(|(index, _)| !placed.contains(index));
        warnings.extend(
            unplaced.map(|(_, graded)| format!("{} matches no row of the gradebook", graded.id)),
        );
        Ok((sheet.with_cells(self.column, &changes)?, warnings))
    }
}
