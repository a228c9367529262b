//! What a mark may be, and what it was given for.

use indexmap::IndexMap;
use lazy_regex::regex_is_match;
use serde_json::Value;

use crate::assignment::Assignment;
use crate::base::disk::Fingerprint;
use crate::base::disk::encoding::composed;
use crate::base::error::Result;
use crate::class::sheets::sheet::number;
use crate::fairness::Status;
use crate::report::{ClassResults, Graded, Mark, Points, harmless};

/// What is wrong with a mark, in words.
type Checked<T> = std::result::Result<T, String>;

/// The rules of a class, as its results state them.
pub struct Rubric {
    worth: IndexMap<String, Points>,
    hashes: IndexMap<String, String>,
}

impl Rubric {
    pub fn of(results: &ClassResults) -> Self {
        Self { worth: results.worth.clone(), hashes: results.rule_hashes.clone() }
    }

    /// The most that a rule can give this submission.
    pub fn most(&self, graded: &Graded, id: &str) -> Checked<Points> {
        let rule = graded.rule(id).ok_or_else(|| format!("there is no rule `{id}`"))?;
        match rule.before_the_mark.map_or(rule.status, |given| given.status) {
            Status::Skipped if rule.required => {
                Err(format!("`{id}` does not apply to this submission; add to its total instead"))
            }
            Status::Skipped => Ok(self.worth.get(id).copied().unwrap_or_default()),
            _ => Ok(rule.max_points),
        }
    }

    pub fn check(&self, graded: &Graded, mark: &Mark) -> Checked<()> {
        let Some(points) = mark.points else { return Ok(()) };
        match &mark.rule {
            Some(id) => check_range(id, points, self.most(graded, id)?),
            None => {
                let each = graded.report.rules.iter().map(|rule| self.most(graded, &rule.id));
                check_addition(points, Points::sum(each.flatten().map(|most| most.0)))
            }
        }
    }

    /// Notes how its rule stands now. `graded` is absent for a student of another shard.
    pub fn stamp(&self, mark: &mut Mark, graded: Option<&Graded>) {
        let Some(id) = &mark.rule else { return };
        mark.out_of = graded.and_then(|graded| self.most(graded, id).ok());
        mark.rule_hash = self.hashes.get(id).cloned();
    }

    /// What has changed since the mark was given, so that a person should look at it again.
    pub fn doubt_about(&self, graded: &Graded, mark: &Mark) -> Option<String> {
        let is_of_other_work = !mark.submission_hash.is_empty()
            && mark.submission_hash != graded.report.submission_hash;
        let about_the_work =
            is_of_other_work.then(|| "the submission has changed since it was marked".to_owned());
        let (Some(id), Some(points)) = (&mark.rule, mark.points) else { return about_the_work };
        let is_another_rule =
            mark.rule_hash.as_ref().zip(self.hashes.get(id)).is_some_and(|(then, now)| then != now);
        match (self.most(graded, id), mark.out_of) {
            (Err(why), _) => Some(format!("a mark of {points} does not count: {why}")),
            (Ok(most), _) if points > most => {
                Some(format!("`{id}` is now worth {most}, less than its mark of {points}"))
            }
            (Ok(most), Some(then)) if then != most && points.0 > 0.0 => {
                Some(format!("`{id}` was marked {points} out of {then}, and is now worth {most}"))
            }
            _ => about_the_work
                .or(is_another_rule
                    .then(|| format!("the rule `{id}` has changed since it was marked"))),
        }
    }
}

/// For each rule, a hash of what it demands: its own table, and every table that names it.
pub fn rule_hashes(assignment: &Assignment) -> Result<IndexMap<String, String>> {
    fn add_tables(value: &Value, hashes: &mut IndexMap<String, Fingerprint>) {
        if let Some(hash) = value["rule"].as_str().and_then(|id| hashes.get_mut(id)) {
            hash.add(in_order(value.clone()));
        }
        let entries = value.as_object().into_iter().flat_map(|table| table.values());
        let items = value.as_array().into_iter().flatten();
        entries.chain(items).for_each(|inner| add_tables(inner, hashes));
    }
    fn in_order(mut value: Value) -> String {
        value.sort_all_objects();
        value.to_string()
    }
    let (written, mut hashes) = (Value::Object(assignment.written()?), IndexMap::new());
    for id in assignment.rules.keys() {
        let mut table = written["rule"][id].as_object().cloned().unwrap_or_default();
        // A mark keeps the points apart, and the other two change only what a student reads.
        table.retain(|key, _| !["points", "hint", "hidden"].contains(&key.as_str()));
        hashes.insert(id.clone(), Fingerprint::default().add(in_order(table.into())).clone());
    }
    add_tables(&written, &mut hashes);
    Ok(hashes.into_iter().map(|(id, hash)| (id, hash.hex()[..12].to_owned())).collect())
}

/// Points as a person writes them. `None` if nothing is written.
pub fn points(written: &str) -> Checked<Option<Points>> {
    let written = written.trim();
    match number(written).filter(|_| !regex_is_match!(r"\d\s+\d", written)) {
        None if written.is_empty() => Ok(None),
        None => Err(format!("the points `{written}` are not a number such as 2, -1 or 1.5")),
        Some(points) => Ok(Some(Points::of(points))),
    }
}

pub fn comment(written: &str) -> String {
    harmless(&composed(&written.trim().replace("\r\n", "\n").replace('\r', "\n")))
}

pub fn check_range(rule: &str, points: Points, most: Points) -> Checked<()> {
    match points.0 {
        ..0.0 => {
            Err(format!("a rule cannot have {points} points; take them off the total instead"))
        }
        _ if points > most => {
            Err(format!("{points} is above the maximum of `{rule}`, which is {most}"))
        }
        _ => Ok(()),
    }
}

pub fn check_addition(points: Points, most: Points) -> Checked<()> {
    match points.0.abs() > most.0 {
        true => Err(format!("{points} is more than the whole assignment is worth, {most}")),
        false => Ok(()),
    }
}
