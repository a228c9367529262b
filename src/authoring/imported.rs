//! Another grader's tests, on their way to becoming an assignment.

use std::fs;
use std::path::Path;

use crate::base::disk::encoding::decode;
use crate::base::error::{Context, Result};

#[derive(Default)]
pub struct Imported {
    /// Keys for the top of the assignment.
    pub settings: toml::Table,
    pub rules: Vec<ImportedRule>,
    /// What goes beside the assignment: names and texts.
    pub files: Vec<(String, String)>,
    /// What could not be carried over, each with the reason.
    pub left_out: Vec<String>,
}

#[derive(Default)]
pub struct ImportedRule {
    pub name: String,
    pub points: Option<f64>,
    pub hidden: bool,
    /// Each lacks only its `rule`.
    pub tests: Vec<toml::Table>,
}

/// A table of the keys that have a value.
pub fn keys<const N: usize>(all: [(&str, Option<toml::Value>); N]) -> toml::Table {
    all.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

pub fn read(path: &Path) -> Result<String> {
    let decoded = decode(&fs::read(path).reading_given(path)?).if_whole();
    Ok(decoded.ok_or("it is not text").reading_given(path)?.text.replace("\r\n", "\n"))
}
