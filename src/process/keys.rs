//! Types a line as a person does, for a program that reads single keys.

use std::io;
use std::time::{Duration, Instant};

use super::link::Link;
use super::{Ending, ProgramState, Waiting};

const ENTER: &[u8] = b"\r";
/// A longer line is pasted whole.
const MOST_KEYS: usize = 100;
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_micros(100);
/// Where a wait cannot be observed.
const QUIET: Duration = Duration::from_millis(4);

/// What a program printed while a line was typed, less its echo of the line.
#[derive(Default)]
pub struct Typing {
    pub printed: Vec<u8>,
    pub ending: Option<Ending>,
    /// The reply may begin with the echo of Enter.
    pub has_pressed_enter: bool,
}

pub struct Typist<'a> {
    pub link: &'a mut Link,
    pub waiting: Waiting,
    pub most_bytes: usize,
}

impl Typist<'_> {
    /// A program that answers the last key by itself gets no Enter.
    pub fn type_line(&mut self, line: &str) -> io::Result<Typing> {
        let is_pasted = line.len() > MOST_KEYS;
        let (mut typing, mut rest) = (Typing::default(), line);
        while let Some(letter) = rest.chars().next() {
            let (key, known) =
                (if is_pasted { rest.len() } else { letter.len_utf8() }, typing.printed.len());
            self.link.press(&rest.as_bytes()[..key])?;
            rest = &rest[key..];
            self.settle(&mut typing, rest.is_empty())?;
            let has_moved_on = typing.ending.is_some() || !self.link.child.is_raw();
            let has_answered =
                rest.is_empty() && !is_pasted && typing.printed[known..].contains(&b'\n');
            if has_moved_on || has_answered {
                if let Some(reply) =
                    typing.printed.strip_prefix(&line.as_bytes()[..line.len() - rest.len()])
                {
                    typing.printed = without_a_line_break(reply).to_vec();
                }
                if !rest.is_empty() && typing.ending.is_none() {
                    self.link.type_line(rest.as_bytes())?;
                }
                return Ok(typing);
            }
        }
        // A line editor draws the prompt and the line again at each key.
        let finished =
            typing.printed.iter().rposition(|byte| *byte == b'\n').filter(|_| !is_pasted);
        typing.printed.truncate(finished.map_or(0, |at| at + 1));
        self.link.press(ENTER)?;
        Ok(Typing { has_pressed_enter: true, ..typing })
    }

    /// An event loop keeps the terminal as it is, so it only has to take the key. A program that
    /// reads by itself may set the terminal up again, and lose a key that comes too early.
    fn settle(&mut self, typing: &mut Typing, is_the_last: bool) -> io::Result<()> {
        let (began, mut quiet_since) = (Instant::now(), Instant::now());
        let mut nap = Duration::ZERO;
        while began.elapsed() < LONGEST_WAIT && typing.printed.len() <= self.most_bytes {
            let known = typing.printed.len();
            typing.ending = self.link.pump(&mut typing.printed, self.most_bytes, nap)?;
            if typing.ending.is_some() {
                return Ok(());
            }
            if typing.printed.len() > known || self.link.child.has_unread_input() {
                quiet_since = Instant::now();
            }
            let observed = match self.waiting {
                Waiting::Exact if !is_the_last && self.link.child.runs_an_event_loop() => {
                    if self.link.child.has_unread_input() {
                        ProgramState::Busy
                    } else {
                        ProgramState::Waiting
                    }
                }
                waiting => self.link.observe(waiting, true, !nap.is_zero()),
            };
            match observed {
                ProgramState::Waiting | ProgramState::Listening => break,
                ProgramState::Unknown | ProgramState::Unannounced
                    if quiet_since.elapsed() > QUIET && self.link.child.is_idle() =>
                {
                    break;
                }
                _ => nap = NAP,
            }
        }
        self.link.drain(&mut typing.printed, self.most_bytes)
    }
}

pub fn without_a_line_break(bytes: &[u8]) -> &[u8] {
    let returns = bytes.iter().take_while(|byte| **byte == b'\r').count();
    bytes[returns..].strip_prefix(b"\n").unwrap_or(bytes)
}
