//! Each platform's way of saying which files are whose.

use std::collections::{BTreeMap, HashMap, HashSet};

use regex::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::archive::Archive;
use super::content::{Content, Contents, Entry, Items};
use super::{brightspace, canvas};
use crate::base::disk::encoding::composed;
use crate::base::error::{Context, Error, Result};
use crate::class::sheets::roster::PARTICIPANT;
use crate::report::{HandIn, Layout, LeftOut, Person, one_line};

const GRADESCOPE_METADATA: &str = "submission_metadata.yml";
const CLASSROOM_SCORES: &str = "scores.csv";

/// The folder that holds the class.
pub struct Top<'a> {
    pub name: String,
    pub items: Items,
    pub archive: Option<&'a Archive>,
}

impl Top<'_> {
    /// The platform whose layout all of it fits.
    pub fn recognise(&self) -> Result<Option<Layout>> {
        let signs = [
            (Layout::Gradescope, self.items.contains_key(GRADESCOPE_METADATA)),
            (Layout::Moodle, true),
            (Layout::Brightspace, true),
            (Layout::Canvas, canvas::could_have_written(&self.name, &self.items)),
            (Layout::Classroom50, self.is_named_as_clones()),
        ];
        for (layout, _) in signs.into_iter().filter(|(_, shows)| *shows) {
            let reading = self.read(layout)?;
            if reading.misfits.is_empty() && !reading.entries.is_empty() {
                return Ok(Some(layout));
            }
        }
        Ok(None)
    }

    pub fn read(&self, layout: Layout) -> Result<Contents> {
        let whole = |(name, content): (&String, &Content)| {
            Entry::whole(HandIn { id: name.clone(), ..HandIn::default() }, content.clone())
        };
        match layout {
            Layout::Plain => Ok(Contents {
                entries: self.items.iter().map(whole).collect(),
                ..Contents::default()
            }),
            Layout::Canvas => Ok(canvas::read(&self.items)),
            Layout::Brightspace => brightspace::read(&self.items),
            Layout::Moodle => self.moodle(),
            Layout::Gradescope => self.gradescope(),
            Layout::Classroom50 => self.clones(),
        }
    }

    fn text_of(&self, name: &str) -> Result<Option<String>> {
        let file = self.items.get(name).filter(|content| !content.is_folder());
        Ok(file.map(|file| file.text(self.archive)).transpose()?.flatten())
    }

    /// The students without a group share a folder that has no number.
    fn moodle(&self) -> Result<Contents> {
        let form = r"^(?<name>.+?)(?:_(?<number>[0-9]+))?_assignsubmission_[a-z]+_?(?<file>.*)$";
        let form = Regex::new(form).doing("compile a pattern")?;
        let (mut entries, mut misfits) = (BTreeMap::new(), Vec::new());
        for (item, content) in &self.items {
            let Some(groups) = form.captures(item) else {
                misfits.push(item.clone());
                continue;
            };
            let (name, number) =
                (&groups["name"], groups.name("number").map(|digits| digits.as_str()));
            let hand_in = HandIn {
                id: number.unwrap_or(name).to_owned(),
                signed: Some(name.to_owned()),
                aliases: Vec::from_iter(number.map(|number| format!("{PARTICIPANT}{number}"))),
                upload: number.map(|number| {
                    format!(
                        "{}_{number}_assignsubmission_file_/feedback.html",
                        name.replace(['_', '\\'], " ")
                    )
                }),
                ..HandIn::default()
            };
            let entry = entries.entry((number.map(String::from), name.to_owned()));
            entry.or_insert(Entry::of(hand_in)).add(&groups["file"], content.clone());
        }
        Ok(Contents { entries: entries.into_values().collect(), misfits, others: Vec::new() })
    }

    fn gradescope(&self) -> Result<Contents> {
        let metadata = self.text_of(GRADESCOPE_METADATA)?.ok_or_else(|| {
            Error::usage(format!("a Gradescope export needs its {GRADESCOPE_METADATA}, as text"))
        })?;
        let documents = YamlLoader::load_from_str(&metadata).map_err(|error| {
            Error::usage(format!("{GRADESCOPE_METADATA} is not valid YAML: {error}"))
        })?;
        let all = documents.first().unwrap_or(&Yaml::Null);
        let text = |value: &Yaml| match value {
            Yaml::String(text) | Yaml::Real(text) if !text.is_empty() => {
                Some(one_line(&composed(text)))
            }
            Yaml::Integer(number) => Some(number.to_string()),
            _ => None,
        };
        let person = |submitter: &Yaml| {
            let (name, mut ids) = (
                text(&submitter[":name"]),
                [":sid", ":email"].iter().filter_map(|key| text(&submitter[*key])),
            );
            Some(Person { id: ids.next().or(name.clone())?, name, aliases: ids.collect() })
        };
        let mut reading = Contents::default();
        for (folder, content) in self.items.iter().filter(|(name, _)| *name != GRADESCOPE_METADATA)
        {
            if !content.is_folder() {
                reading.others.push(LeftOut::new(
                    folder,
                    "it is no submission's folder",
                    !folder.starts_with("submission_metadata"),
                ));
                continue;
            }
            let about = &all[folder.as_str()];
            let submitters: Vec<Person> =
                about[":submitters"].as_vec().into_iter().flatten().filter_map(person).collect();
            let mut ids =
                submitters.iter().flat_map(Person::ids).chain([folder.as_str()]).map(String::from);
            let names: Vec<&str> =
                submitters.iter().filter_map(|one| one.name.as_deref()).collect();
            let hand_in = HandIn {
                id: ids.next().unwrap_or_default(),
                aliases: ids.collect(),
                signed: (!names.is_empty()).then(|| names.join(", ")),
                handed_in: text(&about[":created_at"]),
                ..HandIn::default()
            };
            reading.entries.push(Entry::whole(HandIn { submitters, ..hand_in }, content.clone()));
        }
        let listed = all.as_hash().into_iter().flat_map(|all| all.keys()).filter_map(Yaml::as_str);
        let lacking = listed.filter(|folder| !self.items.contains_key(*folder));
        reading.others.extend(lacking.map(|folder| {
            LeftOut::new(folder, "the metadata lists it, but its folder is missing", true)
        }));
        Ok(reading)
    }

    fn slug(&self) -> Option<&str> {
        self.name
            .split_once("_submissions_")
            .map(|(slug, _)| slug)
            .or(self.name.strip_suffix("-submissions"))
    }

    /// Without the platform's own folder name or scores, only clones with a long common start count.
    pub fn is_named_as_clones(&self) -> bool {
        let are_clones = || self.items.len() > 1 && self.items.values().all(Content::is_a_clone);
        self.slug().is_some()
            || self.items.contains_key(CLASSROOM_SCORES)
            || (are_clones()
                && self.common_start().is_some_and(|start| start.matches('-').count() > 1))
    }

    fn folders(&self) -> impl Iterator<Item = &String> {
        self.items.iter().filter(|(_, content)| content.is_folder()).map(|(name, _)| name)
    }

    fn common_start(&self) -> Option<&str> {
        let is_shared = |start: &&str| self.folders().all(|name| name.starts_with(start));
        let start = starts_of(self.folders().next()?).filter(is_shared).last()?;
        Some(start.strip_suffix("group-").unwrap_or(start))
    }

    /// Logins may hold hyphens, so the start that names the assignment has to be found first.
    fn clone_prefix(&self) -> Result<Option<String>> {
        let by_name = self.slug().map(|slug| format!("{slug}-"));
        if let Some(prefix) =
            by_name.filter(|prefix| self.folders().any(|name| name.starts_with(prefix)))
        {
            return Ok(Some(prefix));
        }
        let scores = self.text_of(CLASSROOM_SCORES)?.unwrap_or_default().to_lowercase();
        let logins: HashSet<&str> =
            scores.lines().filter_map(|line| line.split(',').next()).collect();
        let mut votes: HashMap<&str, usize> = HashMap::new();
        for name in self.folders() {
            let leave_a_login = starts_of(name)
                .filter(|start| logins.contains(name[start.len()..].to_lowercase().as_str()));
            leave_a_login.for_each(|start| *votes.entry(start).or_default() += 1);
        }
        let voted =
            votes.into_iter().max_by_key(|(start, votes)| (*votes, std::cmp::Reverse(*start)));
        Ok(voted.map(|(start, _)| start).or(self.common_start()).map(String::from))
    }

    fn clones(&self) -> Result<Contents> {
        let (prefix, mut reading) = (self.clone_prefix()?, Contents::default());
        for (name, content) in &self.items {
            let login = prefix.as_ref().and_then(|prefix| name.strip_prefix(prefix));
            match login.filter(|login| content.is_folder() && !login.is_empty()) {
                Some(login) => {
                    let hand_in = HandIn {
                        id: login.to_owned(),
                        aliases: vec![name.clone()],
                        ..HandIn::default()
                    };
                    reading.entries.push(Entry::whole(hand_in, content.clone()));
                }
                None if name == CLASSROOM_SCORES => reading.others.push(LeftOut::new(
                    name,
                    "it holds the platform's own scores",
                    false,
                )),
                None => reading.misfits.push(name.clone()),
            }
        }
        Ok(reading)
    }
}

/// Each start of a name that ends in a hyphen, the shortest first.
fn starts_of(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('-').map(|(at, _)| &name[..=at])
}
