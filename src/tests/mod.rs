//! The engine as a whole, against programs that are closures. No test here starts a process.

mod blame;
mod calls;
mod evidence;
mod frame;
mod games;
mod hidden_secret;
mod histories;
mod judging;
mod loading;
mod pasted;
mod pinning;
mod probing;
mod promises;
mod reporting;
mod scripted;
mod shrinking;
mod support;
mod tolerance;
mod way_in;
