//! A results folder that is open for marking. Each act is checked, stored, and laid over the
//! results of the students whom it touches. `Outputs` then brings the folder's files up to date.

use std::collections::HashMap;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;

use super::{Author, Edit, Ledger, Rubric, Slot, intake};
use crate::base::error::{Error, Result};
use crate::class::folder::earlier::RESULTS_FILE;
use crate::class::folder::memory::{Kept, Memory};
use crate::class::folder::{merge, publish, upgrade};
use crate::class::settle::Sheets;
use crate::class::{Gradebook, Roster, Store, Term, late, marks};
use crate::report::{ClassResults, Graded, Mark, OLD_MARK, Points, SourceLine};

const LONGEST_COMMENT: usize = 10_000;

/// A mark as it is typed. What is left out stays as it is, and a slot with nothing in it is emptied.
#[derive(Default, Deserialize)]
pub struct TypedMark {
    pub id: String,
    #[serde(flatten)]
    pub slot: Slot,
    pub points: Option<String>,
    pub comment: Option<String>,
}

#[derive(Debug)]
pub enum Rejection {
    /// Someone has changed the mark since the instructor saw it.
    Outdated(String),
    Other(Error),
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub struct Marking {
    pub results: ClassResults,
    pub ledger: Ledger,
    pub memory: Memory,
    pub rubric: Rubric,
    indices: HashMap<String, usize>,
    _held: Store,
}

/// The folder's files, with results of their own, so that writing them never holds up a mark.
pub struct Outputs {
    pub results: ClassResults,
    out: PathBuf,
    sheets: Sheets,
    /// The folder of the term that this homework is part of, and its key.
    term: Option<(PathBuf, String)>,
    /// The students whose feedback is still to be written.
    behind: IndexSet<usize>,
    has_new_marks: bool,
    /// What the instructor should know.
    pub warnings: IndexSet<String>,
}

impl Marking {
    pub fn open(out: &Path) -> Result<(Self, Outputs)> {
        if !out.join(RESULTS_FILE).is_file() {
            return Err(Error::usage(format!(
                "{} holds no {RESULTS_FILE}; give the folder that `homeplate grade --out` wrote",
                out.display()
            )));
        }
        let (held, memory) = (Store::open(out)?, Memory::read(out)?);
        let results = merge::read(out).map_err(|error| match memory {
            Some(_) => Error::usage(format!("{error}. Run `grade` again: no mark is lost")),
            None => error,
        })?;
        let mut ledger = Ledger::read(out, &results.assignment)?;
        intake::adopt(&mut ledger, intake::offer_in(&results));
        ledger.save()?;
        let memory = match memory.filter(|memory| memory.assignment == results.assignment) {
            Some(memory) => memory,
            None => upgrade::first_memory(out, &results)?,
        };
        let book = |kept: &Kept| {
            Gradebook::read(
                &kept.path(out),
                memory.column.as_deref(),
                &memory.assignment,
                memory.scale,
            )
        };
        let sheets = Sheets {
            roster: memory.roster.as_ref().map(|kept| Roster::read(&kept.path(out))).transpose()?,
            gradebook: memory.gradebook.as_ref().map(book).transpose()?,
            are_all_recalled: true,
            ..Sheets::default()
        };
        let gradebook = sheets.filled_gradebook(&results, &mut Vec::new())?;
        let kept = publish::keep_what_was_edited(&results, out, gradebook)?;
        // After a kill, the sheets are simply ahead of the results.
        let is_whole =
            |graded: &Graded| intake::are_alike(&graded.marks, &ledger.marks_of(&graded.id));
        let has_no_gap = results.submissions.iter().all(is_whole);
        let warnings = kept.into_iter().filter(|_| has_no_gap).collect();
        let all = || results.submissions.iter().enumerate();
        let indices = all().map(|(index, graded)| (graded.id.clone(), index)).collect();
        let lacks_a_page = all().filter(|(_, graded)| !out.join(&graded.feedback).is_file());
        let mut behind: IndexSet<usize> = lacks_a_page.map(|(index, _)| index).collect();
        let mut marking =
            Self { rubric: Rubric::of(&results), results, ledger, memory, indices, _held: held };
        // A kill may have come between a mark and any of the files.
        behind.extend(marking.lay_again(0));
        let (results, out) = (marking.results.clone(), out.to_owned());
        let term = Term::around(&out);
        let mut outputs =
            Outputs { results, out, term, sheets, behind, has_new_marks: false, warnings };
        // If they cannot be written now, the next try says so.
        let _ = outputs.write_sheets();
        Ok((marking, outputs))
    }

    pub fn find(&self, id: &str) -> Result<&Graded> {
        let index = self.indices.get(id);
        let index =
            index.ok_or_else(|| Error::usage(format!("no submission has the id `{id}`")))?;
        Ok(&self.results.submissions[*index])
    }

    /// The places of the students whose marks have changed after a revision.
    pub fn touched_since(&self, revision: usize) -> IndexSet<usize> {
        let edits = self.ledger.since(revision).flat_map(|(_, entry)| &entry.edits);
        edits.filter_map(|edit| self.indices.get(&edit.id).copied()).collect()
    }

    /// All are stored, or none. `seen` is the revision that the instructor was looking at.
    pub fn mark(&mut self, all: &[TypedMark], seen: usize) -> std::result::Result<(), Rejection> {
        let mut edits = Vec::new();
        for typed @ TypedMark { id, slot, .. } in all {
            let (graded, history) = (self.find(id)?, self.ledger.history(id, slot));
            let held = history.last().map_or(&[][..], |now| &now.edit.marks);
            let whose = if all.len() > 1 { format!("{id}: ") } else { String::new() };
            let marks = self
                .marks_for(graded, typed, held)
                .map_err(|problem| Error::usage(whose.clone() + &problem))?;
            if history.last().is_some_and(|now| now.number > seen)
                && !intake::are_alike(held, &marks)
            {
                let (place, now) = (slot.told(), intake::told(held));
                return Err(Rejection::Outdated(format!(
                    "{whose}the mark on {place} has meanwhile become {now}"
                )));
            }
            edits.extend((marks != held).then(|| Edit::new(id, slot, marks)));
        }
        Ok(self.store(None, edits)?)
    }

    fn marks_for(
        &self,
        graded: &Graded,
        typed: &TypedMark,
        held: &[Mark],
    ) -> std::result::Result<Vec<Mark>, String> {
        let mut marks = held.to_vec();
        if typed.points.is_some() || typed.comment.is_some() {
            let (points, comment) = as_one(held);
            let points = typed.points.as_deref().map_or(Ok(points), marks::points)?;
            let comment = typed.comment.as_deref().map_or(comment, marks::comment);
            let is_empty = points.is_none() && comment.is_empty();
            let mark = Mark { rule: typed.slot.rule.clone(), points, comment, ..Mark::default() };
            marks = Vec::from_iter((!is_empty).then_some(mark));
        }
        for mark in &mut marks {
            if mark.comment.chars().count() > LONGEST_COMMENT {
                return Err(format!("a comment holds at most {LONGEST_COMMENT} characters"));
            }
            if let Some(id) = mark.rule.as_ref().filter(|id| graded.rule(id).is_none()) {
                return Err(format!("there is no rule `{id}`"));
            }
            mark.line =
                typed.slot.line.as_ref().map(|line| source_line(graded, mark, line)).transpose()?;
            self.rubric.check(graded, mark)?;
            self.rubric.stamp(mark, Some(graded));
            mark.submission_hash.clone_from(&graded.report.submission_hash);
        }
        Ok(marks)
    }

    /// Puts back what an entry replaced. Returns how many of its marks stay, having changed since.
    pub fn undo(&mut self, number: usize) -> Result<usize> {
        let entry =
            self.ledger.since(number.saturating_sub(1)).next().filter(|(its, _)| *its == number);
        let (_, entry) =
            entry.ok_or_else(|| Error::usage(format!("there is no change {number}")))?;
        let back = |edit: &Edit| {
            let history = self.ledger.history(&edit.id, &edit.slot);
            let before = history.iter().rfind(|version| version.number < number);
            let before = before.map(|version| version.edit.marks.clone()).unwrap_or_default();
            (history.last()?.edit.marks == edit.marks)
                .then(|| Edit::new(&edit.id, &edit.slot, before))
        };
        let edits: Vec<Edit> = entry.edits.iter().filter_map(back).collect();
        let staying = entry.edits.len() - edits.len();
        if edits.is_empty() {
            return Err(Error::usage("that has been changed since, so there is nothing to undo"));
        }
        self.store(Some(number), edits).map(|()| staying)
    }

    fn store(&mut self, undoes: Option<usize>, edits: Vec<Edit>) -> Result<()> {
        let before = self.ledger.revision();
        self.ledger.add(Author::Review, undoes, edits);
        self.ledger.save()?;
        self.lay_again(before);
        Ok(())
    }

    fn lay_again(&mut self, revision: usize) -> IndexSet<usize> {
        let touched = self.touched_since(revision);
        for index in &touched {
            let graded = &mut self.results.submissions[*index];
            marks::take_back(graded);
            let others = graded.doubts.extract_if(.., |doubt| doubt.about != OLD_MARK).collect();
            graded.doubts.clear();
            marks::lay(graded, self.ledger.marks_of(&graded.id), &self.rubric);
            graded.doubts.extend::<Vec<_>>(others);
            if let Some(policy) = late::policy_of(graded, &self.results.late_policy) {
                late::charge_again(graded, &policy);
            }
        }
        touched
    }
}

/// A file may give one slot several rows. Those of the total add up, and those of a rule agree.
pub fn as_one(marks: &[Mark]) -> (Option<Points>, String) {
    let first = marks.iter().find(|mark| mark.points.is_some());
    let points = first
        .and_then(|mark| if mark.rule.is_some() { mark.points } else { Some(marks::added(marks)) });
    let comments = marks.iter().map(|mark| mark.comment.as_str()).filter(|text| !text.is_empty());
    (points, comments.collect::<Vec<_>>().join("\n"))
}

fn source_line(
    graded: &Graded,
    mark: &Mark,
    (file, number): &(String, usize),
) -> std::result::Result<SourceLine, String> {
    if mark.points.is_some() || mark.rule.is_some() {
        return Err("a line of source takes only a comment".to_owned());
    }
    let text = graded.sources.get(file).and_then(|text| text.lines().nth(number.checked_sub(1)?));
    let text = text.ok_or_else(|| format!("{file} has no line {number}"))?;
    Ok(SourceLine { file: file.clone(), number: *number, text: text.chars().take(240).collect() })
}

impl Outputs {
    pub fn take(&mut self, index: usize, graded: Graded) {
        (self.results.submissions[index], self.has_new_marks) = (graded, true);
        self.behind.insert(index);
    }

    fn write_sheets(&mut self) -> Result<()> {
        let mut warnings = Vec::new();
        let gradebook = self.sheets.filled_gradebook(&self.results, &mut warnings)?;
        if gradebook.is_none() && self.has_new_marks {
            warnings.extend(publish::put_the_gradebook_aside(&self.out)?);
        }
        self.warnings.extend(warnings);
        publish::grades(&self.results, &self.out, gradebook)?;
        self.term.iter().try_for_each(|(out, key)| Term::follow(out, key, &self.results))
    }

    /// grades.csv, the gradebook and the feedback pages.
    pub fn write_grades(&mut self) -> Result<()> {
        self.write_sheets()?;
        while let Some(index) = self.behind.last() {
            publish::feedback(&self.results.submissions[*index], &self.out)?;
            self.behind.pop();
        }
        Ok(())
    }

    /// The rest, which takes longer.
    pub fn write_wholes(&mut self) -> Result<()> {
        publish::wholes(&self.results, &self.out, &mut Vec::new())
    }
}
