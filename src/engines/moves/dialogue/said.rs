//! A reading as expressions see it: `said.score.strikes`, and `all.score` for every occurrence.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use minijinja::Value;

use crate::assignment::Variables;
use crate::assignment::model::Spec;
use crate::base::parallel::locked;
use crate::reply::{Familiar, Reading, as_seen};

/// The group of lines that `lines` leaves out: the menu, prompts and the like.
const FURNITURE: &str = "screen";

const MOST_REMEMBERED_REPLIES: usize = 300;

/// Reads each different text once.
pub struct Reader {
    familiar: Familiar,
    remembered: Mutex<HashMap<String, Arc<Said>>>,
}

impl Reader {
    pub fn new(familiar: &Familiar) -> Self {
        Self { familiar: familiar.clone(), remembered: Mutex::default() }
    }

    pub fn is_furniture(&self, line: &str) -> bool {
        self.familiar.knows(&[FURNITURE.to_owned()], &as_seen(line))
    }

    pub fn read(&self, text: &str, spec: &Spec) -> Arc<Said> {
        if let Some(said) = locked(&self.remembered).get(text) {
            return said.clone();
        }
        let said = Said::of(text, spec, &self.familiar);
        let mut remembered = locked(&self.remembered);
        if remembered.len() >= MOST_REMEMBERED_REPLIES {
            remembered.clear();
        }
        remembered.insert(text.to_owned(), said.clone());
        said
    }
}

/// A reply with the variables that describe it.
pub struct Said {
    pub reading: Reading,
    values: [(&'static str, Value); 4],
}

impl Said {
    fn of(text: &str, spec: &Spec, familiar: &Familiar) -> Arc<Self> {
        let reading = Reading::of(text, &spec.messages, familiar);
        let occurrences = |index: usize| -> Vec<Value> {
            let one = |occurrence| {
                let line = ("line", reading.line_of(occurrence));
                Value::from_pairs([line].into_iter().chain(
                    occurrence.values.iter().map(|(name, value)| (name.as_str(), value.as_str())),
                ))
            };
            reading.said[index].iter().map(one).collect()
        };
        let all: Vec<(String, Vec<Value>)> = spec
            .messages
            .keys()
            .enumerate()
            .map(|(index, name)| (name.replace('-', "_"), occurrences(index)))
            .collect();
        let last = all
            .iter()
            .map(|(name, each)| (name.as_str(), each.last().cloned().unwrap_or(false.into())));
        let furniture = [FURNITURE.to_owned()];
        let values = [
            ("said", Value::from_pairs(last)),
            ("lines", reading.lines().filter(|line| !familiar.knows(&furniture, line)).collect()),
            ("last_line", reading.lines().next_back().unwrap_or_default().into()),
            (
                "all",
                Value::from_pairs(
                    all.iter().map(|(name, each)| (name.as_str(), Value::from(each.clone()))),
                ),
            ),
        ];
        Arc::new(Self { reading, values })
    }

    pub fn describe(&self, variables: &mut Variables) {
        for (name, value) in &self.values {
            variables.set(name, value.clone());
        }
    }
}
