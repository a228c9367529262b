//! Folders that are kept between runs, with a list of their files. A cleaner or a full disk may
//! damage them, and a student would pay for that.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Fingerprint;

const SEAL: &str = ".homeplate-seal";

/// Each file's name and length, and the hash of its contents where those are checked.
type Seal = Vec<(PathBuf, u64, Option<String>)>;

fn hash(path: &Path) -> io::Result<String> {
    Ok(Fingerprint::default().add_contents(path)?.hex())
}

/// Moves a finished draft into place in one step. Reading all `contents` again at each use is too
/// slow for a library.
pub fn install(draft: &Path, place: &Path, contents: bool) -> io::Result<()> {
    let mut seal = Seal::new();
    for entry in walkdir::WalkDir::new(draft) {
        let entry = entry?;
        if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(draft)) {
            let hash = contents.then(|| hash(entry.path())).transpose()?;
            seal.push((name.to_owned(), entry.metadata()?.len(), hash));
        }
    }
    fs::write(draft.join(SEAL), serde_json::to_vec(&seal)?)?;
    // Another check may have installed the same meanwhile, which serves as well.
    if place.exists() && !is_intact(place) {
        let bin = tempfile::tempdir_in(place.with_file_name(""))?;
        fs::rename(place, bin.path().join("damaged")).unwrap_or_default();
    }
    fs::rename(draft, place).or_else(|error| if is_intact(place) { Ok(()) } else { Err(error) })
}

pub fn is_intact(folder: &Path) -> bool {
    super::recall_json(&folder.join(SEAL)).is_some_and(|seal: Seal| {
        seal.into_iter().all(|(name, length, contents)| {
            let path = folder.join(name);
            path.metadata().is_ok_and(|found| found.len() == length)
                && (contents.is_none() || contents == hash(&path).ok())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_damage_shows_and_the_next_draft_mends_it() {
        let shelf = tempfile::tempdir().unwrap();
        let (draft, place) = (shelf.path().join("draft"), shelf.path().join("place"));
        let damages: [&dyn Fn() -> io::Result<()>; 4] = [
            &|| fs::remove_file(place.join("bin/program")),
            &|| fs::write(place.join("bin/program"), "wh"),
            &|| fs::write(place.join("bin/program"), "\0\0\0\0\0"),
            &|| fs::write(place.join(SEAL), ""),
        ];
        for damage in damages {
            fs::create_dir_all(draft.join("bin")).unwrap();
            fs::write(draft.join("bin/program"), "whole").unwrap();
            install(&draft, &place, true).unwrap();
            assert!(is_intact(&place));
            damage().unwrap();
            assert!(!is_intact(&place));
        }
    }
}
