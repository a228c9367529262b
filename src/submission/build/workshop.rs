//! Makes what builds and runs rest on, from files of ours alone and with the machine's own tools.

use std::fs;
use std::path::PathBuf;

use super::cache::{self, Built};
use crate::base::disk::scratch;
use crate::base::error::{Context, Result};
use crate::process::{Ending, Limits, Program};
use crate::submission::Workspace;
use crate::submission::runnable::Setting;

#[derive(Clone, Copy)]
pub(in crate::submission) struct Workshop<'a> {
    pub setting: &'a Setting,
    pub limits: Limits,
    /// Changes when the language's tools do.
    pub tools: &'a str,
}

impl Workshop<'_> {
    pub fn succeeds(self, command: &[String], workspace: &Workspace) -> bool {
        Program::run_to_end(&self.setting.launch(command, workspace, "", self.limits))
            .is_ok_and(|heard| heard.ending == Some(Ending::Exited(0)))
    }

    /// Keeps the files with all that the commands add to them. `None` if one fails.
    pub fn make(
        self,
        files: &[(&str, &str)],
        commands: &[Vec<String>],
        kept: Option<PathBuf>,
    ) -> Result<Option<Built>> {
        let mut workspace = Workspace::new()?;
        workspace.reset(&[], &[], &[])?;
        for (name, text) in files {
            fs::write(workspace.copy().join(name), text).writing(&workspace.copy())?;
        }
        let succeeds = commands.iter().all(|command| self.succeeds(command, &workspace));
        // A full disk must not pass for a machine that cannot do it.
        scratch::prove_room(1)?;
        succeeds.then(|| cache::keep(&workspace.copy(), kept)).transpose()
    }

    /// For what only saves time. A failure is kept as an empty folder, and so is not met again.
    pub fn try_once(
        self,
        files: &[(&str, &str)],
        commands: &[Vec<String>],
        kept: PathBuf,
    ) -> Option<Built> {
        let made = self.make(files, commands, Some(kept.clone())).ok()?;
        made.or_else(|| self.make(&[], &[], Some(kept)).ok()?)
    }
}
