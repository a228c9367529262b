//! The kits, and how much one may pin for a program.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

/// What a program's runs have shown so far. It needs the real clock if it has threads, timers or
/// other processes, which a sleep that returned at once would overtake. It needs the real date if
/// it reads the calendar.
#[derive(Clone, Default)]
pub struct Needs(Arc<[AtomicBool; 2]>);

impl Needs {
    pub fn add(&self, clock_and_date: [bool; 2]) {
        self.0.iter().zip(clock_and_date).for_each(|(need, new)| _ = need.fetch_or(new, Relaxed));
    }

    pub fn pinning(&self) -> Pinning {
        let [real_clock, real_date] = self.0.each_ref().map(|need| need.load(Relaxed));
        Pinning { dice: true, clock: !real_clock, keeps_the_date: !real_clock && real_date }
    }
}

impl Kit {
    /// Each file's name and text.
    pub fn files(self) -> &'static [(&'static str, &'static str)] {
        macro_rules! files {
            ($($name:literal $(as $installed:literal)?),*) => {
                &[$(([$($installed,)? $name][0], include_str!(concat!("kits/", $name)))),*]
            };
        }
        match self {
            Self::Python => const { files!["sitecustomize.py", "homeplate_marks.py"] },
            Self::Node => {
                const { files!["pins.js", "run_file.js", "loop.js", "timers.js", "marks.js"] }
            }
            Self::Libc => {
                const {
                    files!["pins.c", "marks.c", "libc.h", "random.h" as "random", "algorithm.h" as "algorithm"]
                }
            }
            Self::Jvm => const { files!["Pins.java", "Marks.java", "Warmup.java"] },
        }
    }
}
