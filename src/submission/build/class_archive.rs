//! Archives of classes that a JVM maps instead of loading them. A JVM that finds one unfit goes without.

use std::fs;
use std::path::{Path, PathBuf};

use super::cache::{self, Built};
use super::workshop::Workshop;
use crate::base::disk::{self, Fingerprint};
use crate::submission::Workspace;
use crate::submission::runnable::Setting;

/// May follow `-J`, which then stands before each flag.
const PLACEHOLDER: &str = "{class-archive}";
const ARCHIVE: &str = "classes.jsa";
const LIST: &str = "classes.txt";

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

/// `list` is the flag that names the classes.
fn flags_to_write(list: &str) -> Vec<String> {
    words(&format!(
        "-Xshare:dump -XX:+IgnoreUnrecognizedVMOptions -XX:+AOTClassLinking -XX:{list}={LIST} \
         -XX:SharedArchiveFile={ARCHIVE}"
    ))
}

/// None for an archive that could not be written.
pub fn flags_to_map(archive: &Built) -> Vec<String> {
    let file = archive.folder.join(ARCHIVE);
    let mut flags =
        words("-Xlog:disable -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0");
    flags.push(format!("-XX:SharedArchiveFile={}", file.display()));
    if file.is_file() { flags } else { Vec::new() }
}

/// The JDK's own choice of classes, and those that the kit's `Warmup` loads.
pub(super) fn for_programs(workshop: Workshop, java: &str, kit: &Path) -> Option<Built> {
    let key = Fingerprint::default().add(ARCHIVE).add(kit.as_os_str().as_encoded_bytes()).hex();
    let kept = cache::place(&key)?;
    cache::recall(Some(&kept)).or_else(|| {
        let (mut setting, kit_name) = (workshop.setting.clone(), kit.to_string_lossy());
        setting.allow(kit);
        let list = format!("-XX:DumpLoadedClassList={LIST}");
        let warm_up = [java, "-XX:-UsePerfData", &list, "-cp", &kit_name, "homeplate.Warmup"];
        let write = [vec![java.to_owned()], flags_to_write("ExtraSharedClassListFile")].concat();
        let commands = [warm_up.map(String::from).to_vec(), write];
        Workshop { setting: &setting, ..workshop }.try_once(&[], &commands, kept)
    })
}

/// The command with these flags for its placeholder.
pub fn with_flags(command: &[String], flags: &[String]) -> Vec<String> {
    let filled = |word: &String| match word.strip_suffix(PLACEHOLDER) {
        Some(prefix) => flags.iter().map(|flag| format!("{prefix}{flag}")).collect(),
        None => vec![word.clone()],
    };
    command.iter().flat_map(filled).collect()
}

/// The JVM with its flags and the compiler's own class path, and the name of their archive.
fn start_and_key<'c>(
    workshop: Workshop,
    command: &'c [String],
) -> Option<(&'c [String], Fingerprint)> {
    let start = command.get(..command.iter().position(|word| word.ends_with(PLACEHOLDER))? + 3)?;
    Some((start, Fingerprint::default().add(workshop.tools).add(start.join("\0")).clone()))
}

pub(super) fn if_written(workshop: Workshop, command: &[String]) -> Option<Built> {
    cache::recall(cache::place(&start_and_key(workshop, command)?.1.hex()).as_deref())
}

/// A compiler's first build lists its classes. Only a second one pays for writing the archive, since
/// a machine in CI may never make another.
#[derive(Default)]
pub struct ForACompiler {
    pub flags: Vec<String>,
    /// Where the list goes, if this build makes it.
    list: Option<PathBuf>,
}

impl ForACompiler {
    pub(super) fn new(
        workshop: Workshop,
        command: &[String],
        setting: &mut Setting,
    ) -> Option<Self> {
        let (start, key) = start_and_key(workshop, command)?;
        let (kept, list) = (cache::place(&key.hex())?, disk::cached("classes", &key)?);
        let written = cache::recall(Some(&kept)).or_else(|| {
            let command = with_flags(start, &flags_to_write("SharedClassListFile"));
            workshop.try_once(&[(LIST, &fs::read_to_string(&list).ok()?)], &[command], kept)
        });
        Some(match written {
            Some(archive) => {
                setting.allow(&archive.folder);
                Self { flags: flags_to_map(&archive), list: None }
            }
            None => {
                let flag = format!("-XX:DumpLoadedClassList={{temporary}}/{LIST}");
                Self { flags: vec![flag], list: Some(list) }
            }
        })
    }

    /// After a build that has gone through every stage of the compiler.
    pub fn keep_the_list(self, workspace: &Workspace) {
        if let Some((kept, list)) = self.list.zip(fs::read(workspace.temporary().join(LIST)).ok()) {
            let _ = disk::write_atomically(&kept, &list);
        }
    }
}
