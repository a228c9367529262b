//! Finds an assignment's files, follows `extends`, and merges everything into one tree.

use std::fs;
use std::path::{Path, PathBuf};

use super::mistake::{Mistakes, Source, TomlPlace};
use super::tree::{Node, Value};
use crate::base::disk::encoding::{composed, decode, readable_name};
use crate::base::error::{Context, Error, Result};
use crate::base::language::text;

/// The newest version of the assignment format that this release reads.
const FORMAT: u32 = 1;
pub const MAIN_FILE: &str = "assignment.toml";
const MOST_FILES: usize = 200;
pub const LARGEST_FILE: u64 = 1024 * 1024;
const DEEPEST_EXTENDS: usize = 16;

/// Assignment, file name and text.
const BUILT_IN: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));
const DEFAULTS: [(&str, &str); 2] = [
    ("defaults.toml", include_str!("defaults.toml")),
    ("toolchains.toml", include_str!("toolchains.toml")),
];

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|entry| entry.0 == name)
}

pub fn built_in_names() -> Vec<&'static str> {
    let mut names: Vec<&str> = BUILT_IN.iter().map(|entry| entry.0).collect();
    names.dedup();
    names
}

pub fn built_in_files(name: &str) -> Vec<(&'static str, &'static str)> {
    let mut files: Vec<_> =
        BUILT_IN.iter().filter(|entry| entry.0 == name).map(|entry| (entry.1, entry.2)).collect();
    files.sort_by_key(|(file, _)| *file != MAIN_FILE);
    files
}

pub struct Layers {
    pub tree: Node,
    pub mistakes: Mistakes,
    pub private: Vec<PathBuf>,
    /// Where the assignment lies, and then those that it extends.
    pub folders: Vec<PathBuf>,
    pub unparsed: bool,
}

enum Location {
    BuiltIn(String),
    Folder(PathBuf),
    File(PathBuf),
}

/// `last` is TOML that is laid over everything else.
pub fn gather(
    name: Option<&str>,
    override_file: Option<&Path>,
    last: Option<&str>,
) -> Result<Layers> {
    let empty = Node {
        value: Value::Table(Default::default()),
        place: TomlPlace::default(),
        key_place: TomlPlace::default(),
    };
    let mut layers = Layers {
        tree: empty,
        mistakes: Mistakes::default(),
        private: Vec::new(),
        folders: Vec::new(),
        unparsed: false,
    };
    let defaults = parse_together(built_in_sources("defaults", &DEFAULTS), &mut layers.mistakes);
    layers.lay(defaults);
    if let Some(name) = name {
        layers.add(&find(name, Path::new("")).ok_or_else(|| not_found(name))?, 0)?;
    }
    if let Some(file) = override_file {
        let mut tree = read_together(&[file.to_owned()], &mut layers.mistakes)?;
        if let Some(extends) =
            tree.as_mut().and_then(|tree| tree.table_mut()?.shift_remove("extends"))
        {
            layers.mistakes.add(
                extends.key_place,
                "an override always extends the assignment in use; remove this line",
            );
        }
        layers.private.extend(dunce::canonicalize(file));
        layers.lay(tree);
    }
    if let Some(text) = last {
        let tree = parse_together(built_in_sources("", &[("", text)]), &mut layers.mistakes);
        layers.lay(tree);
    }
    Ok(layers)
}

/// A built-in name always means the built-in, so a student's folder of that name changes nothing.
fn find(name: &str, beside: &Path) -> Option<Location> {
    if is_built_in(name) {
        return Some(Location::BuiltIn(name.to_owned()));
    }
    let path = beside.join(name);
    let folder = match path.file_name() {
        Some(file) if file == MAIN_FILE => path.parent()?.join("."),
        _ if path.is_file() && name.to_lowercase().ends_with(".toml") => {
            return Some(Location::File(path));
        }
        _ => path,
    };
    folder.join(MAIN_FILE).is_file().then_some(Location::Folder(folder))
}

fn not_found(name: &str) -> Error {
    if name.to_lowercase().ends_with(".toml") {
        return Error::Usage(text!("there is no file `{name}`", "`{name}` 파일이 없습니다"));
    }
    let names = built_in_names().join(", ");
    Error::Usage(text!(
        "`{name}` is neither a built-in assignment ({names}), a .toml file, nor a folder that holds {MAIN_FILE}",
        "`{name}`: 내장 과제({names})도, .toml 파일도 아니고 {MAIN_FILE} 파일이 있는 폴더도 아닙니다"
    ))
}

impl Layers {
    fn lay(&mut self, tree: Option<Node>) {
        let Some(tree) = tree else {
            self.unparsed = true;
            return;
        };
        let format = tree.get("format").map(|format| (format, format.to_json().as_u64()));
        if let Some((node, Some(format))) =
            format.filter(|(_, format)| *format > Some(FORMAT.into()))
        {
            let problem = format!(
                "this is format {format}, and this homeplate reads up to {FORMAT}; upgrade homeplate"
            );
            self.mistakes.add(node.place.clone(), problem);
            self.unparsed = true;
        }
        (self.tree.place, self.tree.key_place) = (tree.place.clone(), tree.place.clone());
        self.tree.merge(tree, &mut |_, _| {});
    }

    /// `path` is the assignment's folder, or its only file.
    fn read(&mut self, path: &Path, files: &[PathBuf]) -> Result<Option<Node>> {
        let path = dunce::canonicalize(path).reading_given(path)?;
        let mut tree = read_together(files, &mut self.mistakes)?;
        let (folder, named) = match path.parent().filter(|_| path.is_file()) {
            Some(folder) => (folder, path.with_extension("")),
            None => (path.as_path(), path.clone()),
        };
        tree.iter_mut().for_each(|tree| name_after(tree, &named));
        self.folders.push(folder.to_owned());
        self.private.push(path);
        Ok(tree)
    }

    fn add(&mut self, location: &Location, depth: usize) -> Result<()> {
        let (mut tree, beside) = match location {
            Location::BuiltIn(name) => {
                let sources = built_in_sources(name, &built_in_files(name));
                (parse_together(sources, &mut self.mistakes), Path::new(""))
            }
            Location::Folder(folder) => {
                (self.read(folder, &toml_files(folder)?)?, folder.as_path())
            }
            Location::File(file) => {
                (self.read(file, std::slice::from_ref(file))?, file.parent().unwrap_or(file))
            }
        };
        if let Some(extends) =
            tree.as_mut().and_then(|tree| tree.table_mut()?.shift_remove("extends"))
        {
            let name = extends.as_str().unwrap_or_default();
            let problem = match find(name, beside).filter(|_| !name.is_empty()) {
                Some(Location::Folder(folder) | Location::File(folder))
                    if depth >= DEEPEST_EXTENDS
                        || dunce::canonicalize(&folder)
                            .is_ok_and(|folder| self.private.contains(&folder)) =>
                {
                    Some(format!(
                        "`extends` goes round in a circle, or more than {DEEPEST_EXTENDS} deep"
                    ))
                }
                Some(base) => self.add(&base, depth + 1).map(|()| None)?,
                None => Some(not_found(name).to_string()),
            };
            if let Some(problem) = problem {
                self.mistakes.add(extends.place, problem);
                self.unparsed = true;
            }
        }
        self.lay(tree);
        Ok(())
    }
}

/// An assignment that states no name and extends no other is called after its folder.
fn name_after(tree: &mut Node, folder: &Path) {
    let name = Value::Scalar(readable_name(folder.file_name().unwrap_or_default()).into());
    let node = Node { value: name, place: tree.place.clone(), key_place: tree.place.clone() };
    if let Some(table) = tree.table_mut().filter(|table| !table.contains_key("extends")) {
        table.entry("name".to_owned()).or_insert(node);
    }
}

/// The TOML files directly in a folder, the main one first.
pub fn toml_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).reading_given(folder)? {
        let path = entry.reading_given(folder)?.path();
        let name = readable_name(path.file_name().unwrap_or_default());
        // Editors and macOS leave files such as `._rules.toml` and `.#rules.toml`.
        let is_another_tools = ["Cargo.toml", "pyproject.toml", "course.toml"].contains(&&*name);
        if name.to_lowercase().ends_with(".toml")
            && !name.starts_with(['.', '~'])
            && !is_another_tools
            && path.is_file()
        {
            files.push((name != MAIN_FILE, name, path));
        }
        if files.len() > MOST_FILES {
            let folder = folder.display();
            return Err(Error::Assignment(format!(
                "error: {folder} holds more than {MOST_FILES} TOML files, which is the limit"
            )));
        }
    }
    files.sort();
    Ok(files.into_iter().map(|(.., path)| path).collect())
}

/// `None` if any file does not parse.
pub fn read_together(files: &[PathBuf], mistakes: &mut Mistakes) -> Result<Option<Node>> {
    let read = |path: &PathBuf| {
        let label = path.display().to_string();
        if fs::metadata(path).reading_given(path)?.len() > LARGEST_FILE {
            return Err(Error::Assignment(format!(
                "error: {label} is larger than 1 MB, which is the limit"
            )));
        }
        let decoded = decode(&fs::read(path).reading_given(path)?).if_whole().ok_or_else(|| {
            Error::Assignment(format!(
                "error: {label} is not text in an encoding that can be told; save it as UTF-8"
            ))
        })?;
        let text = composed(&decoded.text.replace("\r\n", "\n").replace('\r', "\n"));
        Ok(Source { label, text: text.into(), path: Some(path.clone()) })
    };
    Ok(parse_together(files.iter().map(read).collect::<Result<_>>()?, mistakes))
}

fn built_in_sources(name: &str, files: &[(&str, &str)]) -> Vec<Source> {
    let source = |(file, text): &(&str, &str)| Source {
        label: format!("(built in) {name}/{file}"),
        text: (*text).into(),
        path: None,
    };
    files.iter().map(source).collect()
}

/// Files of one folder are equals, so none may set what another has set.
fn parse_together(sources: Vec<Source>, mistakes: &mut Mistakes) -> Option<Node> {
    let parse = |source| Node::parse(mistakes.add_source(source), mistakes);
    let trees: Vec<Option<Node>> = sources.into_iter().map(parse).collect();
    let mut trees = trees.into_iter().collect::<Option<Vec<Node>>>()?.into_iter();
    let mut whole = trees.next()?;
    for tree in trees {
        whole.merge(tree, &mut |old, new| {
            if old.to_json() != new.to_json() {
                let other = mistakes.source(old.place.file).label.clone();
                mistakes.add(new.key_place.clone(), format!("this is already set in {other}"));
            }
        });
    }
    Some(whole)
}

/// Gives each move with `like = "other"` whatever it does not say itself from that other move.
pub fn expand_likes(tree: &mut Node, mistakes: &mut Mistakes) {
    let Some(moves) = tree.table_mut().and_then(|top| top.get_mut("move")?.table_mut()) else {
        return;
    };
    let written = moves.clone();
    for (name, node) in moves.iter_mut() {
        let Some(like) = node.get("like") else { continue };
        let Some(other) = like.as_str() else { continue };
        match written.get(other) {
            Some(base) if base.get("like").is_none() => {
                let mut whole = Node { key_place: node.key_place.clone(), ..base.clone() };
                whole.merge(node.clone(), &mut |_, _| {});
                *node = whole;
            }
            Some(_) => mistakes.add(
                like.place.clone(),
                format!("`{name}` cannot be like `{other}`, which has a `like` of its own"),
            ),
            None => mistakes.unknown(
                like.place.clone(),
                "move",
                other,
                written.keys().map(String::as_str),
            ),
        }
    }
}
