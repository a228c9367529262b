//! Reads archives that anyone may have made: nothing lands outside its place, or past the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Mutex;

use zip::ZipArchive;

use crate::base::disk::encoding::readable;
use crate::base::disk::listing::{MEGABYTE, Refusal};
use crate::base::error::{Context, Error, Result};
use crate::base::parallel::locked;
use crate::report::LeftOut;
use crate::submission::{BOUNDS, is_clutter, is_library};

pub struct Archive {
    zip: Mutex<ZipArchive<BufReader<File>>>,
    pub members: Vec<Member>,
    /// Names that would lead out of the folder that they are unpacked in.
    escaping: Vec<String>,
    /// Links, and what systems and package managers made.
    skipped: Vec<Vec<String>>,
}

#[derive(Clone)]
pub struct Member {
    pub parts: Vec<String>,
    index: usize,
    pub is_a_folder: bool,
}

/// What one submission may still unpack, over all its archives.
pub struct Allowance {
    files: usize,
    bytes: u64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { files: BOUNDS.files, bytes: BOUNDS.megabytes * MEGABYTE }
    }
}

pub fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

pub fn is_an_archive(name: &str) -> bool {
    [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// `None` if the name would lead out of the folder that it is unpacked in.
fn parts_of(name: &str) -> Option<Vec<String>> {
    let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    let escapes =
        |part: &str| part == ".." || part.contains('\0') || (cfg!(windows) && part.contains(':'));
    parts.map(|part| (!escapes(part)).then(|| part.to_owned())).collect()
}

fn is_kept(parts: &[String]) -> bool {
    !parts.is_empty() && !parts.iter().any(|part| is_clutter(part) || is_library(part))
}

fn leads_out(name: &str) -> Error {
    broken(format!("`{name}` leads out of it"))
}

fn broken(problem: impl std::fmt::Display) -> Error {
    Error::usage(format!("the archive cannot be unpacked: {problem}"))
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path).reading_given(path)?))
            .map_err(broken)?;
        let (mut members, mut escaping, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(broken)?;
            let name = readable(entry.name_raw());
            match parts_of(&name) {
                None => escaping.push(name),
                Some(parts) if entry.is_symlink() || !is_kept(&parts) => skipped.push(parts),
                Some(parts) => {
                    members.push(Member { parts, index, is_a_folder: name.ends_with(['/', '\\']) })
                }
            }
        }
        Ok(Self { zip: Mutex::new(zip), members, escaping, skipped })
    }

    /// What is not among the members, and belongs to none of the items that lie so deep.
    pub fn lost_beside<T>(&self, depth: usize, items: &BTreeMap<String, T>) -> Vec<LeftOut> {
        let named = self.skipped.iter().filter_map(|parts| {
            parts.iter().take(depth).find(|part| is_clutter(part)).or(parts.get(depth))
        });
        let lost: BTreeSet<&String> = named.filter(|name| !items.contains_key(*name)).collect();
        let lost = lost.into_iter().map(|name| {
            LeftOut::new(name, "it is a link, or holds only what a system made", !is_clutter(name))
        });
        let escaping = self
            .escaping
            .iter()
            .map(|name| LeftOut::new(name, "its name leads out of the archive", true));
        lost.chain(escaping).collect()
    }

    pub fn unpack(&self, member: &Member, to: &Path, allowance: &mut Allowance) -> Result<()> {
        let mut zip = locked(&self.zip);
        let mut entry = zip.by_index(member.index).map_err(broken)?;
        allowance.write((!member.is_a_folder).then_some(&mut entry), member.parts.len(), to)
    }
}

/// Unpacks a student's own archive whole.
pub fn unpack_all(path: &Path, to: &Path, allowance: &mut Allowance) -> Result<()> {
    let name = path.to_string_lossy().to_lowercase();
    if !is_zip(&name) {
        let file = BufReader::new(File::open(path).reading_given(path)?);
        return match name.ends_with("gz") {
            true => unpack_tar(flate2::read::GzDecoder::new(file), to, allowance),
            false => unpack_tar(file, to, allowance),
        };
    }
    let archive = Archive::open(path)?;
    if let Some(name) = archive.escaping.first() {
        return Err(leads_out(name));
    }
    archive
        .members
        .iter()
        .try_for_each(|member| archive.unpack(member, &to.join(member.parts.join("/")), allowance))
}

fn unpack_tar(bytes: impl Read, to: &Path, allowance: &mut Allowance) -> Result<()> {
    // What is skipped has to be read through as well.
    let mut tar = tar::Archive::new(bytes.take(2 * BOUNDS.megabytes * MEGABYTE));
    for entry in tar.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let (name, kind) = (readable(&entry.path_bytes()), entry.header().entry_type());
        let parts = parts_of(&name).ok_or_else(|| leads_out(&name))?;
        if is_kept(&parts) && (kind.is_file() || kind.is_dir()) {
            allowance.write(
                kind.is_file().then_some(&mut entry),
                parts.len(),
                &to.join(parts.join("/")),
            )?;
        }
    }
    Ok(())
}

impl Allowance {
    /// Without bytes it is a folder. Stated sizes are not trusted: the bytes are counted as they come.
    fn write(&mut self, bytes: Option<impl Read>, depth: usize, to: &Path) -> Result<()> {
        let refused = |refusal: Refusal| Error::Usage(refusal.text());
        self.files = self
            .files
            .checked_sub(1)
            .ok_or_else(|| refused(Refusal::TooManyFiles(BOUNDS.files)))?;
        if depth > BOUNDS.depth {
            return Err(refused(Refusal::TooDeep(BOUNDS.depth)));
        }
        let Some(bytes) = bytes else { return fs::create_dir_all(to).map_err(broken) };
        let copied = fs::create_dir_all(to.parent().unwrap_or(to))
            .and_then(|()| io::copy(&mut bytes.take(self.bytes + 1), &mut File::create(to)?));
        let copied = match copied {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
                ) =>
            {
                Err(error).writing(to)?
            }
            other => other.map_err(broken)?,
        };
        self.bytes = self
            .bytes
            .checked_sub(copied)
            .ok_or_else(|| refused(Refusal::TooLarge(BOUNDS.megabytes)))?;
        Ok(())
    }
}
