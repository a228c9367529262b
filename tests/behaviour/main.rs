//! homeplate as its users meet it. One binary, so that it is linked once.

mod assignments;
mod authoring;
mod browser;
mod checkers;
mod checking;
mod choosing;
mod class;
mod code;
#[cfg(target_os = "linux")]
mod containment;
mod course;
#[cfg(unix)]
mod documentation;
mod fallback;
mod functions;
mod gradebooks;
mod hand_ins;
mod hidden_secret;
mod instructors_marks;
mod late_work;
#[cfg(target_os = "linux")]
mod lines;
mod machines;
mod marks;
mod misbehaviour;
mod own_tools;
#[cfg(target_os = "linux")]
mod pinning;
#[cfg(target_os = "linux")]
mod platforms;
mod reference_game;
mod released;
mod reports;
mod returning;
mod review;
mod source;
mod suites;
mod support;
mod toolchains;
mod tools;
#[cfg(target_os = "linux")]
mod warm_starts;
#[cfg(windows)]
mod windows;
