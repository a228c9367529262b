//! Makes a candidate ready to start: its build, command, environment and permissions.

use std::path::{Path, PathBuf};

use super::build::pinning::InstalledKit;
use super::build::placeholders::{LIST_SEPARATOR, Placeholders, as_argument};
use super::build::workshop::Workshop;
use super::build::{self, jvm};
use super::entry::{self, Candidate};
use super::files::Submission;
use super::forking::Forking;
use super::runnable::{COPY, Prepared, Runnable, Setting, TEMPORARY, Unrunnable};
use super::sanitized_run::SanitizedRuns;
use super::source_text::SourceText;
use super::tools::folders::folders_for;
use super::tools::{Tools, libraries};
use super::{aliases, windows_commands};
use crate::assignment::Assignment;
use crate::assignment::model::{COMMAND, EXECUTABLE, Toolchain};
use crate::base::disk::encoding::{Decoded, decode};
use crate::base::disk::listing::File;
use crate::base::disk::names::{file_name, folder_of};
use crate::base::disk::scratch::Scratch;
use crate::base::error::{Context, Error, Result};
use crate::process::Access;

/// Windows programs do not start without these.
const INHERITED: [&str; 5] = ["SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "SYSTEMDRIVE"];

/// What is the same for every candidate of one check.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub assignment: &'a Assignment,
    pub submission: &'a Submission,
    pub tools: &'a Tools,
    /// What no program may read. `None` runs without a sandbox.
    pub private: Option<&'a [PathBuf]>,
    /// Programs get their dice and their clock from the grader, where that can be done.
    pub pins: bool,
    /// If given, programs are built with a sanitizer, whose reports go here.
    pub sanitized_runs: Option<&'a SanitizedRuns>,
}

impl Builder<'_> {
    pub fn prepare(&self, candidate: &Candidate) -> Result<Prepared> {
        match self.assignment.toolchains.get(&candidate.language) {
            Some(toolchain) if self.sanitized_runs.is_some() && toolchain.mentions("symbols") => {
                self.prepare_sanitized(candidate, toolchain)
            }
            Some(toolchain) => self.prepare_sources(candidate, toolchain, &[]),
            None => self.prepare_executable(&candidate.entry),
        }
    }

    /// The same code with a table of its lines, where a toolchain can build that.
    pub fn with_symbols(&self, candidate: &Candidate) -> Result<Option<Prepared>> {
        let toolchain = self.assignment.toolchains.get(&candidate.language);
        let flags = ["-g1".to_owned(), format!("-fdebug-prefix-map={COPY}=.")];
        let able = toolchain.filter(|toolchain| toolchain.mentions("symbols"));
        able.map(|toolchain| self.prepare_sources(candidate, toolchain, &flags)).transpose()
    }

    pub(super) fn bare(&self, language: &str, command: Vec<String>, setting: Setting) -> Runnable {
        Runnable {
            sources: SourceText::read(language, &[]),
            own_files: Vec::new(),
            sanitized_runs: None,
            is_pinned: false,
            needs: Default::default(),
            builds: Vec::new(),
            forking: Forking::Never,
            folders: [&self.submission.folders[..], &self.submission.aside.folders].concat(),
            entry: None,
            command,
            driver: Vec::new(),
            driver_imports: None,
            files: [&self.submission.files[..], &self.submission.aside.files].concat(),
            working_folder: String::new(),
            links: Vec::new(),
            setting,
            _keep: Vec::new(),
        }
    }

    fn prepare_executable(&self, entry: &File) -> Result<Prepared> {
        let setting = match entry::interpreter_line(entry) {
            Some(line) if line.ends_with('\r') => return Ok(Err(Unrunnable::ScriptHasCrlf)),
            Some(line) => {
                let mut words = line
                    .split_whitespace()
                    .filter(|word| !word.ends_with("/env") && !word.starts_with('-'));
                let name = words.next().unwrap_or("sh");
                let interpreter = which::which(name).map_err(|_| {
                    Error::machine(format!("{} needs {name}, which is not installed", entry.name))
                })?;
                self.setting_for_anything(&[interpreter])
            }
            None => self.setting(&[], Vec::new()),
        };
        let mut runnable = self.bare(EXECUTABLE, vec![format!("{COPY}/{}", entry.name)], setting);
        runnable.entry = Some(entry.name.clone());
        runnable.working_folder = folder_of(&entry.name).to_owned();
        Ok(Ok(runnable))
    }

    pub(super) fn prepare_sources(
        &self,
        candidate: &Candidate,
        toolchain: &Toolchain,
        symbols: &[String],
    ) -> Result<Prepared> {
        let (mut names, setting) = self.toolchain_setting(&candidate.language, toolchain)?;
        names.set_list("symbols", symbols.to_vec());
        let mut runnable = self.bare(&candidate.language, Vec::new(), setting);
        let entry = &candidate.entry.name;
        runnable.entry = Some(entry.clone());
        convert_to_utf8(&mut runnable, candidate, toolchain)?;
        let working_folder = if toolchain.build.is_empty() { folder_of(entry) } else { "" };
        runnable.working_folder = working_folder.to_owned();
        runnable.links = aliases::aliases(
            &candidate.sources(),
            &runnable.files,
            working_folder,
            self.assignment,
        );
        let supplied = libraries::libraries_for(self.assignment, self.tools, &candidate.language);
        libraries::lend(&supplied, &mut runnable);
        let jars = self.assignment.classpath.iter().cloned();
        let jars = jars.chain(supplied.iter().flat_map(|library| library.jars()));
        let libraries: Vec<String> = jars.map(|jar| jar.to_string_lossy().into_owned()).collect();
        libraries.iter().for_each(|jar| runnable.allow(Path::new(jar)));
        runnable.sources = SourceText::read(&candidate.language, &candidate.sources());
        runnable.own_files = candidate.sources();
        runnable.own_files.retain(|file| !super::is_provided(file, self.assignment));
        let kit = self.kit(&candidate.language, &names, &runnable.setting)?;
        if toolchain.build.is_empty() {
            names.set("entry", as_argument(file_name(entry)));
            self.lend_node_modules(&mut runnable, entry);
        } else {
            let Self { assignment, tools, .. } = *self;
            let compilation = build::Compilation {
                assignment,
                tools,
                candidate,
                toolchain,
                runnable: &runnable,
                names: &names,
                libraries: &libraries,
                headers: None,
            };
            let mut built = match compilation.build()? {
                Ok(built) => built,
                Err(failure) => return Ok(Err(failure)),
            };
            // The plain build alone says whether the program compiles.
            if let Some(headers) = kit.as_ref().and_then(InstalledKit::headers)
                && assignment.lists_draws()
            {
                built = build::Compilation { headers: Some(headers), ..compilation }
                    .build()?
                    .unwrap_or(built);
            }
            names.set("entry", as_argument(entry));
            build::name_outputs(&mut names, &built.folder, &libraries);
            if toolchain.mentions("main-class") {
                let Some(class) = jvm::main_class(&built.folder, &candidate.entry) else {
                    return Ok(Err(Unrunnable::NoMainClass));
                };
                names.set("main-class", class);
            }
            runnable.hold(built);
        }
        // What the source suggests only chooses the first try. See `grader::second_tries`.
        if runnable.sources.names_the_tmp_folder() {
            runnable.give_a_tmp();
        }
        // No kit can see a date that is worked out from the seconds since then.
        runnable.needs.add([false, runnable.sources.text.contains("1970")]);
        runnable.command = names.fill(&toolchain.run);
        runnable.forking = Forking::of(self.assignment, toolchain, &runnable.sources);
        runnable.driver = names.fill(&toolchain.driver);
        kit.map_or(Ok(()), |kit| kit.attach(&mut runnable))?;
        Ok(Ok(runnable))
    }

    fn kit(
        &self,
        language: &str,
        names: &Placeholders,
        setting: &Setting,
    ) -> Result<Option<InstalledKit>> {
        let kit = self.assignment.toolchains.get(language).and_then(|toolchain| toolchain.pin);
        let pins = self.pins && !self.tools.concessions(language).no_pinning;
        let Some(kit) = kit.filter(|_| pins) else { return Ok(None) };
        let tools = &self.tools.stamp(self.assignment, language);
        let limits = self.assignment.build_limits;
        InstalledKit::install(kit, names, Workshop { setting, limits, tools })
    }

    /// Whether this machine can pin the dice and the clock of the language's programs.
    pub fn can_pin(&self, language: &str) -> Result<bool> {
        let Some(toolchain) = self.assignment.toolchains.get(language) else { return Ok(false) };
        let (names, setting) = self.toolchain_setting(language, toolchain)?;
        Ok(self.kit(language, &names, &setting)?.is_some())
    }

    /// Installed packages are too many to copy for each dialogue, so they are read in place.
    fn lend_node_modules(&self, runnable: &mut Runnable, entry: &str) {
        for folder in Path::new(entry).ancestors().skip(1) {
            let name = folder.join("node_modules");
            let packages = self.submission.root.join(&name);
            if packages.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                runnable.allow(&packages);
                runnable.links.push((name.to_string_lossy().into_owned(), packages));
            }
        }
    }

    fn toolchain_setting(
        &self,
        language: &str,
        toolchain: &Toolchain,
    ) -> Result<(Placeholders, Setting)> {
        let mut names = Placeholders::default();
        names.set("sep", LIST_SEPARATOR);
        let (mut programs, mut readable) = (Vec::new(), Vec::new());
        for (name, tool) in self.assignment.tools_of(language) {
            let found = self.tools.require(tool, language)?;
            names.set(name, &found.program);
            names.set(&format!("{name}-home"), &found.home);
            programs.push(found.program);
            readable.extend(found.readable);
        }
        for (name, arguments) in &self.assignment.arguments {
            names.set_list(
                name,
                arguments.iter().map(|argument| names.fill_text(argument)).collect(),
            );
        }
        let mut setting = self.setting(&programs, readable);
        let own = toolchain
            .environment
            .iter()
            .map(|(name, value)| (name.clone(), names.fill_text(value)));
        setting.environment.extend(own);
        Ok((names, setting))
    }

    /// For a script or a command, which may start any installed tool.
    pub(super) fn setting_for_anything(&self, extra: &[PathBuf]) -> Setting {
        let found: Vec<_> = self
            .assignment
            .tools
            .values()
            .filter_map(|tool| self.tools.find(tool, COMMAND))
            .collect();
        let programs = found.iter().map(|tool| tool.program.clone()).chain(extra.iter().cloned());
        let readable = found.iter().flat_map(|tool| tool.readable.clone());
        let readable = readable.chain(extra.iter().flat_map(|program| folders_for(program)));
        let mut setting = self.setting(&programs.collect::<Vec<_>>(), readable.collect());
        let toolchains =
            self.assignment.toolchains.values().flat_map(|toolchain| &toolchain.environment);
        let fixed = toolchains.filter(|(_, value)| !value.contains('{'));
        setting.environment.extend(fixed.map(|(name, value)| (name.clone(), value.clone())));
        setting
    }

    pub(super) fn setting(&self, programs: &[PathBuf], mut readable: Vec<PathBuf>) -> Setting {
        let mut folders: Vec<PathBuf> =
            programs.iter().filter_map(|program| Some(program.parent()?.to_owned())).collect();
        // The system's folders come last, or they would hide a tool that the user put before them.
        folders.sort_by_key(|folder| folder.starts_with("/usr") || folder.starts_with("/bin"));
        folders.splice(0..0, windows_commands::folder());
        readable.extend(windows_commands::folder());
        match cfg!(windows) {
            true => {
                folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()))
            }
            false => folders.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from)),
        }
        let path = std::env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned();
        let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
        let fixed =
            [("PATH", path.as_str()), ("LANG", locale), ("LC_ALL", locale), ("TERM", "dumb")];
        let homes = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"].map(|name| (name, TEMPORARY));
        // Windows runs programs over pipes, where Python would hold its output back.
        let piped = cfg!(windows).then_some(("PYTHONUNBUFFERED", "1"));
        let environment = (fixed.into_iter().chain(homes).chain(piped))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .chain(
                INHERITED
                    .iter()
                    .filter_map(|name| Some(((*name).to_owned(), std::env::var(name).ok()?))),
            );
        let access = self.private.map(|private| Access::to_system(&readable, private));
        Setting { environment: environment.collect(), access }
    }
}

fn convert_to_utf8(
    runnable: &mut Runnable,
    candidate: &Candidate,
    toolchain: &Toolchain,
) -> Result<()> {
    let is_source =
        |file: &&mut File| candidate.everything.iter().any(|source| source.name == file.name);
    for file in runnable.files.iter_mut().filter(is_source) {
        let Decoded { text, encoding, .. } =
            decode(&std::fs::read(&file.path).reading_given(&file.path)?);
        if !encoding.is_plain_utf8() && (!encoding.is_a_code_page() || toolchain.accepts_cp949) {
            let scratch = Scratch::new()?;
            file.path = scratch.path().join("converted");
            std::fs::write(&file.path, text).writing(&file.path)?;
            runnable._keep.push(scratch);
        }
    }
    Ok(())
}
