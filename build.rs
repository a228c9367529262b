//! Embeds the built-in assignments, and stamps the build with a hash of what decides verdicts.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut table = String::from("&[\n");
    for folder in entries(&root.join("scenarios"))?.iter().filter(|entry| entry.is_dir()) {
        // Subfolders stay out: `verify/` holds solutions, which students must not get.
        for file in entries(folder)? {
            if file.extension().is_some_and(|extension| extension == "toml") {
                let name = |path: &Path| path.file_name().unwrap_or_default().to_owned();
                let (assignment, name) = (name(folder), name(&file));
                // Checkouts that share a target folder share this table, so it names none of them.
                let within = Path::new("/scenarios").join(&assignment).join(&name);
                let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), {within:?})"#);
                table += &format!("({assignment:?}, {name:?}, include_str!({path})),\n");
            }
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("built_in.rs"), table + "]")?;

    let mut hasher = DefaultHasher::new();
    hash_files(&root.join("src"), &mut hasher)?;
    println!("cargo::rustc-env=HOMEPLATE_SOURCE_HASH={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=src");
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    Ok(paths)
}

fn hash_files(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let is_source = |path: &Path| {
        let extension = path.extension().and_then(|extension| extension.to_str());
        matches!(extension, Some("rs" | "py" | "toml" | "h" | "c" | "js" | "java"))
    };
    for path in entries(folder)? {
        if path.is_dir() {
            hash_files(&path, hasher)?;
        } else if is_source(&path) {
            fs::read(&path)?.hash(hasher);
        }
    }
    Ok(())
}
