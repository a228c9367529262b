//! Searches this machine for the installations of one tool.

use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::folders::{folders_for, prefix_of, safe_parts};
use crate::assignment::model::{Tool, Version};
use crate::base::disk::encoding::readable;
use crate::base::disk::{self, Fingerprint};

/// A version manager may be switched at any time, so an answer is trusted for this long only.
const REMEMBERED_FOR: Duration = Duration::from_secs(600);
/// Where the name leads straight to the tool, only a newer one beside it could go unnoticed.
const REMEMBERED_WITHOUT_A_SHIM: Duration = Duration::from_secs(24 * 3600);
const VERSION_SWITCHES: [&str; 3] = ["PYENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Installation {
    pub program: PathBuf,
    pub home: PathBuf,
    pub readable: Vec<PathBuf>,
    /// The folders that it named, such as those into which packages are installed.
    pub folders: Vec<PathBuf>,
    pub version: Version,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Installed {
    pub newest: Installation,
    /// The one that its name starts in a shell.
    pub usual: Installation,
}

impl Installed {
    pub fn of(tool: &Tool) -> Option<Self> {
        let mut key = Fingerprint::default();
        key.add(format!("{:?}", (&tool.names, &tool.locate, &tool.home_holds, &tool.version_in)));
        path_folders().iter().for_each(|folder| _ = key.add_stamp(folder));
        for name in VERSION_SWITCHES {
            key.add(std::env::var_os(name).unwrap_or_default().as_encoded_bytes());
        }
        let note = disk::cached("tools", &key);
        note.as_deref().and_then(|note| recall(tool, note)).or_else(|| {
            let installed = tool.names.iter().find_map(|name| search(tool, name))?;
            note.iter().for_each(|note| _ = disk::write_json(note, &installed));
            Some(installed)
        })
    }
}

fn recall(tool: &Tool, note: &Path) -> Option<Installed> {
    let age = fs::metadata(note).ok()?.modified().ok()?.elapsed().ok()?;
    let installed: Installed = disk::recall_json(note)?;
    let are_there = installed.newest.program.exists() && installed.usual.program.exists();
    let is_no_shim = || {
        let named = tool.names.iter().find_map(|name| which::which(name).ok());
        let real = |path: &PathBuf| dunce::canonicalize(path).ok();
        named.as_ref().and_then(real) == real(&installed.usual.program)
    };
    let holds = age < REMEMBERED_FOR || (age < REMEMBERED_WITHOUT_A_SHIM && is_no_shim());
    (holds && are_there).then_some(installed)
}

fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn search(tool: &Tool, name: &str) -> Option<Installed> {
    let mut places = which::which_all(name).into_iter().flatten();
    let usual = places.find_map(|place| examine(tool, place))?;
    let mut newest = usual.clone();
    // A virtual environment was switched on for its packages.
    if usual.home.join("pyvenv.cfg").is_file() {
        return Some(Installed { newest, usual });
    }
    let mut rivals: Vec<(Option<Version>, PathBuf)> = places.map(|place| (None, place)).collect();
    rivals.extend(with_a_number(name).chain(beside(tool, &usual, name)));
    rivals.sort_by(|a, b| b.0.cmp(&a.0));
    let mut seen = vec![dunce::canonicalize(&usual.program).ok()];
    for (promised, place) in rivals {
        let real = dunce::canonicalize(&place).ok();
        if seen.contains(&real)
            || promised.is_some_and(|it| it.release() <= newest.version.release())
        {
            continue;
        }
        seen.push(real);
        let is_newer = |found: &Installation| found.version.release() > newest.version.release();
        newest = examine(tool, place).filter(is_newer).unwrap_or(newest);
    }
    Some(Installed { newest, usual })
}

/// Such as `python3.12` and `gcc-14`.
fn with_a_number(name: &str) -> impl Iterator<Item = (Option<Version>, PathBuf)> {
    let folders = path_folders().into_iter().filter_map(|folder| fs::read_dir(folder).ok());
    folders.flatten().flatten().filter_map(move |entry| {
        let file = entry.file_name().into_string().ok().filter(|file| file.starts_with(name))?;
        let number = &file[name.trim_end_matches(char::is_numeric).len()..];
        Some((Some(Version::parse(number.trim_start_matches('-'))?), entry.path()))
    })
}

/// Systems keep their JDKs side by side, and put only one on the PATH.
fn beside(tool: &Tool, usual: &Installation, name: &str) -> Vec<(Option<Version>, PathBuf)> {
    let shelf = usual.home.parent().filter(|folder| folder.ends_with("jvm"));
    let homes = shelf.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let rival = |home: PathBuf| (written_version(tool, &home), home.join("bin").join(name));
    homes.map(|entry| rival(entry.path())).filter(|(_, place)| place.is_file()).collect()
}

fn examine(tool: &Tool, place: PathBuf) -> Option<Installation> {
    let told = if tool.locate.is_empty() { Vec::new() } else { ask_where(tool, &place)? };
    let (files, mut folders): (Vec<PathBuf>, Vec<PathBuf>) =
        told.into_iter().partition(|path| path.is_file());
    let in_home = || {
        Some(folders.first()?.join("bin").join(place.file_name()?)).filter(|path| path.is_file())
    };
    let program = files.into_iter().next().or_else(in_home).unwrap_or(place);
    let prefix = prefix_of(&dunce::canonicalize(&program).ok()?);
    let home = match &tool.home_holds {
        Some(mark) => {
            let name = tool.names.first()?.trim_end_matches('c');
            let nearby = [
                "",
                "libexec",
                &format!("libexec/{name}"),
                &format!("share/{name}"),
                &format!("lib/{name}"),
            ];
            nearby
                .iter()
                .map(|folder| prefix.join(folder))
                .find(|folder| folder.join(mark).exists())?
        }
        None => folders.first().cloned().unwrap_or(prefix),
    };
    folders.push(home.clone());
    let mut readable: Vec<PathBuf> = folders.iter().flat_map(|folder| safe_parts(folder)).collect();
    readable.extend(folders_for(&program));
    let version = match tool.version_in {
        Some(_) => written_version(tool, &home),
        None => ask(&program, &["--version".to_owned()]).map(|words| Version::within(&words)),
    };
    Some(Installation { program, home, readable, folders, version: version.unwrap_or_default() })
}

fn written_version(tool: &Tool, home: &Path) -> Option<Version> {
    let text = match tool.version_in.as_ref()?.split_once('!') {
        Some((jar, member)) => {
            let mut jar =
                zip::ZipArchive::new(BufReader::new(fs::File::open(home.join(jar)).ok()?)).ok()?;
            std::io::read_to_string(jar.by_name(member).ok()?).ok()?
        }
        None => fs::read_to_string(home.join(tool.version_in.as_ref()?)).ok()?,
    };
    // A JDK's file names its maker's version too.
    let own = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
    Some(Version::within(own.unwrap_or(&text)))
}

/// `None` if the program does not work, as with a stub that only offers to install it.
fn ask_where(tool: &Tool, place: &Path) -> Option<Vec<PathBuf>> {
    let printed = ask(place, &tool.locate)?;
    let lines = match &tool.located_by {
        Some(pattern) => pattern.first_groups(&printed),
        None => printed.lines().collect(),
    };
    let paths = lines.into_iter().map(|line| PathBuf::from(line.trim()));
    let paths: Vec<PathBuf> = paths.filter(|path| path.is_absolute() && path.exists()).collect();
    (!paths.is_empty()).then_some(paths)
}

fn ask(program: &Path, arguments: &[String]) -> Option<String> {
    // Not the caller's folder, where a submission's `.python-version` would choose the interpreter.
    let neutral = disk::scratch::root().ok()?;
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(neutral).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| readable(&[output.stdout, output.stderr].join(&b'\n')))
}
