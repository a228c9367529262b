//! Lists a folder's files within stated bounds, never following a link out of it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::encoding::readable_name;
use crate::base::language::{Text, text};

pub const MEGABYTE: u64 = 1024 * 1024;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub files: usize,
    pub megabytes: u64,
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub struct File {
    /// Relative to the listed folder, composed, with `/` between the parts.
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<File>,
    /// Named as the files are.
    pub folders: Vec<String>,
    /// Links that lead out of the folder, to a folder or to nothing.
    pub links_left_out: Vec<String>,
    bytes: u64,
}

#[derive(Debug)]
pub enum Refusal {
    Unreadable(PathBuf, io::Error),
    TooManyFiles(usize),
    TooLarge(u64),
    TooDeep(usize),
}

impl Refusal {
    pub fn text(&self) -> Text {
        match self {
            Self::Unreadable(path, error) => {
                let path = path.display();
                text!("could not read {path}: {error}", "{path} 경로를 읽을 수 없습니다: {error}")
            }
            Self::TooManyFiles(most) => text!(
                "it holds more than {most} files and folders, which is the limit",
                "파일과 폴더 수가 한도인 {most}개를 넘습니다"
            ),
            Self::TooLarge(most) => text!(
                "it is larger than {most} MB, which is the limit",
                "크기가 한도인 {most} MB를 넘습니다"
            ),
            Self::TooDeep(most) => text!(
                "its folders are nested more than {most} deep, which is the limit",
                "폴더 깊이가 한도인 {most}단계를 넘습니다"
            ),
        }
    }
}

/// Decides from an entry's name and path whether it is left out, uncounted.
pub type Filter<'a> = &'a dyn Fn(&str, &Path) -> bool;

/// `root` must be canonical, so that links can be compared with it.
pub fn list(root: &Path, bounds: Bounds, skip: Filter) -> Result<Listing, Refusal> {
    let mut listing = Listing::default();
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    let kept = walk.filter_entry(|entry| !skip(&readable_name(entry.file_name()), entry.path()));
    for (count, entry) in kept.enumerate() {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            Refusal::Unreadable(path, error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
        })?;
        if count >= bounds.files {
            return Err(Refusal::TooManyFiles(bounds.files));
        }
        let kind = entry.file_type();
        if kind.is_dir() && entry.depth() > bounds.depth {
            return Err(Refusal::TooDeep(bounds.depth));
        }
        let parts = entry.path().iter().skip(root.iter().count()).map(readable_name);
        let name = parts.collect::<Vec<_>>().join("/");
        if kind.is_dir() {
            listing.folders.push(name);
        } else if kind.is_file() {
            listing.add(name, entry.into_path(), bounds)?;
        } else if kind.is_symlink() {
            match dunce::canonicalize(entry.path()) {
                Ok(target) if leads_to_a_listed_file(&target, root, skip) => {
                    listing.add(name, target, bounds)?;
                }
                _ => listing.links_left_out.push(name),
            }
        }
    }
    listing.files.sort_by(|a, b| a.name.cmp(&b.name));
    listing.links_left_out.sort();
    Ok(listing)
}

fn leads_to_a_listed_file(target: &Path, root: &Path, skip: Filter) -> bool {
    let is_skipped = |path: &Path| skip(&readable_name(path.file_name().unwrap_or_default()), path);
    target.starts_with(root)
        && target.is_file()
        && !target.ancestors().take_while(|path| *path != root).any(is_skipped)
}

impl Listing {
    pub fn add(&mut self, name: String, path: PathBuf, bounds: Bounds) -> Result<(), Refusal> {
        let bytes = match fs::metadata(&path) {
            Ok(found) => found.len(),
            Err(error) => return Err(Refusal::Unreadable(path, error)),
        };
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > bounds.megabytes * MEGABYTE {
            return Err(Refusal::TooLarge(bounds.megabytes));
        }
        self.files.push(File { name, path, bytes });
        Ok(())
    }
}
