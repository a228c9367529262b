//! `[[test]]` tables: each is one run of a program against a script, which is either pasted or what
//! the model solution did. Every test is typed to its end, and judged once all have been played.

mod answer_key;
mod bench;
mod case;
mod checker;
mod code;
mod examine;
mod extras;
mod frame;
mod judge;
mod labels;
mod leftovers;
mod listed_draws;
mod model;
mod other_dice;
mod part;
mod play;
mod questions;
mod script;
mod shrink;
mod skips;
mod trials;

pub use answer_key::AnswerKey;
pub use case::{Case, codes_of};
pub use examine::{passes_any, run_all};
pub use model::{Answers, Model};
pub use script::{Finish, Script};
