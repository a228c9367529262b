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
mod gradebook;
mod grades_csv;
mod hand_back;
mod headings;
mod late;
mod layouts;
mod marks;
mod matching;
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
mod upload;
mod workbook;
mod worksheet;

pub use download::Download;
pub use earlier::Earlier;
pub use gradebook::Gradebook;
pub use marks::Marks;
pub use merge::merge;
pub use overrides::Overrides;
pub use publish::publish;
pub use roster::Roster;
pub use run::Run;
pub use settle::Sheets;
pub use store::Store;
pub use upload::Upload;
