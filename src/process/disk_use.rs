//! Measures what a program has written to its scratch folder.

use super::{Launch, Limit};
use crate::disk::listing::MEGABYTE;
use crate::disk::scratch::open_forcibly;

/// Each entry takes at least a block, which also bounds how many there can be.
const BLOCK: u64 = 4096;
const DEEPEST: usize = 100;

/// `unlinked` is the size of files that were deleted but are still open.
pub fn exceeded(launch: &Launch, unlinked: u64) -> Option<Limit> {
    let limits = &launch.limits;
    let allowed = limits.disk_mb * MEGABYTE + launch.scratch_bytes;
    let mut used = unlinked;
    let mut pending = vec![(launch.scratch.clone(), 0)];
    while let Some((folder, depth)) = pending.pop() {
        for entry in open_forcibly(&folder).into_iter().flatten().flatten() {
            let Ok(found) = entry.metadata() else { continue };
            // A larger file that came with the submission is not the program's doing.
            if found.len() >= limits.file_bytes() && found.len() > launch.scratch_bytes {
                return Some(Limit::FileSize(limits.file_mb));
            }
            used += found.len().max(BLOCK);
            if used > allowed || depth > DEEPEST {
                return Some(Limit::Disk(limits.disk_mb));
            }
            if found.is_dir() {
                pending.push((entry.path(), depth + 1));
            }
        }
    }
    None
}
