//! Function rules: the student's functions are called in their own process and judged here.

mod call;
mod called;
mod driver;
mod follow;
mod judge;
mod mended;
mod values;

pub use call::{Call, Right};
pub use called::{Called, ModelResults, call_all, results_of_the_model};
pub use driver::{Callee, Caller, Driver, Record};
pub use follow::Mender;
pub use judge::right_for;

use crate::assignment::Assignment;

/// The rules that only calls can test.
pub fn own_rules(assignment: &Assignment) -> impl Iterator<Item = String> {
    let is_played = |rule: &String| {
        assignment.moves.values().any(|move_| assignment.rules_of(move_).contains(&rule.as_str()))
            || assignment.tests.iter().any(|test| test.rule == *rule)
    };
    let rules = assignment.functions.values().map(|function| function.rule.clone());
    rules.filter(move |rule| !is_played(rule))
}
