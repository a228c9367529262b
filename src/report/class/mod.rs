//! A class's and a term's results: their model, and what instructors and students read of them.

mod attention;
mod common_causes;
pub mod feedback;
pub mod model;
mod overview;
pub mod page;
pub mod summary;
pub mod term_page;
