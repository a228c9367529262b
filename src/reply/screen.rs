//! Turns the bytes that a program printed into the text that a person would see.

use vte::{Params, Parser, Perform};

use crate::base::disk::encoding::{composed, decode};

/// Keeps a cursor movement from making a line of any length.
const WIDEST_JUMP: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// Everything, including what a cleared screen scrolled away.
    pub text: String,
    /// Where in `text` the screen was last cleared.
    pub cleared_at: usize,
    /// Some bytes fit no encoding.
    pub garbled: bool,
}

impl Screen {
    pub fn of(bytes: &[u8]) -> Self {
        let (mut text, mut garbled) = (String::new(), false);
        // Line by line, since a program may mix the encodings of its source and its library.
        for line in bytes.split_inclusive(|&byte| byte == b'\n').map(decode) {
            text += &composed(&line.text);
            garbled |= line.garbled;
        }
        if !text.chars().any(|letter| letter.is_control() && letter != '\n') {
            return Self { text, cleared_at: 0, garbled };
        }
        let mut terminal = Terminal::default();
        Parser::new().advance(&mut terminal, text.as_bytes());
        terminal.done.extend(&terminal.line);
        Self { text: terminal.done, cleared_at: terminal.cleared_at, garbled }
    }

    pub fn replacing(mut self, old: &str, new: &str) -> Self {
        let visible = self.text.split_off(self.cleared_at).replace(old, new);
        self.text = self.text.replace(old, new);
        self.cleared_at = self.text.len();
        self.text += &visible;
        self
    }

    pub fn append(&mut self, later: &Self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        if later.cleared_at > 0 {
            self.cleared_at = self.text.len() + later.cleared_at;
        }
        self.text += &later.text;
        self.garbled |= later.garbled;
    }
}

#[derive(Default)]
struct Terminal {
    done: String,
    line: Vec<char>,
    column: usize,
    cleared_at: usize,
}

impl Terminal {
    fn end_line(&mut self) {
        self.done.extend(self.line.drain(..));
        self.done.push('\n');
        self.column = 0;
    }

    fn leave_line(&mut self) {
        if !self.line.is_empty() {
            self.end_line();
        }
    }

    fn clear(&mut self) {
        self.leave_line();
        self.cleared_at = self.done.len();
    }
}

impl Perform for Terminal {
    fn print(&mut self, letter: char) {
        if letter.is_control() {
            return;
        }
        if self.line.len() <= self.column {
            self.line.resize(self.column + 1, ' ');
        }
        self.line[self.column] = letter;
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' | 0x0b => self.end_line(),
            0x0c => self.clear(),
            b'\r' => self.column = 0,
            0x08 => self.column = self.column.saturating_sub(1),
            b'\t' => self.print(' '),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: char) {
        let first = parameters.iter().next().and_then(|group| group.first().copied()).unwrap_or(0);
        let count = usize::from(first).clamp(1, WIDEST_JUMP);
        match (action, first) {
            ('G', _) => self.column = count - 1,
            ('C', _) => self.column = (self.column + count).min(self.line.len().max(WIDEST_JUMP)),
            ('D', _) => self.column = self.column.saturating_sub(count),
            ('K' | 'J', 0) => self.line.truncate(self.column),
            ('K', 1) => self.line.iter_mut().take(self.column + 1).for_each(|letter| *letter = ' '),
            ('K', _) => self.line.clear(),
            ('J', _) => self.clear(),
            ('H' | 'f' | 'A' | 'B' | 'E' | 'F', _) => self.leave_line(),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, byte: u8) {
        if byte == b'c' {
            self.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_read_as_a_person_would_see_it() {
        for (bytes, seen) in [
            (&b"\x1b[1;32mgreen\x1b[0m\r\n"[..], "green\n"),
            (b"Strikes 9\rStrikes 1\n", "Strikes 1\n"),
            (b"thinking...\r\x1b[Kdone", "done"),
            (b"12\x083", "13"),
            (b"\x1b[1G\x1b[0Jprompt: \x1b[9G", "prompt: "),
            (b"\x1b]0;title\x07text", "text"),
            (b"\xbe\xc8\xb3\xe7\n\xec\x95\x88\n", "안녕\n안\n"),
        ] {
            let screen = Screen::of(bytes);
            assert_eq!((screen.text.as_str(), screen.garbled), (seen, false));
        }
    }

    #[test]
    fn a_cleared_screen_keeps_what_scrolled_away() {
        let screen = Screen::of(b"before\x1b[H\x1b[2Jafter");
        assert_eq!(screen.text, "before\nafter");
        assert_eq!(&screen.text[screen.cleared_at..], "after");
    }

    #[test]
    fn western_output_is_not_shown_as_hangul() {
        assert_eq!(Screen::of(b"\xc5ngstr\xf6m\n").text, "Ångström\n");
    }

    #[test]
    fn bytes_in_no_known_encoding_are_flagged() {
        assert!(Screen::of(b"ok \xff\xff\n").garbled);
    }
}
