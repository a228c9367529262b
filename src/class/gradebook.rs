//! Fills the grades and the feedback into the gradebook that Canvas or Moodle exported, and keeps all else.

use std::collections::BTreeMap;
use std::path::Path;

use super::Roster;
use super::matching::Placing;
use super::roster::POINTS_POSSIBLE;
use super::sheet::{Row, blurred, number};
use crate::base::error::{Error, Result};
use crate::report::{Graded, Points, standing};

/// Canvas's mark for a student who is excused.
const EXCUSED: &str = "EX";

pub struct Gradebook {
    pub roster: Roster,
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
        let states_it = |row: &&Row| {
            row.cells.iter().any(|cell| POINTS_POSSIBLE.contains(&blurred(cell).as_str()))
        };
        let in_a_row = sheet.rows.iter().find(states_it).map(|row| row.get(self.column));
        let in_a_column =
            || Some(sheet.rows.first()?.get(sheet.column(&["maximumgrade", "최고성적"])?));
        number(&in_a_row.or_else(in_a_column)?)
    }

    /// The worksheet has one, and Moodle's gradebook one beside each grade.
    fn feedback_column(&self) -> Option<usize> {
        let (sheet, graded) = (&self.roster.sheet, &self.roster.sheet.header.cells[self.column]);
        let item = blurred(graded.rsplit_once(" (").map_or(graded, |(item, _)| item));
        sheet.column(&[
            "feedbackcomments",
            "피드백코멘트",
            &format!("{item}feedback"),
            &format!("{item}피드백"),
        ])
    }

    /// Moodle shows it as HTML, in which any character can be written.
    fn feedback(&self, graded: &Graded) -> String {
        let escaped = |letter: char| match letter {
            _ if "<>&\"".contains(letter) || !self.roster.sheet.can_hold(&letter.to_string()) => {
                format!("&#{};", u32::from(letter))
            }
            _ => letter.to_string(),
        };
        let line = |line: &String| line.chars().map(escaped).collect::<String>();
        let html =
            standing::feedback_in_brief(graded).iter().map(line).collect::<Vec<_>>().join("<br>");
        // No part of it may start like a formula, for a spreadsheet that splits at semicolons.
        ["=", "+", "-", "@"]
            .iter()
            .fold(html, |html, sign| html.replace(&format!(";{sign}"), &format!(";<i></i>{sign}")))
    }

    /// The filled file. `warnings` gets what the instructor should know about it.
    pub fn filled(
        &self,
        all: &[Graded],
        placings: &[Placing],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<u8>> {
        let (sheet, maximum, feedback) =
            (&self.roster.sheet, self.maximum(), self.feedback_column());
        let mut theirs: BTreeMap<usize, Vec<&Graded>> = BTreeMap::new();
        for (graded, placing) in all.iter().zip(placings) {
            placing
                .rows
                .iter()
                .for_each(|student| theirs.entry(*student).or_default().push(graded));
        }
        let mut changes = BTreeMap::new();
        for (student, submissions) in theirs {
            let student = &self.roster.students[student];
            let (&[graded], row) = (&submissions[..], &sheet.rows[student.row]) else { continue };
            let Some(mut grade) =
                graded.grade().filter(|_| !row.get(self.column).eq_ignore_ascii_case(EXCUSED))
            else {
                continue;
            };
            let most = graded.report.max_score;
            match maximum.filter(|maximum| *maximum != most.0 && most.0 > 0.0) {
                Some(maximum) if self.scale => grade = Points::of(grade.0 * maximum / most.0),
                Some(maximum) => {
                    let warning = format!(
                        "the gradebook's column is out of {maximum}, and some scores are out of {most}; --scale converts them"
                    );
                    warnings.extend((!warnings.contains(&warning)).then_some(warning));
                }
                None => {}
            }
            // Where semicolons part the cells, a comma is the decimal mark.
            let grade =
                grade.to_string().replace('.', if sheet.delimiter == b';' { "," } else { "." });
            let mut cells = vec![(self.column, grade)];
            match feedback.map(|column| (column, row.get(column))) {
                Some((column, old)) if old.is_empty() || old.contains(standing::SIGNATURE) => {
                    cells.push((column, self.feedback(graded)))
                }
                Some(_) => warnings.push(format!(
                    "{} already has feedback in the gradebook, which is left as it was",
                    student.id()
                )),
                None => {}
            }
            changes.insert(student.row, cells);
        }
        sheet.with_cells(&changes)
    }
}
