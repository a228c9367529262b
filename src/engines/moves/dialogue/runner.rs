//! Plays steps on a session: finds the way to each move, and returns the turns that it took, with
//! what went wrong in them as findings.

use std::collections::HashSet;

use super::graph::Graph;
use super::profile::Lead;
use super::session::Session;
use super::turn::Turn;
use crate::assignment::model::Outcome;
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::evidence::step::{Action, Attempt, MoveId, Step};
use crate::evidence::{Exchange, Finding, Origin, Reason};
use crate::reply::Fault;

const LONGEST_WAY: usize = 12;
const MOST_REPEATS: usize = 60;

/// What the caller knows about moves that have failed before.
pub trait Steering {
    /// `None` asks about starting the program.
    fn avoids(&self, attempt: Option<Attempt>, essential: bool) -> bool;
    /// The variant of the move that has failed least. Of equals, the first from `variant` on.
    fn safest_variant(&self, move_id: MoveId, variant: usize) -> usize;
}

/// Plays whatever it is given.
pub struct Unsteered;

impl Steering for Unsteered {
    fn avoids(&self, _: Option<Attempt>, _: bool) -> bool {
        false
    }

    fn safest_variant(&self, _: MoveId, variant: usize) -> usize {
        variant
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advance {
    Played,
    Skipped,
    /// The process is spoilt: by the step itself, or on the way to it.
    Derailed {
        by_the_step: bool,
    },
}

/// All that came of one step.
pub struct PlayedStep<'a> {
    pub advance: Advance,
    pub events: Vec<Event<'a>>,
}

pub enum Event<'a> {
    Turn(Box<PlayedTurn<'a>>),
    /// A repeated move, such as playing a game to its end, is over.
    Repeated {
        attempt: Attempt,
        got_through: bool,
        findings: Vec<Finding>,
    },
    Led(MoveId, Lead<'a>),
}

pub struct PlayedTurn<'a> {
    /// `None` for a start.
    pub attempt: Option<Attempt>,
    pub state: Option<&'a str>,
    pub turn: Turn<'a>,
    pub findings: Vec<Finding>,
    pub timed_out: bool,
    pub garbled: bool,
    /// The whole dialogue where luck has struck in the first round, and otherwise its last exchange.
    pub exchanges: Vec<Exchange>,
    pub state_after: Option<&'a str>,
}

impl Event<'_> {
    pub fn take_findings(&mut self) -> Vec<Finding> {
        match self {
            Self::Turn(played) => std::mem::take(&mut played.findings),
            Self::Repeated { findings, .. } => std::mem::take(findings),
            Self::Led(..) => Vec::new(),
        }
    }
}

pub struct Runner<'a> {
    pub graph: Graph<'a>,
    pub session: Session<'a>,
    /// The steps that this process has played, and where in them the current round began.
    trail: Vec<Step>,
    round_began: usize,
    /// The move after which only that move may be played.
    closed_by: Option<MoveId>,
    events: Vec<Event<'a>>,
}

impl<'a> Runner<'a> {
    pub fn new(graph: Graph<'a>, session: Session<'a>) -> Self {
        let (trail, events) = Default::default();
        Self { graph, session, trail, round_began: 0, closed_by: None, events }
    }

    /// Starts a new process in a clean copy.
    pub fn begin(&mut self, steering: &dyn Steering) -> Result<PlayedStep<'a>> {
        let advance = self.start_afresh(steering)?;
        Ok(PlayedStep { advance, events: std::mem::take(&mut self.events) })
    }

    /// Plays a step, with whatever it takes to get to a state from which it can be played.
    pub fn step(&mut self, step: Step, steering: &dyn Steering) -> Result<PlayedStep<'a>> {
        let advance = self.reach_and_play(step, steering)?;
        Ok(PlayedStep { advance, events: std::mem::take(&mut self.events) })
    }

    /// Plays steps in a new process until one derails.
    pub fn replay(&mut self, steps: &[Step], steering: &dyn Steering) -> Result<Vec<Finding>> {
        let mut advance = self.start_afresh(steering)?;
        for step in steps {
            if matches!(advance, Advance::Derailed { .. }) {
                break;
            }
            advance = self.reach_and_play(*step, steering)?;
        }
        self.session.stop();
        Ok(self.events.drain(..).flat_map(|mut event| event.take_findings()).collect())
    }

    /// The same step with the variant of its move that has failed least.
    pub fn with_usable_variant(&self, step: Step, steering: &dyn Steering) -> Step {
        let Action::Play { move_id, variant } = step.action else { return step };
        let variant = steering.safest_variant(move_id, variant);
        Step { action: Action::Play { move_id, variant }, ..step }
    }

    fn start_afresh(&mut self, steering: &dyn Steering) -> Result<Advance> {
        if steering.avoids(None, false) {
            self.session.stop();
            return Ok(Advance::Skipped);
        }
        (self.round_began, self.closed_by) = (0, None);
        self.trail.clear();
        let turn = self.session.begin()?;
        Ok(self.took(None, None, turn))
    }

    fn reach_and_play(&mut self, step: Step, steering: &dyn Steering) -> Result<Advance> {
        let Action::Play { move_id, variant } = step.action else {
            self.trail.push(step);
            let turn = self.session.restart()?;
            return Ok(self.took(None, None, turn));
        };
        let attempt = Attempt::new(move_id, variant, self.session.round);
        if self.graph.lead(move_id).is_none() || steering.avoids(Some(attempt), step.is_essential())
        {
            return Ok(Advance::Skipped);
        }
        let mut dice = None;
        let mut restarted = false;
        for _ in 0..LONGEST_WAY {
            let (graph, round) = (&self.graph, self.session.round);
            let state =
                self.session.state.filter(|_| self.closed_by.is_none_or(|last| last == move_id));
            if state.is_some_and(|state| graph.move_(move_id).starts_from(state)) {
                return self.play(step);
            }
            let usable = |way: MoveId| {
                (0..graph.move_(way).variants())
                    .any(|variant| !steering.avoids(Some(Attempt::new(way, variant, round)), false))
            };
            let onward = state
                .filter(|_| self.closed_by.is_none())
                .and_then(|state| graph.way_to(move_id, state, &usable));
            let advance = match onward.and_then(|way| way.first().copied()) {
                Some(way) => {
                    let dice = dice.get_or_insert_with(|| Dice::new(step.dice, 1));
                    self.play(self.with_usable_variant(graph.step(way, dice), steering))?
                }
                None if restarted
                    || (self.trail.is_empty() && state.is_some())
                    || graph.way_to(move_id, graph.first_state, &usable).is_none() =>
                {
                    Advance::Skipped
                }
                None => {
                    restarted = true;
                    self.start_afresh(steering)?
                }
            };
            match advance {
                Advance::Played => {}
                Advance::Skipped => return Ok(Advance::Skipped),
                Advance::Derailed { .. } => return Ok(Advance::Derailed { by_the_step: false }),
            }
        }
        Ok(Advance::Skipped)
    }

    fn play(&mut self, step: Step) -> Result<Advance> {
        let Action::Play { move_id, variant } = step.action else { return Ok(Advance::Skipped) };
        let (state, round) = (self.session.state, self.session.round);
        let attempt = Attempt::new(move_id, variant, round);
        let move_ = self.graph.move_(move_id);
        self.trail.push(step);
        self.session.variables.set("repeating", move_.repeat.is_some());
        let moves = &self.graph.assignment.moves;
        let advance = match move_.repeat.as_ref().and_then(|name| moves.get_index_of(name)) {
            Some(inner) => self.repeat(inner, step.dice, attempt)?,
            None => match self.session.play(move_id, variant, step.dice)? {
                Some(turn) => self.took(Some(attempt), state, turn),
                None => Advance::Skipped,
            },
        };
        if advance == Advance::Skipped {
            self.trail.pop();
        }
        let new_round = self.session.round != round;
        if new_round {
            self.round_began = self.trail.len();
        }
        self.closed_by = self.closed_by.or(move_.last.then_some(move_id));
        if advance == Advance::Played {
            let to = self.session.state.filter(|now| Some(*now) != state);
            let lead = Lead { ends: self.session.state.is_none(), to, new_round };
            self.events.push(Event::Led(move_id, lead));
        }
        Ok(advance)
    }

    fn repeat(&mut self, inner: MoveId, seed: u64, attempt: Attempt) -> Result<Advance> {
        let (before, mut dice) = ((self.session.state, self.session.round), Dice::new(seed, 2));
        let variants = self.graph.move_(inner).variants();
        let (mut faulty, mut advance) = (false, None);
        for count in 0..MOST_REPEATS {
            let Some(turn) = self.session.play(inner, count % variants, dice.roll())? else {
                return Ok(Advance::Skipped);
            };
            faulty |= !turn.charges.is_empty();
            let took =
                self.took(Some(Attempt::new(inner, count % variants, before.1)), before.0, turn);
            if (self.session.state, self.session.round) != before {
                advance = Some(took);
                break;
            }
        }
        let mut findings = Vec::new();
        if advance.is_none() {
            // Wrong replies on the way already say why it never got anywhere.
            if !faulty {
                let endless = Reason::Turn(Fault::Endless { turns: MOST_REPEATS });
                findings.push(Finding {
                    dialogue: self.session.run.dialogue.clone(),
                    blocks: true,
                    ..Finding::new(self.graph.move_(inner).rule(), endless)
                });
            }
            self.session.stop();
        }
        let got_through = advance == Some(Advance::Played);
        self.events.push(Event::Repeated { attempt, got_through, findings });
        Ok(advance.unwrap_or(Advance::Derailed { by_the_step: true }))
    }

    /// Turns a turn's charges into findings, and keeps it for the caller.
    fn took(
        &mut self,
        attempt: Option<Attempt>,
        state: Option<&'a str>,
        mut turn: Turn<'a>,
    ) -> Advance {
        let graph = &self.graph;
        let is_needed = attempt.is_none_or(|attempt| {
            let is_repeated = self.trail.last().and_then(Step::move_id) != Some(attempt.move_id);
            graph.is_a_way(attempt.move_id) || is_repeated
        });
        let is_fixed = attempt.is_some_and(|attempt| {
            let send = graph.move_(attempt.move_id).send.get(attempt.variant);
            send.is_some_and(|send| !send.source().contains('{'))
        });
        let timed_out = turn.charges.iter().any(|charge| charge.fault.is_timeout());
        let charges = std::mem::take(&mut turn.charges).into_iter();
        let findings = charges.map(|charge| Finding {
            dialogue: self.session.run.dialogue.clone(),
            wanted: turn.wanted(graph.assignment),
            wanted_an_end: turn.outcome.is_some_and(Outcome::must_end),
            spec: self.session.run.spec.clone(),
            said_it_all: turn.said_it_all,
            unclear: charge.unclear,
            blocks: turn.forgot || (turn.derailed && is_needed),
            origin: Origin {
                attempt,
                is_fixed,
                trail: self.trail.clone(),
                has_drawn: self.session.run.console.has_drawn(),
                observed: self.session.run.console.observed(),
                variables: turn.variables.clone(),
                suspects: self.suspects(charge.rule),
                shown_under: None,
            },
            ..Finding::new(charge.rule, Reason::Turn(charge.fault))
        });
        let findings = findings.collect();
        let advance = match turn.derailed {
            true => Advance::Derailed { by_the_step: attempt.is_some() && !turn.forgot },
            false => Advance::Played,
        };
        let dialogue = &self.session.run.dialogue;
        // Later rounds are left out, as copying a long dialogue at every win would be slow.
        let is_shown = turn.lucks.iter().any(|luck| luck.struck)
            && attempt.is_some_and(|attempt| attempt.round == 1);
        let exchanges =
            dialogue[if is_shown { 0 } else { dialogue.len().saturating_sub(1) }..].to_vec();
        self.events.push(Event::Turn(Box::new(PlayedTurn {
            attempt,
            state,
            turn,
            findings,
            timed_out,
            garbled: self.session.garbled,
            exchanges,
            state_after: self.session.state,
        })));
        advance
    }

    /// The refusals in this round, before the current step, that answer for a rule.
    fn suspects(&self, rule: &str) -> Vec<MoveId> {
        let current = self.trail.len().saturating_sub(1);
        let earlier = &self.trail[self.round_began.min(current)..current];
        let answers =
            |id: &MoveId| self.graph.move_(*id).proved_by.iter().any(|proof| proof == rule);
        let mut seen = HashSet::new();
        let latest_first = earlier.iter().rev().filter_map(Step::move_id);
        latest_first.filter(answers).filter(|id| seen.insert(*id)).collect()
    }
}
