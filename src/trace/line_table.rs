//! Turns addresses in a compiled program into lines of its source.

use std::path::Path;

use addr2line::Loader;

use crate::evidence::StackFrame;

pub struct LineTable(Loader);

impl LineTable {
    /// `program` is a build of the same code, with symbols.
    pub fn of(program: &Path) -> Option<Self> {
        Loader::new(program).ok().map(Self)
    }

    /// Several where the compiler has put one function into another, the innermost first.
    pub fn frames_at(&self, address: u64) -> Vec<StackFrame> {
        let Ok(mut found) = self.0.find_frames(address) else { return Vec::new() };
        let frame = |found: addr2line::Frame<_>| {
            let place = found.location?;
            let name = found.function.and_then(|name| Some(name.demangle().ok()?.into_owned()));
            let function = name.unwrap_or_default().split(['(', '[']).next()?.to_owned();
            let file = place.file?.trim_start_matches("./").to_owned();
            Some(StackFrame { file, line: place.line?, function, values: Vec::new() })
        };
        std::iter::from_fn(|| found.next().ok()?).filter_map(frame).collect()
    }
}
