//! A whole class: from the download to the grades and the feedback that go back.

mod archive;
mod brightspace;
mod canvas;
mod changes;
mod content;
mod copies;
mod directory;
mod download;
mod earlier;
mod folder;
mod gradebook;
mod grades_csv;
mod hand_back;
mod headings;
mod late;
mod layouts;
mod marking;
mod marks;
mod matching;
mod memory;
mod merge;
mod overrides;
mod publish;
mod roster;
mod run;
mod settle;
mod sheet;
#[cfg(test)]
mod sheet_tests;
mod store;
mod teams;
#[cfg(test)]
mod tests;
mod unpack;
mod upgrade;
mod upload;
mod work;
mod workbook;
mod worksheet;

pub use download::Download;
pub use folder::{Folder, Given, Remembered};
pub use gradebook::Gradebook;
pub use marking::{Marking, Outputs, Refusal, Typed, as_one};
pub use marks::{Entry, Source, intake::told, rule_hashes};
pub use memory::Memory;
pub use merge::{Part, merge};
pub use overrides::Overrides;
pub use roster::Roster;
pub use run::Run;
pub use store::Store;
pub use upload::Upload;
pub use work::Work;
