//! Examines a program again where the way that we ran it may be the cause of what it did.

use lazy_regex::regex_is_match;

use crate::base::error::{Error, Result};
use crate::base::language::text;
use crate::base::steady::until_steady;
use crate::engines::calls::Driver;
use crate::evidence::{Evidence, Finding, Note, Reason};
use crate::grader::examiner::Examiner;
use crate::grader::solution::Solution;
use crate::pin::Pinning;
use crate::submission::Runnable;

/// How well a program does, as shares of all points. The greater is the better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Standing {
    /// What it would earn if all doubts were settled for it.
    pub ceiling: f64,
    pub score: f64,
    pub has_passed: bool,
}

pub fn plays(examiner: Examiner, runnable: &Runnable) -> Result<bool> {
    until_steady(|| clocks(examiner, runnable), || examiner.starts_a_game(runnable))
}

pub fn examine(
    examiner: Examiner,
    runnable: &mut Runnable,
    standing: &dyn Fn(&Evidence) -> Standing,
) -> Result<Evidence> {
    let mut evidence = on_the_right_clock(examiner, runnable)?;
    // Forks share the order of their sets, so a secret that is taken from one looks fixed.
    let is_of_a_sample = |finding: &Finding| matches!(finding.reason, Reason::Draws { .. });
    let is_open = evidence.notes.iter().any(|note| matches!(note, Note::TestsNotRun { .. }))
        && evidence.findings.iter().all(|finding| !finding.blocks);
    if (is_open || evidence.findings.iter().any(is_of_a_sample)) && runnable.stop_forking() {
        evidence = on_the_right_clock(examiner, runnable)?;
    }
    let was_refused = |finding: &Finding| refusals(finding).next().is_some();
    if evidence.findings.iter().any(was_refused) && runnable.give_a_tmp() {
        let mut second = on_the_right_clock(examiner, runnable)?;
        doubt_refusals_in_tmp(&mut second);
        if standing(&second) > standing(&evidence) {
            evidence = second;
        }
    } else {
        doubt_refusals_in_tmp(&mut evidence);
    }
    if !evidence.findings.is_empty() && !runnable.is_intact() {
        return Err(Error::Machine(text!(
            "the cache was damaged while the program ran. Run the same command again",
            "프로그램이 실행되는 동안 캐시가 손상되었습니다. 같은 명령을 다시 실행하세요"
        )));
    }
    Ok(evidence)
}

/// A run of the program or of the model may show that it needs the real clock or the real date.
fn clocks(examiner: Examiner, runnable: &Runnable) -> (Pinning, Option<Pinning>) {
    (runnable.pinning(), examiner.solution.map(Solution::pinning))
}

pub fn on_the_right_clock(examiner: Examiner, runnable: &mut Runnable) -> Result<Evidence> {
    let driver = Driver::install(examiner.assignment, runnable)?;
    until_steady(|| clocks(examiner, runnable), || examiner.examine_with(runnable, driver.as_ref()))
}

/// The lines in which a runtime passes on that the sandbox has refused it a file.
fn refusals(finding: &Finding) -> impl Iterator<Item = &str> {
    let printed = finding.dialogue.iter().map(|exchange| exchange.printed.as_str());
    let lines = printed.chain(finding.last_words()).flat_map(str::lines);
    lines.filter(|line| regex_is_match!("[Pp]ermission ?[Dd]enied|AccessDeniedException", line))
}

/// A /tmp of its own refuses nothing, so this machine could not give the program one.
fn doubt_refusals_in_tmp(evidence: &mut Evidence) {
    for finding in &mut evidence.findings {
        // Its locks and its sockets are refused without a path.
        let is_in_a_pool =
            finding.last_words().is_some_and(|words| words.contains("/multiprocessing/"));
        if refusals(finding).any(|line| {
            line.contains("/tmp/") || (is_in_a_pool && line.trim_end().ends_with("denied"))
        }) {
            finding.unclear.get_or_insert_default();
        }
    }
}
