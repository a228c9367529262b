//! The instructor's page for a whole class: one file that works offline.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::class_model::{ClassResults, Graded};
use super::html::{self, STYLE};
use super::model::RuleResult;
use super::{attention, class_overview, detail, standing};
use crate::base::disk;
use crate::base::error::Result;
use crate::base::language::Lang;

/// Where the template leaves room for the students.
const DATA: &str = "<!-- data -->";

pub fn class_page(results: &ClassResults, path: &Path) -> Result<()> {
    let all = &results.submissions;
    let mut columns: IndexMap<&str, &RuleResult> = IndexMap::new();
    for rule in all.iter().flat_map(|graded| &graded.report.rules) {
        columns.entry(&rule.id).or_insert(rule);
    }
    let mut grades: Vec<f64> = all.iter().filter_map(Graded::grade).map(|grade| grade.0).collect();
    grades.sort_by(f64::total_cmp);
    let median =
        grades.get(grades.len() / 2).map(|upper| (upper + grades[(grades.len() - 1) / 2]) / 2.0);
    let data = json!({
        "style": ([STYLE, include_str!("pages/class.css")].concat()),
        "script": include_str!("pages/class.js"),
        "title": all.first().map_or(&results.assignment, |graded| &graded.report.title),
        "shard": results.shard,
        "layout": results.layout.map(|layout| layout.title()),
        "count": all.len(),
        "passed": all.iter().filter(|graded| graded.report.passed).count(),
        "undecided": all.len() - grades.len(),
        "median": median.map(|median| super::Points::of(median).to_string()),
        "most": all.iter().map(|graded| graded.report.max_score.0).fold(0.0, f64::max).to_string(),
        "bars": class_overview::bars(&grades),
        "mistakes": class_overview::commonest(all),
        "absent": results.absent.iter().map(|one| json!({ "id": one.id, "name": one.name })).collect::<Vec<_>>(),
        "left_out": results.left_out,
        "columns": columns.values().map(|rule| json!({ "id": rule.id, "title": rule.title })).collect::<Vec<_>>(),
    });
    let page = html::fill(include_str!("pages/class.html"), &data)?;
    let (head, tail) = page.split_once(DATA).unwrap_or((&page, ""));
    disk::write_atomically_with(path, |file| {
        file.write_all(head.as_bytes())?;
        let rules: Vec<Value> = columns.values().map(|rule| json!({ "id": rule.id, "title": rule.title, "worth": results.worth.get(&rule.id) })).collect();
        write_data(
            file,
            "class",
            &json!({ "assignment": results.assignment, "rules": rules, "attention": attention::items(results) }),
        )?;
        // Student by student, so that a large class needs little memory. The page reads details on demand.
        for (index, graded) in all.iter().enumerate() {
            write_data(file, &format!("row-{index}"), &row(graded, &columns))?;
            write_data(file, &format!("details-{index}"), &details(graded))?;
        }
        file.write_all(tail.as_bytes())
    })
}

fn write_data(file: &mut dyn Write, id: &str, data: &Value) -> io::Result<()> {
    // No text can then close the script element or open a comment in it.
    let json = data.to_string().replace('<', "\\u003c");
    writeln!(file, "<script type=\"application/json\" id=\"{id}\">{json}</script>")
}

fn row(graded: &Graded, columns: &IndexMap<&str, &RuleResult>) -> Value {
    let cell = |id: &&str| match graded.rule(id) {
        Some(rule) => json!([html::look(rule), rule.lost()]),
        None => json!(["skipped", 0]),
    };
    let mark = |mark: &super::Mark| {
        let points = mark.points.map(|points| points.to_string());
        json!({ "rule": mark.rule.as_deref().unwrap_or_default(), "points": points.unwrap_or_default(), "comment": mark.comment })
    };
    let tags = [
        ("late", graded.is_late()),
        ("override", graded.override_file.is_some()),
        ("marked", !graded.marks.is_empty()),
    ];
    json!({
        "id": graded.id,
        "name": graded.name,
        "members": graded.students.iter().map(|student| &student.id).collect::<Vec<_>>(),
        "tags": tags.iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag).collect::<Vec<_>>(),
        "grade": graded.grade(),
        "own": graded.grader_score,
        "most": graded.report.max_score,
        "feedback": graded.feedback,
        "cells": columns.keys().map(cell).collect::<Vec<_>>(),
        "causes": class_overview::costly(graded).map(|cause| &cause.rule.id).collect::<Vec<_>>(),
        "marks": graded.marks.iter().map(mark).collect::<Vec<_>>(),
    })
}

fn details(graded: &Graded) -> Value {
    let report = &graded.report;
    let rule = |rule: &RuleResult| {
        let place =
            rule.failures.first().and_then(|failure| failure.file.as_ref().zip(failure.line));
        let is_fine = rule.status.is_fine() && rule.before_the_mark.is_none();
        let told = (!is_fine).then(|| {
            json!({ "remark": detail::remark(rule, report.lang), "blocks": detail::blocks(rule, report.lang), "place": place })
        });
        (rule.id.clone(), json!([rule.points, rule.max_points, rule.required, told]))
    };
    let lines = [
        graded.error.iter().cloned().collect(),
        standing::lines(graded, Lang::En),
        report.notes.clone(),
    ];
    json!({
        "score": detail::score_line(report),
        "lines": lines.concat(),
        "rules": report.rules.iter().map(rule).collect::<serde_json::Map<_, _>>(),
        "sources": graded.sources.iter().collect::<Vec<_>>(),
    })
}
