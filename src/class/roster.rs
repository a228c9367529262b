//! Who is in the class, and which submission is whose.

use std::collections::HashMap;
use std::path::Path;

use super::intake::PARTICIPANT;
use super::sheet::{Row, Sheet, blurred};
use crate::error::{Error, Result};
use crate::report::{Absent, ClassResults, Graded, one_line};

/// Blurred headings of columns that identify a student, the most telling first.
const ID_HEADINGS: &[&str] = &[
    "id",
    "studentid",
    "학번",
    "studentnumber",
    "studentno",
    "idnumber",
    "id번호",
    "username",
    "githubusername",
    "login",
    "userid",
    "아이디",
    "사용자id",
    "sisuserid",
    "sisloginid",
    "sid",
    "identifier",
    "식별자",
    "email",
    "emailaddress",
    "이메일",
    "이메일주소",
];
const NAME_HEADINGS: &[&str] =
    &["name", "fullname", "studentname", "student", "이름", "성명", "학생", "전체이름"];
const FIRST_NAME: &[&str] = &["firstname", "givenname"];
const LAST_NAME: &[&str] = &["lastname", "surname", "familyname", "성"];
/// Rows of an export that are not students.
const NOT_STUDENTS: &[&str] =
    &["pointspossible", "studenttest", "teststudent", "total", "totals", "average", "합계", "평균"];
const STAFF: &[&str] = &["teacher", "instructor", "ta", "hta", "staff"];

pub struct Roster {
    pub sheet: Sheet,
    pub students: Vec<Student>,
}

pub struct Student {
    /// Its place among the sheet's rows.
    pub row: usize,
    /// A value for each identifying column, which may be empty.
    ids: Vec<String>,
    name: Option<String>,
}

impl Student {
    pub fn id(&self) -> &str {
        self.ids.iter().chain(&self.name).find(|id| !id.is_empty()).map_or("", String::as_str)
    }
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let is_known = |heading: &str| {
            [ID_HEADINGS, NAME_HEADINGS, FIRST_NAME, LAST_NAME]
                .iter()
                .any(|known| known.contains(&heading))
        };
        let sheet =
            Sheet::read(path, &is_known, "a column such as id, username, email, name or 학번")?;
        let id_columns: Vec<usize> =
            ID_HEADINGS.iter().filter_map(|heading| sheet.column(&[heading])).collect();
        let [name, first, last, role] = [NAME_HEADINGS, FIRST_NAME, LAST_NAME, &["role"]]
            .map(|headings| sheet.column(headings));
        let mut students = Vec::new();
        for (index, row) in sheet.rows.iter().enumerate() {
            let cell = |column: Option<usize>| {
                column.map(|column| row.get(column)).filter(|cell| !cell.is_empty())
            };
            let parts: Vec<String> =
                [cell(name).or(cell(first)), cell(last)].into_iter().flatten().collect();
            let student = Student {
                row: index,
                ids: id_columns.iter().map(|&column| row.get(column)).collect(),
                name: (!parts.is_empty()).then(|| parts.join(" ")),
            };
            let is_staff = cell(role).is_some_and(|role| STAFF.contains(&blurred(&role).as_str()));
            if student.id().is_empty() || is_staff || is_a_remark(row, &sheet) {
                continue;
            }
            if let Some(id) = student.ids.iter().find(|id| is_rounded(id)) {
                let (path, line) = (path.display(), row.line);
                return Err(Error::usage(format!(
                    "{path}, line {line}: a spreadsheet has turned an id into `{id}`; format the column as text and save it again"
                )));
            }
            students.push(student);
        }
        if students.is_empty() {
            return Err(Error::usage(format!("{} lists no students", path.display())));
        }
        Ok(Self { sheet, students })
    }

    /// For each student, the submissions that are theirs. A name counts only where no id matches,
    /// and only if nobody else has it.
    pub fn submissions_of(&self, all: &[Graded]) -> Vec<Vec<usize>> {
        let mut by_id: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, student) in self.students.iter().enumerate() {
            for (column, id) in student.ids.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
                by_id.entry(id_key(id)).or_default().push((column, index));
            }
            student
                .name
                .iter()
                .for_each(|name| by_name.entry(name_key(name)).or_default().push(index));
        }
        let owners = |key: &str| -> Vec<usize> {
            let found = by_id.get(&id_key(key)).map_or(&[][..], Vec::as_slice);
            let best = found.iter().map(|(column, _)| column).min();
            found
                .iter()
                .filter(|(column, _)| Some(column) == best)
                .map(|(_, index)| *index)
                .collect()
        };
        let named = |name: &str| by_name.get(&name_key(name)).cloned().unwrap_or_default();
        let only = |mut found: Vec<usize>| {
            found.sort_unstable();
            found.dedup();
            Some(found).filter(|found| found.len() == 1)
        };
        let mut theirs = vec![Vec::new(); self.students.len()];
        for (index, graded) in all.iter().enumerate() {
            let is_participant = graded.aliases.iter().any(|alias| alias.starts_with(PARTICIPANT));
            let keys = graded.aliases.iter().chain((!is_participant).then_some(&graded.id));
            let mut exact: Vec<usize> = keys.flat_map(|key| owners(key)).collect();
            exact.sort_unstable();
            exact.dedup();
            // A plain file or folder is often named `20261234_김하나.py`, where `hw_1` names nobody.
            let stem = graded.id.rsplit_once('.').map_or(graded.id.as_str(), |(stem, _)| stem);
            let words = || {
                stem.split(['_', ' ', '(', ')']).flat_map(|word| {
                    word.split('-').filter(|part| part.parse::<u64>().is_ok()).chain([word])
                })
            };
            let is_plain = graded.name.is_none() && graded.aliases.is_empty();
            let found = (Some(exact).filter(|exact| !exact.is_empty()))
                .or_else(|| only(owners(stem)).filter(|_| is_plain))
                .or_else(|| {
                    only(words().filter(|word| word.len() > 3).flat_map(owners).collect())
                        .filter(|_| is_plain)
                })
                .or_else(|| only(named(graded.name.as_deref().unwrap_or(stem))))
                .or_else(|| only(words().flat_map(named).collect()).filter(|_| is_plain));
            found.into_iter().flatten().for_each(|student| theirs[student].push(index));
        }
        theirs
    }

    /// Adds names, and marks who handed in nothing and who is not listed.
    pub fn apply(&self, results: &mut ClassResults) {
        let theirs = self.submissions_of(&results.submissions);
        results.submissions.iter_mut().for_each(|graded| graded.unlisted = true);
        results.absent.clear();
        for (student, submissions) in self.students.iter().zip(theirs) {
            let name = student.name.as_deref().map(one_line);
            // A shard cannot know who is in the others.
            if submissions.is_empty() && results.shard.is_none() {
                results.absent.push(Absent { id: one_line(student.id()), name: name.clone() });
            }
            for graded in submissions {
                let graded = &mut results.submissions[graded];
                let is_a_team = graded
                    .name
                    .as_ref()
                    .is_some_and(|names| names.contains(", ") && !graded.aliases.is_empty());
                graded.name = if is_a_team {
                    graded.name.take()
                } else {
                    name.clone().or(graded.name.take())
                };
                graded.unlisted = false;
            }
        }
    }
}

/// A totals row, or a note below the table.
fn is_a_remark(row: &Row, sheet: &Sheet) -> bool {
    let filled = || row.cells.iter().filter(|cell| !cell.trim().is_empty());
    let first = filled().next().map_or("", |cell| cell.trim());
    let is_a_note = filled().count() == 1
        && sheet.header.cells.len() > 1
        && (first.starts_with(['#', '`']) || first.split(' ').count() > 2);
    is_a_note || NOT_STUDENTS.contains(&blurred(first).as_str())
}

fn is_rounded(id: &str) -> bool {
    id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}

fn id_key(id: &str) -> String {
    // A spreadsheet may save a whole number with a point.
    let whole = id.strip_suffix(".0").filter(|number| number.parse::<u64>().is_ok());
    let id = whole.unwrap_or(id).to_lowercase();
    // Moodle's word for a participant is in the teacher's language.
    let number = ["participant", "참여자", "참가자"].iter().find_map(|word| id.strip_prefix(word));
    match number.map(str::trim).filter(|number| number.parse::<u64>().is_ok()) {
        Some(number) => format!("participant {number}"),
        None => id,
    }
}

/// The same for "Kim, Hana" and "Hana Kim", and for a Hangul name with or without a space.
fn name_key(name: &str) -> String {
    let mut words: Vec<String> = name.split([' ', ',', '_']).map(blurred).collect();
    if name.is_ascii() {
        words.sort();
    }
    words.concat()
}
