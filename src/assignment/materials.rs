//! The files that an assignment names besides its TOML: libraries, the model, and `provided/`.
//! Their contents go into the assignment's hash.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::mistake::Mistakes;
use super::tree::{Node, Value};
use crate::base::disk::Fingerprint;
use crate::base::disk::listing::{self, Bounds, File};
use crate::base::disk::names::stays_within;
use crate::base::error::{Context, Error, Result};

pub const PROVIDED: &str = "provided";
const BOUNDS: Bounds = Bounds { files: 5000, megabytes: 200, depth: 40 };

/// Finds each library beside the file that names it, and adds its contents to the hash.
pub fn classpath(tree: &Node, mistakes: &mut Mistakes, hash: &mut Fingerprint) -> Vec<PathBuf> {
    let listed = tree.get("submission").and_then(|settings| settings.get("classpath"));
    let Some(Value::List(entries)) = listed.map(|node| &node.value) else { return Vec::new() };
    let mut jars = Vec::new();
    for entry in entries {
        let path = mistakes.folder_of(&entry.place).join(entry.as_str().unwrap_or_default());
        match hash.add_contents(&path).and_then(|_| dunce::canonicalize(&path)) {
            Ok(jar) => jars.push(jar),
            Err(error) => mistakes
                .add(entry.place.clone(), format!("could not read {}: {error}", path.display())),
        }
    }
    jars
}

/// Finds the model beside the file that names it.
pub fn model(tree: &Node, mistakes: &mut Mistakes, hash: &mut Fingerprint) -> Option<PathBuf> {
    beside(tree.get("model")?, "the model", mistakes, hash)
}

/// The checkers of tests, and the files that they give or want.
pub fn attached(
    tree: &Node,
    mistakes: &mut Mistakes,
    hash: &mut Fingerprint,
) -> HashMap<String, PathBuf> {
    let mut found = HashMap::new();
    for test in tree.get("test").into_iter().flat_map(Node::children) {
        let files = ["files", "writes"]
            .into_iter()
            .filter_map(|key| test.get(key))
            .flat_map(Node::children);
        let files = files.filter_map(|it| it.get("file")).map(|node| (node, "a test's file"));
        for (node, what) in files.chain(test.get("checker").map(|node| (node, "a checker"))) {
            let path = beside(node, what, mistakes, hash);
            if path.as_ref().is_some_and(|path| path.is_dir()) {
                mistakes.add(node.place.clone(), format!("{what} cannot be a folder"));
            }
            found.extend(node.as_str().map(String::from).zip(path));
        }
    }
    found
}

fn beside(
    node: &Node,
    what: &str,
    mistakes: &mut Mistakes,
    hash: &mut Fingerprint,
) -> Option<PathBuf> {
    let name = node.as_str()?;
    let path = mistakes.folder_of(&node.place).join(name);
    let found = match name {
        _ if !stays_within(name) => {
            Err(Error::usage(format!("{what} must lie within the assignment's folder")))
        }
        _ if Path::new(name).starts_with(PROVIDED) => Err(Error::usage(format!(
            "every student gets what is in provided/, so {what} cannot lie there"
        ))),
        _ => hashed(&path, hash),
    };
    found.map_err(|error| mistakes.add(node.place.clone(), error.to_string())).ok()
}

/// `folders` are the assignment's own and then those that it extends. The first file of a name wins.
pub fn provided(folders: &[PathBuf], hash: &mut Fingerprint) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for folder in
        folders.iter().filter_map(|folder| dunce::canonicalize(folder.join(PROVIDED)).ok())
    {
        files.extend(files_in(&folder, hash)?);
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(files)
}

/// Adds a file or a folder to the hash, and returns its whole path.
pub fn hashed(path: &Path, hash: &mut Fingerprint) -> Result<PathBuf> {
    let found = dunce::canonicalize(path).reading_given(path)?;
    match found.is_dir() {
        true => drop(files_in(&found, hash)?),
        false => drop(hash.add_contents(&found).reading_given(path)?),
    }
    Ok(found)
}

pub fn files_in(folder: &Path, hash: &mut Fingerprint) -> Result<Vec<File>> {
    let is_clutter = |name: &str, _: &Path| name.starts_with('.') || name == "__pycache__";
    let listed = listing::list(folder, BOUNDS, &is_clutter).map_err(|refusal| refusal.text());
    let files = listed.reading_given(folder)?.files;
    for file in &files {
        hash.add(&file.name).add_contents(&file.path).reading_given(&file.path)?;
    }
    Ok(files)
}
