//! `homeplate grade`: grades a whole class.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::options::{AssignmentOption, PlayOptions};
use super::results_folder::ResultsFolder;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::class::{AssignmentAt, Batch, Download, Overrides, Store};
use crate::report::{ClassResults, Graded, Layout, Shard, one_line};

/// Grade a whole class
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate grade submissions --out results
  homeplate grade canvas.zip --out results --gradebook grades-export.csv
  homeplate grade submissions --out results --marks marks.csv
  homeplate grade submissions --out part-2 --shard 2/4
  homeplate grade repositories --assignment course.toml --out term

Run the same command again to go on after an interruption, or to grade only what has changed.")]
pub struct Arguments {
    /// A folder of submissions, Classroom 50 clones, or a Canvas, Moodle or Gradescope download
    pub path: PathBuf,
    #[command(flatten)]
    pub assignment: AssignmentOption,
    #[command(flatten)]
    pub results: ResultsFolder,
    /// Read the download in this layout [default: the one that all of it fits]
    #[arg(long, value_enum)]
    pub layout: Option<Layout>,
    /// A folder of ID.toml files, each of which changes the assignment for one submission
    #[arg(long, value_name = "DIR")]
    pub overrides: Option<PathBuf>,
    /// Grade only the I-th of N equal parts, counted from 1; see `homeplate merge`
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    play: PlayOptions,
}

fn parse_shard(text: &str) -> std::result::Result<Shard, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    let shard = numbers
        .filter(|(index, count)| (1..=*count).contains(index))
        .map(|(index, count)| Shard { index, count });
    shard.ok_or_else(|| "write it as I/N, with I from 1 to N".to_owned())
}

/// One assignment, and what was handed in for it.
pub struct ToGrade<'a> {
    pub assignment: &'a Assignment,
    /// As a student's `check` would name it.
    pub named: &'a str,
    pub download: &'a Download,
    pub overrides: &'a Overrides,
    /// The exercise's folder, in a homework that has several.
    pub part: &'a str,
    /// Begins each line of progress.
    pub label: &'a str,
}

pub fn existing(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| dunce::canonicalize(path).ok()).collect()
}

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    let (Arguments { path, results, .. }, named) = (arguments, &arguments.assignment.assignment);
    let assignment = Assignment::load(named, None)?;
    let titles = [Lang::En, Lang::Ko].map(|lang| assignment.title.get(lang).to_owned());
    let mut folder = results.open(&assignment.name, titles.to_vec(), Vec::new())?;
    let overrides = arguments.overrides.clone().or_else(|| {
        let tell = |it: &PathBuf| {
            output::tell(&format!("As before, with the overrides in {}.", it.display()))
        };
        folder.earlier_overrides("").inspect(tell)
    });
    folder.protect([path].into_iter().chain(&overrides).chain(&assignment.private))?;
    let assignments = vec![AssignmentAt::new("", named, overrides.as_deref())];
    folder.note_the_origin(path, None, assignments);
    let own = existing(folder.own_paths().iter().chain(&overrides).chain(&assignment.private));
    arguments.refuse_what_is_unsafe()?;
    let download = Download::open(path, arguments.layout, &own)?;
    download.warning.iter().for_each(|warning| output::tell(&format!("warning: {warning}")));
    let read_overrides =
        |folder| Overrides::read(folder, arguments.overrides.is_some(), named, &download);
    let overrides = overrides.as_deref().map(read_overrides).transpose()?.unwrap_or_default();
    folder.check_against(&download, &assignment, &overrides)?;
    let store = Store::open(&results.out)?;
    let class = download.inside.iter().fold(path.clone(), |path, folder| path.join(folder));
    output::tell(&format!(
        "Grading {} ({}) against {}. Submissions: {}",
        one_line(&class.to_string_lossy()),
        download.layout.title(),
        assignment.name,
        download.part(arguments.shard).len()
    ));
    let to_grade = ToGrade {
        assignment: &assignment,
        named,
        download: &download,
        overrides: &overrides,
        part: "",
        label: "",
    };
    let graded = arguments.grade(&to_grade, &store, [own, existing([path])].concat(), lang)?;
    results.publish(folder, graded, &store)
}

impl Arguments {
    pub fn refuse_what_is_unsafe(&self) -> Result<()> {
        if existing([&self.path]).iter().any(|class| existing([&self.results.out]).contains(class))
        {
            return Err(Error::usage("--out must not be the folder of submissions itself"));
        }
        if !self.play.no_sandbox && !crate::process::protections().files {
            return Err(Error::machine(
                "this machine cannot isolate files, so a submission could read the others and change the results \
                 (see `homeplate doctor`). Grade on Linux 5.13 or later, or accept that with --no-sandbox",
            ));
        }
        Ok(())
    }

    /// No program may read what is `private`.
    pub fn grade(
        &self,
        to_grade: &ToGrade,
        store: &Store,
        private: Vec<PathBuf>,
        lang: Lang,
    ) -> Result<ClassResults> {
        let (&ToGrade { assignment, named, download, overrides, part, label }, play) =
            (to_grade, &self.play);
        let mut grader =
            play.grader(assignment, lang, (play.jobs() / download.entries.len()).max(1))?;
        grader.private = private;
        let rerun = [vec!["homeplate".to_owned(), "check".to_owned()], play.rerun(named)].concat();
        let run = Batch {
            grader: &grader,
            assignment,
            overrides,
            download,
            store,
            shard: self.shard,
            part,
            rerun,
        };
        let total = download.part(self.shard).len();
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| progress_bar(total).with_prefix(label.to_owned()));
        let (mut done, mut reused) = (0, 0);
        let graded = run.grade(play.jobs(), |graded, was_reused| {
            (done, reused) = (done + 1, reused + usize::from(was_reused));
            match &bar {
                Some(bar) => {
                    bar.inc(1);
                    // Stored results come at once, and would make the time left far too short.
                    if was_reused {
                        bar.reset_eta();
                    }
                }
                None if was_reused => {}
                None => output::tell(&format!(
                    "{label}[{done}/{total}] {}: {}",
                    graded.id,
                    outcome(graded)
                )),
            }
        });
        bar.inspect(ProgressBar::finish_and_clear);
        let graded = graded?;
        if reused > 0 && label.is_empty() {
            output::tell(&format!(
                "{reused} of {total} were unchanged since they were last graded."
            ));
        }
        Ok(graded)
    }
}

fn outcome(graded: &Graded) -> String {
    match graded.grade() {
        Some(grade) => format!("{grade}/{}", graded.report.max_score),
        None if graded.error.is_some() => "the grader failed".to_owned(),
        None => graded.standing().to_owned(),
    }
}

fn progress_bar(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix}{bar:40.cyan/blue} {pos}/{len}, {eta} left");
    ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
