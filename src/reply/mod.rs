//! Pure: reads one turn's output into messages, and judges it against an expectation.

mod choices;
mod comparison;
mod expectation;
mod fault;
mod judge;
mod reading;
mod repeats;
mod screen;
mod sighting;

pub use choices::{MenuItem, choices_at};
pub use comparison::{ANY, Comparison, Line, Skip, numbers_of};
pub use expectation::{Expectation, shown_with};
pub use fault::{CodeFault, Crash, Fault, Mismatch};
pub use judge::{Judgement, judge};
pub use reading::{Familiar, Reading, as_seen, is_invisible, shape, without_given, words_of};
pub use repeats::Repeats;
pub use screen::Screen;
