//! Names by which a program reaches a file on the student's machine, and would not on this one.
//! Windows and macOS ignore a name's case, Windows parts folders with `\`, and test runners for
//! JavaScript add a missing ending. Each such name in the sources becomes a link in the copy.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use indexmap::IndexSet;
use lazy_regex::regex_is_match;

use super::workspace::COPY_NAME;
use crate::assignment::Assignment;
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, folder_of, text_of};

/// Each is looked at before every run.
const MOST_LINKS: usize = 200;

/// Each is the name of a link, and where it leads. The program runs in `working_folder`.
pub fn aliases(
    sources: &[File],
    files: &[File],
    working_folder: &str,
    assignment: &Assignment,
) -> Vec<(String, PathBuf)> {
    if !cfg!(unix) {
        return Vec::new();
    }
    let inside = |name: &str| joined(COPY_NAME, name);
    let (mut tree, working_folder) = (Tree::default(), inside(working_folder));
    let of_tests =
        assignment.tests.iter().flat_map(|test| test.files.keys().chain(test.writes.keys()));
    let mut data: BTreeSet<String> = of_tests.map(|name| joined(&working_folder, name)).collect();
    let source_names: BTreeSet<&String> = sources.iter().map(|source| &source.name).collect();
    data.extend(
        files
            .iter()
            .filter(|file| !source_names.contains(&file.name))
            .map(|file| inside(&file.name)),
    );
    data.iter()
        .cloned()
        .chain(sources.iter().map(|source| inside(&source.name)))
        .for_each(|name| tree.add(&name));
    let mut builds_paths = false;
    for source in sources {
        let (text, own_folder) = (text_of(source), inside(folder_of(&source.name)));
        for written in quoted(&text) {
            let name = written.replace(r"\\", r"\");
            if name.starts_with('\\') || name.ends_with('\\') {
                let part = format!("/{}/", name.replace('\\', "/")).replace("//", "/");
                builds_paths |=
                    name == "\\" || data.iter().any(|path| format!("{path}/").contains(&part));
            }
            for folder in BTreeSet::from([&working_folder, &own_folder]) {
                tree.reach(folder, &name, *folder == working_folder);
            }
        }
    }
    if builds_paths {
        data.iter().for_each(|name| tree.part_by_backslashes(name));
    }
    let link = |(name, target): (String, String)| {
        let up = "../".repeat(name.matches('/').count());
        (format!("../{name}"), PathBuf::from(up + &target))
    };
    tree.links.into_iter().take(MOST_LINKS).map(link).collect()
}

/// What stands between quotes, cut where a value is put in.
fn quoted(text: &str) -> IndexSet<&str> {
    let between = |line| {
        ['"', '\'', '`'].into_iter().flat_map(move |quote| {
            let line: &str = line;
            line.split(quote).skip(1).take(line.matches(quote).count().saturating_sub(1))
        })
    };
    let pieces =
        text.lines().flat_map(between).flat_map(|string| string.split(['{', '}', '%', '$']));
    pieces.filter(|piece| (1..=200).contains(&piece.len())).collect()
}

fn joined(folder: &str, name: &str) -> String {
    [folder, name.trim_start_matches("./")].join("/").trim_matches('/').to_owned()
}

/// Paths from the folder that holds the copy.
#[derive(Default)]
struct Tree {
    paths: BTreeSet<String>,
    by_lower_case: HashMap<String, String>,
    links: BTreeMap<String, String>,
}

impl Tree {
    fn add(&mut self, mut path: &str) {
        while !path.is_empty() && self.paths.insert(path.to_owned()) {
            self.by_lower_case.entry(path.to_lowercase()).or_insert_with(|| path.to_owned());
            path = folder_of(path);
        }
    }

    fn meant_by(&self, path: &str) -> Option<String> {
        self.paths.get(path).or(self.by_lower_case.get(&path.to_lowercase())).cloned()
    }

    /// Links whatever this system would miss on the way. With `may_be_new`, a file that is not
    /// there is taken to be one that the program writes.
    fn reach(&mut self, folder: &str, name: &str, may_be_new: bool) -> Option<()> {
        let is_an_import = name.starts_with('.');
        let (mut place, mut links) = (folder.to_owned(), Vec::new());
        for step in Some(name).filter(|name| !name.starts_with(['/', '\\']))?.split('/') {
            let asked = joined(&place, step);
            for part in step.split('\\').filter(|part| !["", "."].contains(part)) {
                let path = joined(&place, part);
                let is_new = || {
                    may_be_new
                        && name.ends_with(part)
                        && regex_is_match!(r"^[\w-]+\.[A-Za-z]{2,4}$", part)
                };
                place = match part {
                    ".." => Some(folder_of(&place).to_owned()).filter(|above| !above.is_empty())?,
                    _ => self
                        .meant_by(&path)
                        .or_else(|| self.meant_by(&format!("{path}.js")).filter(|_| is_an_import))
                        .or_else(|| is_new().then_some(path))?,
                };
            }
            links.extend(
                (asked != place && !["", ".", ".."].contains(&step))
                    .then(|| (asked, place.clone())),
            );
        }
        self.add(&place);
        self.links.extend(links);
        Some(())
    }

    /// For `folder + "\\" + name`: the same path with `\` for each run of its last partings.
    fn part_by_backslashes(&mut self, path: &str) {
        let (mut folder, mut rest) = (folder_of(path), file_name(path).to_owned());
        while !folder.is_empty() {
            (folder, rest) = (folder_of(folder), format!("{}\\{rest}", file_name(folder)));
            self.links.insert(joined(folder, &rest), path.to_owned());
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::assignment::tests::from_text;

    fn links(source: &str) -> Vec<String> {
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, source).unwrap();
        let file =
            |name: &str| File { name: name.to_owned(), path: saved.path().to_owned(), bytes: 0 };
        let task = "rule.a = {}\ntest = [{ rule = 'a', output = 'a', writes.'out/sum.txt' = '1' }]";
        let files = ["main.py", "data/x.txt", "words.js"].map(file);
        let told = |(name, target): (String, PathBuf)| {
            format!("{name} {}", target.display()).replace("../", "").replace("work/", "")
        };
        aliases(&files[..1], &files, "", &from_text(task).unwrap()).into_iter().map(told).collect()
    }

    #[test]
    fn only_a_name_that_this_system_would_miss_gets_a_link() {
        for (source, wanted) in [
            (
                r#"open("data/x.txt"); print("Hello\n", 'new.txt', "words", "..\\..\\x.txt")"#,
                &[][..],
            ),
            (r#"open("Data/X.txt")"#, &["Data data", "data/X.txt data/x.txt"]),
            (r#"open("data\\x.txt")"#, &[r"data\x.txt data/x.txt"]),
            (r"open(r'.\OUT\sum.txt', 'w')", &[r".\OUT\sum.txt out/sum.txt"]),
            ("open('Log.txt', 'w'); open('log.txt')", &["log.txt Log.txt"]),
            ("require('./Words')", &["Words words.js"]),
        ] {
            assert_eq!(links(source), wanted, "{source}");
        }
        let built = links(r#"open(f"{folder}\\{name}")"#);
        assert!(
            built.contains(&r"data\x.txt data/x.txt".to_owned())
                && built.contains(&r"work\data\x.txt data/x.txt".to_owned())
        );
    }
}
