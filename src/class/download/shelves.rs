//! Submissions that hold a folder for each of several assignments, as a term's repositories do.

use std::fs;
use std::path::{Path, PathBuf};

use super::archive::{self, Allowance, is_an_archive};
use super::content::{Content, Entry};
use crate::assignment::Assignment;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::class::Download;
use crate::report::{HandIn, Layout, LeftOut};
use crate::submission::{is_clutter, work_in};

const DEEPEST_WRAPPING: usize = 4;

pub struct Shelves {
    /// Each with the folder that holds its assignments' folders.
    students: Vec<(HandIn, Result<PathBuf>)>,
    layout: Layout,
    /// Their folders that bear no assignment's name, for those who lack one.
    others: Vec<Vec<String>>,

    _unpacked: Scratch,
}

impl Shelves {
    /// `folders` are all that a student may have.
    pub fn open(download: &Download, folders: &[&str]) -> Result<Self> {
        let (unpacked, usual) = (Scratch::new()?, Assignment::blank()?);
        let is_a_source = |name: &str| usual.toolchains.values().any(|it| it.is_for(name));
        let has_a_program =
            |path: &Path| work_in(path).any(|name| is_a_source(&name) || is_an_archive(&name));
        let root = |(index, entry): (usize, &Entry)| {
            let root = root_of(
                download,
                entry,
                &unpacked.path().join(index.to_string()),
                folders,
                &has_a_program,
            );
            (entry.hand_in.clone(), root)
        };
        let students: Vec<_> = download.entries.iter().enumerate().map(root).collect();
        let is_known = |name: &str| {
            folders.iter().any(|it| it.split('/').next().is_some_and(|top| is_alike(top, name)))
        };
        let others = |(_, root): &(HandIn, Result<PathBuf>)| {
            let all = root.iter().flat_map(|root| items_of(root));
            all.filter(|(name, path)| !is_known(name) && has_a_program(path))
                .map(|(name, _)| name)
                .collect()
        };
        let others = students.iter().map(others).collect();
        Ok(Self { students, layout: download.layout, others, _unpacked: unpacked })
    }

    pub fn has_work_in(&self, folder: &str) -> bool {
        self.students.iter().any(|(_, root)| work_of(root, folder).is_some())
    }

    /// A download for each folder. All have the same students: those who have work in any of them.
    pub fn downloads(&self, folders: &[&str]) -> Vec<Download> {
        let mut all: Vec<Download> = folders.iter().map(|_| Download::empty(self.layout)).collect();
        for ((hand_in, root), others) in self.students.iter().zip(&self.others) {
            let entry = |folder: &&str| {
                let work = work_of(root, folder);
                Entry {
                    pieces: Vec::from_iter(work.map(|path| (String::new(), Content::Disk(path)))),
                    trouble: root.as_ref().err().cloned(),
                    ..Entry::of(hand_in.clone())
                }
            };
            let entries: Vec<Entry> = folders.iter().map(entry).collect();
            let has_some = entries.iter().any(|it| !it.pieces.is_empty() || it.trouble.is_some());
            for ((download, entry), folder) in all.iter_mut().zip(entries).zip(folders) {
                let may_be_it = others.iter().filter(|_| entry.pieces.is_empty()).map(|other| {
                    let reason =
                        format!("no homework has this name, and the student has no {folder}");
                    LeftOut::new(&format!("{}/{other}", hand_in.id), &reason, true)
                });
                download.left_out.extend(may_be_it);
                download.entries.extend(has_some.then_some(entry));
            }
        }
        all
    }
}

fn work_of(root: &Result<PathBuf>, folder: &str) -> Option<PathBuf> {
    within(root.as_ref().ok()?, folder).filter(|path| work_in(path).next().is_some())
}

/// Windows and macOS take no heed of letter case, so their users do not either.
fn is_alike(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

fn items_of(folder: &Path) -> Vec<(String, PathBuf)> {
    let all = Content::Disk(folder.to_owned()).items(&[]).unwrap_or_default().into_iter();
    let on_disk = |(name, content)| match content {
        Content::Disk(path) => Some((name, path)),
        Content::Zipped(..) => None,
    };
    all.filter(|(name, _)| !name.starts_with('.') && !is_clutter(name))
        .filter_map(on_disk)
        .collect()
}

/// A link on the way is returned itself, to be refused as any link is.
fn within(root: &Path, folder: &str) -> Option<PathBuf> {
    folder.split('/').try_fold(root.to_owned(), |path, part| {
        if path.is_symlink() {
            return Some(path);
        }
        let mut alike: Vec<_> =
            items_of(&path).into_iter().filter(|(name, _)| is_alike(name, part)).collect();
        alike.sort_by_key(|(name, _)| name != part);
        alike.into_iter().map(|(_, path)| path).find(|path| path.is_dir())
    })
}

/// Unpacks archives and enters lone folders until one of `folders` appears.
fn root_of(
    download: &Download,
    entry: &Entry,
    scratch: &Path,
    folders: &[&str],
    has_a_program: &dyn Fn(&Path) -> bool,
) -> Result<PathBuf> {
    let mut allowance = Allowance::default();
    let top = match download.path_of(entry).filter(|path| path.is_dir()) {
        Some(path) => path.to_owned(),
        None => download.assemble(entry, scratch, &mut allowance).map(|()| scratch.to_owned())?,
    };
    let mut root = top.clone();
    for depth in 0..=DEEPEST_WRAPPING {
        if folders.iter().any(|folder| within(&root, folder).is_some()) {
            return Ok(root);
        }
        let inside = items_of(&root)
            .into_iter()
            .filter(|(name, path)| !path.is_symlink() && (path.is_dir() || is_an_archive(name)));
        match &inside.collect::<Vec<_>>()[..] {
            [(_, only)] if only.is_dir() => root.clone_from(only),
            [(_, only)] => {
                root = scratch.with_extension(depth.to_string());
                fs::create_dir_all(&root).writing(&root)?;
                archive::unpack_all(only, &root, &mut allowance)?;
            }
            _ => break,
        }
    }
    // Work under other names must not count as nothing.
    match has_a_program(&top) {
        true => Err(Error::usage(format!(
            "it holds none of the folders that are asked for, such as {}",
            folders.first().unwrap_or(&"")
        ))),
        false => Ok(top),
    }
}
