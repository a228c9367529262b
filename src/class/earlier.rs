//! What a results folder held before this run: only as much as the new run needs.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::{Error, Result};
use crate::fairness::Status;
use crate::report::{Graded, Lateness, Mark, Points, RESULT_FORMAT, Shard};

pub const RESULTS_FILE: &str = "results.json";

#[derive(Default, Deserialize)]
pub struct Earlier {
    format: u32,
    pub assignment: String,
    pub shard: Option<Shard>,
    #[serde(deserialize_with = "by_id")]
    pub submissions: IndexMap<String, Before>,
}

#[derive(Default, Deserialize)]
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
    /// Empty if the folder holds no results. Ones that cannot be read may hold marks, and are kept.
    pub fn read(out: &Path) -> Result<Self> {
        let path = out.join(RESULTS_FILE);
        let Ok(file) = File::open(&path) else { return Ok(Self::default()) };
        let problem = match serde_json::from_reader::<_, Self>(BufReader::new(file)) {
            Ok(earlier) if earlier.format <= RESULT_FORMAT => return Ok(earlier),
            Ok(_) => "a later homeplate wrote it".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Error::usage(format!(
            "{} cannot be read ({problem}); move it away, or give another --out",
            path.display()
        )))
    }

    /// As results would be read back, for the marks that shards bring along.
    pub fn marks_in(all: &[Graded]) -> Self {
        let before = |graded: &Graded| Before {
            id: graded.id.clone(),
            marks: graded.marks.clone(),
            submission_hash: graded.report.submission_hash.clone(),
            ..Before::default()
        };
        let marked = all.iter().filter(|graded| !graded.marks.is_empty());
        Self {
            submissions: marked.map(|graded| (graded.id.clone(), before(graded))).collect(),
            ..Self::default()
        }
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
