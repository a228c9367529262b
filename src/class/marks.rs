//! The instructor's own marks: read from a sheet, checked, and laid over the grader's results.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use super::directory::Directory;
use super::earlier::Earlier;
use super::roster::is_a_remark;
use super::sheet::{Sheet, number, unguarded};
use crate::base::error::{Error, Result};
use crate::fairness::Status;
use crate::report::{ClassResults, Doubt, Given, Graded, HandIn, Mark, Points, harmless, one_line};

const HEADINGS: [&[&str]; 4] =
    [&["id", "학번"], &["rule", "규칙"], &["points", "점수"], &["comment", "comments", "코멘트"]];
const MOST_ERRORS_SHOWN: usize = 20;

#[derive(Default)]
pub struct Marks(Vec<Row>);

struct Row {
    /// Where it is written.
    place: String,
    id: String,
    mark: Mark,
}

fn refuse(problems: Vec<String>) -> Result<()> {
    let more = problems.len().saturating_sub(MOST_ERRORS_SHOWN);
    let shown = problems.iter().take(MOST_ERRORS_SHOWN).map(|problem| one_line(problem));
    let lines: Vec<String> = shown.chain((more > 0).then(|| format!("and {more} more"))).collect();
    if lines.is_empty() { Ok(()) } else { Err(Error::usage(lines.join("\n"))) }
}

impl Marks {
    pub fn read(path: &Path) -> Result<Self> {
        let wanted = "the columns id, rule, points and comment";
        let sheet = Sheet::read(path, &|heading| HEADINGS.concat().contains(&heading), wanted)?;
        // Without `rule`, every rule's points would silently be added to the total.
        let [Some(id), Some(rule), Some(points), comment] =
            HEADINGS.map(|headings| sheet.column(headings))
        else {
            return Err(Error::usage(format!("{}: it needs {wanted}", path.display())));
        };
        let (mut rows, mut problems) = (Vec::new(), Vec::new());
        for row in sheet.rows.iter().filter(|row| !is_a_remark(row, &sheet)) {
            let (place, written) =
                (format!("{}, line {}", path.display(), row.line), row.get(points));
            let comment =
                comment.and_then(|column| row.cells.get(column)).map_or("", |cell| cell.trim());
            let mark = Mark {
                rule: Some(unguarded(&row.get(rule))).filter(|rule| !rule.is_empty()),
                points: number(&written).map(Points::of),
                comment: harmless(&crate::base::disk::encoding::composed(
                    &unguarded(comment).replace("\r\n", "\n").replace('\r', "\n"),
                )),
                ..Mark::default()
            };
            if mark.points.is_none() && !written.is_empty() {
                problems.push(format!(
                    "{place}: the points `{written}` are not a number such as 2, -1 or 1.5"
                ));
            } else if mark.points.is_some() || !mark.comment.is_empty() {
                rows.push(Row { place, id: unguarded(&row.get(id)), mark });
            }
        }
        refuse(problems).map(|()| Self(rows))
    }

    /// Those that results already hold.
    pub fn kept<'a>(all: impl Iterator<Item = (&'a String, &'a Vec<Mark>)>) -> Self {
        let place = "a mark that was kept from earlier results (--marks replaces them)";
        let row = |id: &String, mark: &Mark| Row {
            place: format!("{id}: {place}"),
            id: id.clone(),
            mark: mark.clone(),
        };
        Self(all.flat_map(|(id, marks)| marks.iter().map(move |mark| row(id, mark))).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Gives each row its submission's own id and its rule's. `worth` gives a submission's rules.
    pub fn resolve(
        &mut self,
        all: &[HandIn],
        worth: &dyn Fn(usize) -> IndexMap<String, Points>,
    ) -> Result<()> {
        let (directory, mut seen) = (Directory::new(all), HashMap::new());
        let mut resolve = |row: &mut Row| {
            let whose = directory.only(&row.id)?;
            let (rules, Mark { rule, points, .. }) = (worth(whose), &mut row.mark);
            row.id = all[whose].id.clone();
            let Some(rule) = rule else {
                let most = Points::sum(rules.values().map(|points| points.0));
                let too_many = points.filter(|points| points.0.abs() > most.0);
                return too_many.map_or(Ok(()), |points| {
                    Err(format!("{points} is more than the whole assignment is worth, {most}"))
                });
            };
            let known = rules
                .get_key_value(rule.as_str())
                .or(rules.iter().find(|(id, _)| id.eq_ignore_ascii_case(rule)));
            let Some((id, most)) = known else {
                let ids: Vec<&str> = rules.keys().map(String::as_str).collect();
                return Err(format!("there is no rule `{rule}`; the rules are {}", ids.join(", ")));
            };
            *rule = id.clone();
            let Some(points) = points else { return Ok(()) };
            check_range(id, *points, *most)?;
            match seen.insert((whose, id.clone()), (*points, row.place.clone())) {
                Some((other, place)) if other != *points => {
                    Err(format!("`{id}` already has {other} points, from {place}"))
                }
                _ => Ok(()),
            }
        };
        refuse(
            self.0
                .iter_mut()
                .filter_map(|row| Some(format!("{1}: {0}", resolve(row).err()?, row.place)))
                .collect(),
        )
    }

    /// The results must hold the grader's own figures. Rows for other shards are passed over.
    pub fn apply(&self, results: &mut ClassResults, known: &[&Earlier]) -> Result<()> {
        let mut by_id: HashMap<&str, Vec<&Row>> = HashMap::new();
        self.0.iter().for_each(|row| by_id.entry(&row.id).or_default().push(row));
        let mut problems = Vec::new();
        for graded in &mut results.submissions {
            let Some(rows) = by_id.get(graded.id.as_str()) else { continue };
            graded.grader_score = graded.graders_part();
            for row in rows {
                let mut mark = Mark {
                    submission_hash: hash_when_marked(graded, &row.mark, known),
                    ..row.mark.clone()
                };
                if let Err(problem) = set_points(graded, &mark, &results.worth) {
                    problems.push(format!("{}: {problem}", row.place));
                    mark.points = None;
                }
                graded.marks.push(mark);
            }
            graded.report.add_up();
            graded.report.score =
                Points::of((graded.report.score.0 + added(&graded.marks).0).max(0.0));
            if graded.marks.iter().any(|mark| mark.submission_hash != graded.report.submission_hash)
            {
                let next = "Look again. Changing a mark's points or comment confirms it.";
                graded.doubts.push(Doubt::new(
                    "changed",
                    "the submission has changed since it was marked",
                    next,
                ));
            }
        }
        refuse(problems)
    }
}

/// What the marks without a rule add to the total.
pub fn added(marks: &[Mark]) -> Points {
    Points::sum(
        marks.iter().filter(|mark| mark.rule.is_none()).filter_map(|mark| Some(mark.points?.0)),
    )
}

fn check_range(rule: &str, points: Points, most: Points) -> std::result::Result<(), String> {
    match points.0 {
        ..0.0 => Err(format!(
            "a rule cannot have {points} points; leave `rule` empty to take points off the total"
        )),
        _ if points > most => {
            Err(format!("{points} is above the maximum of `{rule}`, which is {most}"))
        }
        _ => Ok(()),
    }
}

/// A mark that is new was given while looking at the results that the folder held.
fn hash_when_marked(graded: &Graded, mark: &Mark, known: &[&Earlier]) -> String {
    let before: Vec<_> = known.iter().filter_map(|earlier| earlier.of(&graded.id)).collect();
    let is_the_same = |old: &&Mark| {
        (&old.rule, old.points, &old.comment) == (&mark.rule, mark.points, &mark.comment)
    };
    let same = before.iter().find_map(|one| one.marks.iter().find(is_the_same));
    let seen =
        same.map(|old| &old.submission_hash).or(before.first().map(|one| &one.submission_hash));
    seen.unwrap_or(&graded.report.submission_hash).clone()
}

fn set_points(
    graded: &mut Graded,
    mark: &Mark,
    worth: &IndexMap<String, Points>,
) -> std::result::Result<(), String> {
    let (Some(id), Some(points)) = (&mark.rule, mark.points) else { return Ok(()) };
    let rule = graded.report.rules.iter_mut().find(|rule| rule.id == *id);
    let rule = rule.filter(|rule| !(rule.required && rule.status == Status::Skipped));
    let rule = rule.ok_or_else(|| {
        format!("`{id}` does not apply to this submission; leave `rule` empty to add to its total")
    })?;
    rule.before_the_mark.get_or_insert(Given {
        status: rule.status,
        points: rule.points,
        max_points: rule.max_points,
    });
    if rule.status == Status::Skipped {
        rule.max_points = worth.get(id).copied().unwrap_or_default();
    }
    (rule.points, rule.status) =
        (points, if points == rule.max_points { Status::Pass } else { Status::Fail });
    check_range(id, points, rule.max_points)
}

/// Back to the grader's own result, without marks or penalties.
pub fn take_back(graded: &mut Graded) {
    for rule in &mut graded.report.rules {
        if let Some(given) = rule.before_the_mark.take() {
            (rule.status, rule.points, rule.max_points) =
                (given.status, given.points, given.max_points);
        }
    }
    graded.report.add_up();
    (graded.marks, graded.grader_score, graded.lateness, graded.doubts) = Default::default();
}
