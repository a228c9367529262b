//! What a check finds, as plain data. Tests, moves and calls all speak in these terms, and none of
//! them gives a status.

mod code_fault;
mod finding;
mod note;
pub mod step;
mod suite;
mod trace;
mod trial;

use std::collections::{BTreeMap, BTreeSet};

pub use code_fault::{LineOfCode, MemoryFault, Misuse, SourceFault};
pub use finding::*;
pub use note::Note;
pub use suite::{SuiteFault, Trouble};
pub use trace::{Printers, StackFrame, Stop, Trace};
pub use trial::{Trial, TrialPlace, Trials};

use crate::pin::Pinning;

/// Everything that has been shown about one program.
#[derive(Clone, Default)]
pub struct Evidence {
    /// What was missed or doubted.
    pub findings: Vec<Finding>,
    /// What was given, wanted and got, for weighing a pass against other replies.
    pub trials: Trials,
    /// Rules that were put to the test at least once.
    pub exercised: BTreeSet<String>,
    /// Rules with a check that was reached, but whose condition did not hold.
    pub passed_over: BTreeSet<String>,
    /// Rules that the program has said it does not offer.
    pub not_offered: BTreeSet<String>,
    /// Rules that could not be put to a fair test, each with the rule that is the cause.
    pub unreached: BTreeMap<String, String>,
    /// Rules that do not apply to this program.
    pub inapplicable: BTreeSet<String>,
    /// Rules by which nobody may be graded.
    pub held_back: BTreeMap<String, HeldBack>,
    /// For each rule, whether each of its cases passed.
    pub cases: BTreeMap<String, Vec<bool>>,
    pub notes: Vec<Note>,
    pub inputs: usize,
    pub runs: usize,
    pub pinning: Pinning,
    /// Its kit announced every wait for input.
    pub is_signalled: bool,
    /// The text of each of the student's source files, where a report may quote them.
    pub sources: BTreeMap<String, String>,
}

impl Evidence {
    pub fn add(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.trials.merge(other.trials);
        self.sources.extend(other.sources);
        for (rule, cases) in other.cases {
            self.cases.entry(rule).or_default().extend(cases);
        }
        self.exercised.extend(other.exercised);
        self.passed_over.extend(other.passed_over);
        self.not_offered.extend(other.not_offered);
        self.unreached.extend(other.unreached);
        self.inapplicable.extend(other.inapplicable);
        other.notes.into_iter().for_each(|note| self.note(note));
    }

    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
