//! Where in its source a program was while it showed a fault.

/// One call that is under way, in a file of the student's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StackFrame {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// The variables on that line, where the language tells them.
    pub values: Vec<(String, String)>,
}

impl StackFrame {
    pub fn is_at(&self, other: &Self) -> bool {
        (self.line, &self.file) == (other.line, &other.file)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// For each exchange of the dialogue, and each of its lines.
    pub printers: Vec<Vec<Printers>>,
    pub stop: Option<Stop>,
}

/// Who printed the parts of one line, each with the number of bytes before its part.
pub type Printers = Vec<(usize, StackFrame)>;

/// Where the dialogue left the program.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Reads(StackFrame),
    Loops(StackFrame),
    /// It hangs outside any loop.
    Lingers(StackFrame),
    /// The innermost call first.
    Crashed(Vec<StackFrame>),
    /// At the call by which a function comes back to itself.
    Recursed(StackFrame),
    /// With few calls, so their variables are too large.
    OutgrewTheStack(StackFrame),
}
