//! Moodle's grading worksheet. Its words are in the teacher's language, so it is told by its shape:
//! participant, [name, ids], status, [opens, due, closes], [team, marker], grade, maximum or scale,
//! [workflow], can be changed, [handed in, online text], last graded, [feedback].

use std::collections::HashSet;
use std::ops::Range;

use lazy_regex::{regex, regex_captures};

use super::sheet::{Row, number};
use crate::base::moment::Moment;

/// The places of its columns.
pub struct Worksheet {
    pub name: Option<usize>,
    /// Those among which the e-mail address, the status and the team are.
    pub about: Range<usize>,
    /// Only a worksheet in which somebody has dates of their own has it.
    pub due: Option<usize>,
    pub grade: usize,
    pub maximum: usize,
    pub handed_in: Option<usize>,
    pub feedback: Option<usize>,
}

/// Moodle's word for a participant, and the number.
pub fn participant(cell: &str) -> Option<(&str, &str)> {
    regex_captures!(r"^([^0-9]+)([0-9]+)$", cell).map(|(_, word, number)| (word, number))
}

/// The parts of a status, of which an extension is the one with a time.
pub fn parts(status: &str) -> impl Iterator<Item = &str> {
    regex!(r"\n|\s[-–—]\s").split(status)
}

impl Worksheet {
    /// `rows` are those below the header.
    pub fn of(header: &Row, rows: &[Row]) -> Option<Self> {
        let word = |row: &Row| participant(&row.get(0)).map(|(word, _)| word.to_owned());
        let usual =
            word(rows.first()?).filter(|_| word(header).is_none() && !header.get(1).is_empty())?;
        let rows: Vec<&Row> =
            rows.iter().filter(|row| word(row).as_ref() == Some(&usual)).collect();
        let width = header.cells.len();
        let all = |column: usize, holds: &dyn Fn(&str) -> bool| {
            column < width && rows.iter().all(|row| holds(&row.get(column)))
        };
        let are_times = |column| all(column, &|cell| cell == "-" || Moment::may_be_in(cell));
        let are_words = |column| {
            all(column, &|cell| cell.contains(char::is_alphabetic) && !Moment::may_be_in(cell))
        };
        let is_the_maximum = |column: &usize| {
            let stated = rows[0].get(*column);
            (number(&stated).is_some() || stated.contains('\n'))
                && all(*column, &|cell| cell == stated)
        };
        let first_time_after = |maximum: usize| {
            (maximum + 1..)
                .find(|column| !are_words(*column))
                .filter(|time| (2..=3).contains(&(time - maximum)) && are_times(*time))
        };
        let (maximum, first_time) = (3..width)
            .filter(is_the_maximum)
            .find_map(|column| Some((column, first_time_after(column)?)))?;
        let second_time = (first_time + 1..width).find(|column| are_times(*column));
        let grade = maximum - 1;
        // Under blind marking, the status stands where the names would.
        let different: HashSet<String> = rows.iter().map(|row| row.get(1)).collect();
        let name = (grade > 2 && 2 * different.len() > rows.len()).then_some(1);
        let are_dates = |column| {
            all(column, &|cell| {
                cell.is_empty() || (Moment::may_be_in(cell) && parts(cell).count() == 1)
            })
        };
        let follows_the_status = |opens: &usize| {
            all(opens - 1, &|cell| !cell.is_empty()) && (*opens..opens + 3).all(are_dates)
        };
        Some(Self {
            name,
            about: 1 + name.unwrap_or(0)..grade,
            due: (2..grade.saturating_sub(2))
                .rfind(|opens| follows_the_status(opens) && !are_dates(opens - 1))
                .map(|opens| opens + 1),
            grade,
            maximum,
            handed_in: second_time.map(|_| first_time),
            feedback: Some(second_time.unwrap_or(first_time) + 1).filter(|column| *column < width),
        })
    }
}
