//! Folders such as `out/`. They mostly hold what a compiler left, so no program is looked for in
//! them, but a program may read or write its data there.

use std::path::Path;

use crate::base::disk::names::{extension, file_name};

use crate::base::disk::listing::{self, Bounds, Filter, Listing};

pub const NAMES: &[&str] = &["target", "build", "out", "dist"];
const COMPILED: &[&str] =
    &["class", "jar", "kotlin_module", "o", "obj", "exe", "pdb", "ilk", "so", "dll", "pyc"];
/// A folder that holds more is a build's, and a program gets it empty.
const BOUNDS: Bounds = Bounds { files: 200, megabytes: 20, depth: 8 };

/// What lies in those that `kept`, the submission's own folders, do not include.
pub fn data(root: &Path, kept: &[String], skip: Filter) -> Listing {
    let mut all = Listing::default();
    let parents = kept.iter().map(|folder| format!("{folder}/")).chain([String::new()]);
    for name in parents.flat_map(|parent| NAMES.iter().map(move |name| format!("{parent}{name}"))) {
        let folder = root.join(&name);
        let is_there = folder.symlink_metadata().is_ok_and(|found| found.is_dir());
        if !is_there || kept.contains(&name) || skip(file_name(&name), &folder) {
            continue;
        }
        let skip =
            |name: &str, path: &Path| skip(name, path) || COMPILED.contains(&&*extension(name));
        let Listing { files, folders, .. } =
            listing::list(&folder, BOUNDS, &skip).unwrap_or_default();
        all.files.extend(
            files
                .into_iter()
                .map(|file| listing::File { name: format!("{name}/{}", file.name), ..file }),
        );
        all.folders
            .extend(folders.iter().map(|inner| format!("{name}/{inner}")).chain([name.clone()]));
    }
    all.folders.sort();
    all
}
