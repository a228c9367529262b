//! `homeplate merge`: joins the results of shards.

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::results_folder::ResultsFolder;
use crate::base::error::Result;
use crate::class::{self, Store};

/// Join the results of `grade --shard` into those of the whole class
#[derive(Args)]
#[command(
    after_help = "Example:\n  homeplate merge part-1 part-2 --out results --roster class.csv"
)]
pub struct Arguments {
    /// The results folder of every shard
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultsFolder,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (whole, parts) = class::merge(&arguments.shards)?;
    let titles =
        Vec::from_iter(whole.submissions.first().map(|graded| graded.report.title.clone()));
    let mut folder = arguments.results.open(&whole.assignment, titles, parts)?;
    folder.check_against_results(&whole)?;
    arguments.results.publish(folder, whole, &Store::open(&arguments.results.out)?)
}
