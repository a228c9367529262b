//! Files as people save them, and files written so that nothing is lost.

pub mod encoding;
pub mod listing;
pub mod names;
pub mod scratch;
pub mod seal;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Context, Result};

const DRAFT: &str = ".homeplate-draft-";

/// Readers see the old file or the whole new one, even after a kill or on a full disk.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |file| file.write_all(bytes))
}

pub fn write_atomically_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    // A device or a pipe is written to. A link is replaced, since a student may have planted it.
    let is_special =
        |found: fs::Metadata| !found.is_file() && (!found.is_symlink() || path.starts_with("/dev"));
    if fs::symlink_metadata(path).is_ok_and(is_special) {
        return fs::File::create(path).and_then(|mut file| fill(&mut file)).writing(path);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder).writing(path)?;
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT)
        .make_in(folder, |draft| fs::File::create_new(draft))
        .writing(path)?;
    let mut buffered = io::BufWriter::new(draft.as_file_mut());
    fill(&mut buffered).and_then(|()| buffered.flush()).writing(path)?;
    drop(buffered);
    draft.persist(path).map(drop).writing(path)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically_with(path, |file| Ok(serde_json::to_writer(file, value)?))
}

/// For what can be worked out again, so that a missing file and a damaged one are alike.
pub fn recall_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Removes what a killed run was in the middle of writing.
pub fn remove_drafts(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT)) {
        let _ = fs::remove_file(draft.path());
    }
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    #[cfg(not(unix))]
    return fs::metadata(path).map(drop);
}

/// Where builds and the places of toolchains are kept between runs, if anywhere can be written.
pub fn cache_folder() -> Option<PathBuf> {
    let folder = cache_place()?;
    fs::create_dir_all(&folder).ok()?;
    tempfile::tempfile_in(&folder).ok()?;
    dunce::canonicalize(folder).ok()
}

/// The place in the cache for one thing of a kind.
pub fn cached(kind: &str, key: &Fingerprint) -> Option<PathBuf> {
    Some(cache_folder()?.join(kind).join(key.hex()))
}

/// The cache's folder, for what can be used where it cannot be written.
pub fn cache_place() -> Option<PathBuf> {
    let named = std::env::var_os("HOMEPLATE_CACHE").map(PathBuf::from);
    std::path::absolute(named.or_else(|| Some(dirs::cache_dir()?.join("homeplate")))?).ok()
}

/// Hashes a sequence of parts so that moving a boundary between them changes the hash.
#[derive(Clone, Default)]
pub struct Fingerprint(blake3::Hasher);

impl Fingerprint {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes()).update(part);
        self
    }

    /// Identifies an installed file cheaply: by its place, size and age.
    pub fn add_stamp(&mut self, path: &Path) -> &mut Self {
        let stamp = fs::metadata(path).map(|found| (found.len(), found.modified().ok())).ok();
        self.add(path.as_os_str().as_encoded_bytes()).add(format!("{stamp:?}"))
    }

    pub fn add_contents(&mut self, path: &Path) -> io::Result<&mut Self> {
        let contents = blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize();
        Ok(self.add(contents.as_bytes()))
    }

    pub fn hex(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}
