//! Precompiles the standard headers with which C++ sources begin, since those are most of a build.
//!
//! Only the very same headers in the same order are used, so a program means what it would without them.

use std::fs;

use lazy_regex::regex;

use super::cache::{self, Built};
use super::workshop::Workshop;
use crate::base::disk::{self, Fingerprint};

const PLACEHOLDER: &str = "{precompiled}";
const HEADER: &str = "headers.h";
/// Each takes 25 to 100 MB.
const MOST_KEPT: usize = 8;

pub fn without(command: &[String]) -> Vec<String> {
    command.iter().filter(|word| *word != PLACEHOLDER).cloned().collect()
}

/// The command with precompiled headers, if there are any for it, and the folder that holds them.
pub(super) fn quicker(
    workshop: Workshop,
    command: &[String],
    sources: impl Iterator<Item = String>,
) -> Option<(Vec<String>, Built)> {
    let (compiler, rest) = command.split_at(command.iter().position(|word| word == PLACEHOLDER)?);
    // Nothing may come before a precompiled header.
    if compiler.iter().any(|word| word == "-include") {
        return None;
    }
    let built = longest_start(workshop, compiler, &shared_start(sources))?;
    let include = ["-include".to_owned(), built.folder.join(HEADER).to_string_lossy().into_owned()];
    Some(([compiler, &include, &rest[1..]].concat(), built))
}

/// Headers are precompiled when a build begins with them for the second time.
fn longest_start(workshop: Workshop, compiler: &[String], headers: &[String]) -> Option<Built> {
    let cache = disk::cache_folder()?;
    let (shelf, seen) = (cache.join("headers"), cache.join("headers-seen"));
    fs::create_dir_all(&seen).ok()?;
    cache::forget_unused(&shelf);
    let has_room = fs::read_dir(&shelf).map_or(0, Iterator::count) < MOST_KEPT;
    // The PATH names a temporary folder.
    let variables: Vec<_> =
        workshop.setting.environment.iter().filter(|it| it.0 != "PATH").collect();
    (1..=headers.len()).rev().find_map(|count| {
        let text: String = headers[..count].iter().map(|it| format!("#include <{it}>\n")).collect();
        let all = format!("{:?}", (workshop.tools, compiler, &variables, &text));
        let key = Fingerprint::default().add(all).hex();
        let built = cache::recall(Some(&shelf.join(&key))).or_else(|| {
            let is_known = fs::File::create_new(seen.join(&key)).is_err();
            let words = ["-x", "c++-header", HEADER].map(String::from);
            let (files, commands) = ([(HEADER, text.as_str())], [[compiler, &words].concat()]);
            (is_known && has_room).then(|| workshop.try_once(&files, &commands, shelf.join(key)))?
        });
        built.filter(|built| built.folder.join(HEADER).is_file())
    })
}

/// The headers that every one of the sources includes before it does anything else.
fn shared_start(sources: impl Iterator<Item = String>) -> Vec<String> {
    let next = regex!(
        r"(?-u)\A(?:\s|//[ -\[\]-~\t[^\x00-\x7f]]*\r?\n|/\*(?s:[^*]|\*+[^*/])*\*+/|#define _CRT_\w+\r?\n)*#[ \t]*include[ \t]*<((?:bits/)?[a-z_+]+(?:\.h)?)>"B
    );
    let start = |source: String| {
        let mut rest = source.as_bytes();
        let headers = std::iter::from_fn(|| {
            let found = next.captures(rest)?;
            rest = &rest[found[0].len()..];
            Some(String::from_utf8_lossy(&found[1]).into_owned())
        });
        headers.collect::<Vec<_>>()
    };
    let common = |one: Vec<String>, other: Vec<String>| {
        one.into_iter().zip(other).map_while(|(a, b)| (a == b).then_some(a)).collect()
    };
    sources.map(start).reduce(common).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_headers_that_nothing_of_the_students_can_change_are_taken() {
        let start = |sources: &[&str]| shared_start(sources.iter().map(|it| it.to_string()));
        let signed =
            "// 과제 1\r\n/* a * b */\n#include <iostream> // cin\n# include<vector>\nint a;";
        assert_eq!(start(&[signed]), ["iostream", "vector"]);
        assert_eq!(start(&[signed, "#include <iostream>\n#include <map>\n"]), ["iostream"]);
        for before in [
            "#define NDEBUG\n",
            "#include \"mine.h\"\n",
            "#if 0\n",
            "// goes on \\\n",
            "/* never closed\n",
            "/* a */ int b; /* c */\n",
            "#include <../own>\n",
        ] {
            assert_eq!(start(&[&format!("{before}#include <cassert>\n")]), [""; 0], "{before}");
        }
    }
}
