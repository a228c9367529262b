//! Why a command could not do its job. A student's mistake is a verdict, never one of these.

use std::fmt::{self, Display};
use std::path::Path;

use crate::base::language::Text;

#[derive(Clone, Debug)]
pub enum Error {
    /// The command was asked for something that cannot be done.
    Usage(Text),
    /// Every mistake in the assignment, each shown at its file and line.
    Assignment(String),
    /// The grader or its machine failed.
    Machine(Text),
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(text) | Self::Machine(text) => text.fmt(formatter),
            Self::Assignment(mistakes) => mistakes.fmt(formatter),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn usage(message: impl Into<Text>) -> Self {
        Self::Usage(message.into())
    }

    /// `how` says what the model solution does, as in "hangs".
    pub fn faulty_model(how: &str) -> Self {
        Self::Assignment(format!("error: the model solution {how}, so the assignment is faulty"))
    }

    pub fn machine(message: impl Into<Text>) -> Self {
        Self::Machine(message.into())
    }
}

/// Says what was being done when a library call failed, and whose fault that is.
pub trait Context<T> {
    fn doing(self, what: &str) -> Result<T>;
    fn writing(self, path: &Path) -> Result<T>;
    /// For a path that the user named, so that the fault is theirs to mend.
    fn reading_given(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|error| Error::machine(format!("could not {what}: {error}")))
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::machine(format!("could not write {}: {error}", path.display())))
    }

    fn reading_given(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let path = path.display();
            Error::Usage(crate::base::language::text!(
                "could not read {path}: {error}",
                "{path} 경로를 읽을 수 없습니다: {error}"
            ))
        })
    }
}
