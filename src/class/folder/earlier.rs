//! What a results folder held before this run: only as much as the new run needs.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::{Error, Result};
use crate::fairness::Status;
use crate::report::{Lateness, Mark, Points, RESULT_FORMAT, Shard};

pub const RESULTS_FILE: &str = "results.json";

#[derive(Default, Deserialize)]
pub struct Earlier {
    format: u32,
    pub assignment: String,
    pub shard: Option<Shard>,
    #[serde(deserialize_with = "by_id")]
    pub submissions: IndexMap<String, Before>,
    /// Why the results could not be read.
    #[serde(skip)]
    pub damage: Option<String>,
}

#[derive(Deserialize)]
pub struct Before {
    pub id: String,
    pub name: Option<String>,
    pub feedback: String,
    pub language: Option<String>,
    pub submission_hash: String,
    score: Points,
    undecided_points: Points,
    pub rules: Vec<RuleBefore>,
    #[serde(default)]
    pub marks: Vec<Mark>,
    pub lateness: Option<Lateness>,
    #[serde(rename = "override")]
    pub override_file: Option<String>,
    #[serde(default)]
    pub sources: IndexMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
pub struct RuleBefore {
    pub id: String,
    pub status: Status,
    pub points: Points,
    pub max_points: Points,
}

fn by_id<'de, D: serde::Deserializer<'de>>(
    json: D,
) -> std::result::Result<IndexMap<String, Before>, D::Error> {
    Ok(Vec::<Before>::deserialize(json)?.into_iter().map(|one| (one.id.clone(), one)).collect())
}

impl Earlier {
    /// Empty if the folder holds no results. Where an earlier release wrote them, they are all that
    /// holds the marks, so damage to them is an error.
    pub fn read(out: &Path, has_a_ledger: bool) -> Result<Self> {
        let path = out.join(RESULTS_FILE);
        let Ok(file) = File::open(&path) else { return Ok(Self::default()) };
        let problem = match serde_json::from_reader::<_, Self>(BufReader::new(file)) {
            Ok(earlier) if earlier.format <= RESULT_FORMAT => return Ok(earlier),
            Ok(_) => "a later homeplate wrote it".to_owned(),
            Err(error) if has_a_ledger => {
                return Ok(Self { damage: Some(error.to_string()), ..Self::default() });
            }
            Err(error) => error.to_string(),
        };
        Err(Error::usage(format!(
            "{} cannot be read ({problem}), and may hold marks; move it away, or give another --out",
            path.display()
        )))
    }

    /// Each with what its rule was worth, which earlier releases did not note.
    pub fn marks(&self) -> Vec<(&String, Mark)> {
        let of = |before: &Before, mark: &Mark| {
            let rule = before.rules.iter().find(|rule| Some(&rule.id) == mark.rule.as_ref());
            Mark { out_of: mark.out_of.or(rule.map(|rule| rule.max_points)), ..mark.clone() }
        };
        let all = self.submissions.values();
        all.flat_map(|before| before.marks.iter().map(move |mark| (&before.id, of(before, mark))))
            .collect()
    }

    pub fn forget_times(&mut self) {
        let late = self.submissions.values_mut().filter_map(|before| before.lateness.as_mut());
        late.for_each(|lateness| lateness.handed_in = None);
    }

    pub fn of(&self, id: &str) -> Option<&Before> {
        self.submissions.get(id)
    }
}

impl Before {
    pub fn grade(&self) -> Option<Points> {
        (self.undecided_points.0 == 0.0).then_some(self.score)
    }
}
