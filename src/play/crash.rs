//! Reads what a language's runtime prints as a program dies.

use super::Stage;
use crate::assignment::model::Toolchain;
use crate::process::{Ending, Limit};
use crate::reply::Crash;

/// Whether the text holds such a line. A program may also print one itself, and go on.
pub fn is_announced(stage: &Stage, text: &str) -> bool {
    let mut patterns = toolchains(stage).filter_map(|toolchain| toolchain.crash_line.as_ref());
    patterns.any(|pattern| pattern.is_match(text))
}

pub fn explain(stage: &Stage, text: &str, ending: &mut Ending, crash: &mut Crash) {
    if matches!(ending, Ending::Exceeded(_)) {
        return;
    }
    for toolchain in toolchains(stage) {
        if toolchain.out_of_memory.as_ref().is_some_and(|pattern| pattern.is_match(text)) {
            *ending = Ending::Exceeded(Limit::Memory(stage.assignment.limits.memory_mb));
        }
        let line = toolchain
            .crash_line
            .as_ref()
            .and_then(|pattern| pattern.regex()?.find_iter(text).last());
        crash.line = crash.line.take().or(line.map(|found| found.as_str().replace('\n', " ")));
        let place = toolchain.crash_place.as_ref().and_then(|pattern| {
            let groups = pattern.regex()?.captures(text)?;
            let file = groups.name("file")?.as_str().rsplit(['/', '\\']).next()?;
            Some((file.to_owned(), groups.name("line")?.as_str().parse().ok()?))
        });
        crash.place = crash.place.take().or(place);
    }
}

/// A command or a script may be in any language.
fn toolchains<'a>(stage: &Stage<'a>) -> impl Iterator<Item = &'a Toolchain> {
    let all = &stage.assignment.toolchains;
    let own = all.get(&stage.runnable.language);
    own.into_iter().chain(all.values().filter(move |_| own.is_none()))
}
