//! A term's table as a page, which leads to each homework's results.

use serde_json::json;

use crate::base::error::Result;
use crate::report::formats::html::{self, STYLE};
use crate::report::model::Points;

pub struct Table {
    pub title: String,
    /// Each key, and whether the homework has results.
    pub homeworks: Vec<(String, bool)>,
    pub rows: Vec<TermRow>,
}

pub struct TermRow {
    pub id: String,
    pub name: String,
    /// `None` while it is undecided.
    pub grades: Vec<Option<Points>>,
    /// How many submissions each homework has of this student.
    pub hand_ins: Vec<usize>,
    pub total: Option<Points>,
    pub late_days: u32,
}

impl TermRow {
    /// The grades, and then the total.
    pub fn figures(&self) -> impl Iterator<Item = String> {
        let all = self.grades.iter().chain([&self.total]);
        all.map(|grade| grade.map(|points| points.to_string()).unwrap_or_default())
    }
}

/// With the key of `homeplate review`, the links lead to marking.
pub fn render(table: &Table, review_key: Option<&str>) -> Result<String> {
    let row = |row: &TermRow| {
        let is_missing = row.hand_ins.iter().map(|count| *count == 0).chain([false]);
        let cells: Vec<(String, bool)> = row.figures().zip(is_missing).collect();
        json!({ "id": row.id, "name": row.name, "cells": cells, "late_days": row.late_days })
    };
    let data = json!({
        "style": STYLE,
        "title": if table.title.is_empty() { "The term" } else { &table.title },
        "homeworks": table.homeworks,
        "rows": table.rows.iter().map(row).collect::<Vec<_>>(),
        "key": review_key,
    });
    html::fill(include_str!("../pages/term.html"), &data)
}
