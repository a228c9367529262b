//! One upload to Gradescope, as its submission_metadata.json describes it: whose it is, and how late.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::directory::Directory;
use super::late;
use super::sheets::roster::WrittenTime;
use crate::assignment::Assignment;
use crate::assignment::model::due_time;
use crate::base::disk::encoding::readable;
use crate::base::error::{Context, Error, Result};
use crate::base::language::tr;
use crate::report::{Graded, HandIn, Lateness, Report};

pub struct Upload {
    hand_in: HandIn,
    written: WrittenTime,
}

impl Upload {
    pub fn read(path: &Path) -> Result<Self> {
        let text = readable(&fs::read(path).reading_given(path)?);
        let all: Value = serde_json::from_str(&text).reading_given(path)?;
        let place = path.display().to_string();
        let time = all["created_at"].as_str().ok_or_else(|| {
            Error::usage(format!(
                "{place} has no `created_at`; give Gradescope's submission_metadata.json"
            ))
        })?;
        let users = || all["users"].as_array().into_iter().flatten();
        let ids = users().flat_map(|user| ["sid", "email"].map(|key| user[key].as_str()));
        // A user's own due date differs from the assignment's where they have an extension.
        let own = users().filter_map(|user| user["assignment"]["due_date"].as_str());
        let extensions =
            own.filter(|due| all["assignment"]["due_date"] != *due).map(String::from).collect();
        Ok(Self {
            hand_in: HandIn {
                aliases: ids.flatten().map(String::from).collect(),
                ..HandIn::default()
            },
            written: WrittenTime { time: time.to_owned(), extensions, place },
        })
    }

    /// The report less the assignment's late penalty, with a note that says so.
    pub fn charged(&self, report: Report, assignment: &Assignment) -> Result<Report> {
        let Some(policy) = &assignment.late else { return Ok(report) };
        let (mut extended, _) =
            late::extensions([policy].into_iter(), &Directory::new([&self.hand_in]));
        let Some(due) = extended.remove(&0).or(due_time(&policy.due)) else { return Ok(report) };
        let mut graded = Graded::new(self.hand_in.clone(), report);
        late::charge_by_time(&mut graded, policy, due, &[&self.written], 0)?;
        let mut report = graded.report;
        if let Some(Lateness { days, due, handed_in: Some(at), .. }) = graded.lateness {
            // What was really taken off could give away a total that is hidden.
            let cost = late::cost(policy, days, report.max_score);
            report.notes.insert(0, tr!(
                report.lang,
                "It is late (due {due}, handed in {at}). The penalty of {cost} is taken off the total.",
                "지각 제출입니다(마감 {due}, 제출 {at}). 총점에서 {cost}점을 뺍니다."
            ));
        }
        Ok(report)
    }
}
