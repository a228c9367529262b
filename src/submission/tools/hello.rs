//! Shows that a toolchain works here, with a small program of our own.

use std::fs;

use super::Concessions;
use crate::assignment::model::Toolchain;
use crate::base::disk::listing::File;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::base::language::text;
use crate::process::{Ending, Program};
use crate::reply::Screen;
use crate::submission::entry::Candidate;
use crate::submission::{Builder, Submission, Unrunnable, Workspace};

impl Builder<'_> {
    /// Where the newest tools fail, the language is held back to the usual ones, and then from pinning.
    pub fn prove(&self, language: &str) -> Result<()> {
        let Some(toolchain) = self.assignment.toolchains.get(language) else { return Ok(()) };
        self.tools.proved.get(language.to_owned(), || {
            let Err(error) = self.greet(language, toolchain) else { return Ok(()) };
            let can_pin = self.pins && toolchain.pin.is_some();
            let mut tried = vec![(self.tools.stamp(self.assignment, language), can_pin)];
            for (no_newest, no_pinning) in [(true, false), (false, true), (true, true)] {
                self.tools.concede(language, Concessions { no_newest, no_pinning });
                let way = (self.tools.stamp(self.assignment, language), can_pin && !no_pinning);
                if !tried.contains(&way) && self.greet(language, toolchain).is_ok() {
                    return Ok(());
                }
                tried.push(way);
            }
            self.tools.concede(language, Concessions::default());
            Err(error)
        })
    }

    fn greet(&self, language: &str, toolchain: &Toolchain) -> Result<()> {
        let Some((source, extension)) = toolchain.hello.as_ref().zip(toolchain.extensions.first())
        else {
            return Ok(());
        };
        if !self.assignment.has_a_fitting_hello(language)? {
            return Ok(());
        }
        let (scratch, name) = (Scratch::new()?, format!("hello.{extension}"));
        let entry = File { path: scratch.path().join(&name), name, bytes: source.len() as u64 };
        fs::write(&entry.path, source).writing(&entry.path)?;
        let (root, files) = (scratch.path().to_owned(), vec![entry.clone()]);
        let submission = &Submission { root, files: files.clone(), ..Submission::default() };
        let (reached, everything) = (files.clone(), files.into());
        let candidate =
            Candidate { entry, language: language.to_owned(), reached, everything, tier: 0 };
        let output = match (Builder { submission, ..*self }).prepare(&candidate)? {
            Ok(runnable) => {
                let mut workspace = Workspace::new()?;
                runnable.clean(&mut workspace)?;
                let mut launch =
                    runnable.launch(&runnable.command, &workspace, self.assignment.limits);
                let _pins = runnable.pin(&mut launch, 1, None, false)?;
                let heard = Program::run_to_end(&launch)?;
                match (heard.ending, Screen::of(&heard.bytes).text) {
                    (Some(Ending::Exited(0)), text) if text.contains("hello") => return Ok(()),
                    (Some(Ending::Exceeded(limit)), _) => format!("it passed a limit: {limit:?}"),
                    (_, text) => text,
                }
            }
            Err(Unrunnable::BuildFailed { output, .. }) => output,
            Err(_) => String::new(),
        };
        let output = output.lines().take(12).collect::<Vec<_>>().join("\n");
        Err(Error::Machine(text!(
            "this machine cannot run even a one-line {language} program, so nothing was graded:\n{output}",
            "이 컴퓨터에서는 한 줄짜리 {language} 프로그램도 실행되지 않아 채점하지 않았습니다:\n{output}"
        )))
    }
}
