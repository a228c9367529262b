//! What a submission defines, and which of its files some lines need.

use indexmap::IndexSet;

use crate::base::disk::names::text_of;
use crate::submission::Codebase;
use crate::syntax::{Definition, definitions};

const MOST_FILES: usize = 300;

/// The likeliest file first.
#[derive(Default)]
pub struct Definitions(pub(super) Vec<SourceFile>);

pub(super) struct SourceFile {
    pub name: String,
    pub text: String,
    pub definitions: Vec<Definition>,
}

impl Definitions {
    pub(super) fn of(codebase: &Codebase) -> Self {
        let source = |file: &crate::base::disk::listing::File| {
            let language = if file.name.ends_with(".java") { "java" } else { &codebase.language };
            let text = text_of(file);
            SourceFile { name: file.name.clone(), definitions: definitions(language, &text), text }
        };
        Self(codebase.files.iter().take(MOST_FILES).map(source).collect())
    }

    /// The first file that defines each name. At least one, if there is any.
    pub(super) fn needed_for(
        &self,
        names: &IndexSet<String>,
        is_offered: fn(&Definition) -> bool,
    ) -> Vec<&SourceFile> {
        let home = |name: &String| {
            self.0.iter().position(|it| {
                it.definitions.iter().any(|one| one.name == *name && is_offered(one))
            })
        };
        let mut homes: Vec<usize> =
            names.iter().filter_map(home).collect::<IndexSet<_>>().into_iter().collect();
        homes.sort_unstable();
        homes.extend(homes.is_empty().then_some(0));
        homes.into_iter().filter_map(|at| self.0.get(at)).collect()
    }

    fn all(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.0.iter().flat_map(|it| it.definitions.iter().map(|one| (it.name.as_str(), one)))
    }

    /// Its file and line, unless that file defines the name more than once.
    pub fn place_of(&self, name: &str) -> Option<(String, u32)> {
        let mut all = self.all().filter(|(_, it)| it.name == name);
        let (file, first) = all.next()?;
        let is_alone = all.all(|(other, it)| other != file || it.owner.as_deref() == Some(name));
        is_alone.then(|| (file.to_owned(), first.line))
    }

    /// For a name that nothing defines, one that may have been meant for it.
    pub fn near_miss(&self, name: &str, is_spoken_for: &dyn Fn(&str) -> bool) -> Option<String> {
        let free = self.all().map(|(_, it)| it.name.as_str()).filter(|other| !is_spoken_for(other));
        let is_missing = self.all().all(|(_, it)| it.name != name);
        crate::base::near_miss::among(free, name).filter(|_| is_missing).map(String::from)
    }
}
