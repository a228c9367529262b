//! One result model, worded once, and a file for each format that draws it. Formats decide nothing.

pub mod attention;
mod causes;
mod class_causes;
mod class_model;
mod class_overview;
pub mod class_page;
pub mod class_summary;
mod classroom50;
mod compose;
mod course;
mod detail;
mod dialogue;
mod github;
mod gradescope;
mod html;
mod junit;
mod markdown;
mod masking;
pub mod matrix;
mod model;
mod pointing;
mod progress;
mod quote;
mod rule_list;
pub mod standing;
pub mod term_page;
mod terminal;
mod text;
mod transcript;
mod wording;

pub use class_model::*;
pub use compose::{Subject, compose, mistakes_shown};
pub use detail::{not_a_grade, score_line};
pub use masking::for_student;
pub use model::{Given, Points, RESULT_FORMAT, Report, RuleResult};
pub use progress::since_the_last_check;
pub use rule_list::rule_list;
pub use terminal::View;
pub use text::{harmless, one_line, pad, widest};
pub use wording::{told_limit, why_unrunnable};

use crate::base::error::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, in colour on a terminal
    Terminal,
    /// One object; see schemas/result.json
    Json,
    /// JUnit XML, for GitLab and Jenkins
    Junit,
    /// GitHub-flavoured Markdown
    Markdown,
    /// One page that works offline
    Html,
    /// Annotations, and the step summary in $GITHUB_STEP_SUMMARY
    Github,
    /// Gradescope's results.json
    Gradescope,
    /// Classroom 50's result.json
    Classroom50,
}

/// `variable` looks up the environment variables in which platforms describe a run.
/// The terminal format holds colour codes, which the writer strips where they are not wanted.
pub fn render(
    report: &Report,
    format: Format,
    view: &View,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Result<String> {
    match format {
        Format::Terminal => Ok(terminal::render(report, view)),
        Format::Json => json(report),
        Format::Junit => junit::render(report),
        Format::Markdown => Ok(markdown::render(report)),
        Format::Html => html::render(report, None, &[]),
        Format::Github => Ok(github::render(report)),
        Format::Gradescope => json(&gradescope::results(report)),
        Format::Classroom50 => json(&classroom50::result(report, variable)),
    }
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).doing("write JSON")? + "\n")
}
