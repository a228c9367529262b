//! Types one script into one run, to its end. Nothing is judged here.

use std::borrow::Cow;

use std::path::PathBuf;
use std::sync::Arc;

use super::case::Case;
use super::frame::{RunReply, lines_of};
use super::script::{Finish, Script};
use crate::assignment::Variables;
use crate::assignment::model::FIRST_STATE;
use crate::base::error::Result;
use crate::console::Typed;
use crate::evidence::Exchange;
use crate::harness::Results;
use crate::pin::Observed;
use crate::reply::{ANY, Line, Screen, Skip};
use crate::run::{End, Listener, Run};
use crate::submission::Workspace;

/// What came of a script.
#[derive(Clone, Default)]
pub struct Played {
    pub dialogue: Vec<Exchange>,
    pub end: End,
    /// Each file that the test asks about.
    pub files: Vec<Option<Vec<u8>>>,
    /// Of the test's own lines.
    pub results: Option<Results>,
    /// Kept for a checker, with where in it the program ran.
    pub folder: Option<Arc<(Workspace, PathBuf)>>,
    /// It took some of the listed draws.
    pub has_drawn: bool,
    pub observed: Observed,
}

impl Played {
    /// For each exchange, how many of the script's lines had been typed.
    pub fn turns(&self, script: &Script) -> impl Iterator<Item = usize> {
        let most = script.turns.len();
        self.dialogue.iter().enumerate().scan(0, move |turn, (index, exchange)| {
            *turn = most.min(*turn + usize::from(index > 0 && !exchange.is_an_answer));
            Some(*turn)
        })
    }

    /// Whether a read follows that exchange.
    pub fn reads_after(&self, index: usize) -> bool {
        index + 1 < self.dialogue.len() || self.end == End::Waits
    }

    /// A crash's own words are left out, and so is what follows an answer to a side question.
    pub fn replies(&self, script: &Script) -> Vec<RunReply<'_>> {
        let said = self.turns(script).zip(&self.dialogue).enumerate();
        let said = said.filter(|(_, (_, exchange))| !exchange.is_an_answer);
        said.filter_map(|(index, (turn, Exchange { typed, printed, .. }))| {
            let status = match self.end {
                _ if self.reads_after(index) => None,
                End::Exited(status) => Some(status),
                _ => return None,
            };
            Some(RunReply { turn, typed, text: printed, prompt: "", status })
        })
        .collect()
    }
}

struct Expecting<'a> {
    case: &'a Case<'a>,
    script: &'a Script,
    /// `None` where the program should end, so that no reply is all there while it runs.
    wanted: Option<&'a str>,
    uses_asides: bool,
}

impl Listener for Expecting<'_> {
    fn is_whole(&self, reply: &Screen, _: &[&str]) -> bool {
        let lines = |text: &str, skip| -> Vec<Line> {
            text.lines().map(|line| (line.to_owned(), skip)).collect()
        };
        self.wanted.is_some_and(|wanted| {
            let (wanted, got) = (lines(wanted, Skip::Never), lines(&reply.text, Skip::Free));
            self.case.comparison(self.script).fit(&wanted, &got) == Skip::Free
        })
    }

    fn name(&self) -> Option<&str> {
        self.uses_asides.then_some(FIRST_STATE)
    }

    fn variables(&self, _: &Screen, _: &[&str]) -> Variables {
        self.case.assignment.first_values()
    }

    fn rule(&self) -> Option<&str> {
        Some(&self.case.test.rule)
    }

    fn at_stake(&self) -> Cow<'_, str> {
        let (case, rule) = (self.case, &self.case.test.rule);
        match case.assignment.rules[rule].partial {
            true => format!("{rule} {}", case.stream).into(),
            false => rule.into(),
        }
    }
}

pub fn play(run: &mut Run, case: &Case, script: &Script, uses_asides: bool) -> Result<Played> {
    let expecting = |wanted| Expecting { case, script, wanted, uses_asides };
    let (waits, ending) = (script.end == Finish::Waits, &expecting(None));
    let type_all = |run: &mut Run| -> Result<()> {
        run.clean()?;
        run.start(script.spec.clone())?;
        let lines = [Typed::Start].into_iter().chain(script.lines()).zip(script.printed());
        for (turn, (typed, wanted)) in lines.enumerate() {
            let reads_on = script.is_piped || waits || turn < script.turns.len();
            let wanted = reads_on.then_some(if script.is_piped { "" } else { wanted });
            if run.ending.is_none() {
                run.say(&[typed], &expecting(wanted))?;
            }
        }
        Ok(())
    };
    type_all(run)?;
    if run.ending.is_none() && !waits {
        // A program may read all its input before it answers.
        let is_silent = run.dialogue.last().is_some_and(|last| last.printed.trim().is_empty());
        if script.is_piped || (is_silent && lines_of(&script.rest).any(|line| line != ANY)) {
            run.say(&[Typed::EndOfInput], ending)?;
        }
        if run.ending.is_none() {
            run.end_a_pause(ending)?;
        } else if !run.end().raised().is_empty() && script.is_piped {
            // A pause before the end breaks down at the end of input, so it is run again.
            let broken = played(run, script);
            type_all(run)?;
            if run.ending.is_some() || run.end_a_pause(ending)?.is_none() {
                run.console.stop();
                return Ok(broken);
            }
        }
    }
    run.console.stop();
    let played = played(run, script);
    let folder = if case.test.checker.is_some() { run.console.leave_its_folder()? } else { None };
    Ok(Played { folder: folder.map(Arc::new), ..played })
}

fn played(run: &Run, script: &Script) -> Played {
    Played {
        dialogue: run.dialogue.clone(),
        end: run.end(),
        files: script.writes.iter().map(|(name, _)| run.console.file(name)).collect(),
        results: run.console.results(),
        folder: None,
        has_drawn: run.console.has_drawn(),
        observed: run.console.observed(),
    }
}
