//! Typing into a program and hearing it, with what its kit says beside what the system shows.

use std::io;
use std::time::Duration;

use super::kit_marks::{KitMarks, MARKS_VARIABLE, Site};
use super::launch::ENDS_OF_INPUT;
use super::{Ending, Launch, ProgramState, Waiting, os};

/// More than a terminal or a pipe holds.
const ROOM_FOR_MARKS: usize = 1 << 20;

pub struct Link {
    pub child: os::Child,
    /// `None` unless the launch asks the kit for them.
    marks: Option<KitMarks>,
    /// In bytes. An end of input counts as one.
    typed: u64,
}

impl Link {
    pub fn open(launch: &Launch) -> io::Result<Self> {
        let is_marked = launch.environment.iter().any(|(name, _)| name == MARKS_VARIABLE);
        let marks = is_marked.then(KitMarks::default);
        Ok(Self { child: os::Child::spawn(launch)?, marks, typed: 0 })
    }

    pub fn type_line(&mut self, line: &[u8]) -> io::Result<()> {
        self.typed += line.len() as u64 + 1;
        self.child.type_line(line)
    }

    pub fn press(&mut self, keys: &[u8]) -> io::Result<()> {
        self.typed += keys.len() as u64;
        self.child.write(keys)
    }

    pub fn end_input(&mut self) -> io::Result<()> {
        self.typed += if self.child.is_raw() { 1 } else { ENDS_OF_INPUT as u64 };
        self.child.end_input()
    }

    /// Waits up to `nap` for output or for the end, and returns the end if it came.
    pub fn pump(
        &mut self,
        output: &mut Vec<u8>,
        most: usize,
        nap: Duration,
    ) -> io::Result<Option<Ending>> {
        self.sifting(output, most, |child, output, most| child.pump(output, most, nap))
    }

    pub fn drain(&mut self, output: &mut Vec<u8>, most: usize) -> io::Result<()> {
        self.sifting(output, most, os::Child::drain)
    }

    fn sifting<T>(
        &mut self,
        output: &mut Vec<u8>,
        most: usize,
        read: impl FnOnce(&mut os::Child, &mut Vec<u8>, usize) -> T,
    ) -> T {
        let Some(marks) = &mut self.marks else { return read(&mut self.child, output, most) };
        let mut marked = Vec::new();
        let result = read(&mut self.child, &mut marked, ROOM_FOR_MARKS);
        marks.sift(&marked, output);
        result
    }

    /// `silent`: nothing has been printed this turn. `overdue`: the quick looks have not helped.
    pub fn observe(&mut self, waiting: Waiting, silent: bool, overdue: bool) -> ProgramState {
        match (self.marks.as_ref().and_then(|marks| marks.observed(self.typed)), waiting) {
            (Some(ProgramState::Waiting), _) => ProgramState::Waiting,
            (_, Waiting::Exact) => self.child.observe(silent, overdue),
            (Some(said), _) => said,
            _ if self.has_a_kit() => ProgramState::Unannounced,
            _ => ProgramState::Unknown,
        }
    }

    pub fn has_a_kit(&self) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.has_greeted)
    }

    pub fn take_sites(&mut self) -> Vec<Site> {
        self.marks.as_mut().map(KitMarks::take_sites).unwrap_or_default()
    }
}
