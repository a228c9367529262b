//! Takes single turns with a running program: plays a move on a run, and keeps the variables.

use std::sync::Arc;

use minijinja::Value;

use super::profile::Profile;
use super::said::{Reader, Said};
use super::turn::{self, Turn};
use crate::assignment::model::{FIRST_STATE, Move};
use crate::assignment::{Assignment, ScriptError, Variables};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::{Reply, RunSpec, Series, Typed};
use crate::evidence::step::MoveId;
use crate::pin::Draws;
use crate::process::Ending;
use crate::reply::Screen;
use crate::run::{Listener, Run, Target};

pub struct Session<'a> {
    pub run: Run<'a>,
    assignment: &'a Assignment,
    /// Sessions with one profile may share it.
    pub reader: Arc<Reader>,
    first_values: Variables,
    /// A rule that this turn proves by going well.
    promised: Option<&'a str>,
    /// `None` when there is no program to play on.
    pub state: Option<&'a str>,
    pub round: usize,
    pub variables: Variables,
    pub garbled: bool,
    /// Overrides the processor limit of every reply.
    pub cpu_seconds: Option<f64>,
}

/// The move whose turn it is.
#[derive(Clone, Copy)]
struct Playing<'a> {
    /// `None` for the start.
    id: Option<MoveId>,
    name: &'a str,
    move_: &'a Move,
}

/// Makes sense of the replies in one turn.
struct Hearing<'a, 's> {
    assignment: &'a Assignment,
    playing: Playing<'a>,
    reader: &'s Reader,
    variables: &'s Variables,
    cpu_seconds: Option<f64>,
}

impl<'a> Session<'a> {
    pub fn new(target: &Target<'a>, series: &Series, profile: &Profile) -> Result<Self> {
        let mut session = Self {
            run: target.run_in(series)?,
            assignment: target.assignment,
            reader: Reader::new(&profile.familiar).into(),
            first_values: Variables::default(),
            promised: None,
            state: None,
            round: 1,
            variables: Variables::default(),
            garbled: false,
            cpu_seconds: None,
        };
        session.adopt(profile);
        Ok(session)
    }

    /// Goes on with what has been found out since the session began.
    pub fn adopt(&mut self, profile: &Profile) {
        self.reader = Reader::new(&profile.familiar).into();
        self.run.answers = profile.answers.clone();
        (self.run.spec, self.first_values) = (profile.spec.clone(), profile.values.clone());
    }

    pub fn stop(&mut self) {
        self.run.console.stop();
        self.state = None;
    }

    /// Starts the program in a clean copy.
    pub fn begin(&mut self) -> Result<Turn<'a>> {
        self.clean()?;
        self.restart()
    }

    fn clean(&mut self) -> Result<()> {
        self.variables = self
            .first_values
            .clone()
            .with("repeating", false)
            .with("language", self.run.crashes.sources.language.as_str());
        self.run.clean()
    }

    /// Starts the program again with the files that it left, and with the variables kept.
    pub fn restart(&mut self) -> Result<Turn<'a>> {
        self.restart_with(None)
    }

    /// `draws` take the place of the start's own.
    fn restart_with(&mut self, draws: Option<Draws>) -> Result<Turn<'a>> {
        let assignment = self.assignment;
        let playing = Playing { id: None, name: FIRST_STATE, move_: &assignment.start };
        // Where every move starts the program itself, it need not start without arguments at all.
        let is_needed =
            assignment.start.is_written() || !assignment.moves.values().all(Move::starts_anew);
        if is_needed {
            let spec = self.spec_of(playing.move_, 0)?;
            self.start(RunSpec { draws: draws.or(spec.draws), ..spec })?;
        }
        (self.state, self.round, self.promised) = (Some(FIRST_STATE), 1, None);
        self.variables.set("typed", "");
        self.take_turn(playing, Vec::from_iter(is_needed.then_some(Typed::Start)))
    }

    fn spec_of(&self, move_: &Move, dice: u64) -> Result<RunSpec> {
        let (args, mut dice) = (move_.args.as_deref().unwrap_or_default(), Dice::new(dice, 3));
        let (files, draws) = (&move_.files, move_.draws.as_ref());
        RunSpec::filled(args, files, draws, &self.variables, &mut || dice.roll())
            .map_err(|error| self.assignment.blame(error))
    }

    fn start(&mut self, spec: RunSpec) -> Result<()> {
        let awaits_draws = self.assignment.moves.values().any(|one| one.draws.is_some());
        self.run.start(RunSpec { calls_main: self.run.spec.calls_main, awaits_draws, ..spec })
    }

    /// Returns the turn of a start that went wrong with them.
    fn list_draws(&mut self, draws: Draws) -> Result<Option<Turn<'a>>> {
        let is_first = self.run.dialogue.iter().all(|exchange| exchange.move_id.is_none());
        // A program may have drawn before its first question.
        if is_first && self.run.spec.draws.is_none() {
            self.clean()?;
            return Ok(Some(self.restart_with(Some(draws))?).filter(|turn| turn.derailed));
        }
        self.run.list_draws(draws).map(|()| None)
    }

    /// `None` if the move needs something that the program has not said.
    pub fn play(&mut self, id: MoveId, variant: usize, dice: u64) -> Result<Option<Turn<'a>>> {
        let assignment = self.assignment;
        let Some((name, move_)) = assignment.moves.get_index(id) else { return Ok(None) };
        if move_.starts_anew() {
            self.clean()?;
        } else if move_.draws.is_some()
            && let Some(draws) = self.spec_of(move_, dice)?.draws
            && let Some(failed_start) = self.list_draws(draws)?
        {
            return Ok(Some(failed_start));
        }
        self.variables.set("dice", dice);
        let Some(mut lines) =
            self.lines_for(move_, variant).map_err(|error| assignment.blame(error))?
        else {
            return Ok(None);
        };
        if move_.starts_anew() {
            self.start(self.spec_of(move_, dice)?)?;
            lines.insert(0, Typed::Start);
        }
        self.take_turn(Playing { id: Some(id), name, move_ }, lines).map(Some)
    }

    fn lines_for(
        &mut self,
        move_: &Move,
        variant: usize,
    ) -> std::result::Result<Option<Vec<Typed>>, ScriptError> {
        for (name, expression) in &move_.pick {
            if !expression.can_run(&self.variables) {
                return Ok(None);
            }
            self.variables.set(name, expression.value(&self.variables)?);
        }
        let text = match move_.send.get(variant) {
            Some(send) if send.can_run(&self.variables) => send.render(&self.variables)?,
            Some(_) => return Ok(None),
            None => {
                self.variables.set("typed", "");
                return Ok(Some(Vec::from_iter(move_.end_input.then_some(Typed::EndOfInput))));
            }
        };
        let lines = text.split('\n').map(|line| Typed::Line(line.to_owned())).collect();
        self.variables.set("typed", text);
        Ok(Some(lines))
    }

    fn take_turn(&mut self, playing: Playing<'a>, lines: Vec<Typed>) -> Result<Turn<'a>> {
        let (assignment, move_) = (self.assignment, playing.move_);
        self.variables.set("round", self.round);
        self.variables.set("answered", Value::from(Vec::<Value>::new()));
        let (reader, variables, cpu_seconds) = (&*self.reader, &self.variables, self.cpu_seconds);
        let hearing = Hearing { assignment, playing, reader, variables, cpu_seconds };
        let (mut reply, answered) = self.run.say(&lines, &hearing)?;
        self.garbled |= reply.screen.garbled;
        let end = self.run.end();
        // An uncaught exception is an exit with an error in any language, and counts as each exception
        // that it extends.
        if !end.raised().is_empty() {
            if let Some(Ending::Signalled(signal)) = reply.ending {
                reply.ending = Some(Ending::Exited(128 + signal));
            }
            reply.screen.text += &turn::ancestors(&end);
        }
        let blame = |error| assignment.blame(error);
        let mut turn = hearing.evaluate(&reply, &answered).map_err(blame)?;
        if turn.only_lingers()
            && !move_.end_input
            && let Some(after) = self.run.end_a_pause(&hearing)?
        {
            reply.screen.append(&after.screen);
            reply.ending = after.ending;
            turn = hearing.evaluate(&reply, &answered).map_err(blame)?;
        }
        turn.meet(&end, assignment, move_);
        // A question that was never left refuses bad input too, and may end at the same lines.
        if !move_.refuses() && !move_.last {
            let promised = std::mem::replace(&mut self.promised, turn.promised);
            turn.exercised.extend(promised.filter(|_| !turn.derailed && reply.ending.is_none()));
        }
        self.variables = std::mem::take(&mut turn.variables_after);
        match turn.outcome.filter(|_| !turn.derailed && reply.ending.is_none()) {
            Some(outcome) => {
                self.state = outcome.to.as_deref().or(move_.to.as_deref()).or(self.state);
                self.round += usize::from(outcome.new_round);
            }
            None => self.stop(),
        }
        Ok(turn)
    }
}

impl<'a> Hearing<'a, '_> {
    fn said(&self, text: &str) -> Arc<Said> {
        self.reader.read(text, self.assignment)
    }

    fn with(&self, answered: &[&str]) -> Variables {
        match answered {
            [] => self.variables.clone(),
            _ => {
                self.variables.clone().with("answered", Value::from_iter(answered.iter().copied()))
            }
        }
    }

    /// What scrolled away counts in the program's favour, and so does what is left on the screen.
    fn evaluate(
        &self,
        reply: &Reply,
        answered: &[&str],
    ) -> std::result::Result<Turn<'a>, ScriptError> {
        let (move_, variables) = (self.playing.move_, &self.with(answered));
        let judge = |text: &str| {
            let said = self.said(&turn::without_recollections(move_, text, variables, &|line| {
                self.reader.is_furniture(line)
            })?);
            turn::evaluate(self.assignment, move_, said, reply.ending, variables)
        };
        let whole = judge(&reply.screen.text)?;
        if whole.charges.is_empty() || reply.screen.cleared_at == 0 {
            return Ok(whole);
        }
        let visible = judge(&reply.screen.text[reply.screen.cleared_at..])?;
        Ok(if visible.charges.is_empty() { visible } else { whole })
    }
}

impl Listener for Hearing<'_, '_> {
    fn is_whole(&self, reply: &Screen, answered: &[&str]) -> bool {
        let reply = Reply { screen: reply.clone(), ending: None };
        self.evaluate(&reply, answered).is_ok_and(|turn| !turn.awaits_more())
    }

    fn name(&self) -> Option<&str> {
        Some(self.playing.name)
    }

    fn variables(&self, reply: &Screen, answered: &[&str]) -> Variables {
        let mut variables = self.with(answered);
        self.said(&reply.text).describe(&mut variables);
        variables
    }

    fn rule(&self) -> Option<&str> {
        self.playing.id.map(|_| self.playing.move_.rule())
    }

    fn move_id(&self) -> Option<MoveId> {
        self.playing.id
    }

    fn cpu_seconds(&self) -> Option<f64> {
        self.cpu_seconds.or(self.playing.move_.cpu_seconds)
    }
}
