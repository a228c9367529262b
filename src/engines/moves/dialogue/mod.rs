//! Moves on one run of a program. It plays steps and returns what came of them; it records nothing,
//! and holds no lock and no state that another run shares.

mod graph;
mod profile;
mod runner;
mod said;
mod session;
mod turn;

pub use graph::{Graph, REPEAT_COST};
pub use profile::{Lead, Profile};
pub use runner::{Advance, Event, PlayedStep, PlayedTurn, Runner, Steering, Unsteered};
pub use said::Reader;
pub use said::Said;
pub use session::Session;
pub use turn::Luck;
