//! The assignment's model solution: built once, and asked each question once, for a whole class.

use std::sync::Arc;

use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::base::once_each::OnceEach;
use crate::console::{Commands, Series, Terminals};
use crate::engines::calls::{self, Caller, Driver, Results};
use crate::engines::tests::{Answers, Model};
use crate::pin::Pinning;
use crate::process::Patience;
use crate::run::CrashReader;
use crate::run::settings::Settings;
use crate::submission::Runnable;

pub struct Solution {
    runnable: Runnable,
    driver: Option<Driver>,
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
            || assignment.functions.values().any(|function| function.asks_the_model);
        if !asks_it {
            return Ok(None);
        }
        let make = || Solution::new(assignment, settings, build()?).map(Arc::new);
        self.0.get(assignment.hash.clone(), make).map(Some)
    }
}

impl Solution {
    fn new(assignment: &Assignment, settings: &Settings, mut runnable: Runnable) -> Result<Self> {
        let mut driver = None;
        if assignment.functions.values().any(|function| function.asks_the_model) {
            let no_driver = "error: functions can take their answers only from a model in Python";
            let installed = Driver::install(assignment, &mut runnable)?;
            driver = Some(installed.ok_or_else(|| Error::Assignment(no_driver.to_owned()))?);
        }
        let (patience, (answers, results)) =
            (Arc::new(Patience::new(settings.waiting)), Default::default());
        let mut solution = Self { runnable, driver, patience, answers, results };
        let mut pinning = None;
        while pinning.replace(solution.pinning()) != Some(solution.pinning())
            && let Some(model) = solution.as_a_callee(assignment)
        {
            solution.results = calls::results_of_the_model(assignment, &model, settings.thorough)?;
        }
        Ok(solution)
    }

    pub fn as_a_callee<'a>(&'a self, assignment: &'a Assignment) -> Option<Caller<'a>> {
        Some(Caller {
            assignment,
            runnable: &self.runnable,
            driver: self.driver.as_ref()?,
            series: Series::new(0),
        })
    }

    pub fn as_a_model<T>(&self, assignment: &Assignment, use_it: impl FnOnce(Model) -> T) -> T {
        let commands = Commands { usual: self.runnable.command.clone(), through_main: None };
        let mut terminals =
            Terminals::new(&self.runnable, assignment.limits, self.patience.waiting, commands);
        terminals.patience = self.patience.clone();
        let crashes = CrashReader { spec: assignment, sources: &self.runnable.sources };
        let answers = self.answers.get(self.pinning(), Arc::default);
        use_it(Model { assignment, launcher: &terminals, crashes, answers: &answers })
    }

    pub fn pinning(&self) -> Pinning {
        self.runnable.pinning()
    }
}
