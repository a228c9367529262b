//! Pure: reads one turn's output into messages, and judges it against an expectation.

mod fault;
mod judge;
mod reading;
mod screen;

pub use fault::{Crash, Fault};
pub use judge::{Expectation, Judgement, judge, shown_with};
pub use reading::{Familiar, Reading, shape};
pub use screen::Screen;
