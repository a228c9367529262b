//! Gathers the evidence on one runnable program: tests and moves, and beside them the calls of
//! functions.

use crate::assignment::Assignment;
use crate::assignment::model::Function;
use crate::base::error::Result;
use crate::base::parallel;
use crate::console::{Commands, Launcher, Series, Tally, Terminals};
use crate::engines::calls::{self, Called, Callee, Caller, Driver, Mender, ModelResults};
use crate::engines::moves::search;
use crate::engines::tests::{self, AnswerKey, Model};
use crate::evidence::Evidence;
use crate::fairness;
use crate::grader::solution::Solution;
use crate::harness::Definitions;
use crate::run::Target;
use crate::run::settings::Settings;
use crate::submission::{Runnable, SourceText};

const MOST_OVERRIDES_TRIED: usize = 6;

#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    pub assignment: &'a Assignment,
    pub settings: &'a Settings,
    pub solution: Option<&'a Solution>,
}

impl<'a> Examiner<'a> {
    pub fn starts_a_game(self, runnable: &Runnable) -> Result<bool> {
        let (assignment, terminals) = (self.assignment, self.terminals(runnable, None));
        let series = Series::new(self.settings.seed);
        let target = self.target(&runnable.sources, &terminals, &series);
        let defines = |it: &Function| runnable.entry_text().contains(&format!("def {}", it.name()));
        match assignment.has_moves() {
            true => search::starts_a_game(&target),
            false if assignment.has_only_functions() => {
                Ok(assignment.functions.values().any(defines))
            }
            false => self.with_the_model(|model| tests::passes_any(&target, model)),
        }
    }

    /// Plays the tests and the moves.
    pub fn converse(self, sources: &SourceText, launcher: &dyn Launcher) -> Result<Evidence> {
        let series = Series::new(self.settings.seed);
        let target = self.target(sources, launcher, &series);
        let mut evidence = self.with_the_model(|model| tests::run_all(&target, model, None))?;
        if self.assignment.has_moves() {
            evidence.add(search::search(&target)?);
        }
        Ok(counted(evidence, &target))
    }

    /// Plays the tests that run their own lines.
    pub fn run_code(
        self,
        sources: &SourceText,
        launcher: &dyn Launcher,
        definitions: &Definitions,
    ) -> Result<Evidence> {
        let series = Series::new(self.settings.seed);
        let target = self.target(sources, launcher, &series);
        let evidence =
            self.with_the_model(|model| tests::run_all(&target, model, Some(definitions)))?;
        Ok(counted(evidence, &target))
    }

    fn with_the_model<T>(self, use_it: impl FnOnce(Option<Model>) -> T) -> T {
        match self.solution {
            Some(solution) => solution.as_a_model(self.assignment, |model| use_it(Some(model))),
            None => use_it(None),
        }
    }

    pub fn examine(self, runnable: &mut Runnable) -> Result<Evidence> {
        let driver = Driver::install(self.assignment, runnable)?;
        self.examine_with(runnable, driver.as_ref())
    }

    pub fn examine_with(self, runnable: &Runnable, driver: Option<&Driver>) -> Result<Evidence> {
        let assignment = self.assignment;
        let Some(driver) = driver else {
            let mut evidence = self.play(runnable, None)?;
            evidence.inapplicable.extend(calls::own_rules(assignment));
            return Ok(evidence);
        };

        let caller =
            Caller { assignment, runnable, driver, series: Series::new(!self.settings.seed) };
        let (played, called) = std::thread::scope(|scope| {
            let called = scope.spawn(|| self.call(&caller));
            (self.play(runnable, Some(driver)), parallel::joined(called))
        });
        let (mut evidence, mut called) = (played?, called?);
        evidence.add(called.evidence(assignment));
        let brief = Examiner { settings: &self.brief(), ..self };
        let model = self.solution.and_then(|solution| solution.as_a_callee(assignment));
        let mender = Mender {
            caller: &caller,
            model: model.as_ref().map(|model| model as _),
            waiting: self.settings.waiting,
            play: &|mended| brief.converse(&runnable.sources, mended),
        };
        mender.excuse(&mut called, &mut evidence)?;
        Ok(evidence)
    }

    /// The evidence on a program that is no process.
    pub fn examine_a_stand_in(
        self,
        sources: &SourceText,
        launcher: &dyn Launcher,
        callee: &dyn Callee,
    ) -> Result<Evidence> {
        let mut evidence = self.converse(sources, launcher)?;
        evidence.add(self.call(callee)?.evidence(self.assignment));
        evidence.add(self.run_code(sources, launcher, &Definitions::default())?);
        Ok(evidence)
    }

    fn call(self, callee: &dyn Callee) -> Result<Called<'a>> {
        let none = ModelResults::new();
        let results = self.solution.map_or(&none, |solution| &solution.results);
        calls::call_all(self.assignment, callee, self.settings, results)
    }

    pub fn answer_key(self) -> Result<AnswerKey<'a>> {
        self.with_the_model(|model| AnswerKey::of(self.assignment, self.settings, model))
    }

    fn play(self, runnable: &Runnable, driver: Option<&Driver>) -> Result<Evidence> {
        let mut evidence = self.converse(&runnable.sources, &self.terminals(runnable, driver))?;
        let unclears = || evidence.findings.iter().filter_map(|finding| finding.unclear.as_ref());
        let forms = unclears()
            .filter_map(|unclear| unclear.settle.as_deref())
            .flat_map(|settle| settle.split("\n\n"));
        let forms: indexmap::IndexSet<&str> = forms.collect();
        if let Some(best) = self.best_override(runnable, driver, forms.into_iter()) {
            let unclears =
                evidence.findings.iter_mut().filter_map(|finding| finding.unclear.as_mut());
            for unclear in unclears.filter(|unclear| unclear.settle.is_some()) {
                (unclear.settle, unclear.is_tried) = (Some(best.clone()), true);
            }
        }
        Ok(evidence)
    }

    /// Of the overrides under which points are earned and nothing is unclear or stops play, the one under
    /// which least fails.
    fn best_override<'t>(
        self,
        runnable: &Runnable,
        driver: Option<&Driver>,
        forms: impl Iterator<Item = &'t str>,
    ) -> Option<String> {
        let settings = &self.brief();
        // A form that does not even load is one that does not work.
        let failures_under = |form: &'t str| {
            let examiner =
                Examiner { assignment: &self.assignment.with(form).ok()?, settings, ..self };
            let evidence =
                examiner.converse(&runnable.sources, &examiner.terminals(runnable, driver)).ok()?;
            let is_clear = evidence.findings.iter().all(|it| it.unclear.is_none() && !it.blocks)
                && fairness::decide(examiner.assignment, &evidence)
                    .iter()
                    .any(|it| it.points > 0.0);
            is_clear.then_some((evidence.findings.len(), form))
        };
        let working = forms.take(MOST_OVERRIDES_TRIED).filter_map(failures_under);
        working.min_by_key(|(failures, _)| *failures).map(|(_, form)| form.trim().to_owned())
    }

    pub fn brief(self) -> Settings {
        Settings { brief: true, thorough: false, ..self.settings.clone() }
    }

    pub fn terminals(self, runnable: &'a Runnable, driver: Option<&Driver>) -> Terminals<'a> {
        let through_main = driver.and_then(|driver| driver.through_main(self.assignment, runnable));
        let commands = Commands { usual: runnable.command.clone(), through_main };
        Terminals::new(runnable, self.assignment.limits, self.settings.waiting, commands)
    }

    fn target(
        self,
        sources: &'a SourceText,
        launcher: &'a dyn Launcher,
        series: &'a Series,
    ) -> Target<'a> {
        Target { assignment: self.assignment, settings: self.settings, sources, launcher, series }
    }
}

/// With how much was played, and how.
fn counted(evidence: Evidence, Target { series, launcher, .. }: &Target) -> Evidence {
    let (Tally { inputs, runs }, pinning) = (series.tally(), launcher.pinning());
    Evidence { inputs, runs, pinning, is_signalled: launcher.is_signalled(), ..evidence }
}
