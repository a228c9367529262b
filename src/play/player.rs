//! Plays steps on a session: finds the way to each move, steers round those known to fail, and
//! turns what goes wrong into findings.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::SystemTime;

use super::board::{Board, Lead};
use super::calibrate::Profile;
use super::finding::Origin;
use super::ledger::{Entries, Ledger};
use super::said::Said;
use super::session::Session;
use super::steering::Try;
use super::step::{Action, Dice, Step};
use super::turn::Turn;
use super::{Finding, Note, Reason, Stage, Unclear, blame};
use crate::assignment::model::Outcome;
use crate::error::Result;
use crate::reply::Fault;

const LONGEST_WAY: usize = 12;
const MOST_REPEATS: usize = 60;
const ROUNDS_TOLD_APART: usize = 3;

/// What every player of one check shares.
#[derive(Clone, Copy)]
pub struct Table<'a, 'b> {
    pub stage: &'a Stage<'a>,
    pub profile: &'b Profile<'a>,
    pub board: &'b Board<'a>,
    pub ledger: &'b Ledger,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Played,
    Skipped,
    /// The process is spoilt: by the step itself, or on the way to it.
    Derailed {
        by_the_step: bool,
    },
}

/// What a trial run saw. None of it reaches the ledger.
#[derive(Default)]
pub struct Trial<'a> {
    pub findings: Vec<Finding>,
    pub replies: Vec<(&'a Outcome, Arc<Said>)>,
    pub leads: Vec<(usize, Lead<'a>)>,
    /// A repeated move, such as playing a game to its end, went wrong.
    pub derailed_repeating: bool,
}

pub struct Player<'a, 'b> {
    pub table: Table<'a, 'b>,
    pub session: Session<'a>,
    pub trial: Option<Trial<'a>>,
    /// The steps that this process has played, and where in them the current round began.
    trail: Vec<Step>,
    round_began: usize,
    /// The move after which only that move may be played.
    closed_by: Option<usize>,
    /// For each sample, this process's place among the ledger's runs.
    runs: Vec<(&'a str, usize)>,
    worded: HashSet<(usize, String)>,
}

impl<'a, 'b> Player<'a, 'b> {
    pub fn new(table: Table<'a, 'b>) -> Result<Self> {
        Ok(Self::with_session(table, Session::new(table.stage, &table.profile.familiar)?))
    }

    pub fn for_trials(table: Table<'a, 'b>) -> Result<Self> {
        Ok(Self { trial: Some(Trial::default()), ..Self::new(table)? })
    }

    pub fn with_session(table: Table<'a, 'b>, session: Session<'a>) -> Self {
        let (trail, runs, worded) = Default::default();
        Self { table, session, trial: None, trail, round_began: 0, closed_by: None, runs, worded }
    }

    /// Starts a new process in a clean copy.
    pub fn begin(&mut self) -> Result<Progress> {
        if self.trial.is_none()
            && self.table.ledger.open().steering.avoids(self.table.board, None, false)
        {
            self.session.stop();
            return Ok(Progress::Skipped);
        }
        (self.round_began, self.closed_by) = (0, None);
        self.trail.clear();
        self.runs.clear();
        let turn = self.session.begin(&self.table.profile.values)?;
        self.take_note(None, turn)
    }

    /// Plays a step, with whatever it takes to get to a state from which it can be played.
    pub fn step(&mut self, step: Step) -> Result<Progress> {
        let board = self.table.board;
        let Action::Play { index, variant } = step.action else {
            self.trail.push(step);
            self.runs.clear();
            let turn = self.session.restart()?;
            return self.take_note(None, turn);
        };
        if board.lead(index).is_none() || self.is_avoided(index, variant, step.is_essential()) {
            return Ok(Progress::Skipped);
        }
        let mut dice = None;
        let mut restarted = false;
        for _ in 0..LONGEST_WAY {
            let state =
                self.session.state.filter(|_| self.closed_by.is_none_or(|last| last == index));
            if state.is_some_and(|state| board.step(index).starts_from(state)) {
                return self.act(step);
            }
            let usable = |way: usize| {
                (0..board.step(way).variants()).any(|variant| !self.is_avoided(way, variant, false))
            };
            let onward = state
                .filter(|_| self.closed_by.is_none())
                .and_then(|state| board.way_to(index, state, &usable));
            let progress = match onward.and_then(|way| way.first().copied()) {
                Some(way) => {
                    let dice = dice.get_or_insert_with(|| Dice::new(step.dice, 1));
                    let detour = self.usable_variant(dice.step(board, way));
                    self.act(detour)?
                }
                None if restarted || (self.trail.is_empty() && state.is_some()) => {
                    return Ok(Progress::Skipped);
                }
                None if board.way_to(index, board.first_state, &usable).is_none() => {
                    return Ok(Progress::Skipped);
                }
                None => {
                    restarted = true;
                    self.begin()?
                }
            };
            match progress {
                Progress::Played => {}
                Progress::Skipped => return Ok(Progress::Skipped),
                Progress::Derailed { .. } => return Ok(Progress::Derailed { by_the_step: false }),
            }
        }
        Ok(Progress::Skipped)
    }

    /// Plays the step's move with the variant that has failed least.
    pub fn step_any_variant(&mut self, step: Step) -> Result<Progress> {
        self.step(self.usable_variant(step))
    }

    /// Plays steps in a new process until one derails.
    pub fn replay(&mut self, steps: &[Step]) -> Result<Vec<Finding>> {
        self.trial = Some(Trial::default());
        let mut progress = self.begin()?;
        for step in steps {
            if matches!(progress, Progress::Derailed { .. }) {
                break;
            }
            progress = self.step(*step)?;
        }
        self.session.stop();
        Ok(self.trial.as_mut().map(|trial| std::mem::take(&mut trial.findings)).unwrap_or_default())
    }

    fn usable_variant(&self, step: Step) -> Step {
        let Action::Play { index, variant } = step.action else { return step };
        let variants = self.table.board.step(index).variants();
        let entries = self.table.ledger.open();
        let failures = |variant: &usize| {
            entries
                .steering
                .total(|attempt| {
                    attempt.is_some_and(|(one, other, _)| (one, other) == (index, *variant))
                })
                .derailments
        };
        let variant = (0..variants)
            .map(|offset| (variant + offset) % variants)
            .min_by_key(failures)
            .unwrap_or(variant);
        Step { action: Action::Play { index, variant }, ..step }
    }

    fn is_avoided(&self, index: usize, variant: usize, essential: bool) -> bool {
        if self.trial.is_some() {
            return false;
        }
        let entries = self.table.ledger.open();
        let round = self.session.round.min(ROUNDS_TOLD_APART);
        !entries.findings.is_empty()
            && entries.steering.avoids(self.table.board, Some((index, variant, round)), essential)
    }

    fn act(&mut self, step: Step) -> Result<Progress> {
        let Action::Play { index, variant } = step.action else { return Ok(Progress::Skipped) };
        let (state, round) = (self.session.state, self.session.round);
        let attempt = Some((index, variant, round.min(ROUNDS_TOLD_APART)));
        let written = self.table.board.step(index);
        self.trail.push(step);
        let repeated = written
            .repeat
            .as_ref()
            .and_then(|name| self.table.stage.assignment.moves.get_index_of(name));
        let progress = match repeated {
            Some(inner) => self.repeat(inner, step.dice, attempt)?,
            None => match self.session.play(index, variant, step.dice)? {
                Some(turn) => self.take_note(attempt, turn)?,
                None => Progress::Skipped,
            },
        };
        if progress == Progress::Skipped {
            self.trail.pop();
        }
        if self.session.round != round {
            self.round_began = self.trail.len();
        }
        self.closed_by = self.closed_by.or(written.last.then_some(index));
        if let Some(trial) = self.trial.as_mut().filter(|_| progress == Progress::Played) {
            let to = self.session.state.filter(|now| Some(*now) != state);
            trial.leads.push((
                index,
                Lead {
                    ends: self.session.state.is_none(),
                    to,
                    new_round: self.session.round != round,
                },
            ));
        }
        Ok(progress)
    }

    fn repeat(&mut self, inner: usize, seed: u64, attempt: Try) -> Result<Progress> {
        let (before, mut dice) = ((self.session.state, self.session.round), Dice::new(seed, 2));
        let variants = self.table.board.step(inner).variants();
        let (mut faulty, mut progress) = (false, None);
        for count in 0..MOST_REPEATS {
            let Some(turn) = self.session.play(inner, count % variants, dice.roll())? else {
                return Ok(Progress::Skipped);
            };
            faulty |= !turn.charges.is_empty();
            let noted = self.take_note(
                Some((inner, count % variants, before.1.min(ROUNDS_TOLD_APART))),
                turn,
            )?;
            if (self.session.state, self.session.round) != before {
                progress = Some(noted);
                break;
            }
        }
        if progress.is_none() {
            // Wrong replies on the way already say why it never got anywhere.
            if !faulty {
                let endless = Reason::Turn(Fault::Endless { turns: MOST_REPEATS });
                let finding = Finding {
                    dialogue: self.session.dialogue.clone(),
                    blocks: true,
                    ..Finding::new(self.table.board.step(inner).rule(), endless)
                };
                self.report(finding)?;
            }
            self.session.stop();
        }
        let progress = progress.unwrap_or(Progress::Derailed { by_the_step: true });
        if let Some(trial) = &mut self.trial {
            trial.derailed_repeating |= progress != Progress::Played;
        } else {
            let mut entries = self.table.ledger.open();
            let record = entries.steering.record(attempt);
            *(if progress == Progress::Played {
                &mut record.successes
            } else {
                &mut record.derailments
            }) += 1;
        }
        Ok(progress)
    }

    /// Enters a turn in the ledger, or in the trial.
    pub fn take_note(&mut self, attempt: Try, mut turn: Turn<'a>) -> Result<Progress> {
        let Table { stage, board, ledger, .. } = self.table;
        let turn_of = attempt.map(|(index, variant, _)| (index, variant));
        let timed_out = turn.charges.iter().any(|charge| charge.fault.is_timeout());
        let is_needed =
            turn_of.is_none_or(|(index, _)| board.is_a_way(index)) || self.is_repeating(turn_of);
        let mut was_another_moves_fault = false;
        for charge in std::mem::take(&mut turn.charges) {
            let origin = Origin {
                turn: turn_of,
                is_fixed: turn_of.is_some_and(|(index, variant)| {
                    board
                        .step(index)
                        .send
                        .get(variant)
                        .is_some_and(|send| !send.source().contains('{'))
                }),
                trail: self.trail.clone(),
                round: attempt.map_or(1, |(.., round)| round),
                variables: turn.variables.clone(),
                suspects: self.suspects(charge.rule),
                shown_under: None,
            };
            was_another_moves_fault |= self.report(Finding {
                dialogue: self.session.dialogue.clone(),
                wanted: turn.wanted(stage.assignment),
                wanted_an_end: turn.outcome.is_some_and(Outcome::must_end),
                unclear: charge.unclear.or_else(|| lacking_library(stage, &charge.fault)),
                blocks: turn.forgot || (turn.derailed && is_needed),
                origin,
                ..Finding::new(charge.rule, Reason::Turn(charge.fault))
            })?;
        }
        if let Some(trial) = &mut self.trial {
            trial.replies.extend(
                turn.outcome.filter(|_| !turn.derailed).map(|outcome| (outcome, turn.said.clone())),
            );
        } else {
            self.check_wording(&turn, turn_of);
            let mut entries = ledger.open();
            let record = entries.steering.record(attempt);
            record.successes += usize::from(!turn.derailed);
            record.derailments += usize::from(turn.derailed && !was_another_moves_fault);
            record.timeouts += usize::from(timed_out);
            self.enter(&turn, &mut entries);
        }
        Ok(if turn.derailed {
            Progress::Derailed { by_the_step: attempt.is_some() && !turn.forgot }
        } else {
            Progress::Played
        })
    }

    fn is_repeating(&self, turn: Option<(usize, usize)>) -> bool {
        self.trail.last().and_then(Step::index) != turn.map(|(index, _)| index)
    }

    fn enter(&mut self, turn: &Turn<'a>, entries: &mut Entries) {
        turn.exercised.iter().for_each(|rule| entries.exercise(rule));
        for rule in &turn.passed_over {
            if !entries.passed_over.contains(*rule) {
                entries.passed_over.insert((*rule).to_owned());
            }
        }
        if self.session.garbled {
            entries.note(Note::Garbled);
        }
        for (sample, value) in &turn.draws {
            let runs = entries.draws.entry((*sample).to_owned()).or_default();
            let run = self
                .runs
                .iter()
                .find(|(name, _)| name == sample)
                .map(|(_, run)| *run)
                .unwrap_or_else(|| {
                    runs.push(Vec::new());
                    self.runs.push((sample, runs.len() - 1));
                    runs.len() - 1
                });
            runs[run].push((value.clone(), clock_second()));
        }
    }

    /// What this process has drawn for a sample.
    pub fn drawn(&self, sample: &str) -> Vec<String> {
        let entries = self.table.ledger.open();
        let run = self
            .runs
            .iter()
            .find(|(name, _)| *name == sample)
            .and_then(|(_, run)| entries.draws.get(sample)?.get(*run));
        run.into_iter().flatten().map(|(value, _)| value.clone()).collect()
    }

    fn check_wording(&mut self, turn: &Turn<'a>, turn_of: Option<(usize, usize)>) {
        let assignment = self.table.stage.assignment;
        let Some(rule) = assignment.wording.rule.as_deref() else { return };
        let index = turn_of.map_or(usize::MAX, |(index, _)| index);
        let is_open_case = turn_of.is_some_and(|(index, _)| self.table.board.step(index).last);
        if turn.derailed
            || is_open_case
            || !self.worded.insert((index, turn.said.reading.text.clone()))
        {
            return;
        }
        let mut entries = self.table.ledger.open();
        entries.exercise(rule);
        if let Some(wanted) = turn.misworded(assignment, self.session.state) {
            let last = self.session.dialogue.last().cloned();
            entries.add(Finding {
                dialogue: last.into_iter().collect(),
                ..Finding::new(rule, Reason::Turn(Fault::Wording { wanted }))
            });
        }
    }

    /// The refusals in this round, before the current step, that answer for a rule.
    fn suspects(&self, rule: &str) -> Vec<usize> {
        let earlier = &self.trail[self.round_began.min(self.trail.len().saturating_sub(1))
            ..self.trail.len().saturating_sub(1)];
        let answers = |index: &usize| {
            self.table.board.step(*index).proved_by.iter().any(|proof| proof == rule)
        };
        let mut seen = HashSet::new();
        earlier
            .iter()
            .rev()
            .filter_map(Step::index)
            .filter(answers)
            .filter(|index| seen.insert(*index))
            .collect()
    }

    /// Returns true if an earlier refusal turned out to be at fault.
    fn report(&mut self, mut finding: Finding) -> Result<bool> {
        if let Some(trial) = &mut self.trial {
            trial.findings.push(finding);
            return Ok(false);
        }
        blame::investigate(self.table, &mut finding)?;
        let was_a_refusal = finding.origin.shown_under.is_some();
        self.table.ledger.open().add(finding);
        Ok(was_a_refusal)
    }
}

/// That this machine lacks a well-known package is no fault of the student's.
fn lacking_library(stage: &Stage, fault: &Fault) -> Option<Unclear> {
    let Fault::Stopped { crash, .. } = fault else { return None };
    let lacks =
        stage.assignment.toolchains.get(&stage.runnable.language)?.lacks_library.as_ref()?;
    crash.line.as_ref().filter(|line| lacks.is_match(line)).map(|_| Unclear::default())
}

fn clock_second() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
