//! Pure: takes a kit's marks out of a program's output.
//!
//! A mark is `ESC _ h p`, a letter, a text, and `ESC \`. Since it travels with the output, all that
//! was printed before it has arrived when it does.
//!
//! | Letter | Says | Text |
//! |---|---|---|
//! | `H` | The kit has started | |
//! | `W` | The program waits for input, and does nothing else | How many bytes it has read |
//! | `L` | It would take input, but a timer or a thread may print first | The same |
//! | `B` | It sleeps for good | The same |
//! | `P` | It prints what follows. With no text: that is over | Its calls, the innermost first |
//! | `R`, `S` | It reads; it is seen at work | The same |
//! | `X`, `O` | It has crashed; its stack has overflowed | The same |
//!
//! Calls are parted by U+001E, and their fields by U+001F: the line, the file, the function, and
//! then names and values in turn. Compiled code gives an address as its only field.

use super::ProgramState;

/// Holds the name of a `KitMarking`.
pub const MARKS_VARIABLE: &str = "HOMEPLATE_MARKS";
const OPENING: &[u8] = b"\x1b_hp";
const CLOSING: &[u8] = b"\x1b\\";
const LONGEST_MARK: usize = 64 * 1024;
/// A flood or a hang has shown its loop long before this.
const MOST_BYTES_OF_SITES: usize = 2 * 1024 * 1024;

/// What a kit is to mark. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KitMarking {
    Waits,
    Lines,
    Samples,
}

impl KitMarking {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waits => "waits",
            Self::Lines => "lines",
            Self::Samples => "samples",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doing {
    Printing,
    Reading,
    Working,
    Crashing,
    Overflowing,
}

/// Where a program was, and what it printed from there until the next mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub doing: Doing,
    pub calls: String,
    pub printed: Vec<u8>,
}

#[derive(Default)]
pub struct KitMarks {
    /// The beginning of a mark whose end has not come.
    unfinished: Vec<u8>,
    pub has_greeted: bool,
    /// The latest word on the program, and how many bytes it had read by then.
    said: Option<(ProgramState, u64)>,
    sites: Vec<Site>,
    bytes_of_sites: usize,
}

impl KitMarks {
    /// Adds all that is no mark to `output`.
    pub fn sift(&mut self, bytes: &[u8], output: &mut Vec<u8>) {
        let all = [&std::mem::take(&mut self.unfinished), bytes].concat();
        let mut rest = &all[..];
        while let Some(at) = rest.iter().position(|byte| *byte == OPENING[0]) {
            self.print(&rest[..at], output);
            rest = &rest[at..];
            let mark = rest.strip_prefix(OPENING);
            let end = mark.and_then(|mark| mark.windows(2).position(|pair| pair == CLOSING));
            if let Some((mark, end)) = mark.zip(end) {
                self.hear(&String::from_utf8_lossy(&mark[..end]));
                rest = &mark[end + CLOSING.len()..];
            } else if OPENING.starts_with(rest) || (mark.is_some() && rest.len() < LONGEST_MARK) {
                return self.unfinished.extend(rest);
            } else {
                self.print(&rest[..1], output);
                rest = &rest[1..];
            }
        }
        self.print(rest, output);
    }

    fn print(&mut self, bytes: &[u8], output: &mut Vec<u8>) {
        output.extend(bytes);
        // A sample may fall between a print's mark and its text.
        let site = self.sites.iter_mut().rfind(|site| site.doing == Doing::Printing);
        if let Some(site) = site.filter(|_| self.bytes_of_sites < MOST_BYTES_OF_SITES) {
            site.printed.extend(bytes);
        }
    }

    fn hear(&mut self, mark: &str) {
        let (letter, text) = mark.split_at_checked(1).unwrap_or_default();
        let counted = |observed| text.parse().ok().map(|count| (observed, count));
        let doing = match letter {
            "H" => return self.has_greeted = true,
            "W" => return self.said = counted(ProgramState::Waiting),
            "L" => return self.said = counted(ProgramState::Listening),
            "B" => return self.said = counted(ProgramState::Busy),
            "P" => Doing::Printing,
            "R" => Doing::Reading,
            "S" => Doing::Working,
            "X" => Doing::Crashing,
            "O" => Doing::Overflowing,
            _ => return,
        };
        self.bytes_of_sites += text.len() + size_of::<Site>();
        let site = Site { doing, calls: text.to_owned(), printed: Vec::new() };
        if self.bytes_of_sites < MOST_BYTES_OF_SITES {
            self.sites.push(site);
        } else if !matches!(doing, Doing::Printing | Doing::Working) {
            self.sites.pop();
            self.sites.push(site);
        }
    }

    /// A mark counts only if the program had read all that was typed.
    pub(super) fn observed(&self, typed: u64) -> Option<ProgramState> {
        self.said.filter(|(_, read)| *read == typed).map(|(observed, _)| observed)
    }

    pub fn take_sites(&mut self) -> Vec<Site> {
        self.bytes_of_sites = 0;
        std::mem::take(&mut self.sites)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STREAM: &[u8] =
        b"\x1b_hpH\x1b\\\x1b_hpP3\x1fa.py\x1b\\\x1b[1mSum\x1b_hpS4\x1b\\: 5\x1b_hpP\x1b\\!\x1b_hpW2\x1b\\";

    #[test]
    fn marks_are_taken_out_wherever_the_stream_is_cut() {
        for size in 1..=STREAM.len() {
            let (mut marks, mut output) = (KitMarks::default(), Vec::new());
            STREAM.chunks(size).for_each(|chunk| marks.sift(chunk, &mut output));
            assert_eq!(output, b"\x1b[1mSum: 5!");
            let sites = marks.take_sites();
            assert_eq!(
                (&*sites[0].calls, &*sites[0].printed),
                ("3\x1fa.py", &b"\x1b[1mSum: 5"[..])
            );
            assert!(marks.has_greeted);
        }
    }

    #[test]
    fn a_wait_counts_only_once_all_that_was_typed_is_read() {
        let mut marks = KitMarks::default();
        marks.sift(STREAM, &mut Vec::new());
        assert_eq!([2, 3].map(|typed| marks.observed(typed)), [Some(ProgramState::Waiting), None]);
    }
}
