//! Writes a results folder. Each file appears whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Gradebook, Roster, grades_csv};
use crate::disk::{self, Fingerprint};
use crate::error::Result;
use crate::report::{self, ClassResults};

pub const RESULTS_FILE: &str = "results.json";
const FEEDBACK: &str = "feedback";

/// Returns what the instructor should know about the gradebook.
pub fn publish(
    results: &mut ClassResults,
    out: &Path,
    roster: Option<&Roster>,
    gradebook: Option<&Gradebook>,
) -> Result<Vec<String>> {
    // Rows are matched by what the download says, before the roster's names replace it.
    let filled = gradebook.map(|gradebook| gradebook.filled(results)).transpose()?;
    if let Some(roster) = roster {
        roster.apply(results);
    }
    let earlier_pages = pages_listed_in(&out.join(RESULTS_FILE));
    disk::remove_drafts(&out.join(FEEDBACK));
    let mut taken = HashSet::new();
    for graded in &mut results.submissions {
        graded.feedback = format!("{FEEDBACK}/{}.html", page_name(&graded.id, &mut taken));
        disk::write_atomically(
            &out.join(&graded.feedback),
            report::feedback_page(graded)?.as_bytes(),
        )?;
    }
    disk::write_atomically_with(&out.join(RESULTS_FILE), |file| {
        Ok(serde_json::to_writer_pretty(file, results)?)
    })?;
    disk::write_atomically_with(&out.join("grades.csv"), |file| grades_csv::write(results, file))?;
    disk::write_atomically(&out.join("index.html"), report::class_page(results)?.as_bytes())?;
    for page in earlier_pages.iter().filter(|page| !taken.contains(&page.to_lowercase())) {
        let _ = fs::remove_file(out.join(FEEDBACK).join(format!("{page}.html")));
    }
    let Some((bytes, warnings)) = filled else { return Ok(Vec::new()) };
    disk::write_atomically(&out.join("gradebook.csv"), &bytes)?;
    Ok(warnings)
}

/// Only pages that an earlier run wrote are ever removed, never a file of the instructor's.
fn pages_listed_in(results: &Path) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct Listed {
        submissions: Vec<Page>,
    }
    #[derive(serde::Deserialize)]
    struct Page {
        feedback: String,
    }
    let listed: Option<Listed> =
        fs::read(results).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let stem = |page: Page| Some(Path::new(&page.feedback).file_stem()?.to_str()?.to_owned());
    listed.into_iter().flat_map(|listed| listed.submissions).filter_map(stem).collect()
}

/// A name that every file system takes, and that no other student's page has in any letter case.
fn page_name(id: &str, taken: &mut HashSet<String>) -> String {
    let safe = |letter: char| {
        if letter.is_alphanumeric() || "-_.@".contains(letter) { letter } else { '_' }
    };
    let mut name: String = id.trim_start_matches('.').chars().take(50).map(safe).collect();
    while name.is_empty() || !taken.insert(name.to_lowercase()) {
        name = format!("{name}-{}", &Fingerprint::default().add(id).hex()[..8]);
    }
    name
}
