//! `homeplate new`: starts an assignment's folder.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::new_files::NewFiles;
use super::{Exit, output, schema};
use crate::assignment::{Assignment, LARGEST_FILE, MAIN_FILE, built_in_files, built_in_names};
use crate::authoring::import;
use crate::base::disk::encoding::readable_name;
use crate::base::error::{Error, Result};
use crate::report::one_line;

const SCHEMA_FILE: &str = "assignment.schema.json";

/// Start an assignment of your own
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate new lab-8                       a short assignment, with a solution
  homeplate new lab-8 --from tests          from .in and .out files, or an autograding.json
  homeplate new intro --course              a course.toml, with one homework
  homeplate new my-lab --extends baseball   change a few things about a built-in
  homeplate new my-lab --copy baseball      a built-in's files, to edit freely")]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start a course, with one homework
    #[arg(long, conflicts_with_all = ["extends", "copy", "from"])]
    course: bool,
    /// Change a built-in assignment in a few lines, and keep its later improvements
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(built_in_names()))]
    extends: Option<String>,
    /// Copy a built-in assignment's files
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(built_in_names()), conflicts_with = "extends")]
    copy: Option<String>,
    /// Take the tests from a folder of .in and .out (or .ans) files, a Kattis problem, or a Classroom repository or its autograding.json
    #[arg(long, value_name = "PATH", conflicts_with_all = ["extends", "copy"])]
    from: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    if arguments.course {
        return new_course(&arguments.folder);
    }
    let mut files = NewFiles::default();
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
        _ if let Some(path) = &arguments.from => {
            let (text, imported) =
                import(path, &readable_name(arguments.folder.file_name().unwrap_or_default()))?;
            imported
                .left_out
                .iter()
                .for_each(|reason| output::tell(&format!("left out {}", one_line(reason))));
            if text.len() as u64 >= LARGEST_FILE {
                return Err(Error::usage(
                    "these tests come to more than 1 MB, which is the limit for a TOML file; leave out the largest",
                ));
            }
            imported.files.into_iter().for_each(|(name, text)| files.add(&name, text));
            vec![(MAIN_FILE, text)]
        }
        _ => {
            files.add("solution/hello.py", include_str!("setups/hello.py"));
            vec![(MAIN_FILE, include_str!("setups/skeleton.toml").to_owned())]
        }
    };
    for (name, text) in texts {
        files.add(name, format!("#:schema ./{SCHEMA_FILE}\n{text}"));
    }
    files.add(SCHEMA_FILE, schema::text(schema::FileFormat::Assignment));
    files.write(&arguments.folder)?;
    output::print(&format!(
        "\nEdit it, then try it: homeplate check PROGRAM --assignment {}\n",
        arguments.folder.display()
    ))
}

fn new_course(folder: &std::path::Path) -> Result<Exit> {
    let mut files = NewFiles::default();
    files.add(crate::course::COURSE_FILE, include_str!("setups/course.toml"));
    files.add("course.schema.json", schema::text(schema::FileFormat::Course));
    files.add(
        &format!("hw1/{MAIN_FILE}"),
        format!("#:schema ../{SCHEMA_FILE}\n{}", include_str!("setups/skeleton.toml")),
    );
    files.add("hw1/solution/hello.py", include_str!("setups/hello.py"));
    files.add(SCHEMA_FILE, schema::text(schema::FileFormat::Assignment));
    files.write(folder)?;
    output::print(&format!("\nEdit it, then try it: homeplate verify {}\n", folder.display()))
}
