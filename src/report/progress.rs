//! What has changed since a folder was last checked. The statuses are kept in the cache, since a
//! student's folder is never written to.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::model::{Points, Report};
use crate::assignment::model::Kind;
use crate::base::disk::{self, Fingerprint};
use crate::base::language::tr;
use crate::fairness::Status;

const FORMAT: u32 = 1;
const MOST_NAMED: usize = 6;

#[derive(Serialize, Deserialize)]
struct LastCheck {
    format: u32,
    submission_hash: String,
    score: Points,
    statuses: BTreeMap<String, Status>,
}

/// Remembers this result, and says how it differs from the one before. It is only a courtesy, so a
/// cache that cannot be used gives `None`.
pub fn since_the_last_check(report: &Report, submission: &Path) -> Option<String> {
    let place = dunce::canonicalize(submission).ok()?;
    let mut key = Fingerprint::default();
    key.add(place.as_os_str().as_encoded_bytes()).add(&report.assignment_hash);
    let file = disk::cached("checks", &key)?;
    let earlier: Option<LastCheck> = disk::recall_json(&file);
    let statuses = report.rules.iter().map(|rule| (rule.id.clone(), rule.status)).collect();
    let now = LastCheck {
        format: FORMAT,
        submission_hash: report.submission_hash.clone(),
        score: report.score,
        statuses,
    };
    let _ = disk::write_json(&file, &now);
    let earlier = earlier.filter(|earlier| {
        earlier.format == FORMAT && earlier.submission_hash != now.submission_hash
    })?;
    Some(changes(&earlier, report))
}

fn changes(earlier: &LastCheck, report: &Report) -> String {
    let those = |has_changed: fn(Status, Status) -> bool| {
        let counted = report.rules.iter().filter(|rule| rule.kind != Kind::Advice);
        let changed = counted.filter(|rule| {
            earlier.statuses.get(&rule.id).is_some_and(|was| has_changed(*was, rule.status))
        });
        let ids: Vec<&str> = changed.map(|rule| rule.id.as_str()).collect();
        let more = if ids.len() > MOST_NAMED { ", …" } else { "" };
        (!ids.is_empty()).then(|| ids[..ids.len().min(MOST_NAMED)].join(", ") + more)
    };
    let (lang, was) = (report.lang, earlier.score);
    let parts = [
        those(|was, is| was != Status::Pass && is == Status::Pass)
            .map(|ids| tr!(lang, "mended {ids}", "고친 규칙: {ids}")),
        those(|was, is| was == Status::Pass && !is.is_fine())
            .map(|ids| tr!(lang, "newly broken {ids}", "새로 틀린 규칙: {ids}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let what = if parts.is_empty() {
        tr!(lang, "no rule was mended or broken", "고치거나 새로 틀린 규칙이 없습니다")
    } else {
        parts.join("; ")
    };
    tr!(lang, "Since the last check (score {was}): {what}", "지난 검사({was}점) 이후 {what}")
}
