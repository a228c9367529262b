//! The folders that an installed tool needs to read, and no more of the user's than that.

use std::path::{Path, PathBuf};

/// What a program outside the system's folders needs to read in order to run.
pub fn folders_for(program: &Path) -> Vec<PathBuf> {
    let Ok(program) = dunce::canonicalize(program) else { return Vec::new() };
    // conda and Homebrew keep a program's libraries far above it.
    let is_manager =
        |folder: &&Path| folder.join("conda-meta").is_dir() || folder.join("Cellar").is_dir();
    let manager = program.ancestors().find(is_manager).map(Path::to_owned);
    let installed =
        program.parent().is_some_and(|folder| folder.ends_with("bin")).then(|| prefix_of(&program));
    let mut folders: Vec<PathBuf> =
        manager.iter().chain(&installed).flat_map(|folder| safe_parts(folder)).collect();
    folders.push(program);
    folders
}

pub fn prefix_of(program: &Path) -> PathBuf {
    let folder = program.parent().unwrap_or(program);
    folder.parent().filter(|_| folder.ends_with("bin")).unwrap_or(folder).to_owned()
}

/// A prefix such as the home folder or `~/.cargo` also holds the user's own files and tokens,
/// so only the parts in which programs are installed are opened.
pub fn safe_parts(prefix: &Path) -> Vec<PathBuf> {
    const PARTS: &[&str] = &[
        "bin",
        "lib",
        "lib64",
        "libexec",
        "include",
        "Cellar",
        "opt",
        "jre",
        "conf",
        "ssl/openssl.cnf",
        "etc/openssl@3/openssl.cnf",
        "jmods",
        "release",
        "pyvenv.cfg",
        "build.txt",
        "pkg",
        "src/runtime",
        "go.env",
        "VERSION",
        "x86_64-conda-linux-gnu",
        "aarch64-conda-linux-gnu",
    ];
    let is_personal = dirs::home_dir().is_some_and(|home| home.starts_with(prefix));
    // Go reads its standard library from `src`.
    let sources = prefix.join("src/runtime").is_dir().then_some("src");
    let parts = PARTS
        .iter()
        .copied()
        .filter(|part| !is_personal || part.starts_with("lib") || *part == "bin");
    parts.chain(sources).map(|part| prefix.join(part)).filter(|path| path.exists()).collect()
}
