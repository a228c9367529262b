//! The three ways of testing. Each plans runs or calls, compares what comes, and returns evidence.
//! None imports another, and none gives a status.

pub mod calls;
pub mod moves;
pub mod source;
pub mod suite;
pub mod tests;
