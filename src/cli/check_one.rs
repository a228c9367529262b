//! The options of `homeplate check`, and the check of one submission by them.

use std::path::{Path, PathBuf};

use clap::Args;

use super::destination::{Destination, parse_output, write};
use super::options::{DEFAULT_ASSIGNMENT, PlayOptions};
use super::scope::{One, Scope, Sought};
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, text, tr};
use crate::class::Upload;
use crate::course;
use crate::grader::{Grader, Request};
use crate::report::{self, Format, Report, View};

/// More workers than this only wait for each other's process starts.
const MOST_WORKERS: usize = 8;

/// Check one submission, and show pass or fail for each rule
#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  homeplate check                                  the program in this folder
  homeplate check game.c --watch                   again on every save
  homeplate check --assignment baseball-menu       another homework
  homeplate check --format junit=report.xml        a file as well as the usual report
  homeplate check -- ruby game.rb                  any command")]
pub struct Arguments {
    /// A file or a folder [default: .]
    pub(super) path: Option<PathBuf>,
    #[command(flatten)]
    pub(super) assignment: Sought,
    /// terminal, json, junit, markdown, html, github, gradescope or classroom50. May be repeated;
    /// one at most goes to standard output
    #[arg(short = 'f', long = "format", value_name = "FORMAT[=FILE]", value_parser = parse_output)]
    pub(super) outputs: Vec<Destination>,
    /// The file in which the program starts, where there are several
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    entry: Option<String>,
    /// Show only this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Show every rule, every mistake that was found, and whole dialogues
    #[arg(short, long)]
    pub(super) verbose: bool,
    /// Check again whenever a file is saved
    #[arg(short, long)]
    pub(super) watch: bool,
    /// A TOML file that changes the assignment for this submission
    #[arg(long = "override", value_name = "FILE")]
    override_file: Option<PathBuf>,
    /// Show the details of hidden rules too
    #[arg(long)]
    show_hidden: bool,
    /// Gradescope's submission_metadata.json, by which the late penalty is taken off
    #[arg(long, value_name = "FILE")]
    submission_metadata: Option<PathBuf>,
    /// In a course, check only the homeworks that have changed since this commit
    #[arg(long, value_name = "COMMIT", env = "HOMEPLATE_CHANGED_SINCE")]
    pub(super) changed_since: Option<String>,
    /// Run this instead of looking for a program
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    pub(super) play: PlayOptions,
}

impl Arguments {
    pub(super) fn scope(&self) -> Result<Scope> {
        self.assignment.scope(self.path.as_deref())
    }

    /// Whether it asks for something that only one submission can have.
    pub(super) fn is_for_one(&self) -> bool {
        self.entry.is_some()
            || self.rule.is_some()
            || self.override_file.is_some()
            || self.submission_metadata.is_some()
            || !self.command.is_empty()
    }

    /// All that bears on a result, besides the files.
    pub(super) fn settings(&self, lang: Lang) -> String {
        format!(
            "{:?}",
            (
                self.play.rerun(""),
                self.play.no_sandbox,
                self.verbose,
                self.show_hidden,
                lang,
                &self.assignment.assignment
            )
        )
    }

    pub(super) fn prepare(&self, one: &One, lang: Lang) -> Result<(Assignment, Grader)> {
        let assignment = Assignment::load(&one.assignment, self.override_file.as_deref())?;
        if one.is_found && assignment.folder.is_some() {
            course::refuse_what_runs_outside(&assignment, &one.assignment)?;
        }
        let mut grader = self.play.grader(&assignment, lang, self.play.jobs().min(MOST_WORKERS))?;
        if let Some(id) = self.rule.as_ref().filter(|id| !assignment.grades(id)) {
            return Err(Error::Usage(text!(
                "this assignment has no rule `{id}`; `homeplate rules` lists them",
                "이 과제에는 `{id}` 규칙이 없습니다. `homeplate rules`로 목록을 확인하세요"
            )));
        }
        (grader.only_rule, grader.verbose) = (self.rule.clone(), self.verbose);
        // A report of an earlier run is no part of the submission.
        grader.private = self
            .outputs
            .iter()
            .filter_map(|output| dunce::canonicalize(output.file.as_ref()?).ok())
            .collect();
        Ok((assignment, grader))
    }

    fn request<'a>(&'a self, path: Option<&'a Path>) -> Request<'a> {
        let word = |path: &Path| path.to_string_lossy().into_owned();
        let mut rerun = vec!["homeplate".to_owned(), "check".to_owned()];
        rerun.extend(path.map(word));
        rerun.extend(self.assignment.rerun(path));
        rerun.extend(self.play.rerun(DEFAULT_ASSIGNMENT));
        rerun.extend(self.entry.iter().flat_map(|entry| ["--entry".to_owned(), entry.clone()]));
        rerun.extend(
            self.override_file.iter().flat_map(|file| ["--override".to_owned(), word(file)]),
        );
        Request {
            path,
            entry: self.entry.as_deref(),
            command: &self.command,
            rerun,
            ..Request::default()
        }
    }

    /// Changes when the submission or the assignment does.
    pub(super) fn fingerprint(&self, lang: Lang) -> Result<String> {
        let mut fingerprint = disk::Fingerprint::default();
        for one in self.scope()?.submissions() {
            let (assignment, grader) = self.prepare(&one, lang)?;
            for file in grader.open(&assignment, &self.request(one.path.as_deref()))?.files {
                fingerprint.add_stamp(&file.path);
            }
            fingerprint.add(&assignment.hash);
        }
        for word in &self.command {
            fingerprint.add_stamp(Path::new(word));
        }
        Ok(fingerprint.hex())
    }

    /// As the student may see it.
    pub(super) fn report(
        &self,
        path: Option<&Path>,
        assignment: &Assignment,
        grader: &Grader,
    ) -> Result<Report> {
        let report = grader.check(assignment, &self.request(path))?;
        Ok(if self.show_hidden { report } else { report::for_student(&report) })
    }

    pub(super) fn check_one(&self, mut one: One, lang: Lang) -> Result<Exit> {
        let (assignment, grader) = self.prepare(&one, lang)?;
        if one.path.is_none() && !self.is_for_one() {
            one.path = course::own_folder_of(&assignment, Path::new("."));
        }
        let upload = self.submission_metadata.as_deref().map(Upload::read).transpose()?;
        let report = match self.report(one.path.as_deref(), &assignment, &grader) {
            // A platform shows students nothing but its result file, so the reason must stand there.
            Err(ref error @ (Error::Usage(ref why) | Error::Machine(ref why))) => {
                let refusal = grader.refusal(&assignment, why.clone());
                let mut platforms = self.outputs.iter().filter(|output| {
                    matches!(output.format, Format::Gradescope | Format::Classroom50)
                });
                platforms.try_for_each(|output| write(&refusal, &View::default(), output))?;
                return Err(error.clone());
            }
            other => other?,
        };
        let report = match &upload {
            Some(upload) => upload.charged(report, &assignment)?,
            None => report,
        };
        let is_whole = self.rule.is_none() && self.command.is_empty();
        let submission = Some(one.path.as_deref().unwrap_or(Path::new("."))).filter(|_| is_whole);
        let progress = submission.and_then(|path| report::since_the_last_check(&report, path));
        let view = View { in_full: self.verbose || self.rule.is_some(), progress };
        let usual = self
            .outputs
            .iter()
            .all(|output| output.file.is_some())
            .then_some(Destination { format: Format::Terminal, file: None });
        let folder = one
            .path
            .as_ref()
            .filter(|path| path.is_dir() && path.is_relative() && path.file_name().is_some());
        let folder = folder.map(|it| {
            it.strip_prefix(".").unwrap_or(it).to_string_lossy().trim_end_matches('/').to_owned()
        });
        // One file that cannot be written must not cost the other reports.
        let written: Vec<Result<()>> = usual
            .iter()
            .chain(&self.outputs)
            .map(|output| match &folder {
                Some(folder) if output.format == Format::Github => {
                    write(&report.clone().seen_from_above(folder), &view, output)
                }
                _ => write(&report, &view, output),
            })
            .collect();
        written.into_iter().collect::<Result<()>>()?;
        let is_no_such_game = is_whole && 4.0 * report.score.0 <= report.max_score.0;
        if is_no_such_game && one.assignment == DEFAULT_ASSIGNMENT && !one.is_found {
            output::tell(&tr!(
                lang,
                "note: this was checked as the homework `{DEFAULT_ASSIGNMENT}`. If yours is another, name it with --assignment",
                "참고: `{DEFAULT_ASSIGNMENT}` 과제로 검사했습니다. 다른 과제라면 --assignment로 지정하세요"
            ));
        }
        Ok(if report.passed { Exit::Fine } else { Exit::NotPassed })
    }
}
