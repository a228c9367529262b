//! Finds the assignment or the course for a folder, and the homeworks that the folder stands for.

use std::fs;
use std::path::{Path, PathBuf};

use super::file::{COURSE_FILE, Course};
use crate::assignment::{Assignment, MAIN_FILE, is_built_in};
use crate::base::disk::listing;
use crate::base::error::{Error, Result};
use crate::base::language::text;
use crate::submission::{BOUNDS, has_a_source, is_clutter, is_library, work_in};

pub enum Nearest {
    Assignment(PathBuf),
    Course(PathBuf),
}

/// The checked folder and those above it, up to the repository's root.
fn folders_above(path: &Path) -> Vec<PathBuf> {
    let whole = dunce::canonicalize(path).unwrap_or_default();
    let mut folders: Vec<PathBuf> =
        whole.ancestors().filter(|it| it.is_dir()).map(Path::to_owned).collect();
    folders.truncate(
        folders.iter().position(|it| it.join(".git").exists()).map_or(usize::MAX, |at| at + 1),
    );
    folders
}

/// The nearest.
pub fn find(path: &Path) -> Option<Nearest> {
    folders_above(path).into_iter().find_map(|folder| {
        let [assignment, course] =
            [MAIN_FILE, COURSE_FILE].map(|name| Some(folder.join(name)).filter(|it| it.is_file()));
        assignment.map(Nearest::Assignment).or(course.map(Nearest::Course))
    })
}

/// A file that was found may be a student's own, and must not choose what runs outside the sandbox.
pub fn refuse_what_runs_outside(assignment: &Assignment, name: &str) -> Result<()> {
    let usual = Assignment::blank()?;
    let has_its_own_tool = assignment.tools.iter().any(|(name, tool)| {
        let key = |it: &crate::assignment::model::Tool| {
            (
                it.names.clone(),
                it.locate.clone(),
                it.version_in.clone(),
                it.home_holds.clone(),
                it.located_by.is_some(),
            )
        };
        usual.tools.get(name).map(key) != Some(key(tool))
    });
    let borrowed = |it: &Assignment| -> Vec<String> {
        it.toolchains
            .values()
            .flat_map(|it| &it.build)
            .flat_map(|way| way.borrows.clone())
            .collect()
    };
    let is_within =
        |jar: &PathBuf| assignment.folder.as_ref().is_some_and(|folder| jar.starts_with(folder));
    if has_its_own_tool
        || borrowed(assignment).iter().any(|it| !borrowed(&usual).contains(it))
        || !assignment.classpath.iter().all(is_within)
    {
        return Err(Error::Usage(text!(
            "{name} names tools or files outside the sandbox, so it is not used unasked. If you trust it, give it with --assignment",
            "{name} 파일은 샌드박스 밖의 도구나 파일을 지정하므로 자동으로 쓰지 않습니다. 믿을 수 있는 파일이면 --assignment로 지정하세요"
        )));
    }
    Ok(())
}

/// Where a checked path lies in a student's repository.
pub struct Position {
    pub root: PathBuf,
    /// The way from the root to the path.
    pub within: PathBuf,
}

impl Position {
    /// The root is the nearest folder from which the path leads into a homework, or that holds one.
    pub fn of(path: &Path, course: &Course) -> Self {
        let (whole, above) = (dunce::canonicalize(path).unwrap_or_default(), folders_above(path));
        let keys = || course.homeworks.iter().map(|it| &it.key);
        let own = dunce::canonicalize(&course.folder).ok().filter(|it| above.contains(it));
        let leads_in = |root: &&PathBuf| {
            keys().any(|key| whole.starts_with(root.join(key)) || root.join(key).is_dir())
        };
        // A repository may be one homework's folder and nothing more.
        let around = above.last().and_then(|top| {
            Some(top.parent()?.to_owned()).filter(|it| keys().any(|key| it.join(key) == *top))
        });
        let root = own.or(above.iter().find(leads_in).cloned()).or(around).unwrap_or(whole.clone());
        Self { within: whole.strip_prefix(&root).unwrap_or(&whole).to_owned(), root }
    }

    /// Whether the student has put anything into its folder.
    pub fn has_begun(&self, folder: &str) -> bool {
        work_in(&self.root.join(folder)).next().is_some()
    }
}

/// In a repository of several homeworks, the folder that bears this one's name.
pub fn own_folder_of(assignment: &Assignment, root: &Path) -> Option<PathBuf> {
    let folder = Some(root.join(&assignment.name))
        .filter(|it| it.is_dir() && !is_built_in(&assignment.name))?;
    let is_ours = |name: &str, path: &Path| {
        is_clutter(name) || is_library(name) || assignment.private.iter().any(|it| it == path)
    };
    let files = listing::list(&dunce::canonicalize(&folder).ok()?, BOUNDS, &is_ours).ok()?.files;
    let beside: Vec<PathBuf> =
        fs::read_dir(root).ok()?.flatten().map(|it| it.path()).filter(|it| *it != folder).collect();
    let at_the_top = beside.iter().filter(|it| it.is_file()).map(|path| listing::File {
        name: path.to_string_lossy().into_owned(),
        path: path.clone(),
        bytes: 0,
    });
    // The assignment's own folder may hold a solution, so its neighbours must be homeworks too.
    let is_the_assignments = dunce::canonicalize(&folder).ok() == assignment.folder;
    let is_one_of_several =
        !is_the_assignments || beside.iter().any(|it| it.join(MAIN_FILE).is_file());
    (is_one_of_several
        && has_a_source(&files, assignment)
        && !has_a_source(&at_the_top.collect::<Vec<_>>(), assignment))
    .then_some(folder)
}
