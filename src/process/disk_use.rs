//! Measures what a program has written to its scratch folder.

use super::{Launch, Limit};
use crate::base::disk::listing::MEGABYTE;
use crate::base::disk::scratch::entries_within;

/// Each entry takes at least a block, which also bounds how many there can be.
const BLOCK: u64 = 4096;
const DEEPEST: usize = 100;

/// `unlinked` is the size of files that were deleted but are still open.
pub fn exceeded(launch: &Launch, unlinked: u64) -> Option<Limit> {
    let limits = &launch.limits;
    let allowed = limits.disk_mb * MEGABYTE + launch.scratch_bytes;
    let mut used = unlinked;
    let deepest = launch.scratch.iter().count() + DEEPEST;
    for entry in entries_within(&launch.scratch).skip(1) {
        let Ok(found) = entry.metadata() else { continue };
        // A larger file that came with the submission is not the program's doing.
        if found.len() >= limits.file_bytes() && found.len() > launch.scratch_bytes {
            return Some(Limit::FileSize(limits.file_mb));
        }
        used += found.len().max(BLOCK);
        if used > allowed || entry.path().iter().count() > deepest {
            return Some(Limit::Disk(limits.disk_mb));
        }
    }
    None
}
