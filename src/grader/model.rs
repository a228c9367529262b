//! Builds the instructor's own programs, and examines the model for the gate.

use std::path::Path;
use std::sync::Arc;

use super::codebase::{self, Depth};
use super::examiner::Examiner;
use super::gate::Held;
use super::solution::{self, OwnPrograms, Solution};
use super::{Grader, Request, memory_safety, second_tries};
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::engines::tests;
use crate::evidence::Evidence;
use crate::harness::Harness;
use crate::report;
use crate::submission::{Builder, Chooser, Codebase, Submission};

impl Grader {
    pub fn held_back(&self, examiner: Examiner) -> Result<Held> {
        let Some(gates) = &self.gates else { return Ok(Held::new()) };
        gates.held_back(examiner, || {
            let (assignment, mut evidence) = (examiner.assignment, Evidence::default());
            let Some(path) = &assignment.model_path else { return Ok(None) };
            if assignment.has_a_program() {
                // A model that nothing asks need not run on this machine.
                let Ok(mut model) = self.build(assignment, path) else { return Ok(None) };
                evidence = second_tries::on_the_right_clock(examiner, &mut model)?;
            }
            if assignment.tests_the_codebase() {
                let depth = Depth { finds_lines: false, is_verbose: false };
                let examine = |builder: &Builder, model: &Codebase| {
                    codebase::examine(examiner, builder, model, depth)
                };
                evidence.add(self.with_the_codebase_at(assignment, path, examine)?);
            }
            if assignment.rules.values().any(|rule| rule.memory_safe) {
                self.with_the_codebase_at(assignment, path, |builder, _| {
                    memory_safety::examine(examiner, builder, None, &mut evidence)
                })?;
            }
            Ok(Some(evidence))
        })
    }

    /// For the model, or another solution of the instructor's.
    fn with_the_codebase_at<T>(
        &self,
        assignment: &Assignment,
        path: &Path,
        then: impl FnOnce(&Builder, &Codebase) -> Result<T>,
    ) -> Result<T> {
        let submission = &Submission::whole(path, assignment)?;
        let private = self.private_from(assignment, submission, &Request::default())?;
        let builder = &self.builder(assignment, submission, &private);
        let chooser = Chooser::of_any(builder);
        let codebase = chooser.codebase(None).map_err(|why| {
            Error::Assignment(format!(
                "error: {} holds no solution: {}",
                path.display(),
                report::why_unrunnable(&why)
            ))
        })?;
        then(builder, &codebase)
    }

    /// `None` if nothing asks the model.
    pub fn solution(&self, assignment: &Assignment) -> Result<Option<Arc<Solution>>> {
        self.solutions.of(assignment, &self.settings, || {
            let faulty = |what: &str, error| match error {
                Error::Usage(why) => {
                    Error::Assignment(format!("error: {what} cannot be run: {why}"))
                }
                other => other,
            };
            let (path, mut built) =
                (assignment.model_path.as_deref().unwrap_or(Path::new("")), OwnPrograms::default());
            let [as_a_program, as_code] = solution::is_asked(assignment);
            let program = as_a_program.then(|| self.build(assignment, path));
            built.program =
                program.transpose().map_err(|error| faulty("the model solution", error))?;
            if as_code {
                let codes = tests::codes_of(assignment, &self.settings)?;
                let harness = self.with_the_codebase_at(assignment, path, |builder, model| {
                    Harness::build(builder, model, &codes)
                })?;
                let unrunnable =
                    |why| faulty("the model solution", Error::usage(report::why_unrunnable(&why)));
                built.harness = Some(harness.map_err(unrunnable)?);
            }
            for name in assignment.tests.iter().filter_map(|test| test.checker.as_ref()) {
                if !built.checkers.contains_key(name) {
                    let checker = self.build(&Assignment::blank()?, &assignment.attached[name]);
                    built.checkers.insert(
                        name.clone(),
                        checker.map_err(|error| faulty("the checker", error))?,
                    );
                }
            }
            Ok(built)
        })
    }
}
