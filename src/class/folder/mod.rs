//! A results folder through one `grade` or `merge`: what it held, what it is given, and what it
//! then holds. Marks and sheets are safe on the disk before any result is replaced.

pub mod changes;
pub mod earlier;
pub mod grades_csv;
mod hand_back;
pub mod memory;
pub mod merge;
pub mod publish;
pub mod sources;
pub mod store;
#[cfg(test)]
mod tests;
pub mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use self::earlier::{Earlier, RESULTS_FILE};
use self::memory::{AssignmentAt, Kept, Memory, Whereabouts, resolved, way_from};
use self::merge::ShardFolder;
use super::marks::{LEDGER_FILE, Ledger, MarksFile, intake};
use super::settle::Sheets;
use super::{Download, Gradebook, LateDays, Overrides, Roster, Store, batch};

use crate::assignment::Assignment;
use crate::base::error::{Context, Error, Result};
use crate::report::class::summary;
use crate::report::{ClassResults, HandIn, Points, one_line};

/// What the instructor gives beside the submissions.
#[derive(Default)]
pub struct Inputs {
    pub roster: Option<PathBuf>,
    pub gradebook: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    /// The assignment's own, by which its column may be named too.
    pub titles: Vec<String>,
    pub marks: Option<PathBuf>,
    pub forget: Vec<SheetKind>,
    pub late_days: LateDays,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum SheetKind {
    Roster,
    Gradebook,
}

pub struct Folder {
    out: PathBuf,
    earlier: Earlier,
    memory: Memory,
    /// The sheets that are still to be copied into the folder.
    fresh: Vec<(Kept, Vec<u8>)>,
    sheets: Sheets,
    marks: Option<MarksFile>,
    parts: Vec<ShardFolder>,
    /// What is taken from the folder's memory, in words.
    pub recalled: Vec<String>,
    warnings: Vec<String>,
}

impl Folder {
    /// Writes nothing, so that a mistake in a sheet costs no time. `parts` are the shards to merge.
    pub fn open(
        out: &Path,
        assignment: &str,
        given: &Inputs,
        parts: Vec<ShardFolder>,
    ) -> Result<Self> {
        let memory = Memory::read(out)?;
        let (earlier, sheets, fresh, recalled, warnings) = Default::default();
        let mut folder = Self {
            out: out.to_owned(),
            earlier,
            memory: Memory { assignment: assignment.to_owned(), ..Memory::default() },
            fresh,
            sheets,
            marks: None,
            parts,
            recalled,
            warnings,
        };
        folder.protect(given.roster.iter().chain(&given.gradebook).chain(&given.marks))?;
        folder.earlier = Earlier::read(out, memory.is_some())?;
        folder.check_the_assignment(given)?;
        folder.memory =
            memory.filter(|memory| memory.assignment == assignment).unwrap_or(folder.memory);
        folder.read_sheets(given)?;
        folder.marks = given.marks.as_deref().map(MarksFile::read).transpose()?;
        let files = given.roster.iter().chain(&given.gradebook).chain(&given.marks);
        folder.memory.own_files.extend(files.map(|file| way_from(out, file)));
        Ok(folder)
    }

    /// Refuses an input that lies where a result is written.
    pub fn protect<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let out = resolved(&self.out);
        let written = publish::all_names().map(|name| (name, out.join(name)));
        let written: Vec<_> =
            written.filter(|(_, path)| path.exists() && !path.is_symlink()).collect();
        for input in inputs {
            let path = resolved(input);
            if let Some((name, _)) =
                written.iter().find(|(_, ours)| path.starts_with(resolved(ours)))
            {
                return Err(Error::usage(format!(
                    "{} would be overwritten, since the results folder has a {name} of its own; move or rename it, or give another --out",
                    input.display()
                )));
            }
        }
        Ok(())
    }

    /// Another assignment is what a forgotten `--assignment` looks like.
    fn check_the_assignment(&mut self, given: &Inputs) -> Result<()> {
        let (out, ours) = (self.out.display(), &self.memory.assignment);
        let ledger = Ledger::read(&self.out, ours)?;
        let is_another = !self.earlier.submissions.is_empty() && self.earlier.assignment != *ours;
        let in_results = (is_another && !self.earlier.marks().is_empty())
            .then_some(self.earlier.assignment.as_str());
        let may_be_another = is_another || self.earlier.submissions.is_empty();
        let marked = in_results.or(ledger.other_assignment().filter(|_| may_be_another));
        match marked.map(one_line) {
            Some(other) if given.marks.is_none() && ledger.latest().next().is_none() => {
                return Err(Error::usage(format!(
                    "{out} holds results of `{other}` with your marks, and this is `{ours}`; give that assignment, or another --out. If it was only renamed, write `name = {other:?}` in it"
                )));
            }
            Some(other) => self.warnings.push(format!(
                "the marks for `{other}` stay in {LEDGER_FILE}, and do not count for `{ours}`"
            )),
            None => {}
        }
        self.warnings.extend(is_another.then(|| {
            let other = one_line(&self.earlier.assignment);
            format!("{out} holds results of `{other}`, which will be replaced by those of `{ours}`")
        }));
        Ok(())
    }

    fn read_sheets(&mut self, given: &Inputs) -> Result<()> {
        let roster = self.find(SheetKind::Roster, given)?;
        let book = self.find(SheetKind::Gradebook, given)?;
        let Memory { assignment, column, scale, .. } = &mut self.memory;
        let read = |path: PathBuf| {
            let named = |column: Option<&str>| Gradebook::read(&path, column, assignment, *scale);
            named(column.as_deref()).or_else(|error| {
                let titles = given.titles.iter().map(String::as_str).filter(|_| column.is_none());
                *column = Some(Gradebook::title_among(&path, titles, *scale).ok_or(error)?);
                named(column.as_deref())
            })
        };
        self.sheets = Sheets {
            roster: roster.as_deref().map(Roster::read).transpose()?,
            gradebook: book.map(read).transpose()?,
            are_all_recalled: given.roster.is_none() && given.gradebook.is_none(),
            late_days: given.late_days.clone(),
        };
        Ok(())
    }

    /// The file to read: the one that is given, or else the folder's copy, or else a shard's.
    fn find(&mut self, what: SheetKind, given: &Inputs) -> Result<Option<PathBuf>> {
        let is_the_roster = what == SheetKind::Roster;
        let (called, file) =
            if is_the_roster { ("roster", &given.roster) } else { ("gradebook", &given.gradebook) };
        let of = |memory: &Memory| {
            if is_the_roster { memory.roster.clone() } else { memory.gradebook.clone() }
        };
        let in_a_shard = self.parts.iter().find_map(|part| Some((part, of(&part.memory)?)));
        let mut settings = (self.memory.column.clone(), self.memory.scale);
        let (mut kept, mut path) = (None, None);
        if let Some(file) = file {
            settings = (given.column.clone(), given.scale);
            // A pipe can be read only once.
            if file.is_file() {
                let bytes = fs::read(file).reading_given(file)?;
                self.fresh.push((kept.insert(Kept::of(&self.out, file, &bytes)).clone(), bytes));
            }
            path = Some(file.clone());
        } else if given.forget.contains(&what) {
            self.memory.times.clear();
            self.earlier.forget_times();
        } else if let Some(own) = of(&self.memory) {
            let (original, copy) = (resolved(&self.out.join(&own.given_as)), own.path(&self.out));
            let (name, bytes) =
                (original.file_name().unwrap_or_default().display(), fs::read(&copy));
            let bytes = bytes.map_err(|error| {
                Error::usage(format!("the folder's copy of the {called} cannot be read ({error}); give --{called} again, or --forget {called}"))
            })?;
            self.recalled.push(format!("the {called} {name}"));
            if original.is_file()
                && fs::read(&original).is_ok_and(|now| now != bytes)
                && !original.starts_with(resolved(&self.out).join(publish::GRADEBOOK))
            {
                self.warnings.push(format!("{name} has changed since it was given, and the earlier {called} is used; give --{called} to use the new one"));
            }
            (kept, path) = (Some(own), Some(copy));
        } else if let Some((part, theirs)) = in_a_shard {
            let copy = theirs.path(&part.folder);
            let bytes = fs::read(&copy).reading_given(&copy)?;
            let ours = Kept::of(&self.out, &part.folder.join(&theirs.given_as), &bytes);
            self.recalled.push(format!("the {called} of {}", part.folder.display()));
            settings = (part.memory.column.clone(), part.memory.scale);
            self.fresh.push((ours.clone(), bytes));
            (kept, path) = (Some(ours), Some(copy));
        }
        match what {
            SheetKind::Roster => self.memory.roster = kept,
            SheetKind::Gradebook => {
                (self.memory.gradebook, (self.memory.column, self.memory.scale)) = (kept, settings);
            }
        }
        Ok(path)
    }

    pub fn own_paths(&self) -> Vec<PathBuf> {
        self.memory.own_paths(&self.out)
    }

    /// The folder of overrides that the last run had. `part` is the exercise's folder, if there are several.
    pub fn earlier_overrides(&mut self, part: &str) -> Option<PathBuf> {
        let earlier = self.memory.origin.as_ref()?.assignments.iter().find(|it| it.part == part)?;
        let folder = resolved(&self.out.join(earlier.overrides.as_ref()?));
        if !folder.is_dir() {
            let name = one_line(&folder.to_string_lossy());
            self.warnings.push(format!("{name} is gone, so its overrides no longer count"));
        }
        Some(folder).filter(|folder| folder.is_dir())
    }

    /// `within` is the homework's folder, where the download holds a term's repositories.
    pub fn note_the_origin(
        &mut self,
        download: &Path,
        within: Option<&str>,
        assignments: Vec<AssignmentAt>,
    ) {
        let download = download.to_string_lossy().into_owned();
        let origin = Whereabouts { download, within: within.map(String::from), assignments };
        self.memory.origin = Some(origin.moved(|path| way_from(&self.out, path)));
    }

    /// Checks the marks file against the whole download, before any grading.
    pub fn check_against(
        &mut self,
        download: &Download,
        assignment: &Assignment,
        overrides: &Overrides,
    ) -> Result<()> {
        let own = |id: &String| overrides.used.get(id).map_or(assignment, |(_, changed)| changed);
        self.resolve_marks(download.hand_ins(), &|index| {
            batch::worth(own(&download.entries[index].hand_in.id)).collect()
        })
    }

    /// The same for results that are merged.
    pub fn check_against_results(&mut self, results: &ClassResults) -> Result<()> {
        let all = &results.submissions;
        self.resolve_marks(all.iter().map(|graded| graded.hand_in.clone()).collect(), &|index| {
            let usual = |id: &String| results.worth.get(id).copied().unwrap_or_default();
            let rules = all[index].report.rules.iter();
            rules
                .map(|rule| {
                    (
                        rule.id.clone(),
                        if rule.max_points.0 > 0.0 { rule.max_points } else { usual(&rule.id) },
                    )
                })
                .collect()
        })
    }

    fn resolve_marks(
        &mut self,
        mut all: Vec<HandIn>,
        worth: &dyn Fn(usize) -> IndexMap<String, Points>,
    ) -> Result<()> {
        let Some(marks) = &mut self.marks else { return Ok(()) };
        self.sheets.identify(&mut all.iter_mut().collect::<Vec<_>>());
        marks.resolve(&all, worth)
    }

    /// The store is the proof that this run alone writes here. Returns what the instructor should know.
    pub fn publish(mut self, results: &mut ClassResults, _held: &Store) -> Result<Vec<String>> {
        let mut kept = Ledger::read(&self.out, &self.earlier.assignment)?;
        intake::adopt(&mut kept, intake::offer_of(self.earlier.marks().into_iter()));
        kept.save()?;
        let (nothing, mut warnings) = (Earlier::default(), std::mem::take(&mut self.warnings));
        let earlier =
            if self.earlier.assignment == results.assignment { &self.earlier } else { &nothing };
        let mut ledger = Ledger::read(&self.out, &results.assignment)?;
        for part in &mut self.parts {
            let path = way_from(&self.out, &part.folder);
            intake::take_a_shard(
                &mut ledger,
                &path,
                std::mem::take(&mut part.marks),
                &mut warnings,
            );
            self.memory.times.append(&mut part.memory.times);
            let moved = |way: &Path| way_from(&self.out, &part.folder.join(way));
            let theirs = part.memory.origin.take().map(|origin| origin.moved(moved));
            self.memory.origin = self.memory.origin.take().or(theirs);
        }
        for part in self.parts {
            intake::adopt(&mut ledger, part.other_marks);
        }
        if let Some(file) = &self.marks {
            let path = way_from(&self.out, &file.path);
            intake::take_a_file(&mut ledger, (file, path), (results, earlier), &mut warnings)?;
        }
        self.sheets.settle(results, earlier, &ledger, &mut self.memory.times, &mut warnings)?;
        let gradebook = self.sheets.filled_gradebook(results, &mut warnings)?;
        warnings.extend(about_what_is_missing(results, earlier, &ledger));
        ledger.save()?;
        self.memory.write(&self.out, &self.fresh)?;
        if let Some(damage) = &self.earlier.damage {
            warnings.push(format!("{RESULTS_FILE} could not be read ({damage}). No mark is lost, but changed grades cannot be listed"));
        }
        publish::everything(results, &self.out, gradebook, &self.earlier, &mut warnings)?;
        Ok(warnings)
    }
}

/// What earlier runs had and this one lacks.
fn about_what_is_missing(
    results: &ClassResults,
    earlier: &Earlier,
    ledger: &Ledger,
) -> Vec<String> {
    let all = || results.submissions.iter();
    let present: IndexSet<&String> = all().map(|graded| &graded.id).collect();
    let marked = ledger.latest().filter(|now| !now.edit.marks.is_empty()).map(|now| &now.edit.id);
    let absent: IndexSet<&String> =
        marked.filter(|id| results.shard.is_none() && !present.contains(id)).collect();
    let lost_an_override = all().filter(|graded| {
        graded.override_file.is_none()
            && earlier.of(&graded.id).is_some_and(|before| before.override_file.is_some())
    });
    let lists: [(Vec<String>, String); 2] = [
        (
            absent.into_iter().cloned().collect(),
            format!("these are not in this run, and their marks wait in {LEDGER_FILE}"),
        ),
        (
            lost_an_override.map(|graded| graded.id.clone()).collect(),
            "these had an override, and are now graded without it".to_owned(),
        ),
    ];
    let lists = lists.into_iter().filter(|(ids, _)| !ids.is_empty());
    lists.map(|(ids, what)| format!("{what}: {}", summary::first_of(ids).join(", "))).collect()
}
