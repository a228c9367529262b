//! What git knows of a student's repository. Nothing here changes its working tree or its index.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::base::language::text;

pub struct Repository(PathBuf);

/// A commit that is about to be pushed.
pub struct Push {
    pub commit: String,
    pub name: String,
    pub changed: Vec<PathBuf>,
}

impl Repository {
    pub fn at(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    fn git(&self, words: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(words).current_dir(&self.0).stdin(Stdio::null());
        git
    }

    fn ask(&self, words: &[&str]) -> Option<String> {
        let answer = self.git(words).output().ok().filter(|answer| answer.status.success())?;
        Some(String::from_utf8_lossy(&answer.stdout).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// A question of `git rev-parse`.
    pub fn about(&self, question: &[&str]) -> Result<String> {
        self.ask(&[&["rev-parse"], question].concat()).ok_or_else(|| {
            Error::Usage(text!(
                "run this inside a git repository, with git installed",
                "git이 설치된 상태에서 git 저장소 안에서 실행하세요"
            ))
        })
    }

    fn commit(&self, name: &str) -> Option<String> {
        self.ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    fn paths(&self, words: &[&str]) -> Option<Vec<PathBuf>> {
        let listed = self.ask(
            &[
                &words[..1],
                &["--name-only", "--no-renames", "--relative", "-z"],
                &words[1..],
                &["--"],
            ]
            .concat(),
        )?;
        Some(
            listed
                .split('\0')
                .map(|it| it.trim_start_matches('\n'))
                .filter(|it| !it.is_empty())
                .map(PathBuf::from)
                .collect(),
        )
    }

    /// From this folder. `None` if that commit is not known here, as before a first push.
    pub fn changed_since(&self, earlier: &str, commit: &str) -> Option<Vec<PathBuf>> {
        self.paths(&["diff", &self.commit(earlier)?, commit])
    }

    /// `lines` are what git tells a pre-push hook. A deleted branch has no commit.
    pub fn pushes(&self, lines: &str, remote: &str) -> Vec<Push> {
        let mut pushes: Vec<Push> = Vec::new();
        for line in lines.lines() {
            let [.., ours, name, theirs] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                continue;
            };
            let Some(commit) = self.commit(ours) else { continue };
            let known = format!("--remotes={remote}");
            let unseen =
                || self.paths(&["log", "--format=", "--root", "-c", &commit, "--not", &known]);
            let changed = self.changed_since(theirs, &commit).or_else(unseen).unwrap_or_default();
            match pushes.iter_mut().find(|push| push.commit == commit) {
                Some(push) => push.changed.extend(changed),
                None => pushes.push(Push {
                    commit,
                    name: name.trim_start_matches("refs/heads/").to_owned(),
                    changed,
                }),
            }
        }
        pushes
    }

    /// The commit's files, in a folder `files` of their own.
    pub fn copy_of(&self, commit: &str) -> Result<(Scratch, PathBuf)> {
        let scratch = Scratch::new()?;
        let files = scratch.path().join("files");
        // The search for an assignment stops at a repository's root.
        std::fs::create_dir_all(files.join(".git")).writing(&files)?;
        let prefix = format!("--prefix={}/", files.display());
        for words in [
            &["read-tree", "--no-sparse-checkout", commit][..],
            &["checkout-index", "--all", &prefix],
        ] {
            let done = self
                .git(words)
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
                .output()
                .doing("run git")?;
            if !done.status.success() {
                return Err(Error::machine(format!(
                    "git could not copy the commit: {}",
                    String::from_utf8_lossy(&done.stderr)
                )));
            }
        }
        Ok((scratch, files))
    }
}
