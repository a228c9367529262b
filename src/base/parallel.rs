//! Works through a list on several threads, while the caller's thread hears of each result.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};

use crate::base::error::{Error, Result};

/// Returns the results in the order of `items`. The first error stops new work from starting.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    jobs: usize,
    work: impl Fn(&'a T) -> Result<R> + Sync,
    mut hear: impl FnMut(&R),
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let mut done = Vec::with_capacity(items.len());
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs.clamp(1, items.len().max(1))] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { return };
                    if sender.send((index, work(item))).is_err() {
                        return;
                    }
                }
            });
        }
        receiver.into_iter().try_for_each(|(index, result)| {
            done.push((index, result.inspect(&mut hear)?));
            Ok(())
        })
    })?;
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// A thread that panicked has failed its own work, and must not fail the others'.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A panic in a thread is the grader's fault, and must not pass for a result.
pub fn joined<T>(thread: std::thread::ScopedJoinHandle<Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(Error::machine("the grader failed internally")))
}
