//! Joins the results of shards into those of the whole class.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::earlier::RESULTS_FILE;
use super::memory::Memory;
use crate::base::error::{Context, Error, Result};
use crate::class::marks::Ledger;
use crate::class::marks::intake::{self, Offer};
use crate::report::{ClassResults, RESULT_FORMAT, Shard};

/// What a shard brings along beside its results.
pub struct ShardFolder {
    pub(super) folder: PathBuf,
    pub(super) memory: Memory,
    /// Of its own students. An empty slot is a mark that was taken back.
    pub(super) marks: Offer,
    /// Of students that it did not grade.
    pub(super) other_marks: Offer,
}

impl ShardFolder {
    fn beside(path: &Path, results: &ClassResults) -> Result<Self> {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let mut ledger = Ledger::read(folder, &results.assignment)?;
        intake::adopt(&mut ledger, intake::offer_in(results));
        let own: HashSet<&String> = results.submissions.iter().map(|graded| &graded.id).collect();
        let all = ledger
            .latest()
            .map(|now| ((now.edit.id.clone(), now.edit.slot.clone()), now.edit.marks.clone()));
        let (marks, other_marks) = all.partition(|((id, _), _)| own.contains(id));
        let memory = Memory::read(folder)?.filter(|memory| memory.assignment == results.assignment);
        Ok(Self {
            folder: folder.to_owned(),
            memory: memory.unwrap_or_default(),
            marks,
            other_marks,
        })
    }
}

pub fn merge(folders: &[PathBuf]) -> Result<(ClassResults, Vec<ShardFolder>)> {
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
    let brought =
        parts.iter().map(|(path, part)| ShardFolder::beside(path, part)).collect::<Result<_>>()?;
    let mut parts = parts.into_iter().map(|(_, part)| part);
    let mut whole = parts.next().ok_or_else(|| Error::usage("there is nothing to merge"))?;
    whole.submissions.extend(parts.flat_map(|part| part.submissions));
    whole.submissions.sort_by(|a, b| a.id.cmp(&b.id));
    whole.shard = None;
    Ok((whole, brought))
}

pub fn read(folder: &Path) -> Result<ClassResults> {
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
