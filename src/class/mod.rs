//! A whole class: from the download to the grades and the feedback that go back.

mod batch;
mod directory;
mod download;
mod folder;
mod late;
mod marks;
mod overrides;
mod settle;
mod sheets;
mod term;
mod upload;
mod work;

pub use batch::Batch;
pub use download::Download;
pub use folder::memory::{AssignmentAt, Memory};
pub use folder::merge::{ShardFolder, merge};
pub use folder::store::Store;
pub use folder::{Folder, Inputs, SheetKind};
pub use late::set_policy as set_late_policy;
pub use marks::intake::told;
pub use marks::marking::{Marking, Outputs, Rejection, TypedMark, as_one};
pub use marks::{Act, Author};
pub use overrides::Overrides;
pub use sheets::gradebook::Gradebook;
pub use sheets::roster::Roster;
pub use term::downloads::{SHEETS, TermDownloads, file_named};
pub use term::joined::joined;
pub use term::{Column, LateDays, Term};
pub use upload::Upload;
pub use work::Work;
