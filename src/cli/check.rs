//! `homeplate check`: grades one submission.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::{AssignmentOption, DEFAULT_ASSIGNMENT, PlayOptions};
use super::{Exit, output, watch};
use crate::assignment::Assignment;
use crate::base::disk;
use crate::base::error::{Context, Error, Result};
use crate::base::language::{Lang, text, tr};
use crate::class::Upload;
use crate::grader::{Grader, Request};
use crate::process;
use crate::report::{self, Format, Report, View};

/// More workers than this only wait for each other's process starts.
const MOST_WORKERS: usize = 8;

/// Check one submission, and show pass or fail for each rule
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate check                                  the program in this folder
  homeplate check game.c --watch                   again on every save
  homeplate check --assignment baseball-menu       another homework
  homeplate check --format junit=report.xml        a file as well as the usual report
  homeplate check -- ruby game.rb                  any command")]
pub struct Arguments {
    /// A file or a folder [default: .]
    path: Option<PathBuf>,
    #[command(flatten)]
    assignment: AssignmentOption,
    /// terminal, json, junit, markdown, html, github, gradescope or classroom50. May be repeated;
    /// one at most goes to standard output
    #[arg(short = 'f', long = "format", value_name = "FORMAT[=FILE]", value_parser = parse_output)]
    outputs: Vec<Output>,
    /// The file in which the program starts, where there are several
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    entry: Option<String>,
    /// Show only this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Show every rule, every mistake that was found, and whole dialogues
    #[arg(short, long)]
    verbose: bool,
    /// Check again whenever a file is saved
    #[arg(short, long)]
    watch: bool,
    /// A TOML file that changes the assignment for this submission
    #[arg(long = "override", value_name = "FILE")]
    override_file: Option<PathBuf>,
    /// Show the details of hidden rules too
    #[arg(long)]
    show_hidden: bool,
    /// Gradescope's submission_metadata.json, by which the late penalty is taken off
    #[arg(long, value_name = "FILE")]
    submission_metadata: Option<PathBuf>,
    /// Run this instead of looking for a program
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    play: PlayOptions,
}

#[derive(Clone)]
struct Output {
    format: Format,
    file: Option<PathBuf>,
}

fn parse_output(text: &str) -> std::result::Result<Output, String> {
    let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file)));
    let names = || {
        Format::value_variants()
            .iter()
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
    };
    let format = Format::from_str(name, true)
        .map_err(|_| format!("the formats are {}", names().collect::<Vec<_>>().join(", ")))?;
    match file {
        Some("") => Err("a file name must follow `=`".to_owned()),
        file => Ok(Output { format, file: file.map(PathBuf::from) }),
    }
}

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    if arguments.outputs.iter().filter(|output| output.file.is_none()).count() > 1 {
        return Err(Error::usage(
            "only one format can go to standard output; send the others to files, as in --format json=result.json",
        ));
    }
    let found = process::protections();
    let isolates = found.files && found.network;
    if !arguments.play.no_sandbox && !isolates {
        output::tell(&tr!(
            lang,
            "note: this machine cannot isolate the program, so it runs with your own access (see `homeplate doctor`)",
            "참고: 이 컴퓨터에서는 프로그램을 격리할 수 없어 사용자 권한 그대로 실행합니다(`homeplate doctor` 참고)"
        ));
    }
    if arguments.watch {
        return watch::run(&|| arguments.fingerprint(lang), &|| arguments.check(lang), lang);
    }
    arguments.check(lang)
}

impl Arguments {
    fn prepare(&self, lang: Lang) -> Result<(Assignment, Grader)> {
        let assignment =
            Assignment::load(&self.assignment.assignment, self.override_file.as_deref())?;
        let mut grader = self.play.grader(&assignment, lang, self.play.jobs().min(MOST_WORKERS))?;
        if let Some(id) =
            self.rule.as_ref().filter(|id| assignment.rules.get(*id).is_none_or(|rule| rule.drop))
        {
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

    fn request(&self) -> Request<'_> {
        let word = |path: &Path| path.to_string_lossy().into_owned();
        let mut rerun = vec!["homeplate".to_owned(), "check".to_owned()];
        rerun.extend(self.path.as_deref().map(word));
        rerun.extend(self.play.rerun(&self.assignment.assignment));
        rerun.extend(self.entry.iter().flat_map(|entry| ["--entry".to_owned(), entry.clone()]));
        rerun.extend(
            self.override_file.iter().flat_map(|file| ["--override".to_owned(), word(file)]),
        );
        Request {
            path: self.path.as_deref(),
            entry: self.entry.as_deref(),
            command: &self.command,
            rerun,
            ..Request::default()
        }
    }

    /// Changes when the submission or the assignment does.
    fn fingerprint(&self, lang: Lang) -> Result<String> {
        let (assignment, grader) = self.prepare(lang)?;
        let mut fingerprint = disk::Fingerprint::default();
        for file in grader.open(&assignment, &self.request())?.files {
            fingerprint.add_stamp(&file.path);
        }
        for word in &self.command {
            fingerprint.add_stamp(Path::new(word));
        }
        Ok(fingerprint.add(&assignment.hash).hex())
    }

    fn check(&self, lang: Lang) -> Result<Exit> {
        let (assignment, grader) = self.prepare(lang)?;
        let upload = self.submission_metadata.as_deref().map(Upload::read).transpose()?;
        let report = match grader.check(&assignment, &self.request()) {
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
        let report = if self.show_hidden { report } else { report::for_student(&report) };
        let report = match &upload {
            Some(upload) => upload.charged(report, &assignment)?,
            None => report,
        };
        let is_whole = self.rule.is_none() && self.command.is_empty();
        let submission = Some(self.path.as_deref().unwrap_or(Path::new("."))).filter(|_| is_whole);
        let progress = submission.and_then(|path| report::since_the_last_check(&report, path));
        let view = View { in_full: self.verbose || self.rule.is_some(), progress };
        let usual = self
            .outputs
            .iter()
            .all(|output| output.file.is_some())
            .then_some(Output { format: Format::Terminal, file: None });
        // One file that cannot be written must not cost the other reports.
        let written: Vec<Result<()>> =
            usual.iter().chain(&self.outputs).map(|output| write(&report, &view, output)).collect();
        written.into_iter().collect::<Result<()>>()?;
        let earns_nothing = is_whole && report.score.0 == 0.0;
        if earns_nothing && self.assignment.assignment == DEFAULT_ASSIGNMENT {
            output::tell(&tr!(
                lang,
                "note: this was checked as the homework `{DEFAULT_ASSIGNMENT}`. If yours is another, name it with --assignment",
                "참고: `{DEFAULT_ASSIGNMENT}` 과제로 검사했습니다. 다른 과제라면 --assignment로 지정하세요"
            ));
        }
        Ok(if report.passed { Exit::Fine } else { Exit::NotPassed })
    }
}

fn write(report: &Report, view: &View, destination: &Output) -> Result<()> {
    let render =
        |format: Format| report::render(report, format, view, &|name| std::env::var(name).ok());
    let text = render(destination.format)?;
    if destination.format == Format::Github {
        if destination.file.is_none() {
            output::print(&render(Format::Terminal)?)?;
        }
        if let Some(summary) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
            let markdown = render(Format::Markdown)?;
            let mut file = std::fs::File::options()
                .append(true)
                .create(true)
                .open(&summary)
                .writing(&summary)?;
            file.write_all(markdown.as_bytes()).writing(&summary)?;
        }
    }
    match &destination.file {
        Some(file) => {
            disk::write_atomically(file, anstream::adapter::strip_str(&text).to_string().as_bytes())
        }
        None => output::print(&text).map(drop),
    }
}
