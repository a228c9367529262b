//! Languages as data: how to recognise, build and run a program.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::assignment::Pattern;
use crate::base::disk::names::extension;
use crate::pin::Kit;

/// The language of a file that runs as it is.
pub const EXECUTABLE: &str = "executable";
/// The language of whatever follows `--`.
pub const COMMAND: &str = "command";

/// An installed program. Commands write `{name}` for its path and `{name-home}` for its folder.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Tool {
    /// Looked for on the PATH, in this order.
    pub names: Vec<String>,
    /// Arguments that make it print its real path, then any folders that it reads.
    pub locate: Vec<String>,
    /// Its first group picks those paths out of other output.
    pub located_by: Option<Pattern>,
    /// A file that marks its home folder, and that lies at or near the folder above the program.
    pub home_holds: Option<String>,
    /// The file in its home folder that holds its version, or `JAR!MEMBER`. Without it, `--version` is asked.
    pub version_in: Option<String>,
    /// The oldest version that may grade this assignment, such as `"3.12"`.
    pub least: Option<String>,
    /// For each version, what shows that a program which failed needs it. The pattern is given the
    /// failure's output and then the source.
    pub since: IndexMap<String, Pattern>,
    /// What to tell someone who lacks it.
    pub install: String,
    /// The Debian package that the set-ups of `init` install for it.
    pub debian: String,
    /// The conda-forge package that they prefer, with the oldest version worth keeping: `nodejs>=18`.
    pub conda: String,
}

/// Libraries that every submission may use. `homeplate fetch` installs them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Libraries {
    /// Packages as `name@version`. Of several versions, a submission gets the one that its package.json asks for, or else the first.
    pub npm: Vec<String>,
    /// Packages as `name==version`.
    pub pip: Vec<String>,
    /// The URLs of jars.
    pub jars: Vec<String>,
}

/// How one language is recognised, built and run.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Toolchain {
    /// The endings of its source files, without the dot.
    pub extensions: Vec<String>,
    /// The endings of other files that belong to the program, such as headers.
    pub companions: Vec<String>,
    /// Marks its code in a file that has another ending, or none.
    pub looks_like: Option<Pattern>,
    /// Its first group is the name that the compiler demands of a source file.
    pub named_after: Option<Pattern>,
    /// Marks a file in which a program starts. Without it, any file may be one.
    pub main: Option<Pattern>,
    /// Its first group names something that a file declares, besides the file's own name.
    pub declares: Option<Pattern>,
    /// Its first group names something that a file uses.
    pub uses: Option<Pattern>,
    /// Comments, which the other patterns do not see.
    pub comment: Option<Pattern>,
    /// Files with a `main` of their own cannot be built together.
    pub one_main: bool,
    /// Ways to build. The first that works is used; each is a list of commands.
    pub build: Vec<Build>,
    /// The command that starts the program.
    pub run: Vec<String>,
    /// How its programs get their random numbers and their clock from the grader.
    pub pin: Option<Kit>,
    /// Runs the driver for function rules.
    pub driver: Vec<String>,
    /// Added to the environment of the build and the program.
    pub environment: IndexMap<String, String>,
    /// Sources in CP949 or another code page are converted, because the student's own compiler would accept them.
    pub accepts_cp949: bool,
    /// Output that shows the machine, not the student, to be at fault for a failed build.
    pub machine_fault: Option<Pattern>,
    /// A build or a run that failed for lack of a library, whose name is the first group. The result
    /// is unclear.
    pub lacks_library: Option<Pattern>,
    /// A build that failed on something which another usual compiler accepts. The result is unclear.
    pub others_accept: Option<Pattern>,
    /// Libraries that are always there. For a missing name that is close to one, the report suggests it.
    pub standard: Vec<String>,
    /// A program that prints `hello`. If it cannot run, the machine is at fault.
    pub hello: Option<String>,
    /// The line of a crash that names its cause.
    pub crash_line: Option<Pattern>,
    /// The place in the source where it crashed: the groups `file` and `line`. The first match in a
    /// file of the submission is taken.
    pub crash_place: Option<Pattern>,
    /// In a source, a class that extends another: the groups `child` and `parent`.
    pub inherits: Option<Pattern>,
    /// Output that shows that a program died for lack of memory.
    pub out_of_memory: Option<Pattern>,
}

/// One way to build a program.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Build {
    /// This way is tried only if a file of this name is in the submission.
    pub if_file: Option<String>,
    /// This way is tried only if the first way's output matches.
    pub if_output: Option<Pattern>,
    /// Folders under the user's home that the build may read, at the same place under its own.
    pub borrows: Vec<String>,
    /// The commands, each as a list of words.
    pub commands: Vec<Vec<String>>,
}

impl Toolchain {
    /// Whether the file is a source in this language, by its ending.
    pub fn is_for(&self, file: &str) -> bool {
        self.extensions.contains(&extension(file))
    }

    pub fn is_a_companion(&self, file: &str) -> bool {
        self.companions.contains(&extension(file))
    }

    pub fn without_comments(&self, text: String) -> String {
        match self.comment.as_ref().and_then(Pattern::regex) {
            Some(comment) => comment.replace_all(&text, " ").into_owned(),
            None => text,
        }
    }

    /// Whether any of its commands or settings holds `{name}` or `{name-home}`.
    pub fn mentions(&self, name: &str) -> bool {
        let forms = [format!("{{{name}}}"), format!("{{{name}-home}}")];
        let building = self.build.iter().flat_map(|way| way.commands.iter().flatten());
        let mut words =
            building.chain(&self.run).chain(&self.driver).chain(self.environment.values());
        words.any(|word| forms.iter().any(|form| word.contains(form)))
    }
}
