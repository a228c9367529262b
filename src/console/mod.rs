//! A program as a dialogue sees it: lines go in, and replies come out.

mod interface;
mod sanitized;
mod series;
mod terminal;

pub use interface::{Console, Launcher, Reply, RunSpec, Typed, Wait};
pub use series::{Series, Tally};
pub use terminal::{Commands, Terminals};
