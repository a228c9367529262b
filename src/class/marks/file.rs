//! A sheet of marks, as `--marks` takes it: read, and checked row by row.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::rubric::{self, check_addition, check_range};
use crate::base::error::{Error, Result};
use crate::class::directory::Directory;
use crate::class::sheets::roster::is_a_remark;
use crate::class::sheets::sheet::{Sheet, unguarded};
use crate::report::{HandIn, Mark, Points, one_line};

const HEADINGS: [&[&str]; 4] =
    [&["id", "학번"], &["rule", "규칙"], &["points", "점수"], &["comment", "comments", "코멘트"]];
const MOST_ERRORS_SHOWN: usize = 20;

pub struct MarksFile {
    pub path: PathBuf,
    pub(super) rows: Vec<MarkRow>,
}

pub(super) struct MarkRow {
    /// Where it is written.
    pub place: String,
    pub id: String,
    pub mark: Mark,
}

pub(super) fn refuse(problems: Vec<String>) -> Result<()> {
    let more = problems.len().saturating_sub(MOST_ERRORS_SHOWN);
    let shown = problems.iter().take(MOST_ERRORS_SHOWN).map(|problem| one_line(problem));
    let lines: Vec<String> = shown.chain((more > 0).then(|| format!("and {more} more"))).collect();
    if lines.is_empty() { Ok(()) } else { Err(Error::usage(lines.join("\n"))) }
}

impl MarksFile {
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
            let place = format!("{}, line {}", path.display(), row.line);
            let comment =
                comment.and_then(|column| row.cells.get(column)).map_or("", |cell| cell.trim());
            let comment = rubric::comment(&unguarded(comment));
            let rule = Some(unguarded(&row.get(rule))).filter(|rule| !rule.is_empty());
            match rubric::points(&row.get(points)) {
                Err(problem) => problems.push(format!("{place}: {problem}")),
                Ok(None) if comment.is_empty() => {}
                Ok(points) => {
                    let mark = Mark { rule, points, comment, ..Mark::default() };
                    rows.push(MarkRow { place, id: unguarded(&row.get(id)), mark });
                }
            }
        }
        refuse(problems).map(|()| Self { path: path.to_owned(), rows })
    }

    /// Gives each row its submission's own id and its rule's. `worth` gives a submission's rules.
    pub fn resolve(
        &mut self,
        all: &[HandIn],
        worth: &dyn Fn(usize) -> IndexMap<String, Points>,
    ) -> Result<()> {
        let (directory, mut seen) = (Directory::new(all), HashMap::new());
        let mut resolve = |row: &mut MarkRow| {
            let whose = directory.only(&row.id)?;
            let (rules, Mark { rule, points, .. }) = (worth(whose), &mut row.mark);
            row.id = all[whose].id.clone();
            let Some(rule) = rule else {
                let most = Points::sum(rules.values().map(|points| points.0));
                return points.map_or(Ok(()), |points| check_addition(points, most));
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
            self.rows
                .iter_mut()
                .filter_map(|row| Some(format!("{1}: {0}", resolve(row).err()?, row.place)))
                .collect(),
        )
    }
}
