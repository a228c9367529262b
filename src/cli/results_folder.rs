//! What `grade` and `merge` share: the options for a results folder, and the closing summary.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use clap::Args;
use serde::Deserialize;

use super::{Exit, output};
use crate::class::{self, Gradebook, RESULTS_FILE, Roster};
use crate::error::Result;
use crate::report::{ClassResults, Graded, one_line};

const MOST_NAMED: usize = 20;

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
}

/// Read before any grading, so that a mistake in them costs no time.
pub struct Sheets(Option<Roster>, Option<Gradebook>);

impl ResultsFolder {
    pub fn own_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.out].into_iter().chain(&self.roster).chain(&self.gradebook)
    }

    /// It is what a forgotten `--assignment` looks like.
    pub fn warn_if_it_holds_another(&self, assignment: &str) {
        #[derive(Deserialize)]
        struct Earlier {
            assignment: String,
        }
        let file = File::open(self.out.join(RESULTS_FILE)).map(BufReader::new);
        let earlier: Option<Earlier> =
            file.ok().and_then(|file| serde_json::from_reader(file).ok());
        if let Some(earlier) = earlier.filter(|earlier| earlier.assignment != assignment) {
            output::tell(&format!(
                "warning: {} holds results of `{}`, which will be replaced by those of `{assignment}`",
                self.out.display(),
                one_line(&earlier.assignment)
            ));
        }
    }

    pub fn read_sheets(&self, assignment: &str) -> Result<Sheets> {
        let gradebook =
            |path: &PathBuf| Gradebook::read(path, self.column.as_deref(), assignment, self.scale);
        Ok(Sheets(
            self.roster.as_deref().map(Roster::read).transpose()?,
            self.gradebook.as_ref().map(gradebook).transpose()?,
        ))
    }

    pub fn publish(
        &self,
        mut results: ClassResults,
        Sheets(roster, gradebook): &Sheets,
    ) -> Result<Exit> {
        for warning in class::publish(&mut results, &self.out, roster.as_ref(), gradebook.as_ref())?
        {
            output::tell(&format!("warning: {}", one_line(&warning)));
        }
        let all = &results.submissions;
        let ids = |keep: fn(&Graded) -> bool| {
            all.iter()
                .filter(|graded| keep(graded))
                .map(|graded| graded.id.as_str())
                .collect::<Vec<_>>()
        };
        let groups = [
            (
                "Unclear, so a person must look",
                ids(|graded| graded.grade().is_none() && graded.error.is_none()),
            ),
            (
                "No program in an accepted language, so no points",
                ids(|graded| graded.grade().is_some() && graded.report.language.is_none()),
            ),
            ("Not on the roster", ids(|graded| graded.unlisted)),
            ("Handed in nothing", results.absent.iter().map(|absent| absent.id.as_str()).collect()),
        ];
        let mut summary = format!(
            "Submissions: {}, of which {} pass every required rule.\n",
            all.len(),
            ids(|graded| graded.report.passed).len()
        );
        for (label, ids) in groups.iter().filter(|(_, ids)| !ids.is_empty()) {
            let more = if ids.len() > MOST_NAMED { ", …" } else { "" };
            summary += &format!(
                "{label} ({}): {}{more}\n",
                ids.len(),
                ids[..ids.len().min(MOST_NAMED)].join(", ")
            );
        }
        output::print(&format!("{summary}Open {}\n", self.out.join("index.html").display()))?;
        let faults: Vec<String> = all
            .iter()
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
