//! One run of a program, for tests and moves alike: lines are typed, the program's own questions
//! are answered, and its end is read. It judges nothing, and shares no state with another run.

mod end;
mod question;
pub mod settings;
mod side_question;
mod target;
mod typing;
pub mod way_in;

pub use end::{CrashReader, End, names_in};
pub use question::{Answer, Question};
pub use target::{RUNS_TO_SEE_OTHER_DICE, Target};
pub use typing::{Listener, Run, Unjudged};
