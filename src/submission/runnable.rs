//! A submission that is ready to start: its command, environment and permissions.

use std::path::{Path, PathBuf};

use super::build::cache::Built;
use super::forking::Forking;
use super::sanitized_run::SanitizedRuns;
use super::source_text::SourceText;
use super::workspace::Workspace;
use crate::assignment::model::Version;
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, text_of};
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};
use crate::pin::{Draws, Needs, Pinning, RunFile};
use crate::process::{Access, Ending, Launch, Limits};

/// Stands for a workspace's temporary folder until a launch knows which.
pub(super) const TEMPORARY: &str = "{temporary}";
/// Stands for a workspace's copy in the same way.
pub(super) const COPY: &str = "{copy}";

/// Why a submission cannot be started.
#[derive(Clone, Debug, PartialEq)]
pub enum Unrunnable {
    NoProgram,
    /// These files may hold the work, but no toolchain reads them. That needs a person.
    Unreadable(Vec<String>),
    LanguageRefused {
        language: String,
        accepted: Vec<String>,
    },
    BuildFailed {
        output: String,
        ending: Ending,
    },
    /// It needs what this machine does not have, so it may well be right.
    Lacks(Lack),
    NoMainClass,
    ScriptHasCrlf,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lack {
    /// A package, a header or a function.
    Library(String),
    /// The same, while libraries that the assignment supplies have not been fetched.
    Unfetched(String),
    /// What this compiler says of code that another may accept.
    Compiler(String),
    Version {
        tool: String,
        needed: String,
        installed: Version,
    },
}

pub type Prepared = std::result::Result<Runnable, Unrunnable>;

pub struct Runnable {
    pub entry: Option<String>,
    pub command: Vec<String>,
    /// Starts the function driver, whose path stands as `{driver}`.
    pub driver: Vec<String>,
    /// The path of that driver, and the modules that it imports.
    pub driver_imports: Option<(String, Vec<String>)>,
    pub files: Vec<File>,
    pub sources: SourceText,
    /// The source files that the student wrote.
    pub own_files: Vec<File>,
    pub sanitized_runs: Option<SanitizedRuns>,
    pub(super) is_pinned: bool,
    pub(super) needs: Needs,
    pub(super) builds: Vec<Built>,
    pub(super) forking: Forking,
    pub(super) folders: Vec<String>,
    pub(super) working_folder: String,
    pub(super) links: Vec<(String, PathBuf)>,
    pub(super) setting: Setting,
    /// Holds converted sources for as long as they are needed.
    pub(super) _keep: Vec<Scratch>,
}

/// The environment and permissions that a toolchain's programs get.
#[derive(Clone, Default)]
pub(super) struct Setting {
    pub environment: Vec<(String, String)>,
    pub access: Option<Access>,
}

impl Setting {
    pub fn allow(&mut self, path: &Path) {
        self.access.iter_mut().for_each(|access| access.allow(path));
    }

    /// Puts a value before whatever the variable holds.
    pub fn prepend(&mut self, name: &str, value: String, separator: &str) {
        match self.environment.iter_mut().rfind(|(known, _)| known == name) {
            Some((_, old)) => *old = format!("{value}{separator}{old}"),
            None => self.environment.push((name.to_owned(), value)),
        }
    }

    pub fn launch(
        &self,
        command: &[String],
        workspace: &Workspace,
        folder: &str,
        limits: Limits,
    ) -> Launch {
        let (temporary, copy) = (workspace.temporary(), workspace.copy());
        let place = |text: &String| {
            text.replace(TEMPORARY, &temporary.to_string_lossy())
                .replace(COPY, &copy.to_string_lossy())
        };
        Launch {
            command: command.iter().map(place).collect(),
            working_folder: copy.join(folder),
            environment: self
                .environment
                .iter()
                .map(|(name, value)| (name.clone(), place(value)))
                .collect(),
            scratch: workspace.root().to_owned(),
            scratch_bytes: 0,
            access: self.access.clone(),
            limits,
            may_fork: false,
            imports: Vec::new(),
        }
    }
}

impl Runnable {
    pub fn clean(&self, workspace: &mut Workspace) -> Result<()> {
        workspace.reset(&self.files, &self.folders, &self.links)
    }

    pub fn launch(&self, command: &[String], workspace: &Workspace, limits: Limits) -> Launch {
        let launch = self.setting.launch(command, workspace, &self.working_folder, limits);
        let scratch_bytes = self.files.iter().map(|file| file.bytes + 8192).sum();
        let driver = self.driver_imports.as_ref().filter(|(path, _)| command.get(1) == Some(path));
        let imports = driver.map(|(_, imports)| imports.clone()).unwrap_or_default();
        Launch { scratch_bytes, may_fork: self.forking == Forking::Always, imports, ..launch }
    }

    /// Runs in another program's folder, which it may read, and keeps its own files in `own`.
    pub fn launch_in(
        &self,
        folder: Option<&Path>,
        arguments: &[String],
        own: &Workspace,
        limits: Limits,
    ) -> Launch {
        let in_full = |word: &String| match *word == self.entry_file_name() {
            true => self.folder_in(own).join(word).to_string_lossy().into_owned(),
            false => word.clone(),
        };
        let command: Vec<String> =
            self.command.iter().map(in_full).chain(arguments.iter().cloned()).collect();
        let mut launch = Launch { may_fork: false, ..self.launch(&command, own, limits) };
        if let Some(folder) = folder {
            launch.working_folder = folder.to_owned();
            launch.access.iter_mut().for_each(|access| access.allow(folder));
        }
        launch
    }

    /// What the next run gets. Whatever was played before this last changed must be played again.
    pub fn pinning(&self) -> Pinning {
        if self.is_pinned { self.needs.pinning() } else { Pinning::default() }
    }

    /// Whether that changes anything.
    pub fn give_a_tmp(&mut self) -> bool {
        let access = self.setting.access.as_mut();
        access.is_some_and(|access| !std::mem::replace(&mut access.own_tmp, true))
    }

    pub fn always_forks(&self) -> bool {
        self.forking == Forking::Always && self.setting.access.is_some()
    }

    /// Whether that changes anything.
    pub fn stop_forking(&mut self) -> bool {
        std::mem::replace(&mut self.forking, Forking::Never) != Forking::Never
    }

    pub(super) fn hold(&mut self, built: Built) {
        self.allow(&built.folder);
        self.builds.push(built);
    }

    /// Whether all that it runs from is still in the cache.
    pub fn is_intact(&self) -> bool {
        self.builds.iter().all(Built::is_intact)
    }

    /// Gives a launch its seed, where the dice are pinned. The file must last as long as the run.
    pub fn pin(
        &self,
        launch: &mut Launch,
        seed: u64,
        draws: Option<&Draws>,
        awaits_draws: bool,
    ) -> Result<Option<RunFile>> {
        if !self.is_pinned {
            return Ok(None);
        }
        launch.may_fork |= self.forking.allows(seed);
        let file = RunFile::create(&launch.scratch, &self.needs, seed, draws, awaits_draws)
            .writing(&launch.scratch)?;
        // What the toolchain sets comes later, and wins.
        launch.environment.splice(0..0, file.environment());
        Ok(Some(file))
    }

    /// The folder in which the program runs.
    pub fn folder_in(&self, workspace: &Workspace) -> PathBuf {
        workspace.copy().join(&self.working_folder)
    }

    pub fn allow(&mut self, path: &Path) {
        self.setting.allow(path);
    }

    pub fn entry_text(&self) -> String {
        let entry = self.files.iter().find(|file| Some(&file.name) == self.entry.as_ref());
        entry.map(text_of).unwrap_or_default()
    }

    pub fn entry_file_name(&self) -> &str {
        file_name(self.entry.as_deref().unwrap_or_default())
    }
}
