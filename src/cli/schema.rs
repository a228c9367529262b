//! `homeplate schema`: JSON Schemas, generated from the types that read and write the files.

use clap::{Args, ValueEnum};
use schemars::schema_for;

use super::{Exit, output};
use crate::assignment::model::Spec;
use crate::base::error::Result;
use crate::report::{ClassResults, Report};
use crate::verify::Proof;

/// Print the JSON Schema of a file format
#[derive(Args)]
pub struct Arguments {
    #[arg(value_enum)]
    of: FileFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileFormat {
    /// An assignment's TOML files, and overrides
    Assignment,
    /// A course.toml
    Course,
    /// The TOML files in an assignment's verify folder
    Verify,
    /// What `check --format json` prints
    Result,
    /// The results.json that `grade` writes
    Results,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    output::print(&text(arguments.of))
}

pub fn text(subject: FileFormat) -> String {
    let schema = match subject {
        FileFormat::Assignment => schema_for!(Spec),
        FileFormat::Course => schema_for!(crate::course::CourseFile),
        FileFormat::Verify => schema_for!(Proof),
        FileFormat::Result => schema_for!(Report),
        FileFormat::Results => schema_for!(ClassResults),
    };
    format!("{:#}\n", schema.as_value())
}
