//! Holds a reading to one outcome, strictly: a missing message is a fault, and so is a known
//! message that should not be there. Other text is ignored.

use minijinja::Value;

use super::expectation::Expectation;
use super::fault::{Crash, Fault};
use super::reading::{Occurrence, Reading};
use super::sighting::{Sighting, sightings};
use crate::assignment::model::{ANYTHING, Ends, OtherEnd, Outcome, Spec};
use crate::assignment::{ScriptError, Variables};
use crate::process::Ending;

/// A fault, and the rule that it is charged to if that is not the turn's own.
pub struct Lapse<'a> {
    pub fault: Fault,
    pub rule: Option<&'a str>,
    /// The line that leaves it in doubt whether this is a fault at all.
    pub doubt: Option<String>,
}

#[derive(Default)]
pub struct Judgement<'a> {
    pub lapses: Vec<Lapse<'a>>,
    /// The dialogue has left the known path, so this process cannot be played on.
    pub derailed: bool,
    /// The rules of messages that came as they should.
    pub kept: Vec<&'a str>,
    /// How many of the expected messages came, and how many did not.
    pub came: usize,
    pub lacking: usize,
    /// How many things were amiss, to choose among outcomes that all fail.
    pub distance: usize,
}

pub fn judge<'a>(
    spec: &'a Spec,
    outcome: &'a Outcome,
    reading: &Reading,
    ending: Option<Ending>,
    variables: &Variables,
) -> Result<Judgement<'a>, ScriptError> {
    let expected = Expectation::all_of(outcome, spec, variables)?;
    // Faults in the flow belong to the turn; faults in a message with a rule of its own do not.
    let (mut flow, mut owned, mut wrong_values) = (Vec::new(), Vec::new(), None);
    let mut kept = Vec::new();
    let allows =
        |name: &str| outcome.allow.iter().any(|allowed| allowed == name || allowed == ANYTHING);
    for (index, (name, message)) in spec.messages.iter().enumerate() {
        if message.harmless || allows(name) || expected.iter().any(|one| one.index == index) {
            continue;
        }
        let is_unwelcome = |one: &&Occurrence| {
            let is_known = |(name, value): (&String, &String)| {
                variables.get(name).and_then(Value::as_str) == Some(value)
            };
            let is_only_mentioned =
                one.weak || (message.prompt && (ending.is_some() || !reading.is_on_last_line(one)));
            let is_a_reminder = message.remember && one.values.iter().all(is_known);
            !is_only_mentioned && !is_a_reminder
        };
        if let Some(one) = reading.said[index].iter().find(is_unwelcome) {
            let fault = Fault::Unexpected {
                line: reading.line_of(one).to_owned(),
                read_as: name.clone(),
                is_a_question: message.prompt,
            };
            match message.rule.as_deref().filter(|_| !message.remember) {
                Some(rule) => owned.push(Lapse { fault, rule: Some(rule), doubt: None }),
                None => flow.push(fault),
            }
        }
    }
    let sighted = sightings(&expected, outcome.in_order, spec, reading, variables)?;
    for (wanted, sighting) in expected.iter().zip(sighted) {
        let message = wanted.message;
        match (sighting, message.rule.as_deref()) {
            (Sighting::Amiss(fault), Some(rule)) => {
                owned.push(Lapse { fault, rule: Some(rule), doubt: None })
            }
            (Sighting::Amiss(fault), None) => flow.push(fault),
            (Sighting::Met, rule) => kept.extend(rule),
            (Sighting::WrongValues(fault, doubt), rule) => {
                kept.extend(rule);
                let rule = message.value_rule.as_deref();
                wrong_values.get_or_insert(Lapse { fault, rule, doubt });
            }
        }
    }
    let came = expected.iter().filter(|one| !reading.said[one.index].is_empty()).count();
    let asks_on = expected.iter().any(|one| {
        one.message.prompt
            && reading.said[one.index].iter().any(|said| reading.is_on_last_line(said))
    });
    let is_blank = reading.text.trim().is_empty();
    let distance = flow.len() + owned.len() + usize::from(wrong_values.is_some());
    let lapses =
        |first: Option<Lapse<'a>>, rest: Vec<Lapse<'a>>| first.into_iter().chain(rest).collect();
    let own = |fault: Fault| Some(Lapse { fault, rule: None, doubt: None });
    let bad_ending = fault_in_ending(outcome, ending, is_blank);
    let distance = distance + 2 * usize::from(bad_ending.is_some());
    let (lapses, derailed): (Vec<Lapse>, bool) = match bad_ending {
        Some(fault @ Fault::Stopped { .. }) => (lapses(own(fault), Vec::new()), true),
        // Wrong counts explain whatever else went wrong in the turn.
        _ if wrong_values.is_some() && (bad_ending.is_some() || !flow.is_empty()) => {
            (lapses(wrong_values, Vec::new()), true)
        }
        Some(fault) => (lapses(own(fault), Vec::new()), true),
        None if is_blank && ending.is_none() && !expected.is_empty() => {
            (lapses(own(Fault::Silent), Vec::new()), true)
        }
        // The right question shows that the program is where it should be, whatever else is amiss.
        None if !flow.is_empty() && asks_on => (lapses(own(flow.swap_remove(0)), owned), false),
        None if !flow.is_empty() => {
            let also = if ending.is_some() { owned } else { Vec::new() };
            (lapses(own(flow.swap_remove(0)), also), true)
        }
        None => (lapses(wrong_values, owned), false),
    };
    Ok(Judgement { lapses, derailed, kept, came, lacking: expected.len() - came, distance })
}

fn fault_in_status(wanted: i32, ending: Ending) -> Option<Fault> {
    match ending {
        Ending::Exited(got) if got == wanted => None,
        Ending::Exited(got) if wanted != 0 => Some(Fault::WrongStatus { wanted, got }),
        _ => Some(Fault::Stopped { ending, crash: Crash::default() }),
    }
}

fn fault_in_another_end(wanted: OtherEnd, ending: Ending) -> Option<Fault> {
    match (wanted, ending) {
        (OtherEnd::WithError, Ending::Exited(0)) => Some(Fault::NoError),
        (_, Ending::Exited(_)) => None,
        _ => Some(Fault::Stopped { ending, crash: Crash::default() }),
    }
}

fn fault_in_ending(outcome: &Outcome, ending: Option<Ending>, is_blank: bool) -> Option<Fault> {
    let Some(ending) = ending else { return outcome.must_end().then_some(Fault::StillAsking) };
    if let Some(wanted) = outcome.exit {
        return fault_in_status(wanted, ending);
    }
    match (outcome.ends, ending) {
        (Some(Ends::Otherwise(wanted)), _) => fault_in_another_end(wanted, ending),
        (Some(Ends::Cleanly(true)), Ending::Exited(0)) => None,
        (_, Ending::Exited(0)) => Some(Fault::EndedEarly { silently: is_blank }),
        _ => Some(Fault::Stopped { ending, crash: Crash::default() }),
    }
}
