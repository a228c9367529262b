//! Pure: a test's parts as trials, which the judge can hold against other tests' replies.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::frame::lines_of;
use super::part::{Part, PlayedTest};
use super::script::{Finish, Left};
use crate::assignment::model::Compare;
use crate::evidence::{Trial, TrialPlace};
use crate::reply::{ANY, numbers_of};
use crate::run::End;

/// One for each part, up to the one that is `missed`.
pub fn trials_of(
    run: PlayedTest,
    parts: &[Part],
    missed: Option<usize>,
) -> Vec<(TrialPlace, Trial)> {
    let PlayedTest { answer_key, case, script, played } = run;
    let mut start = DefaultHasher::new();
    script.spec.hash(&mut start);
    let mut given = format!("{:x} {}", start.finish(), script.spec.args.join(" "));
    let (mut typed, mut trials) = (script.turns.iter().enumerate().peekable(), Vec::new());
    for (number, part) in parts.iter().enumerate().take(missed.map_or(usize::MAX, |at| at + 1)) {
        while let Some((_, turn)) = typed.next_if(|(index, _)| *index < part.turn) {
            given += &format!("\n{}", turn.typed.line().unwrap_or_default());
        }
        let replies = part.exchanges.iter().filter(|at| at.1 > 0 || part.turn == 0);
        let mut got: String = replies.map(|at| played.dialogue[at.0].printed.as_str()).collect();
        let mut wanted = answer_key.answer_in(&part.wanted);
        if case.comparison(script).compare == Compare::Numbers && wanted.contains(char::is_numeric)
        {
            wanted = numbers_of(&wanted).map(|it| format!("{} ", it.as_str())).collect();
        }
        let wants_to_leave = part.turn == script.turns.len() && script.end != Finish::Waits;
        let left = number + 1 == parts.len() && played.end != End::Waits;
        if wants_to_leave {
            wanted.extend(script.writes.iter().map(|(_, left)| match left {
                Left::Text(text) => text.clone(),
                Left::Bytes(bytes) => gist(bytes),
                Left::Nothing => String::new(),
            }));
        }
        if left {
            got.extend(played.files.iter().flatten().map(|bytes| gist(bytes)));
        }
        // A step that demands nothing may be where a test that fails later has gone astray.
        let is_open = lines_of(&part.wanted).all(|line| line == ANY) && part.wanted.contains(ANY);
        let is_missed = missed.is_some_and(|at| at == number || is_open);
        let place = TrialPlace::Turn(if script.is_piped { part.turn.min(1) } else { part.turn });
        let (given, refuses) = (given.clone(), case.test.refuses);
        let missed = is_missed.then(|| case.test.rule.clone());
        trials.push((place, Trial { given, wanted, wants_to_leave, refuses, got, left, missed }));
    }
    trials
}

/// A file as text that differs wherever the file does.
fn gist(bytes: &[u8]) -> String {
    let in_letters =
        || blake3::hash(bytes).as_bytes().iter().map(|it| char::from(b'a' + it % 26)).collect();
    str::from_utf8(bytes).map_or_else(|_| in_letters(), |text| text.replace("\r\n", "\n"))
}
