//! `homeplate verify --mutate`: lists the small changes to a solution that still earn full marks.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;

use super::options::PlayOptions;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::base::language::Lang;
use crate::base::parallel;
use crate::grader::Grader;
use crate::verify::{Fate, Mutants};

/// Many changes make endless loops, and each would take the whole of the usual limit.
const SECONDS_FOR_A_REPLY: f64 = 3.0;

pub fn run(assignment: &Assignment, solution: &Path, play: &PlayOptions) -> Result<Exit> {
    let assignment = &assignment.with(&format!(
        "limits.seconds = {}",
        assignment.limits.seconds.min(SECONDS_FOR_A_REPLY)
    ))?;
    let grader = Grader { finds_lines: false, ..play.grader(assignment, Lang::En, 1)? };
    let mutants = Mutants::of(&grader, assignment, solution)?;
    let changes: Vec<_> = mutants
        .sources
        .iter()
        .flat_map(|source| source.mutations.iter().map(move |mutation| (source, mutation)))
        .collect();
    let (bar, done) = (ProgressBar::new(changes.len() as u64), AtomicUsize::new(0));
    let progress = |_: &Fate| {
        bar.inc(1);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if !std::io::stderr().is_terminal() && (done.is_multiple_of(10) || done == changes.len()) {
            output::tell(&format!("tried {done} of {} changes", changes.len()));
        }
    };
    let fates = parallel::map(
        &changes,
        play.jobs(),
        |(source, mutation)| mutants.fate(source, mutation),
        progress,
    )?;
    bar.finish_and_clear();
    for ((source, mutation), _) in
        changes.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Survived)
    {
        let (line, old, new) = mutation.diff(&source.text);
        output::print(&format!("{}:{line}\n-{old}\n+{new}\n\n", source.name))?;
    }
    let [caught, survived, unbuilt] = [Fate::Caught, Fate::Survived, Fate::DoesNotBuild]
        .map(|fate| fates.iter().filter(|one| **one == fate).count());
    let advice = if survived > 0 {
        "Add a test for each that is a mistake. Some changes leave a program right.\n"
    } else {
        ""
    };
    output::print(&format!(
        "{} changes: {caught} lose marks, {survived} still earn full marks, {unbuilt} do not build\n{advice}",
        fates.len()
    ))
}
