//! What exploration plays next, and how: the plans, then samples, then random walks.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::history::History;
use super::worker::{Shared, Worker};
use super::{draws, plan, walk};
use crate::assignment::Variables;
use crate::base::error::Result;
use crate::engines::moves::dialogue::Advance;
use crate::evidence::Note;
use crate::evidence::step::{Need, Plan, Step};

const THOROUGH_FACTOR: usize = 12;
const FALLBACK_TIME: Duration = Duration::from_millis(2500);
/// A program that never sleeps is slow only on a busy machine, which must not change a verdict.
const BUSY_STRETCH: f64 = 10.0;
const ATTEMPTS_PER_PLAN: usize = 8;
/// One of each kind is always played.
const LEAST_WALKS: usize = 3;
const MOST_WALKS: usize = 200;
/// A program that often ends or fails gets no more walks after so many starts.
const MOST_RUNS_FOR_WALKS: usize = 120;
const MOST_WALKS_WHEN_BLOCKED: usize = 12;
/// Bounds the games of a program that needs a process for each.
const MOST_SAMPLE_RUNS: usize = 140;
/// `--thorough` gives up on the last values of a sample after so many draws for each that there is.
const DRAWS_FOR_THE_LAST_VALUE: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Plan(usize),
    /// A long plan, which goes on after a fault instead of starting over.
    Walk(usize),
    Collect {
        sample: usize,
        number: usize,
    },
}

impl Job {
    /// From this its runs get their seeds.
    pub fn name(self) -> u64 {
        (match self {
            Self::Plan(number) => 3 * number,
            Self::Walk(number) => 3 * number + 1,
            Self::Collect { number, .. } => 3 * number + 2,
        }) as u64
    }
}

/// How many jobs of each kind have been handed out.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    plans: usize,
    walks: usize,
    sample_runs: usize,
}

pub struct Agenda<'a> {
    pub shared: Shared<'a>,
    plans: Vec<Plan>,
    /// For each sample, the values that `--thorough` goes on until it has seen.
    to_cover: Vec<BTreeSet<String>>,
    can_walk: bool,
    factor: usize,
    began: Instant,
    ran_out_of_time: AtomicBool,
    /// What is still being played is no longer wanted.
    pub is_over: AtomicBool,
}

impl<'a> Agenda<'a> {
    pub fn new(shared: Shared<'a>) -> Result<Self> {
        let (assignment, settings) = (shared.target.assignment, shared.target.settings);
        let (factor, mut to_cover) =
            (if settings.thorough { THOROUGH_FACTOR } else { 1 }, Vec::new());
        for sample in assignment.samples.values() {
            let mut values = BTreeSet::new();
            if settings.thorough {
                let among = sample.among.items(&Variables::default());
                values.extend(
                    among.map_err(|error| assignment.blame(error))?.map(|one| one.to_string()),
                );
            }
            to_cover.push(
                Some(values).filter(|all| all.len() <= sample.draws * factor).unwrap_or_default(),
            );
        }
        Ok(Self {
            shared,
            plans: plan::plans(
                shared.graph,
                settings.seed,
                assignment.exploration.deep && !settings.brief,
            ),
            to_cover,
            can_walk: !walk::random_walk(shared.graph, settings.seed, 0).is_empty(),
            factor,
            began: Instant::now(),
            ran_out_of_time: false.into(),
            is_over: false.into(),
        })
    }

    fn seconds(&self) -> f64 {
        let target = self.shared.target;
        let stretch = if target.launcher.sleeps() { 1.0 } else { BUSY_STRETCH };
        target.assignment.exploration.seconds * stretch * self.factor as f64
    }

    fn is_overdue(&self) -> bool {
        let overdue = self.began.elapsed().as_secs_f64() > self.seconds();
        self.ran_out_of_time.fetch_or(overdue, Relaxed);
        overdue || self.is_over.load(Relaxed)
    }

    fn has_time_for(&self, step: &Step) -> bool {
        let target = self.shared.target;
        match step.need {
            Need::Essential => !self.is_over.load(Relaxed),
            Need::Filler if target.settings.brief || !target.has_quick_turns() => false,
            _ => !self.is_overdue(),
        }
    }

    /// Whether the plans' fillers have stood in for the random walks.
    fn has_walked(&self) -> bool {
        let has_a_filler = |plan: &&Plan| plan.iter().any(|step| step.need == Need::Filler);
        self.plans.iter().filter(has_a_filler).count() >= 2 * LEAST_WALKS
            && self.shared.target.has_quick_turns()
    }

    /// With quiet periods, the walks that only add to the count are played as far as they fit.
    fn has_time_for_more_walks(&self) -> bool {
        self.shared.target.sees_waits() || self.began.elapsed() < FALLBACK_TIME * self.factor as u32
    }

    fn lacks_draws(&self, history: &History, sample: usize) -> bool {
        let samples = &self.shared.target.assignment.samples;
        samples
            .get_index(sample)
            .is_some_and(|(name, one)| history.drawn(name) < one.draws * self.factor)
    }

    /// A mistake that only a rare value shows needs that many values to be played against.
    fn lacks_tries(&self, history: &History, sample: usize) -> bool {
        let samples = &self.shared.target.assignment.samples;
        samples.get_index(sample).is_some_and(|(name, one)| {
            let (wanted, tried) = (one.draws * self.factor, history.tried.get(name));
            tried.is_some_and(|tried| *tried < wanted) && history.drawn(name) < 2 * wanted
        })
    }

    fn needs_more(&self, history: &History, sample: usize) -> bool {
        self.lacks_draws(history, sample)
            || self.lacks_tries(history, sample)
            || self.lacks_values(history, sample)
    }

    fn lacks_values(&self, history: &History, sample: usize) -> bool {
        let (name, wanted) = (self.sample_name(sample), &self.to_cover[sample]);
        history.coverage.get(name).is_some_and(|seen| {
            seen.draws_since_a_new_one < DRAWS_FOR_THE_LAST_VALUE * wanted.len()
                && !wanted.is_subset(&seen.values)
        })
    }

    fn sample_name(&self, sample: usize) -> &'a str {
        self.shared.target.assignment.samples.get_index(sample).map_or("", |(name, _)| name)
    }

    pub fn next(&self, progress: &mut Progress) -> Option<Job> {
        let Shared { target, history, .. } = self.shared;
        while let Some(plan) = self.plans.get(progress.plans) {
            progress.plans += 1;
            if plan.iter().any(Step::is_essential) || !self.is_overdue() {
                return Some(Job::Plan(progress.plans - 1));
            }
        }
        if target.settings.brief {
            return None;
        }
        let history = history.open();
        let is_blocked = history.evidence.findings.iter().any(|finding| finding.blocks);
        let nothing_drawn = is_blocked && progress.sample_runs >= MOST_WALKS_WHEN_BLOCKED;
        let sample = (0..self.to_cover.len()).find(|&sample| {
            self.needs_more(&history, sample)
                && progress.sample_runs < MOST_SAMPLE_RUNS * self.factor
                && !(nothing_drawn && history.drawn(self.sample_name(sample)) == 0)
        });
        let most_walks =
            if is_blocked { MOST_WALKS_WHEN_BLOCKED } else { MOST_WALKS * self.factor };
        let tally = target.series.tally();
        let lacks_inputs = tally.inputs < target.assignment.exploration.inputs * self.factor
            && progress.walks < most_walks
            && tally.runs < MOST_RUNS_FOR_WALKS * self.factor
            && self.has_time_for_more_walks();
        let lacks_walks = lacks_inputs || (progress.walks < LEAST_WALKS && !self.has_walked());
        let job = match sample {
            Some(sample) => {
                progress.sample_runs += 1;
                Job::Collect { sample, number: progress.sample_runs }
            }
            None if lacks_walks && self.can_walk => {
                progress.walks += 1;
                Job::Walk(progress.walks - 1)
            }
            None => return None,
        };
        (!self.is_overdue()).then_some(job)
    }

    /// What a reader should know about how far exploration got.
    pub fn notes(&self, progress: Progress) -> Vec<Note> {
        let (history, mut notes) = (self.shared.history.open(), Vec::new());
        notes.extend(
            self.ran_out_of_time.load(Relaxed).then(|| Note::OutOfTime(self.seconds() as u64)),
        );
        for (index, wanted) in self.to_cover.iter().enumerate() {
            let sample = self.sample_name(index);
            if progress.sample_runs >= MOST_SAMPLE_RUNS * self.factor
                && self.lacks_draws(&history, index)
            {
                notes.push(Note::FewerGames(history.drawn(sample)));
            }
            if let Some(covered) = history.coverage.get(sample).filter(|_| !wanted.is_empty()) {
                let seen = covered.values.intersection(wanted).count();
                notes.push(Note::Covered {
                    sample: sample.to_owned(),
                    seen,
                    possible: wanted.len(),
                });
            }
        }
        notes
    }

    /// `is_fresh`: the worker's process has started, and nothing has been typed into it.
    pub fn play(&'a self, job: Job, worker: &mut Worker<'a>, is_fresh: bool) -> Result<()> {
        match job {
            Job::Plan(number) => self.play_plan(worker, self.plans[number].clone(), is_fresh, true),
            Job::Walk(number) => {
                let walk =
                    walk::random_walk(self.shared.graph, self.shared.target.settings.seed, number);
                self.play_plan(worker, walk, is_fresh, false)
            }
            Job::Collect { sample, .. } => {
                let has_enough = move |history: &mut History| !self.needs_more(history, sample);
                draws::collect(worker, self.sample_name(sample), &|worker| {
                    self.is_overdue() || worker.notebook.consult(has_enough)
                })
            }
        }
    }

    /// After a fault, the plan is played again in a new process without the step that failed.
    fn play_plan(
        &self,
        worker: &mut Worker<'a>,
        mut plan: Plan,
        mut is_fresh: bool,
        starts_over: bool,
    ) -> Result<()> {
        for _ in 0..ATTEMPTS_PER_PLAN {
            match if std::mem::take(&mut is_fresh) { Advance::Played } else { worker.begin()? } {
                Advance::Played => {}
                Advance::Skipped => break,
                Advance::Derailed { .. } => continue,
            }
            let mut derailed = None;
            for (index, step) in plan.iter().enumerate().filter(|(_, step)| self.has_time_for(step))
            {
                if let Advance::Derailed { by_the_step } = worker.step(*step)? {
                    derailed = Some((index, by_the_step));
                    break;
                }
            }
            let Some((index, by_the_step)) = derailed else { break };
            if by_the_step && index + 1 == plan.len() {
                break;
            }
            // What only stayed in its state has been seen, and need not be played again.
            let is_a_way = |step: &Step| {
                step.move_id().is_none_or(|id| {
                    self.shared.graph.is_a_way(id) || !self.shared.graph.move_(id).explores()
                })
            };
            let rest = plan.split_off(index);
            plan.retain(|step| starts_over && step.need != Need::Filler && is_a_way(step));
            plan.extend(rest.into_iter().skip(usize::from(by_the_step)));
        }
        worker.session().stop();
        Ok(())
    }
}
