//! From the grader's results to final grades: whose each is, the marks, lateness, and what changed.
//! Nothing is written here, so that a mistake in a sheet leaves the results folder as it was.

use std::collections::BTreeMap;

use super::folder::earlier::Earlier;
use super::folder::memory::Times;
use super::folder::{changes, sources};
use super::marks::{self, Ledger, Rubric};
use super::sheets::matching::{Matcher, Placing};
use super::{Gradebook, LateDays, Roster, late};
use crate::base::error::Result;
use crate::class::sheets::roster::WrittenTime;
use crate::report::{ClassResults, Doubt, Graded, HandIn};

/// Who is in the class, and where their grades go.
#[derive(Default)]
pub struct Sheets {
    pub roster: Option<Roster>,
    pub gradebook: Option<Gradebook>,
    /// None was given to this command, so they may be older than a submission.
    pub are_all_recalled: bool,
    pub late_days: LateDays,
}

/// A sheet, and each submission's place in it.
pub struct Placed<'a> {
    called: &'static str,
    roster: &'a Roster,
    placings: Vec<Placing>,
}

impl Sheets {
    /// Gives each submission its students and their names. The roster comes first.
    pub fn identify(&self, all: &mut [&mut HandIn]) -> Vec<Placed<'_>> {
        let book = self.gradebook.as_ref().map(|book| ("gradebook", &book.roster));
        let mut sheets: Vec<Placed> = Vec::new();
        for (called, roster) in
            self.roster.as_ref().map(|roster| ("roster", roster)).into_iter().chain(book)
        {
            let matcher = Matcher::new(roster, &all.iter().map(|one| &**one).collect::<Vec<_>>());
            let mut placings = Vec::new();
            for hand_in in all.iter_mut() {
                let mut placing = matcher.place(hand_in);
                // Stored results may know their students from a roster that is not at hand.
                if sheets.is_empty() && (called == "roster" || hand_in.students.is_empty()) {
                    hand_in.students =
                        placing.rows.iter().map(|row| roster.students[*row].person()).collect();
                } else if hand_in.unlisted && placing.is_by_name {
                    placing = Placing::default();
                } else if hand_in.students.len() > placing.rows.len()
                    || (placing.is_by_name && !hand_in.unlisted)
                {
                    // The roster knows a group's members, and a student's other ids.
                    placing = matcher.people(&hand_in.students);
                }
                if called == "roster" {
                    hand_in.unlisted = placing.rows.is_empty();
                    let names: Vec<&str> =
                        hand_in.students.iter().filter_map(|one| one.name.as_deref()).collect();
                    hand_in.name =
                        (!names.is_empty()).then(|| names.join(", ")).or(hand_in.signed.clone());
                }
                placings.push(placing);
            }
            sheets.push(Placed { called, roster, placings });
        }
        for hand_in in all.iter_mut().filter(|one| one.students.len() < one.submitters.len()) {
            hand_in.students = hand_in.submitters.clone();
        }
        sheets
    }

    /// `known` holds the times of hand-in that the folder remembers, and gets the new ones.
    pub fn settle(
        &self,
        results: &mut ClassResults,
        earlier: &Earlier,
        ledger: &Ledger,
        known: &mut BTreeMap<String, Times>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let (rubric, has_a_policy) = (Rubric::of(results), results.late_policy.is_some());
        let all = &mut results.submissions;
        let sheets = self
            .identify(&mut all.iter_mut().map(|graded| &mut graded.hand_in).collect::<Vec<_>>());
        let timed: Vec<&Placed> = sheets.iter().filter(|sheet| sheet.has_times()).collect();
        let mut times = Vec::new();
        for (index, graded) in all.iter_mut().enumerate() {
            let mut before = known.remove(&graded.id).or_else(|| times_in_results(graded, earlier));
            if timed.iter().any(|sheet| !sheet.placings[index].rows.is_empty()) {
                let seen =
                    before.filter(|_| self.are_all_recalled).map(|times| times.submission_hash);
                before = Some(Times {
                    submission_hash: seen.unwrap_or_else(|| graded.report.submission_hash.clone()),
                    written: timed.iter().flat_map(|sheet| sheet.times(index)).collect(),
                });
            }
            marks::take_back(graded);
            (graded.lateness, graded.doubts) = Default::default();
            marks::lay(graded, ledger.marks_of(&graded.id), &rubric);
            let before = before.filter(|times| !times.written.is_empty());
            if has_a_policy
                && before
                    .as_ref()
                    .is_some_and(|it| it.submission_hash != graded.report.submission_hash)
            {
                graded.doubts.push(Doubt::new(
                    "late",
                    "the submission has changed since its time of hand-in was given",
                    "Give the roster or the worksheet again, with today's times.",
                ));
            }
            times.push(before.as_ref().map(|times| times.written.clone()).unwrap_or_default());
            known.extend(before.map(|times| (graded.id.clone(), times)));
        }
        late::apply(results, &times, &self.late_days, warnings)?;
        sheets.iter().for_each(|sheet| sheet.add_doubts(&mut results.submissions));
        // A shard cannot know who is in the others.
        if let Some(sheet) =
            sheets.first().filter(|_| self.roster.is_some() && results.shard.is_none())
        {
            let present = sheet.by_student();
            let absent = sheet
                .roster
                .students
                .iter()
                .enumerate()
                .filter(|(row, _)| !present.contains_key(row));
            results.absent = absent.map(|(_, student)| student.person()).collect();
        }
        results.identical = sources::identical(&results.submissions);
        let is_a_rerun = !earlier.submissions.is_empty() && earlier.shard == results.shard;
        results.changes =
            if is_a_rerun { changes::since(earlier, &results.submissions) } else { Vec::new() };
        Ok(())
    }

    pub fn filled_gradebook(
        &self,
        results: &ClassResults,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<u8>>> {
        let Some(book) = &self.gradebook else { return Ok(None) };
        let mut all: Vec<HandIn> =
            results.submissions.iter().map(|graded| graded.hand_in.clone()).collect();
        let sheets = self.identify(&mut all.iter_mut().collect::<Vec<_>>());
        sheets
            .last()
            .map(|sheet| book.filled(&results.submissions, &sheet.placings, warnings))
            .transpose()
    }
}

/// A shard's results, and those of an earlier release, hold the time of late work and no sheet.
fn times_in_results(graded: &Graded, earlier: &Earlier) -> Option<Times> {
    let in_the_shard = graded.lateness.as_ref().map(|late| (late, &graded.report.submission_hash));
    let before =
        earlier.of(&graded.id).and_then(|it| Some((it.lateness.as_ref()?, &it.submission_hash)));
    let (late, hash) = in_the_shard.or(before).filter(|_| graded.handed_in.is_none())?;
    let written = WrittenTime {
        time: late.handed_in.clone()?,
        extensions: Vec::from_iter(in_the_shard.map(|_| late.due.clone())),
        place: format!("the earlier results, for {}", graded.id),
    };
    Some(Times { submission_hash: hash.clone(), written: vec![written] })
}

impl Placed<'_> {
    fn has_times(&self) -> bool {
        (0..self.placings.len()).any(|index| self.times(index).next().is_some())
    }

    fn times(&self, submission: usize) -> impl Iterator<Item = WrittenTime> {
        self.placings[submission].rows.iter().filter_map(|row| self.roster.times_of(*row))
    }

    fn by_student(&self) -> BTreeMap<usize, Vec<usize>> {
        let mut theirs: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, placing) in self.placings.iter().enumerate() {
            placing.rows.iter().for_each(|row| theirs.entry(*row).or_default().push(index));
        }
        theirs
    }

    fn add_doubts(&self, all: &mut [Graded]) {
        let mut add = |index: usize, cause: String, next: &str| {
            // The second sheet mostly repeats the first.
            let doubts = &mut all[index].doubts;
            if doubts.iter().all(|doubt| doubt.about != "unmatched") {
                doubts.push(Doubt::new(
                    "unmatched",
                    format!("in the {}, {cause}", self.called),
                    next,
                ));
            }
        };
        for (index, placing) in self.placings.iter().enumerate() {
            let cause = placing
                .doubt
                .clone()
                .or(placing.rows.is_empty().then(|| "no row fits it".to_owned()));
            let next = "Correct the id in its name or in the sheet. For a group, give a roster with a `group` column.";
            cause.into_iter().for_each(|cause| add(index, cause, next));
        }
        for (row, several) in self.by_student().into_iter().filter(|(_, theirs)| theirs.len() > 1) {
            let cause = format!(
                "{} has {} submissions, so none is entered in a gradebook",
                self.roster.students[row].id(),
                several.len()
            );
            several.into_iter().for_each(|index| {
                add(index, cause.clone(), "Take out those that do not count, and run again.")
            });
        }
    }
}
