//! `homeplate grade`: grades a whole class.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::options::{AssignmentOption, PlayOptions};
use super::results_folder::ResultsFolder;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::class::{self, Download, Overrides, Run, Store};
use crate::report::{ClassResults, Graded, Layout, Shard, one_line};

/// Grade a whole class
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate grade submissions --out results
  homeplate grade canvas.zip --out results --gradebook grades-export.csv
  homeplate grade submissions --out results --marks marks.csv
  homeplate grade submissions --out part-2 --shard 2/4

Run the same command again to go on after an interruption, or to grade only what has changed.")]
pub struct Arguments {
    /// A folder of submissions, Classroom 50 clones, or a Canvas, Moodle or Gradescope download
    path: PathBuf,
    #[command(flatten)]
    assignment: AssignmentOption,
    #[command(flatten)]
    results: ResultsFolder,
    /// Read the download in this layout [default: the one that all of it fits]
    #[arg(long, value_enum)]
    layout: Option<Layout>,
    /// A folder of ID.toml files, each of which changes the assignment for one submission
    #[arg(long, value_name = "DIR")]
    overrides: Option<PathBuf>,
    /// Grade only the I-th of N equal parts, counted from 1; see `homeplate merge`
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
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

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    let Arguments { path, results, play, .. } = arguments;
    let assignment = Assignment::load(&arguments.assignment.assignment, None)?;
    let titles = [Lang::En, Lang::Ko].map(|lang| assignment.title.get(lang).to_owned());
    let mut folder = results.open(&assignment.name, titles.to_vec(), Vec::new())?;
    folder.protect([path].into_iter().chain(&arguments.overrides).chain(&assignment.private))?;
    folder.note_the_origin(path, &arguments.assignment.assignment, arguments.overrides.as_deref());
    let existing = |paths: &mut dyn Iterator<Item = &PathBuf>| -> Vec<PathBuf> {
        paths.filter_map(|path| dunce::canonicalize(path).ok()).collect()
    };
    let own = existing(
        &mut folder.own_paths().iter().chain(&arguments.overrides).chain(&assignment.private),
    );
    if existing(&mut [path].into_iter())
        .iter()
        .any(|class| existing(&mut [&results.out].into_iter()).contains(class))
    {
        return Err(Error::usage("--out must not be the folder of submissions itself"));
    }
    let download = Download::open(path, arguments.layout, &own)?;
    download.warning.iter().for_each(|warning| output::tell(&format!("warning: {warning}")));
    let read_overrides =
        |folder| Overrides::read(folder, &arguments.assignment.assignment, &download);
    let overrides =
        arguments.overrides.as_deref().map(read_overrides).transpose()?.unwrap_or_default();
    folder.check_against(&download, &assignment, &overrides)?;
    if !play.no_sandbox && !crate::process::protections().files {
        return Err(Error::machine(
            "this machine cannot isolate files, so a submission could read the others and change the results \
             (see `homeplate doctor`). Grade on Linux 5.13 or later, or accept that with --no-sandbox",
        ));
    }
    let store = Store::open(&results.out)?;
    let mut grader =
        play.grader(&assignment, lang, (play.jobs() / download.entries.len()).max(1))?;
    grader.private = [own, existing(&mut [path].into_iter())].concat();
    let rerun = [
        vec!["homeplate".to_owned(), "check".to_owned()],
        play.rerun(&arguments.assignment.assignment),
    ]
    .concat();
    let run = Run {
        grader: &grader,
        assignment: &assignment,
        overrides: &overrides,
        download: &download,
        store: &store,
        shard: arguments.shard,
        rerun,
    };

    let total = run.entries().len();
    output::tell(&format!(
        "Grading {} ({}) against {}. Submissions: {total}",
        one_line(
            &download
                .inside
                .iter()
                .fold(path.clone(), |path, folder| path.join(folder))
                .to_string_lossy()
        ),
        download.layout.title(),
        assignment.name
    ));
    let bar = std::io::stderr().is_terminal().then(|| progress_bar(total));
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
            None => output::tell(&format!("[{done}/{total}] {}: {}", graded.id, outcome(graded))),
        }
    });
    bar.inspect(ProgressBar::finish_and_clear);
    let graded = ClassResults { rule_hashes: class::rule_hashes(&assignment)?, ..graded? };
    if reused > 0 {
        output::tell(&format!("{reused} of {total} were unchanged since they were last graded."));
    }
    results.publish(folder, graded, &store)
}

fn outcome(graded: &Graded) -> String {
    match graded.grade() {
        Some(grade) => format!("{grade}/{}", graded.report.max_score),
        None if graded.error.is_some() => "the grader failed".to_owned(),
        None => graded.standing().to_owned(),
    }
}

fn progress_bar(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40.cyan/blue} {pos}/{len}, {eta} left");
    ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
