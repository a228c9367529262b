//! Gets a program to start, or finds out why it does not.

use std::time::{Duration, Instant};

use super::ledger::Ledger;
use super::player::{Player, Table};
use super::turn::Turn;
use super::{Finding, Reason, Stage, Typed, Unclear};
use crate::error::Result;
use crate::process::{Ending, Limit, Program, Progress};
use crate::reply::Fault;
use crate::submission::Workspace;

/// A start may fail by chance, as when only a first draw with a repeated digit crashes.
const START_ATTEMPTS: usize = 14;
const START_ATTEMPTS_TIME: Duration = Duration::from_secs(3);
const ATTEMPTS_AFTER_A_SPIN: usize = 5;
const CPU_SECONDS_AFTER_A_SPIN: f64 = 0.15;

/// The first turn of a process that has started well. With `None`, the ledger says why none did.
pub fn open<'a>(player: &mut Player<'a, '_>) -> Result<Option<Turn<'a>>> {
    let Table { stage, profile, ledger, .. } = player.table;
    let mut attempts = START_ATTEMPTS;
    let mut first_failure: Option<Instant> = None;
    let opening = loop {
        let turn = player.session.begin(&profile.values)?;
        if !turn.derailed {
            break turn;
        }
        let (fault, is_blank) = (
            turn.charges.first().map(|charge| charge.fault.clone()),
            turn.said.reading.text.trim().is_empty(),
        );
        if first_failure.is_none()
            && fault == Some(Fault::EndedEarly { silently: true })
            && calls_main_for_it(stage, ledger)?
        {
            continue;
        }
        if cfg!(windows) && is_blank && holds_output_back(stage, ledger)? {
            return Ok(None);
        }
        if player.session.cpu_seconds.is_none() {
            player.take_note(None, turn)?;
        }
        match fault {
            Some(Fault::Stopped { ending: Ending::Exceeded(Limit::Cpu(_)), .. }) if !is_blank => {
                attempts = attempts.min(ATTEMPTS_AFTER_A_SPIN + 1);
                player.session.cpu_seconds = Some(CPU_SECONDS_AFTER_A_SPIN);
            }
            Some(Fault::Stopped { ending: Ending::Exceeded(_), .. }) => return Ok(None),
            _ => {}
        }
        attempts -= 1;
        if attempts == 0
            || first_failure.get_or_insert_with(Instant::now).elapsed() > START_ATTEMPTS_TIME
        {
            return Ok(None);
        }
    };
    player.session.cpu_seconds = None;
    Ok(Some(opening))
}

/// From now on, starts a script that printed nothing through its main function, if it has one.
fn calls_main_for_it(stage: &Stage, ledger: &Ledger) -> Result<bool> {
    let Some((driver, name)) = stage.driver.zip(stage.assignment.submission.main_function.as_ref())
    else {
        return Ok(false);
    };
    let defines = |line: &str| {
        line.strip_prefix("def ")
            .is_some_and(|rest| rest.split('(').next().map(str::trim) == Some(name))
    };
    if !stage.runnable.entry_text().lines().any(defines)
        || stage.rescue.set(driver.calling(stage.runnable, name)).is_err()
    {
        return Ok(false);
    }
    let dialogue = vec![super::Exchange { typed: Typed::Start, printed: String::new() }];
    ledger.open().add(Finding {
        dialogue,
        ..Finding::new(stage.assignment.start_rule(), Reason::MainNeverCalled(name.clone()))
    });
    Ok(true)
}

/// Over a pipe, a program that was built elsewhere may print only when it ends. That is no mistake.
fn holds_output_back(stage: &Stage, ledger: &Ledger) -> Result<bool> {
    let (runnable, mut workspace) = (stage.runnable, Workspace::new()?);
    runnable.clean(&mut workspace)?;
    let limits = crate::process::Limits { seconds: 2.0, ..stage.assignment.limits };
    let mut program =
        Program::start(&runnable.launch(&runnable.command, &workspace, limits), &stage.patience)?;
    program.end_input()?;
    let held_back = !program.listen(None, &|_| Progress::Lacking)?.bytes.is_empty();
    if held_back {
        let finding = Finding::new(stage.assignment.start_rule(), Reason::OutputHeldBack);
        ledger.open().add(Finding { unclear: Some(Unclear::default()), blocks: true, ..finding });
    }
    Ok(held_back)
}
