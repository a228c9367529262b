//! What is wrong with a program's source, or with its use of memory.

use super::trace::StackFrame;
use crate::assignment::model::Demand;

#[derive(Clone, Debug)]
pub struct LineOfCode {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum SourceFault {
    Has(Demand, LineOfCode),
    /// That hangs on the class of an object, which the source does not show.
    MayHave(Demand, LineOfCode),
    Lacks {
        demand: Demand,
        /// The function, and where it begins.
        within: Option<(String, LineOfCode)>,
        /// Where it stands in code that is not called.
        idle: Option<LineOfCode>,
    },
    NoSuchFunction(String),
    Empty(Option<LineOfCode>),
    /// `None` for a language that has no parser here.
    Unreadable(Option<LineOfCode>),
}

#[derive(Clone, Debug)]
pub struct MemoryFault {
    pub kind: Misuse,
    /// The student's lines: where it happened, and where the memory was allocated and freed.
    pub at: Option<StackFrame>,
    pub allocated: Option<StackFrame>,
    pub freed: Option<StackFrame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misuse {
    Leak {
        bytes: u64,
        blocks: u64,
        /// A test's own lines had them all, and may be what should have freed them.
        may_be_the_tests: bool,
    },
    Overrun {
        writes: bool,
    },
    AfterFree,
    OutOfScope,
    FreedTwice,
    WrongFree,
    Stray,
    /// This machine cannot tell.
    Unchecked,
}
