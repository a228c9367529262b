//! Finds code under a name that its toolchain would not take, and work that no toolchain can read.

use super::provided::is_provided;
use crate::assignment::Assignment;
use crate::assignment::model::{EXECUTABLE, Toolchain};
use crate::base::disk::listing::File;
use crate::base::disk::names::{beside, extension, stem, text_of, without_its_ending};
use crate::submission::entry::{candidates, interpreter_line};

/// Code in other languages, archives, documents and pictures.
const MAY_HOLD_WORK: &str = "swift ipynb rb cs php dart ts scala lua kts jar class exe pyc lnk url webloc \
    zip tar gz tgz bz2 xz zst 7z rar egg alz pdf doc docx hwp hwpx odt rtf pages ppt pptx htm html png jpg jpeg heic";
/// A task's description may quote code.
const NO_CODE: [&str; 6] = ["md", "rst", "toml", "yml", "yaml", "log"];

/// Whether there is a program in source form, tests and backups aside.
pub fn has_a_source(files: &[File], assignment: &Assignment) -> bool {
    let found = candidates(files, assignment, None);
    found.iter().any(|one| one.language != EXECUTABLE && !one.is_aside())
}

/// Gives sources the names that they need, and returns each old name with its new one.
pub fn mend(files: &mut Vec<File>, assignment: &Assignment) -> Vec<(String, String)> {
    let toolchain_of = |name: &str| {
        let ending = extension(name);
        assignment.toolchains.values().find(|one| one.extensions.contains(&ending))
    };
    let has_any = files.iter().any(|file| toolchain_of(&file.name).is_some());
    let lacks_one = !has_any || !has_a_source(files, assignment);
    let mut renamed = Vec::new();
    for index in 0..files.len() {
        let file = files[index].clone();
        let usual = toolchain_of(&file.name).map(|_| file.name.clone());
        let is_misnamed = usual.is_none();
        let with_its_ending = usual.or_else(|| {
            let inner = file.name.rsplit_once('.').map(|(inner, _)| inner.to_owned());
            let inner = inner.filter(|inner| toolchain_of(inner).is_some() && is_text(&file));
            lacks_one.then(|| inner.or_else(|| by_its_look(&file, assignment, has_any)))?
        });
        let Some(name) = with_its_ending else { continue };
        let name =
            toolchain_of(&name).and_then(|one| as_demanded(&file, &name, one)).unwrap_or(name);
        if files.iter().all(|other| other.name != name) {
            renamed.push((file.name.clone(), name.clone()));
            // A command may still name the file as it was handed in.
            files.extend(is_misnamed.then_some(file));
            files[index].name = name;
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    renamed
}

fn is_text(file: &File) -> bool {
    !may_hold_work(&file.name) && !text_of(file).contains('\0')
}

/// Beside other sources, only a script's first line counts.
fn by_its_look(file: &File, assignment: &Assignment, has_any: bool) -> Option<String> {
    let is_a_description = NO_CODE.contains(&extension(&file.name).as_str()) || is_a_readme(file);
    let text = match interpreter_line(file) {
        Some(line) => format!("#!{line}"),
        None if has_any || is_a_description || !is_text(file) => return None,
        None => text_of(file),
    };
    let fits = |one: &&Toolchain| one.looks_like.as_ref().is_some_and(|code| code.is_match(&text));
    // A later language is the narrower one: C++ has C's headers, and Kotlin has Python's `print`.
    let ending = assignment.toolchains.values().rfind(fits)?.extensions.first()?;
    Some(beside(&file.name, &format!("{}.{ending}", without_its_ending(&file.name))))
}

/// Platforms and instructors rename files, and Java's compiler refuses that.
fn as_demanded(file: &File, name: &str, toolchain: &Toolchain) -> Option<String> {
    let (pattern, text) =
        (toolchain.named_after.as_ref()?, toolchain.without_comments(text_of(file)));
    let [demanded] = pattern.first_groups(&text)[..] else { return None };
    Some(beside(name, &format!("{demanded}.{}", extension(name))))
}

fn is_a_readme(file: &File) -> bool {
    ["readme", "license"].contains(&stem(&file.name).to_lowercase().as_str())
}

/// Whether it is a kind of file that we cannot read.
pub fn may_hold_work(name: &str) -> bool {
    let ending = extension(name);
    MAY_HOLD_WORK.split_whitespace().any(|known| known == ending) && !name.contains("gradle")
}

/// The files that a person should open before a hand-in without a program gets a zero.
pub fn unread(files: &[File], assignment: &Assignment) -> Vec<String> {
    // Code in any language has some of these signs, and so has a link.
    let is_only_prose = |file: &File| {
        matches!(&*extension(&file.name), "txt" | "md")
            && !text_of(file).contains(['(', '{', '=', ';', '"', '/', '\0'])
    };
    let theirs = files.iter().filter(|file| !is_provided(file, assignment));
    theirs.filter(|file| !is_only_prose(file)).map(|file| file.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_names(texts: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let file = |(name, text): &(&str, &str)| {
            let path = folder.path().join(name);
            std::fs::write(&path, text).unwrap();
            File { name: name.to_string(), path, bytes: text.len() as u64 }
        };
        let mut files: Vec<File> = texts.iter().map(file).collect();
        mend(&mut files, &Assignment::blank().unwrap()).into_iter().map(|(_, new)| new).collect()
    }

    #[test]
    fn code_gets_the_name_that_its_toolchain_needs() {
        let java =
            "// public class Old\npublic class Game { public static void main(String[] a) {} }";
        for (name, text, wanted) in [
            ("game.py.txt", "x = 1", "game.py"),
            ("game.txt", "n = int(input())\r\n", "game.py"),
            ("game", "#!/usr/bin/env python3\nx = 1", "game.py"),
            ("game.txt", "#include <stdio.h>\n#include <iostream>", "game.cpp"),
            ("game.txt", java, "Game.java"),
            ("20260001_kim.java", java, "Game.java"),
        ] {
            assert_eq!(new_names(&[(name, text)]), [wanted]);
        }
    }

    #[test]
    fn notes_scripts_and_copies_beside_a_program_keep_their_names() {
        let code = "print(1)";
        for files in [
            &[("notes.txt", "I ran out of time.")][..],
            &[("README.md", code)],
            &[("run", "#!/bin/sh\npython3 <<END\nprint(1)\nEND")],
            &[("main.py", code), ("older.py.txt", code)],
            &[("test.py", code), ("task.txt", code)],
        ] {
            assert_eq!(new_names(files), [""; 0], "{files:?}");
        }
    }
}
