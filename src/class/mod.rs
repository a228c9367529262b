//! A whole class: intake, stored results, the roster and the gradebook.

mod archive;
mod gradebook;
mod grades_csv;
mod intake;
mod merge;
mod publish;
mod roster;
mod run;
mod sheet;
mod store;

pub use gradebook::Gradebook;
pub use intake::Download;
pub use merge::merge;
pub use publish::{RESULTS_FILE, publish};
pub use roster::Roster;
pub use run::Run;
pub use store::Store;
