//! Finds the class with which a JVM program starts.

use std::path::Path;

use crate::base::disk::listing::{File, list};
use crate::base::disk::names::{file_name, folder_of, stem, text_of};
use crate::submission::BOUNDS;

/// Packages need not match folders, nor classes their files, so the compiled classes are asked:
/// each holds its source file's name and its methods' names as length-prefixed text.
pub fn main_class(classes: &Path, entry: &File) -> Option<String> {
    let source = text_of(entry);
    let package = source.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package = package.and_then(|rest| rest.split([';', '/']).next()).unwrap_or_default();
    let folder = package.trim().replace('`', "").replace('.', "/");
    let holds = |class: &[u8], text: &str| {
        let entry = [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
        class.windows(entry.len()).any(|window| window == entry)
    };
    let starts = |file: &&File| {
        let class = std::fs::read(&file.path).unwrap_or_default();
        folder_of(&file.name) == folder
            && holds(&class, "main")
            && holds(&class, file_name(&entry.name))
    };
    let compiled = list(classes, BOUNDS, &|_, _| false).ok()?.files;
    let own = stem(&entry.name).to_lowercase();
    let class = compiled.iter().filter(starts).min_by_key(|file| {
        let name = stem(&file.name).to_lowercase();
        (name != format!("{own}kt"), name != own, name.contains('$'))
    })?;
    Some(class.name.strip_suffix(".class")?.replace('/', "."))
}
