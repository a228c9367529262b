//! What a program's source text tells about it, without running it.

use lazy_regex::regex;

use crate::assignment::model::Spec;
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, text_of};

const MOST_FILES_READ: usize = 200;

#[derive(Default)]
pub struct SourceText {
    pub language: String,
    /// Without their folders. Empty where they are not known, as for a command.
    pub names: Vec<String>,
    pub text: String,
}

impl SourceText {
    pub fn read(language: &str, files: &[File]) -> Self {
        let texts: Vec<String> = files.iter().take(MOST_FILES_READ).map(text_of).collect();
        let names = files.iter().map(|file| file_name(&file.name).to_owned()).collect();
        Self { language: language.to_owned(), names, text: texts.join("\n") }
    }

    /// Whether it may go to /tmp whatever `TMPDIR` says, as C's `tmpfile` does.
    pub fn names_the_tmp_folder(&self) -> bool {
        ["/tmp", "tmpfile", "tmpnam"].iter().any(|word| self.text.contains(word))
    }

    /// The quoted words, among which a password or a command would be.
    pub fn quoted_words(&self) -> Vec<&str> {
        let found = regex!(r#"["'](\w{1,20})["']"#).captures_iter(&self.text);
        let words = found.filter_map(|groups| Some(groups.get(1)?.as_str()));
        words.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// How many of the homework's own words stand in it.
    pub fn likeness_to(&self, spec: &Spec) -> usize {
        let text = self.text.to_lowercase();
        spec.vocabulary().iter().filter(|word| text.contains(*word)).count()
    }
}
