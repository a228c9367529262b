//! grades.csv: a row for each student and a column for each rule, in the form that Excel opens.

use std::io::{self, Write};

use indexmap::IndexSet;

use crate::report::{ClassResults, Graded};
use crate::verdict::Status;

/// Without it, Excel reads the file in the system's own encoding and garbles Hangul.
const BOM: &[u8] = b"\xef\xbb\xbf";
const FIXED: [&str; 7] = ["id", "name", "score", "max_score", "undecided_points", "late", "status"];

pub fn write(results: &ClassResults, file: &mut dyn Write) -> io::Result<()> {
    file.write_all(BOM)?;
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(file);
    let rules: IndexSet<&str> = results
        .submissions
        .iter()
        .flat_map(|graded| &graded.report.rules)
        .map(|rule| rule.id.as_str())
        .collect();
    writer.write_record(FIXED.into_iter().chain(rules.iter().copied()).map(as_text))?;
    for graded in &results.submissions {
        let report = &graded.report;
        let cell = |id: &&str| match report.rules.iter().find(|rule| rule.id == *id) {
            Some(rule) if rule.max_points.0 > 0.0 && rule.status != Status::Unclear => {
                rule.points.to_string()
            }
            Some(rule) => rule.status.name().to_owned(),
            None => String::new(),
        };
        let fixed = [
            as_text(&graded.id),
            as_text(graded.name.as_deref().unwrap_or_default()),
            graded.grade().map(|grade| grade.to_string()).unwrap_or_default(),
            report.max_score.to_string(),
            report.undecided_points.to_string(),
            if graded.late { "LATE" } else { "" }.to_owned(),
            status(graded).to_owned(),
        ];
        writer.write_record(fixed.into_iter().chain(rules.iter().map(cell)))?;
    }
    for absent in &results.absent {
        let mut cells = vec![String::new(); FIXED.len() + rules.len()];
        (cells[0], cells[1]) =
            (as_text(&absent.id), as_text(absent.name.as_deref().unwrap_or_default()));
        cells[FIXED.len() - 1] = "missing".to_owned();
        writer.write_record(cells)?;
    }
    writer.flush()
}

fn status(graded: &Graded) -> &'static str {
    match graded.grade() {
        _ if graded.error.is_some() => "grader-error",
        None => "unclear",
        Some(_) if graded.unlisted => "not-on-roster",
        Some(_) => "graded",
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it.
/// One that splits at semicolons would find further starts inside the cell.
fn as_text(cell: &str) -> String {
    let guarded = |part: &str| {
        if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            format!("'{part}")
        } else {
            part.to_owned()
        }
    };
    cell.split(';').map(guarded).collect::<Vec<_>>().join(";")
}
