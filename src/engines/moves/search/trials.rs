//! Pure: a turn as a trial, which the judge can hold against the other replies in its state.

use crate::assignment::model::Outcome;
use crate::engines::moves::dialogue::{Graph, PlayedTurn};
use crate::evidence::{Trial, TrialPlace};

/// `missed` is a rule that the turn broke. A move that only has to do no harm is no trial.
pub fn of<'a>(
    graph: &Graph<'a>,
    played: &PlayedTurn<'a>,
    missed: Option<String>,
) -> Option<(TrialPlace, &'a str, Trial)> {
    let (move_, turn) = (graph.move_(played.attempt?.move_id), &played.turn);
    let place = match played.state.filter(|_| !move_.last)? {
        _ if move_.starts_anew() && move_.send.is_empty() => TrialPlace::Turn(0),
        // Tests begin here too, so that either can be the other's contrast.
        state if state == graph.first_state => TrialPlace::Turn(1),
        state => TrialPlace::State(state.to_owned()),
    };
    let leaves = |outcome: &Outcome| {
        let to = outcome.to.as_deref().or(move_.to.as_deref());
        outcome.must_end() || to.is_some_and(|to| Some(to) != played.state)
    };
    let expected = turn.outcome.iter().flat_map(|outcome| outcome.expect.iter());
    // The values are computed, and 00 stands for them: it tells the judge that numbers count.
    let wanted = expected
        .flat_map(|expected| expected.entries())
        .map(|(name, values)| format!("<{name}>{}", if values.is_empty() { "" } else { "00" }));
    let typed = turn.variables.get("typed").and_then(|typed| typed.as_str()).unwrap_or_default();
    let args = move_.args.iter().flat_map(|args| args.iter()).map(|word| word.0.as_str());
    let wants_to_leave = turn.outcome.is_some_and(leaves);
    let trial = Trial {
        given: args.chain([typed]).collect::<Vec<_>>().join("\n"),
        wanted: wanted.collect(),
        wants_to_leave,
        refuses: move_.refuses(),
        got: turn.said.reading.text.clone(),
        left: turn.ending.is_some() || (wants_to_leave && !turn.derailed),
        missed,
    };
    let rule = turn.outcome.and_then(|outcome| outcome.rule.as_deref()).unwrap_or(move_.rule());
    Some((place, rule, trial))
}
