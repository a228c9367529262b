//! What any part may use, and what knows nothing of grading.

pub mod dice;
pub mod disk;
pub mod error;
pub mod language;
pub mod memo;
pub mod moment;
mod months;
pub mod near_miss;
pub mod once_each;
pub mod parallel;
pub mod pool;
pub mod steady;
