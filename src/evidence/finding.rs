//! What was found wrong or doubtful, and how it came about.

use std::sync::Arc;

use super::code_fault::{MemoryFault, SourceFault};
use super::suite::SuiteFault;
use super::trace::{Stop, Trace};
use crate::assignment::{CodeLine, Variables};
use crate::base::language::Text;
use crate::console::{RunSpec, Typed};
use crate::evidence::step::{Attempt, MoveId, Step};
use crate::pin::{Draws, Observed};
use crate::process::Ending;
use crate::reply::{CodeFault, Fault, Mismatch};
use crate::submission::Unrunnable;

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub typed: Typed,
    pub printed: String,
    /// The move in whose turn this was; `None` at the start.
    pub move_id: Option<MoveId>,
    /// The typed line answers a side question.
    pub is_an_answer: bool,
    pub setup: Option<Arc<Setup>>,
}

/// What was done to the program just before a line was typed, so that it can be done again.
#[derive(Debug, PartialEq)]
pub enum Setup {
    Start(RunSpec),
    Draws(Draws),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: String,
    pub reason: Reason,
    /// How the program was started.
    pub spec: RunSpec,
    /// Up to and including the turn that shows it.
    pub dialogue: Vec<Exchange>,
    /// The messages that the turn should have brought.
    pub wanted: Vec<Text>,
    pub wanted_an_end: bool,
    /// Messages were expected, and all of them came.
    pub said_it_all: bool,
    pub circumstance: Option<Circumstance>,
    /// The grader could not understand the program, so this is no proof of a mistake.
    pub unclear: Option<Unclear>,
    /// It stands between play and other rules.
    pub blocks: bool,
    /// A rule that this one follows fails on the same input.
    pub excused_by: Option<String>,
    /// Its answers are right, and only the text around them or its end is not.
    pub is_in_the_frame: bool,
    pub origin: Origin,
    /// From a replay in which the program did the same.
    pub trace: Option<Trace>,
    /// Of a test that runs its own lines.
    pub code: Option<CodeShown>,
}

/// A test's own lines, up to the one that shows a fault.
#[derive(Clone, Debug, Default)]
pub struct CodeShown {
    pub lines: Vec<CodeLine>,
    /// The variables in the last.
    pub values: Vec<(String, String)>,
    pub as_python: bool,
    /// The file and line of the function that the last one calls.
    pub defined: Option<(String, u32)>,
    /// A name that the student's code lacks, and the one that it has instead.
    pub near_miss: Option<(String, String)>,
}

/// How a finding came about, for playing it again.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// `None` at the start and outside dialogues.
    pub attempt: Option<Attempt>,
    /// The typed line is written in the assignment as it is.
    pub is_fixed: bool,
    pub trail: Vec<Step>,
    /// The program had taken some of the listed draws.
    pub has_drawn: bool,
    pub observed: Observed,
    pub variables: Variables,
    /// The refusals before it that answer for its rule.
    pub suspects: Vec<MoveId>,
    /// The rule that it showed under, if it has been charged to a refusal instead.
    pub shown_under: Option<String>,
}

impl Finding {
    pub fn new(rule: &str, reason: Reason) -> Self {
        Self {
            rule: rule.to_owned(),
            reason,
            spec: RunSpec::default(),
            dialogue: Vec::new(),
            wanted: Vec::new(),
            wanted_an_end: false,
            said_it_all: false,
            circumstance: None,
            unclear: None,
            blocks: false,
            excused_by: None,
            is_in_the_frame: false,
            origin: Origin::default(),
            trace: None,
            code: None,
        }
    }

    pub fn doubted(rule: &str, reason: Reason) -> Self {
        Self { unclear: Some(Unclear::default()), ..Self::new(rule, reason) }
    }

    /// What it has in common with other rules' findings that show the same mistake.
    pub fn mistake(&self) -> Option<Mistake> {
        match self.fault() {
            Some(Fault::Differs(_)) if self.is_in_the_frame => Some(Mistake::Frame),
            _ if self.is_in_the_frame => Some(Mistake::End),
            Some(Fault::Stopped { crash, .. }) if !self.is_a_refusals_doing() => {
                let (file, line) = crash.place.clone()?;
                Some(Mistake::Crash(file, line, crash.kinds.first().cloned()))
            }
            None if let Reason::Call {
                fault: CallFault::Raised { error, line },
                is_all_one_fault: true,
                ..
            } = &self.reason =>
            {
                Some(Mistake::Crash(
                    String::new(),
                    (*line)?,
                    error.split(':').next().map(String::from),
                ))
            }
            _ => None,
        }
    }

    pub fn fault(&self) -> Option<&Fault> {
        match &self.reason {
            Reason::Turn(fault) => Some(fault),
            _ => None,
        }
    }

    /// Where a replay left the program.
    pub fn stop(&self) -> Option<&Stop> {
        self.trace.as_ref()?.stop.as_ref()
    }

    /// The file and line at which the program crashed.
    pub fn crash_place(&self) -> Option<&(String, u32)> {
        match self.fault()? {
            Fault::Stopped { crash, .. } => crash.place.as_ref(),
            _ => None,
        }
    }

    /// What a compiler or a runtime said as the program failed.
    pub fn last_words(&self) -> Option<&str> {
        match &self.reason {
            Reason::Unrunnable(Unrunnable::BuildFailed { output, .. }) => Some(output),
            Reason::Suite(fault) => fault.last_words(),
            Reason::Turn(Fault::Stopped { .. }) => Some(&self.dialogue.last()?.printed),
            Reason::Turn(Fault::Code(fault)) if let CodeFault::Unbuilt(message) = &**fault => {
                Some(message)
            }
            Reason::Call {
                fault: CallFault::Unreadable { error, .. } | CallFault::Raised { error, .. },
                ..
            } => Some(error),
            _ => None,
        }
    }

    pub fn round(&self) -> usize {
        self.origin.attempt.map_or(1, |attempt| attempt.round)
    }

    /// The line that was typed in the turn that shows it.
    pub fn typed(&self) -> Option<&str> {
        self.origin.attempt?;
        self.origin.variables.get("typed")?.as_str()
    }

    /// Whether both came of the same input: a move's line, or all that a test gives.
    pub fn has_the_input_of(&self, other: &Self) -> bool {
        let lines =
            |one: &Self| -> Vec<Typed> { one.dialogue.iter().map(|it| it.typed.clone()).collect() };
        match (self.typed(), other.typed()) {
            (None, None) => {
                self.fault().is_some() && self.spec == other.spec && lines(self) == lines(other)
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// Whether that line is written in the assignment as it is.
    pub fn types_a_fixed_line(&self) -> bool {
        self.origin.is_fixed && self.origin.shown_under.is_none()
    }

    /// Whether it showed in a later turn, and was traced back to a refusal.
    pub fn is_a_refusals_doing(&self) -> bool {
        self.origin.shown_under.is_some()
    }

    /// Whether both seem to show one mistake.
    pub fn is_like(&self, other: &Self) -> bool {
        self.unclear.is_some() == other.unclear.is_some()
            && self.fault().zip(other.fault()).is_some_and(|(ours, theirs)| ours.is_like(theirs))
    }

    /// Makes it no proof of a mistake, as the program may only have drawn other numbers.
    pub fn doubt_the_draws(&mut self) {
        (self.reason, self.unclear) = (Reason::DrawsOutOfReach, Some(Unclear::default()));
        (self.wanted, self.circumstance) = (Vec::new(), None);
    }

    pub fn first_rule(&self) -> &str {
        self.origin.shown_under.as_ref().unwrap_or(&self.rule)
    }
}

#[derive(PartialEq)]
pub enum Mistake {
    Frame,
    End,
    /// The file and line, and the exception.
    Crash(String, u32, Option<String>),
}

/// Why nobody may be graded by a rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeldBack {
    TheModelFailsIt,
    DoingNothingPassesIt,
}

#[derive(Clone, Debug)]
pub enum Reason {
    HeldBack(HeldBack),
    /// Its tests were met, but by a reply that tests for other answers got too.
    SameForAll,
    /// A test was met only after a line of the grader's own, at what may have been a refusal.
    AskedAgain,
    Turn(Fault),
    Source(SourceFault),
    Memory(Box<MemoryFault>),
    Unrunnable(Unrunnable),
    Suite(SuiteFault),
    /// The script defines this function and never calls it.
    MainNeverCalled(String),
    /// No way of playing the program was found.
    NotUnderstood,
    /// The listed draws did not reach the program as they were meant to.
    DrawsOutOfReach,
    /// Over a pipe, the program printed nothing until it ended.
    OutputHeldBack,
    /// The submission could not be graded at all, for this reason.
    Refused(Text),
    /// Something came about this often, where luck would bring it about `expected` times at most.
    TooLucky {
        says: Text,
        times: usize,
        tries: usize,
        expected: f64,
    },
    Draws {
        fault: DrawFault,
        games: usize,
    },
    Call {
        function: String,
        call: String,
        wanted: Text,
        fault: CallFault,
        /// The line on which the function is defined.
        defined_at: Option<u32>,
        /// Every call that failed raised at the same line.
        is_all_one_fault: bool,
        failed: usize,
        made: usize,
    },
}

#[derive(Clone, Debug)]
pub enum DrawFault {
    AlwaysTheSame(String),
    SameOnEveryRun(String),
    SameInEveryGame(String),
    Handful(usize),
    Never(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallFault {
    /// With the name of a function that may have been meant for it, and that one's line.
    Missing(Option<(String, u32)>),
    /// `printed` is what it printed meanwhile.
    Returned {
        shown: String,
        type_name: String,
        wrong_type: bool,
        printed: String,
    },
    /// It ignored the function through which it should draw.
    NeverAsked {
        replaced: String,
        shown: String,
    },
    /// The file that should define it does not parse.
    Unreadable {
        error: String,
        line: Option<u32>,
    },
    /// It is right with the submission's own `replaced`, and hands on whatever ours gives.
    LeansOn {
        replaced: String,
        shown: String,
    },
    /// It should have raised an exception.
    DidNotRaise {
        shown: String,
    },
    Printed(Box<Mismatch>),
    /// It left its arguments as this. The model may only have changed its own by the way.
    Left {
        shown: String,
        is_in_doubt: bool,
    },
    /// Its result is too large to be judged.
    TooLarge,
    Raised {
        error: String,
        line: Option<u32>,
    },
    AskedForInput,
    Exited,
    Stopped(Ending),
}

/// Where a fault matters.
#[derive(Clone, Debug, PartialEq)]
pub enum Circumstance {
    FromRound(usize),
    /// Where a round begins as a game ends: only once so many are over.
    AfterRounds(usize),
    /// Only after this line was typed.
    After(String),
    /// It does not show every time, so it may hang on the program's random numbers.
    Sometimes,
}

#[derive(Clone, Debug, Default)]
pub struct Unclear {
    pub line: String,
    /// The TOML that would settle it.
    pub settle: Option<String>,
    /// With that TOML, the program has been played and understood.
    pub is_tried: bool,
}
