//! Runs a suite to its last case. A case that hangs or ends the process fails alone, and a new
//! process goes on behind it.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use super::fixture::{Fixture, Obstacle, Ready};
use super::notes::{self, CaseResult, Noted, TraceFiles, test_of};
use super::{jvm, scripts};
use crate::base::disk;
use crate::base::disk::names::without_its_ending;
use crate::base::error::{Context, Result};
use crate::base::steady::until_steady;
use crate::console::RunSpec;
use crate::evidence::Trouble;
use crate::pin::Pinning;
use crate::process::{Ending, Limits, Program};
use crate::submission::Workspace;

/// A process gets this many times the limits of one case, which leaves room for the framework.
const ROOM: f64 = 1.5;
/// Once so many cases have hung, the others get a third of the time.
const PATIENT_HANGS: usize = 2;
const MOST_NOTES: u64 = 16 << 20;

#[derive(Default)]
pub struct SuiteRun {
    pub cases: Vec<CaseResult>,
    pub obstacle: Option<Obstacle>,
    /// The process ended outside any case, so there may be cases that nobody knows of.
    pub cut_short: Option<Ending>,
    pub runs: usize,
    pub pinning: Pinning,
}

pub struct Errand<'a> {
    /// Texts of which a case's name holds one.
    pub only: &'a [String],
    pub spec: &'a RunSpec,
    /// One failure is all that is asked for.
    pub stops_early: bool,
}

pub fn run(fixture: &Fixture, errand: &Errand) -> Result<SuiteRun> {
    let readied = match fixture.suite.language {
        "python" => scripts::python(fixture)?,
        "javascript" => scripts::node(fixture)?,
        _ => jvm::prepare(fixture)?,
    };
    let ready = match readied {
        Ok(ready) => ready,
        Err(obstacle) => return Ok(SuiteRun { obstacle: Some(obstacle), ..SuiteRun::default() }),
    };
    let pinning = || ready.runnable.pinning();
    let outcome = until_steady(pinning, || to_the_last_case(fixture, &ready, errand))?;
    Ok(SuiteRun { pinning: pinning(), ..outcome })
}

fn to_the_last_case(fixture: &Fixture, ready: &Ready, errand: &Errand) -> Result<SuiteRun> {
    let mut outcome = SuiteRun { cases: ready.left_out.clone(), ..SuiteRun::default() };
    let (mut listed, mut hangs) = (Vec::new(), 0);
    loop {
        let done: HashSet<String> = outcome.cases.iter().map(|(name, _)| name.clone()).collect();
        let (usual, room) = (
            fixture.builder.assignment.limits,
            if hangs < PATIENT_HANGS { ROOM } else { ROOM / 3.0 },
        );
        let limits = Limits {
            seconds: usual.seconds * room,
            cpu_seconds: usual.cpu_seconds * room,
            ..usual
        };
        let (noted, ending, last_share) = once(fixture, ready, errand, &done, limits)?;
        outcome.runs += 1;
        listed.extend(noted.listed);
        outcome.cases.extend(noted.cases.into_iter().filter(|(name, _)| !done.contains(name)));
        let has_gone_on = outcome.cases.iter().any(|(name, _)| !done.contains(name));
        let ending = as_written(ending, usual);
        match noted.running.filter(|_| !noted.has_ended) {
            _ if noted.broken.is_some() => outcome.obstacle = noted.broken.map(Obstacle::Trouble),
            // The cases before it have used up its time.
            Some(_) if ending.is_timeout() && has_gone_on && last_share < 1.0 / ROOM => continue,
            Some(name) if !done.contains(&name) => {
                hangs += usize::from(ending.is_timeout());
                outcome.cases.push((name, Some(Trouble::Stopped(ending))));
                if !errand.stops_early {
                    continue;
                }
            }
            _ if noted.has_ended => {}
            _ if outcome.runs == 1 && noted.started == 0 => {
                outcome.obstacle = Some(Obstacle::Trouble(Trouble::Stopped(ending)))
            }
            _ if has_gone_on && ending.is_timeout() => continue,
            _ => outcome.cut_short = Some(ending),
        }
        break;
    }
    let mut known: HashSet<String> = outcome
        .cases
        .iter()
        .flat_map(|(name, _)| [name, test_of(name)])
        .map(String::from)
        .collect();
    let why = outcome.cut_short.map_or(Trouble::NotRun, Trouble::Stopped);
    let unrun = listed.into_iter().filter(|name| !errand.stops_early && known.insert(name.clone()));
    outcome.cases.extend(unrun.map(|name| (name, Some(why.clone()))));
    Ok(outcome)
}

/// With the limit that the assignment states.
fn as_written(ending: Ending, limits: Limits) -> Ending {
    use crate::process::Limit::{Cpu, Wall};
    match ending {
        Ending::Exceeded(Cpu(_)) => Ending::Exceeded(Cpu(limits.cpu_seconds)),
        Ending::Exceeded(Wall(_)) => Ending::Exceeded(Wall(limits.seconds)),
        other => other,
    }
}

/// What one process noted, how it ended, and the share of its time that came after its last note.
/// The runner removes the file's name before any other code runs, so only it and we can reach it.
fn once(
    fixture: &Fixture,
    ready: &Ready,
    errand: &Errand,
    done: &HashSet<String>,
    limits: Limits,
) -> Result<(Noted, Ending, f64)> {
    let (runnable, spec, mut workspace) = (&ready.runnable, errand.spec, Workspace::new()?);
    runnable.clean(&mut workspace)?;
    for (name, text) in &spec.files {
        disk::write_atomically(&runnable.folder_in(&workspace).join(name), text.as_bytes())?;
    }
    for (name, from) in &spec.copies {
        disk::write_atomically(
            &runnable.folder_in(&workspace).join(name),
            &fs::read(from).reading_given(from)?,
        )?;
    }
    let token = format!("{:016x}", getrandom::u64().doing("make a token")?);
    let asked =
        [("token", &token)].into_iter().chain(errand.only.iter().map(|text| ("only", text)));
    let lines = asked
        .chain(done.iter().map(|name| ("done", name)))
        .chain(ready.plan.iter().map(|(word, value)| (*word, value)));
    let plan: String =
        lines.map(|(word, value)| format!("{word}\t{}\n", notes::escaped(value))).collect();
    let path = workspace.temporary().join("plan");
    let mut file = fs::File::create_new(&path).writing(&path)?;
    file.write_all(plan.as_bytes()).writing(&path)?;
    let mut launch = runnable.launch(&runnable.command, &workspace, limits);
    launch.environment.push(("HOMEPLATE_SUITE".to_owned(), path.to_string_lossy().into_owned()));
    let _pins = runnable.pin(&mut launch, spec.seed, spec.draws.as_ref(), false)?;
    let (began, heard) = (Instant::now(), Program::run_to_end(&launch)?);
    let silence =
        file.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
    let last_share = silence.unwrap_or(Duration::ZERO).div_duration_f64(began.elapsed());
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(plan.len() as u64))
        .and_then(|_| file.take(MOST_NOTES).read_to_end(&mut bytes))
        .doing("read the tests' results")?;
    let text = String::from_utf8_lossy(&bytes);
    // A runner notes this before it loads any code of the student's or the suite's.
    if !text.starts_with(&format!("{token}\tbegins")) {
        let said = crate::reply::Screen::of(&heard.bytes).text;
        return Err(crate::base::error::Error::machine(format!(
            "the runner of {} did not start ({:?}):\n{said}",
            fixture.suite.name, heard.ending
        )));
    }
    let own: Vec<String> = runnable.own_files.iter().map(|file| file.name.clone()).collect();
    let files = TraceFiles {
        suite: (without_its_ending(&fixture.suite.name), &fixture.suite.text),
        own: &own,
    };
    let text = text.replace(&notes::escaped(&workspace.copy().join("").to_string_lossy()), "/");
    Ok((notes::read(&text, &token, &files), heard.ending.unwrap_or(Ending::Exited(0)), last_share))
}
