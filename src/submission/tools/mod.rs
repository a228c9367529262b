//! Which installation of each compiler and interpreter grades a language.

pub mod folders;
mod hello;
mod installed;
mod lack;
pub mod libraries;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use indexmap::IndexMap;

use self::installed::{Installation, Installed};
use crate::assignment::Assignment;
use crate::assignment::model::{Tool, Version};
use crate::base::disk::Fingerprint;
use crate::base::error::{Error, Result};
use crate::base::language::text;
use crate::base::once_each::OnceEach;
use crate::base::parallel::locked;

/// What a language goes without, because it does not work on this machine otherwise.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Concessions {
    /// As for an old Kotlin on a new JDK.
    pub no_newest: bool,
    /// As for a runtime that is newer than our kit.
    pub no_pinning: bool,
}

#[derive(Default)]
pub struct Tools {
    installed: OnceEach<Vec<String>, Option<Installed>>,
    concessions: Mutex<HashMap<String, Concessions>>,
    /// For each language, whether its `hello` runs.
    pub(super) proved: OnceEach<String, Result<()>>,
}

impl Tools {
    /// The newest, unless the language is held back.
    pub fn find(&self, tool: &Tool, language: &str) -> Option<Installation> {
        let installed = self.installed.get(tool.names.clone(), || Installed::of(tool))?;
        let takes_the_usual = self.concessions(language).no_newest;
        Some(if takes_the_usual { installed.usual } else { installed.newest })
    }

    pub fn require(&self, tool: &Tool, language: &str) -> Result<Installation> {
        let (name, install) = (tool.names.join(" or "), &tool.install);
        let found = self.find(tool, language).ok_or_else(|| {
            Error::Machine(text!(
                "this submission needs {name}, which was not found on the PATH. Install {install}",
                "이 제출물을 실행하려면 {name} 프로그램이 필요한데 PATH에 없습니다. 설치하세요: {install}"
            ))
        })?;
        match (
            tool.least.as_ref().filter(|least| found.version.is_older_than(least)),
            &found.version,
        ) {
            (Some(least), version) => Err(Error::Machine(text!(
                "this assignment needs version {least} or later of {name}, and this machine has {version}",
                "이 과제에는 {name} {least} 이상이 필요한데 이 컴퓨터에는 {version} 버전이 있습니다"
            ))),
            _ => Ok(found),
        }
    }

    pub fn concessions(&self, language: &str) -> Concessions {
        self.by_language().get(language).copied().unwrap_or_default()
    }

    pub fn all_concessions(&self) -> HashMap<String, Concessions> {
        self.by_language().clone()
    }

    pub(super) fn concede(&self, language: &str, how: Concessions) {
        self.by_language().insert(language.to_owned(), how);
    }

    fn by_language(&self) -> MutexGuard<'_, HashMap<String, Concessions>> {
        locked(&self.concessions)
    }

    /// By the tools' names in the assignment.
    pub fn versions(&self, assignment: &Assignment, language: &str) -> IndexMap<String, Version> {
        let version =
            |(name, tool): (&String, _)| Some((name.clone(), self.find(tool, language)?.version));
        let versions = assignment.tools_of(language).filter_map(version);
        versions.filter(|(_, version)| version.is_known()).collect()
    }

    /// Changes when the tools of this language are replaced, or gain a package.
    pub fn stamp(&self, assignment: &Assignment, language: &str) -> String {
        let toolchain = assignment.toolchains.get(language);
        let mut stamp = Fingerprint::default();
        for (name, tool) in &assignment.tools {
            if toolchain.is_none_or(|toolchain| toolchain.mentions(name))
                && let Some(found) = self.find(tool, language)
            {
                stamp.add_stamp(&found.program);
                stamp.add_stamp(&found.home.join(tool.home_holds.as_deref().unwrap_or("release")));
                let of_packages =
                    found.folders.iter().filter(|folder| !found.home.starts_with(folder));
                of_packages.for_each(|folder| _ = stamp.add_stamp(folder));
            }
        }
        stamp.hex()
    }
}
