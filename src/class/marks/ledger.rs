//! marks.jsonl: every change to a mark, in order. It only grows, by a line for each act of the
//! instructor's. A line that a kill cut short never counted, so an act is stored whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::error::{Context, Error, Result};
use crate::report::Mark;

pub const LEDGER_FILE: &str = "marks.jsonl";
const FORMAT: u32 = 1;

/// Where in one submission a mark goes: on a rule, on a line of source, or else on the total.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Slot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<(String, usize)>,
}

impl Slot {
    pub fn of(mark: &Mark) -> Self {
        let line = mark.line.as_ref().map(|line| (line.file.clone(), line.number));
        Self { rule: mark.rule.clone(), line }
    }

    pub fn told(&self) -> String {
        match (&self.rule, &self.line) {
            (Some(rule), _) => format!("`{rule}`"),
            (None, Some((file, number))) => format!("{file} line {number}"),
            (None, None) => "the total".to_owned(),
        }
    }
}

/// What a slot holds from now on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub id: String,
    #[serde(flatten)]
    pub slot: Slot,
    pub marks: Vec<Mark>,
    /// How many of the first marks were there already, and are not this source's.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub carried: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Edit {
    pub fn new(id: &str, slot: &Slot, marks: Vec<Mark>) -> Self {
        Self { id: id.to_owned(), slot: slot.clone(), marks, carried: 0 }
    }
}

/// Paths are from the results folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Review,
    /// `edition` tells different files of one name apart.
    File {
        path: String,
        edition: usize,
    },
    Shard(String),
    /// A results.json that held marks which this file did not.
    Results,
}

#[derive(Serialize, Deserialize)]
pub struct Act {
    format: u32,
    pub at: String,
    pub assignment: String,
    pub source: Author,
    /// The number of the entry that this one takes back. The first line is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<usize>,
    pub edits: Vec<Edit>,
}

/// What one entry put into a slot.
#[derive(Clone, Copy)]
pub struct SlotVersion<'a> {
    pub number: usize,
    pub at: &'a str,
    pub source: &'a Author,
    pub edit: &'a Edit,
}

/// The marks of one assignment. Entries of others are kept, and count for nothing here.
pub struct Ledger {
    path: PathBuf,
    assignment: String,
    entries: Vec<Act>,
    /// For each student and slot, its edits: the index of the entry, and the index within that.
    places: IndexMap<String, IndexMap<Slot, Vec<(usize, usize)>>>,
    /// How many entries the file holds, and in how many bytes.
    saved: (usize, u64),
    /// With whatever a kill left at the end.
    file_length: u64,
    lacks_a_line_break: bool,
}

impl Ledger {
    pub fn read(folder: &Path, assignment: &str) -> Result<Self> {
        let path = folder.join(LEDGER_FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.reading_given(&path)?,
        };
        let (mut entries, mut length) = (Vec::new(), 0);
        for (index, line) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate() {
            let refuse = |problem: String| {
                Error::usage(format!("{}, line {}: {problem}", path.display(), index + 1))
            };
            match serde_json::from_slice::<Act>(
                line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line),
            ) {
                Ok(entry) if entry.format > FORMAT => {
                    return Err(refuse("a later homeplate wrote it; upgrade homeplate".to_owned()));
                }
                Ok(entry) => entries.push(entry),
                Err(_) if !line.ends_with(b"\n") => break,
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(error) => {
                    return Err(refuse(format!(
                        "these marks cannot be read ({error}). Mend that line, or delete it"
                    )));
                }
            }
            length += line.len();
        }
        let mut ledger = Self {
            path,
            assignment: assignment.to_owned(),
            saved: (entries.len(), length as u64),
            entries,
            places: IndexMap::new(),
            file_length: bytes.len() as u64,
            lacks_a_line_break: length > 0 && bytes[length - 1] != b'\n',
        };
        ledger.index_from(0);
        Ok(ledger)
    }

    fn index_from(&mut self, first: usize) {
        let entries = self.entries.iter().enumerate().skip(first);
        for (at, entry) in entries.filter(|(_, entry)| entry.assignment == self.assignment) {
            for (within, edit) in entry.edits.iter().enumerate() {
                let slots = self.places.entry(edit.id.clone()).or_default();
                slots.entry(edit.slot.clone()).or_default().push((at, within));
            }
        }
    }

    /// The number of the last entry.
    pub fn revision(&self) -> usize {
        self.entries.len()
    }

    /// This assignment's entries after a revision, each with its number.
    pub fn since(&self, revision: usize) -> impl DoubleEndedIterator<Item = (usize, &Act)> {
        let later = self.entries.iter().enumerate().skip(revision);
        later
            .filter(|(_, entry)| entry.assignment == self.assignment)
            .map(|(at, entry)| (at + 1, entry))
    }

    /// Another assignment that has marks here.
    pub fn other_assignment(&self) -> Option<&str> {
        self.entries
            .iter()
            .rev()
            .map(|entry| entry.assignment.as_str())
            .find(|name| *name != self.assignment)
    }

    fn version(&self, (at, within): (usize, usize)) -> SlotVersion<'_> {
        let entry = &self.entries[at];
        SlotVersion {
            number: at + 1,
            at: &entry.at,
            source: &entry.source,
            edit: &entry.edits[within],
        }
    }

    /// The oldest first.
    pub fn history(&self, id: &str, slot: &Slot) -> Vec<SlotVersion<'_>> {
        let places = self.places.get(id).and_then(|slots| slots.get(slot));
        places.into_iter().flatten().map(|place| self.version(*place)).collect()
    }

    /// The latest version of each of a student's slots, emptied ones too.
    pub fn latest_of(&self, id: &str) -> impl Iterator<Item = SlotVersion<'_>> {
        let slots = self.places.get(id).into_iter().flat_map(IndexMap::values);
        slots.filter_map(|places| Some(self.version(*places.last()?)))
    }

    /// The same for all students.
    pub fn latest(&self) -> impl Iterator<Item = SlotVersion<'_>> {
        self.places.keys().flat_map(|id| self.latest_of(id))
    }

    pub fn marks_of(&self, id: &str) -> Vec<Mark> {
        self.latest_of(id).flat_map(|version| version.edit.marks.clone()).collect()
    }

    /// They count at once, and last only after `save`.
    pub fn add(&mut self, source: Author, undoes: Option<usize>, edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        let at = format!("{:.0}", jiff::Timestamp::now());
        let assignment = self.assignment.clone();
        self.entries.push(Act { format: FORMAT, at, assignment, source, undoes, edits });
        self.index_from(self.entries.len() - 1);
    }

    /// Returns once the disk holds all entries. If it cannot, those that were added are forgotten.
    pub fn save(&mut self) -> Result<()> {
        if self.saved.0 == self.entries.len() {
            return Ok(());
        }
        let written = self.append();
        if written.is_err() {
            self.entries.truncate(self.saved.0);
            self.places.clear();
            self.index_from(0);
        }
        written.writing(&self.path)
    }

    fn append(&mut self) -> io::Result<()> {
        let mut bytes = Vec::from_iter(self.lacks_a_line_break.then_some(b'\n'));
        for entry in &self.entries[self.saved.0..] {
            serde_json::to_writer(&mut bytes, entry)?;
            bytes.push(b'\n');
        }
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        if file.metadata()?.len() != self.file_length {
            return Err(io::Error::other(
                "something else has changed it; start this command again",
            ));
        }
        let whole = self.saved.1;
        file.set_len(whole)?;
        self.file_length = whole;
        file.seek(io::SeekFrom::Start(whole))?;
        if let Err(error) = file.write_all(&bytes).and_then(|()| file.sync_data()) {
            return file.set_len(whole).and(Err(error));
        }
        self.file_length += bytes.len() as u64;
        (self.saved, self.lacks_a_line_break) = ((self.entries.len(), self.file_length), false);
        Ok(())
    }
}
