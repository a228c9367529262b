//! What `grade` and `merge` share: the options for a results folder.

use std::path::PathBuf;

use clap::Args;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::class::{self, Earlier, Gradebook, Marks, Roster, Sheets};
use crate::report::{self, ClassResults, one_line};

#[derive(Args)]
pub struct ResultsFolder {
    /// The folder for results.json, grades.csv, index.html and the feedback pages
    #[arg(short, long, value_name = "DIR")]
    pub out: PathBuf,
    /// A CSV of the class: adds names, and shows who handed in nothing and who is not listed
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// A gradebook exported from Canvas or Moodle; a filled copy is written to gradebook.csv
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column [default: the one named like the assignment]
    #[arg(long, value_name = "HEADING", requires = "gradebook")]
    column: Option<String>,
    /// Convert scores to the maximum that the gradebook states
    #[arg(long, requires = "gradebook")]
    scale: bool,
    /// Your own marks: a CSV with the columns id, rule, points and comment, as the class page saves it
    #[arg(long, value_name = "FILE")]
    marks: Option<PathBuf>,
}

impl ResultsFolder {
    pub fn own_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.out].into_iter().chain(&self.roster).chain(&self.gradebook).chain(&self.marks)
    }

    pub fn read_earlier(&self, assignment: &str) -> Result<Earlier> {
        let earlier = Earlier::read(&self.out)?;
        // It is what a forgotten `--assignment` looks like.
        if !earlier.submissions.is_empty() && earlier.assignment != assignment {
            let (out, other) = (self.out.display(), one_line(&earlier.assignment));
            if earlier.submissions.values().any(|one| !one.marks.is_empty()) && self.marks.is_none()
            {
                return Err(Error::usage(format!(
                    "{out} holds results of `{other}` with your marks, and this is `{assignment}`; give that assignment, or another --out"
                )));
            }
            output::tell(&format!(
                "warning: {out} holds results of `{other}`, which will be replaced by those of `{assignment}`"
            ));
        }
        Ok(earlier)
    }

    /// They are read before any grading, so that a mistake in them costs no time.
    pub fn read_sheets(&self, assignment: &str) -> Result<Sheets> {
        let gradebook =
            |path: &PathBuf| Gradebook::read(path, self.column.as_deref(), assignment, self.scale);
        Ok(Sheets {
            roster: self.roster.as_deref().map(Roster::read).transpose()?,
            gradebook: self.gradebook.as_ref().map(gradebook).transpose()?,
            marks: self.marks.as_deref().map(Marks::read).transpose()?,
        })
    }

    pub fn publish(
        &self,
        mut results: ClassResults,
        sheets: &Sheets,
        earlier: &Earlier,
    ) -> Result<Exit> {
        let mut warnings = class::publish(&mut results, &self.out, sheets, earlier)?;
        warnings.extend(report::class_summary::warnings(&results));
        for warning in report::class_summary::first_of(warnings) {
            output::tell(&format!("warning: {}", one_line(&warning)));
        }
        let summary = report::class_summary::summary(&results);
        output::print(&format!("{summary}Open {}\n", self.out.join("index.html").display()))?;
        let without_a_grade = results.submissions.iter().filter(|graded| graded.grade().is_none());
        let faults: Vec<String> = without_a_grade
            .filter_map(|graded| Some(format!("- {}: {}", graded.id, graded.error.as_ref()?)))
            .collect();
        if faults.is_empty() {
            return Ok(Exit::Fine);
        }
        output::tell(&format!(
            "error: the grader failed on these, so they have no grade. Mend the cause and run `grade` again.\n{}",
            faults.join("\n")
        ));
        Ok(Exit::Machine)
    }
}
