//! One lane's running program: types a move's lines, answers side questions, keeps the dialogue.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use minijinja::Value;

use super::said::Said;
use super::turn::{self, Turn};
use super::{Exchange, Stage, Typed, crash};
use crate::assignment::model::{Aside, FIRST_STATE, Move};
use crate::assignment::{ScriptError, Variables};
use crate::error::Result;
use crate::process::{Ending, Program, Progress};
use crate::reply::{Familiar, Fault, Screen};
use crate::submission::Workspace;

const MOST_ASIDES_IN_A_TURN: usize = 6;
const MOST_REMEMBERED_REPLIES: usize = 300;
/// The end of a flood or of a stack trace is kept, and the middle dropped.
const LONGEST_KEPT_REPLY: usize = 8 * 1024;

pub struct Session<'a> {
    stage: &'a Stage<'a>,
    workspace: Workspace,
    program: Option<Program<'a>>,
    familiar: Familiar,
    readings: RefCell<HashMap<String, Arc<Said>>>,
    /// `None` when there is no program to play on.
    pub state: Option<&'a str>,
    pub round: usize,
    pub variables: Variables,
    pub dialogue: Vec<Exchange>,
    pub garbled: bool,
    /// Overrides the processor limit of every reply.
    pub cpu_seconds: Option<f64>,
}

/// All that a move brought, side questions included.
struct Reply {
    screen: Screen,
    ending: Option<Ending>,
}

impl<'a> Session<'a> {
    pub fn new(stage: &'a Stage<'a>, familiar: &Familiar) -> Result<Self> {
        Ok(Self {
            stage,
            workspace: Workspace::new()?,
            program: None,
            familiar: familiar.clone(),
            readings: RefCell::default(),
            state: None,
            round: 1,
            variables: Variables::default(),
            dialogue: Vec::new(),
            garbled: false,
            cpu_seconds: None,
        })
    }

    pub fn set_familiar(&mut self, familiar: &Familiar) {
        self.familiar = familiar.clone();
        self.readings.get_mut().clear();
    }

    pub fn stop(&mut self) {
        (self.program, self.state) = (None, None);
    }

    /// Starts the program in a clean copy.
    pub fn begin(&mut self, values: &Variables) -> Result<Turn<'a>> {
        self.stop();
        self.stage.runnable.clean(&mut self.workspace)?;
        self.variables = values.clone().with("language", self.stage.runnable.language.as_str());
        self.dialogue.clear();
        self.restart()
    }

    /// Starts the program again with the files that it left, and with the variables kept.
    pub fn restart(&mut self) -> Result<Turn<'a>> {
        self.stop();
        let Stage { runnable, assignment, .. } = *self.stage;
        let command = self.stage.rescue.get().unwrap_or(&runnable.command);
        let launch = runnable.launch(command, &self.workspace, assignment.limits);
        self.program = Some(Program::start(&launch, &self.stage.patience)?);
        self.stage.runs.fetch_add(1, Ordering::Relaxed);
        (self.state, self.round) = (Some(FIRST_STATE), 1);
        self.variables.set("typed", "");
        self.take_turn(FIRST_STATE, &assignment.start, vec![Typed::Start])
    }

    /// `None` if the move needs something that the program has not said.
    pub fn play(&mut self, index: usize, variant: usize, dice: u64) -> Result<Option<Turn<'a>>> {
        let assignment = self.stage.assignment;
        let Some((name, step)) = assignment.moves.get_index(index) else { return Ok(None) };
        self.variables.set("dice", dice);
        let Some(typed) = self.lines_for(step, variant).map_err(|error| assignment.blame(error))?
        else {
            return Ok(None);
        };
        self.take_turn(name, step, typed).map(Some)
    }

    fn lines_for(
        &mut self,
        step: &Move,
        variant: usize,
    ) -> std::result::Result<Option<Vec<Typed>>, ScriptError> {
        for (name, expression) in &step.pick {
            if !expression.can_run(&self.variables) {
                return Ok(None);
            }
            self.variables.set(name, expression.value(&self.variables)?);
        }
        let text = match step.send.get(variant) {
            Some(send) if send.can_run(&self.variables) => send.render(&self.variables)?,
            Some(_) => return Ok(None),
            None => {
                self.variables.set("typed", "");
                return Ok(Some(vec![Typed::EndOfInput]));
            }
        };
        let lines = text.split('\n').map(|line| Typed::Line(line.to_owned())).collect();
        self.variables.set("typed", text);
        Ok(Some(lines))
    }

    fn take_turn(&mut self, name: &str, step: &'a Move, lines: Vec<Typed>) -> Result<Turn<'a>> {
        let assignment = self.stage.assignment;
        self.variables.set("round", self.round);
        self.variables.set("answered", Value::from(Vec::<Value>::new()));
        let mut reply = Reply { screen: Screen::default(), ending: None };
        let mut pending: Vec<Typed> = lines.into_iter().rev().collect();
        let mut answered: Vec<&str> = Vec::new();
        while let Some(typed) = pending.pop().filter(|_| reply.ending.is_none()) {
            let latest = self.exchange(name, step, typed, &reply, pending.is_empty())?;
            reply.screen.append(&latest.screen);
            reply.ending = latest.ending;
            if pending.is_empty()
                && reply.ending.is_none()
                && !step.end_input
                && answered.len() < MOST_ASIDES_IN_A_TURN
            {
                let aside = self.aside(name, &reply.screen.text, &latest.screen.text, &answered);
                if let Some((aside, answer)) = aside.map_err(|error| assignment.blame(error))? {
                    answered.push(aside);
                    self.variables.set("answered", answered.iter().copied().collect::<Value>());
                    pending.extend(answer.rsplit('\n').map(|line| Typed::Line(line.to_owned())));
                }
            }
        }
        self.garbled |= reply.screen.garbled;
        let mut turn = self.evaluate(step, &reply).map_err(|error| assignment.blame(error))?;
        for charge in &mut turn.charges {
            if let Fault::Stopped { ending, crash } = &mut charge.fault {
                crash::explain(self.stage, &reply.screen.text, ending, crash);
            }
        }
        self.variables = std::mem::take(&mut turn.variables_after);
        match turn.outcome.filter(|_| !turn.derailed && reply.ending.is_none()) {
            Some(outcome) => {
                self.state = outcome.to.as_deref().or(step.to.as_deref()).or(self.state);
                self.round += usize::from(outcome.new_round);
            }
            None => self.stop(),
        }
        Ok(turn)
    }

    fn exchange(
        &mut self,
        name: &str,
        step: &'a Move,
        typed: Typed,
        so_far: &Reply,
        is_last: bool,
    ) -> Result<Reply> {
        let Some(mut program) = self.program.take() else {
            return Err(crate::error::Error::machine("the grader lost track of the program"));
        };
        match &typed {
            Typed::Line(line) => {
                program.type_line(line)?;
                self.stage.inputs.fetch_add(1, Ordering::Relaxed);
            }
            Typed::EndOfInput => program.end_input()?,
            Typed::Start => {}
        }
        let progress = |bytes: &[u8]| {
            let (latest, mut screen) = (Screen::of(bytes), so_far.screen.clone());
            screen.append(&latest);
            let is_complete = !is_last
                || self
                    .aside(name, &screen.text, &latest.text, &[])
                    .is_ok_and(|aside| aside.is_some())
                || self
                    .evaluate(step, &Reply { screen, ending: None })
                    .is_ok_and(|turn| !turn.awaits_more());
            match is_complete {
                false => Progress::Lacking,
                true if crash::is_announced(self.stage, &latest.text) => Progress::MayHaveCrashed,
                true => Progress::Complete,
            }
        };
        let heard = program.listen(self.cpu_seconds.or(step.cpu_seconds), &progress)?;
        let mut screen = Screen::of(&without_middle(heard.bytes));
        if let Typed::Line(line) = &typed
            && screen.text.trim_start().starts_with(line.trim())
            && screen.text.contains('\n')
            && (heard.ending.is_some() || program.echoes())
        {
            screen = screen.without_echo(line);
        }
        self.program = Some(program);
        let folder = format!("{}{}", self.workspace.copy().display(), std::path::MAIN_SEPARATOR);
        self.dialogue.push(Exchange { typed, printed: screen.text.replace(&folder, "") });
        Ok(Reply { screen, ending: heard.ending })
    }

    fn said(&self, text: &str) -> Arc<Said> {
        let mut readings = self.readings.borrow_mut();
        if let Some(said) = readings.get(text) {
            return said.clone();
        }
        if readings.len() >= MOST_REMEMBERED_REPLIES {
            readings.clear();
        }
        let said = Said::of(text, self.stage.assignment, &self.familiar);
        readings.insert(text.to_owned(), said.clone());
        said
    }

    /// What scrolled away counts in the program's favour, and so does what is left on the screen.
    fn evaluate(
        &self,
        step: &'a Move,
        reply: &Reply,
    ) -> std::result::Result<Turn<'a>, ScriptError> {
        let judge = |text: &str| {
            turn::evaluate(
                self.stage.assignment,
                step,
                self.said(text),
                reply.ending,
                &self.variables,
            )
        };
        let whole = judge(&reply.screen.text)?;
        if whole.charges.is_empty() || reply.screen.cleared_at == 0 {
            return Ok(whole);
        }
        let visible = judge(&reply.screen.text[reply.screen.cleared_at..])?;
        Ok(if visible.charges.is_empty() { visible } else { whole })
    }

    /// The side question that the program is asking now, and its answer.
    fn aside(
        &self,
        after: &str,
        whole: &str,
        latest: &str,
        answered: &[&str],
    ) -> std::result::Result<Option<(&'a str, String)>, ScriptError> {
        let applies = |(name, aside): &(&String, &Aside)| {
            // Only a question that is seen can be seen twice.
            let most = if aside.asks.is_empty() { 1 } else { 2 };
            (aside.after.is_empty() || aside.after.iter().any(|step| step == after))
                && answered.iter().filter(|other| *other == name).count() < most
        };
        let mut described: Option<Variables> = None;
        for (name, aside) in self.stage.assignment.asides.iter().filter(applies) {
            let latest = latest.trim_end();
            let line_starts = latest.rmatch_indices('\n').map(|(at, _)| at + 1);
            let end =
                &latest[line_starts.clone().nth(aside.last_lines.unwrap_or(1) - 1).unwrap_or(0)..];
            let asked = || {
                aside
                    .asks
                    .iter()
                    .find_map(|pattern| Some((pattern.regex()?, pattern.regex()?.captures(end)?)))
            };
            let variables = described.get_or_insert_with(|| {
                let mut variables = self.variables.clone();
                self.said(whole).describe(&mut variables);
                variables
            });
            if aside
                .when
                .as_ref()
                .map_or(Ok(false), |when| when.holds(variables).map(|holds| !holds))?
            {
                continue;
            }
            let asked = asked();
            if (asked.is_none() && !aside.asks.is_empty())
                || aside.unless.iter().any(|pattern| pattern.is_match(end))
            {
                continue;
            }
            let mut variables = variables.clone();
            if let Some((regex, groups)) = asked {
                for group in regex.capture_names().flatten() {
                    variables.set(group, groups.name(group).map_or("", |found| found.as_str()));
                }
            }
            let answer =
                aside.answer.as_ref().map(|answer| answer.render(&variables)).transpose()?;
            return Ok(Some((name, answer.unwrap_or_default())));
        }
        Ok(None)
    }
}

fn without_middle(mut bytes: Vec<u8>) -> Vec<u8> {
    const WHOLE_UP_TO: usize = 16 * LONGEST_KEPT_REPLY;
    if bytes.len() > WHOLE_UP_TO {
        let line_end = |from: usize| {
            let within =
                bytes[from..from + 1024].iter().position(|&byte| byte == b'\n' || byte == b' ');
            from + within.unwrap_or(0)
        };
        let middle = line_end(LONGEST_KEPT_REPLY)..line_end(bytes.len() - LONGEST_KEPT_REPLY);
        bytes.drain(middle);
    }
    bytes
}
