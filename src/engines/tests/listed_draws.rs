//! Tests that list draws. A right program may take them in a way that the test did not foresee, and
//! must not fail for that.

use super::bench::{Sat, Sitting};
use super::judge::Judged;
use super::other_dice::{OtherDice, lists_an_end};
use super::script::Script;
use crate::base::error::Result;
use crate::evidence::Finding;
use crate::pin::Draws;
use crate::reply::Fault;
use crate::run::RUNS_TO_SEE_OTHER_DICE;

/// A program may throw so many draws away first, as in the advice to skip the first `rand()`.
const MOST_THROWN_AWAY: usize = 2;

pub fn allow_for_its_dice(sitting: &mut Sitting) -> Result<()> {
    for index in 0..sitting.tests.len() {
        let sat = &sitting.tests[index];
        let Some(draws) = &sat.script.spec.draws else { continue };
        let is_pinned = sitting.bench.target.launcher.pinning().dice;
        let (other, is_doubtful) =
            if is_pinned { look_closer(sitting, sat, draws)? } else { (None, true) };
        let Sat { judged, case, .. } = &mut sitting.tests[index];
        other.into_iter().for_each(|other| *judged = other);
        if !is_pinned {
            judged.finding =
                Some(Finding::doubted(&case.test.rule, crate::evidence::Reason::DrawsOutOfReach));
        }
        judged.finding.iter_mut().filter(|_| is_doubtful).for_each(Finding::doubt_the_draws);
    }
    take_the_fittest_dice(sitting)
}

/// What takes the place of the first judgement, and whether a failure proves nothing.
fn look_closer(sitting: &Sitting, sat: &Sat, draws: &Draws) -> Result<(Option<Judged>, bool)> {
    let fault = sat.judged.finding.as_ref().and_then(Finding::fault);
    if fault.is_some_and(Fault::is_timeout) {
        return Ok((None, false));
    }
    let may_throw_away = sat.played.has_drawn && !sat.judged.has_the_answers();
    for count in (1..=MOST_THROWN_AWAY).filter(|_| may_throw_away) {
        let after = |value: i64| Draws {
            values: [&vec![value; count][..], &draws.values].concat(),
            ..*draws
        };
        let judged = play_each(sitting, sat, vec![after(draws.from), after(draws.to)])?;
        if judged.as_ref().is_some_and(Judged::has_the_answers) {
            return Ok((judged, false));
        }
    }
    if may_throw_away && sat.played.observed.has_shuffled {
        return Ok((None, true));
    }
    // A shuffle of its own takes several draws more than are listed, and gives as many lines as are wanted.
    let may_shuffle = matches!(fault, Some(Fault::Differs(it)) if it.wanted.len() == it.got.len());
    let (mut failure, mut varies) = (None, false);
    let mut script = sat.script.clone();
    script.spec.draws.iter_mut().for_each(|it| it.values.extend([it.from; MOST_THROWN_AWAY]));
    let mut first = (!sat.played.has_drawn).then(|| sat.played.dialogue.clone());
    // With other seeds, a program that has no other dice does the same again.
    for attempt in (1..=RUNS_TO_SEE_OTHER_DICE).filter(|_| !sat.played.has_drawn || may_shuffle) {
        let (again, judged) = sitting.again(sat.case, &script, attempt as u64)?;
        let first = first.get_or_insert_with(|| again.dialogue.clone());
        varies |=
            !again.dialogue.iter().map(|it| &it.printed).eq(first.iter().map(|it| &it.printed));
        failure = failure.or(Some(judged).filter(|it| fault.is_none() && it.finding.is_some()));
        if varies && (fault.is_some() || failure.is_some()) {
            break;
        }
    }
    Ok((failure, varies))
}

/// Plays the test with each list in the place of its own, up to the first failure.
fn play_each(sitting: &Sitting, sat: &Sat, lists: Vec<Draws>) -> Result<Option<Judged>> {
    let mut last = None;
    for draws in lists {
        let mut other = sat.script.clone();
        other.spec.draws = Some(draws);
        let mut judged = sitting.again(sat.case, &other, 0)?.1;
        judged.finding.iter_mut().for_each(|finding| finding.spec = sat.script.spec.clone());
        if !last.insert(judged).has_the_answers() {
            break;
        }
    }
    Ok(last)
}

/// Takes the way of drawing under which the fewest tests fail. Where that way is not proved, the
/// rules that it would save are in doubt.
fn take_the_fittest_dice(sitting: &mut Sitting) -> Result<()> {
    let differs = |sat: &&Sat| {
        let fault = sat.judged.finding.as_ref().and_then(Finding::fault);
        !sat.judged.has_the_answers()
            && matches!(fault, Some(Fault::Differs(_) | Fault::EndedEarly { .. }))
    };
    let mut lists =
        sitting.tests.iter().filter(differs).filter_map(|it| it.script.spec.draws.as_ref());
    let Some(first) = lists.clone().next() else { return Ok(()) };
    let fails_at_an_end = lists.any(lists_an_end);
    let failing_rules = |others: &[Option<Judged>]| -> std::collections::BTreeSet<String> {
        let fails = |(at, sat): &(usize, &Sat)| {
            !others.get(*at).and_then(Option::as_ref).unwrap_or(&sat.judged).has_the_answers()
        };
        sitting
            .tests
            .iter()
            .enumerate()
            .filter(fails)
            .map(|(_, it)| it.case.test.rule.clone())
            .collect()
    };
    let (mut fewest, mut fittest) = (failing_rules(&[]), None);
    for dice in OtherDice::all(first, fails_at_an_end) {
        let play = |sat: &Sat| {
            let lists = sat.script.spec.draws.as_ref().map(|draws| dice.lists_for(draws));
            play_each(sitting, sat, lists.unwrap_or_default())
        };
        let mut saved: Vec<&Script> = Vec::new();
        for sat in sitting.tests.iter().filter(differs) {
            saved.extend(play(sat)?.is_some_and(|it| it.has_the_answers()).then_some(sat.script));
        }
        if saved.is_empty() {
            continue;
        }
        let others = sitting.tests.iter().map(play).collect::<Result<Vec<_>>>()?;
        if failing_rules(&others).len() < fewest.len() {
            let passed = sitting.tests.iter().zip(&others);
            let passed =
                passed.filter(|(sat, it)| it.as_ref().unwrap_or(&sat.judged).has_the_answers());
            let is_proved =
                dice.is_proved(&saved, &passed.map(|it| it.0.script).collect::<Vec<_>>());
            (fewest, fittest) = (failing_rules(&others), is_proved.then_some(others));
        }
        if fewest.is_empty() {
            break;
        }
    }
    for (sat, other) in sitting.tests.iter_mut().zip(fittest.into_iter().flatten()) {
        other.into_iter().for_each(|other| sat.judged = other);
    }
    let saved = sitting.tests.iter_mut().filter(|sat| !fewest.contains(&sat.case.test.rule));
    let saved = saved.filter(|sat| !sat.judged.has_the_answers());
    saved.filter_map(|sat| sat.judged.finding.as_mut()).for_each(Finding::doubt_the_draws);
    Ok(())
}
