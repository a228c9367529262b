//! Has the instructor's own program judge a run that may have many right answers.

use std::fs;

use super::bench::{Sat, Sitting};
use super::model::Model;
use crate::base::error::{Context, Result};
use crate::base::parallel;
use crate::evidence::{Finding, Reason, Unclear};
use crate::process::Program;
use crate::reply::{Fault, Screen};
use crate::run::{CrashReader, End};
use crate::submission::{Runnable, Workspace};

pub fn check_all(sitting: &mut Sitting, model: Option<Model>) -> Result<()> {
    let check = |sat: &Sat| {
        let checker = sat.case.test.checker.as_ref().and_then(|name| model?.checkers.get(name));
        let Some(checker) = checker.filter(|_| sat.judged.has_the_answers()) else {
            return Ok(None);
        };
        // A line before a read may be a prompt or an answer, so either reading may pass.
        let [plain, whole] = sitting.outputs_of(sat);
        match verdict(checker, sat, &plain)? {
            Some(fault) if plain != whole => Ok(verdict(checker, sat, &whole)?.map(|_| fault)),
            other => Ok(other),
        }
    };
    let faults =
        parallel::map(&sitting.tests, sitting.bench.target.settings.workers, check, |_| {})?;
    for (sat, fault) in
        sitting.tests.iter_mut().zip(faults).filter_map(|(sat, it)| Some((sat, it?)))
    {
        sat.judged.trials.clear();
        sat.judged.finding = Some(Finding {
            spec: sat.script.spec.clone(),
            dialogue: sat.played.dialogue.clone(),
            unclear: matches!(fault, Fault::CheckerBroke(_)).then(Unclear::default),
            ..Finding::new(&sat.case.test.rule, Reason::Turn(fault))
        });
    }
    Ok(())
}

fn verdict(
    checker: &Runnable,
    Sat { case, script, played, .. }: &Sat,
    output: &str,
) -> Result<Option<Fault>> {
    let mut own = Workspace::new()?;
    checker.clean(&mut own)?;
    let input: String =
        script.turns.iter().filter_map(|it| it.typed.line()).flat_map(|it| [it, "\n"]).collect();
    let mut arguments = Vec::new();
    for (name, text) in [("input", &*input), ("output", output), ("answer", &script.models_output)]
    {
        let path = own.temporary().join(name);
        fs::write(&path, text).writing(&path)?;
        arguments.push(path.to_string_lossy().into_owned());
    }
    let launch = checker.launch_in(
        played.folder.as_deref().map(|it| &*it.1),
        &arguments,
        &own,
        case.assignment.limits,
    );
    let heard = Program::run_to_end(&launch)?;
    let text = Screen::of(&heard.bytes).text;
    // An uncaught exception has status 1 too.
    let crashes = CrashReader { spec: case.assignment, sources: &checker.sources };
    Ok(match heard.ending.map(|ending| crashes.end(&text, ending, Vec::new())) {
        Some(End::Exited(0)) => None,
        Some(End::Exited(1)) if !text.contains("Traceback (most recent") => {
            Some(Fault::Rejected(text.trim().to_owned()))
        }
        _ => Some(Fault::CheckerBroke(text.trim().to_owned())),
    })
}
