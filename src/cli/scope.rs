//! What a student's command is about: the assignment or the course that was named or is found, and
//! the folders that belong to it.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::DEFAULT_ASSIGNMENT;
use super::output;
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, text, tr};
use crate::course::{self, Course, Nearest, Position};

#[derive(Args, Default)]
pub struct Sought {
    /// A built-in assignment (see `homeplate list`), a .toml file, a folder that holds assignment.toml, or a
    /// course [default: the nearest assignment.toml or course.toml, or else baseball]
    #[arg(short, long, value_name = "NAME|DIR")]
    pub assignment: Option<String>,
}

/// One submission, and what it is checked against.
pub struct One {
    pub assignment: String,
    pub path: Option<PathBuf>,
    /// The assignment was not named, so it may be the student's own.
    pub is_found: bool,
}

pub enum Scope {
    /// With the file that was found for it.
    One(One, Option<PathBuf>),
    Homeworks(Homeworks),
}

/// The homeworks of a course that lie in one folder.
pub struct Homeworks {
    pub course: Course,
    pub place: Position,
    pub found: Option<PathBuf>,
}

impl Sought {
    pub fn scope(&self, path: Option<&Path>) -> Result<Scope> {
        let from = path.unwrap_or(Path::new("."));
        let one = |assignment: String, is_found| One {
            assignment,
            path: path.map(Path::to_owned),
            is_found,
        };
        let (file, found) = match (
            &self.assignment,
            self.assignment.is_none().then(|| course::find(from)).flatten(),
        ) {
            (Some(name), _) if let Some(file) = Course::named(name) => (file, None),
            (_, Some(Nearest::Course(file))) => (file.clone(), Some(file)),
            (_, Some(Nearest::Assignment(file))) => {
                return Ok(Scope::One(
                    one(nearby(&file).to_string_lossy().into_owned(), true),
                    Some(file),
                ));
            }
            (name, None) => {
                return Ok(Scope::One(
                    one(name.as_deref().unwrap_or(DEFAULT_ASSIGNMENT).to_owned(), false),
                    None,
                ));
            }
        };
        std::fs::metadata(from)
            .map_err(|error| Error::usage(format!("could not read {}: {error}", from.display())))?;
        let course = Course::load(&nearby(&file))?;
        let place = Position::of(from, &course);
        let own = course.exercises().find(|(folder, _)| place.within.starts_with(folder));
        if let Some((folder, exercise)) = own {
            let path =
                if from.is_file() { from.to_owned() } else { nearby(&place.root.join(folder)) };
            let path = Some(path).filter(|it| it != Path::new("."));
            let one = One {
                assignment: exercise.map_err(Error::clone)?.assignment.clone(),
                path,
                is_found: found.is_some(),
            };
            return Ok(Scope::One(one, found));
        }
        if from.is_file() {
            let (file, keys) = (
                from.display(),
                course.homeworks.iter().map(|it| &*it.key).collect::<Vec<_>>().join(", "),
            );
            return Err(Error::Usage(text!(
                "{file} lies in no homework's folder. The course has these: {keys}",
                "{file} 파일은 어느 과제 폴더에도 들어 있지 않습니다. 과제 폴더: {keys}"
            )));
        }
        Ok(Scope::Homeworks(Homeworks { course, place, found }))
    }

    /// The words that lead a command to the same assignment.
    pub fn rerun(&self, path: Option<&Path>) -> Vec<String> {
        let is_needed = |name: &&String| {
            *name != DEFAULT_ASSIGNMENT || course::find(path.unwrap_or(Path::new("."))).is_some()
        };
        self.assignment
            .iter()
            .filter(is_needed)
            .flat_map(|name| ["--assignment".to_owned(), name.clone()])
            .collect()
    }
}

impl Scope {
    pub fn announce(&self, lang: Lang) {
        let (Self::One(_, found) | Self::Homeworks(Homeworks { found, .. })) = self;
        if let Some(file) = found.as_deref().map(nearby) {
            let file = file.display();
            output::tell(&tr!(lang, "Using {file}", "{file} 파일을 사용합니다"));
        }
    }

    pub fn submissions(self) -> Vec<One> {
        match self {
            Self::One(one, _) => vec![one],
            Self::Homeworks(term) => term.begun().filter_map(|(_, one)| one.ok()).collect(),
        }
    }
}

impl Homeworks {
    /// In a folder that belongs to no homework, all of them.
    pub fn meant(&self) -> impl Iterator<Item = (&str, Result<One>)> {
        let within = &self.place.within;
        let is_around_some =
            self.course.exercises().any(|(folder, _)| Path::new(folder).starts_with(within));
        let meant = self
            .course
            .exercises()
            .filter(move |(folder, _)| !is_around_some || Path::new(folder).starts_with(within));
        let (root, is_found) = (nearby(&self.place.root), self.found.is_some());
        meant.map(move |(folder, exercise)| {
            let path = Some(root.strip_prefix(".").unwrap_or(&root).join(folder));
            (
                folder,
                exercise
                    .map(|it| One { assignment: it.assignment.clone(), path, is_found })
                    .map_err(Error::clone),
            )
        })
    }

    pub fn begun(&self) -> impl Iterator<Item = (&str, Result<One>)> {
        self.meant().filter(|(folder, _)| self.place.has_begun(folder))
    }
}

/// As a person in the current folder would write it.
pub fn nearby(path: &Path) -> PathBuf {
    let here = dunce::canonicalize(".").unwrap_or_default();
    let way = here.ancestors().take(4).enumerate().find_map(|(up, shared)| {
        Some(PathBuf::from_iter(vec![".."; up]).join(path.strip_prefix(shared).ok()?))
    });
    let way = way.filter(|_| path.is_absolute()).unwrap_or(path.to_owned());
    if way.as_os_str().is_empty() { ".".into() } else { way.components().collect() }
}
