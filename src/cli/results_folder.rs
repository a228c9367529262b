//! What `grade` and `merge` share: the options for a results folder.

use std::path::PathBuf;

use clap::Args;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::class::{Folder, Inputs, ShardFolder, SheetKind, Store, Term};
use crate::report::class::summary;
use crate::report::{ClassResults, one_line};

#[derive(Args)]
pub struct ResultsFolder {
    /// The folder for results.json, grades.csv, index.html and the feedback pages
    #[arg(short, long, value_name = "DIR")]
    pub out: PathBuf,
    /// A CSV file or workbook of the class: adds names, and shows who handed in nothing and who is not listed
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A gradebook exported from Canvas, Moodle or Brightspace; a filled copy is written to gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column [default: the one named like the assignment]
    #[arg(long, value_name = "HEADING", requires = "gradebook")]
    column: Option<String>,
    /// Convert scores to the maximum that the gradebook states
    #[arg(long, requires = "gradebook")]
    scale: bool,
    /// Your own marks: a CSV with the columns id, rule, points and comment
    #[arg(long, value_name = "FILE")]
    marks: Option<PathBuf>,
    /// Do without the sheet that the results folder remembers, and without its times of hand-in
    #[arg(long, value_enum, value_name = "SHEET")]
    forget: Vec<SheetKind>,
}

impl ResultsFolder {
    pub fn given(&self) -> Inputs {
        Inputs {
            roster: self.roster.clone(),
            gradebook: self.gradebook.clone(),
            column: self.column.clone(),
            scale: self.scale,
            marks: self.marks.clone(),
            forget: self.forget.clone(),
            ..Inputs::default()
        }
    }

    pub fn open(
        &self,
        assignment: &str,
        titles: Vec<String>,
        parts: Vec<ShardFolder>,
    ) -> Result<Folder> {
        // Without the course, its due times and late days would be lost.
        if Term::is_in(&self.out) || Term::around(&self.out).is_some() {
            return Err(Error::usage(format!(
                "{} holds results of a term; give its course.toml as the assignment, or another --out",
                self.out.display()
            )));
        }
        let given = Inputs { titles, ..self.given() };
        let folder = Folder::open(&self.out, assignment, &given, parts)?;
        if !folder.recalled.is_empty() {
            output::tell(&format!("As before, with {}.", folder.recalled.join(" and ")));
        }
        Ok(folder)
    }

    pub fn publish(
        &self,
        folder: Folder,
        mut results: ClassResults,
        store: &Store,
    ) -> Result<Exit> {
        let mut warnings = folder.publish(&mut results, store)?;
        warnings.extend(summary::warnings(&results));
        for warning in summary::first_of(warnings) {
            output::tell(&format!("warning: {}", one_line(&warning)));
        }
        let summary = summary::summary(&results);
        let (page, out) = (self.out.join("index.html"), self.out.display());
        output::print(&format!(
            "{summary}Open {}\nTo give marks, run: homeplate review {}\n",
            page.display(),
            for_any_shell(&out.to_string())
        ))?;
        Ok(faults_of(&results))
    }
}

/// Names those on whom the grader failed.
pub fn faults_of(results: &ClassResults) -> Exit {
    let without_a_grade = results.submissions.iter().filter(|graded| graded.grade().is_none());
    let faults: Vec<String> = without_a_grade
        .filter_map(|graded| Some(format!("- {}: {}", graded.id, graded.error.as_ref()?)))
        .collect();
    if faults.is_empty() {
        return Exit::Fine;
    }
    output::tell(&format!(
        "error: the grader failed on these, so they have no grade. Mend the cause and run `grade` again.\n{}",
        faults.join("\n")
    ));
    Exit::Machine
}

/// Double quotes serve in every system's shell.
pub fn for_any_shell(path: &str) -> String {
    if path.contains(' ') { format!("\"{path}\"") } else { path.to_owned() }
}
