//! One file for each format that draws a `Report`. None decides anything.

mod classroom50;
mod github;
mod gradescope;
pub mod html;
mod junit;
mod markdown;
pub mod terminal;

use self::terminal::View;
use super::model::Report;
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
