//! The instructor's own marks. The `ledger` holds them, `intake` brings in those of files and
//! shards, and `lay` puts them over the grader's results.

mod file;
pub mod intake;
mod lay;
mod ledger;
pub mod marking;
mod rubric;

pub use file::MarksFile;
pub use lay::{added, lay, take_back};
pub use ledger::{Act, Author, Edit, LEDGER_FILE, Ledger, Slot};
pub use rubric::{Rubric, comment, points, rule_hashes};
