//! How long to wait for one submission, learned over all its processes.
//!
//! Where neither the system nor a kit tells of a wait for input, a reply ends with a quiet period: a short one after
//! the expected messages and a known prompt, a long one before anything is called missing.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Limits;
use crate::base::parallel::locked;

const AFTER_A_KNOWN_PROMPT: Duration = Duration::from_millis(3);
const AFTER_THE_EXPECTED: Duration = Duration::from_millis(150);
/// A runtime can sleep between its stack trace and its end: the JVM for a third of a second.
const AFTER_A_CRASH_LINE: Duration = Duration::from_secs(1);
const BEFORE_A_FAULT_AT_A_PROMPT: Duration = Duration::from_secs(1);
const BEFORE_A_FAULT: Duration = Duration::from_secs(3);
const SHORTEST_LIMIT: Duration = Duration::from_secs(1);

/// How the end of a reply is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Waiting {
    /// The kernel shows that the program waits for input.
    Exact,
    /// The program's kit says so; or else the expected messages come, and then a quiet period.
    Fallback,
}

/// How a reply stands so far.
#[derive(Clone, Copy, PartialEq)]
pub enum Completeness {
    Lacking,
    /// It holds all that was expected.
    Complete,
    /// So does this one, but also a line such as a crash prints.
    MayHaveCrashed,
}

pub struct Patience {
    pub waiting: Waiting,
    learned: Mutex<Learned>,
}

#[derive(Default)]
struct Learned {
    prompts: HashSet<Vec<u8>>,
    /// Faulty replies after which a long wait brought nothing more.
    confirmed: HashSet<Vec<u8>>,
    /// The rules under which a faulty reply has been given all its time.
    waited_out: HashSet<String>,
    keeps_a_timer: bool,
    has_a_kit: bool,
    /// It has read in a way that its kit cannot see.
    waits_unannounced: bool,
    starts_silently: bool,
    /// The rules under which a reply has run out of time.
    timed_out: HashSet<String>,
    sleeps: bool,
    slowest_start: Duration,
    slowest_reply: Duration,
}

impl Patience {
    pub fn new(waiting: Waiting) -> Self {
        Self { waiting, learned: Mutex::default() }
    }

    fn learned(&self) -> MutexGuard<'_, Learned> {
        locked(&self.learned)
    }

    /// The wall and processor limits for a reply. A hang costs the full limit once for each rule.
    pub(super) fn time_limits(
        &self,
        limits: &Limits,
        starting: bool,
        rule: &str,
    ) -> (Duration, Duration) {
        let learned = self.learned();
        let slowest = if starting { learned.slowest_start } else { learned.slowest_reply };
        let cap = match learned.timed_out.contains(rule) && !slowest.is_zero() {
            true => SHORTEST_LIMIT + slowest * 4,
            false => Duration::MAX,
        };
        let limit = |seconds: f64, cap: Duration| Duration::from_secs_f64(seconds).min(cap);
        (limit(limits.seconds, cap), limit(limits.cpu_seconds, cap.mul_f32(0.8)))
    }

    pub(super) fn note_reply(&self, took: Duration, starting: bool) {
        let mut learned = self.learned();
        let slowest =
            if starting { &mut learned.slowest_start } else { &mut learned.slowest_reply };
        *slowest = took.max(*slowest);
    }

    /// Whether the program leaves the processor idle, so that many copies can run at once.
    pub fn sleeps(&self) -> bool {
        self.learned().sleeps
    }

    /// Whether its kit has announced every wait so far.
    pub fn is_signalled(&self) -> bool {
        let learned = self.learned();
        learned.has_a_kit && !learned.waits_unannounced
    }

    /// For a program that has been seen to wait unannounced.
    pub fn doubt_the_kit(&self) {
        self.learned().waits_unannounced = true;
    }

    pub(super) fn note_kit(&self, has_one: bool) {
        self.learned().has_a_kit |= has_one;
    }

    /// Until a kit has been seen to miss a wait, silence is believed only when the time is nearly up.
    pub(super) fn awaits_the_kit(&self, taken: Duration, limit: Duration) -> bool {
        !self.learned().waits_unannounced && taken < limit.mul_f32(0.9)
    }

    pub(super) fn note_sleep(&self) {
        self.learned().sleeps = true;
    }

    pub(super) fn note_timeout(&self, rule: &str) {
        let mut learned = self.learned();
        learned.timed_out.insert(rule.to_owned());
        learned.slowest_reply = learned.slowest_reply.max(Duration::from_millis(1));
    }

    /// `None` while the reply is too short to be all: only the time limit ends that wait.
    pub(super) fn quiet_needed(&self, pause: &Pause) -> Option<Duration> {
        let learned = self.learned();
        let at_a_prompt = learned.prompts.contains(&prompt_of(pause.reply));
        Some(match (pause.completeness != Completeness::Lacking, at_a_prompt) {
            _ if pause.timer_pending && !learned.keeps_a_timer => {
                BEFORE_A_FAULT.min(pause.limit.mul_f32(0.9))
            }
            (false, _) if pause.is_a_silent_start() => return None,
            // A slow start looks the same as one that prints nothing, until the time is nearly up.
            _ if pause.is_a_silent_start() && !learned.starts_silently => pause.limit.mul_f32(0.9),
            (true, true) => AFTER_A_KNOWN_PROMPT,
            // A slow reply looks the same as a missing one, so no rule first fails on a short wait.
            (false, false) if !learned.waited_out.contains(pause.rule) => {
                pause.limit.mul_f32(0.9).max(BEFORE_A_FAULT)
            }
            _ if learned.confirmed.contains(&without_digits(pause.reply)) => {
                if at_a_prompt {
                    AFTER_THE_EXPECTED / 5
                } else {
                    AFTER_THE_EXPECTED
                }
            }
            (true, false) if pause.completeness == Completeness::MayHaveCrashed => {
                AFTER_A_CRASH_LINE
            }
            (true, false) => AFTER_THE_EXPECTED,
            (false, true) => BEFORE_A_FAULT_AT_A_PROMPT,
            (false, false) if pause.starting => BEFORE_A_FAULT * 2,
            (false, false) => BEFORE_A_FAULT,
        })
    }

    pub(super) fn note_quiet(&self, pause: &Pause) {
        let mut learned = self.learned();
        learned.keeps_a_timer |= pause.timer_pending;
        learned.waits_unannounced |= pause.is_unannounced;
        learned.starts_silently |= pause.is_a_silent_start();
        if pause.completeness == Completeness::Lacking {
            learned.confirmed.insert(without_digits(pause.reply));
            if !learned.prompts.contains(&prompt_of(pause.reply)) {
                learned.waited_out.insert(pause.rule.to_owned());
            }
        }
        let prompt = prompt_of(pause.reply);
        if !prompt.is_empty() {
            learned.prompts.insert(prompt);
        }
    }
}

/// A moment at which the program has gone quiet.
pub(super) struct Pause<'a> {
    pub reply: &'a [u8],
    pub completeness: Completeness,
    pub timer_pending: bool,
    pub is_unannounced: bool,
    pub starting: bool,
    pub rule: &'a str,
    /// What was left of the longest wait for this reply when the silence began.
    pub limit: Duration,
}

impl Pause<'_> {
    fn is_a_silent_start(&self) -> bool {
        self.starting && self.reply.is_empty()
    }
}

fn prompt_of(reply: &[u8]) -> Vec<u8> {
    let mut lines = reply.trim_ascii_end().rsplit(|&byte| byte == b'\n');
    without_digits(lines.next().unwrap_or_default())
}

fn without_digits(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_waits_once_for_nearly_the_whole_limit_before_a_reply_is_missing() {
        let (patience, limit) = (Patience::new(Waiting::Fallback), Duration::from_secs(10));
        let (reply, completeness) = (b"", Completeness::Lacking);
        let under = |rule| Pause {
            reply,
            completeness,
            timer_pending: false,
            is_unannounced: false,
            starting: false,
            rule,
            limit,
        };
        for rule in ["first", "second"] {
            assert!(patience.quiet_needed(&under(rule)) > Some(limit * 4 / 5));
            patience.note_quiet(&under(rule));
            assert!(patience.quiet_needed(&under(rule)) < Some(BEFORE_A_FAULT));
        }
    }
}
