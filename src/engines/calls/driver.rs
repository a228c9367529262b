//! Runs the function driver in the sandbox, and reads back what each call did.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::Value as Json;

use super::call::Call;
use crate::assignment::Assignment;
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Result};
use crate::console::{Commands, Series};
use crate::evidence::CallFault;
use crate::process::{Ending, Limits, Program};
use crate::submission::{Runnable, Workspace};

const SOURCE: &str = include_str!("driver.py");
const SLOW_IMPORTS: [&str; 4] = ["ast", "json", "threading", "typing"];
/// Small enough that a batch fits the limits on time and file size many times over.
const CALLS_PER_BATCH: usize = 25_000;
const LONGEST_RECORD: u64 = 4_100_000;
const MOST_SKIPPED_STATEMENTS: usize = 3;
/// If earlier functions took more of the time limit than this, a hang is tried again by itself.
const FAIR_SHARE: f64 = 0.1;

pub struct Driver(Scratch);

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Record {
    Unreadable {
        error: String,
        line: Option<u32>,
    },
    Importing {
        line: u32,
    },
    RanOnImport {
        line: u32,
    },
    Imported {
        lines: HashMap<String, u32>,
    },

    TooLarge,
    Missing,
    AskedForInput,
    Exited,
    Raised {
        error: String,
        line: Option<u32>,
        /// Its class, and those that it extends.
        kinds: Vec<String>,
    },
    Returned {
        value: Json,
        shown: String,
        #[serde(rename = "type")]
        type_name: String,
        asked: usize,
        printed: String,
        /// The arguments, if it has changed any.
        left: Option<Vec<Json>>,
    },
    #[serde(skip)]
    Stopped(Ending),
}

impl Record {
    /// Of a function that does nothing else.
    pub fn returning(value: Json) -> Self {
        let (shown, type_name, printed) = (value.to_string(), String::new(), String::new());
        Self::Returned { value, shown, type_name, asked: 0, printed, left: None }
    }
}

type Hear<'h, 'a> = &'h mut dyn FnMut(&Call<'a>, Record) -> Result<()>;

/// Functions that can be called: a submission's, or a closure that stands in for them.
pub trait Callee {
    /// Makes the calls and hands each to `hear`.
    fn call<'a>(
        &self,
        calls: &mut dyn Iterator<Item = Call<'a>>,
        import: &mut Loading,
        hear: Hear<'_, 'a>,
    ) -> Result<()>;
}

impl<F: Fn(&Call) -> Record> Callee for F {
    fn call<'a>(
        &self,
        calls: &mut dyn Iterator<Item = Call<'a>>,
        _: &mut Loading,
        hear: Hear<'_, 'a>,
    ) -> Result<()> {
        for call in calls {
            hear(&call, self(&call))?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Loading {
    /// The file does not parse, or importing it never got to the end.
    pub failed: bool,
    pub fault: Option<CallFault>,
    pub ran_lines: Vec<u32>,
    skipped: Vec<u32>,
    /// The line on which each function is defined.
    pub lines: HashMap<String, u32>,
}

impl Driver {
    /// `None` where the assignment or the language has no use for one.
    pub fn install(assignment: &Assignment, runnable: &mut Runnable) -> Result<Option<Self>> {
        if runnable.driver.is_empty()
            || (assignment.functions.is_empty() && assignment.submission.main_function.is_none())
        {
            return Ok(None);
        }
        let driver = Self(Scratch::new()?);
        fs::write(driver.path(), SOURCE).writing(&driver.path())?;
        runnable.allow(driver.0.path());
        let path = driver.path().to_string_lossy().into_owned();
        runnable.driver_imports = Some((path, SLOW_IMPORTS.map(String::from).to_vec()));
        Ok(Some(driver))
    }

    fn path(&self) -> std::path::PathBuf {
        self.0.path().join("homeplate_driver.py")
    }

    fn command(&self, runnable: &Runnable, mode: &str, rest: &[&str]) -> Vec<String> {
        let start = runnable
            .driver
            .iter()
            .map(|word| word.replace("{driver}", &self.path().to_string_lossy()));
        start
            .chain(
                [mode, runnable.entry_file_name()]
                    .iter()
                    .chain(rest)
                    .map(|word| (*word).to_owned()),
            )
            .collect()
    }

    /// The commands that run the submission, or take calls from the terminal, with the grader
    /// answering for these functions.
    pub fn mending(
        &self,
        assignment: &Assignment,
        runnable: &Runnable,
        functions: &[&str],
        takes_calls: bool,
    ) -> Commands {
        if takes_calls {
            return Commands {
                usual: self.command(runnable, "mend-calls", functions),
                through_main: None,
            };
        }
        let command = |main: &str| self.command(runnable, "mend", &[&[main], functions].concat());
        let main = self
            .through_main(assignment, runnable)
            .and(assignment.submission.main_function.as_deref());
        Commands { usual: command(""), through_main: main.map(command) }
    }

    /// The command that runs the submission and then calls its main function, if it defines one.
    pub fn through_main(
        &self,
        assignment: &Assignment,
        runnable: &Runnable,
    ) -> Option<Vec<String>> {
        let name = assignment.submission.main_function.as_deref()?;
        let defines = |line: &str| {
            line.strip_prefix("def ")
                .is_some_and(|rest| rest.split('(').next().map(str::trim) == Some(name))
        };
        let is_defined = runnable.entry_text().lines().any(defines);
        is_defined.then(|| self.command(runnable, "call-main", &[name]))
    }
}

/// Calls the functions of one submission.
pub struct Caller<'a> {
    pub assignment: &'a Assignment,
    pub runnable: &'a Runnable,
    pub driver: &'a Driver,
    /// Gives each batch its seed.
    pub series: Series,
}

impl Callee for Caller<'_> {
    /// A function that hangs or kills the driver is not called again, and the others go on in a new
    /// process.
    fn call<'a>(
        &self,
        calls: &mut dyn Iterator<Item = Call<'a>>,
        import: &mut Loading,
        hear: Hear<'_, 'a>,
    ) -> Result<()> {
        let mut workspace = Workspace::new()?;
        let mut stopped: Vec<&str> = Vec::new();
        let mut batch: Vec<Call> = Vec::new();
        while !import.failed {
            let wanted = CALLS_PER_BATCH - batch.len();
            batch.extend((&mut *calls).filter(|call| !stopped.contains(&call.table)).take(wanted));
            if batch.is_empty() {
                break;
            }
            let (records, ending, spent) = self.run(&mut workspace, &batch, import)?;
            let (mut answered, mut importing, mut imported) = (0, None, false);
            for record in records {
                match record {
                    Record::Unreadable { error, line } => {
                        (import.failed, import.fault) =
                            (true, Some(CallFault::Unreadable { error, line }))
                    }
                    Record::Importing { line } => importing = Some(line),
                    Record::RanOnImport { line } => import.ran_lines.push(line),
                    Record::Imported { lines } => (imported, import.lines) = (true, lines),
                    record if answered < batch.len() => {
                        hear(&batch[answered], record)?;
                        answered += 1;
                    }
                    _ => break,
                }
            }
            let limits = self.assignment.limits;
            let was_short_of_time = ending.is_timeout()
                && batch.get(answered).is_some_and(|call| call.table != batch[0].table)
                && spent.as_secs_f64() > FAIR_SHARE * limits.seconds.min(limits.cpu_seconds);
            batch.drain(..answered);
            if !imported {
                import.failed |=
                    importing.is_none() || import.skipped.len() >= MOST_SKIPPED_STATEMENTS;
                import.skipped.extend(importing);
                import.ran_lines.extend(importing);
            } else if let Some(call) = batch.first().cloned().filter(|_| !was_short_of_time) {
                hear(
                    &call,
                    if let Ending::Exited(0) = ending {
                        Record::Exited
                    } else {
                        Record::Stopped(ending)
                    },
                )?;
                stopped.push(call.table);
                batch.retain(|other| other.table != call.table);
            }
        }
        Ok(())
    }
}

impl Caller<'_> {
    /// Also returns how long it took until the last record.
    fn run(
        &self,
        workspace: &mut Workspace,
        batch: &[Call],
        import: &Loading,
    ) -> Result<(impl Iterator<Item = Record> + use<>, Ending, Duration)> {
        let runnable = self.runnable;
        runnable.clean(workspace)?;
        let (calls, results) =
            (workspace.temporary().join("calls"), workspace.temporary().join("results"));
        write_calls(&calls, batch, &import.skipped).writing(&calls)?;
        // Opened first, so that the program cannot put a link in its place.
        let opened = File::options()
            .read(true)
            .append(true)
            .create_new(true)
            .open(&results)
            .writing(&results)?;
        let mut limits: Limits = self.assignment.limits;
        limits.file_mb = limits.file_mb.max(256);
        limits.disk_mb += 288;
        let command = self.driver.command(
            runnable,
            "batch",
            &[&calls.to_string_lossy(), &results.to_string_lossy()],
        );
        let began = SystemTime::now();
        let mut launch = runnable.launch(&command, workspace, limits);
        let _pins = runnable.pin(&mut launch, self.series.next_seed(), None, false)?;
        let ending = Program::run_to_end(&launch)?.ending;
        let last_record = opened.metadata().and_then(|found| found.modified()).unwrap_or(began);
        let mut reader = BufReader::new(opened);
        let records = std::iter::from_fn(move || {
            let mut line = Vec::new();
            (&mut reader).take(LONGEST_RECORD).read_until(b'\n', &mut line).ok()?;
            serde_json::from_slice(&line).ok()
        });
        Ok((
            records,
            ending.unwrap_or(Ending::Exited(0)),
            last_record.duration_since(began).unwrap_or_default(),
        ))
    }
}

fn write_calls(path: &Path, batch: &[Call], skipped: &[u32]) -> std::io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    serde_json::to_writer(&mut file, skipped)?;
    for call in batch {
        write!(file, "\n{}", call.line())?;
    }
    file.flush()
}
