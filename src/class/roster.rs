//! Who is in the class, as a roster, a gradebook or a worksheet lists them.

use std::path::Path;

use super::sheet::{Row, Sheet, blurred};
use crate::base::error::{Error, Result};
use crate::report::{Person, one_line};

/// How Moodle's worksheet writes a participant's number, which is no user id.
pub const PARTICIPANT: &str = "Participant ";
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
    "canvasuserid",
    "userid",
    "아이디",
    "사용자id",
    "sisuserid",
    "sisloginid",
    "loginid",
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
const GROUP: &[&str] = &["group", "groupname", "team", "teamname", "조", "팀", "그룹", "모둠"];
const HANDED_IN: &[&str] =
    &["lastmodifiedsubmission", "최종수정제출", "submittedat", "submissiontime", "제출일시"];
pub const POINTS_POSSIBLE: &[&str] = &["pointspossible", "배점"];
/// Rows of an export that are not students.
const NOT_STUDENTS: &[&str] =
    &["studenttest", "teststudent", "total", "totals", "average", "합계", "평균"];
const STAFF: &[&str] = &["teacher", "instructor", "ta", "hta", "staff"];

pub struct Roster {
    pub sheet: Sheet,
    pub students: Vec<Student>,
}

pub struct Student {
    /// Its place among the sheet's rows.
    pub row: usize,
    /// A value for each identifying column, which may be empty.
    pub ids: Vec<String>,
    pub name: Option<String>,
    pub group: Option<String>,
    pub handed_in: Option<String>,
}

impl Student {
    pub fn id(&self) -> &str {
        self.ids.iter().chain(&self.name).find(|id| !id.is_empty()).map_or("", String::as_str)
    }

    pub fn person(&self) -> Person {
        let others = self.ids.iter().filter(|id| !id.is_empty()).skip(1);
        Person {
            id: one_line(self.id()),
            name: self.name.as_deref().map(one_line),
            aliases: others.map(|id| one_line(id)).collect(),
        }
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
        let [name, first, last, role, group, handed_in] =
            [NAME_HEADINGS, FIRST_NAME, LAST_NAME, &["role"], GROUP, HANDED_IN]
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
                group: cell(group),
                handed_in: cell(handed_in).filter(|time| time != "-"),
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

    /// Whether its ids are known to be those of Canvas's downloads.
    pub fn is_from_canvas(&self) -> bool {
        self.sheet.column(&["canvasuserid", "sisuserid", "sisloginid"]).is_some()
    }
}

/// A totals row, or a note below the table.
pub fn is_a_remark(row: &Row, sheet: &Sheet) -> bool {
    let filled = || row.cells.iter().filter(|cell| !cell.trim().is_empty());
    let first = filled().next().map_or("", |cell| cell.trim());
    let is_a_note = filled().count() == 1
        && sheet.header.cells.len() > 1
        && (first.starts_with(['#', '`']) || first.split(' ').count() > 2);
    is_a_note || [NOT_STUDENTS, POINTS_POSSIBLE].concat().contains(&blurred(first).as_str())
}

fn is_rounded(id: &str) -> bool {
    id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}

pub fn id_key(id: &str) -> String {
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
pub fn name_key(name: &str) -> String {
    let mut words: Vec<String> = name.split([' ', ',', '_']).map(blurred).collect();
    if name.is_ascii() {
        words.sort();
    }
    words.concat()
}
