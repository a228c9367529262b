//! The options that several subcommands share.

use std::num::NonZeroUsize;

use clap::Args;

use super::{Exit, complain, output};
use crate::assignment::Assignment;
use crate::assignment::model::{COMMAND, EXECUTABLE};
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::course::Course;
use crate::grader::Grader;
use crate::process::{self, Waiting};
use crate::report::one_line;
use crate::run::settings::Settings;

pub const DEFAULT_ASSIGNMENT: &str = "baseball";
const DEFAULT_SEED: u64 = 1;

#[derive(Args)]
pub struct AssignmentOption {
    /// A built-in assignment (see `homeplate list`), a .toml file, a folder that holds assignment.toml, or a course
    #[arg(short, long, value_name = "NAME|DIR", default_value = DEFAULT_ASSIGNMENT)]
    pub assignment: String,
}

#[derive(Args)]
#[command(next_help_heading = "Play")]
pub struct PlayOptions {
    /// Seeds the grader's choices, and the program's own dice and clock
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Play more than ten times as much, and call functions with every input
    #[arg(long)]
    thorough: bool,
    /// Find the end of a reply without asking the kernel, as on Windows and macOS
    #[arg(long)]
    fallback_wait: bool,
    /// Let programs use the machine's own random numbers, clock and sleeps
    #[arg(long)]
    no_pinning: bool,
    /// Run submissions with your own access to files and the network
    #[arg(long)]
    pub no_sandbox: bool,
    /// Accept only these languages, such as python,c
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
    /// How many programs run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self {
            seed: DEFAULT_SEED,
            thorough: false,
            fallback_wait: false,
            no_pinning: false,
            no_sandbox: false,
            languages: Vec::new(),
            jobs: None,
        }
    }
}

impl PlayOptions {
    pub fn accepting(languages: Vec<String>) -> Self {
        Self { languages, ..Self::default() }
    }

    pub fn jobs(&self) -> usize {
        const MOST: usize = 256;
        self.jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
            .min(MOST)
    }

    pub fn grader(&self, assignment: &Assignment, lang: Lang, workers: usize) -> Result<Grader> {
        check_languages(&self.languages, assignment)?;
        let is_exact = !self.fallback_wait && process::protections().exact_waiting;
        let waiting = if is_exact { Waiting::Exact } else { Waiting::Fallback };
        Ok(Grader {
            settings: Settings {
                seed: self.seed,
                thorough: self.thorough,
                brief: false,
                waiting,
                workers,
            },
            lang,
            verbose: false,
            finds_lines: true,
            only_rule: None,
            sandbox: !self.no_sandbox,
            pins: !self.no_pinning,
            languages: self.languages.clone(),
            private: Vec::new(),
            tools: Default::default(),
            solutions: Default::default(),
            gates: Some(Default::default()),
        })
    }

    /// The words of a `check` that plays in the same way.
    pub fn rerun(&self, assignment: &str) -> Vec<String> {
        let given = [
            (
                assignment != DEFAULT_ASSIGNMENT,
                vec!["--assignment".to_owned(), assignment.to_owned()],
            ),
            (self.seed != DEFAULT_SEED, vec!["--seed".to_owned(), self.seed.to_string()]),
            (self.thorough, vec!["--thorough".to_owned()]),
            (self.fallback_wait, vec!["--fallback-wait".to_owned()]),
            (self.no_pinning, vec!["--no-pinning".to_owned()]),
            (!self.languages.is_empty(), vec!["--languages".to_owned(), self.languages.join(",")]),
        ];
        given.into_iter().filter(|(is_given, _)| *is_given).flat_map(|(_, words)| words).collect()
    }
}

pub fn check_languages(languages: &[String], assignment: &Assignment) -> Result<()> {
    let known: Vec<&str> =
        assignment.toolchains.keys().map(String::as_str).chain([EXECUTABLE, COMMAND]).collect();
    match languages.iter().find(|language| !known.contains(&language.as_str())) {
        Some(unknown) => {
            Err(Error::usage(format!("--languages: `{unknown}` is none of {}", known.join(", "))))
        }
        None => Ok(()),
    }
}

/// Does a command's work for an assignment, or for each of a course's. A faulty one stops no other.
pub fn for_each_assignment(
    name: &str,
    lang: Lang,
    work: &dyn Fn(&str) -> Result<Exit>,
) -> Result<Exit> {
    let Some(file) = Course::named(name) else { return work(name) };
    let mut worst = Exit::Fine;
    for (folder, exercise) in Course::load(&file)?.exercises() {
        output::print(&format!("\n== {}\n", one_line(folder)))?;
        let exit = exercise.map_err(Error::clone).and_then(|it| work(&it.assignment));
        worst = worst.or_worse(exit.unwrap_or_else(|error| complain(&error, lang)));
    }
    Ok(worst)
}
