//! Grades a solution after each small change, to find those that no rule notices.

use std::path::{Path, PathBuf};

use super::mutations::{Mutation, mutations_of};
use super::solution_files::{copy_solution, own_files, text_of};
use crate::assignment::Assignment;
use crate::base::disk::names::extension;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::grader::{Grader, Request};
use crate::report::Points;

pub struct MutatedFile {
    pub name: String,
    pub text: String,
    pub mutations: Vec<Mutation>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Caught,
    /// It earns all that the solution earns.
    Survived,
    DoesNotBuild,
}

pub struct Mutants<'a> {
    grader: &'a Grader,
    assignment: &'a Assignment,
    solution: PathBuf,
    full_marks: Points,
    pub sources: Vec<MutatedFile>,
}

impl<'a> Mutants<'a> {
    pub fn of(grader: &'a Grader, assignment: &'a Assignment, solution: &Path) -> Result<Self> {
        let scratch = Scratch::new()?;
        copy_solution(grader, assignment, solution, scratch.path())?;
        let report = grader.check(assignment, &Request::at(scratch.path()))?;
        if !report.passed {
            return Err(Error::usage(format!(
                "{} does not pass as it is; `verify` without --mutate says why",
                solution.display()
            )));
        }
        let source = |file: &crate::base::disk::listing::File| {
            let text = text_of(&file.path)?;
            let mutations = mutations_of(&text, &extension(&file.name))?;
            Some(MutatedFile { name: file.name.clone(), text, mutations })
        };
        let sources: Vec<MutatedFile> =
            own_files(grader, assignment, solution)?.iter().filter_map(source).collect();
        if sources.is_empty() {
            return Err(Error::usage(
                "--mutate knows C, C++, Python, Java, Kotlin, JavaScript and Go, and the solution is in none of them",
            ));
        }
        Ok(Self {
            grader,
            assignment,
            solution: solution.to_owned(),
            full_marks: report.score,
            sources,
        })
    }

    pub fn fate(&self, source: &MutatedFile, mutation: &Mutation) -> Result<Fate> {
        let scratch = Scratch::new()?;
        copy_solution(self.grader, self.assignment, &self.solution, scratch.path())?;
        let path = scratch.path().join(&source.name);
        std::fs::write(&path, mutation.applied_to(&source.text)).writing(&path)?;
        let build = || self.grader.build(self.assignment, scratch.path());
        match self.assignment.has_a_program().then(build).transpose() {
            Err(Error::Usage(_)) => return Ok(Fate::DoesNotBuild),
            built => drop(built?),
        }
        let report = self.grader.check(self.assignment, &Request::at(scratch.path()))?;
        Ok(if report.passed && report.score >= self.full_marks {
            Fate::Survived
        } else {
            Fate::Caught
        })
    }
}
