//! Drives dialogues with one program and collects findings. It decides no verdict.
//!
//! The order is: learn how the program wants to be played, play the scenarios, explore, judge the
//! draws, and shrink what was found. Function rules run beside all that.

mod blame;
mod board;
mod calibrate;
mod crash;
mod draws;
mod explore;
mod finding;
mod functions;
mod ledger;
mod opening;
mod plan;
mod player;
mod randomness;
mod said;
mod session;
mod shrink;
mod steering;
mod step;
mod turn;
mod walk;

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use finding::{
    CallFault, Circumstance, DrawFault, Exchange, Finding, Note, Reason, Typed, Unclear,
};
use functions::Driver;
use ledger::Ledger;

use crate::assignment::Assignment;
use crate::error::{Error, Result};
use crate::process::{Patience, Waiting};
use crate::submission::Runnable;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    pub thorough: bool,
    pub waiting: Waiting,
    /// How many copies of a busy program run at once.
    pub lanes: usize,
    /// Play only what this rule needs.
    pub only_rule: Option<String>,
}

/// Everything that play has shown about one program.
#[derive(Default)]
pub struct Evidence {
    pub findings: Vec<Finding>,
    /// Rules that were put to the test at least once.
    pub exercised: BTreeSet<String>,
    /// Rules with a check that was reached, but whose condition did not hold.
    pub passed_over: BTreeSet<String>,
    /// Rules that do not apply to this program.
    pub inapplicable: BTreeSet<String>,
    pub notes: Vec<Note>,
    pub inputs: usize,
    pub runs: usize,
}

/// What all dialogues with one program share.
struct Stage<'a> {
    assignment: &'a Assignment,
    runnable: &'a Runnable,
    settings: &'a Settings,
    driver: Option<&'a Driver>,
    patience: Patience,
    /// Replaces the runnable's command, for a script that never calls its main function.
    rescue: OnceLock<Vec<String>>,
    inputs: AtomicUsize,
    runs: AtomicUsize,
}

impl<'a> Stage<'a> {
    fn new(
        assignment: &'a Assignment,
        runnable: &'a Runnable,
        settings: &'a Settings,
        driver: Option<&'a Driver>,
    ) -> Self {
        let patience = Patience::new(settings.waiting);
        Self {
            assignment,
            runnable,
            settings,
            driver,
            patience,
            rescue: OnceLock::new(),
            inputs: 0.into(),
            runs: 0.into(),
        }
    }

    fn inputs(&self) -> usize {
        self.inputs.load(Ordering::Relaxed)
    }
}

/// Whether this program starts the homework's game, for choosing among several.
pub fn starts_a_game(
    assignment: &Assignment,
    runnable: &Runnable,
    settings: &Settings,
) -> Result<bool> {
    calibrate::starts_a_game(&Stage::new(assignment, runnable, settings, None))
}

pub fn play(
    assignment: &Assignment,
    runnable: &mut Runnable,
    settings: &Settings,
) -> Result<Evidence> {
    let driver = Driver::install(assignment, runnable)?;
    let stage = Stage::new(assignment, runnable, settings, driver.as_ref());
    let ledger = Ledger::default();
    let only_a_function = assignment
        .functions
        .values()
        .any(|function| Some(&function.rule) == settings.only_rule.as_ref());
    let (dialogues, called) = std::thread::scope(|scope| {
        let called = scope.spawn(|| functions::call_all(&stage));
        let dialogues = if only_a_function { Ok(()) } else { play_dialogues(&stage, &ledger) };
        (dialogues, joined(called))
    });
    dialogues?;
    let mut evidence = ledger.into_evidence();
    called?.add_to(&stage, &mut evidence)?;
    evidence.inputs = stage.inputs();
    evidence.runs = stage.runs.load(Ordering::Relaxed);
    Ok(evidence)
}

fn play_dialogues(stage: &Stage, ledger: &Ledger) -> Result<()> {
    let Some((profile, session)) = calibrate::calibrate(stage, ledger)? else { return Ok(()) };
    let board = board::Board::new(stage.assignment, &profile)?;
    let table = player::Table { stage, profile: &profile, board: &board, ledger };
    explore::explore(&table, session)?;
    draws::judge_samples(&table)?;
    blame::settle(ledger);
    shrink::shrink_all(&table)?;
    calibrate::cast_doubts(&profile, ledger);
    Ok(())
}

/// A panic in a lane is the grader's fault, and must not pass for a result.
fn joined<T>(thread: std::thread::ScopedJoinHandle<Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(Error::machine("the grader failed internally")))
}
