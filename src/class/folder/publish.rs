//! Writes a results folder's outputs. Each file appears whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::earlier::{Earlier, RESULTS_FILE};
use super::{changes, grades_csv, hand_back, sources, store};
use crate::base::disk::{self, Fingerprint};
use crate::base::error::{Context, Result};
use crate::class::marks::LEDGER_FILE;
use crate::report::class::feedback;
use crate::report::{self, ClassResults, Graded};

const FEEDBACK: &str = "feedback";
const GRADES: &str = "grades.csv";
const PAGE: &str = "index.html";
pub const GRADEBOOK: &str = "gradebook.csv";
const CHANGES: &str = "changes.csv";
const HAND_BACK: &str = "feedback.zip";
const FILES: [&str; 6] = [GRADEBOOK, CHANGES, HAND_BACK, GRADES, PAGE, RESULTS_FILE];

/// Every file and folder that is ours.
pub fn all_names() -> impl Iterator<Item = &'static str> {
    FILES.into_iter().chain([LEDGER_FILE, FEEDBACK, sources::FOLDER, store::FOLDER])
}

pub fn everything(
    results: &mut ClassResults,
    out: &Path,
    gradebook: Option<Vec<u8>>,
    earlier: &Earlier,
    warnings: &mut Vec<String>,
) -> Result<()> {
    // Without results to vouch for them, they may be the instructor's own.
    for name in
        FILES.into_iter().filter(|name| earlier.submissions.is_empty() && out.join(name).is_file())
    {
        let aside = keep(out, name)?;
        warnings.extend(earlier.damage.is_none().then(|| {
            format!("the {name} that lay in the results folder was moved to {}", aside.display())
        }));
    }
    // They go first, so that not even a kill leaves them beside newer grades.
    warnings.extend(put_the_gradebook_aside(out)?.filter(|_| gradebook.is_none()));
    for name in [CHANGES, HAND_BACK].into_iter().filter(|name| out.join(name).is_file()) {
        put_aside(out, name, "earlier")?;
    }
    remove_what_was_written(earlier, out);
    disk::remove_drafts(&out.join(FEEDBACK));
    let mut taken = HashSet::new();
    for graded in &mut results.submissions {
        graded.feedback = format!("{FEEDBACK}/{}.html", page_name(&graded.id, &mut taken));
        feedback(graded, out)?;
        for (name, text) in &graded.sources {
            if let Some(place) =
                sources::place(graded.report.language.as_deref(), &graded.feedback, name)
            {
                disk::write_atomically(&out.join(place), text.as_bytes())?;
            }
        }
    }
    grades(results, out, gradebook)?;
    if !results.changes.is_empty() {
        disk::write_atomically_with(&out.join(CHANGES), |file| {
            changes::write(&results.changes, file)
        })?;
    }
    wholes(results, out, warnings)
}

fn feedback_path(page: &str) -> Option<PathBuf> {
    Path::new(page).file_name().map(|page| Path::new(FEEDBACK).join(page))
}

pub fn feedback(graded: &Graded, out: &Path) -> Result<()> {
    feedback_path(&graded.feedback).map_or(Ok(()), |page| {
        disk::write_atomically(&out.join(page), feedback::feedback_page(graded)?.as_bytes())
    })
}

pub fn grades(results: &ClassResults, out: &Path, gradebook: Option<Vec<u8>>) -> Result<()> {
    disk::write_atomically_with(&out.join(GRADES), |file| grades_csv::write(results, file))?;
    gradebook.map_or(Ok(()), |bytes| disk::write_atomically(&out.join(GRADEBOOK), &bytes))
}

/// The files that hold every student's details, and so take longest.
pub fn wholes(results: &ClassResults, out: &Path, warnings: &mut Vec<String>) -> Result<()> {
    if let Some(bytes) = hand_back::feedback_zip(results, warnings)? {
        disk::write_atomically(&out.join(HAND_BACK), &bytes)?;
    }
    report::class::page::write(results, &out.join(PAGE))?;
    // It goes last, since the next run takes its changes from it.
    disk::write_atomically_with(&out.join(RESULTS_FILE), |file| {
        Ok(serde_json::to_writer_pretty(file, results)?)
    })
}

/// Returns what to say if no new one takes its place.
pub fn put_the_gradebook_aside(out: &Path) -> Result<Option<String>> {
    let aside = out.join(GRADEBOOK).is_file().then(|| put_aside(out, GRADEBOOK, "earlier"));
    Ok(aside.transpose()?.map(|aside| {
        format!("{GRADEBOOK} held earlier grades, and was moved to {}; `grade --gradebook` writes a new one", aside.display())
    }))
}

/// Moves aside those sheets that somebody has changed since these results were written.
pub fn keep_what_was_edited(
    results: &ClassResults,
    out: &Path,
    gradebook: Option<Vec<u8>>,
) -> Result<Vec<String>> {
    let mut grades = Vec::new();
    grades_csv::write(results, &mut grades).doing("write the grades")?;
    let ours = [(GRADES, Some(grades)), (GRADEBOOK, gradebook)];
    let edited = ours.into_iter().filter(|(name, ours)| {
        ours.as_ref().is_some_and(|ours| fs::read(out.join(name)).is_ok_and(|found| found != *ours))
    });
    let told = |name| {
        Ok(format!(
            "{name} differed from {RESULTS_FILE}, and is written anew. The old one is {}",
            keep(out, name)?.display()
        ))
    };
    edited.map(|(name, _)| told(name)).collect()
}

/// Under a name that no other contents get.
fn keep(out: &Path, name: &str) -> Result<PathBuf> {
    let path = out.join(name);
    let hash = Fingerprint::default().add_contents(&path).reading_given(&path)?.hex();
    put_aside(out, name, &format!("found-{}", &hash[..8]))
}

fn put_aside(out: &Path, name: &str, prefix: &str) -> Result<PathBuf> {
    let aside = out.join(store::FOLDER).join(format!("{prefix}-{name}"));
    fs::rename(out.join(name), &aside).writing(&aside)?;
    Ok(aside)
}

/// Only students' files that an earlier run wrote are ever removed, never one of the instructor's.
fn remove_what_was_written(earlier: &Earlier, out: &Path) {
    for before in earlier.submissions.values() {
        let page = feedback_path(&before.feedback);
        let sources = before
            .sources
            .keys()
            .filter_map(|name| sources::place(before.language.as_deref(), &before.feedback, name));
        for file in sources.map(Into::into).chain(page) {
            let _ = fs::remove_file(out.join(&file));
            let folders =
                file.ancestors().skip(1).filter(|folder| folder.starts_with(sources::FOLDER));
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
