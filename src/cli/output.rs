//! Writes to the terminal, and survives a reader that has gone away.

use std::io::{self, Write};

use crate::base::error::{Context, Error, Result};
use crate::base::language::Lang;
use crate::report::harmless;

/// Colour reaches a terminal only, and not even there under `NO_COLOR`.
pub fn print(text: &str) -> Result<Exit> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).doing("write to standard output")
        }
        _ => Ok(Exit::Fine),
    }
}

/// A message on standard error. It may quote a student, so no line of it can be a CI command.
pub fn tell(message: &str) {
    for line in harmless(message).lines() {
        let guard = if line.trim_start().starts_with("::") { "| " } else { "" };
        let _ = writeln!(io::stderr(), "{guard}{line}");
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Fine = 0,
    NotPassed = 1,
    Usage = 2,
    Machine = 3,
}

pub fn complain(error: &Error, lang: Lang) -> Exit {
    let label = lang.pick("error", "오류");
    let (message, exit) = match error {
        Error::Usage(text) => (format!("{label}: {}", text.get(lang)), Exit::Usage),
        Error::Assignment(mistakes) => (mistakes.clone(), Exit::Usage),
        Error::Machine(text) => (format!("{label}: {}", text.get(lang)), Exit::Machine),
    };
    tell(&message);
    exit
}
