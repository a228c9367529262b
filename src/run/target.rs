//! The program under test, and what it is tested against.

use super::end::CrashReader;
use super::typing::Run;
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::console::{Launcher, Series};
use crate::process::Waiting;
use crate::run::settings::Settings;
use crate::submission::SourceText;

/// Even a coin comes up the same this often only once in a thousand.
pub const RUNS_TO_SEE_OTHER_DICE: usize = 10;

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub assignment: &'a Assignment,
    pub settings: &'a Settings,
    pub sources: &'a SourceText,
    pub launcher: &'a dyn Launcher,
    /// Seeds and counts the runs.
    pub series: &'a Series,
}

impl<'a> Target<'a> {
    pub fn run_in(&self, series: &Series) -> Result<Run<'a>> {
        let crashes = CrashReader { spec: self.assignment, sources: self.sources };
        Run::new(self.assignment, self.launcher, series, crashes)
    }

    /// Whether no turn is spent in sleeps or in quiet periods.
    pub fn has_quick_turns(&self) -> bool {
        self.sees_waits() && !self.launcher.sleeps()
    }

    /// Whether the system or the program's kit tells when it waits for input.
    pub fn sees_waits(&self) -> bool {
        self.settings.waiting == Waiting::Exact || self.launcher.is_signalled()
    }
}
