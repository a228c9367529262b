//! A message that a reply must bring, and how to put it into words.

use std::collections::BTreeMap;

use super::reading::{Familiar, Occurrence, Reading, as_seen};
use crate::assignment::model::{Message, Outcome, Spec, Wanted};
use crate::assignment::{ScriptError, Variables};
use crate::base::language::{Text, text};

/// A message that must come, with the values that it must have.
pub struct Expectation<'a> {
    pub index: usize,
    pub message: &'a Message,
    pub values: BTreeMap<&'a str, String>,
}

impl<'a> Expectation<'a> {
    pub fn all_of(
        outcome: &'a Outcome,
        spec: &'a Spec,
        variables: &Variables,
    ) -> Result<Vec<Self>, ScriptError> {
        let mut all = Vec::new();
        for (name, wanted) in outcome.expect.iter().flat_map(|expected| expected.entries()) {
            let Some((index, _, message)) = spec.messages.get_full(name) else { continue };
            let mut values = BTreeMap::new();
            for (name, value) in wanted {
                match value {
                    Wanted::Number(number) => values.insert(name, number.to_string()),
                    // It rests on something that the program never said, which is another's fault.
                    Wanted::Computed(template) if !template.can_run(variables) => None,
                    Wanted::Computed(template) => values.insert(name, template.render(variables)?),
                };
            }
            all.push(Self { index, message, values });
        }
        Ok(all)
    }

    /// How the message should look. Where a value is not fixed, the assignment's example lends one.
    pub fn description(&self, spec: &Spec, variables: &Variables) -> Text {
        let message = self.message;
        if let Some(label) = message.label.as_ref().filter(|_| self.values.is_empty()) {
            return label.clone();
        }
        let mut values: BTreeMap<&str, &str> = BTreeMap::new();
        if !self.values.is_empty() {
            values
                .extend(message.parts.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        }
        values.extend(self.values.iter().map(|(name, value)| (*name, value.as_str())));
        let open: Vec<&str> =
            message.value_names().into_iter().filter(|name| !values.contains_key(name)).collect();
        let shown = |value: &str| {
            let all = open.iter().map(|name| (*name, value)).chain(values.clone());
            shown_with(message, all, variables).map(|text| text.trim().replace('\n', "` `"))
        };
        let Some(bare) = shown("") else {
            let name = spec.messages.get_index(self.index).map_or("", |(name, _)| name);
            return message.label.clone().unwrap_or_else(|| name.into());
        };
        if shown("0").as_ref() == Some(&bare) {
            return format!("`{bare}`").into();
        }
        let example = Reading::of(&spec.example, &spec.messages, &Familiar::default());
        let names = open.join(", ");
        match example.said[self.index].first().map(|one| example.line_of(one)) {
            Some(line) => text!("a line like `{line}`", "`{line}` 같은 줄"),
            None => text!("`{bare}` with the {names}", "`{bare}` 문구와 {names} 값"),
        }
    }

    pub fn is_met_by(&self, occurrence: &Occurrence, reading: &Reading) -> bool {
        self.values.iter().all(|(name, wanted)| {
            let wanted = as_seen(wanted);
            let text = occurrence.starts.get(*name).map(|start| &reading.text[*start..]);
            occurrence.values.get(*name).is_some_and(|got| same_value(got, &wanted))
                || (self.message.is_implied && text.is_some_and(|text| opens_with(text, &wanted)))
        })
    }
}

pub fn shown_with<'v>(
    message: &Message,
    values: impl Iterator<Item = (&'v str, &'v str)>,
    variables: &Variables,
) -> Option<String> {
    let shows = message.shows.as_ref()?;
    shows.render(&values.fold(variables.clone(), |all, (name, value)| all.with(name, value))).ok()
}

pub fn same_value(got: &str, wanted: &str) -> bool {
    let number = |text: &str| text.trim().parse::<i128>().ok();
    got.trim() == wanted.trim() || number(got).is_some_and(|got| Some(got) == number(wanted))
}

/// A value in `shows` is one word to its pattern, but may be several, and may close a sentence.
fn opens_with(text: &str, wanted: &str) -> bool {
    let rest = text.strip_prefix(wanted.trim()).filter(|_| !wanted.trim().is_empty());
    rest.is_some_and(|rest| {
        rest.trim_start_matches(['.', '!', '~']).chars().next().is_none_or(char::is_whitespace)
    })
}
