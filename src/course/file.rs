//! `course.toml`, read and checked.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::assignment::model::{Late, Penalty, due_time};
use crate::assignment::{MAIN_FILE, Problems, is_built_in, read_checked_with};
use crate::base::disk::encoding::{readable, readable_name};
use crate::base::disk::names::stays_within;
use crate::base::error::{Error, Result};
use crate::base::language::Text;

pub const COURSE_FILE: &str = "course.toml";
/// The other columns of the term's table, and its file.
const RESERVED: [&str; 6] = ["id", "name", "total", "late_days_used", "term.csv", "index.html"];

/// A term's homeworks.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
#[schemars(title = "homeplate course")]
pub struct CourseFile {
    /// The version of the file format.
    #[schemars(range(min = 1, max = 1))]
    format: Option<u32>,
    /// The course's name, at the top of reports.
    title: Text,
    /// The class list, beside this file.
    roster: Option<String>,
    /// Each student's allowance for the term. It is spent in the order of the due dates, before any penalty.
    #[schemars(range(max = 10_000))]
    late_days: u32,
    /// What late work costs, for every homework.
    late: Policy,
    /// By the name of each one's folder in a student's repository.
    homework: IndexMap<String, Entry>,
}

/// One homework.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
struct Entry {
    /// A built-in name, or the path of an assignment or of a folder of them. The homework's key, if not given.
    assignment: Option<String>,
    /// With its zone, as in 2026-03-10T23:59:00+09:00.
    due: Option<String>,
    /// For a student's id, their own due time.
    extensions: IndexMap<String, String>,
    /// Keys that take the place of the course's.
    late: Policy,
}

/// What late work costs.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
struct Policy {
    /// For each day that has begun since it was due.
    per_day: Option<Penalty>,
    /// The most that lateness costs.
    cap: Option<Penalty>,
    /// Where the platform says only that work is late. One day's penalty, if not given.
    flat: Option<Penalty>,
    /// Work that is no later than this costs nothing.
    #[schemars(range(max = 1_000_000))]
    grace_minutes: Option<u32>,
    /// For a student's id, their own due time.
    extensions: IndexMap<String, String>,
}

pub struct Course {
    pub title: Text,
    /// That of its file.
    pub folder: PathBuf,
    pub roster: Option<PathBuf>,
    pub late_days: u32,
    pub homeworks: Vec<Homework>,
}

pub struct Homework {
    pub key: String,
    pub due: Option<String>,
    /// One, or those of a folder of assignments. An error here stops no other homework.
    pub exercises: Result<Vec<Exercise>>,
    /// The homework's own keys, and then the course's.
    policies: [Policy; 2],
}

#[derive(Clone)]
pub struct Exercise {
    /// Where it lies in a student's repository: the homework's key, and in a folder of assignments its own name.
    pub folder: String,
    /// As `--assignment` takes it.
    pub assignment: String,
}

impl Course {
    /// The course's file, if `name` is that or its folder, and no assignment.
    pub fn named(name: &str) -> Option<PathBuf> {
        let path = Some(Path::new(name)).filter(|_| !is_built_in(name))?;
        let file = if path.is_dir() { path.join(COURSE_FILE) } else { path.to_owned() };
        let text = readable(&fs::read(&file).ok().filter(|_| !path.join(MAIN_FILE).exists())?);
        let has_homework = lazy_regex::regex_is_match!(r"(?m)^[\s\[]*homework\s*[.\]=]", &text);
        let has_rules =
            lazy_regex::regex_is_match!(r"(?m)^[\s\[]*(?:rule|extends)\s*[.\]=]", &text);
        (has_homework || (file.ends_with(COURSE_FILE) && !has_rules)).then_some(file)
    }

    pub fn load(file: &Path) -> Result<Self> {
        let folder =
            file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let exercises = |(key, entry): (&String, &Entry)| exercises_of(key, entry, folder);
        let problems = |written: &CourseFile| {
            let (mut problems, lone) = (written.problems(folder), written.homework.iter());
            let at =
                |key: &String| vec!["homework".to_owned(), key.clone(), "assignment".to_owned()];
            problems.lesser =
                lone.filter_map(|it| Some((at(it.0), exercises(it).err()?))).collect();
            problems
        };
        let (written, mut lesser) = read_checked_with::<CourseFile>(&[file.to_owned()], problems)?;
        lesser.reverse();
        let homework = |(key, entry): (&String, &Entry)| {
            let mut own = entry.late.clone();
            own.extensions.extend(entry.extensions.clone());
            Homework {
                key: key.clone(),
                due: entry.due.clone(),
                exercises: exercises((key, entry))
                    .map_err(|why| lesser.pop().unwrap_or(Error::usage(why))),
                policies: [own, written.late.clone()],
            }
        };
        Ok(Self {
            homeworks: written.homework.iter().map(homework).collect(),
            roster: written.roster.as_ref().map(|name| folder.join(name)),
            title: written.title,
            folder: folder.to_owned(),
            late_days: written.late_days,
        })
    }

    /// A faulty homework stands as its error, under its key.
    pub fn exercises(
        &self,
    ) -> impl Iterator<Item = (&str, std::result::Result<&Exercise, &Error>)> {
        self.homeworks.iter().flat_map(|homework| match &homework.exercises {
            Ok(all) => all.iter().map(|it| (it.folder.as_str(), Ok(it))).collect(),
            Err(error) => vec![(homework.key.as_str(), Err(error))],
        })
    }
}

impl Homework {
    /// Its own keys win over its assignment's, and those over the course's. `None` with no due time.
    pub fn late(&self, of_its_assignment: Option<&Late>) -> Option<Late> {
        let ([own, usual], between) =
            (self.policies.clone(), of_its_assignment.cloned().unwrap_or_default());
        let penalties =
            own.penalties().or_penalties_of(&between).or_penalties_of(&usual.penalties());
        let grace = Some(between.grace_minutes).filter(|minutes| *minutes > 0);
        Some(Late {
            due: self.due.clone().or(of_its_assignment.map(|it| it.due.clone()))?,
            grace_minutes: own.grace_minutes.or(grace).or(usual.grace_minutes).unwrap_or(0),
            extensions: between.extensions.into_iter().chain(own.extensions).collect(),
            ..penalties
        })
    }
}

impl Policy {
    fn penalties(&self) -> Late {
        let Self { per_day, cap, flat, .. } = self.clone();
        Late { per_day, cap, flat, ..Late::default() }
    }
}

impl CourseFile {
    fn problems(&self, folder: &Path) -> Problems {
        let mut problems = Problems::default();
        let mut add = |keys: &[&str], text: &str| {
            problems
                .stopping
                .push((keys.iter().map(|key| (*key).to_owned()).collect(), text.to_owned()));
        };
        if self.homework.is_empty() {
            add(&[], "a course needs at least one [homework.NAME]");
        }
        if self.roster.as_ref().is_some_and(|name| !folder.join(name).is_file()) {
            add(&["roster"], "there is no such file beside this one");
        }
        if !self.late.extensions.is_empty() {
            add(
                &["late", "extensions"],
                "an extension is for one homework: write it under [homework.NAME.extensions]",
            );
        }
        let policies =
            self.homework.iter().map(|(key, it)| (vec!["homework", key, "late"], &it.late));
        for (path, policy) in policies.chain([(vec!["late"], &self.late)]) {
            for key in policy.penalties().bad_penalties() {
                add(&[&path[..], &[key]].concat(), Late::BAD_PENALTY);
            }
        }
        for (index, (key, entry)) in self.homework.iter().enumerate() {
            let is_taken = |other: &&String| other.eq_ignore_ascii_case(key);
            if !stays_within(key) || key.starts_with('.') {
                add(&["homework", key], "a homework's key is the name of its folder");
            } else if RESERVED.contains(&key.as_str()) {
                add(
                    &["homework", key],
                    "the term's table has a column of this name; give the folder another",
                );
            } else if self.homework.keys().take(index).any(|it| {
                is_taken(&it) || Path::new(key).starts_with(it) || Path::new(it).starts_with(key)
            }) {
                add(
                    &["homework", key],
                    "another homework has this folder, or one around it or within it",
                );
            }
            let extensions = [
                (&entry.extensions, vec!["extensions"]),
                (&entry.late.extensions, vec!["late", "extensions"]),
            ];
            let times = extensions.into_iter().flat_map(|(all, path)| {
                all.iter().map(move |(id, it)| ([&path[..], &[id]].concat(), it))
            });
            for (path, _) in times
                .chain(entry.due.iter().map(|due| (vec!["due"], due)))
                .filter(|it| due_time(it.1).is_none())
            {
                add(&[&["homework", key], &path[..]].concat(), Late::BAD_TIME);
            }
        }
        problems
    }
}

fn exercises_of(
    key: &str,
    entry: &Entry,
    beside: &Path,
) -> std::result::Result<Vec<Exercise>, String> {
    let exercise = |folder: String, path: &Path| {
        let path = path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned();
        // A folder may be named as a built-in assignment is.
        let assignment = if is_built_in(&path) { format!("./{path}") } else { path };
        Exercise { folder, assignment }
    };
    let (name, is_an_assignment) = (entry.assignment.as_deref().unwrap_or(key), |path: &Path| {
        path.join(MAIN_FILE).is_file()
            || (path.is_file() && path.extension().is_some_and(|it| it == "toml"))
    });
    let path = beside.join(name);
    if is_built_in(name) && (entry.assignment.is_some() || !is_an_assignment(&path)) {
        return Ok(vec![Exercise { folder: key.to_owned(), assignment: name.to_owned() }]);
    }
    if is_an_assignment(&path) {
        return Ok(vec![exercise(key.to_owned(), &path)]);
    }
    let inside = fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path());
    let mut all: Vec<(String, PathBuf)> = inside
        .filter(|path| is_an_assignment(path))
        .map(|path| {
            (
                readable_name(
                    if path.is_file() { path.file_stem() } else { path.file_name() }
                        .unwrap_or_default(),
                ),
                path,
            )
        })
        .filter(|(name, _)| !name.starts_with('.'))
        .collect();
    // So that 2 comes before 10.
    all.sort_by_cached_key(|(name, _)| {
        lazy_regex::regex_replace_all!("[0-9]+", name, |it: &str| format!("{it:0>9}")).into_owned()
    });
    if all.is_empty() {
        return Err(format!(
            "`{name}` is no built-in assignment, and no assignment or folder of them beside this file"
        ));
    }
    Ok(all.into_iter().map(|(name, path)| exercise(format!("{key}/{name}"), &path)).collect())
}
