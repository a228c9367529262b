//! A file or a folder of a download, whether it lies on the disk or in the download's zip.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::archive::{Allowance, Archive, Member};
use crate::base::disk::encoding::{decode, readable_name};
use crate::base::disk::listing;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::report::{HandIn, LeftOut};
use crate::submission::{BOUNDS, is_clutter, is_library};

/// One student's or one group's submission.
pub struct Entry {
    pub hand_in: HandIn,
    /// Each piece, with its name inside the submission; an empty name is the submission itself.
    pub pieces: Vec<(String, Content)>,
    /// Pieces that lost a number which may be the student's own: each name now, and as it came.
    pub shortened: Vec<(String, String)>,
    /// Why its files could not be got at.
    pub trouble: Option<Error>,
}

/// A download, as one platform would have meant it.
#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Entry>,
    /// The items that the platform would not have written.
    pub misfits: Vec<String>,
    pub others: Vec<LeftOut>,
}

impl Entry {
    pub fn of(hand_in: HandIn) -> Self {
        Self { hand_in, pieces: Vec::new(), shortened: Vec::new(), trouble: None }
    }

    pub fn whole(hand_in: HandIn, content: Content) -> Self {
        let name = if content.is_folder() { String::new() } else { hand_in.id.clone() };
        Self { pieces: vec![(name, content)], ..Self::of(hand_in) }
    }

    /// The name is the student's own, and `..` must not become a path.
    pub fn add(&mut self, name: &str, content: Content) {
        let is_the_whole = name.is_empty() && content.is_folder();
        let mut name =
            if name.trim_matches('.').is_empty() && !is_the_whole { "file" } else { name }
                .to_owned();
        while !is_the_whole && self.pieces.iter().any(|(earlier, _)| *earlier == name) {
            name.insert(0, '_');
        }
        self.pieces.push((name, content));
    }
}

#[derive(Clone)]
pub enum Content {
    Disk(PathBuf),
    /// Members of the download's archive, and how many leading parts of their names lead here.
    Zipped(Vec<Member>, usize),
}

pub type Items = BTreeMap<String, Content>;

impl Content {
    pub fn is_folder(&self) -> bool {
        match self {
            Self::Disk(path) => path.symlink_metadata().is_ok_and(|found| found.is_dir()),
            Self::Zipped(members, depth) => {
                members.iter().any(|member| member.is_a_folder || member.parts.len() > *depth)
            }
        }
    }

    /// `ignored` are the instructor's own files and folders.
    pub fn items(&self, ignored: &[PathBuf]) -> Result<Items> {
        let mut items = Items::new();
        match self {
            Self::Disk(folder) => {
                for entry in fs::read_dir(folder).reading_given(folder)? {
                    let entry = entry.reading_given(folder)?;
                    let mut name = readable_name(&entry.file_name());
                    // Two spellings of one Hangul name are still two submissions.
                    while items.contains_key(&name) {
                        name.insert(0, '_');
                    }
                    items.extend(
                        (!ignored.contains(&entry.path()))
                            .then(|| (name, Self::Disk(entry.path()))),
                    );
                }
            }
            Self::Zipped(members, depth) => {
                for (name, member) in
                    members.iter().filter_map(|member| Some((member.parts.get(*depth)?, member)))
                {
                    if let Self::Zipped(inside, _) =
                        items.entry(name.clone()).or_insert(Self::Zipped(Vec::new(), depth + 1))
                    {
                        inside.push(member.clone());
                    }
                }
            }
        }
        Ok(items)
    }

    pub fn is_a_clone(&self) -> bool {
        matches!(self, Self::Disk(folder) if folder.join(".git").exists())
    }

    pub fn text(&self, archive: Option<&Archive>) -> Result<Option<String>> {
        let scratch = Scratch::new()?;
        let copy = scratch.path().join("copy");
        self.place(archive, &copy, &mut Allowance::default())?;
        Ok(decode(&fs::read(&copy).reading_given(&copy)?).if_whole().map(|decoded| decoded.text))
    }

    pub fn place(
        &self,
        archive: Option<&Archive>,
        to: &Path,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let copy = |from: &Path, to: &Path| {
            fs::create_dir_all(to.parent().unwrap_or(to))
                .and_then(|()| fs::copy(from, to))
                .map(drop)
                .writing(to)
        };
        match (self, archive) {
            (Self::Zipped(members, depth), Some(archive)) => {
                members.iter().try_for_each(|member| {
                    archive.unpack(
                        member,
                        &member.parts[*depth..]
                            .iter()
                            .fold(to.to_owned(), |path, part| path.join(part)),
                        allowance,
                    )
                })
            }
            (Self::Disk(path), _) if path.is_symlink() => {
                Err(Error::usage("it is a link, and links out of a submission are never followed"))
            }
            (Self::Disk(path), _) if path.is_dir() => {
                let listing =
                    listing::list(path, BOUNDS, &|name, _| is_clutter(name) || is_library(name));
                let files = listing.map_err(|refusal| Error::Usage(refusal.text()))?.files;
                files.iter().try_for_each(|file| copy(&file.path, &to.join(&file.name)))
            }
            (Self::Disk(path), _) if path.is_file() => copy(path, to),
            _ => Err(Error::usage("it is neither a file nor a folder")),
        }
    }
}
