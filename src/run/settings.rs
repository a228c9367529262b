//! How a check is played, as the command line asks.

use crate::process::Waiting;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    pub thorough: bool,
    /// Only short plans are played: no random walks, no samples and no shrinking.
    pub brief: bool,
    pub waiting: Waiting,
    /// How many copies of a busy program run at once.
    pub workers: usize,
}
