//! `homeplate review`: marks a graded class in the browser.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::options::PlayOptions;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::base::language::Lang;
use crate::review::Review;

/// Mark a graded class in the browser
#[derive(Args)]
#[command(after_help = "\
Each mark is stored at once, and reaches grades.csv, the gradebook and the feedback. Ctrl-C ends it.

Example:
  homeplate review results")]
pub struct Arguments {
    /// The folder that `grade` or `merge` wrote
    results: PathBuf,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Play students' programs with your own access to files and the network
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let sandbox = !arguments.no_sandbox;
    let grader = move || {
        let mut grader = PlayOptions::default().grader(&Assignment::blank()?, Lang::En, 1)?;
        grader.sandbox = sandbox;
        Ok(grader)
    };
    let review = Review::open(&arguments.results, Arc::new(grader))?;
    let warnings = review.serve(|address| {
        let _ = output::print(&format!(
            "{address}\nMarks are stored as you give them. Ctrl-C ends this.\n"
        ));
        if !arguments.no_open
            && let Err(error) = open::that_detached(address)
        {
            output::tell(&format!(
                "warning: no browser could be started ({error}); open that address in one"
            ));
        }
    })?;
    warnings.iter().for_each(|warning| output::tell(&format!("warning: {warning}")));
    Ok(Exit::Fine)
}
