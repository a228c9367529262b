//! Messages and moves: `dialogue` plays them on one run, and `search` decides which to play.

pub mod dialogue;
pub mod search;
