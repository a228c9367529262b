//! One result model, worded once, and a file for each format that draws it. Formats decide nothing.

mod causes;
pub mod class;
mod compose;
mod course;
mod detail;
mod dialogue;
mod formats;
mod masking;
pub mod matrix;
mod model;
mod pointing;
mod progress;
mod quote;
mod rule_list;
mod text;
mod transcript;
mod wording;

pub use class::model::*;
pub use compose::{Subject, compose, mistakes_shown};
pub use detail::{not_a_grade, score_line};
pub use formats::terminal::View;
pub use formats::{Format, render};
pub use masking::for_student;
pub use model::{Given, Points, RESULT_FORMAT, Report, RuleResult};
pub use progress::since_the_last_check;
pub use rule_list::rule_list;
pub use text::{harmless, one_line, pad, widest};
pub use wording::{told_limit, why_unrunnable};
