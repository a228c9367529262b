//! What the page may ask for and do, apart from how the request came.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Value, json};

use super::play::{MakeGrader, Playable, Plays, Start};
use super::writer::{Writer, WriterState};
use crate::base::error::Result;
use crate::base::parallel::locked;
use crate::class::{self, Act, Author, Marking, Rejection, TypedMark};
use crate::report::class::feedback;
use crate::report::class::page::{self, Columns};

/// Earlier acts are listed only where they touch several students.
const LATEST_ACTS: usize = 30;

pub struct Desk {
    out: PathBuf,
    columns: Columns,
    state: Mutex<(Marking, Writer)>,
    pub plays: Plays,
}

/// What a tab has already: a revision of the marks, and one of the overview. A new tab has neither.
#[derive(Deserialize)]
pub struct TabState {
    revision: Option<usize>,
    overview: Option<usize>,
}

#[derive(Deserialize)]
pub struct MarkRequest {
    /// The revision that was on the screen.
    seen: usize,
    marks: Vec<TypedMark>,
}

impl Desk {
    pub fn new(out: &Path, marking: Marking, writer: Writer, grader: MakeGrader) -> Self {
        let columns = Columns::of(&marking.results);
        Self {
            out: out.to_owned(),
            columns,
            state: Mutex::new((marking, writer)),
            plays: Plays::new(grader),
        }
    }

    fn state(&self) -> MutexGuard<'_, (Marking, Writer)> {
        locked(&self.state)
    }

    pub fn page(&self, script: &str) -> Result<String> {
        let (head, tail) = page::frame(&self.state().0.results, include_str!("pages/review.css"))?;
        Ok(format!("{head}<script type=\"module\" src=\"{script}\"></script>{tail}"))
    }

    pub fn feedback(&self, id: &str) -> Result<String> {
        feedback::feedback_page(self.state().0.find(id)?)
    }

    pub fn news(&self, known: &TabState) -> Value {
        let state = self.state();
        let (marking, WriterState { overview, written, problem, warnings }) =
            (&state.0, state.1.progress());
        let (all, revision) = (&marking.results.submissions, marking.ledger.revision());
        let changed = known
            .revision
            .map_or_else(|| (0..all.len()).collect(), |its| marking.touched_since(its));
        let mut news = json!({
            "revision": revision,
            "rules": known.revision.is_none().then(|| self.columns.0.values().collect::<Vec<_>>()),
            "rows": changed.iter().map(|index| self.columns.row(*index, &all[*index])).collect::<Vec<_>>(),
            "history": (known.revision != Some(revision)).then(|| history(marking)),
            "is_written": written == Some(revision),
            "problem": problem.map(|problem| problem.to_string()),
            "warnings": warnings,
        });
        drop(state);
        if known.overview != Some(overview.0) {
            news["overview"] = json!([overview.0, overview.1]);
        }
        news
    }

    pub fn student(&self, id: &str) -> Result<Value> {
        let marking = &self.state().0;
        let (graded, ledger) = (marking.find(id)?, &marking.ledger);
        let (mut marks, mut changes) = (Vec::new(), Vec::new());
        for now in ledger.latest_of(id) {
            let (slot, (points, comment)) = (&now.edit.slot, class::as_one(&now.edit.marks));
            let points = points.map(|points| points.to_string()).unwrap_or_default();
            let is_old = now
                .edit
                .marks
                .iter()
                .any(|mark| marking.rubric.doubt_about(graded, mark).is_some());
            marks.push(json!({ "rule": slot.rule, "line": slot.line, "points": points, "comment": comment, "is_old": is_old }));
            changes.extend(ledger.history(id, slot));
        }
        changes.sort_by_key(|version| std::cmp::Reverse(version.number));
        let changes = changes.iter().map(|version| {
            let told =
                format!("{}: {}", version.edit.slot.told(), class::told(&version.edit.marks));
            json!({ "at": version.at, "by": by(version.source), "told": told })
        });
        let mut details = page::details(graded);
        details["marking"] = json!({
            "revision": ledger.revision(),
            "marks": marks,
            "changes": changes.collect::<Vec<_>>(),
            "entry": graded.report.entry,
        });
        Ok(details)
    }

    pub fn mark(
        &self,
        MarkRequest { seen, marks }: &MarkRequest,
    ) -> std::result::Result<Value, Rejection> {
        self.act(|marking| marking.mark(marks, *seen).map(|()| 0))
    }

    pub fn undo(&self, number: usize) -> std::result::Result<Value, Rejection> {
        self.act(|marking| Ok(marking.undo(number)?))
    }

    /// `act` returns how many marks it left alone.
    fn act(
        &self,
        act: impl FnOnce(&mut Marking) -> std::result::Result<usize, Rejection>,
    ) -> std::result::Result<Value, Rejection> {
        let (marking, writer) = &mut *self.state();
        let before = marking.ledger.revision();
        let (staying, revision) = (act(marking)?, marking.ledger.revision());
        if revision > before {
            let changed = marking.touched_since(before).into_iter();
            writer.send((
                revision,
                changed.map(|index| (index, marking.results.submissions[index].clone())).collect(),
            ));
        }
        Ok(json!({ "revision": revision, "has_changed": revision > before, "staying": staying }))
    }

    pub fn play(&self, start: Start) -> Result<Value> {
        let subject = {
            let marking = &self.state().0;
            let (graded, memory) = (marking.find(&start.id)?.clone(), marking.memory.clone());
            Playable { out: self.out.clone(), memory, layout: marking.results.layout, graded }
        };
        self.plays.start(subject, start)
    }

    pub fn close(&self) -> Result<Vec<String>> {
        self.state().1.finish()
    }
}

fn by(source: &Author) -> String {
    match source {
        Author::Review => "in review".to_owned(),
        Author::File { path, .. } | Author::Shard(path) => {
            format!("from {}", path.trim_start_matches("../"))
        }
        Author::Results => "from earlier results".to_owned(),
    }
}

/// The latest first.
fn history(marking: &Marking) -> Vec<Value> {
    let mut undone = HashSet::new();
    let act = |(age, (number, entry)): (usize, (usize, &Act))| {
        let is_undone = undone.contains(&number);
        undone.extend(entry.undoes.filter(|_| !is_undone));
        let first = entry.edits.first().filter(|_| age < LATEST_ACTS || entry.edits.len() > 1)?;
        let ids: IndexSet<&String> = entry.edits.iter().map(|edit| &edit.id).collect();
        let what: IndexSet<String> = (entry.edits.iter().take(200))
            .map(|edit| format!("{}: {}", edit.slot.told(), class::told(&edit.marks)))
            .collect();
        let more = if what.len() > 3 { "; …" } else { "" };
        let whose =
            if ids.len() > 1 { format!("{} students", ids.len()) } else { first.id.clone() };
        let told =
            format!("{whose}, {}{more}", what.into_iter().take(3).collect::<Vec<_>>().join("; "));
        let by = if entry.undoes.is_some() { "by an undo".to_owned() } else { by(&entry.source) };
        Some(
            json!({ "number": number, "at": entry.at, "by": by, "told": told, "is_undone": is_undone }),
        )
    };
    marking.ledger.since(0).rev().enumerate().filter_map(act).collect()
}
