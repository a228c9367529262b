//! grades.csv: a row for each student and a column for each rule.

use std::io::{self, Write};

use indexmap::IndexSet;

use crate::base::language::Lang;
use crate::class::sheets::sheet::{self, as_text};
use crate::fairness::Status;
use crate::report::class::feedback;
use crate::report::{ClassResults, Graded, Person, Points, one_line};

const FIXED: [&str; 7] = ["id", "name", "score", "max_score", "undecided_points", "late", "status"];
type Cell = fn(&Graded) -> Option<String>;
/// They follow the rules, where any student has a value for them.
const OCCASIONAL: [(&str, Cell); 6] = [
    ("grader_score", |graded| {
        let own = graded.grader_score.map_or("undecided".to_owned(), |score| score.to_string());
        (!graded.marks.is_empty() || graded.lateness.is_some()).then_some(own)
    }),
    ("marks", |graded| {
        let told: Vec<String> =
            graded.marks.iter().map(|mark| feedback::told_mark(graded, mark, Lang::En)).collect();
        (!told.is_empty()).then(|| as_text(&one_line(&told.join(" | "))))
    }),
    ("score_before_late", |graded| {
        Some(graded.grade().and(graded.lateness.as_ref())?.score_before.to_string())
    }),
    ("late_penalty", |graded| Some(graded.lateness.as_ref()?.penalty.to_string())),
    ("override", |graded| graded.override_file.as_deref().map(as_text)),
    ("group", |graded| (graded.students.len() > 1).then(|| as_text(&graded.id))),
];

pub fn figure(status: Status, points: Points, most: Points) -> String {
    if most.0 > 0.0 && status != Status::Unclear {
        points.to_string()
    } else {
        status.name().to_owned()
    }
}

pub fn write(results: &ClassResults, file: &mut dyn Write) -> io::Result<()> {
    let all = &results.submissions;
    let rules = all.iter().flat_map(|graded| &graded.report.rules);
    let rules: IndexSet<&str> = rules.map(|rule| rule.id.as_str()).collect();
    let is_used = |(_, cell): &&(&str, Cell)| all.iter().any(|graded| cell(graded).is_some());
    let occasional: Vec<&(&str, Cell)> = OCCASIONAL.iter().filter(is_used).collect();
    let headings = FIXED
        .into_iter()
        .chain(rules.iter().copied())
        .chain(occasional.iter().map(|(heading, _)| *heading));
    let headings: Vec<String> = headings.map(as_text).collect();
    let who = |id: &str, name: &Option<String>| {
        vec![as_text(id), as_text(name.as_deref().unwrap_or_default())]
    };
    let rows_of = |graded: &Graded| {
        let mut cells = vec![
            graded.grade().map(|grade| grade.to_string()).unwrap_or_default(),
            graded.report.max_score.to_string(),
            graded.report.undecided_points.to_string(),
            if graded.is_late() { "LATE" } else { "" }.to_owned(),
            graded.standing().to_owned(),
        ];
        let results = rules.iter().map(|id| {
            graded.rule(id).map(|rule| figure(rule.status, rule.points, rule.max_points))
        });
        cells.extend(
            results
                .chain(occasional.iter().map(|(_, cell)| cell(graded)))
                .map(Option::unwrap_or_default),
        );
        let people = match &graded.students[..] {
            [] | [_] => vec![who(&graded.id, &graded.name)],
            members => members.iter().map(|member| who(&member.id, &member.name)).collect(),
        };
        people.into_iter().map(move |person| [person, cells.clone()].concat())
    };
    let missing = |absent: &Person| {
        let mut cells = who(&absent.id, &absent.name);
        cells.resize(headings.len(), String::new());
        cells[FIXED.len() - 1] = "missing".to_owned();
        cells
    };
    let rows = all.iter().flat_map(rows_of).chain(results.absent.iter().map(missing));
    sheet::write(file, [headings.clone()].into_iter().chain(rows))
}
