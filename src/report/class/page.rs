//! The instructor's page for a whole class. Written to a file it holds all its data, and only shows
//! it. `homeplate review` serves the same page, with the data on request.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::feedback;
use super::model::{ClassResults, Graded, OLD_MARK};
pub use super::overview::overview;
use crate::base::disk;
use crate::base::error::Result;
use crate::base::language::Lang;
use crate::fairness::Status;
use crate::report::detail;
use crate::report::formats::html::{self, STYLE};
use crate::report::model::RuleResult;

/// Where the template leaves room for the data and the script.
const DATA: &str = "<!-- data -->";
const MODULES: [&str; 5] = [
    include_str!("../pages/dom.js"),
    include_str!("../pages/state.js"),
    include_str!("../pages/student.js"),
    include_str!("../pages/overview.js"),
    include_str!("../pages/class.js"),
];

/// The page's modules and these, as one. A page that is a file cannot import.
pub fn script(more: &[&str]) -> String {
    let lines = MODULES.iter().chain(more).flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// The page without its data: what comes before its script, and what after.
pub fn frame(results: &ClassResults, more_style: &str) -> Result<(String, String)> {
    let data = json!({
        "style": ([STYLE, include_str!("../pages/class.css"), more_style].concat()),
        "title": results.submissions.first().map_or(&results.assignment, |graded| &graded.report.title),
        "shard": results.shard,
        "layout": results.layout.map(|layout| layout.title()),
        "absent": results.absent.iter().map(|one| json!({ "id": one.id, "name": one.name })).collect::<Vec<_>>(),
        "left_out": results.left_out,
    });
    let page = html::fill(include_str!("../pages/class.html"), &data)?;
    let (head, tail) = page.split_once(DATA).unwrap_or((&page, ""));
    Ok((head.to_owned(), tail.to_owned()))
}

pub fn write(results: &ClassResults, path: &Path) -> Result<()> {
    let ((head, tail), columns) = (frame(results, "")?, Columns::of(results));
    disk::write_atomically_with(path, |file| {
        file.write_all(head.as_bytes())?;
        let count = results.submissions.len();
        write_data(
            file,
            "class",
            &json!({ "count": count, "rules": columns.0.values().collect::<Vec<_>>(), "overview": overview(results) }),
        )?;
        // Student by student, so that a large class needs little memory. The page reads details on demand.
        for (index, graded) in results.submissions.iter().enumerate() {
            write_data(file, &format!("row-{index}"), &columns.row(index, graded))?;
            write_data(file, &format!("details-{index}"), &details(graded))?;
        }
        write!(
            file,
            "<script type=\"module\">{}</script>{tail}",
            script(&[include_str!("../pages/offline.js")])
        )
    })
}

fn write_data(file: &mut dyn Write, id: &str, data: &Value) -> io::Result<()> {
    // No text can then close the script element or open a comment in it.
    let json = data.to_string().replace('<', "\\u003c");
    writeln!(file, "<script type=\"application/json\" id=\"{id}\">{json}</script>")
}

/// The rules of the grid, by their ids.
pub struct Columns(pub IndexMap<String, Value>);

impl Columns {
    pub fn of(results: &ClassResults) -> Self {
        let mut columns = IndexMap::new();
        for rule in results.submissions.iter().flat_map(|graded| &graded.report.rules) {
            if !columns.contains_key(&rule.id) {
                let worth = results.worth.get(&rule.id).copied().unwrap_or(rule.max_points);
                let column = json!({ "id": rule.id, "title": rule.title, "worth": worth, "hidden": rule.hidden });
                columns.insert(rule.id.clone(), column);
            }
        }
        Self(columns)
    }

    pub fn row(&self, index: usize, graded: &Graded) -> Value {
        let cell = |id: &String| match graded.rule(id) {
            Some(rule) => json!([look(rule), rule.lost()]),
            None => json!(["skipped", 0]),
        };
        let tags = [
            ("late", graded.is_late()),
            ("override", graded.override_file.is_some()),
            ("marked", !graded.marks.is_empty()),
            (OLD_MARK, graded.doubts.iter().any(|doubt| doubt.about == OLD_MARK)),
        ];
        json!({
            "index": index,
            "id": graded.id,
            "name": graded.name,
            "members": graded.students.iter().map(|student| &student.id).collect::<Vec<_>>(),
            "tags": tags.iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag).collect::<Vec<_>>(),
            "grade": graded.grade(),
            "decided": graded.decided(),
            "own": graded.grader_score,
            "most": graded.report.max_score,
            "feedback": graded.feedback,
            "cells": self.0.keys().map(cell).collect::<Vec<_>>(),
        })
    }
}

/// What waits for a mark is told from what the grader could not decide.
fn look(rule: &RuleResult) -> &'static str {
    match rule.status {
        Status::Unclear if rule.by_hand => "to-mark",
        Status::Unclear => "unclear",
        _ => html::look(rule),
    }
}

pub fn details(graded: &Graded) -> Value {
    let report = &graded.report;
    let rule = |rule: &RuleResult| {
        let place =
            rule.failures.iter().find_map(|failure| failure.file.as_ref().zip(failure.line));
        let is_fine = rule.status.is_fine() && rule.before_the_mark.is_none();
        let told = (!is_fine && !rule.by_hand).then(|| {
            json!({ "remark": detail::remark(rule, report.lang), "blocks": detail::blocks(rule, report.lang), "place": place })
        });
        (rule.id.clone(), json!([rule.points, rule.max_points, rule.required, told]))
    };
    let lines = [
        graded.error.iter().cloned().collect(),
        feedback::lines_beside_the_source(graded, Lang::En),
        report.notes.clone(),
    ];
    let on_lines = graded.marks.iter().filter_map(|mark| {
        let line = mark.line.as_ref()?;
        Some(json!([line.file, line.number, mark.comment]))
    });
    json!({
        "score": detail::score_line(report),
        "lines": lines.concat(),
        "doubts": graded.doubts.iter().map(|doubt| &doubt.cause).collect::<Vec<_>>(),
        "rules": report.rules.iter().map(rule).collect::<serde_json::Map<_, _>>(),
        "sources": graded.sources.iter().collect::<Vec<_>>(),
        "comments": on_lines.collect::<Vec<_>>(),
    })
}
