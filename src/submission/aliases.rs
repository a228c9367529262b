//! Names by which a source reaches another on the student's machine, and would not on this one.

use std::path::PathBuf;

use lazy_regex::regex;

use super::names::{folder_of, text_of};
use crate::base::disk::listing::File;

/// Windows and macOS ignore a name's case, and test runners for JavaScript add a missing ending.
/// Each is the name of a link, and where it leads.
pub fn aliases(sources: &[File], files: &[File]) -> Vec<(String, PathBuf)> {
    let named = regex!(r#"(?:#(?-u:\s)*include|require\(|from|import)(?-u:\s)*["']([^"'\n]+)["']"#);
    let mut links = Vec::new();
    for source in sources.iter().filter(|_| cfg!(unix) && files.len() > 1) {
        let text = text_of(source);
        for groups in named.captures_iter(&text) {
            let Some(name) = resolved(folder_of(&source.name), &groups[1]) else { continue };
            let is_meant = |file: &&File| {
                [name.clone(), format!("{name}.js")]
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(&file.name))
            };
            if files.iter().all(|file| file.name != name)
                && let Some(file) = files.iter().find(is_meant)
            {
                let up = "../".repeat(name.matches('/').count());
                links.push((name, PathBuf::from(up + &file.name)));
            }
        }
    }
    links
}

/// `None` if it leads out of the submission.
fn resolved(folder: &str, name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
