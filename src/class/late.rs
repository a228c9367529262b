//! Takes the late penalty off, by the platform's own time of hand-in and never by a file's date.

use std::collections::HashMap;

use jiff::ZonedDateTime;

use super::directory::Directory;
use super::sheets::roster::WrittenTime;
use super::term::LateDays;

use crate::assignment::model::{Late, Penalty, due_time};
use crate::base::error::{Error, Result};
use crate::base::moment::Moment;
use crate::report::class::summary;
use crate::report::{ClassResults, Doubt, Graded, Lateness, Layout, Points};

const SHOWN: &str = "%Y-%m-%d %H:%M:%S %:z";

impl WrittenTime {
    fn read(&self, what: &str, text: &str, due: &ZonedDateTime) -> Result<(ZonedDateTime, Moment)> {
        Moment::read(text).and_then(|moment| Some((moment.beside(due)?, moment))).ok_or_else(|| {
            Error::usage(format!(
                "{}: the {what} `{text}` cannot be read; write it as 2026-03-10 23:59",
                self.place
            ))
        })
    }
}

/// `times` holds, for each submission, those of its students' rows in a worksheet.
pub fn apply(
    results: &mut ClassResults,
    times: &[Vec<WrittenTime>],
    late_days: &LateDays,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let directory = Directory::new(results.submissions.iter().map(|graded| &graded.hand_in));
    let own = results.submissions.iter().filter_map(|graded| graded.late_policy.as_ref());
    let (mut extended, strays) = extensions(results.late_policy.iter().chain(own), &directory);
    for id in strays.into_iter().filter(|_| results.shard.is_none()) {
        let warning = format!("the extension for `{id}` fits no submission");
        warnings.extend((!warnings.contains(&warning)).then_some(warning));
    }
    let mut untimed = Vec::new();
    for (index, graded) in results.submissions.iter_mut().enumerate() {
        let Some(policy) = policy_of(graded, &results.late_policy) else { continue };
        let allowance = late_days.left_for(graded, results.layout);
        let is_extended = extended.contains_key(&index)
            || graded.late_policy.as_ref().is_some_and(|own| {
                results.late_policy.as_ref().is_some_and(|usual| usual.due != own.due)
            });
        let Some(due) = extended.remove(&index).or(due_time(&policy.due)) else { continue };
        let own = graded.handed_in.clone().map(|time| WrittenTime {
            time,
            extensions: Vec::new(),
            place: format!("the download, for {}", graded.id),
        });
        let written: Vec<&WrittenTime> = own.iter().chain(&times[index]).collect();
        match (written.is_empty(), graded.late) {
            (false, _) => charge_by_time(graded, &policy, due, &written, allowance)?,
            (true, true) if is_extended => graded.doubts.push(Doubt::new(
                "late",
                "it has an extension, and the platform says LATE without a time, so nothing was taken off",
                "Look up the time. If it is past the extension, take the points off with a mark.",
            )),
            (true, true) => charge(graded, &policy, &due, None, allowance),
            (true, false) => untimed.extend((results.layout != Some(Layout::Canvas)).then(|| graded.id.clone())),
        }
    }
    warnings.extend((!untimed.is_empty() && results.shard.is_none()).then(|| {
        let (count, whose) = (untimed.len(), summary::first_of(untimed).join(", "));
        format!("the time of hand-in is not known for {count} of the submissions, so they count as on time: {whose}. Give Moodle's worksheet, or a roster with a column `submitted at`. In a course, name it KEY.csv and put it among the submissions")
    }));
    Ok(())
}

/// The latest due time of each submission that has an extension, and the ids that fit none.
pub fn extensions<'a>(
    policies: impl Iterator<Item = &'a Late>,
    directory: &Directory,
) -> (HashMap<usize, ZonedDateTime>, Vec<&'a str>) {
    let (mut extended, mut strays) = (HashMap::<usize, ZonedDateTime>::new(), Vec::new());
    for (id, due) in policies.flat_map(|policy| &policy.extensions) {
        let Some(due) = due_time(due) else { continue };
        strays.extend(directory.all_of(id).is_empty().then_some(id.as_str()));
        for index in directory.all_of(id) {
            let latest = extended.entry(*index).or_insert(due.clone());
            *latest = due.clone().max(latest.clone());
        }
    }
    (extended, strays)
}

/// The last of the times counts, against the last of the due times. The `allowance` of late days
/// pays first.
pub fn charge_by_time(
    graded: &mut Graded,
    policy: &Late,
    mut due: ZonedDateTime,
    written: &[&WrittenTime],
    allowance: u32,
) -> Result<()> {
    for one in written {
        for extension in &one.extensions {
            let (beside, moment) = one.read("extension", extension, &due)?;
            due = due.max(moment.exact().unwrap_or(beside));
        }
    }
    let times = written.iter().map(|one| one.read("time of hand-in", &one.time, &due));
    let last = times.collect::<Result<Vec<_>>>()?.into_iter().max_by_key(|(at, _)| at.timestamp());
    let is_late = |(at, _): &(ZonedDateTime, Moment)| {
        at.duration_since(&due).as_secs() > i64::from(policy.grace_minutes) * 60
    };
    let Some((at, days)) =
        last.filter(is_late).and_then(|(at, moment)| Some((at, moment.days_since(&due)?)))
    else {
        return Ok(());
    };
    let (fewest, most) = days.into_inner();
    let [least_cost, most_cost] =
        [fewest, most].map(|days| cost(policy, Some(days), graded.report.max_score));
    if least_cost != most_cost {
        graded.doubts.push(Doubt::new(
            "late",
            format!("its late days were counted as {fewest}, and may be {most}, since some clocks were changed after it was due"),
            "Look at its time by your own clock. If it is a day later, take the points off with a mark.",
        ));
    }
    charge(graded, policy, &due, Some((at, fewest)), allowance);
    Ok(())
}

/// `days` is `None` where the platform says only that work is late.
pub fn cost(policy: &Late, days: Option<u32>, maximum: Points) -> Points {
    let points = |penalty: &Option<Penalty>| penalty.as_ref()?.out_of(maximum.0);
    let by_the_day = days.zip(points(&policy.per_day)).map(|(days, each)| f64::from(days) * each);
    let penalty = by_the_day.or(points(&policy.flat)).or(points(&policy.per_day)).unwrap_or(0.0);
    Points::of(penalty.min(points(&policy.cap).unwrap_or(f64::MAX)))
}

fn charge(
    graded: &mut Graded,
    policy: &Late,
    due: &ZonedDateTime,
    at: Option<(ZonedDateTime, u32)>,
    allowance: u32,
) {
    let days = at.as_ref().map(|(_, days)| *days);
    if days.is_none() && allowance > 0 {
        graded.doubts.push(Doubt::new(
            "late",
            "the platform says LATE without a time, so no late day was spent",
            "Give its time in a sheet that is named as the homework, beside the download.",
        ));
    }
    graded.lateness = Some(Lateness {
        days,
        late_days_spent: days.unwrap_or(0).min(allowance),
        due: due.strftime(SHOWN).to_string(),
        handed_in: at.map(|(at, _)| at.strftime(SHOWN).to_string()),
        score_before: Points::default(),
        penalty: Points::default(),
    });
    charge_again(graded, policy);
}

/// Takes the penalty for its known lateness off a score that does not hold it yet.
pub fn charge_again(graded: &mut Graded, policy: &Late) {
    let Some(lateness) = graded.lateness.take() else { return };
    let score_before = graded.report.score;
    let days = lateness.days.map(|days| days.saturating_sub(lateness.late_days_spent));
    let is_paid_for = days == Some(0) && lateness.late_days_spent > 0;
    let cost = if is_paid_for { 0.0 } else { cost(policy, days, graded.report.max_score).0 };
    let penalty = Points(cost.min(score_before.0));
    if graded.marks.is_empty() {
        graded.grader_score = graded.graders_part();
    }
    graded.report.score = Points::of(score_before.0 - penalty.0);
    graded.lateness = Some(Lateness { score_before, penalty, ..lateness });
}

/// The student's own, or else the class's.
pub fn policy_of(graded: &Graded, usual: &Option<Late>) -> Option<Late> {
    graded.late_policy.clone().or(usual.clone())
}

/// Puts a homework's policy in place of its assignment's. An override keeps what it states itself.
pub fn set_policy(results: &mut ClassResults, policy: Option<Late>) {
    for graded in &mut results.submissions {
        let own = graded.late_policy.take();
        graded.late_policy = own.map(|own| policy.iter().fold(own, Late::or_penalties_of));
    }
    results.late_policy = policy;
}
