//! `late`: what late work costs.

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::moment::Moment;

/// What late work costs when a class is graded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Late {
    /// With its zone, as in 2026-03-10T23:59:00+09:00.
    pub due: String,
    /// For each day that has begun since it was due.
    pub per_day: Option<Penalty>,
    /// The most that lateness costs.
    pub cap: Option<Penalty>,
    /// Where the platform says only that work is late. One day's penalty, if not given.
    pub flat: Option<Penalty>,
    /// Work that is no later than this costs nothing.
    #[schemars(range(max = 1_000_000))]
    pub grace_minutes: u32,
    /// For a student's id, their own due time.
    pub extensions: IndexMap<String, String>,
}

/// Points, or a share of the maximum, such as "10%".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Penalty {
    Points(f64),
    Share(String),
}

impl Penalty {
    /// `None` if it is written wrongly.
    pub fn out_of(&self, maximum: f64) -> Option<f64> {
        match self {
            Self::Points(points) => Some(*points).filter(|points| *points >= 0.0),
            Self::Share(text) => {
                let share: f64 = text.trim().strip_suffix('%')?.trim().parse().ok()?;
                (0.0..=100.0).contains(&share).then_some(maximum * share / 100.0)
            }
        }
    }
}

pub fn due_time(text: &str) -> Option<ZonedDateTime> {
    Moment::read(text)?.exact()
}

impl Late {
    pub const BAD_TIME: &str =
        "a due time is a date, a time and a zone, as in: due = 2026-03-10T23:59:00+09:00";
    pub const BAD_PENALTY: &str =
        "write the points that it costs, such as 2, or a share of the maximum, such as \"10%\"";

    /// With `usual`'s penalties where it states none.
    pub fn or_penalties_of(self, usual: &Self) -> Self {
        Self {
            per_day: self.per_day.or(usual.per_day.clone()),
            cap: self.cap.or(usual.cap.clone()),
            flat: self.flat.or(usual.flat.clone()),
            ..self
        }
    }

    /// The keys of those that are written wrongly.
    pub fn bad_penalties(&self) -> impl Iterator<Item = &'static str> {
        let all = [("per-day", &self.per_day), ("cap", &self.cap), ("flat", &self.flat)];
        let is_bad = |penalty: &Penalty| penalty.out_of(1.0).is_none();
        all.into_iter().filter(move |(_, it)| it.iter().any(is_bad)).map(|(key, _)| key)
    }

    /// Each with the keys that lead to it.
    pub fn problems(&self) -> Vec<(Vec<&str>, &'static str)> {
        let extensions = self.extensions.iter().map(|(id, time)| (vec!["extensions", id], time));
        let times = extensions
            .chain([(vec!["due"], &self.due)])
            .filter(|(_, time)| due_time(time).is_none());
        let mut problems: Vec<_> = times.map(|(keys, _)| (keys, Self::BAD_TIME)).collect();
        problems.extend(self.bad_penalties().map(|key| (vec![key], Self::BAD_PENALTY)));
        if self.per_day.is_none() && self.flat.is_none() {
            problems.push((Vec::new(), "say what late work costs, with `per-day` or `flat`"));
        }
        problems
    }
}
