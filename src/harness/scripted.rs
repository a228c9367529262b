//! Python and JavaScript, whose files run as they are loaded. A statement at the top of one that
//! reads, ends the program or hangs is found by a trial, and left out from then on.

use std::fs;
use std::path::Path;

use super::cases::Cases;
use super::definitions::Definitions;
use super::javascript;
use super::lines::{self, Language};
use super::results::{CASE_FILE, RESULTS_FILE, Results, Uncompiled};
use crate::base::disk::names::beside;
use crate::base::error::{Context, Result};
use crate::process::Program;
use crate::submission::{Around, Builder, Codebase, Runnable, Unrunnable, Workspace};

const MOST_LEFT_OUT: usize = 100;
/// Each costs the whole time limit.
const MOST_HANGS: usize = 3;

pub(super) fn build(
    builder: &Builder,
    codebase: &Codebase,
    definitions: &Definitions,
    language: Language,
    codes: &[String],
) -> Result<std::result::Result<(Runnable, Cases), Unrunnable>> {
    let all: Vec<_> = codes.iter().flat_map(|code| lines::parsed(code)).collect();
    let Some(first) = needed(definitions, &all).first().copied() else {
        return Ok(Err(Unrunnable::NoProgram));
    };
    let mut added = vec![match language {
        Language::Python => {
            (beside(first, "homeplate_code.py"), include_str!("drivers/driver.py").to_owned())
        }
        _ => (beside(first, "homeplate_code.cjs"), include_str!("drivers/driver.js").to_owned()),
    }];
    if language == Language::JavaScript {
        added.extend(javascript::guarded_files(definitions));
    }
    let runnable =
        match builder.prepare_around(&Around { codebase, added: &added, is_linked: &|_| true })? {
            Ok(runnable) => runnable,
            Err(why) => return Ok(Err(why)),
        };
    let (mut skipped, mut hangs, mut workspace) = (Vec::new(), 0, Workspace::new()?);
    while skipped.len() < MOST_LEFT_OUT && hangs < MOST_HANGS {
        runnable.clean(&mut workspace)?;
        let (folder, case) = (workspace.temporary(), heading(&needed(definitions, &all), &skipped));
        fs::write(folder.join(CASE_FILE), case).writing(&folder)?;
        let mut launch = runnable.launch(&runnable.command, &workspace, builder.assignment.limits);
        let _pins = runnable.pin(&mut launch, 0, None, false)?;
        hangs +=
            usize::from(Program::run_to_end(&launch)?.ending.is_some_and(|it| it.is_timeout()));
        let results =
            Some(folder.join(RESULTS_FILE)).filter(|path| !path.is_symlink() && path.is_file());
        let results =
            Results::read(&results.and_then(|it| fs::read_to_string(it).ok()).unwrap_or_default());
        let Some(statement) = results.loading.filter(|it| !skipped.contains(it)) else { break };
        skipped.push(statement);
    }
    Ok(Ok((runnable, Cases::Scripted { language, skipped })))
}

/// A file may also offer a name in a way that only running it shows, or be named itself.
fn needed<'a>(definitions: &'a Definitions, code: &[crate::assignment::CodeLine]) -> Vec<&'a str> {
    let names = lines::names_needed(code);
    let mut files: Vec<&str> = definitions
        .needed_for(&names, |it| it.owner.is_none())
        .iter()
        .map(|it| &*it.name)
        .collect();
    let is_named = |name: &&str| {
        Path::new(name).file_stem().is_some_and(|it| names.contains(&*it.to_string_lossy()))
    };
    let more: Vec<&str> = definitions
        .0
        .iter()
        .map(|it| &*it.name)
        .filter(is_named)
        .filter(|it| !files.contains(it))
        .collect();
    files.extend(more);
    files
}

/// A line of files, and a line of statements to leave out.
fn heading(files: &[&str], skipped: &[String]) -> String {
    format!("{}\n{}\n", files.join("\t"), skipped.join("\t"))
}

pub(super) fn case(
    definitions: &Definitions,
    language: Language,
    skipped: &[String],
    code: &str,
) -> std::result::Result<String, Uncompiled> {
    let code = lines::parsed(code);
    if !lines::are_well_formed(&code, language) {
        return Err(Uncompiled {
            line: code.len().saturating_sub(1),
            is_the_tests_fault: true,
            ..Uncompiled::default()
        });
    }
    Ok(heading(&needed(definitions, &code), skipped)
        + &lines::reporting(&code, language).join("\n"))
}
