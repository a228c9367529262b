//! The instructor's page for a whole class: one file that works offline.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::detail;
use super::html::{self, STYLE};
use super::model::{ClassResults, Graded, RuleResult};
use crate::assignment::model::Kind;
use crate::error::{Context, Result};
use crate::verdict::Status;

const MOST_BARS: usize = 11;
const COMMONEST: usize = 6;

pub fn class_page(results: &ClassResults) -> Result<String> {
    let all = &results.submissions;
    let mut columns: IndexMap<&str, &RuleResult> = IndexMap::new();
    for rule in all.iter().flat_map(|graded| &graded.report.rules) {
        columns.entry(&rule.id).or_insert(rule);
    }
    let mut grades: Vec<f64> = all.iter().filter_map(Graded::grade).map(|grade| grade.0).collect();
    grades.sort_by(f64::total_cmp);
    let needs_a_look = |graded: &&Graded| {
        graded.grade().is_none()
            || graded
                .report
                .rules
                .iter()
                .any(|rule| rule.status == Status::Unclear && rule.kind != Kind::Advice)
    };
    let first = all.first().map(|graded| &graded.report);
    let data = json!({
        "style": STYLE,
        "script": include_str!("pages/class.js"),
        "title": first.map_or(&results.assignment, |report| &report.title),
        "shard": results.shard,
        "count": all.len(),
        "passed": all.iter().filter(|graded| graded.report.passed).count(),
        "median": grades.get(grades.len() / 2).map(|upper| (upper + grades[(grades.len() - 1) / 2]) / 2.0).map(|median| median.to_string()),
        "most": all.iter().map(|graded| graded.report.max_score.0).fold(0.0, f64::max).to_string(),
        "bars": histogram(all, &grades),
        "mistakes": commonest(all, &columns),
        "unclear": all.iter().enumerate().filter(|(_, graded)| needs_a_look(graded)).map(to_look_at).collect::<Vec<_>>(),
        "absent": results.absent,
        "unlisted": all.iter().filter(|graded| graded.unlisted).map(|graded| &graded.id).collect::<Vec<_>>(),
        "columns": columns.values().map(|rule| json!({ "id": rule.id, "title": rule.title })).collect::<Vec<_>>(),
        "students": students(all, &columns)?,
    });
    html::fill(include_str!("pages/class.html"), &data)
}

/// JSON for the page's script, written student by student so that a large class needs little memory.
fn students(all: &[Graded], columns: &IndexMap<&str, &RuleResult>) -> Result<String> {
    let student = |graded: &Graded| {
        let lang = graded.report.lang;
        let cell = |id: &&str| match graded.report.rules.iter().find(|rule| rule.id == **id) {
            Some(rule) if rule.status.is_fine() => json!(rule.status),
            Some(rule) => {
                json!({ "look": html::look(rule), "remark": detail::remark(rule, lang), "blocks": detail::blocks(rule, lang) })
            }
            None => json!(Status::Skipped),
        };
        serde_json::to_string(&json!({
            "id": graded.id,
            "name": graded.name,
            "late": graded.late,
            "grade": graded.grade(),
            "most": graded.report.max_score,
            "feedback": graded.feedback,
            "cells": columns.keys().map(cell).collect::<Vec<_>>(),
        }))
    };
    let students =
        all.iter().map(student).collect::<std::result::Result<Vec<_>, _>>().doing("write JSON")?;
    // No text can then close the script element or open a comment in it.
    Ok(format!("[{}]", students.join(",")).replace('<', "\\u003c"))
}

fn histogram(all: &[Graded], grades: &[f64]) -> Vec<Value> {
    let highest = all
        .iter()
        .map(|graded| graded.report.max_score.0)
        .chain(grades.last().copied())
        .fold(1.0, f64::max);
    let width = (highest / (MOST_BARS - 1) as f64).ceil().max(1.0);
    let mut counts = vec![0usize; (highest / width) as usize + 1];
    for grade in grades {
        counts[(grade / width) as usize] += 1;
    }
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let bar = |(index, count): (usize, &usize)| {
        let (from, to) = (index as f64 * width, ((index + 1) as f64 * width - 1.0).min(highest));
        let label = if to > from { format!("{from}–{to}") } else { from.to_string() };
        json!({ "label": label, "count": count, "height": 100 * count / tallest })
    };
    counts.iter().enumerate().map(bar).collect()
}

fn commonest(all: &[Graded], columns: &IndexMap<&str, &RuleResult>) -> Vec<Value> {
    let failing = |id: &&str| -> Vec<(&Graded, &RuleResult)> {
        let fails = |rule: &&RuleResult| {
            rule.id == **id && rule.status == Status::Fail && rule.kind != Kind::Advice
        };
        all.iter()
            .filter_map(|graded| Some((graded, graded.report.rules.iter().find(fails)?)))
            .collect()
    };
    let mut by_rule: Vec<_> = columns.keys().map(failing).collect();
    by_rule.sort_by_key(|failing| Reverse(failing.len()));
    let mistake = |failing: &Vec<(&Graded, &RuleResult)>| {
        // The example is the shortest dialogue with the commonest reason.
        let reason = |rule: &RuleResult| {
            rule.failures.first().map(|failure| crate::reply::shape(&failure.reason))
        };
        let mut counts: IndexMap<Option<String>, usize> = IndexMap::new();
        failing.iter().for_each(|(_, rule)| *counts.entry(reason(rule)).or_default() += 1);
        let length =
            |rule: &RuleResult| rule.failures.first().map(|failure| failure.dialogue.len());
        let (graded, rule) = failing
            .iter()
            .min_by_key(|(_, rule)| (Reverse(counts[&reason(rule)]), length(rule)))?;
        let example = RuleResult {
            failures: rule.failures.iter().take(1).cloned().collect(),
            rerun: None,
            ..(*rule).clone()
        };
        Some(json!({
            "count": failing.len(),
            "share": 100 * failing.len() / all.len(),
            "student": graded.id,
            "rule": html::rule_data(&example, graded.report.lang),
        }))
    };
    by_rule.iter().filter_map(mistake).take(COMMONEST).collect()
}

fn to_look_at((index, graded): (usize, &Graded)) -> Value {
    let unclear = graded.report.rules.iter().filter(|rule| rule.status == Status::Unclear);
    let rule = unclear.min_by_key(|rule| rule.failures.is_empty());
    json!({
        "index": index,
        "id": graded.id,
        "name": graded.name,
        "is_ours": graded.error.is_some(),
        "rule": rule.map(|rule| &rule.id),
        "why": graded.error.clone().or_else(|| rule.map(|rule| detail::summary_of(rule, graded.report.lang))),
    })
}
