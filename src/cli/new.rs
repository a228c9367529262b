//! `homeplate new`: starts an assignment's folder.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::new_files::NewFiles;
use super::{Exit, output, schema};
use crate::assignment::{Assignment, MAIN_FILE, built_in_files, built_in_names};
use crate::error::Result;

const SCHEMA_FILE: &str = "assignment.schema.json";

/// Start an assignment of your own
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate new lab-8                       a small skeleton
  homeplate new my-lab --extends baseball   change a few things about a built-in
  homeplate new my-lab --copy baseball      a built-in's files, to edit freely")]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Change a built-in assignment in a few lines, and keep its later improvements
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(built_in_names()))]
    extends: Option<String>,
    /// Copy a built-in assignment's files
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(built_in_names()), conflicts_with = "extends")]
    copy: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let texts: Vec<(&str, String)> = match (&arguments.extends, &arguments.copy) {
        (Some(base), _) => {
            let rule = Assignment::load(base, None)?.start_rule().to_owned();
            vec![(
                MAIN_FILE,
                include_str!("setups/extending.toml")
                    .replace("@BASE@", base)
                    .replace("@RULE@", &rule),
            )]
        }
        (_, Some(original)) => built_in_files(original)
            .into_iter()
            .map(|(name, text)| (name, text.to_owned()))
            .collect(),
        _ => vec![(MAIN_FILE, include_str!("setups/skeleton.toml").to_owned())],
    };
    let mut files = NewFiles::default();
    for (name, text) in texts {
        files.add(name, format!("#:schema ./{SCHEMA_FILE}\n{text}"));
    }
    files.add(SCHEMA_FILE, schema::text(schema::Subject::Assignment));
    files.write(&arguments.folder)?;
    output::print(&format!(
        "\nEdit it, then try it: homeplate check PROGRAM --assignment {}\n",
        arguments.folder.display()
    ))
}
