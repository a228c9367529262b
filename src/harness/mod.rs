//! Runs a test's lines in place of a submission's main program. A *driver* in the submission's own
//! language makes its definitions visible, runs the lines, and writes each value to a file. It is
//! never told what is wanted.

mod cases;
mod compiled;
mod javascript;
mod jvm;
mod lines;
mod native;
mod outline;
mod results;
mod scripted;
mod sources;

pub use lines::{called_in, names_in_code};
pub use outline::Outline;
pub use results::{CASE_FILE, Outcome, RESULTS_FILE, Refusal, Results, Seen};

use self::cases::Cases;
use self::lines::Language;
use crate::base::error::Result;
use crate::submission::{Around, Builder, Library, Prepared, Runnable, Unrunnable};

pub struct Harness {
    pub runnable: Runnable,
    pub outline: Outline,
    cases: Cases,
}

impl Harness {
    /// Built once for all `codes`, which are tests' lines without their answers.
    pub fn build(
        builder: &Builder,
        library: &Library,
        codes: &[String],
    ) -> Result<std::result::Result<Self, Unrunnable>> {
        let Some(language) = Language::named(&library.language) else {
            let accepted = Language::NAMES.map(|(name, _)| name.to_owned()).into();
            return Ok(Err(Unrunnable::LanguageRefused {
                language: library.language.clone(),
                accepted,
            }));
        };
        let outline = Outline::of(library);
        let built = match language {
            Language::Python | Language::JavaScript => {
                scripted::build(builder, library, &outline, language, codes)?
            }
            _ => compiled::build(builder, library, &outline, language, codes)?,
        };
        Ok(built.map(|(runnable, cases)| Self { runnable, outline, cases }))
    }

    /// The same program with a table of its lines, where its toolchain can build that.
    pub fn with_symbols(&self, builder: &Builder, library: &Library) -> Result<Option<Prepared>> {
        let Cases::Compiled { sources, .. } = &self.cases else { return Ok(None) };
        let build = |around: &Around| {
            builder.around(around, |builder, candidate| builder.with_symbols(candidate))
        };
        Ok(sources.around(library, build)?.0)
    }

    /// What the driver is to find in its `CASE_FILE`.
    pub fn case(&self, code: &str) -> std::result::Result<String, Refusal> {
        match &self.cases {
            Cases::Scripted { language, skipped } => {
                scripted::case(&self.outline, *language, skipped, code)
            }
            Cases::Compiled { numbers, .. } => numbers
                .get(code)
                .cloned()
                .unwrap_or(Err(Refusal::default()))
                .map(|it| it.to_string()),
        }
    }
}
