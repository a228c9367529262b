//! homeplate: an autograder for interactive console homework. ARCHITECTURE.md is the map.

mod assignment;
mod authoring;
mod base;
mod baseball;
mod class;
mod cli;
mod console;
mod course;
mod engines;
mod evidence;
mod fairness;
mod grader;
mod harness;
mod pin;
mod process;
mod reply;
mod report;
mod review;
mod run;
mod submission;
mod syntax;
mod trace;
mod verify;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).take(2).collect();
    match arguments.as_slice() {
        [role] if role == process::SUPERVISOR_ROLE => process::run_supervisor(),
        [role, root] if role == base::disk::scratch::JANITOR_ROLE => {
            base::disk::scratch::run_janitor(Path::new(root))
        }
        _ => return cli::run(),
    }
    ExitCode::SUCCESS
}

/// Property tests draw the same cases on every run. `PROPTEST_CASES` asks for more.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(472);
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|it| it.parse().ok()).unwrap_or(cases);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
