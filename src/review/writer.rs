//! Brings the results folder's files up to date behind the marks, on a thread of its own.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::parallel::locked;
use crate::class::Outputs;
use crate::report::Graded;
use crate::report::class::page;

/// The large files wait for a pause in the marking.
const LULL: Duration = Duration::from_millis(400);
/// A spreadsheet may hold a file open, or the disk be full for a while.
const RETRY: Duration = Duration::from_secs(2);

/// A revision of the marks, and the students whom it has changed, each with their place.
type Update = (usize, Vec<(usize, Graded)>);

#[derive(Clone)]
pub struct WriterState {
    /// The class at a glance, and the revision that it shows.
    pub overview: (usize, Arc<Value>),
    /// The revision that all files hold.
    pub written: Option<usize>,
    pub problem: Option<Error>,
    pub warnings: Vec<String>,
}

pub struct Writer {
    running: Option<(Sender<Update>, JoinHandle<()>)>,
    progress: Arc<Mutex<WriterState>>,
}

impl Writer {
    pub fn start(outputs: Outputs, revision: usize) -> Self {
        let overview = (revision, Arc::new(page::overview(&outputs.results)));
        let progress = Arc::new(Mutex::new(WriterState {
            overview,
            written: None,
            problem: None,
            warnings: Vec::new(),
        }));
        let ((sender, updates), shared) = (mpsc::channel(), progress.clone());
        let thread = std::thread::spawn(move || keep_up(outputs, revision, &updates, &shared));
        Self { running: Some((sender, thread)), progress }
    }

    pub fn send(&self, update: Update) {
        let _ = self.running.as_ref().map(|(sender, _)| sender.send(update));
    }

    pub fn progress(&self) -> WriterState {
        locked(&self.progress).clone()
    }

    /// Waits until all is written. Returns what the instructor should know.
    pub fn finish(&mut self) -> Result<Vec<String>> {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            thread.join().map_err(|_| Error::machine("the results could not be written"))?;
        }
        let WriterState { problem, warnings, .. } = self.progress();
        problem.map_or(Ok(warnings), |problem| {
            Err(Error::machine(format!(
                "{problem}. The marks are stored, and the next `review` or `grade` writes them out"
            )))
        })
    }
}

fn keep_up(
    mut outputs: Outputs,
    mut revision: usize,
    updates: &Receiver<Update>,
    progress: &Mutex<WriterState>,
) {
    let progress = || locked(progress);
    loop {
        let mut outcome = outputs.write_grades();
        let mut next = updates.recv_timeout(LULL);
        if next.is_err() {
            outcome = outcome.and(outputs.write_wholes());
            let is_written = outcome.is_ok();
            let mut now = progress();
            now.written = is_written.then_some(revision);
            (now.problem, now.warnings) =
                (outcome.err(), outputs.warnings.iter().cloned().collect());
            drop(now);
            next = match next {
                Err(RecvTimeoutError::Disconnected) => return,
                _ if is_written => updates.recv().map_err(|_| RecvTimeoutError::Disconnected),
                _ => updates.recv_timeout(RETRY),
            };
            if is_written && next.is_err() {
                return;
            }
        }
        for (its, changed) in next.into_iter().chain(updates.try_iter()) {
            revision = its;
            changed.into_iter().for_each(|(index, graded)| outputs.take(index, graded));
        }
        let overview = Arc::new(page::overview(&outputs.results));
        progress().overview = (revision, overview);
    }
}
