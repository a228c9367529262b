//! `homeplate record`: the instructor plays a solution, and gets the test.

use std::io::{BufRead, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::PlayOptions;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::authoring::record;
use crate::base::disk::encoding::readable;
use crate::base::error::{Context, Result};
use crate::base::language::Lang;
use crate::console::RunSpec;

/// Play a solution, and print what happened as a [[test]]
#[derive(Args)]
#[command(after_help = "\
The program's replies go to standard error, and the test to standard output. Ctrl-D ends the input.

Example:
  homeplate record solution.py --rule draws >> assignment.toml")]
pub struct Arguments {
    /// The solution's file or folder
    program: PathBuf,
    /// The rule that the test is for
    #[arg(long, value_name = "ID", default_value = "works")]
    rule: String,
    /// An assignment whose provided files and toolchains the program needs
    #[arg(short, long, value_name = "DIR")]
    assignment: Option<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let assignment = arguments
        .assignment
        .as_ref()
        .map_or_else(Assignment::blank, |name| Assignment::load(name, None))?;
    let grader = PlayOptions::default().grader(&assignment, Lang::En, 1)?;
    let mut person = |reply: &str, waits: bool| {
        let mut line = Vec::new();
        let _ = write!(std::io::stderr(), "{reply}");
        if waits {
            std::io::stdin().lock().read_until(b'\n', &mut line).doing("read what is typed")?;
        }
        let typed =
            (!line.is_empty()).then(|| readable(&line).trim_end_matches(['\r', '\n']).to_owned());
        if waits && (typed.is_none() || !std::io::stdin().is_terminal()) {
            let _ = writeln!(std::io::stderr(), "{}", typed.as_deref().unwrap_or_default());
        }
        Ok(typed)
    };
    let spec = RunSpec { args: arguments.args.clone(), ..RunSpec::default() };
    output::print(&record(
        &grader,
        &assignment,
        &arguments.program,
        &arguments.rule,
        spec,
        &mut person,
    )?)
}
