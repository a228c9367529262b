//! A whole class: from the download to the grades and the feedback that go back.

mod batch;
mod directory;
mod download;
mod folder;
mod joined;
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
pub use download::shelves::Shelves;
pub use folder::memory::Memory;
pub use folder::merge::{ShardFolder, merge};
pub use folder::store::Store;
pub use folder::{Folder, Inputs, SheetKind};
pub use joined::joined;
pub use marks::intake::told;
pub use marks::marking::{Marking, Outputs, Rejection, TypedMark, as_one};
pub use marks::{Act, Author, rule_hashes};
pub use overrides::Overrides;
pub use sheets::gradebook::Gradebook;
pub use sheets::roster::Roster;
pub use term::{Column, LateDays, Term};
pub use upload::Upload;
pub use work::Work;
