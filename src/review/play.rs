//! Lets the instructor play a student's program, built and confined as it was for its grade.
//! Each play has a thread, which ends the program once nobody types to it any more.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::base::parallel::locked;
use crate::class::{Memory, Work};
use crate::console::{RunSpec, Series, Terminals, Typed};
use crate::grader::Grader;
use crate::process::{self, Ending};
use crate::report::{Graded, Layout, harmless, told_limit};
use crate::run::{CrashReader, Run, Unjudged};

const MOST_AT_ONCE: usize = 4;
const LONGEST_SILENCE: Duration = Duration::from_secs(15 * 60);
const MOST_SHOWN: usize = 20_000;

pub type MakeGrader = Arc<dyn Fn() -> Result<Grader> + Send + Sync>;
/// What is typed, and where the reply goes.
type Turn = (Typed, Sender<Result<Value>>);

pub struct Playable {
    pub out: PathBuf,
    pub memory: Memory,
    pub layout: Option<Layout>,
    pub graded: Graded,
}

#[derive(Deserialize)]
pub struct Start {
    pub id: String,
    /// The file to start, if not the one that was graded.
    entry: Option<String>,
    #[serde(default)]
    arguments: String,
}

pub struct Plays {
    grader: MakeGrader,
    /// The number of the last play, and those that go on.
    open: Mutex<(u64, BTreeMap<u64, Sender<Turn>>)>,
}

impl Plays {
    pub fn new(grader: MakeGrader) -> Self {
        Self { grader, open: Mutex::default() }
    }

    fn open(&self) -> MutexGuard<'_, (u64, BTreeMap<u64, Sender<Turn>>)> {
        locked(&self.open)
    }

    pub fn start(&self, subject: Playable, start: Start) -> Result<Value> {
        let ((sender, turns), grader) = (mpsc::channel(), self.grader.clone());
        let number = {
            let (last, open) = &mut *self.open();
            if open.len() >= MOST_AT_ONCE {
                open.pop_first();
            }
            *last += 1;
            open.insert(*last, sender);
            *last
        };
        std::thread::spawn(move || {
            let Ok((_, mut asker)) = turns.recv() else { return };
            if let Err(error) = grader()
                .and_then(|grader| play(grader, &subject, start, number, &turns, &mut asker))
            {
                let _ = asker.send(Err(error));
            }
        });
        self.say(number, Typed::Start)
    }

    pub fn say(&self, number: u64, typed: Typed) -> Result<Value> {
        let (asker, reply) = mpsc::channel();
        let _ = self.open().1.get(&number).map(|play| play.send((typed, asker.clone())));
        drop(asker);
        let reply =
            reply.recv().unwrap_or_else(|_| Err(Error::usage("that run is over; start it again")));
        if !reply.as_ref().is_ok_and(|reply| reply["ending"].is_null()) {
            self.stop(number);
        }
        reply
    }

    pub fn stop(&self, number: u64) {
        self.open().1.remove(&number);
    }
}

/// `asker` is whoever waits for the next reply.
fn play(
    mut grader: Grader,
    subject: &Playable,
    start: Start,
    number: u64,
    turns: &Receiver<Turn>,
    asker: &mut Sender<Result<Value>>,
) -> Result<()> {
    if grader.sandbox && !process::protections().files {
        return Err(Error::usage(
            "this machine cannot isolate files, so the program could change the results. Accept that with `review --no-sandbox`",
        ));
    }
    let args = shlex::split(&start.arguments)
        .ok_or_else(|| Error::usage("a quote in the arguments is not closed"))?;
    let Playable { out, memory, layout, graded } = subject;
    let work = Work::open(out, memory, *layout, (graded, start.entry.as_deref()), &mut grader)?;
    let assignment = &work.assignment;
    let runnable = grader.prepare(assignment, &work.submission, work.entry.as_deref())?;
    let terminals = Terminals::plain(&runnable, assignment.limits, grader.settings.waiting);
    // Each play has other dice.
    let series = Series::new(graded.report.seed).branch(number);
    let crashes = CrashReader { spec: assignment, sources: &runnable.sources };
    let mut run = Run::new(assignment, &terminals, &series, crashes)?;
    run.clean()?;
    run.start(RunSpec { args, ..RunSpec::default() })?;
    let mut typed = Typed::Start;
    loop {
        let (reply, _) = run.say(&[typed], &Unjudged)?;
        let mut printed: String = harmless(&reply.screen.text).chars().take(MOST_SHOWN).collect();
        printed.extend((reply.screen.text.chars().count() > MOST_SHOWN).then_some("\n…\n"));
        let ending = run.ending.map(told);
        let _ = asker.send(Ok(
            json!({ "play": number, "printed": printed, "ending": ending, "caveat": work.caveat }),
        ));
        let Some(turn) =
            ending.is_none().then(|| turns.recv_timeout(LONGEST_SILENCE).ok()).flatten()
        else {
            return Ok(());
        };
        (typed, *asker) = turn;
    }
}

fn told(ending: Ending) -> String {
    match ending {
        Ending::Exited(0) => "The program ended.".to_owned(),
        Ending::Exited(status) => format!("The program ended with status {status}."),
        Ending::Signalled(signal) => format!("The program was killed by signal {signal}."),
        Ending::Exceeded(limit) => format!("The program {}.", told_limit(limit, Lang::En)),
    }
}
