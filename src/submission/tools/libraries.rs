//! The libraries that an assignment supplies: fetched once outside the sandbox, and lent to each
//! program. Nothing that a submission names is ever installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::assignment::{Assignment, JUNIT};
use crate::base::disk::encoding::readable;
use crate::base::disk::names::{file_name, folder_of, text_of};
use crate::base::disk::{self, Fingerprint, seal};
use crate::base::error::{Context, Error, Result};
use crate::submission::build::placeholders::LIST_SEPARATOR;
use crate::submission::{Runnable, Tools};

const JAR: &str = "library.jar";
/// What Debian's package `junit5` puts into /usr/share/java, which serves in place of a download.
const SYSTEMS_JUNIT: [&str; 9] = [
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
    "apiguardian-api",
    "univocity-parsers",
];

#[derive(Clone, Copy, PartialEq)]
enum Registry {
    Npm,
    Pip,
    Jar,
}

pub struct Library<'a> {
    registry: Registry,
    /// As the assignment writes them. Python's are one library, or each would bring its own
    /// version of another.
    pub names: &'a [String],
    folder: PathBuf,
    /// What runs the programs that use it.
    runtime: PathBuf,
    /// Jars of the toolchain's that go with it.
    beside: Vec<PathBuf>,
}

/// Those that the language's programs can use on this machine.
pub fn libraries_for<'a>(
    assignment: &'a Assignment,
    tools: &Tools,
    language: &str,
) -> Vec<Library<'a>> {
    let mut libraries = Vec::new();
    for (name, tool) in assignment.tools_of(language) {
        let (registry, listed) = match name.as_str() {
            "node" => (Registry::Npm, &assignment.libraries.npm),
            "python" => (Registry::Pip, &assignment.libraries.pip),
            "javac" => (Registry::Jar, &assignment.libraries.jars),
            _ => continue,
        };
        let Some((found, cache)) = tools.find(tool, language).zip(disk::cache_place()) else {
            continue;
        };
        // A wheel may be built for one release of Python.
        let release = format!("{:?}", (registry == Registry::Pip).then(|| found.version.release()));
        let together = if registry == Registry::Pip { listed.len().max(1) } else { 1 };
        libraries.extend(listed.chunks(together).map(|names| {
            let key = Fingerprint::default().add(names.join("\n")).add(&release).hex();
            let folder = cache.join("libraries").join(key);
            let kotlin = assignment
                .tools_of(language)
                .filter(|(name, _)| *name == "kotlinc" && names == [JUNIT]);
            let beside =
                kotlin.filter_map(|(_, tool)| tools.find(tool, language)).flat_map(|kotlin| {
                    ["kotlin-test.jar", "kotlin-test-junit5.jar"]
                        .map(|jar| kotlin.home.join("lib").join(jar))
                });
            Library {
                registry,
                names,
                folder,
                runtime: found.program.clone(),
                beside: beside.filter(|jar| jar.is_file()).collect(),
            }
        }));
    }
    libraries
}

impl Library<'_> {
    pub fn is_fetched(&self) -> bool {
        seal::is_intact(&self.folder) || self.in_the_system().is_some()
    }

    fn in_the_system(&self) -> Option<Vec<PathBuf>> {
        let jars = SYSTEMS_JUNIT.map(|name| PathBuf::from(format!("/usr/share/java/{name}.jar")));
        (self.names == [JUNIT] && jars.iter().all(|jar| jar.is_file())).then(|| jars.to_vec())
    }

    pub fn jars(&self) -> Vec<PathBuf> {
        let fetched = (self.registry == Registry::Jar && seal::is_intact(&self.folder))
            .then(|| vec![self.folder.join(JAR)]);
        fetched
            .or_else(|| self.in_the_system())
            .map_or_else(Vec::new, |jars| [jars, self.beside.clone()].concat())
    }

    pub fn fetch(&self) -> Result<()> {
        let shelf = self.folder.with_file_name("");
        fs::create_dir_all(&shelf).writing(&shelf)?;
        let temporary = tempfile::tempdir_in(&shelf).writing(&shelf)?;
        let draft = temporary.path().join("library");
        fs::create_dir(&draft).writing(&draft)?;
        let names = self.names.join(", ");
        let on_the_path =
            |name: &str| which::which(name).doing(&format!("find {name}, which fetches {names}"));
        let (program, options) = match self.registry {
            Registry::Npm => {
                (on_the_path("npm")?, "install --ignore-scripts --no-audit --no-fund --prefix .")
            }
            Registry::Pip => (self.runtime.clone(), "-m pip install --no-input --target ."),
            Registry::Jar => (
                on_the_path("curl")?,
                "--fail --silent --show-error --location --output library.jar",
            ),
        };
        let mut command = Command::new(&program);
        command.args(options.split(' ')).args(self.names).current_dir(&draft).stdin(Stdio::null());
        let output = command.output().doing(&format!("start {}", program.display()))?;
        let fetching = format!("fetch {names}");
        if !output.status.success() {
            return Err(Error::machine(format!(
                "could not {fetching}:\n{}",
                readable(&output.stderr)
            )));
        }
        if self.registry == Registry::Jar {
            let file = fs::File::open(draft.join(JAR)).doing(&fetching)?;
            zip::ZipArchive::new(file).doing(&format!("{fetching}, which is no jar"))?;
        }
        seal::install(&draft, &self.folder, false).writing(&self.folder)
    }

    fn npm_name_and_major(&self) -> Option<(&str, &str)> {
        let (name, version) =
            self.names[0].rsplit_once('@').filter(|_| self.registry == Registry::Npm)?;
        Some((name, major(version)?))
    }
}

/// Lets the program import those that have been fetched. Jars go on the classpath instead.
pub fn lend(libraries: &[Library], runnable: &mut Runnable) {
    let manifest = manifest_of(runnable).unwrap_or_default();
    let is_asked_for = |library: &&Library| {
        library.npm_name_and_major().is_some_and(|(name, version)| {
            let asked =
                ["dependencies", "devDependencies"].map(|list| manifest[list][name].as_str());
            asked.into_iter().flatten().any(|range| major(range) == Some(version))
        })
    };
    let ordered = libraries.iter().filter(is_asked_for).chain(libraries);
    for library in ordered.filter(|library| library.is_fetched()) {
        if library.folder.exists() {
            runnable.allow(&library.folder);
        }
        if let Some((name, _)) = library.npm_name_and_major() {
            // Node looks in every folder above the program, so the submission's own come first.
            let link = format!("../node_modules/{name}");
            if runnable.links.iter().all(|(known, _)| *known != link) {
                runnable.links.push((link, library.folder.join("node_modules").join(name)));
            }
        } else if library.registry == Registry::Pip {
            let folder = library.folder.to_string_lossy().into_owned();
            runnable.setting.prepend("PYTHONPATH", folder, LIST_SEPARATOR);
        }
    }
}

/// The package.json nearest to the entry.
fn manifest_of(runnable: &Runnable) -> Option<serde_json::Value> {
    let entry = Path::new(runnable.entry.as_deref()?);
    let manifests = runnable.files.iter().filter(|file| {
        file_name(&file.name) == "package.json" && entry.starts_with(folder_of(&file.name))
    });
    serde_json::from_str(&text_of(manifests.max_by_key(|file| file.name.len())?)).ok()
}

fn major(version: &str) -> Option<&str> {
    version.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())
}
