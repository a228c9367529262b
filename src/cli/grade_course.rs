//! `homeplate grade` for a course: each homework's usual results, and the term's table.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::grade::{Arguments, Job, existing};
use super::options::DEFAULT_ASSIGNMENT;
use super::results_folder::{faults_of, quoted};
use super::{Exit, complain, output};
use crate::assignment::model::{Late, due_time};
use crate::assignment::{Assignment, MAIN_FILE};
use crate::base::error::{Context, Error, Result};
use crate::base::language::Lang;
use crate::class::{
    self, Column, Download, Folder, Gradebook, Inputs, LateDays, Overrides, Roster, Shelves, Store,
    Term,
};
use crate::course::{Course, Exercise, Homework};
use crate::report::class::summary;
use crate::report::{ClassResults, one_line, pad, widest};

const SHEETS: [&str; 3] = ["csv", "xlsx", "ods"];

struct Grading<'a> {
    arguments: &'a Arguments,
    roster: Option<PathBuf>,
    /// `None` where each homework has a download of its own.
    repositories: Option<Shelves>,
    /// The instructor's own files and folders, which are no submissions and which none may read.
    own: Vec<PathBuf>,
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
    loaded.sort_by_key(|(key, it)| it.as_ref().ok().filter(|_| grading.may_have(key)).map(due));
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
            Ok(None) if grading.repositories.is_none() => "no download".to_owned(),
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
    let (table, out) = (out.join("term.csv"), quoted(&out.to_string_lossy()));
    output::print(&format!(
        "{lines}The term's grades are in {}\nTo give marks, run: homeplate review {out}\n",
        table.display()
    ))?;
    Ok(exit)
}

fn refuse_what_is_for_one(arguments: &Arguments, roster: Option<&Roster>) -> Result<()> {
    let Inputs { gradebook, column, marks, .. } = arguments.results.given();
    let book = gradebook.as_deref().map(Roster::read).transpose()?;
    let has_times =
        |sheet: &Roster| (0..sheet.students.len()).any(|row| sheet.times_of(row).is_some());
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
            roster.into_iter().chain(&book).any(|it| has_times(it) || it.worksheet.is_some()),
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

fn named(folder: &Path, key: &str, endings: &[&str]) -> Option<PathBuf> {
    endings.iter().map(|ending| folder.join(format!("{key}.{ending}"))).find(|it| it.is_file())
}

fn download_in(folder: &Path, key: &str) -> Option<PathBuf> {
    Some(folder.join(key)).filter(|it| it.is_dir() && !it.join(MAIN_FILE).exists()).or(named(
        folder,
        key,
        &["zip"],
    ))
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
        let sheets = keys.iter().filter_map(|key| named(path, key, &SHEETS));
        let options = [roster.clone(), given.gradebook, given.marks, arguments.overrides.clone()];
        let ours = [arguments.results.out.clone(), PathBuf::from(&arguments.assignment.assignment)];
        let own = existing(
            assignments
                .chain(sheets)
                .chain(options.into_iter().flatten())
                .chain(ours.into_iter().filter(|it| it.is_file() || *it == arguments.results.out)),
        );
        dunce::canonicalize(path).reading_given(path)?;
        let mut repositories = None;
        if keys.iter().all(|key| download_in(path, key).is_none()) {
            let download = Download::open(path, arguments.layout, &own)?;
            let shelves = Shelves::open(&download, &keys)?;
            if shelves
                .downloads(&keys)
                .iter()
                .flat_map(|it| &it.entries)
                .all(|it| it.pieces.is_empty())
            {
                return Err(Error::usage(format!(
                    "{} holds no download that is named as a homework, and no student with such a folder. The course has these: {}",
                    path.display(),
                    keys.join(", ")
                )));
            }
            let left_out =
                ClassResults { left_out: shelves.left_out.clone(), ..ClassResults::default() };
            warn(
                &path.to_string_lossy(),
                download.warning.into_iter().chain(summary::warnings(&left_out)).collect(),
            );
            repositories = Some(shelves);
        }
        Ok(Self { arguments, roster, repositories, own, lang })
    }

    fn may_have(&self, key: &str) -> bool {
        self.repositories.is_some() || download_in(&self.arguments.path, key).is_some()
    }

    /// One for each exercise, and what they were unpacked into.
    fn downloads(
        &self,
        homework: &Loaded,
        path: &Path,
    ) -> Result<(Vec<Download>, Option<Shelves>)> {
        if let Some(repositories) = &self.repositories {
            let folders: Vec<&str> =
                homework.exercises.iter().map(|(it, _)| it.folder.as_str()).collect();
            return Ok((repositories.downloads(&folders), None));
        }
        let download = Download::open(path, self.arguments.layout, &self.own)?;
        warn(homework.key, Vec::from_iter(download.warning.clone()));
        if homework.only().is_some() {
            return Ok((vec![download], None));
        }
        let shelves = Shelves::open(&download, &homework.parts())?;
        let mut downloads = shelves.downloads(&homework.parts());
        downloads
            .iter_mut()
            .take(1)
            .for_each(|first| first.left_out.extend(download.left_out.clone()));
        Ok((downloads, Some(shelves)))
    }

    /// The homework's own sheet is Moodle's worksheet, or else a list of times of hand-in.
    fn sheets(
        &self,
        homework: &Loaded,
        downloads: &mut [Download],
        late_days: &LateDays,
    ) -> Result<Inputs> {
        let (key, mut given) = (homework.key, self.arguments.results.given());
        given.marks = given.marks.and_then(|folder| named(&folder, key, &SHEETS));
        if let Some(book) = given.gradebook.take() {
            let own = homework
                .only()
                .into_iter()
                .flat_map(|(_, it)| [&it.name, it.title.get(Lang::En), it.title.get(Lang::Ko)]);
            let fits = |name: &&str| {
                !name.is_empty() && Gradebook::read(&book, Some(name), key, given.scale).is_ok()
            };
            given.column = [key].into_iter().chain(own).find(fits).map(String::from);
            given.gradebook = given.column.is_some().then_some(book);
            warn(
                key,
                Vec::from_iter(
                    given.column.is_none().then(|| "no column of the gradebook fits it".to_owned()),
                ),
            );
        }
        if let Some(file) = named(&self.arguments.path, key, &SHEETS) {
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
        if !self.may_have(key) {
            return Ok(None);
        }
        let path = download_in(&arguments.path, key).unwrap_or(arguments.path.clone());
        let (mut downloads, _unpacked) = self.downloads(homework, &path)?;
        if downloads.iter().all(|it| it.entries.is_empty()) {
            let left_out = downloads.into_iter().flat_map(|it| it.left_out).collect();
            warn(key, summary::warnings(&ClassResults { left_out, ..ClassResults::default() }));
            return Ok(None);
        }
        let (out, given) =
            (arguments.results.out.join(key), self.sheets(homework, &mut downloads, late_days)?);
        let name = homework.only().map_or(key, |(_, it)| &it.name);
        let mut folder = Folder::open(&out, name, &given, Vec::new())?;
        let overrides_of = |it: &Exercise| {
            Some(arguments.overrides.as_ref()?.join(&it.folder)).filter(|it| it.is_dir())
        };
        let private = homework.exercises.iter().flat_map(|(_, it)| it.private.clone());
        let private =
            [self.own.clone(), existing(private.chain([arguments.path.clone()]))].concat();
        let origin = homework.only().map_or(key, |(it, _)| &it.assignment);
        let within = self.repositories.is_some().then_some(key);
        folder.note_the_origin(
            &path,
            within,
            origin,
            homework.only().and_then(|(it, _)| overrides_of(it)).as_deref(),
        );
        let (store, mut parts) = (Store::open(&out)?, Vec::new());
        for (((exercise, assignment), download), part) in
            homework.exercises.iter().zip(&downloads).zip(homework.parts())
        {
            let read = |folder: PathBuf| Overrides::read(&folder, &exercise.assignment, download);
            let overrides = overrides_of(exercise).map(read).transpose()?.unwrap_or_default();
            let label = format!("{} ", one_line(&exercise.folder));
            let job = Job {
                assignment,
                named: DEFAULT_ASSIGNMENT,
                download,
                overrides: &overrides,
                part,
                label: &label,
            };
            parts.push((part, arguments.grade(&job, &store, private.clone(), self.lang)?));
        }
        let mut results = match homework.only() {
            Some(_) => parts.remove(0).1,
            None => class::joined(key, &parts),
        };
        results.late_policy.clone_from(&homework.late);
        for own in results.submissions.iter_mut().filter_map(|it| it.late_policy.as_mut()) {
            let usual = homework.late.clone().unwrap_or_default();
            (own.per_day, own.cap, own.flat) = (
                own.per_day.take().or(usual.per_day),
                own.cap.take().or(usual.cap),
                own.flat.take().or(usual.flat),
            );
        }
        folder.check_against_results(&results)?;
        let warnings = folder.publish(&mut results, &store)?;
        warn(key, [warnings, summary::warnings(&results)].concat());
        Ok(Some(results))
    }
}
