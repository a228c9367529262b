//! Canvas's file names: `<name>[_LATE]_<user>_<upload>_<file>`, where both name and file may hold
//! underscores and numbers of their own.

use std::collections::{BTreeMap, HashSet};

use lazy_regex::regex;

use super::content::{Content, Contents, Entry, Items};
use crate::class::sheets::sheet::{blurred, is_digits};

use crate::report::HandIn;

const ANONYMOUS: &str = "anon";

#[derive(Clone)]
struct Named<'a> {
    name: String,
    late: bool,
    user: &'a str,
    /// A typed answer or a link has none.
    upload: Option<&'a str>,
    file: String,
}

/// Every way in which a file's name can be parted.
fn readings(item: &str) -> Vec<Named<'_>> {
    let parts: Vec<&str> = item.split('_').collect();
    let is_late = |part: &&str| ["LATE", "late"].contains(part);
    let with_the_user_at = |at: usize| {
        let (before, user, after) = (&parts[..at], parts[at], &parts[at + 1..]);
        let name =
            before.iter().copied().filter(|part| !is_late(part)).collect::<Vec<_>>().join("_");
        let (upload, file) = match after {
            ["text.html" | "link.html"] => (None, after),
            [upload, file @ ..] if is_digits(upload) && !file.is_empty() => (Some(*upload), file),
            _ => return None,
        };
        let late = before.iter().any(is_late);
        (is_digits(user) || name == ANONYMOUS).then(|| Named {
            name,
            late,
            user,
            upload,
            file: file.join("_"),
        })
    };
    (1..parts.len()).filter_map(with_the_user_at).collect()
}

/// Of several readings, the one whose numbers are as long as those of the files that have only one.
fn names(items: &Items) -> Vec<(&String, &Content, Option<Named<'_>>)> {
    let all: Vec<_> = items.iter().map(|(item, content)| (item, content, readings(item))).collect();
    let lengths = |named: &Named| (named.user.len(), named.upload.map_or(0, str::len));
    let certain = all.iter().filter(|(.., readings)| readings.len() == 1);
    let usual: HashSet<(usize, usize)> =
        certain.map(|(.., readings)| lengths(&readings[0])).collect();
    let oddness = |named: &Named| {
        let (user, upload) = lengths(named);
        let distance =
            usual.iter().map(|usual| usual.0.abs_diff(user) + usual.1.abs_diff(upload)).min();
        // One digit more or less is usual. A group's number is shorter than any id.
        (distance.unwrap_or(0) > 1, user < 3, distance)
    };
    let mut names = Vec::new();
    for (item, content, readings) in all {
        names.push((
            item,
            content,
            readings.into_iter().filter(|_| !content.is_folder()).min_by_key(oddness),
        ));
    }
    names
}

/// `hw_1_20260001_kim.py` has Canvas's form too. But there, one name goes with every "user".
pub fn could_have_written(folder: &str, items: &Items) -> bool {
    let all: Vec<Named> = names(items).into_iter().filter_map(|(.., named)| named).collect();
    let owners: HashSet<(&str, &str)> =
        all.iter().map(|named| (named.user, &*named.name)).collect();
    let users: HashSet<&str> = owners.iter().map(|(user, _)| *user).collect();
    let names: HashSet<&str> = owners.iter().map(|(_, name)| *name).collect();
    let has_its_own_words =
        all.iter().any(|named| named.name == ANONYMOUS || named.upload.is_none());
    let are_people = match users.len() {
        1 => folder.starts_with("submissions") && all[0].user.len() > 1,
        count => 2 * names.len() > count && users.iter().any(|user| user.len() > 1),
    };
    owners.len() == users.len() && (has_its_own_words || are_people)
}

pub fn read(items: &Items) -> Contents {
    let resubmitted =
        regex!(r"-(?:[0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.[^.]+)*)$");
    let (mut by_user, mut misfits) = (BTreeMap::<&str, Vec<(Named, &Content)>>::new(), Vec::new());
    for (item, content, named) in names(items) {
        match named {
            Some(named) => by_user.entry(named.user).or_default().push((named, content)),
            None => misfits.push(item.clone()),
        }
    }
    let entry = |files: Vec<(Named, &Content)>| {
        let first = &files[0].0;
        let hand_in = HandIn {
            id: first.user.to_owned(),
            signed: Some(first.name.clone()).filter(|name| name != ANONYMOUS),
            late: files.iter().any(|(named, _)| named.late),
            upload: files
                .iter()
                .map(|(named, _)| named)
                .min_by_key(|named| !opens_as_text(named))
                .and_then(upload_name),
            ..HandIn::default()
        };
        let mut entry = Entry::of(hand_in);
        let bare = |named: &Named| resubmitted.replace(&named.file, "$1").into_owned();
        for (named, content) in &files {
            // A download holds one attempt, so `hw-1.c` and `hw-2.c` are two files.
            let is_alone =
                files.iter().filter(|(other, _)| bare(other) == bare(named)).count() == 1;
            let name = if is_alone { bare(named) } else { named.file.clone() };
            entry.add(&name, (*content).clone());
            entry.shortened.extend((name != named.file).then(|| (name, named.file.clone())));
        }
        entry
    };
    Contents { entries: by_user.into_values().map(entry).collect(), misfits, others: Vec::new() }
}

/// Canvas shows feedback under the name of the upload that it answers.
fn opens_as_text(named: &Named) -> bool {
    named.upload.is_some() && !crate::submission::may_hold_work(&named.file)
}

/// Canvas takes the first two numbers between underscores, so the name must not hold one.
fn upload_name(named: &Named) -> Option<String> {
    let name = blurred(&named.name);
    let group = if name.chars().all(|letter| letter.is_ascii_digit()) { "group" } else { "" };
    Some(format!("{group}{name}_{}_{}_feedback.txt", named.user, named.upload?))
}
