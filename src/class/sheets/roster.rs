//! Who is in the class, as a roster, a gradebook or a worksheet lists them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::sheet::{Row, Sheet, blurred};
use super::worksheet::{self, Worksheet};
use crate::base::error::{Error, Result};
use crate::base::moment::Moment;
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
    "orgdefinedid",
    "matrikelnummer",
    "idnummer",
    "numérodidentification",
    "númerodeid",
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
    "emailadresse",
    "adressedecourriel",
    "direccióndecorreo",
];
const NAME_HEADINGS: &[&str] =
    &["name", "fullname", "studentname", "student", "이름", "성명", "학생", "전체이름"];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "vorname", "prénom", "nombre"];
const LAST_NAME: &[&str] =
    &["lastname", "surname", "familyname", "성", "nachname", "nom", "nomdefamille", "apellidos"];
const GROUP: &[&str] = &["group", "groupname", "team", "teamname", "조", "팀", "그룹", "모둠"];
const HANDED_IN: &[&str] =
    &["lastmodifiedsubmission", "최종수정제출", "submittedat", "submissiontime", "제출일시"];
pub const POINTS_POSSIBLE: &[&str] = &["pointspossible", "배점"];
/// Rows of an export that are not students.
const NOT_STUDENTS: &[&str] =
    &["studenttest", "teststudent", "total", "totals", "average", "합계", "평균"];
const FIRST_EAST_ASIAN: char = '\u{2e80}';
const STAFF: &[&str] = &["teacher", "instructor", "ta", "hta", "staff"];

pub struct Roster {
    pub sheet: Sheet,
    pub students: Vec<Student>,
    /// Present if it has the shape of Moodle's worksheet.
    pub worksheet: Option<Worksheet>,
}

pub struct Student {
    /// Its place among the sheet's rows.
    pub row: usize,
    /// A value for each identifying column, which may be empty.
    pub ids: Vec<String>,
    pub name: Option<String>,
    /// Its group. In a worksheet of unknown headings, each cell that may name it.
    pub groups: Vec<String>,
    handed_in: Option<String>,
    extensions: Vec<String>,
}

/// A time of hand-in as a platform writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenTime {
    pub time: String,
    /// The student's own due times, which the platform states beside it.
    pub extensions: Vec<String>,
    pub place: String,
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
        let fit = |header: &Row, rows: &[Row]| {
            header.count(&is_known) + Worksheet::of(header, rows).map_or(0, |_| header.cells.len())
        };
        let sheet =
            Sheet::read_by(path, &fit, "a column such as id, username, email, name or 학번")?;
        let worksheet = Worksheet::of(&sheet.header, &sheet.rows);
        let shape = worksheet.as_ref();
        let about = shape.map_or(0..0, |shape| shape.about.clone());
        let mut id_columns: Vec<usize> =
            ID_HEADINGS.iter().filter_map(|heading| sheet.column(&[heading])).collect();
        let holds_addresses =
            |column: &usize| sheet.rows.iter().any(|row| row.get(*column).contains('@'));
        for column in shape.map(|_| 0).into_iter().chain(about.clone().filter(holds_addresses)) {
            id_columns.extend((!id_columns.contains(&column)).then_some(column));
        }
        let [name, first, last, role, group, handed_in, status] = [
            NAME_HEADINGS,
            FIRST_NAME,
            LAST_NAME,
            &["role"],
            GROUP,
            HANDED_IN,
            &["status", "상태"],
        ]
        .map(|headings| sheet.column(headings));
        let name = name.or(shape.and_then(|shape| shape.name));
        let handed_in = handed_in.or(shape.and_then(|shape| shape.handed_in));
        let due = shape.and_then(|shape| shape.due);
        let unknown: Vec<usize> = about.filter(|column| !id_columns.contains(column)).collect();
        // The status comes before the team.
        let groups = group.map_or(unknown.iter().copied().skip(1).collect(), |group| vec![group]);
        let is_a_worksheet = shape.is_some() || sheet.column(&["identifier", "식별자"]).is_some();
        let statuses = status.filter(|_| is_a_worksheet).map_or(unknown, |status| vec![status]);
        let mut students = Vec::new();
        for (index, row) in sheet.rows.iter().enumerate() {
            let cell = |column: Option<usize>| {
                column.map(|column| row.get(column)).filter(|cell| !cell.is_empty())
            };
            let parts: Vec<String> =
                [cell(name).or(cell(first)), cell(last)].into_iter().flatten().collect();
            // Brightspace puts a `#` before each id.
            let id = |column: &usize| row.get(*column).trim_start_matches('#').to_owned();
            let mut ids: Vec<String> = id_columns.iter().map(id).collect();
            if shape.is_some()
                && let Some((_, number)) = worksheet::participant(&row.get(0))
            {
                let in_english = format!("{PARTICIPANT}{number}");
                ids.extend((!ids.contains(&in_english)).then_some(in_english));
            }
            let extension = |column: &usize| {
                let status = row.get(*column);
                worksheet::parts(&status)
                    .skip(1)
                    .find(|part| Moment::may_be_in(part))
                    .map(String::from)
            };
            let student = Student {
                row: index,
                ids,
                name: (!parts.is_empty()).then(|| parts.join(" ")),
                groups: groups.iter().filter_map(|column| cell(Some(*column))).collect(),
                handed_in: cell(handed_in).filter(|time| time != "-"),
                extensions: statuses.iter().filter_map(extension).chain(cell(due)).collect(),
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
        Ok(Self { sheet, students, worksheet })
    }

    /// When the student at this place handed in, if the sheet says.
    pub fn times_of(&self, place: usize) -> Option<WrittenTime> {
        let student = &self.students[place];
        Some(WrittenTime {
            time: student.handed_in.clone()?,
            extensions: student.extensions.clone(),
            place: format!(
                "{}, line {}",
                self.sheet.path.display(),
                self.sheet.rows[student.row].line
            ),
        })
    }

    pub fn has_times(&self) -> bool {
        self.students.iter().any(|student| student.handed_in.is_some())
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
    if name.chars().all(|letter| letter < FIRST_EAST_ASIAN) {
        words.sort();
    }
    words.concat()
}
