//! Pure: holds the values that a test's lines gave to those that it wants.

use std::collections::HashMap;

use super::part::PlayedTest;
use super::script::Finish;
use crate::assignment::{CodeLine, Datum, Leeway, WantedValue};
use crate::evidence::{CodeShown, Trial, TrialPlace};
use crate::harness::{Definitions, Evaluation, Results, Seen, called_in, names_in_code};
use crate::reply::{CodeFault, Fault, as_seen};
use crate::run::{End, names_in};

pub struct JudgedCode {
    /// With whether it is in doubt. A crash is left to the judge of the run's end.
    pub fault: Option<(Fault, bool)>,
    pub shown: CodeShown,
    pub trials: Vec<(TrialPlace, Trial)>,
}

pub fn weigh(
    PlayedTest { case, script, played, .. }: PlayedTest,
    language: &str,
) -> Option<JudgedCode> {
    let (lines, none) = (script.code.as_deref()?, Results::default());
    let results = played.results.as_ref().unwrap_or(&none);
    let tolerance = case.comparison(script).tolerance;
    let leeway = Leeway { tolerance, numbers_are_truths: language == "c", as_seen: Some(as_seen) };
    let as_python = language == "python";
    let mut weighed = JudgedCode { fault: None, shown: CodeShown::default(), trials: Vec::new() };
    let mut stop = |line: usize, seen: Option<&Seen>, fault: Option<(CodeFault, bool)>| {
        weighed.shown = shown(lines, line, seen, as_python);
        weighed.fault = fault.map(|(fault, doubt)| (Fault::Code(fault.into()), doubt));
    };
    if let Some(refusal) = &results.refusal {
        let fault = match refusal.is_the_tests_fault {
            true => CodeFault::NotInItsLanguage,
            false => CodeFault::Unbuilt(refusal.message.clone()),
        };
        stop(refusal.line, None, Some((fault, refusal.is_the_tests_fault)));
        return Some(weighed);
    }
    let (mut times, mut trials, mut missed) = (HashMap::<usize, usize>::new(), Vec::new(), None);
    for seen in &results.seen {
        let Some(wanted) = lines.get(seen.line).and_then(|it| it.wanted.as_ref()) else { continue };
        let turn = *times.entry(seen.line).and_modify(|it| *it += 1).or_default();
        let fault = fault_in(seen, wanted, turn, leeway, as_python);
        trials.extend(trial_of(
            &lines[seen.line],
            seen,
            wanted,
            fault.as_ref().map(|_| &*case.test.rule),
        ));
        if let Some(fault) = fault {
            missed = Some((seen, fault));
            break;
        }
    }
    let short = |(at, line): &(usize, &CodeLine)| match &line.wanted {
        Some(WantedValue::InTurn(all)) => times.get(at).map_or(0, |it| it + 1) < all.len(),
        wanted => wanted.is_some() && !times.contains_key(at),
    };
    let (unreached, last) = (lines.iter().enumerate().find(short), results.seen.last());
    match (missed, unreached) {
        (Some((seen, fault)), _) => stop(seen.line, Some(seen), Some((fault, false))),
        _ if !results.is_done => {
            let pending = last.filter(|seen| seen.outcome.is_none());
            let next =
                |at: &usize| last.is_none_or(|it| it.line < *at) && lines[*at].wanted.is_some();
            let line = pending.map(|it| it.line).or((0..lines.len()).find(next));
            let has_left = matches!(played.end, End::Exited(_))
                && (script.end == Finish::Anyhow || unreached.is_some());
            stop(
                line.unwrap_or(lines.len()),
                pending,
                has_left.then_some((CodeFault::Left, false)),
            );
        }
        // Without the model's count, the test itself may have meant to pass it by.
        (_, Some((at, line))) => {
            let is_in_doubt = !matches!(line.wanted, Some(WantedValue::InTurn(_)))
                && !case.test.needs_the_model();
            stop(at, None, Some((CodeFault::Unreached, is_in_doubt)));
        }
        _ => stop(lines.len(), None, None),
    }
    Some(JudgedCode { trials, ..weighed })
}

fn fault_in(
    seen: &Seen,
    wanted: &WantedValue,
    turn: usize,
    leeway: Leeway,
    as_python: bool,
) -> Option<CodeFault> {
    let value = match (wanted, &seen.outcome) {
        (WantedValue::Raises(name), outcome) => {
            let got = match outcome.as_ref()? {
                Evaluation::Raised { kinds, .. }
                    if kinds.iter().any(|it| names_in(it).last() == names_in(name).last()) =>
                {
                    return None;
                }
                Evaluation::Raised { kinds, message } => {
                    Some(format!("{}: {message}", kinds.first()?))
                }
                _ => None,
            };
            return Some(CodeFault::NotRaised { wanted: name.clone(), got });
        }
        (WantedValue::InTurn(all), _) if turn >= all.len() => return Some(CodeFault::TooOften),
        (WantedValue::InTurn(all), _) => &all[turn],
        (WantedValue::Value(value), _) => value,
        (WantedValue::FromTheModel, _) => return None,
    };
    let Evaluation::Got(got) = seen.outcome.as_ref()? else { return Some(CodeFault::Unreached) };
    let [wanted, shown] = [value, got].map(|it| it.written(as_python));
    let is_the_type = wanted.trim_matches('"') == shown.trim_matches('"');
    let is_nothing = *got == Datum::Nothing || *got == Datum::Other("undefined".into());
    (!value.is_the_same(got, leeway)).then_some(CodeFault::Value {
        wanted,
        got: shown,
        is_the_type,
        is_nothing,
    })
}

/// Only a plain function's results can be held against each other: an object has a history.
fn trial_of(
    line: &CodeLine,
    seen: &Seen,
    wanted: &WantedValue,
    missed: Option<&str>,
) -> Option<(TrialPlace, Trial)> {
    let [(function, false)] = &called_in(&line.text)[..] else { return None };
    let values = seen.variables.iter().map(|(_, it)| it.written(false));
    let given = [line.text.trim().replace(function, "")]
        .into_iter()
        .chain(values)
        .collect::<Vec<_>>()
        .join(" ");
    let got = match &seen.outcome {
        Some(Evaluation::Got(value)) => value.written(false),
        Some(Evaluation::Raised { kinds, .. }) => kinds.join(" "),
        None => String::new(),
    };
    let refuses = matches!(wanted, WantedValue::Raises(_));
    let (wanted, missed) =
        (if refuses { "raises".to_owned() } else { got.clone() }, missed.map(String::from));
    Some((
        TrialPlace::Function(function.clone()),
        Trial { given, wanted, refuses, got, missed, ..Trial::default() },
    ))
}

fn shown(lines: &[CodeLine], last: usize, seen: Option<&Seen>, as_python: bool) -> CodeShown {
    let variables =
        seen.iter().flat_map(|it| &it.variables).filter(|(_, it)| !matches!(it, Datum::Other(_)));
    CodeShown {
        lines: lines.iter().take(last + 1).cloned().collect(),
        values: variables.map(|(name, value)| (name.clone(), value.written(as_python))).collect(),
        as_python,
        ..CodeShown::default()
    }
}

/// Adds what the submission's own definitions say: where the called function is, or what stands in
/// the place of a name that `complaint` misses.
pub fn point_at_definitions(
    shown: &mut CodeShown,
    complaint: &str,
    definitions: &Definitions,
    all_code: &[String],
) {
    let called = shown.lines.last().map(|line| called_in(&line.text)).unwrap_or_default();
    let places: Vec<_> = called.iter().filter_map(|(name, _)| definitions.place_of(name)).collect();
    shown.defined = places.first().filter(|first| places.iter().all(|it| it == *first)).cloned();
    let used: Vec<String> = shown.lines.iter().flat_map(|line| names_in_code(&line.text)).collect();
    let is_spoken_for = |name: &str| all_code.iter().any(|it| it == name);
    let mut missing = names_in(complaint).filter(|name| used.iter().any(|it| it == name));
    shown.near_miss = missing
        .find_map(|name| Some((name.to_owned(), definitions.near_miss(name, &is_spoken_for)?)));
}
