//! The command line: the only place that prints or picks an exit code. One file per subcommand.

mod check;
mod check_course;
mod check_one;
mod completions;
mod destination;
mod doctor;
mod fetch;
mod grade;
mod grade_course;
mod hook;
mod init;
mod list;
mod merge;
mod mutate;
mod new;
mod new_files;
mod options;
mod output;
mod publish;
mod record;
mod results_folder;
mod review;
mod rules;
mod schema;
mod scope;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::{Exit, complain};

use crate::base::error::Result;
use crate::base::language::Lang;
use crate::course::Course;

/// Grades interactive console homework, rule by rule.
#[derive(Parser)]
#[command(name = "homeplate", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    /// The language of reports [default: from the locale]
    #[arg(long, global = true, value_enum, env = "HOMEPLATE_LANG", display_order = 100)]
    lang: Option<Lang>,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  homeplate check                              check the program in this folder
  homeplate rules --assignment baseball-menu   read what a homework demands
  homeplate grade class.zip --out results      grade a whole class
  homeplate review results                     mark it in the browser

Exit codes: 0 all is well; 1 a required rule did not pass; 2 wrong usage or a faulty
assignment; 3 the grader or its machine failed.";

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    /// Show a homework's rules, points and an example dialogue
    Rules(scope::Sought),
    Grade(grade::Arguments),
    Review(review::Arguments),
    Merge(merge::Arguments),
    /// List the built-in assignments
    List,
    New(new::Arguments),
    Record(record::Arguments),
    Verify(verify::Arguments),
    Publish(publish::Arguments),
    Init(init::Arguments),
    /// What the hook of `init pre-push` runs
    #[command(hide = true)]
    PrePush {
        remote: String,
    },
    /// Install the libraries that an assignment supplies
    Fetch(options::AssignmentOption),
    Doctor(doctor::Arguments),
    Schema(schema::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  homeplate completions bash >> ~/.bash_completion")]
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let lang = cli.lang.unwrap_or_else(Lang::of_locale);
    // Rust's own code for a panic is none of ours, and CI must see that the grader failed.
    let outcome =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| dispatch(cli.command, lang)));
    let exit = outcome
        .map_or(Exit::Machine, |outcome| outcome.unwrap_or_else(|error| complain(&error, lang)));
    crate::base::disk::scratch::finish();
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, lang: Lang) -> Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments, lang),
        Command::Rules(sought) => rules::run(&sought, lang),
        Command::PrePush { remote } => hook::run(&remote, lang),
        Command::Grade(arguments) => match Course::named(&arguments.assignment.assignment) {
            Some(file) => grade_course::run(&arguments, &file, lang),
            None => grade::run(&arguments, lang),
        },
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Review(arguments) => review::run(&arguments),
        Command::List => list::run(lang),
        Command::New(arguments) => new::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Record(arguments) => record::run(&arguments),
        Command::Publish(arguments) => publish::run(&arguments),
        Command::Init(arguments) => init::run(&arguments, lang),
        Command::Fetch(option) => {
            options::for_each_assignment(&option.assignment, lang, &|name| fetch::run(name, lang))
        }
        Command::Doctor(arguments) => doctor::run(&arguments, lang),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Completions { shell } => {
            output::print(&completions::script(shell, Cli::command()))
        }
    }
}

impl Exit {
    fn or_worse(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |it| *it as u8)
    }
}
