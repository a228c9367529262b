//! A console whose program is a closure. It runs on a thread, so that it reads like a student's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use crate::base::error::Result;
use crate::console::{Console, Launcher, Reply, RunSpec, Typed, Wait};
use crate::pin::{Draws, Observed, Pinning};
use crate::process::Ending;
use crate::reply::Screen;

/// How a program ends before its last line.
pub type Flow<T = ()> = std::result::Result<T, Ending>;
type Script = dyn Fn(&mut Io) -> Flow + Send + Sync;

/// The draws that are left, and whether any has been taken.
type Listed = Mutex<(Option<Draws>, bool)>;

pub struct Io {
    pub spec: RunSpec,
    /// Counts from 0.
    pub run: usize,
    pub random: fastrand::Rng,
    listed: Arc<Listed>,
    observed: Arc<Mutex<Observed>>,
    printed: String,
    lines: Receiver<Typed>,
    replies: Sender<Reply>,
}

impl Io {
    pub fn say(&mut self, line: impl std::fmt::Display) {
        self.printed += &format!("{line}\n");
    }

    /// The end of input ends the program.
    pub fn ask(&mut self, prompt: &str) -> Flow<String> {
        self.printed += prompt;
        self.flush(None);
        match self.lines.recv() {
            Ok(Typed::Line(line)) => Ok(line),
            _ => Err(Ending::Exited(0)),
        }
    }

    /// A whole number below `count`, which may be a listed one.
    pub fn draw(&mut self, count: i64) -> i64 {
        let (draws, has_drawn) = &mut *self.listed.lock().unwrap();
        match draws.as_mut().filter(|draws| !draws.values.is_empty()) {
            Some(Draws { from, to, values }) => {
                *has_drawn = true;
                (2 * (values.remove(0) - *from) + 1) * count / (2 * (*to - *from + 1))
            }
            None => self.random.i64(0..count),
        }
    }

    /// Dies as Python does.
    pub fn crash<T>(&mut self, line: u32, error: &str) -> Flow<T> {
        self.say(format!(
            "Traceback (most recent call last):\n  File \"game.py\", line {line}\n{error}"
        ));
        Err(Ending::Exited(1))
    }

    /// Dies of an exception of the first class, which extends the others.
    pub fn raise<T>(&mut self, kinds: &[&str]) -> Flow<T> {
        self.observed.lock().unwrap().raised = kinds.iter().map(|kind| kind.to_string()).collect();
        self.crash(7, &format!("{}: invalid", kinds[0]))
    }

    pub fn shuffle(&mut self, items: &mut [i64]) {
        self.observed.lock().unwrap().has_shuffled = true;
        for at in (1..items.len()).rev() {
            items.swap(at, self.draw(at as i64 + 1) as usize);
        }
    }

    fn flush(&mut self, ending: Option<Ending>) {
        let screen = Screen::of(std::mem::take(&mut self.printed).as_bytes());
        let _ = self.replies.send(Reply { screen, ending });
    }
}

pub struct Scripted {
    script: Arc<Script>,
    pub has_a_main: bool,
    pub is_pinned: bool,
    pub runs: AtomicUsize,
}

impl Scripted {
    pub fn new(script: impl Fn(&mut Io) -> Flow + Send + Sync + 'static) -> Self {
        Self { script: Arc::new(script), has_a_main: false, is_pinned: true, runs: 0.into() }
    }
}

impl Launcher for Scripted {
    fn console(&self) -> Result<Box<dyn Console + '_>> {
        Ok(Box::new(Running {
            all: self,
            ends: None,
            listed: Arc::default(),
            observed: Arc::default(),
        }))
    }

    fn pinning(&self) -> Pinning {
        Pinning { dice: self.is_pinned, clock: self.is_pinned, keeps_the_date: false }
    }

    fn sleeps(&self) -> bool {
        false
    }

    fn has_a_main_to_call(&self) -> bool {
        self.has_a_main
    }

    fn holds_output_back(&self) -> Result<bool> {
        Ok(false)
    }
}

struct Running<'a> {
    all: &'a Scripted,
    ends: Option<(Sender<Typed>, Receiver<Reply>)>,
    listed: Arc<Listed>,
    observed: Arc<Mutex<Observed>>,
}

impl Console for Running<'_> {
    fn clean(&mut self) -> Result<()> {
        Ok(())
    }

    fn start(&mut self, spec: &RunSpec) -> Result<()> {
        let ((typing, lines), (replies, hearing)) = (channel(), channel());
        let (run, random) =
            (self.all.runs.fetch_add(1, Ordering::Relaxed), fastrand::Rng::with_seed(spec.seed));
        self.listed =
            Arc::new(Mutex::new((spec.draws.clone().filter(|_| self.all.is_pinned), false)));
        let (spec, listed) = (spec.clone(), self.listed.clone());
        self.observed = Arc::default();
        let observed = self.observed.clone();
        let mut io =
            Io { spec, run, random, listed, observed, printed: String::new(), lines, replies };
        let script = self.all.script.clone();
        std::thread::spawn(move || {
            let ending = script(&mut io).err().unwrap_or(Ending::Exited(0));
            io.flush(Some(ending));
        });
        self.ends = Some((typing, hearing));
        Ok(())
    }

    fn send(&mut self, typed: &Typed, _: &Wait) -> Result<Reply> {
        let (typing, hearing) = self.ends.as_ref().unwrap();
        if *typed != Typed::Start {
            typing.send(typed.clone()).unwrap();
        }
        Ok(hearing.recv().unwrap())
    }

    fn stop(&mut self) {
        self.ends = None;
    }

    fn list_draws(&mut self, draws: &Draws) -> Result<()> {
        *self.listed.lock().unwrap() = (self.all.is_pinned.then(|| draws.clone()), false);
        Ok(())
    }

    fn observed(&self) -> Observed {
        self.observed.lock().unwrap().clone()
    }

    fn has_drawn(&self) -> bool {
        self.listed.lock().unwrap().1
    }
}
