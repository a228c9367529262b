//! Opens a download, finds the class in it, and accounts for all else that it holds.

pub mod archive;
mod brightspace;
mod canvas;
pub mod content;
mod layouts;
pub mod shelves;
#[cfg(test)]
mod tests;
pub mod unpack;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use self::archive::{Allowance, Archive, is_an_archive, is_zip};
use self::content::{Content, Contents, Entry, Items};
use self::layouts::Top;
use super::sheets::matching::Matcher;
use super::sheets::roster::Roster;
use crate::base::disk::encoding::readable_name;
use crate::base::error::{Context, Error, Result};
use crate::report::{HandIn, Layout, LeftOut, Shard, one_line};
use crate::submission::is_clutter;

const DEEPEST_CLASS: usize = 3;
/// Folders of one project, which are no students.
const PROJECT_FOLDERS: [&str; 16] = [
    "src", "test", "tests", "lib", "include", "docs", "doc", "build", "out", "bin", "gradle",
    "app", "lv", "level", "step", "week",
];

pub struct Download {
    pub layout: Layout,
    pub entries: Vec<Entry>,
    pub left_out: Vec<LeftOut>,
    /// The folders that lie around the class.
    pub inside: Vec<String>,
    /// Why a layout that most of it fits was not taken.
    pub warning: Option<String>,
    archive: Option<Archive>,
}

impl Download {
    /// `ignored` are the instructor's own files and folders, which may lie among the submissions.
    pub fn open(path: &Path, layout: Option<Layout>, ignored: &[PathBuf]) -> Result<Self> {
        let root = dunce::canonicalize(path).reading_given(path)?;
        let own_name = readable_name(root.file_name().unwrap_or_default());
        if !root.is_dir() && !is_zip(&own_name) {
            return Err(Error::usage(format!(
                "{} is neither a folder nor a zip file; for one submission, use `homeplate check`",
                path.display()
            )));
        }
        let archive = (!root.is_dir()).then(|| Archive::open(&root)).transpose()?;
        let whole = archive
            .as_ref()
            .map_or(Content::Disk(root), |archive| Content::Zipped(archive.members.clone(), 0));
        let open = |name: &str, content: &Content, left_out: &mut Vec<LeftOut>| -> Result<Top> {
            let mut items = content.items(ignored)?;
            for (name, _) in
                items.extract_if(.., |name, _| is_clutter(name) || name.starts_with('.'))
            {
                let matters = !is_clutter(&name) && !name.starts_with(".git");
                left_out.push(LeftOut::new(
                    &name,
                    "it is a hidden file, or one that a system made",
                    matters,
                ));
            }
            Ok(Top {
                name: name.trim_end_matches(".zip").to_owned(),
                items,
                archive: archive.as_ref(),
            })
        };
        let (mut inside, mut left_out) = (Vec::new(), Vec::new());
        let mut top = open(&own_name, &whole, &mut left_out)?;
        while let Some((name, only)) = top.items.first_key_value()
            && top.items.len() == 1
            && only.is_folder()
            && inside.len() < DEEPEST_CLASS
            && top.recognise()?.is_none()
        {
            let mut also_left_out = Vec::new();
            let inner = open(name, only, &mut also_left_out)?;
            let is_zipped_whole = archive.is_some() && inside.is_empty();
            let is_around_the_class = layout != Some(Layout::Plain)
                && !only.is_a_clone()
                && (inner.recognise()?.is_some()
                    || layout.is_some()
                    || is_a_class(name, &inner.items));
            if !is_zipped_whole && !is_around_the_class {
                break;
            }
            inside.push(name.clone());
            left_out.extend(also_left_out);
            top = inner;
        }
        let (layout, warning) = match layout.or(top.recognise()?) {
            Some(layout) => (layout, None),
            None => (Layout::Plain, nearest_layout(&top)?),
        };
        let Contents { mut entries, misfits, others } = top.read(layout)?;
        let reason = format!("it is not named as in a {}", layout.title());
        left_out.extend(misfits.iter().map(|name| LeftOut::new(name, &reason, true)).chain(others));
        left_out.extend(
            archive.iter().flat_map(|archive| archive.lost_beside(inside.len(), &top.items)),
        );
        if entries.is_empty() {
            return Err(Error::usage(format!(
                "{} holds no submissions, read as a {}",
                path.display(),
                layout.title()
            )));
        }
        give_unique_ids(&mut entries);
        Ok(Self { layout, entries, left_out, inside, warning, archive })
    }

    pub fn empty(layout: Layout) -> Self {
        let (entries, left_out, inside, warning, archive) = Default::default();
        Self { layout, entries, left_out, inside, warning, archive }
    }

    /// Takes the times of hand-in from a sheet. Returns a warning for each time that fits nobody.
    pub fn take_times(&mut self, sheet: &Roster) -> Result<Vec<String>> {
        let times: Vec<_> = (0..sheet.students.len()).map(|row| sheet.times_of(row)).collect();
        if !sheet.has_times() {
            let path = sheet.sheet.path.display();
            return Err(Error::usage(format!(
                "{path} gives no time of hand-in; it needs a column `submitted at`"
            )));
        }
        let (all, mut used) = (self.hand_ins(), HashSet::new());
        let matcher = Matcher::new(sheet, &all.iter().collect::<Vec<_>>());
        for Entry { hand_in, .. } in &mut self.entries {
            let rows = matcher.place(hand_in).rows;
            let time = rows.iter().find_map(|row| times[*row].as_ref());
            hand_in.handed_in = time.map(|it| it.time.clone()).or(hand_in.handed_in.take());
            used.extend(rows);
        }
        let strays = times.into_iter().enumerate().filter(|(row, _)| !used.contains(row));
        Ok(strays
            .filter_map(|(_, it)| Some(format!("{}: this time fits no submission", it?.place)))
            .collect())
    }

    pub fn part(&self, shard: Option<Shard>) -> Vec<&Entry> {
        let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
        self.entries.iter().skip(index - 1).step_by(count).collect()
    }

    pub fn hand_ins(&self) -> Vec<HandIn> {
        self.entries.iter().map(|entry| entry.hand_in.clone()).collect()
    }

    /// Where a submission lies, if it can be graded in place.
    pub fn path_of<'a>(&self, entry: &'a Entry) -> Option<&'a Path> {
        match entry.pieces.as_slice() {
            [(name, Content::Disk(path))]
                if !path.is_symlink() && (name.is_empty() || *name == entry.hand_in.id) =>
            {
                Some(path)
            }
            _ => None,
        }
    }

    /// Puts a submission's files into one folder, under their own names.
    pub fn assemble(&self, entry: &Entry, folder: &Path, allowance: &mut Allowance) -> Result<()> {
        let mut pieces = entry.pieces.iter();
        pieces.try_for_each(|(name, content)| {
            content.place(self.archive.as_ref(), &folder.join(name), allowance)
        })
    }
}

/// Whether the only folder of a download holds the class, and not one student's project.
fn is_a_class(name: &str, items: &Items) -> bool {
    let most = |fits: &dyn Fn(&str, &Content) -> bool| {
        items.len() > 1
            && 2 * items.iter().filter(|(name, content)| fits(name, content)).count() > items.len()
    };
    let is_a_part = |name: &String| {
        PROJECT_FOLDERS
            .contains(&name.to_lowercase().trim_end_matches(|letter: char| !letter.is_alphabetic()))
    };
    let has_an_id = |name: &str| {
        name.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() > 4)
    };
    let ids: HashSet<String> = items
        .keys()
        .map(|name| name.replace(|letter: char| !letter.is_ascii_digit(), ""))
        .collect();
    let is_named_so =
        ["submissions", "class", "students", "제출물"].contains(&name.to_lowercase().as_str());
    is_named_so
        || (!items.keys().any(is_a_part)
            && (most(&|name, content| content.is_folder() || is_an_archive(name))
                || (most(&|name, _| has_an_id(name)) && ids.len() > 1)))
}

fn nearest_layout(top: &Top) -> Result<Option<String>> {
    for layout in [Layout::Moodle, Layout::Brightspace, Layout::Canvas, Layout::Classroom50] {
        let misfits = top.read(layout)?.misfits;
        if let Some(first) = misfits.first().filter(|_| 2 * misfits.len() < top.items.len())
            && (layout != Layout::Classroom50 || top.is_named_as_clones())
        {
            let option = layout.to_possible_value().map(|value| value.get_name().to_owned());
            return Ok(Some(format!(
                "this looks like a {}, but {} of its {} entries do not fit, such as `{}`, so it is read as a plain folder. `--layout {}` leaves those out",
                layout.title(),
                misfits.len(),
                top.items.len(),
                one_line(first),
                option.unwrap_or_default()
            )));
        }
    }
    Ok(None)
}

fn give_unique_ids(entries: &mut [Entry]) {
    entries.sort_by(|a, b| a.hand_in.id.cmp(&b.hand_in.id));
    let mut taken = HashSet::new();
    for Entry { hand_in, .. } in entries {
        let plain = one_line(&hand_in.id);
        let mut tries =
            [plain.clone()].into_iter().chain((2..).map(|count| format!("{plain} ({count})")));
        hand_in.id = tries.find(|id| taken.insert(id.clone())).unwrap_or_default();
        hand_in.signed = hand_in.signed.as_deref().map(one_line);
        hand_in.name = hand_in.signed.clone();
    }
}
