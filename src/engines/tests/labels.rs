//! Pure: whether the words that vary are right, and only the fixed ones around them differ, as in
//! `Sum: 7` for `Total 7`, or only the margin before them.

use std::collections::HashSet;

use super::frame::{lines_of, pieces_of};
use super::part::{Part, PlayedTest};
use super::script::Finish;
use super::skips::{Habits, OwnLine};
use crate::assignment::model::Compare;
use crate::reply::ANY;

pub fn differ_alone(run: PlayedTest, part: &Part, habits: &Habits, got: &[OwnLine]) -> bool {
    let PlayedTest { answer_key, case, script, .. } = run;
    let comparison = case.comparison(script);
    let ends = part.turn == script.turns.len() && script.end != Finish::Waits;
    let [ours, theirs] =
        [&answer_key.frame, &habits.frame].map(|it| it.labels.get(&(part.turn, ends)));
    let own: Vec<&str> =
        got.iter().filter(|it| !it.is_beside_the_point).map(|it| it.text.as_str()).collect();
    let [answer, own] = [&part.wanted, &own.join("\n")].map(|text| answer_key.answer_in(text));
    let has_only_another_margin =
        answer_key.has_one_margin() && lines_of(&answer).eq(lines_of(&own));
    let has = |labels: Option<&HashSet<String>>, piece: &str| {
        labels.into_iter().flatten().any(|label| label.to_lowercase() == piece.to_lowercase())
    };
    // A label that both sides have must keep its place, and a number is no label.
    let rest = |text: &str, labels: Option<&HashSet<String>>, others| -> Vec<String> {
        let kept =
            pieces_of(text).filter_map(|piece| match labels.is_some_and(|it| it.contains(piece)) {
                true if has(others, piece) || piece.contains(char::is_numeric) => {
                    Some(piece.to_lowercase())
                }
                true => None,
                false => Some(piece.to_owned()),
            });
        kept.collect()
    };
    let (wanted, said) = (rest(&answer, ours, theirs), rest(&own, theirs, ours));
    let is_a_word = |piece: &&str| piece.contains(char::is_alphabetic);
    let varying = || pieces_of(&answer).filter(|piece| !has(ours, piece));
    let added = || pieces_of(&own).filter(is_a_word).filter(|it| has(theirs, it) && !has(ours, it));
    // A word that is only added to an answer in words may turn it round, as `not` does.
    let may_turn_it_round = added().next().is_some()
        && varying().any(|piece| is_a_word(&piece))
        && pieces_of(&answer).filter(is_a_word).all(|it| !has(ours, it) || has(theirs, it));
    let is_labelled = |text: &str, labels| {
        pieces_of(text).any(|it| has(labels, it) && it.contains(char::is_alphanumeric))
    };
    matches!(comparison.compare, Compare::Lines | Compare::Words)
        && (is_labelled(&answer, ours) || is_labelled(&own, theirs) || has_only_another_margin)
        && varying().next().is_some()
        && !may_turn_it_round
        && !added().any(|word| answer_key.wants_the_word(word))
        && comparison.mismatch(&wanted.join(" "), &said.join(" ")).is_none()
        && !answer.contains(ANY)
}
