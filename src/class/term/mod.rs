//! A term's table: each student's grade for each homework, and the late days that they have spent.

pub mod downloads;
pub mod joined;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::download::archive::is_an_archive;
use super::folder::earlier::RESULTS_FILE;
use super::folder::memory::resolved;
use super::folder::store;
use super::sheets::roster::{PARTICIPANT, id_key};
use super::sheets::sheet::{self, as_text};
use crate::assignment::model::{Late, due_time};
use crate::base::disk;
use crate::base::error::{Context, Error, Result};
use crate::report::class::term_page::{self, Table, TermRow};
use crate::report::{ClassResults, Graded, Layout, Person, Points};

const TABLE: &str = "term.csv";
const PAGE: &str = "index.html";
const STATE: &str = "term.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Term {
    pub title: String,
    pub roster: Vec<Person>,
    /// By the homework's key.
    pub columns: IndexMap<String, Column>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Column {
    cells: Vec<Cell>,
    /// Nothing handed in then counts as 0.
    is_due: bool,
    /// The ids whose own due time has not come.
    extended: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Cell {
    student: Person,
    submission: String,
    grade: Option<Points>,
    late_days: u32,
}

/// Each student's allowance, and what other homeworks have taken of it.
#[derive(Clone, Default)]
pub struct LateDays {
    each: u32,
    spent: HashMap<String, u32>,
}

impl LateDays {
    pub fn new(each: u32) -> Self {
        Self { each, spent: HashMap::new() }
    }

    pub fn spend(&mut self, column: &Column) {
        for cell in &column.cells {
            *self.spent.entry(id_key(&cell.student.id)).or_default() += cell.late_days;
        }
    }

    /// A team has what its poorest member has.
    pub fn left_for(&self, graded: &Graded, layout: Option<Layout>) -> u32 {
        let spent = |one: &Person| self.spent.get(&id_key(&one.id)).copied().unwrap_or(0);
        self.each.saturating_sub(students_of(graded, layout).iter().map(spent).max().unwrap_or(0))
    }
}

/// By the ids that stay the same from one homework to the next.
fn students_of(graded: &Graded, layout: Option<Layout>) -> Vec<Person> {
    // Moodle numbers the participants anew for each assignment.
    let lasts = |one: &Person| !one.id.starts_with(PARTICIPANT);
    if !graded.students.is_empty() && graded.students.iter().all(lasts) {
        return graded.students.clone();
    }
    let is_a_file = is_an_archive(&graded.id) || graded.report.entry.as_ref() == Some(&graded.id);
    let stem = graded.id.rsplit_once('.').filter(|_| is_a_file).map(|(stem, _)| stem);
    let by_name = graded.signed.as_deref().filter(|_| layout == Some(Layout::Moodle));
    let id = by_name.or(stem).unwrap_or(&graded.id).to_owned();
    vec![Person { id, name: graded.name.clone(), aliases: Vec::new() }]
}

impl Column {
    pub fn of(results: &ClassResults, late: Option<&Late>) -> Self {
        let grace = late.map_or(0, |late| i64::from(late.grace_minutes) * 60);
        let has_come = |time: &str| {
            let since =
                |due: jiff::ZonedDateTime| jiff::Timestamp::now().duration_since(due.timestamp());
            due_time(time).is_some_and(|due| since(due).as_secs() > grace)
        };
        let cells = results.submissions.iter().flat_map(|graded| {
            students_of(graded, results.layout).into_iter().map(|student| Cell {
                student,
                submission: graded.id.clone(),
                grade: graded.grade(),
                late_days: graded.lateness.as_ref().map_or(0, |it| it.late_days_spent),
            })
        });
        let extensions = late.into_iter().flat_map(|late| &late.extensions);
        Self {
            cells: cells.collect(),
            is_due: late.is_some_and(|late| has_come(&late.due)),
            extended: extensions
                .filter(|(_, due)| !has_come(due))
                .map(|(id, _)| id_key(id))
                .collect(),
        }
    }

    pub fn has_results(&self) -> bool {
        !self.cells.is_empty()
    }
}

fn state_in(out: &Path) -> PathBuf {
    out.join(store::FOLDER).join(STATE)
}

impl Term {
    pub fn is_in(out: &Path) -> bool {
        state_in(out).is_file()
    }

    /// Empty for a new folder.
    pub fn read(out: &Path) -> Result<Self> {
        let path = state_in(out);
        if Self::is_in(out) {
            return serde_json::from_slice(&fs::read(&path).reading_given(&path)?)
                .reading_given(&path);
        }
        match [RESULTS_FILE, TABLE, PAGE].into_iter().find(|name| out.join(name).exists()) {
            Some(name) => Err(Error::usage(format!(
                "{} holds a {name} that is not a term's; give another --out",
                out.display()
            ))),
            None => Ok(Self::default()),
        }
    }

    /// The term's folder and the key, if these are the results of one of its homeworks.
    pub fn around(results: &Path) -> Option<(PathBuf, String)> {
        let results = resolved(results);
        let out = results.ancestors().skip(1).find(|it| Self::is_in(it))?;
        let key = Self::read(out).ok()?.columns.into_keys().find(|key| out.join(key) == results)?;
        Some((out.to_owned(), key))
    }

    /// Homeworks may be marked side by side, so each change starts from what is stored.
    pub fn change(out: &Path, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let lock = File::create(out.join(store::FOLDER).join("term-lock")).writing(out)?;
        let _ = lock.lock();
        let mut term = Self::read(out)?;
        change(&mut term);
        disk::write_json(&state_in(out), &term)?;
        let table = term.table();
        disk::write_atomically_with(&out.join(TABLE), |file| sheet::write(file, lines_of(&table)))?;
        let page = term_page::render(&table, None)?;
        disk::write_atomically(&out.join(PAGE), page.as_bytes())?;
        Ok(term)
    }

    /// Takes over a homework's grades after a mark.
    pub fn follow(out: &Path, key: &str, results: &ClassResults) -> Result<()> {
        let grades: HashMap<&String, _> =
            results.submissions.iter().map(|it| (&it.id, it.grade())).collect();
        let take = |term: &mut Self| {
            for cell in term.columns.get_mut(key).into_iter().flat_map(|it| &mut it.cells) {
                cell.grade = grades.get(&cell.submission).copied().flatten();
            }
        };
        Self::change(out, take).map(drop)
    }

    pub fn table(&self) -> Table {
        let blank = |student| (student, vec![Vec::new(); self.columns.len()]);
        let mut all: IndexMap<String, (&Person, Vec<Vec<&Cell>>)> =
            self.roster.iter().map(|one| (id_key(&one.id), blank(one))).collect();
        for (index, column) in self.columns.values().enumerate() {
            for cell in &column.cells {
                let (_, cells) =
                    all.entry(id_key(&cell.student.id)).or_insert_with(|| blank(&cell.student));
                cells[index].push(cell);
            }
        }
        let row = |(student, cells): (&Person, Vec<Vec<&Cell>>)| {
            let grade = |(column, own): (&Column, &Vec<&Cell>)| match own[..] {
                [] => {
                    let is_extended = student.ids().any(|id| column.extended.contains(&id_key(id)));
                    (column.is_due && !is_extended).then_some(Points::default())
                }
                [only] => only.grade,
                // Which of several submissions counts is for the instructor to say.
                _ => None,
            };
            let grades: Vec<Option<Points>> =
                self.columns.values().zip(&cells).map(grade).collect();
            let decided: Option<Vec<f64>> =
                grades.iter().map(|it| it.map(|points| points.0)).collect();
            TermRow {
                id: student.id.clone(),
                name: student.name.clone().unwrap_or_default(),
                total: decided.map(|all| Points::sum(all.into_iter())),
                grades,
                hand_ins: cells.iter().map(Vec::len).collect(),
                late_days: cells.iter().flatten().map(|cell| cell.late_days).sum(),
            }
        };
        Table {
            title: self.title.clone(),
            homeworks: self
                .columns
                .iter()
                .map(|(key, it)| (key.clone(), it.has_results()))
                .collect(),
            rows: all.into_values().map(row).collect(),
        }
    }
}

fn lines_of(table: &Table) -> impl Iterator<Item = Vec<String>> {
    let keys = table.homeworks.iter().map(|(key, _)| key.as_str());
    let headings = ["id", "name"].into_iter().chain(keys).chain(["total", "late_days_used"]);
    let line = |row: &TermRow| {
        let who = [&row.id, &row.name].map(|text| as_text(text));
        who.into_iter().chain(row.figures()).chain([row.late_days.to_string()]).collect()
    };
    [headings.map(as_text).collect()].into_iter().chain(table.rows.iter().map(line))
}
