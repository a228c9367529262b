//! The instructor's own programs, the model solution and the checkers: each is built once, and the
//! model is asked each question once, for a whole class.

use std::collections::HashMap;
use std::sync::Arc;

use crate::assignment::Assignment;
use crate::assignment::model::Test;
use crate::base::error::{Error, Result};
use crate::base::once_each::OnceEach;
use crate::base::steady::until_steady;
use crate::console::{Launcher, Series, Terminals};
use crate::engines::calls::{self, Caller, Driver, ModelResults};
use crate::engines::tests::{Answers, Model};
use crate::harness::Harness;
use crate::pin::Pinning;
use crate::process::Patience;
use crate::run::CrashReader;
use crate::run::settings::Settings;
use crate::submission::{Runnable, SourceText};

pub struct Solution {
    built: OwnPrograms,
    driver: Option<Driver>,
    patience: Arc<Patience>,
    /// Those that it gave before it showed a need for the real clock do not count afterwards.
    answers: OnceEach<Pinning, Arc<Answers>>,
    pub results: ModelResults,
    no_sources: SourceText,
}

/// Each is there if something asks it.
#[derive(Default)]
pub struct OwnPrograms {
    pub program: Option<Runnable>,
    pub harness: Option<Harness>,
    pub checkers: HashMap<String, Runnable>,
}

/// Whether anything asks the model's program, and whether anything asks its code.
pub fn is_asked(assignment: &Assignment) -> [bool; 2] {
    let asks = |test: &Test| {
        test.needs_the_model() || (test.checker.is_some() && assignment.model.is_some())
    };
    let by_tests =
        |of_code: bool| assignment.tests.iter().any(|it| asks(it) && it.code.is_some() == of_code);
    [
        by_tests(false) || assignment.functions.values().any(|function| function.asks_the_model),
        by_tests(true),
    ]
}

/// By the hash of their assignment, as an override may name another model.
#[derive(Default)]
pub struct Solutions(OnceEach<String, Result<Arc<Solution>>>);

impl Solutions {
    /// `build` is called once for each assignment that needs any of them.
    pub fn of(
        &self,
        assignment: &Assignment,
        settings: &Settings,
        build: impl FnOnce() -> Result<OwnPrograms>,
    ) -> Result<Option<Arc<Solution>>> {
        if is_asked(assignment) == [false; 2]
            && assignment.tests.iter().all(|it| it.checker.is_none())
        {
            return Ok(None);
        }
        let make = || Solution::new(assignment, settings, build()?).map(Arc::new);
        self.0.get(assignment.hash.clone(), make).map(Some)
    }
}

impl Solution {
    fn new(assignment: &Assignment, settings: &Settings, mut built: OwnPrograms) -> Result<Self> {
        let mut driver = None;
        if let Some(program) = &mut built.program
            && assignment.functions.values().any(|function| function.asks_the_model)
        {
            let no_driver = "error: functions can take their answers only from a model in Python";
            let installed = Driver::install(assignment, program)?;
            driver = Some(installed.ok_or_else(|| Error::Assignment(no_driver.to_owned()))?);
        }
        let (patience, (answers, results, no_sources)) =
            (Arc::new(Patience::new(settings.waiting)), Default::default());
        let mut solution = Self { built, driver, patience, answers, results, no_sources };
        let ask = |model| calls::results_of_the_model(assignment, &model, settings.thorough);
        let results =
            until_steady(|| solution.pinning(), || solution.as_a_callee(assignment).map(ask));
        solution.results = results.transpose()?.unwrap_or_default();
        Ok(solution)
    }

    pub fn as_a_callee<'a>(&'a self, assignment: &'a Assignment) -> Option<Caller<'a>> {
        Some(Caller {
            assignment,
            runnable: self.built.program.as_ref()?,
            driver: self.driver.as_ref()?,
            series: Series::new(0),
        })
    }

    pub fn as_a_model<T>(&self, assignment: &Assignment, use_it: impl FnOnce(Model) -> T) -> T {
        let (OwnPrograms { program, harness, checkers }, limits, waiting) =
            (&self.built, assignment.limits, self.patience.waiting);
        let program = program.as_ref().map(|it| {
            let mut terminals = Terminals::plain(it, limits, waiting);
            terminals.patience = self.patience.clone();
            terminals
        });
        let harness = harness.as_ref().map(|it| Terminals::of_a_harness(it, limits, waiting));
        let [program, harness] =
            [&program, &harness].map(|it| it.as_ref().map(|it| it as &dyn Launcher));
        let sources = self.runnables().next().map_or(&self.no_sources, |it| &it.sources);
        let (crashes, answers) = (
            CrashReader { spec: assignment, sources },
            self.answers.get(self.pinning(), Arc::default),
        );
        use_it(Model { assignment, program, harness, checkers, crashes, answers: &answers })
    }

    fn runnables(&self) -> impl Iterator<Item = &Runnable> {
        self.built.program.iter().chain(self.built.harness.iter().map(|it| &it.runnable))
    }

    /// The least that any of the model's builds has.
    pub fn pinning(&self) -> Pinning {
        self.runnables()
            .map(Runnable::pinning)
            .min_by_key(|it| (it.clock, !it.keeps_the_date))
            .unwrap_or_default()
    }
}
