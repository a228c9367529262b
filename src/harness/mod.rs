//! Runs a test's lines in place of a submission's main program. A *driver* in the submission's own
//! language makes its definitions visible, runs the lines, and writes each value to a file. It is
//! never told what is wanted.

mod cases;
mod compiled;
mod definitions;
mod javascript;
mod jvm;
mod lines;
mod native;
mod results;
mod scaffold;
mod scripted;

pub use definitions::Definitions;
pub use lines::{called_in, names_in_code};
pub use results::{CASE_FILE, Evaluation, RESULTS_FILE, Results, Seen, Uncompiled};

use self::cases::Cases;
use self::lines::Language;
use crate::base::error::Result;
use crate::submission::{Around, Builder, Codebase, Prepared, Runnable, Unrunnable};

pub struct Harness {
    pub runnable: Runnable,
    pub definitions: Definitions,
    cases: Cases,
}

impl Harness {
    /// Built once for all `codes`, which are tests' lines without their answers.
    pub fn build(
        builder: &Builder,
        codebase: &Codebase,
        codes: &[String],
    ) -> Result<std::result::Result<Self, Unrunnable>> {
        let Some(language) = Language::named(&codebase.language) else {
            let accepted = Language::NAMES.map(|(name, _)| name.to_owned()).into();
            return Ok(Err(Unrunnable::LanguageRefused {
                language: codebase.language.clone(),
                accepted,
            }));
        };
        let definitions = Definitions::of(codebase);
        let built = match language {
            Language::Python | Language::JavaScript => {
                scripted::build(builder, codebase, &definitions, language, codes)?
            }
            _ => compiled::build(builder, codebase, &definitions, language, codes)?,
        };
        Ok(built.map(|(runnable, cases)| Self { runnable, definitions, cases }))
    }

    /// The same program with a table of its lines, where its toolchain can build that.
    pub fn with_symbols(&self, builder: &Builder, codebase: &Codebase) -> Result<Option<Prepared>> {
        let Cases::Compiled { sources, .. } = &self.cases else { return Ok(None) };
        let build = |around: &Around| {
            builder.around(around, |builder, candidate| builder.with_symbols(candidate))
        };
        Ok(sources.around(codebase, build)?.0)
    }

    /// What the driver is to find in its `CASE_FILE`.
    pub fn case(&self, code: &str) -> std::result::Result<String, Uncompiled> {
        match &self.cases {
            Cases::Scripted { language, skipped } => {
                scripted::case(&self.definitions, *language, skipped, code)
            }
            Cases::Compiled { numbers, .. } => numbers
                .get(code)
                .cloned()
                .unwrap_or(Err(Uncompiled::default()))
                .map(|it| it.to_string()),
        }
    }
}
