//! A running program, seen as turns: one line typed, then all it prints until it waits or ends.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::keys::{Typing, Typist, without_a_line_break};
use super::link::Link;
use super::patience::Pause;
use super::{Completeness, Ending, Launch, Limit, Limits, Patience, ProgramState, Site, Waiting};
use crate::base::disk::scratch::ensure_room;
use crate::base::error::{Context, Result};

/// A program that has just printed is usually microseconds from its next read.
const EAGER_LOOKS: u32 = 40;
const FIRST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(4);
/// Replies quicker than this never pay for reading the program's use of the processor.
const METER_EVERY: Duration = Duration::from_millis(40);
/// On a busy machine, one look may find a program idle that has only just begun to wait.
const IDLE_LOOKS_OF_A_SLEEP: u32 = 2;
/// How far the wall limit stretches for a program that is ready to run but gets no processor.
const STARVED_STRETCH: u32 = 10;
/// So much of a flood is kept, which shows what it repeats.
const FLOOD_SAMPLE: usize = 8 * 1024;

/// Tells how the bytes so far stand against what is expected.
type Assess<'a> = &'a dyn Fn(&[u8]) -> Completeness;

pub struct Heard {
    pub bytes: Vec<u8>,
    /// `None` if the program waits for input.
    pub ending: Option<Ending>,
}

pub struct Program<'a> {
    link: Link,
    patience: &'a Patience,
    limits: Limits,
    scratch: PathBuf,
    starting: bool,
    /// The rule that the reply being heard is for.
    rule: String,
    typing: Typing,
}

impl<'a> Program<'a> {
    pub fn start(launch: &Launch, patience: &'a Patience) -> Result<Self> {
        let name = launch.command.first().map_or("", String::as_str);
        let link = Link::open(launch).doing(&format!("start {name}"))?;
        let (rule, typing) = Default::default();
        let (limits, scratch) = (launch.limits, launch.scratch.clone());
        Ok(Self { link, patience, limits, scratch, starting: true, rule, typing })
    }

    /// Runs a command that takes no input, such as a compiler.
    pub fn run_to_end(launch: &Launch) -> Result<Heard> {
        let patience = Patience::new(Waiting::Fallback);
        let mut program = Program::start(launch, &patience)?;
        program.hear(Vec::new(), launch.limits, None)
    }

    pub fn type_line(&mut self, line: &str) -> Result<()> {
        if !self.link.child.is_raw() {
            return self.link.type_line(line.as_bytes()).doing("type into the program");
        }
        let (waiting, most_bytes) = (self.patience.waiting, self.limits.output_kb as usize * 1024);
        let mut typist = Typist { link: &mut self.link, waiting, most_bytes };
        self.typing = typist.type_line(line).doing("type into the program")?;
        Ok(())
    }

    pub fn end_input(&mut self) -> Result<()> {
        self.link.end_input().doing("end the program's input")
    }

    /// Collects one reply. `assess` is asked only where a wait cannot be observed.
    pub fn listen(
        &mut self,
        rule: &str,
        cpu_seconds: Option<f64>,
        assess: Assess,
    ) -> Result<Heard> {
        let cpu_seconds = cpu_seconds.unwrap_or(self.limits.cpu_seconds);
        rule.clone_into(&mut self.rule);
        let began = Instant::now();
        let Typing { printed, ending, has_pressed_enter } = std::mem::take(&mut self.typing);
        let echo_at = printed.len();
        let mut heard = match ending {
            Some(_) => Heard { bytes: printed, ending },
            None => self.hear(printed, Limits { cpu_seconds, ..self.limits }, Some(assess))?,
        };
        if has_pressed_enter && let Some(reply) = heard.bytes.get(echo_at..) {
            let echo = reply.len() - without_a_line_break(reply).len();
            heard.bytes.drain(echo_at..echo_at + echo);
        }
        match heard.ending {
            Some(ending) if ending.is_timeout() => self.patience.note_timeout(rule),
            Some(Ending::Exceeded(Limit::Output(_))) => {
                heard.bytes.truncate(FLOOD_SAMPLE);
                heard.bytes.shrink_to_fit();
            }
            _ => self.patience.note_reply(began.elapsed(), self.starting),
        }
        self.patience.note_kit(self.link.has_a_kit());
        self.starting = false;
        Ok(heard)
    }

    /// Where the kit has seen the program since this was last asked.
    pub fn take_sites(&mut self) -> Vec<Site> {
        self.link.take_sites()
    }

    /// `bytes` are what has come already.
    fn hear(
        &mut self,
        mut bytes: Vec<u8>,
        limits: Limits,
        assess: Option<Assess>,
    ) -> Result<Heard> {
        let most_bytes = limits.output_kb as usize * 1024;
        let (mut clock, rule) = (Clock::new(), self.rule.clone());
        let mut completeness = None;
        let mut looks = 0;
        let mut nap = if self.starting { LONGEST_NAP } else { FIRST_NAP * 10 };
        let ending = loop {
            let known = bytes.len();
            let ended = self.link.pump(&mut bytes, most_bytes, nap).doing("read the program")?;
            if bytes.len() > most_bytes {
                bytes.truncate(most_bytes);
                break Some(Ending::Exceeded(Limit::Output(limits.output_kb)));
            }
            if ended.is_some() {
                break ended;
            }
            if bytes.len() > known {
                clock.quiet_since = Instant::now();
                (completeness, looks) = (None, 0);
            }
            if let Some(assess) = assess {
                let (waiting, overdue) = (self.patience.waiting, looks > EAGER_LOOKS);
                let mut observed = self.link.observe(waiting, bytes.is_empty(), overdue);
                let limit = || self.patience.time_limits(&limits, self.starting, &rule).0;
                let is_unannounced = observed == ProgramState::Unannounced;
                if is_unannounced && self.patience.awaits_the_kit(clock.began.elapsed(), limit()) {
                    (observed, looks) = (ProgramState::Busy, looks.max(EAGER_LOOKS));
                }
                if observed == ProgramState::Waiting {
                    self.link.drain(&mut bytes, most_bytes).doing("read the program")?;
                    break None;
                }
                if observed != ProgramState::Busy {
                    let pause = Pause {
                        reply: &bytes,
                        completeness: *completeness.get_or_insert_with(|| assess(&bytes)),
                        timer_pending: observed == ProgramState::Listening,
                        starting: self.starting,
                        rule: &rule,
                        is_unannounced,
                        limit: limit().saturating_sub(clock.quiet_since - clock.began),
                    };
                    if self.has_been_quiet(&pause, &mut clock) {
                        let known = bytes.len();
                        self.link.drain(&mut bytes, most_bytes).doing("read the program")?;
                        if bytes.len() == known {
                            break None;
                        }
                        (completeness, clock.quiet_since) = (None, Instant::now());
                    }
                    looks = looks.max(EAGER_LOOKS);
                }
            }
            if let Some(limit) = self.out_of_time(&limits, &mut clock) {
                break Some(Ending::Exceeded(limit));
            }
            looks += 1;
            nap = if looks <= EAGER_LOOKS && !bytes.is_empty() && assess.is_some() {
                std::thread::yield_now();
                Duration::ZERO
            } else {
                (nap * 2).clamp(FIRST_NAP, LONGEST_NAP)
            };
        };
        if ending.is_some() {
            self.link.child.stop();
        } else if clock.has_slept {
            self.patience.note_sleep();
        }
        if !matches!(ending, Some(Ending::Exceeded(Limit::Disk(_) | Limit::FileSize(_)))) {
            ensure_room(&self.scratch, 1)?;
        }
        Ok(Heard { bytes, ending })
    }

    fn has_been_quiet(&mut self, pause: &Pause, clock: &mut Clock) -> bool {
        if self.link.child.has_unread_input() {
            clock.quiet_since = Instant::now();
            return false;
        }
        let Some(needed) = self.patience.quiet_needed(pause) else { return false };
        if clock.quiet_since.elapsed() < needed {
            return false;
        }
        // Silence proves nothing about a program that computes, waits for a core, or has ended.
        if !pause.timer_pending && !self.link.child.is_idle() {
            return false;
        }
        self.patience.note_quiet(pause);
        true
    }

    fn out_of_time(&mut self, limits: &Limits, clock: &mut Clock) -> Option<Limit> {
        if clock.metered.elapsed() < METER_EVERY {
            return None;
        }
        clock.metered = Instant::now();
        let usage = self.link.child.usage();
        let used = usage.cpu.saturating_sub(*clock.cpu_before.get_or_insert(usage.cpu));
        clock.idle_looks = if usage.running { 0 } else { clock.idle_looks + 1 };
        clock.has_slept |= clock.idle_looks >= IDLE_LOOKS_OF_A_SLEEP;
        if usage.running {
            clock.ran = Some(Instant::now());
        }
        let (wall, cpu) = self.patience.time_limits(limits, self.starting, &self.rule);
        let elapsed = clock.began.elapsed();
        let starved = clock.ran.is_some_and(|ran| ran.elapsed() < METER_EVERY * 5);
        if used > cpu {
            Some(Limit::Cpu(limits.cpu_seconds))
        } else if elapsed > wall && (!starved || elapsed > wall * STARVED_STRETCH) {
            Some(Limit::Wall(limits.seconds))
        } else {
            None
        }
    }
}

struct Clock {
    began: Instant,
    quiet_since: Instant,
    metered: Instant,
    ran: Option<Instant>,
    cpu_before: Option<Duration>,
    idle_looks: u32,
    has_slept: bool,
}

impl Clock {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            began: now,
            quiet_since: now,
            metered: now,
            ran: None,
            cpu_before: None,
            idle_looks: 0,
            has_slept: false,
        }
    }
}
