//! Remarks that change no verdict.

use crate::base::language::Text;
use crate::submission::PassedOver;

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Exploration stopped early, after this many seconds.
    OutOfTime(u64),
    /// Tests of a sample's rule had too few independent draws.
    TestsNotRun {
        rule: String,
        tests: Vec<Text>,
        draws: usize,
    },
    /// Each game needed a process of its own, so fewer were played.
    FewerGames(usize),
    /// Of a sample's `possible` values, so many were drawn and then played through.
    Covered {
        sample: String,
        seen: usize,
        possible: usize,
    },
    Garbled,
    ChoseEntry {
        entry: String,
        others: Vec<String>,
    },
    PassedOver(PassedOver),
    /// Several programs were tried, and none starts as the homework does.
    NonePlays,
    /// The program was graded under a name that its toolchain takes.
    Renamed {
        old: String,
        new: String,
    },
    SavedAs {
        file: String,
        encoding: &'static str,
    },
    LinksLeftOut(Vec<String>),
    FunctionPrints(String),
    /// Importing the file ran this line, which asked for input, failed or hung.
    RunsOnImport(u32),
}
