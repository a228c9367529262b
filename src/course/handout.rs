//! A copy of a course that stands alone, and the updating of a folder that holds an older one.

use std::fs;
use std::path::Path;

use super::file::{COURSE_FILE, Course};
use crate::assignment::{Assignment, is_built_in};
use crate::authoring::Audience;
use crate::base::disk;
use crate::base::disk::names::stays_within;
use crate::base::error::{Context, Error, Result};
use crate::base::language::{Lang, Text};

const FOLDER: &str = ".homeplate";
/// Lists what was published, so that nothing else is ever removed.
const LIST: &str = ".homeplate/published.txt";
const HEADING: &str = "# Written by `homeplate publish`, which replaces it. Run `homeplate check` in any folder here.\n";

type Files = Vec<(String, Vec<u8>)>;

/// `copy` writes one assignment. Every faulty homework is named at once.
pub fn copy_of(
    course: &Course,
    audience: Audience,
    copy: &dyn Fn(&Assignment) -> Result<Files>,
) -> Result<Files> {
    let (mut files, mut homeworks, mut faults) = (Files::new(), toml::Table::new(), Vec::new());
    for homework in &course.homeworks {
        let mut table = toml::Table::new();
        let mut write = || -> Result<()> {
            let (mut name, mut late) = (format!("{FOLDER}/{}", homework.key), homework.late(None));
            for exercise in homework.exercises.clone()? {
                let assignment = Assignment::load(&exercise.assignment, None)?;
                late = homework.late(assignment.late.as_ref());
                if is_built_in(&exercise.assignment) {
                    name = exercise.assignment;
                } else {
                    let own = copy(&assignment)?.into_iter();
                    files.extend(own.map(|(name, bytes)| {
                        (format!("{FOLDER}/{}/{name}", exercise.folder), bytes)
                    }));
                }
            }
            table.insert("assignment".to_owned(), name.into());
            if let Some(late) = late {
                let mut late = toml::Table::try_from(late).doing("write the course")?;
                table.extend(late.remove_entry("due"));
                late.retain(|key, _| key != "extensions" || audience == Audience::Platform);
                table.insert("late".to_owned(), late.into());
            }
            Ok(())
        };
        match write() {
            Err(error @ Error::Machine(_)) => return Err(error),
            Err(error) => faults.push(format!("In {}:\n{error}", homework.key)),
            Ok(()) => drop(homeworks.insert(homework.key.clone(), table.into())),
        }
    }
    if !faults.is_empty() {
        return Err(Error::Assignment(faults.join("\n\n") + "\n\nNothing was written."));
    }
    let title: toml::Value = match &course.title {
        Text::Plain(title) => title.as_str().into(),
        both => toml::Table::from_iter(
            [("en", Lang::En), ("ko", Lang::Ko)]
                .map(|(key, it)| (key.to_owned(), both.get(it).into())),
        )
        .into(),
    };
    let mut top = toml::Table::from_iter([
        ("format".to_owned(), 1.into()),
        ("title".to_owned(), title),
        ("late-days".to_owned(), course.late_days.into()),
    ]);
    if let Some(roster) = course.roster.as_ref().filter(|_| audience == Audience::Platform) {
        let name = format!("roster.{}", roster.extension().unwrap_or_default().to_string_lossy());
        files.push((name.clone(), fs::read(roster).reading_given(roster)?));
        top.insert("roster".to_owned(), name.into());
    }
    top.insert("homework".to_owned(), homeworks.into());
    let text = toml::to_string(&top).doing("write the course")?;
    files.push((COURSE_FILE.to_owned(), format!("{HEADING}{text}").into_bytes()));
    Ok(files)
}

/// Writes the files, and removes those that an earlier copy had and this one has not.
pub fn update(out: &Path, files: &Files) -> Result<()> {
    let earlier = fs::read_to_string(out.join(LIST)).unwrap_or_default();
    let is_ours = |name: &&str| {
        stays_within(name) && name.starts_with(FOLDER) && Path::new(name).starts_with(FOLDER)
    };
    let earlier: Vec<&str> = earlier.lines().filter(is_ours).collect();
    let names = || files.iter().map(|(name, _)| name.as_str());
    let is_in_the_way = |(name, bytes): &&(String, Vec<u8>)| match fs::read(out.join(name)) {
        Ok(old) if name == COURSE_FILE => !old.starts_with(HEADING.trim_end().as_bytes()),
        Ok(old) => old != *bytes && !earlier.contains(&name.as_str()),
        Err(_) => false,
    };
    let is_behind_a_link = |name: &&str| {
        Path::new(name).ancestors().any(|it| it != Path::new("") && out.join(it).is_symlink())
    };
    let foreign = files.iter().find(is_in_the_way).map(|(name, _)| name.as_str());
    if let Some(name) = foreign.or(names().chain(earlier.iter().copied()).find(is_behind_a_link)) {
        return Err(Error::usage(format!(
            "{} was not written by `publish`, and is never overwritten. Nothing was written",
            out.join(name).display()
        )));
    }
    // Until the old ones are gone both are listed, so that a kill leaves no file that is nobody's.
    let list = |all: Vec<&str>| {
        disk::write_atomically(&out.join(LIST), (all.join("\n") + "\n").as_bytes())
    };
    list(names().chain(earlier.iter().copied()).collect())?;
    for (name, bytes) in
        files.iter().filter(|(name, bytes)| fs::read(out.join(name)).ok().as_ref() != Some(bytes))
    {
        disk::write_atomically(&out.join(name), bytes)?;
    }
    for old in
        earlier.iter().filter(|old| names().all(|name| name != **old)).map(|old| out.join(old))
    {
        let _ = fs::remove_file(&old);
        old.ancestors().skip(1).take_while(|folder| fs::remove_dir(folder).is_ok()).for_each(drop);
    }
    list(names().collect())
}
