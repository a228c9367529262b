//! The kits, and what a program's source tells about how far one can be trusted with it.

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Words of a program that cares what day or hour it is.
const READS_THE_CALENDAR: &str = "(?i)year|month|today|weekday|day_?of|get_?day|wday|hour|calendar|strftime|localtime|LocalDate|toLocale|1970";

/// How a toolchain's programs get their random numbers and their clock from the grader.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kit {
    /// A module that Python runs first.
    Python,
    /// A script that Node runs first.
    Node,
    /// A library that stands before the C library, on Linux.
    Libc,
    /// Classes to which the compiled calls are turned.
    Jvm,
}

/// Something that the grader gave the program in place of the machine's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pinned {
    Dice,
    Clock,
}

/// What is pinned for one program.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pinning {
    pub dice: bool,
    pub clock: bool,
    /// Its clock starts within the real hour, as its answers may depend on the date.
    pub keeps_the_date: bool,
}

impl Pinning {
    pub fn list(self) -> Vec<Pinned> {
        [self.dice.then_some(Pinned::Dice), self.clock.then_some(Pinned::Clock)]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl Kit {
    /// Each file's name and text.
    pub fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[("sitecustomize.py", include_str!("kits/sitecustomize.py"))],
            Self::Node => &[("pins.js", include_str!("kits/pins.js"))],
            Self::Libc => &[
                ("pins.c", include_str!("kits/pins.c")),
                ("random", include_str!("kits/random.h")),
                ("algorithm", include_str!("kits/algorithm.h")),
            ],
            Self::Jvm => &[("Pins.java", include_str!("kits/Pins.java"))],
        }
    }

    pub fn pinning_for(self, source: &str) -> Pinning {
        let holds = |pattern: &str| Regex::new(pattern).is_ok_and(|words| words.is_match(source));
        let clock = !holds(self.needs_real_time());
        Pinning { dice: true, clock, keeps_the_date: clock && holds(READS_THE_CALENDAR) }
    }

    /// Threads, timers and other processes go by real time, and a sleep that returned at once
    /// would overtake them.
    fn needs_real_time(self) -> &'static str {
        match self {
            Self::Python => {
                r"(?m-u)^[ \t]*(?:import|from)[ \t](?:[\w., ]*[ ,])?(?:_?thread|threading|asyncio|multiprocessing|concurrent|select|selectors|signal|curses|tkinter|pygame|inputimeout|func_timeout)\b|Popen|timeout *="
            }
            Self::Node => {
                r"clearTimeout|setInterval|Promise\.(?:race|any)|AbortSignal|AbortController|worker_threads|\.unref\(|(?-u:\b)(?:spawn|fork)\("
            }
            Self::Libc => {
                r"(?-u)pthread_|thrd_create|\bj?thread(?:\s+\w|\s*[({])|thread>+\s*\w+\s*[;(]|\basync\b|condition_variable|\b(?:v?fork|alarm|setitimer|timer_create|kill|poll)\s*\(|fd_set"
            }
            Self::Jvm => {
                r"(?-u)\b[Tt]hread\s*[({]|extends\s+Thread|Thread\.(?:of|start)|Executor|[Tt]imer\b|TimerTask|CompletableFuture|coroutines|\bClock\b|OffsetDateTime|GregorianCalendar|\.now\(\s*\w|LockSupport|\.wait\("
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_with_threads_or_timers_keeps_the_real_clock() {
        let cases = [
            (Kit::Python, "import time\nselect = 1\ntime.sleep(1)", "import os, threading"),
            (
                Kit::Node,
                "setTimeout(go, 1000)",
                "const limit = setTimeout(go, 9); clearTimeout(limit)",
            ),
            (
                Kit::Libc,
                "#include <thread>\nstd::this_thread::sleep_for(1s);",
                "std::thread clock(tick);",
            ),
            (Kit::Jvm, "Thread.sleep(1); ThreadLocalRandom.current()", "new Thread(task).start()"),
        ];
        for (kit, sleeps, races) in cases {
            assert_eq!(kit.pinning_for(sleeps).list(), [Pinned::Dice, Pinned::Clock], "{sleeps}");
            assert_eq!(kit.pinning_for(races).list(), [Pinned::Dice], "{races}");
        }
    }

    #[test]
    fn only_a_program_that_reads_the_calendar_gets_todays_date() {
        assert!(Kit::Python.pinning_for("age = date.today().year - born").keeps_the_date);
        assert!(!Kit::Libc.pinning_for("#include <ctime>\nsrand(time(0));").keeps_the_date);
    }
}
