//! The model solution's answers: what it does with some input becomes the script for that input.

use super::script::{Finish, Script};
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::base::once_each::OnceEach;
use crate::console::{Launcher, RunSpec, Series, Typed};
use crate::evidence::Exchange;
use crate::process::Ending;
use crate::run::{CrashReader, End, Run, Unjudged};

/// No student gets the same, or a model that draws freely would pass its own tests.
const MODELS_SEED: u64 = u64::MAX;
const RUNS_WITH_DRAWS: usize = 3;

type Question = (RunSpec, Vec<Typed>, bool, Finish);

/// Each is worked out once, however many students are asked it, and on whichever threads.
#[derive(Default)]
pub struct Answers(OnceEach<Question, Result<Script>>);

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub assignment: &'a Assignment,
    pub launcher: &'a dyn Launcher,
    pub crashes: CrashReader<'a>,
    pub answers: &'a Answers,
}

impl Model<'_> {
    /// Fills in a script that has only what is to be typed.
    pub fn answer(self, asked: &Script) -> Result<Script> {
        let question = (asked.spec.clone(), asked.lines(), asked.is_piped, asked.end.clone());
        let script = self.answers.0.get(question, || self.settled_answer(asked))?;
        Ok(Script { writes: asked.writes.clone(), ..script })
    }

    /// What a model does beyond the listed draws, no student's program could match.
    fn settled_answer(self, asked: &Script) -> Result<Script> {
        let series = Series::new(MODELS_SEED);
        let script = self.play(asked, &series)?;
        for _ in (1..RUNS_WITH_DRAWS).filter(|_| asked.spec.draws.is_some()) {
            if self.play(asked, &series)?.as_a_test() != script.as_a_test() {
                return Err(Error::Assignment(
                    "error: the model solution answers differently with the same `draws`, so the assignment is faulty. List a value for each of its draws, and see `homeplate doctor` for whether its language's dice are pinned".to_owned(),
                ));
            }
        }
        Ok(script)
    }

    fn play(self, asked: &Script, series: &Series) -> Result<Script> {
        let mut run = Run::new(self.assignment, self.launcher, series, self.crashes)?;
        run.clean()?;
        run.start(asked.spec.clone())?;
        run.say(&[vec![Typed::Start], asked.lines()].concat(), &Unjudged)?;
        // A model that has answered nothing yet may be reading to the end of its input.
        let is_silent = run.dialogue.iter().skip(1).all(|one| !one.printed.contains('\n'));
        let is_piped = asked.is_piped || (is_silent && run.ending.is_none());
        if is_piped && run.ending.is_none() {
            let waiting = Script::of(asked.spec.clone(), &run.dialogue, Finish::Waits);
            run.say(&[Typed::EndOfInput], &Unjudged)?;
            if !asked.is_piped && run.ending != Some(Ending::Exited(0)) {
                return Ok(waiting);
            }
        }
        let (ended, mut dialogue) = (run.end(), run.dialogue);
        let end = match (&ended, &asked.end) {
            (End::Waits, _) => Finish::Waits,
            (End::Exited(_), wanted) => wanted.clone(),
            (_, Finish::Raises(name)) if ended.fault_in_raising(name).is_none() => {
                dialogue.last_mut().into_iter().for_each(|last| last.printed.clear());
                asked.end.clone()
            }
            (End::Broke(ending, _), _) => return Err(broken(&asked.spec, &dialogue, *ending)),
        };
        let mut script = Script { is_piped, ..Script::of(asked.spec.clone(), &dialogue, end) };
        // A program may read on where the model has ended, so a pipe gives it every line.
        let unread = asked.turns.iter().skip(script.turns.len()).filter(|_| is_piped);
        script.turns.extend(unread.cloned());
        Ok(script)
    }
}

fn broken(spec: &RunSpec, dialogue: &[Exchange], ending: Ending) -> Error {
    let how = match ending {
        _ if ending.is_timeout() => "hangs",
        Ending::Exceeded(_) => "passes a limit",
        _ => "crashes",
    };
    let typed = dialogue.iter().filter_map(|exchange| match &exchange.typed {
        Typed::Line(line) => Some(format!(" «{line}»")),
        Typed::EndOfInput => Some(" «^D»".to_owned()),
        Typed::Start => None,
    });
    let given: String = spec.args.iter().map(|word| format!(" {word}")).chain(typed).collect();
    let printed: Vec<&str> =
        dialogue.last().into_iter().flat_map(|last| last.printed.lines()).collect();
    let end = printed[printed.len().saturating_sub(8)..].join("\n");
    Error::Assignment(format!(
        "error: the model solution {how}, so the assignment is faulty. It was given:{given}\n{end}"
    ))
}
