//! Looks for a plainer generated input on which the program and the model still differ.

use super::case::Case;
use super::script::Script;
use crate::base::error::Result;
use crate::evidence::Finding;

const MOST_RUNS: usize = 60;
const SMALL_DICE: [u64; 5] = [1, 3, 10, 100, 1000];

/// Plays a script that has only what is to be typed. `None` if the program is right, or the model
/// cannot take that input.
type Replay<'a> = &'a mut dyn FnMut(&Script) -> Option<Finding>;

pub fn shrink(case: &Case, mut found: Finding, replay: Replay) -> Result<Finding> {
    let mut asked = case.script()?;
    let mut runs = 0..MOST_RUNS;
    let original = found.clone();
    let mut showing = |script: &Script| {
        runs.next().and_then(|_| replay(script)).filter(|again| again.is_like(&original))
    };
    for largest_dice in SMALL_DICE {
        let smaller = case.with_dice_below(largest_dice).script()?;
        if (smaller.lines(), &smaller.spec) == (asked.lines(), &asked.spec) {
            break;
        }
        if let Some(again) = showing(&smaller) {
            (asked, found) = (smaller, again);
            break;
        }
    }
    // The lines of `send` set the run up, so only those that were picked after them may go.
    let kept =
        if case.test.keep_sending.is_empty() { asked.turns.len() } else { case.test.send.len() };
    asked.turns.truncate(found.dialogue.len().saturating_sub(1).max(kept));
    let mut chunk = asked.turns.len().saturating_sub(kept).div_ceil(2);
    while chunk > 0 {
        let mut start = kept;
        while start + chunk <= asked.turns.len() {
            let mut fewer = asked.clone();
            fewer.turns.drain(start..start + chunk);
            match showing(&fewer).filter(|again| again.dialogue.len() < found.dialogue.len()) {
                Some(again) => (asked, found) = (fewer, again),
                None => start += chunk,
            }
        }
        chunk /= 2;
    }
    Ok(found)
}
