//! Fills the grades and the feedback into the gradebook that a platform exported, and keeps all else.

use std::collections::BTreeMap;
use std::path::Path;

use super::headings;
use super::matching::Placing;
use super::roster::POINTS_POSSIBLE;
use super::sheet::{Row, blurred, number};
use crate::base::error::{Error, Result};
use crate::class::Roster;
use crate::report::class::feedback;
use crate::report::{Graded, Points};

/// Canvas's mark for a student who is excused.
const EXCUSED: &str = "EX";

pub struct Gradebook {
    pub roster: Roster,
    column: usize,
    /// Grades are converted to the gradebook's own maximum.
    scale: bool,
    /// Moodle skips a worksheet's grade that is out of range.
    is_a_worksheet: bool,
}

/// What the column takes.
enum Range {
    UpTo(f64),
    /// Those of one of Moodle's scales, the lowest first.
    Words(Vec<String>),
}

impl Gradebook {
    /// `wanted` is the column's heading, or the whole name in it. Without it, the assignment's name is
    /// looked for. A part of a name never counts, or `hw1` would fill `HW10`.
    pub fn read(path: &Path, wanted: Option<&str>, assignment: &str, scale: bool) -> Result<Self> {
        let roster = Roster::read(path)?;
        let headings = &roster.sheet.header.cells;
        let name = wanted.unwrap_or(assignment);
        let matching = |fits: &dyn Fn(&str) -> bool| {
            (0..headings.len()).filter(|&index| fits(&headings[index])).collect::<Vec<_>>()
        };
        let is_it = |title: &str| headings::key(title) == headings::key(name);
        let by_heading = || {
            roster
                .sheet
                .column(&["identifier", "식별자"])
                .and(roster.sheet.column(&["grade", "성적"]))
        };
        let in_a_worksheet = by_heading().or(roster.worksheet.as_ref().map(|shape| shape.grade));
        let attempts = [
            Vec::from_iter(in_a_worksheet.filter(|_| wanted.is_none())),
            matching(&|heading| wanted == Some(heading)),
            matching(&|heading| is_it(heading) || is_it(headings::item(heading))),
        ];
        let Some([column]) = attempts.iter().map(Vec::as_slice).find(|found| !found.is_empty())
        else {
            let (path, all) = (path.display(), headings.join(" | "));
            return Err(Error::usage(format!(
                "{path}: not exactly one column is named `{name}`. Name one with --column. The headings are: {all}"
            )));
        };
        let is_a_worksheet = in_a_worksheet == Some(*column);
        let gradebook = Self { column: *column, is_a_worksheet, roster, scale };
        if scale && gradebook.range().is_none() {
            return Err(Error::usage(format!(
                "--scale: {} does not state the column's maximum",
                path.display()
            )));
        }
        Ok(gradebook)
    }

    /// The first of these titles that names a column.
    pub fn title_among<'a>(
        path: &Path,
        mut titles: impl Iterator<Item = &'a str>,
        scale: bool,
    ) -> Option<String> {
        let fits =
            |title: &&str| !title.is_empty() && Self::read(path, Some(title), title, scale).is_ok();
        titles.find(fits).map(String::from)
    }

    fn range(&self) -> Option<Range> {
        let sheet = &self.roster.sheet;
        let states_it = |row: &&Row| row.count(&|cell| POINTS_POSSIBLE.contains(&cell)) > 0;
        let in_a_row = sheet.rows.iter().find(states_it).map(|row| row.get(self.column));
        let by_shape = self.roster.worksheet.as_ref().map(|shape| shape.maximum);
        let column = sheet.column(&["maximumgrade", "최고성적", "scale", "척도"]).or(by_shape);
        let in_a_column = || Some(sheet.rows[self.roster.students[0].row].get(column?));
        match in_a_row.or_else(in_a_column) {
            Some(words) if words.contains('\n') => {
                Some(Range::Words(words.lines().map(|word| word.trim().to_owned()).collect()))
            }
            Some(stated) => number(&stated).map(Range::UpTo),
            None => headings::maximum(&sheet.header.cells[self.column]).map(Range::UpTo),
        }
    }

    /// What goes into the cell, if anything can, and what the instructor should know about it.
    fn entry(
        &self,
        graded: &Graded,
        grade: Points,
        range: Option<&Range>,
        mark: &str,
    ) -> (Option<String>, Option<String>) {
        let most = graded.report.max_score;
        let share = if most.0 > 0.0 { grade.0 / most.0 } else { 1.0 };
        let written = |grade: Points| Some(grade.to_string().replace('.', mark));
        match range {
            None => (written(grade), None),
            Some(Range::Words(words)) if self.scale => {
                let band = (share * words.len() as f64 + 1e-9) as usize;
                (words.get(band).or(words.last()).cloned(), None)
            }
            Some(Range::Words(words)) => (
                None,
                Some(format!(
                    "the worksheet grades by the scale {}, so no grade was entered; --scale gives each word an equal share of the points",
                    words.join(", ")
                )),
            ),
            Some(Range::UpTo(maximum)) if *maximum != most.0 && most.0 > 0.0 && !self.scale => (
                written(grade),
                Some(format!(
                    "the gradebook's column is out of {maximum}, and some scores are out of {most}; --scale converts them"
                )),
            ),
            Some(Range::UpTo(maximum)) => {
                let grade = if most.0 > 0.0 { Points::of(share * maximum) } else { grade };
                let within = if self.is_a_worksheet {
                    Points(grade.0.min(*maximum).max(0.0))
                } else {
                    grade
                };
                let warning = (within != grade).then(|| format!(
                    "{} has {grade}, and gets {within} in the worksheet, since Moodle takes only grades from 0 to its maximum",
                    graded.id
                ));
                (written(within), warning)
            }
        }
    }

    /// The worksheet has one, and Moodle's gradebook one beside each grade.
    fn feedback_column(&self) -> Option<usize> {
        let (sheet, graded) = (&self.roster.sheet, &self.roster.sheet.header.cells[self.column]);
        let item = blurred(graded.rsplit_once(" (").map_or(graded, |(item, _)| item));
        sheet
            .column(&[
                "feedbackcomments",
                "피드백코멘트",
                &format!("{item}feedback"),
                &format!("{item}피드백"),
            ])
            .or(self.roster.worksheet.as_ref().and_then(|shape| shape.feedback))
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
            feedback::feedback_in_brief(graded).iter().map(line).collect::<Vec<_>>().join("<br>");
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
        let (sheet, range, feedback) = (&self.roster.sheet, self.range(), self.feedback_column());
        let mark = sheet.decimal_mark();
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
            let Some(grade) =
                graded.grade().filter(|_| !row.get(self.column).eq_ignore_ascii_case(EXCUSED))
            else {
                continue;
            };
            let (entry, warning) = self.entry(graded, grade, range.as_ref(), mark);
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            let mut cells = Vec::from_iter(entry.map(|entry| (self.column, entry)));
            match feedback.map(|column| (column, row.get(column))) {
                Some((column, old)) if old.is_empty() || old.contains(feedback::SIGNATURE) => {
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
