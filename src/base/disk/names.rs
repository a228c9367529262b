//! The parts of a listed file's name, and its text.

use std::fs;
use std::path::{Component, Path};

use crate::base::disk::encoding::decode;
use crate::base::disk::listing::{File, MEGABYTE};

pub fn extension(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

pub fn file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// With its slash, unless it is the top.
pub fn folder_prefix(name: &str) -> &str {
    &name[..name.len() - file_name(name).len()]
}

/// The name of a file in the same folder.
pub fn beside(name: &str, other: &str) -> String {
    format!("{}{other}", folder_prefix(name))
}

/// The file's own name, up to its last dot.
pub fn without_its_ending(name: &str) -> &str {
    file_name(name).rsplit_once('.').map_or(file_name(name), |(stem, _)| stem)
}

/// The file's own name, up to its first dot.
pub fn stem(name: &str) -> &str {
    file_name(name).split('.').next().unwrap_or_default()
}

pub fn text_of(file: &File) -> String {
    let bytes =
        if file.bytes <= MEGABYTE { fs::read(&file.path).unwrap_or_default() } else { Vec::new() };
    decode(&bytes).text
}

pub fn stays_within(name: &str) -> bool {
    let is_plain = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    Path::new(name).file_name().is_some()
        && !name.contains(['\\', '\0', ':'])
        && Path::new(name).components().all(is_plain)
}
