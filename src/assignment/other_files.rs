//! Reads other TOML files with the same checks and the same reports of mistakes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::mistake::Mistakes;
use super::{layers, shape};
use crate::base::error::{Error, Result};

/// Each with the keys that lead to it.
#[derive(Default)]
pub struct Problems {
    pub stopping: Vec<(Vec<String>, String)>,
    /// These spoil only a part, and are listed with the others if there are any.
    pub lesser: Vec<(Vec<String>, String)>,
}

pub fn read_checked<T: DeserializeOwned + JsonSchema>(files: &[PathBuf]) -> Result<T> {
    read_checked_with(files, |_| Problems::default()).map(|(read, _)| read)
}

/// With an error for each of the lesser problems.
pub fn read_checked_with<T: DeserializeOwned + JsonSchema>(
    files: &[PathBuf],
    find: impl FnOnce(&T) -> Problems,
) -> Result<(T, Vec<Error>)> {
    let mut mistakes = Mistakes::default();
    let Some(mut tree) = layers::read_together(files, &mut mistakes)? else {
        return Err(mistakes.into_error());
    };
    shape::check(&mut tree, &schemars::schema_for!(T), &mut mistakes);
    let read: T = match serde_json::from_value(tree.to_json()) {
        Ok(read) => read,
        Err(error) if mistakes.is_empty() => {
            return Err(Error::Assignment(format!("error: {error}")));
        }
        Err(_) => return Err(mistakes.into_error()),
    };
    let with = |mut mistakes: Mistakes, (keys, text): &(Vec<String>, String)| {
        mistakes.add(tree.place_of(&keys.iter().map(String::as_str).collect::<Vec<_>>()), text);
        mistakes
    };
    let Problems { stopping, lesser } = find(&read);
    let mistakes = stopping.iter().fold(mistakes, with);
    if !mistakes.is_empty() {
        return Err(lesser.iter().fold(mistakes, with).into_error());
    }
    Ok((read, lesser.iter().map(|one| with(mistakes.clone(), one).into_error()).collect()))
}
