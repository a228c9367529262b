//! One pass before anything is judged, which yields the program's immutable profile: how it opens,
//! the values that make it play, and the lines that it uses.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::value::Serde;

use super::board::{Board, Lead};
use super::ledger::Ledger;
use super::player::{Player, Progress, Table, Trial};
use super::session::Session;
use super::step::Dice;
use super::turn::Turn;
use super::{Finding, Reason, Stage, Unclear, opening};
use crate::assignment::Variables;
use crate::assignment::model::Lesson;
use crate::error::Result;
use crate::reply::{Familiar, Fault, shape};

const ATTEMPTS_AFTER_A_SPOILT_GAME: usize = 8;

#[derive(Default)]
pub struct Profile<'a> {
    /// What each process starts with.
    pub values: Variables,
    /// The variables once the program has started.
    pub opening: Variables,
    pub first_state: Option<&'a str>,
    pub familiar: Familiar,
    pub(super) leads: Vec<(usize, Lead<'a>)>,
    /// Rules whose failures may be the grader's misunderstanding.
    pub(super) doubts: Vec<(&'a str, Unclear)>,
}

impl<'a> Profile<'a> {
    pub fn usual_lead(&self, index: usize) -> Option<Lead<'a>> {
        let seen =
            || self.leads.iter().filter(|(played, _)| *played == index).map(|(_, lead)| *lead);
        seen().max_by_key(|lead| (seen().filter(|other| other == lead).count(), lead.new_round))
    }
}

type Opened<'a> = (Session<'a>, Turn<'a>);

pub fn starts_a_game(stage: &Stage) -> Result<bool> {
    let ledger = Ledger::default();
    let Some(mut pupil) = Pupil::open(stage, &ledger)? else { return Ok(false) };
    let opens_as_the_homework = pupil.has_said_a_message();
    let mut plays = pupil.has_said_enough();
    for lesson in stage.assignment.lessons.values().filter(|lesson| lesson.essential) {
        plays = plays && pupil.learn(lesson)?;
    }
    // Passing over a game that we cannot read would grade the student on an earlier draft.
    let is_unread = |finding: &Finding| matches!(finding.reason, Reason::NotUnderstood);
    Ok(plays || (opens_as_the_homework && ledger.open().findings.iter().any(is_unread)))
}

/// `None` if the program cannot be played; the ledger then says why.
pub fn calibrate<'a>(
    stage: &'a Stage<'a>,
    ledger: &Ledger,
) -> Result<Option<(Profile<'a>, Option<Opened<'a>>)>> {
    let assignment = stage.assignment;
    let Some(mut pupil) = Pupil::open(stage, ledger)? else { return Ok(None) };
    let mut is_playable = true;
    for lesson in assignment.lessons.values() {
        is_playable = is_playable && (pupil.learn(lesson)? || !lesson.essential);
    }
    let Pupil { mut profile, session, opening, .. } = pupil;
    for (name, value) in assignment
        .lessons
        .values()
        .flat_map(|lesson| lesson.candidates.keys())
        .filter_map(|name| Some((name, profile.values.get(name)?)))
    {
        profile.opening.set(name, value.clone());
    }
    for (id, rule) in &assignment.rules {
        if !rule
            .when
            .as_ref()
            .map_or(Ok(true), |when| when.holds(&profile.opening))
            .map_err(|error| assignment.blame(error))?
            && is_playable
        {
            ledger.open().inapplicable.insert(id.clone());
        }
    }
    Ok(is_playable.then_some((profile, session.zip(opening))))
}

pub fn cast_doubts(profile: &Profile, ledger: &Ledger) {
    for finding in &mut ledger.open().findings {
        let doubt = profile.doubts.iter().find(|(rule, _)| *rule == finding.rule);
        finding.unclear = finding.unclear.take().or(doubt.map(|(_, unclear)| unclear.clone()));
    }
}

struct Pupil<'a, 'b> {
    stage: &'a Stage<'a>,
    ledger: &'b Ledger,
    profile: Profile<'a>,
    /// A process that the next lesson can go on with.
    session: Option<Session<'a>>,
    /// Its first turn, while nothing has been typed into it.
    opening: Option<Turn<'a>>,
}

impl<'a, 'b> Pupil<'a, 'b> {
    fn open(stage: &'a Stage<'a>, ledger: &'b Ledger) -> Result<Option<Self>> {
        let mut profile = Profile { values: stage.assignment.first_values(), ..Profile::default() };
        let board = Board::new(stage.assignment, &profile)?;
        let mut player = Player::new(Table { stage, profile: &profile, board: &board, ledger })?;
        let Some(opening) = opening::open(&mut player)? else { return Ok(None) };
        let session = player.session;
        (profile.opening, profile.first_state) = (session.variables.clone(), session.state);
        let mut pupil = Self { stage, ledger, profile, session: Some(session), opening: None };
        pupil.absorb(Trial {
            replies: opening
                .outcome
                .map(|outcome| (outcome, opening.said.clone()))
                .into_iter()
                .collect(),
            ..Trial::default()
        });
        pupil.opening = Some(opening);
        Ok(Some(pupil))
    }

    fn has_said_enough(&self) -> bool {
        self.opening.as_ref().is_some_and(|opening| !opening.forgot)
    }

    fn has_said_a_message(&self) -> bool {
        let said = self.opening.iter().flat_map(|opening| &opening.said.reading.said);
        (self.stage.assignment.messages.values().zip(said))
            .any(|(message, occurrences)| !message.harmless && !occurrences.is_empty())
    }

    /// Returns false if no combination of the lesson's values plays.
    fn learn(&mut self, lesson: &'a Lesson) -> Result<bool> {
        let assignment = self.stage.assignment;
        let mut known = self.profile.opening.clone();
        for name in assignment.lessons.values().flat_map(|lesson| lesson.candidates.keys()) {
            self.profile
                .values
                .get(name)
                .into_iter()
                .for_each(|value| known.set(name, value.clone()));
        }
        if !lesson
            .when
            .as_ref()
            .map_or(Ok(true), |when| when.holds(&known))
            .map_err(|error| assignment.blame(error))?
        {
            self.fall_back(lesson);
            return Ok(true);
        }
        self.opening = None;
        let (before, mut failures) = (self.profile.values.clone(), Vec::new());
        for (number, combination) in
            combinations(lesson, |name| assignment.values.contains_key(name))
                .into_iter()
                .enumerate()
        {
            for (name, value) in combination {
                self.profile.values.set(name, Serde(value));
            }
            let (mut unread, mut unlucky) = (0, 0);
            loop {
                let stream = (number * 1000 + unread + unlucky) as u64;
                let (played, trial) = self.attempt(lesson, stream)?;
                if played {
                    self.absorb(trial);
                    return Ok(true);
                }
                let was_lost = trial.derailed_repeating;
                let failure = trial.findings.into_iter().last();
                let fault = failure.as_ref().and_then(Finding::fault);
                let may_be_chance = matches!(fault, Some(Fault::Missing { .. } | Fault::Silent));
                let is_costly = fault.is_some_and(Fault::is_timeout);
                failures.extend(failure);
                // A game that the program's own mistake spoilt says nothing about the values.
                if was_lost && !is_costly && unlucky < ATTEMPTS_AFTER_A_SPOILT_GAME {
                    unlucky += 1;
                } else if was_lost && number == 0 {
                    self.profile.values = before;
                    return Ok(false);
                } else if may_be_chance && unread + 1 < lesson.attempts.unwrap_or(1) {
                    unread += 1;
                } else {
                    break;
                }
            }
        }
        self.profile.values = before;
        self.fall_back(lesson);
        self.give_up(lesson, failures)?;
        Ok(false)
    }

    fn fall_back(&mut self, lesson: &Lesson) {
        for (name, value) in lesson
            .otherwise
            .iter()
            .filter(|(name, _)| !self.stage.assignment.values.contains_key(*name))
        {
            self.profile.values.set(name, Serde(value));
        }
    }

    fn attempt(&mut self, lesson: &Lesson, stream: u64) -> Result<(bool, Trial<'a>)> {
        let (stage, assignment) = (self.stage, self.stage.assignment);
        let board = Board::new(assignment, &self.profile)?;
        let table = Table { stage, profile: &self.profile, board: &board, ledger: self.ledger };
        let mut player = match self.session.take() {
            Some(session) => Player::with_session(table, session),
            None => Player::new(table)?,
        };
        player.trial = Some(Trial::default());
        for name in lesson.candidates.keys() {
            self.profile
                .values
                .get(name)
                .into_iter()
                .for_each(|value| player.session.variables.set(name, value.clone()));
        }
        let is_usable = player.session.state.is_some_and(|state| {
            board.explored().any(|index| board.step(index).starts_from(state))
        });
        let mut progress = if is_usable { Progress::Played } else { player.begin()? };
        let mut dice = Dice::new(stage.settings.seed, (1 << 40) + stream);
        // A lesson with nothing to try only listens, and a wrong turn does not end that.
        let only_listens = lesson.candidates.is_empty();
        let mut is_met = lesson.needs.is_none();
        for index in lesson.steps.iter().filter_map(|name| assignment.moves.get_index_of(name)) {
            if progress == Progress::Played || only_listens {
                progress = player.step(dice.step(&board, index))?;
            }
            let Some(needs) = &lesson.needs else { continue };
            let state = player.session.state.unwrap_or_default();
            let variables = player.session.variables.clone().with("state", state);
            is_met = needs.holds(&variables).map_err(|error| assignment.blame(error))?;
            // A further step may need a new process, in which the proof would be forgotten.
            if is_met {
                break;
            }
        }
        let played = (progress == Progress::Played && is_met) || only_listens;
        let trial = player.trial.take().unwrap_or_default();
        self.session = (played && trial.findings.is_empty()).then_some(player.session);
        Ok((played, trial))
    }

    fn absorb(&mut self, trial: Trial<'a>) {
        let familiar = &mut self.profile.familiar;
        let mut taught: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
        let mut elsewhere: BTreeSet<String> = familiar.groups.values().flatten().cloned().collect();
        for (outcome, said) in &trial.replies {
            let shapes = || said.reading.lines().map(shape);
            match &outcome.teaches {
                Some(message) => taught.entry(message).or_default().extend(shapes()),
                None => elsewhere.extend(shapes()),
            }
        }
        // A word is learned only if every game that used it made sense.
        for (message, shapes) in taught
            .into_iter()
            .filter(|_| trial.findings.iter().all(|finding| finding.unclear.is_none()))
        {
            familiar
                .words
                .entry(message.clone())
                .or_default()
                .extend(shapes.difference(&elsewhere).cloned());
        }
        for (outcome, said) in &trial.replies {
            if let Some(group) = &outcome.lines {
                familiar
                    .groups
                    .entry(group.clone())
                    .or_default()
                    .extend(said.reading.lines().map(shape));
            }
        }
        self.profile.leads.extend(trial.leads);
        self.session.iter_mut().for_each(|session| session.set_familiar(familiar));
    }

    /// A crash is the program's own doing. Anything else may be our failure to understand it.
    fn give_up(&mut self, lesson: &'a Lesson, failures: Vec<Finding>) -> Result<()> {
        let is_crash = |finding: &Finding| matches!(finding.fault(), Some(Fault::Stopped { .. }));
        let always_crashes = !failures.is_empty() && failures.iter().all(is_crash);
        let first = failures.into_iter().next();
        let last = first.as_ref().and_then(|finding| finding.dialogue.last());
        let line = last
            .and_then(|exchange| {
                exchange.printed.lines().map(str::trim).find(|line| !line.is_empty())
            })
            .unwrap_or_default();
        let settle = lesson
            .settle
            .as_ref()
            .map(|settle| settle.render(&Variables::default().with("line", line)));
        let settle = settle.transpose().map_err(|error| self.stage.assignment.blame(error))?;
        let unclear = Unclear { line: line.to_owned(), settle };
        if !first.as_ref().is_some_and(is_crash) {
            self.profile
                .doubts
                .extend(lesson.doubts.iter().map(|rule| (rule.as_str(), unclear.clone())));
        }
        if lesson.essential {
            let dialogue =
                first.as_ref().map(|finding| finding.dialogue.clone()).unwrap_or_default();
            let not_understood = Finding {
                dialogue,
                unclear: Some(unclear),
                ..Finding::new(self.stage.assignment.start.rule(), Reason::NotUnderstood)
            };
            let finding = first.filter(|_| always_crashes).unwrap_or(not_understood);
            self.ledger.open().add(Finding { blocks: true, ..finding });
        }
        Ok(())
    }
}

/// Every combination of the values that are not `pinned`, the nearest to the usual one first.
fn combinations(
    lesson: &Lesson,
    pinned: impl Fn(&str) -> bool,
) -> Vec<Vec<(&String, &serde_json::Value)>> {
    const MOST: usize = 200;
    let mut all = vec![(0, Vec::new())];
    for (name, values) in lesson.candidates.iter().filter(|(name, _)| !pinned(name)) {
        let extend = |(oddness, chosen): &(usize, Vec<_>)| -> Vec<_> {
            let with = |(rank, value)| {
                (
                    oddness + rank + 100 * usize::from(rank > 0),
                    [&chosen[..], &[(name, value)]].concat(),
                )
            };
            values.iter().enumerate().map(with).collect()
        };
        all = all.iter().flat_map(extend).collect();
        all.sort_by_key(|(oddness, _)| *oddness);
        all.truncate(MOST);
    }
    all.into_iter().map(|(_, chosen)| chosen).collect()
}
