//! Lets a person play a program, and writes what happened as a test.

use std::path::Path;

use super::{test_of, tests_as_text};
use crate::assignment::{Assignment, END_OF_INPUT};
use crate::base::error::{Error, Result};
use crate::console::{RunSpec, Series, Terminals, Typed};
use crate::engines::tests::{Finish, Script};
use crate::grader::Grader;
use crate::process::Ending;
use crate::run::{CrashReader, End, Run, Unjudged};

/// Shows the program's reply. If it waits, gives the next line, or `None` at the end of input.
pub type Player<'a> = &'a mut dyn FnMut(&str, bool) -> Result<Option<String>>;

pub fn record(
    grader: &Grader,
    assignment: &Assignment,
    program: &Path,
    rule: &str,
    spec: RunSpec,
    person: Player,
) -> Result<String> {
    let runnable = grader.build(assignment, program)?;
    let terminals = Terminals::plain(&runnable, assignment.limits, grader.settings.waiting);
    let crashes = CrashReader { spec: assignment, sources: &runnable.sources };
    let mut run = Run::new(assignment, &terminals, &Series::new(grader.settings.seed), crashes)?;
    run.clean()?;
    run.start(spec.clone())?;
    let mut typed = Typed::Start;
    loop {
        let (reply, _) = run.say(std::slice::from_ref(&typed), &Unjudged)?;
        // One that cannot take the end of input was simply left waiting.
        if typed == Typed::EndOfInput && run.ending != Some(Ending::Exited(0)) {
            run.dialogue.pop();
            run.ending = None;
            break;
        }
        let line = person(&reply.screen.text, run.ending.is_none())?;
        if run.ending.is_some() {
            break;
        }
        typed = line.filter(|line| line != END_OF_INPUT).map_or(Typed::EndOfInput, Typed::Line);
    }
    let finish = match run.end() {
        End::Waits => Finish::Waits,
        End::Exited(0) => Finish::Anyhow,
        End::Exited(status) => Finish::Exit(status),
        End::Broke(..) => {
            return Err(Error::usage("the program crashed or hung, so no test was recorded"));
        }
    };
    tests_as_text(&[test_of(rule, &Script::of(spec, &run.dialogue, finish))])
}
