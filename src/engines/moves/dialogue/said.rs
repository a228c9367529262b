//! A reading as expressions see it: `said.score.strikes`, and `all.score` for every occurrence.

use std::sync::Arc;

use minijinja::Value;

use crate::assignment::Variables;
use crate::assignment::model::Spec;
use crate::base::memo::Memo;
use crate::reply::{Familiar, Reading, as_seen};

/// The group of lines that `lines` leaves out: the menu, prompts and the like.
const FURNITURE: &str = "screen";

/// Reads each different text once.
pub struct Reader {
    familiar: Familiar,
    remembered: Memo<String, Arc<Said>>,
}

impl Reader {
    pub fn new(familiar: &Familiar) -> Self {
        Self { familiar: familiar.clone(), remembered: Memo::new() }
    }

    pub fn is_furniture(&self, line: &str) -> bool {
        self.familiar.knows(&[FURNITURE.to_owned()], &as_seen(line))
    }

    pub fn read(&self, text: &str, spec: &Spec) -> Arc<Said> {
        self.remembered.get(text, || Said::of(text, spec, &self.familiar))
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
