//! The ways in which a reply can be wrong. They are data; report/ puts them into words.

use super::reading::shape;
use crate::base::language::Text;
use crate::process::Ending;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Nothing was printed, and the program waits.
    Silent,
    Missing {
        message: Text,
        /// A line that would have said it, and the name of the message that took that line.
        taken: Option<(String, String)>,
    },
    Unexpected {
        line: String,
        /// The name of the message that the line was read as.
        read_as: String,
        is_a_question: bool,
    },
    Repeated {
        line: String,
        times: usize,
    },
    OutOfOrder {
        line: String,
        before: String,
    },
    WrongValues {
        wanted: Text,
        line: String,
        explanation: Option<Text>,
    },
    /// It should have ended.
    StillAsking,
    /// It ended cleanly when it should have waited.
    EndedEarly {
        silently: bool,
    },
    /// It should have ended with an error.
    NoError,
    /// It should have ended with this exception.
    NotRaised(String),
    /// It ended in good order, but with another status than this.
    WrongStatus {
        wanted: i32,
        got: i32,
    },
    /// Output, or a file that was written, is not what a test wants.
    Differs(Box<Mismatch>),
    NotWritten(String),
    /// A file that must not be there.
    Written(String),
    /// Each side's byte at the offset, and its length.
    BytesDiffer {
        file: String,
        offset: usize,
        wanted: (Option<u8>, usize),
        got: (Option<u8>, usize),
    },
    /// It printed a line with this text.
    Forbidden {
        text: String,
        line: String,
    },
    /// What the instructor's checker said.
    Rejected(String),
    CheckerBroke(String),
    Code(Box<CodeFault>),
    /// A crash, a bad exit status or a limit.
    Stopped {
        ending: Ending,
        crash: Crash,
    },
    /// A check written in the assignment, in the assignment's words.
    Failed(Text),
    /// None of a move's outcomes applies.
    NoOutcome,
    /// A repeated move never led anywhere.
    Endless {
        turns: usize,
    },
    Wording {
        wanted: String,
    },
}

/// What can be wrong at one of a test's own lines.
#[derive(Clone, Debug, PartialEq)]
pub enum CodeFault {
    Value {
        wanted: String,
        got: String,
        is_the_type: bool,
        is_nothing: bool,
    },
    /// `got` is another exception.
    NotRaised {
        wanted: String,
        got: Option<String>,
    },
    /// What the compiler said.
    Unbuilt(String),
    NotInItsLanguage,
    Unreached,
    TooOften,
    /// The program ended in good order, within the student's code.
    Left,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mismatch {
    /// The lines that count, of each side.
    pub wanted: Vec<String>,
    pub got: Vec<String>,
    /// The line of each at which they part. Either may be past the end.
    pub at: (usize, usize),
    /// Where only numbers count: those wanted, and those got.
    pub numbers: Option<[Vec<String>; 2]>,
    /// Spacing and letter case count.
    pub is_strict: bool,
    pub tolerance: Option<f64>,
    /// `None` for the screen.
    pub file: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crash {
    /// The student's own line that names the cause.
    pub line: Option<String>,
    /// File and line number.
    pub place: Option<(String, u32)>,
    /// An uncaught exception's class and its ancestors, or else the names in `line`.
    pub kinds: Vec<String>,
    pub knows_its_ancestors: bool,
}

impl Fault {
    /// Faults of one kind are taken for showings of one mistake.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Missing { message: a, .. }, Self::Missing { message: b, .. }) => {
                shape(&a.to_string()) == shape(&b.to_string())
            }
            (Self::Code(a), Self::Code(b)) => {
                std::mem::discriminant(&**a) == std::mem::discriminant(&**b)
            }
            (Self::Wording { wanted: a }, Self::Wording { wanted: b }) => shape(a) == shape(b),
            (Self::Stopped { ending: a, crash: x }, Self::Stopped { ending: b, crash: y }) => {
                (a == b || (a.is_timeout() && b.is_timeout())) && x.place == y.place
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Stopped { ending, .. } if ending.is_timeout())
    }
}
