//! Joins the results of shards into those of the whole class.

use std::fs;
use std::path::{Path, PathBuf};

use super::earlier::RESULTS_FILE;
use crate::base::error::{Context, Error, Result};
use crate::report::{ClassResults, RESULT_FORMAT, Shard};

pub fn merge(folders: &[PathBuf]) -> Result<ClassResults> {
    let mut parts: Vec<(&PathBuf, ClassResults)> =
        folders.iter().map(|folder| Ok((folder, read(folder)?))).collect::<Result<_>>()?;
    let shard_of = |part: &ClassResults| part.shard.unwrap_or(Shard { index: 1, count: 1 });
    parts.sort_by_key(|(_, part)| shard_of(part).index);
    let Some((first_folder, first)) = parts.first() else {
        return Err(Error::usage("there is nothing to merge"));
    };
    let count = shard_of(first).count;
    for (folder, part) in &parts {
        let differs = [
            (shard_of(part).count != count, "number of shards"),
            (part.assignment_hash != first.assignment_hash, "assignment"),
            (part.run_hash != first.run_hash, "list of submissions, overrides, options or grader"),
        ];
        if let Some((_, what)) = differs.iter().find(|(differs, _)| *differs) {
            return Err(Error::usage(format!(
                "{} does not match {}: it was graded with another {what}",
                folder.display(),
                first_folder.display()
            )));
        }
    }
    for index in 1..=count {
        match parts.iter().filter(|(_, part)| shard_of(part).index == index).count() {
            1 => {}
            0 => return Err(Error::usage(format!("shard {index}/{count} is missing"))),
            _ => {
                return Err(Error::usage(format!("shard {index}/{count} is given more than once")));
            }
        }
    }
    let mut parts = parts.into_iter().map(|(_, part)| part);
    let mut whole = parts.next().ok_or_else(|| Error::usage("there is nothing to merge"))?;
    whole.submissions.extend(parts.flat_map(|part| part.submissions));
    whole.submissions.sort_by(|a, b| a.id.cmp(&b.id));
    whole.shard = None;
    Ok(whole)
}

fn read(folder: &Path) -> Result<ClassResults> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }
    let path = if folder.is_dir() { folder.join(RESULTS_FILE) } else { folder.to_owned() };
    let bytes = fs::read(&path).reading_given(&path)?;
    let Versioned { format } = serde_json::from_slice(&bytes).reading_given(&path)?;
    if format > RESULT_FORMAT {
        return Err(Error::usage(format!(
            "{} is in format {format}, and this homeplate reads up to {RESULT_FORMAT}; upgrade homeplate",
            path.display()
        )));
    }
    let mut results: ClassResults = serde_json::from_slice(&bytes).reading_given(&path)?;
    // Results without a layout have only one name for a submission.
    for graded in results.submissions.iter_mut().filter(|_| results.layout.is_none()) {
        let is_from_a_platform = !graded.aliases.is_empty() || graded.id.parse::<u64>().is_ok();
        graded.hand_in.signed = graded.name.clone().filter(|_| is_from_a_platform);
    }
    Ok(results)
}
