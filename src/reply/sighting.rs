//! Finds which of a message's occurrences is the program's answer, and holds that to what is wanted.
//!
//! A right program may mention a message besides saying it: in a debug line, or as it repeats the
//! input back.

use minijinja::Value;

use super::expectation::{Expectation, same_value, shown_with};
use super::fault::Fault;
use super::reading::{Occurrence, Reading, shape};
use crate::assignment::model::Spec;
use crate::assignment::{ScriptError, Variables, render_text};
use crate::base::language::Text;

pub enum Sighting {
    Met,
    /// It is missing, repeated or out of order.
    Amiss(Fault),
    /// With another line that has the right values, if it is in doubt which is the answer.
    WrongValues(Fault, Option<String>),
}

/// One for each of `expected`.
pub fn sightings(
    expected: &[Expectation],
    in_order: bool,
    spec: &Spec,
    reading: &Reading,
    variables: &Variables,
) -> Result<Vec<Sighting>, ScriptError> {
    let mut scene = Scene { spec, reading, variables, taken: Vec::new() };
    let mut all = Vec::new();
    for wanted in expected {
        let siblings: Vec<_> =
            expected.iter().filter(|other| other.index == wanted.index).collect();
        let before = scene.taken.last().copied().filter(|_| in_order);
        all.push(match siblings.len() {
            1 => scene.only(wanted, before)?,
            _ => scene.one_of(wanted, &siblings, before)?,
        });
    }
    Ok(all)
}

struct Scene<'a> {
    spec: &'a Spec,
    reading: &'a Reading,
    variables: &'a Variables,
    /// The occurrences that have answered an expectation.
    taken: Vec<&'a Occurrence>,
}

impl<'a> Scene<'a> {
    /// `before` is the occurrence that it must follow.
    fn only(
        &mut self,
        wanted: &Expectation,
        before: Option<&Occurrence>,
    ) -> Result<Sighting, ScriptError> {
        let (reading, said) = (self.reading, self.plainest(wanted));
        let Some(&last) = said.last() else { return Ok(self.missing(wanted)) };
        let form = |one: &Occurrence| shape(reading.line_of(one));
        let (answers, others): (Vec<_>, Vec<_>) =
            said.iter().copied().partition(|one| said.len() == 1 || form(one) == form(last));
        if wanted.message.once && answers.len() > 1 && !last.weak {
            let line = reading.line_of(answers[0]).to_owned();
            return Ok(Sighting::Amiss(Fault::Repeated { line, times: answers.len() }));
        }
        self.taken.push(answers[0]);
        if let Some(fault) = self.disorder(wanted, answers[0], before) {
            return Ok(Sighting::Amiss(fault));
        }
        let Some(got) = answers.iter().find(|one| !wanted.is_met_by(one, reading)) else {
            return Ok(Sighting::Met);
        };
        let rival = others.last().filter(|one| wanted.is_met_by(one, reading));
        let doubt = rival.map(|one| reading.line_of(one).to_owned());
        Ok(Sighting::WrongValues(self.wrong_values(wanted, got)?, doubt))
    }

    /// For a message that is expected several times, each with an occurrence of its own.
    fn one_of(
        &mut self,
        wanted: &Expectation,
        siblings: &[&Expectation],
        before: Option<&Occurrence>,
    ) -> Result<Sighting, ScriptError> {
        let reading = self.reading;
        let said = self.plainest(wanted);
        let is_stray =
            |one: &&&Occurrence| siblings.iter().all(|other| !other.is_met_by(one, reading));
        if let Some(got) = said.iter().find(is_stray) {
            let is_unmet = said.iter().all(|one| !wanted.is_met_by(one, reading));
            if is_unmet || said.len() > siblings.len() {
                return Ok(Sighting::WrongValues(self.wrong_values(wanted, got)?, None));
            }
        }
        let free = said.into_iter().filter(|one| {
            wanted.is_met_by(one, reading)
                && !self.taken.iter().any(|used| std::ptr::eq(*used, *one))
        });
        let is_early =
            |one: &&Occurrence| before.is_some_and(|before| one.span.start < before.span.start);
        let Some(found) = free.min_by_key(is_early) else { return Ok(self.missing(wanted)) };
        self.taken.push(found);
        Ok(self.disorder(wanted, found, before).map_or(Sighting::Met, Sighting::Amiss))
    }

    /// The occurrences that look most like the message itself.
    fn plainest(&self, wanted: &Expectation) -> Vec<&'a Occurrence> {
        let (reading, said) = (self.reading, &self.reading.said[wanted.index]);
        if said.len() < 2 {
            return said.iter().collect();
        }
        let typed = self.variables.get("typed").and_then(Value::as_str).unwrap_or_default();
        let rank = |one: &Occurrence| {
            let repeats_the_input = !one.values.is_empty()
                && one.values.values().all(|value| same_value(value, typed))
                && !wanted.is_met_by(one, reading);
            let values = one.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let has_the_wording = shown_with(wanted.message, values, self.variables)
                .is_some_and(|shown| shape(&shown) == shape(reading.line_of(one)));
            (!repeats_the_input, has_the_wording, !reading.has_other_words(one))
        };
        let best = said.iter().map(rank).max();
        said.iter().filter(|one| Some(rank(one)) == best).collect()
    }

    fn missing(&self, wanted: &Expectation) -> Sighting {
        let Self { spec, reading, .. } = *self;
        let taker = |name: &String| {
            let mut lines = reading.said[spec.messages.get_index_of(name)?]
                .iter()
                .map(|one| reading.line_of(one));
            let line =
                lines.find(|line| wanted.message.means.iter().any(|means| means.is_match(line)))?;
            Some((line.to_owned(), name.clone()))
        };
        Sighting::Amiss(Fault::Missing {
            message: wanted.description(spec, self.variables),
            taken: wanted.message.outside.iter().find_map(taker),
        })
    }

    fn disorder(
        &self,
        wanted: &Expectation,
        found: &Occurrence,
        before: Option<&Occurrence>,
    ) -> Option<Fault> {
        let after =
            wanted.message.after.as_ref().and_then(|name| self.spec.messages.get_index_of(name));
        let leader = after.and_then(|index| self.reading.said[index].first());
        let leader =
            leader.into_iter().chain(before).find(|one| one.span.start > found.span.start)?;
        let [line, before] = [found, leader].map(|one| self.reading.line_of(one).to_owned());
        Some(Fault::OutOfOrder { line, before })
    }

    fn wrong_values(&self, wanted: &Expectation, got: &Occurrence) -> Result<Fault, ScriptError> {
        let explain = |text: &Text| {
            let right = wanted.values.iter().map(|(name, value)| (*name, value.as_str()));
            let said = got.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let variables = self.variables.clone().with("wanted", Value::from_pairs(right));
            render_text(text, &variables.with("got", Value::from_pairs(said)))
        };
        Ok(Fault::WrongValues {
            wanted: wanted.description(self.spec, self.variables),
            line: self.reading.line_of(got).to_owned(),
            explanation: wanted.message.explain.as_ref().map(explain).transpose()?,
        })
    }
}
