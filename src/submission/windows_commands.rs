//! `cls`, `pause` and the other commands that only dress or hold a Windows console, for programs in
//! any language that ask a shell for them.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::workspace::link;
use crate::base::disk::{self, scratch};

const NAMES: &str = "cls pause color title mode chcp timeout cmd cmd.exe";

/// It goes first on the `PATH`. `None` on Windows, which has the real ones.
pub fn folder() -> Option<PathBuf> {
    static MADE: OnceLock<Option<PathBuf>> = OnceLock::new();
    MADE.get_or_init(|| cfg!(unix).then(make)?).clone()
}

fn make() -> Option<PathBuf> {
    let folder = scratch::root().ok()?.join("commands");
    let script = folder.join("stand-in");
    fs::create_dir_all(&folder).ok()?;
    fs::write(&script, include_str!("windows_commands.sh")).ok()?;
    disk::make_executable(&script).ok()?;
    for name in NAMES.split(' ') {
        for spelling in
            [name.to_owned(), name.to_uppercase(), name[..1].to_uppercase() + &name[1..]]
        {
            link(&script, &folder.join(spelling));
        }
    }
    Some(folder)
}
