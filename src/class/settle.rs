//! From the grader's results to final grades: whose each is, the marks, lateness, and what changed.
//! Nothing is written here, so that a mistake in a sheet leaves the results folder as it was.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::matching::{Matcher, Placing};
use super::run::worth;
use super::{Download, Earlier, Gradebook, Marks, Overrides, Roster, changes, copies, late, marks};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::report::{ClassResults, Doubt, Graded, HandIn, Points};

/// What the instructor gives beside the submissions.
#[derive(Default)]
pub struct Sheets {
    pub roster: Option<Roster>,
    pub gradebook: Option<Gradebook>,
    pub marks: Option<Marks>,
}

#[derive(Default)]
pub struct Settled {
    pub gradebook: Option<Vec<u8>>,
    pub warnings: Vec<String>,
}

/// A sheet, and each submission's place in it.
struct Placed<'a> {
    called: &'static str,
    roster: &'a Roster,
    placings: Vec<Placing>,
}

impl Sheets {
    /// Checks the marks against the whole download, before any grading.
    pub fn check_against(
        &mut self,
        download: &Download,
        assignment: &Assignment,
        overrides: &Overrides,
    ) -> Result<()> {
        let own = |id: &String| overrides.used.get(id).map_or(assignment, |(_, changed)| changed);
        self.resolve_marks(download.hand_ins(), &|index| {
            worth(own(&download.entries[index].hand_in.id)).collect()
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
        self.identify(&mut all.iter_mut().collect::<Vec<_>>());
        self.marks.as_mut().map_or(Ok(()), |marks| marks.resolve(&all, worth))
    }

    /// Gives each submission its students and their names. The roster comes first.
    fn identify(&self, all: &mut [&mut HandIn]) -> Vec<Placed<'_>> {
        let book = self.gradebook.as_ref().map(|book| ("gradebook", &book.roster));
        let mut sheets: Vec<Placed> = Vec::new();
        for (called, roster) in
            self.roster.as_ref().map(|roster| ("roster", roster)).into_iter().chain(book)
        {
            let matcher = Matcher::new(roster, &all.iter().map(|one| &**one).collect::<Vec<_>>());
            let mut placings = Vec::new();
            for hand_in in all.iter_mut() {
                let mut placing = matcher.place(hand_in);
                if sheets.is_empty() {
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

    pub fn settle(&self, results: &mut ClassResults, earlier: &Earlier) -> Result<Settled> {
        let mut settled = Settled::default();
        let nothing = Earlier::default();
        let earlier = if earlier.assignment == results.assignment { earlier } else { &nothing };
        let brought = Earlier::marks_in(&results.submissions);
        results.submissions.iter_mut().for_each(marks::take_back);
        let sheets = self.identify(
            &mut results
                .submissions
                .iter_mut()
                .map(|graded| &mut graded.hand_in)
                .collect::<Vec<_>>(),
        );
        let kept = || {
            let others = earlier.submissions.values().filter(|one| brought.of(&one.id).is_none());
            Marks::kept(brought.submissions.values().chain(others).map(|one| (&one.id, &one.marks)))
        };
        self.marks.as_ref().unwrap_or(&kept()).apply(results, &[earlier, &brought])?;
        let (had, has) = (
            kept().count(),
            results.submissions.iter().map(|graded| graded.marks.len()).sum::<usize>(),
        );
        if self.marks.is_none() && had > 0 {
            let lost = if had > has {
                format!(", and the other {} belong to no submission now", had - has)
            } else {
                String::new()
            };
            settled.warnings.push(format!(
                "without --marks, {has} marks of the earlier results are kept{lost}"
            ));
        }
        let times: Vec<_> = (0..results.submissions.len())
            .map(|index| sheets.iter().flat_map(|sheet| sheet.times(index)).collect())
            .collect();
        late::apply(results, &times, &mut settled.warnings)?;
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
        results.identical = copies::identical(&results.submissions);
        let is_a_rerun = !earlier.submissions.is_empty() && earlier.shard == results.shard;
        results.changes =
            if is_a_rerun { changes::since(earlier, &results.submissions) } else { Vec::new() };
        if let Some((book, sheet)) = self.gradebook.as_ref().zip(sheets.last()) {
            settled.gradebook =
                Some(book.filled(&results.submissions, &sheet.placings, &mut settled.warnings)?);
        }
        Ok(settled)
    }
}

impl Placed<'_> {
    fn times(&self, submission: usize) -> impl Iterator<Item = late::Written> {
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
