//! The model solution's answers: what it does with some input becomes the script for that input.

use std::collections::HashMap;

use super::script::{Finish, Script};
use crate::assignment::{Assignment, CodeLine, WantedValue};
use crate::base::error::{Error, Result};
use crate::base::once_each::OnceEach;
use crate::console::{Launcher, RunSpec, Series, Typed};
use crate::evidence::Exchange;
use crate::harness::{Evaluation, Results};
use crate::process::Ending;
use crate::run::{CrashReader, End, Run, Unjudged};
use crate::submission::Runnable;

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
    /// Each is there if some test asks it.
    pub program: Option<&'a dyn Launcher>,
    pub harness: Option<&'a dyn Launcher>,
    /// By their names as written.
    pub checkers: &'a HashMap<String, Runnable>,
    pub crashes: CrashReader<'a>,
    pub answers: &'a Answers,
}

impl Model<'_> {
    /// Fills in a script that has only what is to be typed.
    pub fn answer(self, asked: &Script) -> Result<Script> {
        let question = (asked.spec.clone(), asked.lines(), asked.is_piped, asked.end.clone());
        let script = self.answers.0.get(question, || self.settled_answer(asked))?;
        // The same lines may have been asked with other answers written in.
        let fill = |(ours, models): (&CodeLine, &CodeLine)| {
            if ours.wanted == Some(WantedValue::FromTheModel) {
                models.clone()
            } else {
                ours.clone()
            }
        };
        let code = asked
            .code
            .as_ref()
            .zip(script.code.as_ref())
            .map(|(ours, models)| ours.iter().zip(models).map(fill).collect::<Vec<_>>());
        if let Some(line) =
            code.iter().flatten().find(|it| it.wanted == Some(WantedValue::FromTheModel))
        {
            return Err(Error::faulty_model(&format!("gives no value for `{}`", line.text.trim())));
        }
        Ok(Script { writes: asked.writes.clone(), never: asked.never.clone(), code, ..script })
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
        let launcher = if asked.code.is_some() { self.harness } else { self.program };
        let launcher =
            launcher.ok_or_else(|| Error::machine("the grader lost the model solution"))?;
        let mut run = Run::new(self.assignment, launcher, series, self.crashes)?;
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
        let results = run.console.results().unwrap_or_default();
        let code =
            asked.code.as_deref().map(|lines| with_its_values(lines, &results)).transpose()?;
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
        let mut script =
            Script { is_piped, code, ..Script::of(asked.spec.clone(), &dialogue, end) };
        // A program may read on where the model has ended, so a pipe gives it every line.
        let unread = asked.turns.iter().skip(script.turns.len()).filter(|_| is_piped);
        script.turns.extend(unread.cloned());
        Ok(script)
    }
}

/// A line that the model never reached is left open.
fn with_its_values(lines: &[CodeLine], results: &Results) -> Result<Vec<CodeLine>> {
    if let Some(refusal) = &results.refusal {
        let line = lines.get(refusal.line).map_or("", |it| it.text.trim());
        return Err(Error::faulty_model(&format!(
            "cannot be run with the line `{line}` ({})",
            refusal.message
        )));
    }
    let filled = |(at, line): (usize, &CodeLine)| {
        let values =
            results.seen.iter().filter(|it| it.line == at).filter_map(|it| match &it.outcome {
                Some(Evaluation::Got(value)) => Some(value.clone()),
                _ => None,
            });
        let mut values: Vec<_> = values.collect();
        let wanted = match values.len() {
            0 => WantedValue::FromTheModel,
            1 => WantedValue::Value(values.remove(0)),
            _ => WantedValue::InTurn(values),
        };
        CodeLine { text: line.text.clone(), wanted: line.wanted.as_ref().map(|_| wanted) }
    };
    Ok(lines.iter().enumerate().map(filled).collect())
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
