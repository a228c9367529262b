//! `homeplate grade` for a course: each homework's usual results, and the term's table.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::grade::{Arguments, ToGrade, existing};
use super::options::DEFAULT_ASSIGNMENT;
use super::results_folder::{faults_of, for_any_shell};
use super::{Exit, complain, output};
use crate::assignment::Assignment;
use crate::assignment::model::{Late, due_time};
use crate::base::error::{Error, Result};
use crate::base::language::Lang;
use crate::class::{
    self, AssignmentAt, Column, Download, Folder, Gradebook, Inputs, LateDays, Overrides, Roster,
    SHEETS, Store, Term, TermDownloads, file_named,
};
use crate::course::{Course, Exercise, Homework};
use crate::report::class::summary;
use crate::report::{ClassResults, one_line, pad, widest};

struct Grading<'a> {
    arguments: &'a Arguments,
    roster: Option<PathBuf>,
    downloads: TermDownloads,
    lang: Lang,
}

/// A homework whose assignments have been read.
struct Loaded<'a> {
    key: &'a str,
    exercises: Vec<(&'a Exercise, Assignment)>,
    late: Option<Late>,
}

pub fn run(arguments: &Arguments, file: &Path, lang: Lang) -> Result<Exit> {
    let (course, out) = (Course::load(file)?, &arguments.results.out);
    let earlier = Term::read(out)?;
    let grading = Grading::open(arguments, &course, lang)?;
    let roster = grading.roster.as_deref().map(Roster::read).transpose()?;
    refuse_what_is_for_one(arguments, roster.as_ref())?;
    let _held = Store::open(out)?;
    let mut loaded: Vec<_> =
        course.homeworks.iter().map(|it| (it.key.as_str(), Loaded::of(it))).collect();
    let due = |it: &Loaded| Some(due_time(&it.late.as_ref()?.due)?.timestamp());
    // What is not graded now has spent its late days already, so it goes first.
    loaded.sort_by_key(|(key, it)| {
        it.as_ref().ok().filter(|_| grading.downloads.may_have(key)).map(due)
    });
    let (mut late_days, mut exit) = (LateDays::new(course.late_days), Exit::Fine);
    let (mut columns, mut lines) = (HashMap::new(), HashMap::new());
    for (key, homework) in loaded {
        let before = earlier.columns.get(key).filter(|it| it.has_results());
        let late = homework.as_ref().ok().and_then(|it| it.late.clone());
        let mut line = match homework.and_then(|it| grading.homework(&it, &late_days)) {
            Ok(Some(results)) => {
                exit = exit.or_worse(faults_of(&results));
                columns.insert(key, Column::of(&results, late.as_ref()));
                summary::in_brief(&results)
            }
            Ok(None) if !grading.downloads.are_repositories() => "no download".to_owned(),
            Ok(None) => {
                let nothing = Column::of(&ClassResults::default(), late.as_ref());
                columns.extend(before.is_none().then_some((key, nothing)));
                "nobody has handed it in".to_owned()
            }
            Err(error) => {
                output::tell(&format!("In {}:", one_line(key)));
                exit = exit.or_worse(complain(&error, lang));
                "could not be graded".to_owned()
            }
        };
        if before.is_some() && !columns.contains_key(key) {
            line += "; its earlier grades stand";
        }
        columns.get(key).or(before).inspect(|column| late_days.spend(column));
        lines.insert(key, line);
    }
    let keys = || course.homeworks.iter().map(|it| it.key.as_str());
    let term = Term::change(out, |term| {
        let mut column = |key: &str| columns.remove(key).or(term.columns.shift_remove(key));
        term.columns =
            keys().map(|key| (key.to_owned(), column(key).unwrap_or_default())).collect();
        term.title = course.title.get(lang).to_owned();
        term.roster = roster.iter().flat_map(|it| &it.students).map(|it| it.person()).collect();
    })?;
    for row in term.table().rows {
        for (key, _) in keys().zip(&row.hand_ins).filter(|(_, count)| **count > 1) {
            warn(key, vec![format!("{} has several submissions, so the cell is empty", row.id)]);
        }
    }
    let width = widest(keys());
    let lines: String =
        keys().map(|key| format!("{}  {}\n", pad(&one_line(key), width), lines[key])).collect();
    let (table, out) = (out.join("term.csv"), for_any_shell(&out.to_string_lossy()));
    output::print(&format!(
        "{lines}The term's grades are in {}\nTo give marks, run: homeplate review {out}\n",
        table.display()
    ))?;
    Ok(exit)
}

fn refuse_what_is_for_one(arguments: &Arguments, roster: Option<&Roster>) -> Result<()> {
    let Inputs { gradebook, column, marks, .. } = arguments.results.given();
    let book = gradebook.as_deref().map(Roster::read).transpose()?;
    let problems = [
        (arguments.shard.is_some(), "--shard is for one assignment, and this is a course"),
        (
            column.is_some(),
            "--column is for one assignment; in a course, each column is named as its homework",
        ),
        (
            marks.is_some_and(|it| !it.is_dir()),
            "for a course, --marks is a folder with a KEY.csv for each homework",
        ),
        (
            arguments.overrides.as_ref().is_some_and(|it| !it.is_dir()),
            "for a course, --overrides is a folder with a folder for each homework",
        ),
        (
            roster.into_iter().chain(&book).any(|it| it.has_times() || it.worksheet.is_some()),
            "a worksheet, or a sheet with times of hand-in, belongs to one homework; put it among the downloads as KEY.csv",
        ),
    ];
    problems.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, why)| Err(Error::usage(why)))
}

fn warn(key: &str, warnings: Vec<String>) {
    for warning in summary::first_of(warnings) {
        output::tell(&format!("warning: {}", one_line(&format!("{key}: {warning}"))));
    }
}

impl<'a> Loaded<'a> {
    fn of(homework: &'a Homework) -> Result<Self> {
        let all = homework.exercises.as_ref().map_err(Error::clone)?.iter();
        let exercises: Vec<_> = all
            .map(|it| Ok((it, Assignment::load(&it.assignment, None)?)))
            .collect::<Result<_>>()?;
        let late = homework.late(exercises.iter().find_map(|(_, it)| it.late.as_ref()));
        Ok(Self { key: &homework.key, exercises, late })
    }

    /// The assignment, unless this is a folder of them.
    fn only(&self) -> Option<&(&Exercise, Assignment)> {
        self.exercises.first().filter(|(it, _)| it.folder == self.key)
    }

    /// The exercises' folders, as seen from the homework's.
    fn parts(&self) -> Vec<&str> {
        self.exercises
            .iter()
            .map(|(it, _)| it.folder[self.key.len()..].trim_start_matches('/'))
            .collect()
    }
}

impl<'a> Grading<'a> {
    fn open(arguments: &'a Arguments, course: &Course, lang: Lang) -> Result<Self> {
        let (path, given) = (&arguments.path, arguments.results.given());
        arguments.refuse_what_is_unsafe()?;
        let keys: Vec<&str> = course.homeworks.iter().map(|it| it.key.as_str()).collect();
        let roster = given.roster.or(course.roster.clone());
        let assignments =
            course.exercises().filter_map(|(_, it)| Some(PathBuf::from(&it.ok()?.assignment)));
        let sheets = keys.iter().filter_map(|key| file_named(path, key, &SHEETS));
        let options = [roster.clone(), given.gradebook, given.marks, arguments.overrides.clone()];
        let ours = [arguments.results.out.clone(), PathBuf::from(&arguments.assignment.assignment)];
        let own = existing(
            assignments
                .chain(sheets)
                .chain(options.into_iter().flatten())
                .chain(ours.into_iter().filter(|it| it.is_file() || *it == arguments.results.out)),
        );
        let (downloads, warnings) = TermDownloads::open(path, arguments.layout, &keys, own)?;
        warn(&path.to_string_lossy(), warnings);
        Ok(Self { arguments, roster, downloads, lang })
    }

    /// The homework's own sheet is Moodle's worksheet, or else a list of times of hand-in.
    fn sheets(
        &self,
        homework: &Loaded,
        downloads: &mut [Download],
        late_days: &LateDays,
    ) -> Result<Inputs> {
        let (key, mut given) = (homework.key, self.arguments.results.given());
        given.marks = given.marks.and_then(|folder| file_named(&folder, key, &SHEETS));
        if let Some(book) = given.gradebook.take() {
            let own = homework
                .only()
                .into_iter()
                .flat_map(|(_, it)| [&it.name, it.title.get(Lang::En), it.title.get(Lang::Ko)]);
            given.column = Gradebook::title_among(&book, [key].into_iter().chain(own), given.scale);
            given.gradebook = given.column.is_some().then_some(book);
            if given.column.is_none() {
                warn(key, vec!["no column of the gradebook fits it".to_owned()]);
            }
        }
        if let Some(file) = file_named(&self.arguments.path, key, &SHEETS) {
            match Roster::read(&file)? {
                sheet if sheet.worksheet.is_some() => {
                    (given.gradebook, given.column) = (Some(file), None)
                }
                sheet => {
                    let strays: Vec<_> = downloads
                        .iter_mut()
                        .map(|it| it.take_times(&sheet))
                        .collect::<Result<_>>()?;
                    warn(key, strays.into_iter().next().unwrap_or_default());
                }
            }
        }
        Ok(Inputs { roster: self.roster.clone(), late_days: late_days.clone(), ..given })
    }

    /// `None` if nothing was handed in.
    fn homework(&self, homework: &Loaded, late_days: &LateDays) -> Result<Option<ClassResults>> {
        let (arguments, key) = (self.arguments, homework.key);
        if !self.downloads.may_have(key) {
            return Ok(None);
        }
        let mut downloads = self.downloads.of(key, &homework.parts())?;
        warn(key, Vec::from_iter(downloads.warning.take()));
        if downloads.parts.iter().all(|it| it.entries.is_empty()) {
            let left_out =
                downloads.parts.iter().flat_map(|it| summary::about_what_is_left_out(&it.left_out));
            warn(key, left_out.collect());
            return Ok(None);
        }
        let (out, given) = (
            arguments.results.out.join(key),
            self.sheets(homework, &mut downloads.parts, late_days)?,
        );
        let name = homework.only().map_or(key, |(_, it)| &it.name);
        let mut folder = Folder::open(&out, name, &given, Vec::new())?;
        let exercises = || homework.exercises.iter().zip(homework.parts());
        let overrides = exercises().map(|((it, _), part)| match &arguments.overrides {
            Some(all) => Some(all.join(&it.folder)).filter(|it| it.is_dir()),
            None => folder.earlier_overrides(part),
        });
        let overrides: Vec<Option<PathBuf>> = overrides.collect();
        let private = homework.exercises.iter().flat_map(|(_, it)| &it.private);
        let private = private.chain([&arguments.path]).chain(overrides.iter().flatten());
        let private = [self.downloads.own.clone(), existing(private)].concat();
        let exercises = || exercises().zip(&overrides);
        let assignments = exercises().map(|(((it, _), part), overrides)| {
            AssignmentAt::new(part, &it.assignment, overrides.as_deref())
        });
        let within = self.downloads.are_repositories().then_some(key);
        folder.note_the_origin(&downloads.path, within, assignments.collect());

        let (store, mut parts) = (Store::open(&out)?, Vec::new());
        for ((((exercise, assignment), part), overrides), download) in
            exercises().zip(&downloads.parts)
        {
            let read = |folder| {
                Overrides::read(
                    folder,
                    arguments.overrides.is_some(),
                    &exercise.assignment,
                    download,
                )
            };
            let overrides = overrides.as_deref().map(read).transpose()?.unwrap_or_default();
            let label = format!("{} ", one_line(&exercise.folder));
            let to_grade = ToGrade {
                assignment,
                named: DEFAULT_ASSIGNMENT,
                download,
                overrides: &overrides,
                part,
                label: &label,
            };
            parts.push((part, arguments.grade(&to_grade, &store, private.clone(), self.lang)?));
        }
        let mut results = match homework.only() {
            Some(_) => parts.remove(0).1,
            None => class::joined(key, &parts),
        };
        class::set_late_policy(&mut results, homework.late.clone());
        folder.check_against_results(&results)?;
        let warnings = folder.publish(&mut results, &store)?;
        warn(key, [warnings, summary::warnings(&results)].concat());
        Ok(Some(results))
    }
}
