//! Writes a results folder. Each file appears whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::earlier::RESULTS_FILE;
use super::settle::Settled;
use super::{Earlier, Sheets, changes, copies, grades_csv, hand_back, store};
use crate::base::disk::{self, Fingerprint};
use crate::base::error::{Context, Result};
use crate::report::{self, ClassResults, standing};

const FEEDBACK: &str = "feedback";
const GRADEBOOK: &str = "gradebook.csv";
const CHANGES: &str = "changes.csv";
const HAND_BACK: &str = "feedback.zip";

/// Returns what the instructor should know.
pub fn publish(
    results: &mut ClassResults,
    out: &Path,
    sheets: &Sheets,
    earlier: &Earlier,
) -> Result<Vec<String>> {
    let Settled { gradebook, mut warnings } = sheets.settle(results, earlier)?;
    let feedback_zip = hand_back::feedback_zip(results, &mut warnings)?;
    // They go first, so that not even a kill leaves them beside newer grades.
    for name in [GRADEBOOK, CHANGES, HAND_BACK].into_iter().filter(|name| out.join(name).is_file())
    {
        let aside = out.join(store::FOLDER).join(format!("earlier-{name}"));
        fs::create_dir_all(out.join(store::FOLDER))
            .and_then(|()| fs::rename(out.join(name), &aside))
            .writing(&aside)?;
        if name == GRADEBOOK && gradebook.is_none() {
            warnings.push(format!("{GRADEBOOK} held earlier grades, and was moved to {}; --gradebook writes a new one", aside.display()));
        }
    }
    remove_what_was_written(earlier, out);
    disk::remove_drafts(&out.join(FEEDBACK));
    let mut taken = HashSet::new();
    for graded in &mut results.submissions {
        graded.feedback = format!("{FEEDBACK}/{}.html", page_name(&graded.id, &mut taken));
        disk::write_atomically(
            &out.join(&graded.feedback),
            standing::feedback_page(graded)?.as_bytes(),
        )?;
        for (name, text) in &graded.sources {
            if let Some(place) =
                copies::place(graded.report.language.as_deref(), &graded.feedback, name)
            {
                disk::write_atomically(&out.join(place), text.as_bytes())?;
            }
        }
    }
    disk::write_atomically_with(&out.join("grades.csv"), |file| grades_csv::write(results, file))?;
    report::class_page(results, &out.join("index.html"))?;
    for (name, bytes) in [(GRADEBOOK, gradebook), (HAND_BACK, feedback_zip)] {
        bytes.map_or(Ok(()), |bytes| disk::write_atomically(&out.join(name), &bytes))?;
    }
    if !results.changes.is_empty() {
        disk::write_atomically_with(&out.join(CHANGES), |file| {
            changes::write(&results.changes, file)
        })?;
    }
    // It goes last, since the next run takes its changes from it.
    disk::write_atomically_with(&out.join(RESULTS_FILE), |file| {
        Ok(serde_json::to_writer_pretty(file, results)?)
    })?;
    Ok(warnings)
}

/// Only students' files that an earlier run wrote are ever removed, never one of the instructor's.
fn remove_what_was_written(earlier: &Earlier, out: &Path) {
    for before in earlier.submissions.values() {
        let page =
            Path::new(&before.feedback).file_name().map(|page| Path::new(FEEDBACK).join(page));
        let sources = before
            .sources
            .keys()
            .filter_map(|name| copies::place(before.language.as_deref(), &before.feedback, name));
        for file in sources.map(Into::into).chain(page) {
            let _ = fs::remove_file(out.join(&file));
            let folders =
                file.ancestors().skip(1).filter(|folder| folder.starts_with(copies::FOLDER));
            folders.for_each(|folder| _ = fs::remove_dir(out.join(folder)));
        }
    }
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
