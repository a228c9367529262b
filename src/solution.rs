//! The assignment's model solution: built once, and asked each question once, for a whole class.

use std::sync::Arc;

use crate::assignment::Assignment;
use crate::console::{Commands, Series, Terminals};
use crate::dialogue::CrashReader;
use crate::error::{Error, Result};
use crate::functions::{self, Caller, Driver, Results};
use crate::once_each::OnceEach;
use crate::pin::Pinning;
use crate::process::Patience;
use crate::settings::Settings;
use crate::short_form::{Answers, Model};
use crate::submission::Runnable;

pub struct Solution {
    runnable: Runnable,
    patience: Arc<Patience>,
    /// Those that it gave before it showed a need for the real clock do not count afterwards.
    answers: OnceEach<Pinning, Arc<Answers>>,
    pub results: Results,
}

/// By the hash of their assignment, as an override may name another model.
#[derive(Default)]
pub struct Solutions(OnceEach<String, Result<Arc<Solution>>>);

impl Solutions {
    /// `build` is called once for each assignment that has a model.
    pub fn of(
        &self,
        assignment: &Assignment,
        settings: &Settings,
        build: impl FnOnce() -> Result<Runnable>,
    ) -> Result<Option<Arc<Solution>>> {
        let asks_it = assignment.tests.iter().any(|test| test.needs_the_model())
            || assignment.functions.values().any(|function| function.asks_the_model());
        if !asks_it {
            return Ok(None);
        }
        let make = || Solution::new(assignment, settings, build()?).map(Arc::new);
        self.0.get(assignment.hash.clone(), make).map(Some)
    }
}

impl Solution {
    fn new(assignment: &Assignment, settings: &Settings, mut runnable: Runnable) -> Result<Self> {
        let mut results = Results::new();
        if assignment.functions.values().any(|function| function.asks_the_model()) {
            let no_driver = || {
                Error::Assignment(
                    "error: functions can take their answers only from a model in Python"
                        .to_owned(),
                )
            };
            let driver = &Driver::install(assignment, &mut runnable)?.ok_or_else(no_driver)?;
            let mut pinning = None;
            while pinning.replace(runnable.pinning()) != Some(runnable.pinning()) {
                results = functions::results_of_the_model(
                    &Caller { assignment, runnable: &runnable, driver, series: Series::new(0) },
                    settings.thorough,
                )?;
            }
        }
        Ok(Self {
            runnable,
            patience: Arc::new(Patience::new(settings.waiting)),
            answers: OnceEach::default(),
            results,
        })
    }

    pub fn as_a_model<T>(&self, assignment: &Assignment, use_it: impl FnOnce(Model) -> T) -> T {
        let commands = Commands { usual: self.runnable.command.clone(), through_main: None };
        let mut terminals =
            Terminals::new(&self.runnable, assignment.limits, self.patience.waiting, commands);
        terminals.patience = self.patience.clone();
        let crashes = CrashReader { spec: assignment, sources: &self.runnable.sources };
        let answers = self.answers.get(self.pinning(), Arc::default);
        use_it(Model { launcher: &terminals, crashes, answers: &answers })
    }

    pub fn pinning(&self) -> Pinning {
        self.runnable.pinning()
    }
}
