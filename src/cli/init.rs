//! `homeplate init`: writes the set-up for a grading platform, or a student's git hook.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indexmap::IndexSet;

use super::hook::{self, for_a_script};
use super::new_files::NewFiles;
use super::options::{DEFAULT_ASSIGNMENT, check_languages};
use super::publish::copy;
use super::scope::Sought;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::assignment::model::{Tool, Version};
use crate::authoring::Audience;
use crate::base::error::{Context, Error, Result};
use crate::base::language::Lang;
use crate::course::{self, Course};
use crate::report;

/// The minor version in Ubuntu 22.04, which is Gradescope's usual system.
const OLDEST_GLIBC: u32 = 35;

/// Write the set-up for a grading platform, or a hook that checks before each push
#[derive(Args)]
#[command(after_help = "\
Examples:
  homeplate init pre-push
  homeplate init gradescope --languages python --out autograder
  homeplate init github --repository my-course/grader --out grader")]
pub struct Arguments {
    #[arg(value_enum)]
    platform: Platform,
    #[command(flatten)]
    assignment: Sought,
    /// The languages that are accepted [default: the assignment's]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    languages: Vec<String>,
    /// Where the files go
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// For github: the repository that will hold these files
    #[arg(long, value_name = "OWNER/NAME", default_value = "your-course/grader")]
    repository: String,
    /// For github: how many machines grade a whole class
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..))]
    shards: u8,
    /// homeplate's git URL, to build it where this executable does not run
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Platform {
    Github,
    Gitlab,
    Gradescope,
    Classroom50,
    PrePush,
}

impl Platform {
    fn templates(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Github => &[
                ("action.yml", include_str!("setups/github-action.yml")),
                (
                    "class-repository/.github/workflows/grade-class.yml",
                    include_str!("setups/github-class.yml"),
                ),
                (
                    "student-repository/.github/workflows/homeplate.yml",
                    include_str!("setups/github-student.yml"),
                ),
            ],
            Self::Gitlab => &[(".gitlab-ci.yml", include_str!("setups/gitlab-ci.yml"))],
            Self::Gradescope => &[
                ("setup.sh", include_str!("setups/gradescope-setup.sh")),
                ("run_autograder", include_str!("setups/gradescope-run.sh")),
            ],
            Self::Classroom50 => &[("autograder.py", include_str!("setups/classroom50.py"))],
            Self::PrePush => &[],
        }
    }

    /// The folders that hold a grader, and who can read each.
    fn bundles(self) -> &'static [(&'static str, Audience)] {
        match self {
            Self::Github => &[("", Audience::Student), ("class-repository/", Audience::Platform)],
            Self::Gradescope => &[("", Audience::Platform)],
            _ => &[("", Audience::Student)],
        }
    }

    fn next_steps(self) -> &'static str {
        match self {
            Self::Github => {
                "Move class-repository/ out, and push it to a private repository of its own: it holds the hidden rules, and is where submissions go.\nPush the rest to @REPOSITORY@, and let the organisation use its actions (Settings, Actions, Access). Every student's runner downloads that.\nCopy student-repository/.github into the students' template repository."
            }
            Self::Gitlab => {
                "Push these files to a project that students can read but not change (the Reporter role), or GitLab starts no pipeline.\nIn each student project, set the CI/CD configuration file to .gitlab-ci.yml@GROUP/PROJECT,\nand give the group a masked variable HOMEPLATE_GRADER_URL that clones that project."
            }
            Self::Gradescope => {
                "Zip these files, with no folder around them, and upload the zip as the assignment's autograder.\nGradescope cannot hold a grade back: before you publish, look at each submission with a test named `needs a person`."
            }
            Self::Classroom50 => {
                "Put these files in CLASSROOM/autograders/ASSIGNMENT/ of your classroom50 repository.\nClassroom 50 cannot hold a grade back: 0/0 there means that a person must look."
            }
            Self::PrePush => "",
        }
    }
}

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    if arguments.platform == Platform::PrePush {
        return hook::install(&arguments.out, &arguments.assignment, &arguments.languages, lang);
    }
    // A platform's set-up never looks for a file.
    let name = arguments.assignment.assignment.as_deref().unwrap_or(DEFAULT_ASSIGNMENT);
    let course = Course::named(name).map(|file| Course::load(&file)).transpose()?;
    if course.is_some() && !matches!(arguments.platform, Platform::Github | Platform::Gitlab) {
        return Err(Error::usage(
            "this platform has an autograder for each homework, so name one assignment, and not the course",
        ));
    }
    let names: Result<Vec<&str>> = match &course {
        Some(course) => {
            course.exercises().map(|(_, it)| Ok(&*it.map_err(Error::clone)?.assignment)).collect()
        }
        None => Ok(vec![name]),
    };
    let assignments: Vec<Assignment> =
        names?.into_iter().map(|name| Assignment::load(name, None)).collect::<Result<_>>()?;
    assignments.iter().try_for_each(|it| check_languages(&arguments.languages, it))?;
    let is_built_in = course.is_none() && assignments.iter().all(|it| it.is_built_in);
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
    if arguments.repository.split('/').count() != 2 || !arguments.repository.chars().all(is_plain) {
        return Err(Error::usage("--repository: write it as OWNER/NAME"));
    }
    let languages: IndexSet<String> =
        assignments.iter().flat_map(|it| accepted_languages(arguments, it)).collect();
    let languages = Vec::from_iter(languages);
    let needed = assignments
        .iter()
        .flat_map(|it| languages.iter().flat_map(|language| it.tools_of(language)));
    let tools: IndexSet<String> = needed.filter_map(|(_, tool)| way_to_install(tool)).collect();
    let shards: Vec<String> = (1..=arguments.shards).map(|index| index.to_string()).collect();
    let blanks = [
        (
            "@ASSIGNMENT@",
            if is_built_in { name.to_owned() } else { "\"$bundle/assignment\"".to_owned() },
        ),
        ("@LANGUAGES@", for_a_script(&languages.join(","))),
        ("@TOOLS@", for_a_script(&Vec::from_iter(tools).join(" "))),
        ("@GIT@", for_a_script(arguments.git.as_deref().unwrap_or_default())),
        ("@NOT_A_GRADE@", report::not_a_grade(lang).to_owned()),
        ("@LANG@", lang.pick("en", "ko").to_owned()),
        ("@REPOSITORY@", arguments.repository.clone()),
        ("@SHARD_LIST@", shards.join(", ")),
        ("@SHARDS@", arguments.shards.to_string()),
    ];
    let filled = |template: &str| {
        blanks.iter().fold(template.to_owned(), |text, (blank, value)| text.replace(blank, value))
    };
    let mut files = NewFiles::default();
    let shared = [
        ("install.sh", include_str!("setups/install.sh")),
        ("homeplate.sh", include_str!("setups/homeplate.sh")),
    ];
    for (name, template) in arguments.platform.templates() {
        let is_the_terms = course.is_some() && name.ends_with("grade-class.yml");
        files.add(
            name,
            filled(if is_the_terms { include_str!("setups/github-term.yml") } else { template }),
        );
    }
    let executable = own_executable(arguments.git.is_some())?;
    let mut remarks = String::new();
    for (folder, audience) in arguments.platform.bundles() {
        shared.iter().for_each(|(name, text)| files.add(&format!("{folder}{name}"), filled(text)));
        executable
            .iter()
            .for_each(|bytes| files.add(&format!("{folder}bin/homeplate"), &bytes[..]));
        let copied = match &course {
            Some(course) => course::copy_of(course, *audience, &|it| copy(*audience, it))?,
            None if is_built_in => Vec::new(),
            None => copy(*audience, &assignments[0])?,
        };
        for (name, contents) in copied {
            files.add(&format!("{folder}assignment/{name}"), contents);
        }
        if *audience == Audience::Student
            && assignments.iter().flat_map(|it| it.rules.values()).any(|rule| rule.hidden)
        {
            remarks += "Students can read what their runners get, so hidden rules are left out of it. Take final grades from `homeplate grade`.\n";
        }
    }
    if let Some(minor) =
        executable.as_deref().and_then(newest_glibc).filter(|minor| *minor > OLDEST_GLIBC)
    {
        remarks += &format!(
            "warning: this executable needs glibc 2.{minor}, and will not start on Ubuntu 22.04. Put the static Linux build in place of bin/homeplate.\n"
        );
    }
    files.write(&arguments.out)?;
    output::print(&format!(
        "\nAccepted languages: {}\n{}\n{remarks}",
        languages.join(", "),
        filled(arguments.platform.next_steps())
    ))
}

/// As install.sh reads it.
fn way_to_install(tool: &Tool) -> Option<String> {
    let (conda, worth_keeping) = tool.conda.split_once(">=").unwrap_or((&tool.conda, ""));
    let wanted = [worth_keeping, tool.least.as_deref().unwrap_or_default()];
    let oldest = wanted.into_iter().max_by_key(|version| Version::parse(version))?;
    Some(format!("{}:{oldest}:{conda}:{}", tool.names.first()?, tool.debian))
}

/// Where there are function rules, another language would be a way round them.
fn accepted_languages(arguments: &Arguments, assignment: &Assignment) -> Vec<String> {
    let able = assignment
        .toolchains
        .iter()
        .filter(|(_, toolchain)| assignment.functions.is_empty() || !toolchain.driver.is_empty());
    let named = [&arguments.languages, &assignment.submission.languages]
        .into_iter()
        .find(|list| !list.is_empty());
    named.cloned().unwrap_or_else(|| able.map(|(language, _)| language.clone()).collect())
}

/// `None` where it has to be built on the platform.
fn own_executable(can_be_built: bool) -> Result<Option<Vec<u8>>> {
    match cfg!(target_os = "linux") {
        true => {
            std::env::current_exe().and_then(std::fs::read).map(Some).doing("read this executable")
        }
        false if can_be_built => Ok(None),
        false => Err(Error::usage(
            "the platform runs Linux, where this executable does not; give homeplate's git URL with --git, so that it is built there",
        )),
    }
}

/// The minor version of the newest glibc whose symbols an executable names.
fn newest_glibc(executable: &[u8]) -> Option<u32> {
    lazy_regex::bytes_regex!(r"\x00GLIBC_2\.([0-9]+)")
        .captures_iter(executable)
        .filter_map(|groups| str::from_utf8(&groups[1]).ok()?.parse().ok())
        .max()
}
