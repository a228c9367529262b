//! What an executable asks for before its first instruction.

use std::fs::File;
use std::io::Read;

/// The size of its largest segment, which holds its global arrays. `None` unless it is a 64-bit ELF file.
pub fn largest_segment(program: &str) -> Option<u64> {
    let mut start = Vec::new();
    File::open(program).ok()?.take(4096).read_to_end(&mut start).ok()?;
    let word = |at: usize| Some(u64::from_ne_bytes(*start.get(at..)?.first_chunk()?));
    let half = |at: usize| Some(usize::from(u16::from_ne_bytes(*start.get(at..)?.first_chunk()?)));
    let table =
        word(32).filter(|table| start.starts_with(b"\x7fELF\x02") && *table < 4096)? as usize;
    let (each, count) = (half(54)?, half(56)?);
    (0..count).filter_map(|index| word(table + index * each + 40)).max()
}
