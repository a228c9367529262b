//! `homeplate merge`: joins the results of shards.

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::results_folder::ResultsFolder;
use crate::base::error::Result;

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
    let whole = crate::class::merge(&arguments.shards)?;
    let earlier = arguments.results.read_earlier(&whole.assignment)?;
    let mut sheets = arguments.results.read_sheets(&whole.assignment)?;
    sheets.check_against_results(&whole)?;
    arguments.results.publish(whole, &sheets, &earlier)
}
