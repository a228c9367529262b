//! `homeplate check` for several homeworks of a course: a line for each.

use std::path::{Path, PathBuf};

use super::check_one::Arguments;
use super::destination::write;
use super::scope::{Homeworks, One};
use super::{Exit, complain, output};
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, text, tr};
use crate::course::{LastResult, Repository};
use crate::report::{Format, Report, View, one_line, pad, widest};

/// How a homework came out, with its report where one is to be written.
type Checked = (LastResult, Option<Report>);

pub fn check(arguments: &Arguments, term: &Homeworks, lang: Lang) -> Result<Exit> {
    if arguments.is_for_one() {
        return Err(Error::Usage(text!(
            "these options are for one homework; give its folder, or run this inside it",
            "이 옵션은 과제 하나에만 쓸 수 있습니다. 과제 폴더를 지정하거나 그 안에서 실행하세요"
        )));
    }
    let since = arguments.changed_since.as_ref();
    let changed =
        since.and_then(|commit| Repository::at(&term.place.root).changed_since(commit, "HEAD"));
    check_those(arguments, term, changed.as_deref(), since.is_some(), lang)
}

/// `changed` are the files of a push, from the root. `explains` adds the report of each that fails.
pub fn check_those(
    arguments: &Arguments,
    term: &Homeworks,
    changed: Option<&[PathBuf]>,
    explains: bool,
    lang: Lang,
) -> Result<Exit> {
    let has_changed =
        |folder: &str| changed.is_none_or(|all| all.iter().any(|file| file.starts_with(folder)));
    let begun: Vec<(&str, Result<One>)> =
        term.begun().filter(|(folder, _)| has_changed(folder)).collect();
    let on_the_screen = arguments
        .outputs
        .iter()
        .find(|it| it.file.is_none())
        .map_or(Format::Terminal, |it| it.format);
    let is_for_people = matches!(on_the_screen, Format::Terminal | Format::Github);
    let say = |line: &str| {
        if is_for_people { output::print(&format!("{line}\n")).map(drop) } else { Ok(()) }
    };
    let (explains, title) = (explains || arguments.verbose, one_line(term.course.title.get(lang)));
    Some(&title).filter(|it| !it.is_empty()).into_iter().try_for_each(|it| say(it))?;
    let (width, mut exit, mut reports) =
        (widest(begun.iter().map(|it| it.0)), Exit::Fine, Vec::new());
    let (mut first_failing, count) = (None, begun.len());
    for (folder, one) in begun {
        let is_wanted = |it: &LastResult| !arguments.outputs.is_empty() || (explains && !it.passed);
        let path = one.as_ref().ok().and_then(|one| one.path.clone());
        let (line, outcome) = match one.and_then(|one| {
            check_one(arguments, &one, &term.place.root.join(folder), &is_wanted, lang)
        }) {
            Ok((done, report)) => {
                reports.extend(report.map(|report| (folder, report)));
                first_failing = first_failing.or(path.filter(|_| !done.passed));
                (done.line, if done.passed { Exit::Fine } else { Exit::NotPassed })
            }
            Err(error) => {
                (tr!(lang, "could not be checked", "검사하지 못했습니다"), complain(&error, lang))
            }
        };
        let mark = if outcome == Exit::Fine { "  " } else { "> " };
        say(&format!("{mark}{}  {line}", pad(&one_line(folder), width)))?;
        // A rule that fails must stop a push, whatever went wrong elsewhere.
        exit = [exit, outcome]
            .into_iter()
            .max_by_key(|it| (*it == Exit::NotPassed, *it as u8))
            .unwrap_or(exit);
    }
    let waiting: Vec<&str> = term
        .meant()
        .map(|it| it.0)
        .filter(|it| changed.is_none() && !term.place.has_begun(it))
        .collect();
    if !waiting.is_empty() {
        let more = if waiting.len() > 6 { ", …" } else { "" };
        let some = one_line(&waiting[..waiting.len().min(6)].join(", "));
        say(&tr!(lang, "Not begun: {some}{more}", "아직 시작하지 않은 과제: {some}{more}"))?;
    } else if count == 0 {
        say(lang.pick("No homework has changed.", "바뀐 과제가 없습니다."))?;
    }
    let view = View { in_full: arguments.verbose, progress: None };
    let screen = super::destination::Destination { format: Format::Terminal, file: None };
    for (folder, report) in
        reports.iter().filter(|(_, it)| explains && !it.passed && on_the_screen == Format::Terminal)
    {
        say("")?;
        write(&report.clone().seen_from_above(folder), &view, &screen)?;
    }
    if let Some(path) = first_failing.filter(|_| !explains && on_the_screen == Format::Terminal) {
        let path = path.display();
        say(&tr!(
            lang,
            "To see why: homeplate check {path}",
            "자세히 보려면: homeplate check {path}"
        ))?;
    }
    for destination in
        arguments.outputs.iter().filter(|it| it.format != Format::Terminal || it.file.is_some())
    {
        if destination.format == Format::Github && destination.file.is_none() {
            for (folder, report) in &reports {
                let title = format!("{folder}: {}", report.title);
                write(
                    &Report { title, ..report.clone().seen_from_above(folder) },
                    &view,
                    destination,
                )?;
            }
        } else if let Some(whole) = Report::of_a_course(&title, &reports) {
            write(&whole, &view, destination)?;
        }
    }
    Ok(exit)
}

fn check_one(
    arguments: &Arguments,
    one: &One,
    folder: &Path,
    is_wanted: &dyn Fn(&LastResult) -> bool,
    lang: Lang,
) -> Result<Checked> {
    let how = format!("{} {} {:?}", arguments.settings(lang), one.assignment, one.path);
    let is_a_copy = crate::base::disk::scratch::root().is_ok_and(|ours| folder.starts_with(ours));
    let file = LastResult::file_for(folder, &how).filter(|_| !is_a_copy);
    if let Some(known) = file.as_ref().and_then(|file| LastResult::recall(file, is_wanted)) {
        return Ok(known);
    }
    let (assignment, grader) = arguments.prepare(one, lang)?;
    let begun = LastResult::begin(folder, &assignment);
    let report = arguments.report(one.path.as_deref(), &assignment, &grader)?;
    let done = begun.finish(&report, file.as_deref());
    let is_wanted = is_wanted(&done);
    Ok((done, is_wanted.then_some(report)))
}
