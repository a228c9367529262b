//! What the JVM needs beyond commands: the class to start, and a quicker start for its compilers.

use std::path::{Path, PathBuf};

use super::cache;
use super::placeholders::Placeholders;
use crate::base::disk::listing::{File, list};
use crate::base::disk::names::{file_name, folder_of, stem, text_of};
use crate::submission::runnable::Setting;
use crate::submission::{BOUNDS, Workspace};

/// Packages need not match folders, nor classes their files, so the compiled classes are asked:
/// each holds its source file's name and its methods' names as length-prefixed text.
pub fn main_class(classes: &Path, entry: &File) -> Option<String> {
    let source = text_of(entry);
    let package = source.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package = package.and_then(|rest| rest.split([';', '/']).next()).unwrap_or_default();
    let folder = package.trim().replace('`', "").replace('.', "/");
    let holds = |class: &[u8], text: &str| {
        let entry = [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
        class.windows(entry.len()).any(|window| window == entry)
    };
    let starts = |file: &&File| {
        let class = std::fs::read(&file.path).unwrap_or_default();
        folder_of(&file.name) == folder
            && holds(&class, "main")
            && holds(&class, file_name(&entry.name))
    };
    let compiled = list(classes, BOUNDS, &|_, _| false).ok()?.files;
    let own = stem(&entry.name).to_lowercase();
    let class = compiled.iter().filter(starts).min_by_key(|file| {
        let name = stem(&file.name).to_lowercase();
        (name != format!("{own}kt"), name != own, name.contains('$'))
    })?;
    Some(class.name.strip_suffix(".class")?.replace('/', "."))
}

/// A compiler's own classes, parsed once and mapped by later builds.
pub struct ClassArchive {
    /// `None` without a cache, or where the JVM lacks the base archive that it needs to write one.
    kept: Option<PathBuf>,
    draft: PathBuf,
}

const ARCHIVE: &str = "classes.jsa";

impl ClassArchive {
    pub fn new(cache: Option<&Path>, workspace: &Workspace, names: &Placeholders) -> Self {
        let base = Path::new(&names.fill_text("{javac-home}/lib/server")).join(ARCHIVE);
        let kept = cache.filter(|_| base.is_file()).map(|cache| cache.join("classes"));
        Self { kept, draft: workspace.temporary().join("classes") }
    }

    pub(in crate::submission) fn flags(&self, setting: &mut Setting) -> Vec<String> {
        let flag = if let Some(built) = cache::recall(self.kept.as_deref()) {
            setting.allow(&built.folder);
            format!("-XX:SharedArchiveFile={}", built.folder.join(ARCHIVE).display())
        } else if self.kept.is_some() && std::fs::create_dir(&self.draft).is_ok() {
            format!("-XX:ArchiveClassesAtExit={}", self.draft.join(ARCHIVE).display())
        } else {
            return Vec::new();
        };
        vec![flag, "-Xlog:disable".to_owned()]
    }

    pub fn keep(self) {
        if self.draft.join(ARCHIVE).is_file() {
            let _ = cache::keep(&self.draft, self.kept);
        }
    }
}
