//! Finds the files in which a program may start, and ranks them by a fixed rule.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::sync::Arc;

use crate::assignment::Assignment;
use crate::assignment::model::{EXECUTABLE, Toolchain};
use crate::base::disk::encoding::decode;
use crate::base::disk::listing::File;
use crate::base::disk::names::{extension, file_name, folder_of, stem, text_of};

/// Words in a path that mark tests, tools and old copies.
const ASIDE_WORDS: &[&str] = &[
    "test",
    "tests",
    "spec",
    "check",
    "setup",
    "conftest",
    "backup",
    "backups",
    "bak",
    "old",
    "copy",
    "template",
    "examples",
    "config",
    "복사본",
    "백업",
    "사본",
];

#[derive(Clone, Debug)]
pub struct Candidate {
    pub entry: File,
    pub language: String,
    /// The sources that it reaches by name, itself first.
    pub reached: Vec<File>,
    /// Every source that could be built with it.
    pub everything: Arc<[File]>,
    /// Lower is likelier: the homework's file name, then other programs, then tests and backups.
    pub tier: u8,
}

impl Candidate {
    /// A test, a tool or an old copy.
    pub fn is_aside(&self) -> bool {
        self.tier > 1
    }

    /// What it reaches, and then what it may reach in ways that a search by name misses.
    pub fn sources(&self) -> Vec<File> {
        let known: HashSet<&String> = self.reached.iter().map(|file| &file.name).collect();
        let is_new = |file: &&File| !known.contains(&file.name);
        self.reached.iter().chain(self.everything.iter().filter(is_new)).cloned().collect()
    }

    /// The same file name with the same code, as when a lab has a folder for each system.
    pub fn is_a_copy_of(&self, other: &Self) -> bool {
        let code = |candidate: &Self| -> Vec<String> {
            candidate.reached.iter().map(|file| text_of(file).replace('\r', "")).collect()
        };
        self.language != EXECUTABLE
            && file_name(&self.entry.name) == file_name(&other.entry.name)
            && code(self) == code(other)
    }

    /// A source that is saved in a way that its compiler may refuse.
    pub fn unusual_encoding(&self, assignment: &Assignment) -> Option<(String, &'static str)> {
        let toolchain = assignment.toolchains.get(&self.language)?;
        self.reached.iter().find_map(|file| {
            let encoding = decode(&fs::read(&file.path).ok()?).encoding;
            let accepted = !encoding.is_a_code_page() || toolchain.accepts_cp949;
            (!accepted).then(|| (file.name.clone(), encoding.name()))
        })
    }
}

struct Source<'a> {
    file: &'a File,
    is_main: bool,
    declares: HashSet<String>,
    uses: HashSet<String>,
}

/// The likeliest first. With `chosen`, only that file.
pub fn candidates(files: &[File], assignment: &Assignment, chosen: Option<&str>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (language, toolchain) in &assignment.toolchains {
        if files.iter().any(|file| toolchain.is_for(&file.name)) {
            found.extend(in_language(files, language, toolchain, assignment, chosen));
        }
    }
    // Java that stands beside Kotlin is found by both; keep the toolchain that builds more of it.
    found.sort_by_key(|candidate| (candidate.entry.name.clone(), Reverse(candidate.reached.len())));
    found.dedup_by(|later, earlier| later.entry.name == earlier.entry.name);
    if found.iter().all(Candidate::is_aside) {
        let is_meant = |file: &&File| chosen.is_none_or(|name| name == file.name);
        let is_new = |file: &&File| found.iter().all(|candidate| candidate.entry.name != file.name);
        let programs: Vec<&File> = files
            .iter()
            .filter(is_meant)
            .filter(is_new)
            .filter(|file| is_executable(file))
            .collect();
        found.extend(programs.into_iter().map(|file| Candidate {
            entry: file.clone(),
            language: EXECUTABLE.to_owned(),
            reached: vec![file.clone()],
            everything: Arc::default(),
            tier: tier(&file.name, assignment),
        }));
    }
    rank(&mut found);
    found
}

fn in_language(
    files: &[File],
    language: &str,
    toolchain: &Toolchain,
    assignment: &Assignment,
    chosen: Option<&str>,
) -> Vec<Candidate> {
    let sources = read_sources(files, toolchain, assignment);
    let mut users: HashMap<&String, Vec<&String>> = HashMap::new();
    for user in sources.iter().filter(|user| !is_aside(&user.file.name)) {
        user.uses.iter().for_each(|name| users.entry(name).or_default().push(&user.file.name));
    }
    let is_helper = |source: &Source| {
        let mut its_users = source.declares.iter().filter_map(|name| users.get(name)).flatten();
        toolchain.main.is_none()
            && tier(&source.file.name, assignment) > 0
            && its_users.any(|user| **user != source.file.name)
    };
    let mut starts: Vec<usize> = (0..sources.len())
        .filter(|&index| match chosen {
            Some(name) => sources[index].file.name == name,
            None => sources[index].is_main,
        })
        .collect();
    if chosen.is_none() && !starts.iter().all(|&index| is_helper(&sources[index])) {
        starts.retain(|&index| !is_helper(&sources[index]));
    }
    let serves_all =
        |source: &Source| !(is_test(&source.file.name) || (toolchain.one_main && source.is_main));
    let common: Arc<[File]> = sources
        .iter()
        .filter(|source| serves_all(source))
        .map(|source| source.file.clone())
        .collect();
    let candidate = |index: usize| {
        let entry = sources[index].file;
        let with_the_entry = || {
            let (before, after) =
                common.split_at(common.partition_point(|file| file.name < entry.name));
            [before, std::slice::from_ref(entry), after].concat().into()
        };
        Candidate {
            entry: entry.clone(),
            language: language.to_owned(),
            reached: reach(&sources, index, toolchain),
            everything: if serves_all(&sources[index]) { common.clone() } else { with_the_entry() },
            tier: tier(&entry.name, assignment),
        }
    };
    let has_own_source =
        |candidate: &Candidate| candidate.reached.iter().any(|file| toolchain.is_for(&file.name));
    starts.into_iter().map(candidate).filter(has_own_source).collect()
}

fn read_sources<'a>(
    files: &'a [File],
    toolchain: &Toolchain,
    assignment: &Assignment,
) -> Vec<Source<'a>> {
    let is_source = |file: &&File| {
        let extension = extension(&file.name);
        toolchain.extensions.contains(&extension) || toolchain.companions.contains(&extension)
    };
    let alone = files.iter().filter(is_source).count() == 1;
    let read = |file: &'a File| {
        // A companion that is a language of its own is read by that language's patterns.
        let extension = extension(&file.name);
        let own = match toolchain.extensions.contains(&extension) {
            true => Some(toolchain),
            false => {
                assignment.toolchains.values().find(|other| other.extensions.contains(&extension))
            }
        };
        let mut source =
            Source { file, is_main: own.is_some(), declares: HashSet::new(), uses: HashSet::new() };
        if alone {
            return source;
        }
        let reader = own.unwrap_or(toolchain);
        let text = reader.without_comments(text_of(file));
        let names = |pattern: &Option<crate::assignment::Pattern>| {
            pattern
                .iter()
                .flat_map(|pattern| pattern.first_groups(&text))
                .flat_map(|list| list.split([',', '.', ' ']))
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect()
        };
        source.is_main &= reader.main.as_ref().is_none_or(|main| main.is_match(&text));
        (source.declares, source.uses) = (names(&reader.declares), names(&reader.uses));
        source.declares.remove("main");
        // Java knows a Kotlin file's functions by the file's name and `Kt`.
        source.declares.extend([stem(&file.name).to_owned(), format!("{}Kt", stem(&file.name))]);
        source
    };
    files.iter().filter(is_source).map(read).collect()
}

/// Level folders repeat their class names, so each name means the nearest file that declares it.
fn reach(sources: &[Source], start: usize, toolchain: &Toolchain) -> Vec<File> {
    let mut reached = vec![start];
    let mut next = 0;
    while let Some(user) = reached.get(next).map(|&index| &sources[index]) {
        next += 1;
        let nearness = |other: &Source| {
            let (ours, theirs) = (folder_of(&user.file.name), folder_of(&other.file.name));
            let shared = ours.split('/').zip(theirs.split('/')).take_while(|(a, b)| a == b).count();
            (
                other.file.name == user.file.name && toolchain.declares.is_some(),
                ours == theirs,
                shared,
            )
        };
        let mut names: Vec<&String> = user.uses.iter().collect();
        names.sort();
        for name in names {
            let declaring =
                || (0..sources.len()).filter(|&index| sources[index].declares.contains(name));
            let nearest = declaring().map(|index| nearness(&sources[index])).max();
            for index in declaring().filter(|&index| Some(nearness(&sources[index])) == nearest) {
                let rival = toolchain.one_main && sources[index].is_main;
                if !rival && !reached.contains(&index) {
                    reached.push(index);
                }
            }
        }
    }
    reached.into_iter().map(|index| sources[index].file.clone()).collect()
}

/// The neighbours that a file needs: the sources it reaches, or those that a script names.
pub fn used_by(file: &File, neighbours: &[File], assignment: &Assignment) -> Vec<File> {
    let toolchain_of =
        |file: &File| assignment.toolchains.values().find(|toolchain| toolchain.is_for(&file.name));
    let Some(toolchain) = toolchain_of(file) else {
        let script = interpreter_line(file).map(|_| text_of(file)).unwrap_or_default();
        let is_named =
            |other: &&File| toolchain_of(other).is_some() && script.contains(&other.name);
        return neighbours.iter().filter(is_named).cloned().collect();
    };
    let files = [std::slice::from_ref(file), neighbours].concat();
    reach(&read_sources(&files, toolchain, assignment), 0, toolchain).split_off(1)
}

fn first_bytes(file: &File) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = fs::File::open(&file.path).and_then(|opened| opened.take(256).read_to_end(&mut start));
    start
}

/// What follows `#!` on a script's first line.
pub fn interpreter_line(file: &File) -> Option<String> {
    let start = first_bytes(file);
    let line = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    Some(String::from_utf8_lossy(line).into_owned())
}

/// Judged by content, since archives lose the permission to execute.
fn is_executable(file: &File) -> bool {
    let native: &[&[u8]] = match std::env::consts::OS {
        "windows" => return ["exe", "bat", "cmd"].contains(&extension(&file.name).as_str()),
        "macos" => &[b"\xcf\xfa\xed\xfe", b"#!"],
        _ => &[b"\x7fELF", b"#!"],
    };
    let is_part = ["o", "so", "dylib"].contains(&extension(&file.name).as_str())
        || ["gradlew", "mvnw"].contains(&file_name(&file.name));
    !is_part && native.iter().any(|mark| first_bytes(file).starts_with(mark))
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase)
}

fn is_test(name: &str) -> bool {
    let in_test_folder = words(folder_of(name)).any(|word| word == "test" || word == "tests");
    in_test_folder || ["Test", "Tests", "_test"].iter().any(|ending| stem(name).ends_with(ending))
}

/// Also by the names that Python's and Node's test runners look for.
pub(super) fn is_a_test_file(name: &str) -> bool {
    let file = file_name(name);
    is_test(name)
        || file.starts_with("test_")
        || file == "conftest.py"
        || file.contains(".test.")
        || file.contains(".spec.")
}

fn is_aside(name: &str) -> bool {
    is_test(name)
        || words(name).any(|word| ASIDE_WORDS.contains(&word.as_str()))
        || stem(name).starts_with("__init")
}

pub(super) fn tier(name: &str, assignment: &Assignment) -> u8 {
    let is_named = assignment
        .submission
        .files
        .iter()
        .any(|wanted| wanted.eq_ignore_ascii_case(file_name(name)));
    2 * u8::from(is_aside(name)) + u8::from(!is_named)
}

/// The order in which they are tried: by tier, then the most code, then the path.
fn rank(candidates: &mut [Candidate]) {
    let code = |candidate: &Candidate| candidate.reached.iter().map(|file| file.bytes).sum::<u64>();
    candidates.sort_by_cached_key(|candidate| {
        (candidate.tier, Reverse(code(candidate)), candidate.entry.name.clone())
    });
}
