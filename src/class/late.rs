//! Takes the late penalty off, by the platform's own time of hand-in and never by a file's date.

use std::collections::HashMap;

use chrono::{DateTime, FixedOffset, TimeDelta};

use super::directory::Directory;
use crate::assignment::model::{Late, Penalty, due_time};
use crate::base::error::{Error, Result};
use crate::base::moment::Moment;
use crate::report::{ClassResults, Doubt, Graded, Lateness, Layout, Points};

const DAY: i64 = 24 * 3600;
const SHOWN: &str = "%Y-%m-%d %H:%M:%S %:z";

/// A time of hand-in as it is written, and where.
pub type Written = (String, String);

/// `times` holds, for each submission, those of its students' rows in a worksheet.
pub fn apply(
    results: &mut ClassResults,
    times: &[Vec<Written>],
    warnings: &mut Vec<String>,
) -> Result<()> {
    let directory = Directory::new(results.submissions.iter().map(|graded| &graded.hand_in));
    let mut extended: HashMap<usize, DateTime<FixedOffset>> = HashMap::new();
    let own = results.submissions.iter().filter_map(|graded| graded.late_policy.as_ref());
    let extensions = results.late_policy.iter().chain(own).flat_map(|policy| &policy.extensions);
    for (id, due) in extensions.filter_map(|(id, due)| Some((id, due_time(due)?))) {
        let warning = format!("the extension for `{id}` fits no submission");
        if directory.all_of(id).is_empty()
            && results.shard.is_none()
            && !warnings.contains(&warning)
        {
            warnings.push(warning);
        }
        for index in directory.all_of(id) {
            extended.entry(*index).and_modify(|other| *other = due.max(*other)).or_insert(due);
        }
    }
    let mut untimed = 0;
    for (index, graded) in results.submissions.iter_mut().enumerate() {
        let Some(policy) = graded.late_policy.clone().or(results.late_policy.clone()) else {
            continue;
        };
        let is_extended = extended.contains_key(&index)
            || graded.late_policy.as_ref().is_some_and(|own| {
                results.late_policy.as_ref().is_some_and(|usual| usual.due != own.due)
            });
        let Some(due) = extended.get(&index).copied().or(due_time(&policy.due)) else { continue };
        let own =
            graded.handed_in.clone().map(|time| (time, format!("the download, for {}", graded.id)));
        let read = |(time, place): &Written| {
            Moment::read(time).and_then(|moment| moment.seen_from(*due.offset())).ok_or_else(|| {
                Error::usage(format!("{place}: the time of hand-in `{time}` cannot be read; write it as 2026-03-10 23:59"))
            })
        };
        let all: Vec<_> = own.iter().chain(&times[index]).map(read).collect::<Result<_>>()?;
        match all.into_iter().max() {
            Some(at) if at <= due + TimeDelta::minutes(policy.grace_minutes.into()) => {}
            Some(at) => charge(graded, &policy, due, Some(at)),
            None if graded.late && is_extended => graded.doubts.push(Doubt::new(
                "late",
                "it has an extension, and the platform says LATE without a time, so nothing was taken off",
                "Look up the time. If it is past the extension, take the points off with a mark.",
            )),
            None if graded.late => charge(graded, &policy, due, None),
            None => untimed += usize::from(results.layout != Some(Layout::Canvas)),
        }
    }
    warnings.extend((untimed > 0 && results.shard.is_none()).then(|| {
        format!("the time of hand-in is not known for {untimed} of the submissions, so they count as on time. Give Moodle's worksheet, or a roster with a column `submitted at`")
    }));
    Ok(())
}

fn charge(
    graded: &mut Graded,
    policy: &Late,
    due: DateTime<FixedOffset>,
    at: Option<DateTime<FixedOffset>>,
) {
    let days =
        at.map(|at| u32::try_from(((at - due).num_seconds() + DAY - 1) / DAY).unwrap_or(u32::MAX));
    let points = |penalty: &Option<Penalty>| penalty.as_ref()?.out_of(graded.report.max_score.0);
    let by_the_day = days.zip(points(&policy.per_day)).map(|(days, each)| f64::from(days) * each);
    let penalty = by_the_day.or(points(&policy.flat)).or(points(&policy.per_day)).unwrap_or(0.0);
    let score_before = graded.report.score;
    let penalty =
        Points::of(penalty.min(points(&policy.cap).unwrap_or(f64::MAX)).min(score_before.0));
    if graded.marks.is_empty() {
        graded.grader_score = graded.graders_part();
    }
    graded.report.score = Points::of(score_before.0 - penalty.0);
    let handed_in = at.map(|at| at.format(SHOWN).to_string());
    graded.lateness = Some(Lateness {
        days,
        due: due.format(SHOWN).to_string(),
        handed_in,
        score_before,
        penalty,
    });
}
