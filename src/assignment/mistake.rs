//! Collects an author's mistakes, and shows them all at once, each at its line.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use indexmap::IndexSet;

use crate::base::error::Error;

const MOST_SHOWN: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TomlPlace {
    pub file: usize,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub struct Source {
    pub label: String,
    pub text: Arc<str>,
    /// `None` for a file that is built in.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct Mistakes {
    sources: Vec<Source>,
    found: IndexSet<(TomlPlace, String)>,
    /// Names whose definitions have a mistake, and so are not there for later checks.
    pub faulty: IndexSet<String>,
}

impl Mistakes {
    pub fn add_source(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    pub fn source(&self, file: usize) -> &Source {
        &self.sources[file]
    }

    /// The folder of the file in which something is written.
    pub fn folder_of(&self, place: &TomlPlace) -> PathBuf {
        self.sources[place.file].path.clone().unwrap_or_default().with_file_name("")
    }

    pub fn text(&self, file: usize) -> Arc<str> {
        self.sources[file].text.clone()
    }

    pub fn add(&mut self, place: TomlPlace, problem: impl Into<String>) {
        self.found.insert((place, problem.into()));
    }

    /// Reports a name that means nothing, with the nearest one that does.
    pub fn unknown<'a>(
        &mut self,
        place: TomlPlace,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) {
        if kind != "key" && self.faulty.contains(name) {
            return;
        }
        let known: Vec<&str> = known.collect();
        let likeness =
            |other: &&str| (strsim::normalized_damerau_levenshtein(name, other) * 100.0) as u32;
        let help = match known.iter().copied().max_by_key(likeness) {
            Some(nearest) if likeness(&nearest) >= 60 => format!("; did you mean `{nearest}`?"),
            Some(_) if known.len() <= 24 => format!("; there are: {}", known.join(", ")),
            _ => String::new(),
        };
        self.add(place, format!("unknown {kind} `{name}`{help}"));
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn into_error(mut self) -> Error {
        self.found.sort_by_key(|(place, _)| (place.file, place.span.start));
        let shown = self.found.iter().take(MOST_SHOWN).map(|(place, problem)| {
            let source = &self.sources[place.file];
            let start = source.text.floor_char_boundary(place.span.start);
            let line_end =
                source.text[start..].find('\n').map_or(source.text.len(), |end| start + end);
            let span = start..source.text.ceil_char_boundary(place.span.end.clamp(start, line_end));
            let snippet = Snippet::source(&*source.text)
                .path(&source.label)
                .annotation(AnnotationKind::Primary.span(span));
            Renderer::plain().render(&[Level::ERROR.primary_title(problem).element(snippet)])
                + "\n\n"
        });
        let count = self.found.len();
        let total = format!("{count} {} in all", if count == 1 { "mistake" } else { "mistakes" });
        Error::Assignment(shown.chain([total]).collect())
    }
}
