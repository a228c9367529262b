//! Builds a program once, in the sandbox and outside the student's folder, and keeps it by content.

pub mod cache;
mod class_archive;
pub mod jvm;
pub mod pinning;
pub mod placeholders;
mod precompiled;
mod sanitizer;
mod visual_studio;
mod warm_compiler;
pub mod workshop;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use self::cache::Built;
use self::class_archive::ForACompiler;
use self::placeholders::{LIST_SEPARATOR, Placeholders, as_argument};
use self::workshop::Workshop;
use super::entry::Candidate;
use super::{Runnable, Tools, Unrunnable, Workspace, workspace};
use crate::assignment::Assignment;
use crate::assignment::model::{Build, Toolchain};
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, folder_of, text_of};
use crate::base::disk::{self, Fingerprint};
use crate::base::error::{Context, Error, Result};
use crate::process::{Ending, Program};
use crate::reply::Screen;

const MACHINE_FAULTS: [&str; 3] =
    ["No space left on device", "Disk quota exceeded", "cannot execute '"];
/// Over a pipe, a C library holds a prompt back until the program ends.
const UNBUFFERED: &str = "#include <stdio.h>\n\
    static void __attribute__((constructor)) homeplate_unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }\n";

pub fn name_outputs(names: &mut Placeholders, folder: &Path, libraries: &[String]) {
    let installed = fs::read_dir(folder.join("bin"))
        .ok()
        .and_then(|mut entries| Some(entries.next()?.ok()?.path()));
    let program = folder.join(format!("program{}", std::env::consts::EXE_SUFFIX));
    names.set("program", installed.unwrap_or(program));
    names.set("out", folder);
    names.set(
        "classpath",
        [&[folder.to_string_lossy().into_owned()], libraries].concat().join(LIST_SEPARATOR),
    );
}

/// One candidate to build.
#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub assignment: &'a Assignment,
    pub tools: &'a Tools,
    pub candidate: &'a Candidate,
    pub toolchain: &'a Toolchain,
    pub runnable: &'a Runnable,
    pub names: &'a Placeholders,
    pub libraries: &'a [String],
    /// A folder of C++ headers that stand before the system's.
    pub headers: Option<&'a Path>,
}

impl Compilation<'_> {
    pub fn build(&self) -> Result<std::result::Result<Built, Unrunnable>> {
        let Self { candidate, toolchain, .. } = *self;
        let kept = cache::place(&self.key()?);
        if let Some(built) = cache::recall(kept.as_deref()) {
            return Ok(Ok(built));
        }
        let shared =
            disk::cache_folder().map(|cache| cache.join("compilers").join(self.tools_stamp()));
        let mut first_failure: Option<(String, Ending)> = None;
        for (way, sources) in ways(candidate, toolchain) {
            let first_output = first_failure.as_ref().map_or("", |(output, _)| output);
            if way.if_output.as_ref().is_some_and(|pattern| !pattern.is_match(first_output))
                || (way.if_file.is_some() && self.folder_holding(way).is_none())
            {
                continue;
            }
            let mut workspace = Workspace::new()?;
            match self.run(way, sources, shared.as_deref(), &mut workspace)? {
                None => return cache::keep(&workspace.root().join("out"), kept).map(Ok),
                Some((output, ending @ Ending::Exceeded(_))) => {
                    return Ok(Err(Unrunnable::BuildFailed { output, ending }));
                }
                // A way that is made for the project's own build file knows best what is wrong.
                Some(failure) if way.if_file.is_some() => first_failure = Some(failure),
                Some(failure) if forgives_some(first_output, &failure.0) => {
                    first_failure = Some(failure)
                }
                Some(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        let (output, ending) = first_failure.unwrap_or((String::new(), Ending::Exited(1)));
        Ok(Err(Unrunnable::BuildFailed { output, ending }))
    }

    /// Holds all that goes into a build and nothing else of ours, so that it outlives an upgrade.
    fn key(&self) -> Result<String> {
        let Self { candidate, toolchain, .. } = *self;
        let mut key = Fingerprint::default();
        key.add(&candidate.entry.name).add(UNBUFFERED);
        if toolchain.mentions("visual-studio") {
            visual_studio::HEADERS.iter().for_each(|(_, text)| _ = key.add(text));
        }
        for file in &self.runnable.files {
            key.add(&file.name).add_contents(&file.path).reading_given(&file.path)?;
        }
        key.add(self.tools_stamp());
        for (way, sources) in ways(candidate, toolchain) {
            let words = way.commands.iter().flatten().map(|word| self.names.fill_text(word));
            let files = sources.iter().map(|file| file.name.clone());
            key.add(words.chain(files).collect::<Vec<_>>().join("\0"));
        }
        self.headers.iter().for_each(|folder| _ = key.add(folder.as_os_str().as_encoded_bytes()));
        for jar in self.libraries {
            key.add_stamp(Path::new(jar));
        }
        Ok(key.add(format!("{:?}", toolchain.environment)).hex())
    }

    /// The nearest folder at or above the entry that holds the way's build file.
    fn folder_holding(&self, way: &Build) -> Option<&str> {
        let marks = self
            .runnable
            .files
            .iter()
            .filter(|file| Some(file_name(&file.name)) == way.if_file.as_deref());
        let above = |folder: &&str| Path::new(&self.candidate.entry.name).starts_with(folder);
        marks.map(|file| folder_of(&file.name)).filter(above).max_by_key(|folder| folder.len())
    }

    /// A course's header is often written like the system's, as `<course.h>`.
    fn provided_headers(&self) -> Vec<String> {
        let is_header = |file: &&File| {
            self.toolchain.is_a_companion(&file.name)
                && self.assignment.provided.iter().any(|provided| provided.path == file.path)
        };
        let headers = self.runnable.files.iter().filter(is_header);
        let folders = headers.flat_map(|file| Path::new(&file.name).ancestors().skip(1));
        let flags = folders.map(|folder| format!("-idirafter./{}", folder.display()));
        flags.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Returns what the compiler said if it failed.
    fn run(
        &self,
        way: &Build,
        sources: &[File],
        shared: Option<&Path>,
        workspace: &mut Workspace,
    ) -> Result<Option<(String, Ending)>> {
        self.runnable.clean(workspace)?;
        let mut setting = self.runnable.setting.clone();
        if let Some(folder) = self.headers {
            setting.prepend("CPLUS_INCLUDE_PATH", folder.display().to_string(), LIST_SEPARATOR);
            setting.allow(folder);
        }
        let mut names = self.names_for(way, sources, workspace)?;
        let cache = shared.map_or_else(|| workspace.temporary().join("cache"), Path::to_owned);
        if self.toolchain.mentions("cache") {
            fs::create_dir_all(&cache).writing(&cache)?;
            setting.access.iter_mut().for_each(|access| access.shared = Some(cache.clone()));
        }
        names.set("cache", cache);
        setting.environment.iter_mut().for_each(|(_, value)| *value = names.fill_text(value));
        for borrowed in &way.borrows {
            let folder = dirs::home_dir().unwrap_or_default().join(borrowed);
            workspace::link(&folder, &workspace.temporary().join(borrowed));
            setting.allow(&folder);
        }
        // Argument lists may hold placeholders of their own.
        let commands = way.commands.iter().map(|command| names.fill(&names.fill(command)));
        let (limits, tools) = (self.assignment.build_limits, &self.tools_stamp());
        let workshop = Workshop { setting: &setting, limits, tools };
        for command in commands.filter(|command| !command.is_empty()) {
            if self.takes_a_short_cut(workshop, &command, sources, &names, workspace) {
                continue;
            }
            let mut setting = setting.clone();
            let archive = ForACompiler::new(workshop, &command, &mut setting).unwrap_or_default();
            let command =
                class_archive::with_flags(&precompiled::without(&command), &archive.flags);
            let heard = Program::run_to_end(&setting.launch(&command, workspace, "", limits))?;
            let Some(ending) = heard.ending.filter(|ending| *ending != Ending::Exited(0)) else {
                archive.keep_the_list(workspace);
                continue;
            };
            let output = Screen::of(&heard.bytes).text;
            // A compiler that names its own cache has found that damaged.
            if shared.is_some_and(|shared| output.contains(&*shared.to_string_lossy())) {
                return self.run(way, sources, None, workspace);
            }
            let output = output
                .replace(&format!("{}/", workspace.copy().display()), "")
                .replace(&format!("{}/", workspace.temporary().display()), "")
                .replace(visual_studio::PREFIX, "");
            // A compiler quotes the student's lines, indented, and those must not pass for its own.
            let is_ours = |line: &str| {
                let toolchain_says =
                    self.toolchain.machine_fault.as_ref().is_some_and(|fault| fault.is_match(line));
                !line.contains('"')
                    && (toolchain_says || MACHINE_FAULTS.iter().any(|fault| line.contains(fault)))
            };
            if output.lines().any(is_ours) {
                return Err(Error::machine(format!(
                    "this machine could not build {}:\n{output}",
                    self.candidate.entry.name
                )));
            }
            return Ok(Some((output, ending)));
        }
        Ok(None)
    }

    /// Whether the command's work has been done in a quicker way. Only such a success is believed.
    fn takes_a_short_cut(
        &self,
        workshop: Workshop,
        command: &[String],
        sources: &[File],
        names: &Placeholders,
        workspace: &Workspace,
    ) -> bool {
        let texts = sources.iter().filter(|file| self.toolchain.is_for(&file.name)).map(text_of);
        let Some((quicker, headers)) = precompiled::quicker(workshop, command, texts) else {
            return warm_compiler::builds(command, names, workshop, workspace);
        };
        let mut setting = workshop.setting.clone();
        setting.allow(&headers.folder);
        Workshop { setting: &setting, ..workshop }.succeeds(&quicker, workspace)
    }

    fn tools_stamp(&self) -> String {
        self.tools.stamp(self.assignment, &self.candidate.language)
    }

    fn names_for(
        &self,
        way: &Build,
        sources: &[File],
        workspace: &Workspace,
    ) -> Result<Placeholders> {
        let mut names = self.names.clone();
        let out = workspace.root().join("out");
        fs::create_dir(&out).writing(&out)?;
        name_outputs(&mut names, &out, self.libraries);
        let entry = &self.candidate.entry.name;
        let listed = |keep: &dyn Fn(&File) -> bool| {
            sources.iter().filter(|file| keep(file)).map(|file| as_argument(&file.name)).collect()
        };
        let is_own = |file: &File| self.toolchain.is_for(&file.name);
        names.set_list("sources", listed(&is_own));
        names.set_list("companions", listed(&|file| !is_own(file)));
        names.set_list(
            "sources-beside",
            listed(&|file| is_own(file) && folder_of(&file.name) == folder_of(entry)),
        );
        names.set("entry", as_argument(entry));
        names.set("entry-folder", format!("./{}", folder_of(entry)));
        names.set_list("provided-headers", self.provided_headers());
        names.set("if-file-folder", format!("./{}", self.folder_holding(way).unwrap_or_default()));
        if self.toolchain.mentions("visual-studio") {
            let (folder, source) =
                (workspace.temporary().join("include"), &self.runnable.sources.text);
            let options = visual_studio::install(&folder, source, &self.runnable.entry_text())?;
            names.set_list("visual-studio", options.needed);
            names.set_list("lenient", options.lenient);
        }
        names.set_list("unbuffered", Vec::new());
        if cfg!(windows) {
            let header = workspace.temporary().join("unbuffered.h");
            fs::write(&header, UNBUFFERED).writing(&header)?;
            names.set_list(
                "unbuffered",
                vec!["-include".into(), header.to_string_lossy().into_owned()],
            );
        }
        Ok(names)
    }
}

/// The files that the entry reaches leave a broken unrelated file out; all files catch what a
/// search by name misses.
fn ways<'a>(candidate: &'a Candidate, toolchain: &'a Toolchain) -> Vec<(&'a Build, &'a [File])> {
    let mut sets = vec![&candidate.reached[..], &candidate.everything[..]];
    if candidate.reached.len() == candidate.everything.len() || !toolchain.mentions("sources") {
        sets.remove(0);
    } else if toolchain.one_main {
        sets.reverse();
    }
    let Some((first, others)) = toolchain.build.split_first() else { return Vec::new() };
    sets.iter().map(|set| (first, *set)).chain(others.iter().map(|way| (way, sets[0]))).collect()
}

/// Whether a later way finds fault with fewer of the same lines, which are then the real mistakes.
fn forgives_some(first: &str, later: &str) -> bool {
    fn places(output: &str) -> BTreeSet<&str> {
        output.lines().filter_map(|line| Some(line.split_once(": error:")?.0)).collect()
    }
    let (first, later) = (places(first), places(later));
    !later.is_empty() && later.len() < first.len() && later.is_subset(&first)
}
