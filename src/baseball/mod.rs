//! The game's arithmetic, offered to assignments as functions. It holds no wording and no flow.

mod deduce;
mod functions;
mod score;

pub use functions::add_functions;
