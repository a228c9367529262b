//! Types lines into one run, answers the program's own questions, and keeps the dialogue.

use std::borrow::Cow;
use std::sync::Arc;

use super::end::{CrashReader, End};
use super::question::{Answer, Question};
use super::side_question;
use crate::assignment::{Assignment, Variables};
use crate::base::error::Result;
use crate::console::{Console, Launcher, Reply, RunSpec, Series, Tally, Typed, Wait};
use crate::evidence::step::MoveId;
use crate::evidence::{Exchange, Setup};
use crate::pin::Draws;
use crate::process::{Completeness, Ending};
use crate::reply::Screen;

const MOST_QUESTIONS_IN_A_TURN: usize = 12;
/// Stands among the answered questions for one that no aside names.
const UNFORESEEN: &str = "unforeseen";

/// Whose turn it is, and what they wait for. `answered` names the turn's side questions so far.
pub trait Listener {
    /// Whether the reply is all there, for where a wait for input cannot be observed.
    fn is_whole(&self, _reply: &Screen, _answered: &[&str]) -> bool {
        true
    }

    /// The name by which asides know this turn. With `None`, no aside is answered.
    fn name(&self) -> Option<&str> {
        None
    }

    /// What an aside's expressions see.
    fn variables(&self, _reply: &Screen, _answered: &[&str]) -> Variables {
        Variables::default()
    }

    fn rule(&self) -> Option<&str> {
        None
    }

    /// After a hang, replies get less time only where this is the same, and so already lost.
    fn at_stake(&self) -> Cow<'_, str> {
        self.rule().unwrap_or_default().into()
    }

    fn move_id(&self) -> Option<MoveId> {
        None
    }

    /// Takes the place of the assignment's processor limit.
    fn cpu_seconds(&self) -> Option<f64> {
        None
    }
}

/// Takes any reply.
pub struct Unjudged;

impl Listener for Unjudged {}

pub struct Run<'a> {
    assignment: &'a Assignment,
    pub console: Box<dyn Console + 'a>,
    pub crashes: CrashReader<'a>,
    /// To questions that the assignment does not foresee.
    pub answers: Vec<Answer>,
    /// How it was last started.
    pub spec: RunSpec,
    pub dialogue: Vec<Exchange>,
    /// `None` while the program waits.
    pub ending: Option<Ending>,
    /// How many names and numbers have been made up for answers.
    made_up: usize,
    series: Series,
    /// For the next exchange.
    setup: Option<Arc<Setup>>,
}

impl<'a> Run<'a> {
    pub fn new(
        assignment: &'a Assignment,
        launcher: &'a dyn Launcher,
        series: &Series,
        crashes: CrashReader<'a>,
    ) -> Result<Self> {
        let (answers, spec, dialogue, ending, made_up, setup) = Default::default();
        let (console, series) = (launcher.console()?, series.clone());
        Ok(Self {
            assignment,
            console,
            crashes,
            answers,
            spec,
            dialogue,
            ending,
            made_up,
            series,
            setup,
        })
    }

    /// Forgets the dialogue, and undoes what the program did to its folder.
    pub fn clean(&mut self) -> Result<()> {
        self.dialogue.clear();
        self.made_up = 0;
        self.console.clean()
    }

    pub fn start(&mut self, spec: RunSpec) -> Result<()> {
        let seeded = RunSpec { seed: self.series.next_seed(), ..spec.clone() };
        self.series.add(Tally { inputs: 0, runs: 1 });
        self.console.start(&seeded)?;
        (self.spec, self.ending, self.setup) = (spec, None, Some(Arc::new(Setup::Start(seeded))));
        Ok(())
    }

    /// What the program is to draw from now on.
    pub fn list_draws(&mut self, draws: Draws) -> Result<()> {
        self.setup = Some(Arc::new(Setup::Draws(draws.clone())));
        self.console.list_draws(self.spec.draws.insert(draws))
    }

    /// Types the lines, and then the answers to whatever side questions follow. Returns all that
    /// came of them as one reply, with the names of those questions.
    pub fn say(&mut self, lines: &[Typed], to: &dyn Listener) -> Result<(Reply, Vec<&'a str>)> {
        let (mut reply, mut answered, mut found) = (Reply::default(), Vec::new(), Vec::new());
        let mut pending: Vec<Typed> = lines.iter().rev().cloned().collect();
        while let Some(typed) = pending.pop().filter(|_| reply.ending.is_none()) {
            let can_ask = pending.is_empty() && typed != Typed::EndOfInput;
            let is_whole = |run: &Known, latest: &Screen| {
                let mut screen = reply.screen.clone();
                screen.append(latest);
                !pending.is_empty()
                    || Answer::to(run.answers, &latest.text, None).is_some()
                    || aside(run.assignment, to, [&screen, latest], &answered)
                        .is_ok_and(|found| found.is_some())
                    || to.is_whole(&screen, &answered)
            };
            let latest = self.exchange(typed, to, !answered.is_empty(), &is_whole)?;
            reply.screen.append(&latest.screen);
            reply.ending = latest.ending;
            if !can_ask || reply.ending.is_some() || answered.len() >= MOST_QUESTIONS_IN_A_TURN {
                continue;
            }
            if let Some((index, answer)) = Answer::to(&self.answers, &latest.screen.text, to.rule())
            {
                let given = found.iter().filter(|other| **other == index).count();
                pending.extend(answer.line(given, &mut self.made_up).map(Typed::Line));
                found.push(index);
                answered.extend(pending.first().map(|_| UNFORESEEN));
            } else if let Some((question, answer)) =
                aside(self.assignment, to, [&reply.screen, &latest.screen], &answered)?
            {
                answered.push(question);
                pending.extend(answer.rsplit('\n').map(|line| Typed::Line(line.to_owned())));
            }
        }
        Ok((reply, answered))
    }

    /// Presses Enter for a program that should have ended, and returns the reply if that ends it
    /// well. Otherwise the dialogue stays as it was. A question that has come before is no pause.
    pub fn end_a_pause(&mut self, to: &dyn Listener) -> Result<Option<Reply>> {
        let [earlier @ .., last] = &self.dialogue[..] else { return Ok(None) };
        let asked = Question::ending(&last.printed);
        let has_come = earlier.iter().any(|other| Question::ending(&other.printed).ends_as(&asked));
        if has_come || last.printed.trim().is_empty() {
            return Ok(None);
        }
        let after = self.exchange(Typed::Line(String::new()), to, true, &|_, _| false)?;
        if after.ending == Some(Ending::Exited(0)) {
            return Ok(Some(after));
        }
        self.dialogue.pop();
        self.ending = None;
        Ok(None)
    }

    pub fn end(&self) -> End {
        let last = self.dialogue.last().map_or("", |last| &last.printed);
        self.ending.map_or(End::Waits, |ending| {
            self.crashes.end(last, ending, self.console.observed().raised)
        })
    }

    fn exchange(
        &mut self,
        typed: Typed,
        to: &dyn Listener,
        is_an_answer: bool,
        is_whole: &dyn Fn(&Known, &Screen) -> bool,
    ) -> Result<Reply> {
        let (known, crashes) =
            (Known { assignment: self.assignment, answers: &self.answers }, self.crashes);
        let assess = |latest: &Screen| match is_whole(&known, latest) {
            false => Completeness::Lacking,
            true if crashes.is_announced(&latest.text) => Completeness::MayHaveCrashed,
            true => Completeness::Complete,
        };
        let (rule, cpu_seconds) = (&to.at_stake(), to.cpu_seconds());
        let reply = self.console.send(&typed, &Wait { rule, cpu_seconds, assess: &assess })?;
        self.series.add(Tally { inputs: usize::from(typed.line().is_some()), runs: 0 });
        let (printed, setup) = (reply.screen.text.clone(), self.setup.take());
        self.dialogue.push(Exchange { typed, printed, move_id: to.move_id(), is_an_answer, setup });
        self.ending = reply.ending;
        Ok(reply)
    }
}

/// The questions that can be answered.
struct Known<'a> {
    assignment: &'a Assignment,
    answers: &'a [Answer],
}

fn aside<'a>(
    assignment: &'a Assignment,
    to: &dyn Listener,
    [whole, latest]: [&Screen; 2],
    answered: &[&str],
) -> Result<Option<(&'a str, String)>> {
    let Some(name) = to.name() else { return Ok(None) };
    side_question::asked(assignment, name, &latest.text, answered, &|| {
        to.variables(whole, answered)
    })
    .map_err(|error| assignment.blame(error))
}
