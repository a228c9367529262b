//! `check --watch`: checks again after each save.
//!
//! It looks at the files' sizes and dates, which also works where change notifications do not,
//! such as a Windows folder seen from WSL.

use std::io::IsTerminal;
use std::time::Duration;

use super::{Exit, complain, output};
use crate::base::error::Result;
use crate::base::language::{Lang, tr};

const LOOK_EVERY: Duration = Duration::from_millis(200);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub fn run(
    fingerprint: &dyn Fn() -> Result<String>,
    check: &dyn Fn() -> Result<Exit>,
    lang: Lang,
) -> Result<Exit> {
    // What is wrong from the start is an error; later, it is an edit in progress.
    let mut seen = Ok(fingerprint()?);
    let look = || fingerprint().map_err(|error| error.to_string());
    loop {
        if std::io::stdout().is_terminal() {
            output::print(CLEAR_SCREEN)?;
        }
        check().unwrap_or_else(|error| complain(&error, lang));
        output::tell(&tr!(
            lang,
            "Watching for changes. Press Ctrl-C to stop.",
            "파일을 저장하면 다시 검사합니다. 끝내려면 Ctrl-C를 누르세요."
        ));
        let mut previous = seen.clone();
        // An editor may save in several steps, so a change counts once it has held still.
        seen = loop {
            std::thread::sleep(LOOK_EVERY);
            let now = look();
            if now != seen && now == previous {
                break now;
            }
            previous = now;
        };
    }
}
