//! Puts the assignment's `provided/` files beside a submission, over its own files of the same name.

use crate::assignment::Assignment;
use crate::base::disk::listing::File;
use crate::base::disk::names::{extension, folder_of};
use crate::submission::entry::{Candidate, candidates};

fn is_a_source(file: &File, assignment: &Assignment) -> bool {
    let extension = extension(&file.name);
    let mut toolchains = assignment.toolchains.values();
    toolchains.any(|one| {
        one.extensions.contains(&extension) || (one.one_main && one.companions.contains(&extension))
    })
}

pub fn is_provided(file: &File, assignment: &Assignment) -> bool {
    assignment.provided.iter().any(|provided| provided.path == file.path)
}

/// Sources go into the topmost folder that holds the student's. Data goes to the top as well, as a
/// built program runs there.
pub fn add(files: &mut Vec<File>, assignment: &Assignment) {
    let sources = files.iter().filter(|file| is_a_source(file, assignment));
    let Some(base) = sources.map(|file| folder_of(&file.name)).min_by_key(|folder| folder.len())
    else {
        return;
    };
    let base = if base.is_empty() { String::new() } else { format!("{base}/") };
    for provided in &assignment.provided {
        let at_the_top = (!is_a_source(provided, assignment)).then(|| provided.name.clone());
        for name in [Some(format!("{base}{}", provided.name)), at_the_top].into_iter().flatten() {
            files.retain(|file| file.name != name);
            files.push(File { name, ..provided.clone() });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
}

/// A provided program that starts the student's code is the only candidate. Any other is none,
/// unless it is `chosen`.
pub fn candidates_among(
    files: &[File],
    assignment: &Assignment,
    chosen: Option<&str>,
) -> Vec<Candidate> {
    let is_ours = |candidate: &Candidate| is_provided(&candidate.entry, assignment);
    let starts_theirs = |candidate: &Candidate| {
        let Some(toolchain) = assignment.toolchains.get(&candidate.language) else { return false };
        let used = if toolchain.main.is_some() { files } else { &candidate.reached };
        used.iter().any(|file| !is_provided(file, assignment) && toolchain.is_for(&file.name))
    };
    let all = if assignment.provided.is_empty() {
        Vec::new()
    } else {
        candidates(files, assignment, None)
    };
    match all.into_iter().find(|candidate| is_ours(candidate) && starts_theirs(candidate)) {
        Some(main) => vec![main],
        None => {
            let all = candidates(files, assignment, chosen).into_iter();
            all.filter(|one| chosen.is_some() || !is_ours(one)).collect()
        }
    }
}
