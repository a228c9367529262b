//! One worker of the search: plays a step, finds whose fault each finding is, and records it all.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::SystemTime;

use super::blame;
use super::history::{SharedHistory, keep_the_shortest};
use super::notebook::Notebook;
use super::trials;
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::Series;
use crate::engines::moves::dialogue::{
    Advance, Event, Graph, PlayedStep, PlayedTurn, Profile, Reader, Runner, Session, Steering,
};
use crate::evidence::step::{Attempt, MoveId, Step};
use crate::evidence::{Finding, Reason};
use crate::reply::Fault;
use crate::run::Target;

const MOST_INVESTIGATIONS: usize = 24;

/// What all workers of one search have in common. Only the history changes.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub target: &'a Target<'a>,
    pub profile: &'a Profile<'a>,
    pub graph: &'a Graph<'a>,
    pub history: &'a SharedHistory,
    pub reader: &'a Arc<Reader>,
}

/// Steers by the history. A replay plays every step that it is given, and steers only on the way.
#[derive(Clone, Copy)]
struct Guide<'n, 'a> {
    shared: Shared<'a>,
    notebook: &'n Notebook<'a>,
    is_replaying: bool,
}

impl Steering for Guide<'_, '_> {
    fn avoids(&self, attempt: Option<Attempt>, essential: bool) -> bool {
        let graph = self.shared.graph;
        !self.is_replaying
            && self.notebook.consult(move |history| {
                !history.evidence.findings.is_empty()
                    && history.record.avoids(graph, attempt, essential)
            })
    }

    fn safest_variant(&self, move_id: MoveId, variant: usize) -> usize {
        let graph = self.shared.graph;
        self.notebook.consult(move |history| history.record.safest_variant(graph, move_id, variant))
    }
}

pub struct Worker<'a> {
    pub shared: Shared<'a>,
    pub notebook: Notebook<'a>,
    pub series: Series,
    /// For choices that no plan makes.
    pub dice: Dice,
    runner: Runner<'a>,
    /// Plays steps again in a console of its own. Nothing that it sees is recorded.
    replayer: Option<Runner<'a>>,
    /// Names the current process among the history's runs.
    run: u64,
    /// What it has drawn: each value with its sample.
    drawn: Vec<(&'a str, String)>,
    /// The samples whose latest draw has not yet met their last step.
    untried: HashSet<&'a str>,
    /// A draft keeps all that it is told, so a mistake that comes at every turn is told once.
    found: Vec<Finding>,
    /// The replies whose wording has been looked at.
    worded: HashSet<(Option<MoveId>, String)>,
}

impl<'a> Worker<'a> {
    /// For work that nothing else goes on beside.
    pub fn alone(shared: Shared<'a>) -> Result<Self> {
        Self::new(shared, Notebook::Direct(shared.history), shared.target.series.clone(), None)
    }

    /// `session` is a process that has already started.
    pub fn new(
        shared: Shared<'a>,
        notebook: Notebook<'a>,
        series: Series,
        session: Option<Session<'a>>,
    ) -> Result<Self> {
        let mut session =
            session.map_or_else(|| Session::new(shared.target, &series, shared.profile), Ok)?;
        session.reader = shared.reader.clone();
        Ok(Self {
            shared,
            notebook,
            dice: Dice::new(series.next_seed(), 0),
            series,
            runner: Runner::new(shared.graph.clone(), session),
            replayer: None,
            run: 0,
            drawn: Vec::new(),
            untried: HashSet::new(),
            found: Vec::new(),
            worded: HashSet::new(),
        })
    }

    pub fn session(&mut self) -> &mut Session<'a> {
        &mut self.runner.session
    }

    pub fn begin(&mut self) -> Result<Advance> {
        let guide = Guide { shared: self.shared, notebook: &self.notebook, is_replaying: false };
        let played = self.runner.begin(&guide)?;
        self.record(played)
    }

    pub fn step(&mut self, step: Step) -> Result<Advance> {
        let guide = Guide { shared: self.shared, notebook: &self.notebook, is_replaying: false };
        let played = self.runner.step(step, &guide)?;
        self.record(played)
    }

    /// Plays the step's move with the variant that has failed least.
    pub fn step_any_variant(&mut self, step: Step) -> Result<Advance> {
        let guide = Guide { shared: self.shared, notebook: &self.notebook, is_replaying: false };
        self.step(self.runner.with_usable_variant(step, &guide))
    }

    pub fn replay(&mut self, steps: &[Step]) -> Result<Vec<Finding>> {
        let Shared { target, graph, profile, .. } = self.shared;
        let runner = match &mut self.replayer {
            Some(runner) => runner,
            none => none
                .insert(Runner::new(graph.clone(), Session::new(target, &self.series, profile)?)),
        };
        runner.replay(
            steps,
            &Guide { shared: self.shared, notebook: &self.notebook, is_replaying: true },
        )
    }

    pub fn record(&mut self, played: PlayedStep<'a>) -> Result<Advance> {
        let graph = self.shared.graph;
        for mut event in played.events {
            let (mut is_excused, mut failed) = (false, None);
            for mut finding in event.take_findings() {
                self.assign_blame(&mut finding)?;
                is_excused |= finding.is_a_refusals_doing();
                failed.get_or_insert_with(|| finding.rule.clone());
                if keep_the_shortest(&mut self.found, finding.clone()) {
                    self.notebook.consult(move |history| history.add(finding.clone()));
                }
            }
            match event {
                Event::Turn(turn) => {
                    self.check_wording(&turn);
                    self.keep_draws(&turn);
                    let trial = trials::of(graph, &turn, failed);
                    self.notebook.consult(move |history| {
                        if let Some((place, rule, trial)) = trial.clone() {
                            history.evidence.trials.add(place, rule, trial);
                        }
                        history.count(&turn, is_excused);
                    });
                }
                Event::Repeated { attempt, got_through, .. } => {
                    self.notebook.consult(move |history| {
                        let counts = history.record.of(Some(attempt));
                        counts.successes += usize::from(got_through);
                        counts.derailments += usize::from(!got_through);
                    })
                }
                Event::Led(move_id, _) => self.count_a_try(move_id),
            }
        }
        Ok(played.advance)
    }

    /// Charges the finding to the refusal that caused it, if one did.
    fn assign_blame(&mut self, finding: &mut Finding) -> Result<()> {
        let (graph, asked) = (self.shared.graph, finding.clone());
        let (mut culprit, investigates) = self.notebook.consult(move |history| {
            if !blame::may_be_a_refusals_doing(&asked, &history.evidence.findings) {
                return (None, false);
            }
            let mut suspects = asked.origin.suspects.iter().copied();
            let culprit = suspects.find(|suspect| history.record.guilty.contains(suspect));
            let investigates = culprit.is_none() && history.investigations < MOST_INVESTIGATIONS;
            history.investigations += usize::from(investigates);
            (culprit, investigates)
        });
        if investigates {
            match blame::investigate(graph, finding, &mut |steps| self.replay(steps))? {
                blame::Cause::Refusal(refusal) => culprit = Some(refusal),
                // A plain mistake must not use up the patience for tangled ones.
                blame::Cause::Itself => {
                    self.notebook.consult(|history| history.investigations -= 1)
                }
                blame::Cause::Unknown => {}
            }
        }
        if let Some(culprit) = culprit {
            self.notebook.consult(move |history| _ = history.record.guilty.insert(culprit));
            blame::charge_to(graph.move_(culprit).rule(), finding);
        }
        Ok(())
    }

    /// What this process has drawn for a sample.
    pub fn drawn(&self, sample: &str) -> Vec<&String> {
        self.drawn.iter().filter(|(name, _)| *name == sample).map(|(_, value)| value).collect()
    }

    fn keep_draws(&mut self, played: &PlayedTurn<'a>) {
        if played.attempt.is_none() {
            (self.run, self.drawn) = (self.dice.roll(), Vec::new());
            self.untried.clear();
        }
        for (sample, value) in played.turn.draws.iter().cloned() {
            self.drawn.push((sample, value.clone()));
            self.untried.insert(sample);
            let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
            let (run, second) =
                (self.run, (!self.shared.target.launcher.pinning().clock).then_some(now));
            self.notebook.consult(move |history| {
                let runs = history.draws.entry(sample.to_owned()).or_default();
                runs.entry(run).or_default().push((value.clone(), second));
            });
        }
    }

    fn count_a_try(&mut self, move_id: MoveId) {
        let assignment = self.shared.target.assignment;
        for (name, sample) in &assignment.samples {
            let last = sample.steps.last().and_then(|step| assignment.moves.get_index_of(step));
            if last == Some(move_id) && self.untried.remove(name.as_str()) {
                self.notebook
                    .consult(move |history| *history.tried.entry(name.clone()).or_default() += 1);
            }
        }
    }

    fn check_wording(&mut self, played: &PlayedTurn<'a>) {
        let (assignment, turn) = (self.shared.target.assignment, &played.turn);
        let Some(rule) = assignment.wording.rule.as_deref() else { return };
        let move_id = played.attempt.map(|attempt| attempt.move_id);
        let is_open_case = move_id.is_some_and(|id| self.shared.graph.move_(id).last);
        if turn.derailed
            || is_open_case
            || !self.worded.insert((move_id, turn.said.reading.text.clone()))
        {
            return;
        }
        let finding = turn.misworded(assignment, played.state_after).map(|wanted| Finding {
            dialogue: played.exchanges.last().into_iter().cloned().collect(),
            ..Finding::new(rule, Reason::Turn(Fault::Wording { wanted }))
        });
        self.notebook.consult(move |history| {
            history.exercise(rule);
            finding.iter().for_each(|finding| history.add(finding.clone()));
        });
    }
}
