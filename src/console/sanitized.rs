//! A console that takes a sanitizer's report out of a reply, and keeps it with the run.

use std::path::PathBuf;

use lazy_regex::regex;

use super::interface::{Console, Reply, RunSpec, Typed, Wait};
use crate::base::error::Result;
use crate::base::parallel::locked;
use crate::harness::Results;
use crate::pin::{Draws, Observed};
use crate::reply::Screen;
use crate::submission::{SanitizedRun, SanitizedRuns, Workspace};

pub struct Sanitized<'a> {
    inner: Box<dyn Console + 'a>,
    runs: &'a SanitizedRuns,
    run: SanitizedRun,
}

impl<'a> Sanitized<'a> {
    pub fn new(inner: Box<dyn Console + 'a>, runs: &'a SanitizedRuns, command: &[String]) -> Self {
        let program = command.first().cloned().unwrap_or_default();
        Self { inner, runs, run: SanitizedRun { program, ..SanitizedRun::default() } }
    }
}

impl Console for Sanitized<'_> {
    fn clean(&mut self) -> Result<()> {
        self.inner.clean()
    }

    fn start(&mut self, spec: &RunSpec) -> Result<()> {
        (self.run.args, self.run.files, self.run.turns) =
            (spec.args.clone(), spec.files.clone(), Vec::new());
        self.run.code.clone_from(&spec.code);
        self.inner.start(spec)
    }

    fn send(&mut self, typed: &Typed, wait: &Wait) -> Result<Reply> {
        let mut reply = self.inner.send(typed, wait)?;
        let opening =
            regex!(r"==homeplate== |(?:AddressSanitizer:DEADLYSIGNAL\n)?={60,}\n==[0-9]+==ERROR: ");
        let text = reply.screen.text.clone();
        let (printed, report) =
            text.split_at(opening.find(&text).map_or(text.len(), |found| found.start()));
        self.run.turns.push((typed.line().map(String::from), printed.to_owned()));
        if !report.is_empty() {
            reply.screen = Screen::of(printed.as_bytes());
            let run = SanitizedRun {
                rule: wait.rule.to_owned(),
                report: report.to_owned(),
                ..self.run.clone()
            };
            locked(self.runs).push(run);
        }
        Ok(reply)
    }

    fn stop(&mut self) {
        self.inner.stop();
    }

    fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.inner.file(name)
    }

    fn results(&self) -> Option<Results> {
        self.inner.results()
    }

    fn leave_its_folder(&mut self) -> Result<Option<(Workspace, PathBuf)>> {
        self.inner.leave_its_folder()
    }

    fn list_draws(&mut self, draws: &Draws) -> Result<()> {
        self.inner.list_draws(draws)
    }

    fn has_drawn(&self) -> bool {
        self.inner.has_drawn()
    }

    fn observed(&self) -> Observed {
        self.inner.observed()
    }
}
