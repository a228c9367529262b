//! Plays the agenda's jobs on several threads.
//!
//! Where a program's dice are pinned, the outcome must not depend on the threads. One thread then
//! takes the jobs in order, and the others play the next ones ahead of it as drafts, which it enters
//! or plays again. Otherwise every thread takes jobs, and writes straight to the history.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::agenda::{Agenda, Job, Progress};
use super::notebook::Notebook;
use super::opening::Opened;
use super::worker::{Shared, Worker};
use crate::base::error::{Error, Result};
use crate::base::parallel::joined;
use crate::base::parallel::locked;
use crate::console::Tally;
use crate::engines::moves::dialogue::{Advance, Event, PlayedStep};

const WORKERS_FOR_SLEEPERS: usize = 12;
/// Quiet periods leave the processor idle too.
const WORKERS_FOR_THE_FALLBACK: usize = 6;
/// How many jobs ahead each thread may look.
const LOOKAHEAD: usize = 3;
const NAP: Duration = Duration::from_millis(100);

type Draft<'a> = Result<(Notebook<'a>, Tally)>;

struct Queue<'a> {
    agenda: &'a Agenda<'a>,
    /// Whether jobs are taken in order, with drafts.
    is_ordered: bool,
    papers: Mutex<Papers<'a>>,
    has_changed: Condvar,
}

#[derive(Default)]
struct Papers<'a> {
    progress: Progress,
    /// No job is left to take.
    is_through: bool,
    /// `None` while it is being played.
    drafts: HashMap<Job, Option<Draft<'a>>>,
}

/// `opened` is a process that has started and not been played yet.
pub fn explore<'a>(shared: Shared<'a>, opened: Option<Opened<'a>>) -> Result<()> {
    let (target, agenda) = (shared.target, &Agenda::new(shared)?);
    let workers = match target.sees_waits() {
        // One more fills the moments in which the others wait for a start or an end.
        true => target.settings.workers + usize::from(target.settings.workers > 1),
        false => target.settings.workers.max(WORKERS_FOR_THE_FALLBACK),
    };
    let is_ordered = target.launcher.pinning().dice && target.has_quick_turns();
    let queue =
        &Queue { agenda, is_ordered, papers: Mutex::default(), has_changed: Condvar::new() };
    let first = queue.next();
    std::thread::scope(|scope| {
        let leader = scope.spawn(|| queue.lead(first, opened));
        let mut helpers = Vec::new();
        let mut papers = queue.papers();
        while !agenda.is_over.load(Relaxed) && !papers.is_through && !leader.is_finished() {
            let wanted =
                if target.launcher.sleeps() { workers.max(WORKERS_FOR_SLEEPERS) } else { workers };
            helpers.extend((helpers.len() + 1..wanted).map(|_| scope.spawn(|| queue.help())));
            papers = queue.wait(papers);
        }
        drop(papers);
        let led = joined(leader);
        agenda.is_over.fetch_or(is_ordered, Relaxed);
        queue.has_changed.notify_all();
        let results: Vec<Result<()>> = helpers.into_iter().map(joined).chain([led]).collect();
        results.into_iter().collect::<Result<()>>()
    })?;
    let notes = agenda.notes(queue.papers().progress);
    shared.history.open().evidence.notes.extend(notes);
    Ok(())
}

impl<'a> Queue<'a> {
    fn papers(&self) -> MutexGuard<'_, Papers<'a>> {
        locked(&self.papers)
    }

    fn wait<'g>(&self, papers: MutexGuard<'g, Papers<'a>>) -> MutexGuard<'g, Papers<'a>> {
        self.has_changed.wait_timeout(papers, NAP).unwrap_or_else(PoisonError::into_inner).0
    }

    fn next(&self) -> Option<Job> {
        let mut papers = self.papers();
        let job =
            self.agenda.next(&mut papers.progress).filter(|_| !self.agenda.is_over.load(Relaxed));
        papers.is_through |= job.is_none();
        self.has_changed.notify_all();
        job
    }

    /// Takes jobs until none is left. The first goes on with the process that is open.
    fn lead(&self, mut job: Option<Job>, mut opened: Option<Opened<'a>>) -> Result<()> {
        let Shared { target, history, .. } = self.agenda.shared;
        while job.is_some() || opened.is_some() {
            let drafted = job.and_then(|job| self.take_draft(job)).and_then(Result::ok);
            let tally =
                match drafted.and_then(|(draft, tally)| draft.enter(history).then_some(tally)) {
                    Some(tally) => Ok(tally),
                    None => self
                        .play(job, Notebook::Direct(history), opened.take())
                        .map(|(_, tally)| tally),
                };
            self.agenda.is_over.fetch_or(tally.is_err(), Relaxed);
            target.series.add(tally?);
            job = job.and_then(|_| self.next());
        }
        Ok(())
    }

    fn help(&self) -> Result<()> {
        if !self.is_ordered {
            return self.lead(self.next(), None);
        }
        let mut papers = self.papers();
        while !papers.is_through && !self.agenda.is_over.load(Relaxed) {
            papers = self.draft_or_wait(papers);
        }
        Ok(())
    }

    /// While another thread is still at that draft, this one plays later ones.
    fn take_draft(&self, job: Job) -> Option<Draft<'a>> {
        let mut papers = self.papers();
        while papers.drafts.get(&job)?.is_none() {
            papers = self.draft_or_wait(papers);
        }
        papers.drafts.remove(&job)?
    }

    fn draft_or_wait<'g>(
        &'g self,
        mut papers: MutexGuard<'g, Papers<'a>>,
    ) -> MutexGuard<'g, Papers<'a>> {
        let (Shared { target, history, .. }, mut progress) = (self.agenda.shared, papers.progress);
        let likely = std::iter::from_fn(|| self.agenda.next(&mut progress));
        let undrafted = |job: &Job| !papers.drafts.contains_key(job);
        let Some(job) = likely.take(LOOKAHEAD * target.settings.workers).find(undrafted) else {
            return self.wait(papers);
        };
        papers.drafts.insert(job, None);
        drop(papers);
        // A panic must not leave the leader waiting. It meets the same one when it plays the job.
        let play = AssertUnwindSafe(|| self.play(Some(job), Notebook::draft_of(history), None));
        let draft = catch_unwind(play).unwrap_or_else(|_| Err(Error::machine("a draft failed")));
        let mut papers = self.papers();
        papers.drafts.insert(job, Some(draft));
        self.has_changed.notify_all();
        papers
    }

    fn play(
        &self,
        job: Option<Job>,
        notebook: Notebook<'a>,
        opened: Option<Opened<'a>>,
    ) -> Draft<'a> {
        let (shared, (session, opening)) = (self.agenda.shared, opened.unzip());
        let series = shared.target.series.branch(job.map_or(0, Job::name));
        let (mut worker, is_fresh) =
            (Worker::new(shared, notebook, series, session)?, opening.is_some());
        let events = opening.map(Event::Turn).into_iter().collect();
        worker.record(PlayedStep { advance: Advance::Played, events })?;
        job.map_or(Ok(()), |job| self.agenda.play(job, &mut worker, is_fresh))?;
        Ok((worker.notebook.closed(), worker.series.tally()))
    }
}
