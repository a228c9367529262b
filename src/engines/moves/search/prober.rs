//! Plays one probe after another, and keeps what each shows about the program.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::value::Serde;

use super::history::History;
use super::opening::{self, Opened};
use crate::assignment::Variables;
use crate::assignment::model::{Outcome, Probe};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::Typed;
use crate::engines::moves::dialogue::{
    Advance, Event, Graph, Lead, PlayedStep, PlayedTurn, Profile, Runner, Said, Session, Unsteered,
};
use crate::evidence::step::MoveId;
use crate::evidence::{Exchange, Finding};
use crate::process::Ending;
use crate::reply::{Fault, shape};
use crate::run::way_in::Tried;
use crate::run::{Answer, Question, Target};

const ATTEMPTS_AFTER_A_SPOILT_GAME: usize = 8;
/// While a way in is sought, most tries fail for good reason, so each is given fewer attempts.
const ATTEMPTS_ON_THE_WAY: usize = 4;

pub enum Learned {
    Plays,
    /// The program's own mistake spoilt every game, which says nothing about the values.
    Spoilt,
    Failed(Failed),
}

#[derive(Default)]
pub struct Failed {
    /// The last finding of each attempt.
    pub findings: Vec<Finding>,
    /// The attempts with the usual values.
    dialogues: Vec<Vec<Exchange>>,
    /// The first of them.
    pub dialogue: Vec<Exchange>,
}

impl Failed {
    pub fn always_crashes(&self) -> bool {
        let is_a_crash = |finding: &Finding| matches!(finding.fault(), Some(Fault::Stopped { .. }));
        !self.findings.is_empty() && self.findings.iter().all(is_a_crash)
    }

    /// A line that differs with what was typed, and so may be an answer that no pattern reads.
    pub fn unread_line(&self) -> Option<String> {
        let replies = self.dialogues.iter().filter_map(|dialogue| {
            let last = dialogue.last()?;
            let line = last.printed.lines().map(str::trim).find(|line| !line.is_empty())?;
            let is_an_echo = matches!(&last.typed, Typed::Line(typed) if line.contains(typed));
            (!is_an_echo).then_some(line)
        });
        let replies: Vec<&str> = replies.collect();
        replies.iter().any(|line| *line != replies[0]).then(|| replies[0].to_owned())
    }
}

/// What one try of a probe saw. None of it reaches the history.
#[derive(Default)]
struct Seen<'a> {
    findings: Vec<Finding>,
    dialogue: Vec<Exchange>,
    replies: Vec<(&'a Outcome, Arc<Said>)>,
    leads: Vec<(MoveId, Lead<'a>)>,
    /// A repeated move, such as playing a game to its end, went wrong.
    derailed_repeating: bool,
    ends_badly: bool,
}

impl<'a> Seen<'a> {
    fn add(&mut self, played: PlayedStep<'a>) -> Advance {
        for mut event in played.events {
            self.findings.extend(event.take_findings());
            match event {
                Event::Turn(played) => self.add_reply(&played),
                Event::Repeated { got_through, .. } => self.derailed_repeating |= !got_through,
                Event::Led(move_id, lead) => self.leads.push((move_id, lead)),
            }
        }
        played.advance
    }

    fn add_reply(&mut self, PlayedTurn { turn, .. }: &PlayedTurn<'a>) {
        self.ends_badly |= turn.ending.is_some_and(|ending| ending != Ending::Exited(0));
        let outcome = turn.outcome.filter(|_| !turn.derailed);
        self.replies.extend(outcome.map(|outcome| (outcome, turn.said.clone())));
    }
}

pub struct Prober<'a> {
    pub target: Target<'a>,
    pub history: History,
    pub profile: Profile<'a>,
    /// The screens at which moves were typed in probes that played.
    pub prompts: Vec<Question>,
    /// A process that the next probe can go on with.
    session: Option<Session<'a>>,
    /// Its first turn, while nothing has been typed into it.
    opening: Option<Box<PlayedTurn<'a>>>,
}

impl<'a> Prober<'a> {
    /// If the program does not start, the history says why.
    pub fn open(
        target: &Target<'a>,
        answers: Vec<Answer>,
    ) -> Result<std::result::Result<Self, Box<History>>> {
        let mut history = History::default();
        let mut profile =
            Profile { values: target.assignment.first_values(), answers, ..Profile::default() };
        for answer in &profile.answers {
            if let Some((message, line)) =
                answer.stands_for.clone().zip(answer.question.line_that_offers(&answer.text))
            {
                let values = BTreeMap::from([("key".to_owned(), answer.text.clone())]);
                profile.familiar.words.entry(message).or_default().insert(shape(line), values);
            }
        }
        let Some((session, opening)) = opening::open(target, &mut profile, &mut history)? else {
            return Ok(Err(Box::new(history)));
        };
        (profile.opening, profile.first_state) = (session.variables.clone(), session.state);
        let mut seen = Seen::default();
        seen.add_reply(&opening);
        let prompts = session
            .run
            .dialogue
            .last()
            .map(|last| Question::ending(&last.printed))
            .into_iter()
            .collect();
        let (session, opening) = (Some(session), Some(opening));
        let mut prober = Self { target: *target, history, profile, prompts, session, opening };
        prober.absorb(seen);
        Ok(Ok(prober))
    }

    pub fn finish(mut self) -> (Profile<'a>, Option<Opened<'a>>, History) {
        self.profile.opening = self.known();
        self.session.iter_mut().for_each(|session| session.adopt(&self.profile));
        (self.profile, self.session.zip(self.opening), self.history)
    }

    pub fn answers(&self) -> Vec<Answer> {
        self.profile.answers.clone()
    }

    pub fn answer_with(&mut self, answers: &[Answer]) {
        (self.profile.answers, self.session) = (answers.to_vec(), None);
    }

    /// The variables once the program has started, with the values that were learned since.
    fn known(&self) -> Variables {
        let tried =
            self.target.assignment.probes.values().flat_map(|probe| probe.candidates.keys());
        tried.fold(self.profile.opening.clone(), |known, name| {
            match self.profile.values.get(name) {
                Some(value) => known.with(name, value.clone()),
                None => known,
            }
        })
    }

    pub fn has_said_enough(&self) -> bool {
        self.opening.as_ref().is_some_and(|opening| !opening.turn.forgot)
    }

    pub fn has_said_a_message(&self) -> bool {
        let said = self.opening.iter().flat_map(|opening| &opening.turn.said.reading.said);
        (self.target.assignment.messages.values().zip(said))
            .any(|(message, occurrences)| !message.harmless && !occurrences.is_empty())
    }

    pub fn learn(&mut self, probe: &Probe) -> Result<Learned> {
        self.learn_among(probe, usize::MAX)
    }

    /// Tries only the first so many combinations of the probe's values.
    pub fn learn_among(&mut self, probe: &Probe, most_combinations: usize) -> Result<Learned> {
        let applies = probe.when.as_ref().map_or(Ok(true), |when| when.holds(&self.known()));
        if !applies.map_err(|error| self.target.assignment.blame(error))? {
            self.fall_back(probe);
            return Ok(Learned::Plays);
        }
        Ok(match self.try_values(probe, most_combinations, usize::MAX)? {
            Ok(seen) => {
                self.absorb(seen);
                Learned::Plays
            }
            Err(learned) => learned,
        })
    }

    /// Tries the usual values alone, and learns nothing.
    pub fn try_once(&mut self, probe: &Probe) -> Result<Tried> {
        let tried = self.try_values(probe, 1, ATTEMPTS_ON_THE_WAY)?;
        Ok(as_tried(tried))
    }

    pub fn try_each(&mut self, probe: &Probe) -> Result<Tried> {
        let tried = self.try_values(probe, usize::MAX, ATTEMPTS_ON_THE_WAY)?;
        Ok(as_tried(tried))
    }

    /// Keeps the first combination of the probe's values that plays.
    fn try_values(
        &mut self,
        probe: &Probe,
        most_combinations: usize,
        most_attempts: usize,
    ) -> Result<std::result::Result<Seen<'a>, Learned>> {
        let assignment = self.target.assignment;
        self.opening = None;
        let (before, mut failed) = (self.profile.values.clone(), Failed::default());
        let attempts = probe.attempts.unwrap_or(1).min(most_attempts);
        let combinations = combinations(probe, |name| assignment.values.contains_key(name));
        for (number, combination) in combinations.into_iter().take(most_combinations).enumerate() {
            for (name, value) in combination {
                self.profile.values.set(name, Serde(value));
            }
            let (mut unread, mut unlucky) = (0, 0);
            loop {
                let (played, seen) =
                    self.attempt(probe, (number * 1000 + unread + unlucky) as u64)?;
                if played {
                    return Ok(Ok(seen));
                }
                let was_lost = seen.derailed_repeating;
                let failure = seen.findings.into_iter().last();
                let fault = failure.as_ref().and_then(Finding::fault);
                let may_be_chance = matches!(fault, Some(Fault::Missing { .. } | Fault::Silent));
                let is_costly = fault.is_some_and(Fault::is_timeout);
                failed.findings.extend(failure);
                failed.dialogues.extend((number == 0).then_some(seen.dialogue));
                if was_lost && !is_costly && unlucky < ATTEMPTS_AFTER_A_SPOILT_GAME {
                    unlucky += 1;
                } else if was_lost && number == 0 {
                    self.profile.values = before;
                    return Ok(Err(Learned::Spoilt));
                } else if may_be_chance && unread + 1 < attempts {
                    unread += 1;
                } else {
                    break;
                }
            }
        }
        self.profile.values = before;
        failed.dialogue = failed.dialogues.first().cloned().unwrap_or_default();
        Ok(Err(Learned::Failed(failed)))
    }

    pub fn fall_back(&mut self, probe: &Probe) {
        for (name, value) in probe
            .otherwise
            .iter()
            .filter(|(name, _)| !self.target.assignment.values.contains_key(*name))
        {
            self.profile.values.set(name, Serde(value));
        }
    }

    fn attempt(&mut self, probe: &Probe, stream: u64) -> Result<(bool, Seen<'a>)> {
        let assignment = self.target.assignment;
        let graph =
            Graph::new(assignment, &Profile { opening: self.known(), ..self.profile.clone() })?;
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::new(&self.target, self.target.series, &self.profile)?,
        };
        session.adopt(&self.profile);
        let (mut runner, mut seen) = (Runner::new(graph.clone(), session), Seen::default());
        for name in assignment.probes.values().flat_map(|probe| probe.candidates.keys()) {
            let value = self.profile.values.get(name).cloned();
            value.into_iter().for_each(|value| runner.session.variables.set(name, value));
        }
        let is_usable = runner.session.state.is_some_and(|state| {
            graph.explored().any(|move_id| graph.move_(move_id).starts_from(state))
        });
        let mut advance =
            if is_usable { Advance::Played } else { seen.add(runner.begin(&Unsteered)?) };
        let mut dice = Dice::new(self.target.settings.seed, (1 << 40) + stream);
        // A probe with nothing to try only listens, and a wrong turn does not end that.
        let only_listens = probe.candidates.is_empty();
        let mut is_met = probe.needs.is_none();
        for move_id in probe.steps.iter().filter_map(|name| assignment.moves.get_index_of(name)) {
            if advance == Advance::Played || only_listens {
                advance = seen.add(runner.step(graph.step(move_id, &mut dice), &Unsteered)?);
            }
            let Some(needs) = &probe.needs else { continue };
            let state = runner.session.state.unwrap_or_default();
            let variables = runner.session.variables.clone().with("state", state);
            is_met = needs.holds(&variables).map_err(|error| assignment.blame(error))?;
            // A further step may need a new process, in which the proof would be forgotten.
            if is_met {
                break;
            }
        }
        let played = (advance == Advance::Played && is_met) || only_listens;
        seen.dialogue = runner.session.run.dialogue.clone();
        self.session = (played && seen.findings.is_empty()).then_some(runner.session);
        Ok((played, seen))
    }

    fn absorb(&mut self, seen: Seen<'a>) {
        for pair in seen
            .dialogue
            .windows(2)
            .filter(|pair| !pair[1].is_an_answer && seen.findings.is_empty())
        {
            let question = Question::ending(&pair[0].printed);
            if !self.prompts.iter().any(|known| known.is(&question)) {
                self.prompts.push(question);
            }
        }
        let familiar = &mut self.profile.familiar;
        let mut taught: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
        let mut elsewhere: BTreeSet<String> = familiar.groups.values().flatten().cloned().collect();
        for (outcome, said) in &seen.replies {
            let shapes = || said.reading.lines().map(shape);
            match &outcome.teaches {
                Some(message) => taught.entry(message).or_default().extend(shapes()),
                None => elsewhere.extend(shapes()),
            }
        }
        // A word is learned only if every game that used it made sense.
        for (message, shapes) in taught
            .into_iter()
            .filter(|_| seen.findings.iter().all(|finding| finding.unclear.is_none()))
        {
            familiar.words.entry(message.clone()).or_default().extend(
                shapes.difference(&elsewhere).map(|shape| (shape.clone(), BTreeMap::new())),
            );
        }
        for (outcome, said) in &seen.replies {
            if let Some(group) = &outcome.lines {
                familiar
                    .groups
                    .entry(group.clone())
                    .or_default()
                    .extend(said.reading.lines().map(shape));
            }
        }
        self.profile.leads.extend(seen.leads);
    }
}

fn as_tried(tried: std::result::Result<Seen, Learned>) -> Tried {
    match tried {
        Ok(seen) => Tried { plays: true, dialogue: seen.dialogue, ends_badly: seen.ends_badly },
        Err(Learned::Failed(failed)) => Tried { dialogue: failed.dialogue, ..Tried::default() },
        Err(_) => Tried::default(),
    }
}

/// Every combination of the values that are not `pinned`, the nearest to the usual one first.
fn combinations(
    probe: &Probe,
    pinned: impl Fn(&str) -> bool,
) -> Vec<Vec<(&String, &serde_json::Value)>> {
    const MOST: usize = 200;
    let mut all = vec![(0, Vec::new())];
    for (name, values) in probe.candidates.iter().filter(|(name, _)| !pinned(name)) {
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
