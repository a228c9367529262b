//! `homeplate list`: the built-in assignments.

use super::{Exit, output};
use crate::assignment::{Assignment, built_in_names};
use crate::base::error::Result;
use crate::base::language::Lang;
use crate::report::pad;

pub fn run(lang: Lang) -> Result<Exit> {
    let names = built_in_names();
    let width = names.iter().map(|name| name.len()).max().unwrap_or(0);
    let line = |name: &&str| {
        Ok(format!("{}  {}\n", pad(name, width), Assignment::load(name, None)?.title.get(lang)))
    };
    output::print(&names.iter().map(line).collect::<Result<String>>()?)
}
