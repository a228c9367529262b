//! Runs a program as if its failing functions were right: the driver asks for each result over the
//! terminal, and the answer is typed back. What fails even so is no doing of those functions.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde_json::Value as Json;

use super::call::{Call, calls_of, variables_of};
use super::driver::{Callee, Loading, Record};
use super::values::{from_json, to_json};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::base::parallel::locked;
use crate::console::{Console, Launcher, Reply, RunSpec, Series, Typed, Wait};
use crate::pin::{Draws, Observed, Pinning};
use crate::process::{Completeness, Ending, Limit};
use crate::reply::Screen;

/// Stands before and after each question. driver.py has it too.
const QUESTION: &str = "<<homeplate asks>>";
/// The prompt for a call.
const READY: &str = "<<homeplate calls>>";
/// A terminal takes no more.
const LONGEST_LINE: usize = 4000;
/// More in one turn is a loop that never ends.
const MOST_QUESTIONS: usize = 500;

pub struct Mended<'a> {
    assignment: &'a Assignment,
    launcher: &'a dyn Launcher,
    model: Option<&'a (dyn Callee + Sync)>,
    called: Mutex<BTreeSet<String>>,
}

impl<'a> Mended<'a> {
    pub fn new(
        assignment: &'a Assignment,
        launcher: &'a dyn Launcher,
        model: Option<&'a (dyn Callee + Sync)>,
    ) -> Self {
        Self { assignment, launcher, model, called: Mutex::default() }
    }

    /// Starts a driver that takes calls from its terminal. A call gives `None` if it never returns.
    pub fn calls(&self, series: &Series) -> Result<impl FnMut(&Call) -> Result<Option<Record>>> {
        let mut console = self.console()?;
        console.clean()?;
        console.start(&RunSpec { seed: series.next_seed(), ..RunSpec::default() })?;
        let assess = |screen: &Screen| match screen.text.ends_with(READY) {
            true => Completeness::Complete,
            false => Completeness::Lacking,
        };
        let mut is_over = false;
        let mut send = move |typed: Typed| -> Result<Option<Record>> {
            if is_over || typed.line().is_some_and(|line| line.len() > LONGEST_LINE) {
                return Ok(None);
            }
            let reply =
                console.send(&typed, &Wait { rule: "", cpu_seconds: None, assess: &assess })?;
            is_over = reply.ending.is_some();
            Ok(reply.screen.text.lines().rev().find_map(|line| serde_json::from_str(line).ok()))
        };
        send(Typed::Start)?;
        Ok(move |call: &Call| send(Typed::Line(call.line())))
    }

    /// The mended functions that the program has called.
    pub fn into_called(self) -> BTreeSet<String> {
        self.called.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` leaves the call to the student's own function. `turn` picks among several right results.
    fn right_result(&self, question: &str, turn: usize) -> Option<Json> {
        let (name, arguments): (String, Vec<Json>) = serde_json::from_str(question).ok()?;
        let mut tables = self.assignment.functions.iter().filter(|(_, it)| it.name() == name);
        let (table, function) =
            tables.find(|(_, it)| it.asks_the_model || it.demands_a_result())?;
        locked(&self.called).insert(name);
        // A published copy knows the model's answers only by the number of each listed call.
        let listed = function.returns.iter().any(|it| it.reads("call")).then(|| {
            calls_of(self.assignment, table, function, false)
                .ok()?
                .find(|it| it.arguments == arguments)
        });
        let call = listed.unwrap_or_else(|| Some(Call::of(table, function, arguments)))?;
        let variables = variables_of(function, &call);
        if !function.given.as_ref().is_none_or(|given| given.holds(&variables).unwrap_or(false)) {
            return None;
        }
        if let Some(model) = self.model.filter(|_| function.asks_the_model) {
            let mut result = None;
            let mut hear = |_: &Call, record| {
                if let Record::Returned { value, left: None, .. } = record {
                    result = Some(value);
                }
                Ok(())
            };
            model.call(&mut [call].into_iter(), &mut Loading::default(), &mut hear).ok()?;
            return result;
        }
        let Some(accepts) = &function.accepts else {
            return function.returns.as_ref()?.value(&variables).ok().map(|value| to_json(&value));
        };
        let is_right = |value: &&Json| {
            accepts.holds(&variables.clone().with("returned", from_json(value))).unwrap_or(false)
        };
        let right: Vec<&Json> = function.feeds.iter().flatten().filter(is_right).collect();
        right.get(turn % right.len().max(1)).map(|value| (*value).clone())
    }
}

impl Launcher for Mended<'_> {
    fn console(&self) -> Result<Box<dyn Console + '_>> {
        Ok(Box::new(Answering { all: self, console: self.launcher.console()?, answered: 0 }))
    }

    fn pinning(&self) -> Pinning {
        self.launcher.pinning()
    }

    fn sleeps(&self) -> bool {
        self.launcher.sleeps()
    }

    fn is_signalled(&self) -> bool {
        self.launcher.is_signalled()
    }

    fn has_a_main_to_call(&self) -> bool {
        self.launcher.has_a_main_to_call()
    }

    fn holds_output_back(&self) -> Result<bool> {
        Ok(false)
    }
}

struct Answering<'a> {
    all: &'a Mended<'a>,
    console: Box<dyn Console + 'a>,
    answered: usize,
}

impl Console for Answering<'_> {
    fn clean(&mut self) -> Result<()> {
        self.console.clean()
    }

    fn start(&mut self, spec: &RunSpec) -> Result<()> {
        self.console.start(spec)
    }

    fn send(&mut self, typed: &Typed, wait: &Wait) -> Result<Reply> {
        let (mut typed, mut printed) = (typed.clone(), String::new());
        for _ in 0..MOST_QUESTIONS {
            let whole = |screen: &Screen| Screen {
                text: format!("{printed}{}", screen.text),
                ..Screen::default()
            };
            let assess = |screen: &Screen| match screen.text.ends_with(QUESTION) {
                true => Completeness::Complete,
                false => (wait.assess)(&whole(screen)),
            };
            let reply = self.console.send(&typed, &Wait { assess: &assess, ..*wait })?;
            let asked = reply
                .screen
                .text
                .strip_suffix(QUESTION)
                .and_then(|text| text.rsplit_once(QUESTION));
            let Some((before, question)) = asked.filter(|_| reply.ending.is_none()) else {
                return Ok(if printed.is_empty() {
                    reply
                } else {
                    Reply { screen: whole(&reply.screen), ..reply }
                });
            };
            printed += before;
            self.answered += 1;
            typed = Typed::Line(
                Json::from_iter(self.all.right_result(question, self.answered)).to_string(),
            );
        }
        let limit = Limit::Cpu(self.all.assignment.limits.cpu_seconds);
        Ok(Reply { screen: Screen::default(), ending: Some(Ending::Exceeded(limit)) })
    }

    fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.console.file(name)
    }

    fn list_draws(&mut self, draws: &Draws) -> Result<()> {
        self.console.list_draws(draws)
    }

    fn has_drawn(&self) -> bool {
        self.console.has_drawn()
    }

    fn observed(&self) -> Observed {
        self.console.observed()
    }

    fn stop(&mut self) {
        self.console.stop();
    }
}
