//! What goes wrong with a file of unit tests.

use crate::process::Ending;

#[derive(Clone, Debug, PartialEq)]
pub struct SuiteFault {
    /// Absent where it is about the whole file.
    pub case: Option<String>,
    pub trouble: Trouble,
    /// How many of its rule's cases do not pass, and how many there are.
    pub share: Option<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// A check failed, or an exception came.
    Fails {
        message: String,
        /// The line of the test.
        check: Option<String>,
        /// The student's file and line, if the exception came from there.
        place: Option<(String, u32)>,
    },
    /// The test uses this name, which the submission does not define.
    Missing(String),
    /// The tests import this module, which the submission lacks.
    NoModule(String),
    DoesNotCompile(String),
    Skipped,
    Stopped(Ending),
    NotRun,
    /// A hidden rule has the same case.
    Hidden,
    /// No case's name holds this text.
    NoCase(String),
    NoFramework(&'static str),
    /// The submission has no source in the suite's language.
    OtherLanguage(&'static str),
    // The rest are about the student's own tests.
    NoTestFile(String),
    /// What was handed in is the model, which has no tests.
    IsTheModel(String),
    RejectsTheModel(Box<Trouble>),
    /// The number of the wrong solution.
    Misses(usize),
    WrongOneIsBroken(usize),
}

impl SuiteFault {
    /// The rule's own hint fits it.
    pub fn is_about_an_answer(&self) -> bool {
        matches!(self.trouble, Trouble::Misses(_))
            || (self.case.is_some() && matches!(self.trouble, Trouble::Fails { .. }))
    }

    /// What was said as the student's own code crashed.
    pub fn last_words(&self) -> Option<&str> {
        match &self.trouble {
            Trouble::Fails { message, place: Some(_), .. } => Some(message),
            _ => None,
        }
    }
}
