//! Where a check's reports go, and in which formats.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::output;
use crate::base::disk;
use crate::base::error::{Context, Result};
use crate::report::{self, Format, Report, View};

#[derive(Clone)]
pub struct Destination {
    pub format: Format,
    pub file: Option<PathBuf>,
}

pub fn parse_output(text: &str) -> std::result::Result<Destination, String> {
    let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file)));
    let names = || {
        Format::value_variants()
            .iter()
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
    };
    let format = Format::from_str(name, true)
        .map_err(|_| format!("the formats are {}", names().collect::<Vec<_>>().join(", ")))?;
    match file {
        Some("") => Err("a file name must follow `=`".to_owned()),
        file => Ok(Destination { format, file: file.map(PathBuf::from) }),
    }
}

pub fn write(report: &Report, view: &View, destination: &Destination) -> Result<()> {
    let render =
        |format: Format| report::render(report, format, view, &|name| std::env::var(name).ok());
    let text = render(destination.format)?;
    if destination.format == Format::Github {
        if destination.file.is_none() {
            output::print(&render(Format::Terminal)?)?;
        }
        if let Some(summary) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
            let markdown = render(Format::Markdown)?;
            let mut file = std::fs::File::options()
                .append(true)
                .create(true)
                .open(&summary)
                .writing(&summary)?;
            file.write_all(markdown.as_bytes()).writing(&summary)?;
        }
    }
    match &destination.file {
        Some(file) => {
            disk::write_atomically(file, anstream::adapter::strip_str(&text).to_string().as_bytes())
        }
        None => output::print(&text).map(drop),
    }
}
