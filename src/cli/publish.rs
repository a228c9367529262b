//! `homeplate publish`: writes the copy of an assignment that students may have.

use std::path::PathBuf;

use clap::Args;

use super::new_files::NewFiles;
use super::options::PlayOptions;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::authoring::{Audience, copy_for};
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::course::{self, Course};

/// Write the students' copy of an assignment: no hidden tests, no model, no solutions
#[derive(Args)]
#[command(after_help = "Example:\n  homeplate publish my-lab --out handout")]
pub struct Arguments {
    /// The assignment's folder or file, or a course
    assignment: String,
    /// A new or empty folder for the copy. For a course, also one that it was published to before
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// For one reader, with the model's answers at the default seed.
pub fn copy(audience: Audience, assignment: &Assignment) -> Result<Vec<(String, Vec<u8>)>> {
    copy_for(audience, assignment, &PlayOptions::default().grader(assignment, Lang::En, 1)?)
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    if let Some(file) = Course::named(&arguments.assignment) {
        let course = Course::load(&file)?;
        course::update(
            &arguments.out,
            &course::copy_of(&course, Audience::Student, &|it| copy(Audience::Student, it))?,
        )?;
        let (out, keys) = (
            arguments.out.display(),
            course.homeworks.iter().map(|it| &*it.key).collect::<Vec<_>>().join(", "),
        );
        return output::print(&format!(
            "Wrote course.toml and .homeplate/ in {out}, with no model, roster, extension or hidden test.\nCommit both. Students make a folder for each homework ({keys}), and run: homeplate check\n"
        ));
    }
    let (assignment, out) =
        (Assignment::load(&arguments.assignment, None)?, arguments.out.display());
    let mut entries = std::fs::read_dir(&arguments.out).into_iter().flatten().flatten();
    // An older copy's tests would be read along with the new ones, and may have been hidden since.
    if entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "toml")) {
        return Err(Error::usage(format!(
            "{out} already holds TOML files; remove them, or give another folder. Nothing was written"
        )));
    }

    let mut files = NewFiles::default();
    for (name, contents) in copy(Audience::Student, &assignment)? {
        files.add(&name, contents);
    }
    files.write(&arguments.out)?;
    let needs_wrong_solutions = |id: &str| {
        let mut own = assignment.tests.iter().filter(|test| test.rule == id).peekable();
        own.peek().is_some() && own.all(|test| !test.catches.is_empty())
    };
    let hidden: Vec<&str> = assignment
        .rules
        .iter()
        .filter(|(id, rule)| rule.hidden || needs_wrong_solutions(id))
        .map(|(id, _)| id.as_str())
        .collect();
    let left_out = if hidden.is_empty() {
        "No rule is hidden".to_owned()
    } else {
        format!("Hidden, and left out: {}", hidden.join(", "))
    };
    output::print(&format!("\n{left_out}\nStudents run: homeplate check --assignment {out}\n"))
}
