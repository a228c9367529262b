//! Consoles that are real processes, each in a clean copy of the submission.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::interface::{Console, Launcher, Reply, RunSpec, Typed, Wait};
use super::sanitized::Sanitized;
use crate::base::disk::encoding::readable;
use crate::base::error::{Context, Error, Result};
use crate::base::memo::Memo;
use crate::base::pool::{Lent, Pool};
use crate::harness::{CASE_FILE, Harness, RESULTS_FILE, Results, Uncompiled};
use crate::pin::{Draws, Observed, Pinning, RunFile};
use crate::process::{
    Completeness, Ending, KitMarking, Limits, MARKS_VARIABLE, Patience, Program, Site, Waiting,
};
use crate::reply::Screen;
use crate::submission::{Runnable, Workspace};

pub struct Commands {
    pub usual: Vec<String>,
    /// Runs the script and then calls its main function.
    pub through_main: Option<Vec<String>>,
}

pub struct Terminals<'a> {
    runnable: &'a Runnable,
    limits: Limits,
    commands: Commands,
    marking: Option<KitMarking>,
    harness: Option<&'a Harness>,
    /// What has been learned about waiting for this program.
    pub patience: Arc<Patience>,
    workspaces: Pool<Workspace>,
    /// Most replies come again and again, and telling an encoding costs as much as a turn.
    screens: Memo<Vec<u8>, Screen>,
}

impl<'a> Terminals<'a> {
    pub fn new(
        runnable: &'a Runnable,
        limits: Limits,
        waiting: Waiting,
        commands: Commands,
    ) -> Self {
        let patience = Arc::new(Patience::new(waiting));
        let marking = (waiting == Waiting::Fallback).then_some(KitMarking::Waits);
        let (workspaces, screens) = (Pool::new(), Memo::new());
        Self { runnable, limits, commands, marking, harness: None, patience, workspaces, screens }
    }

    /// They start the program in its usual way.
    pub fn plain(runnable: &'a Runnable, limits: Limits, waiting: Waiting) -> Self {
        Self::new(
            runnable,
            limits,
            waiting,
            Commands { usual: runnable.command.clone(), through_main: None },
        )
    }

    /// They run tests' lines, in place of the main program.
    pub fn of_a_harness(harness: &'a Harness, limits: Limits, waiting: Waiting) -> Self {
        Self { harness: Some(harness), ..Self::plain(&harness.runnable, limits, waiting) }
    }

    /// For a replay.
    pub fn marking(self, marking: KitMarking, limits: Limits) -> Self {
        Self { marking: Some(marking), limits, ..self }
    }
}

impl Launcher for Terminals<'_> {
    fn console(&self) -> Result<Box<dyn Console + '_>> {
        let workspace = self.workspaces.lend(Workspace::new)?;
        let inner =
            Box::new(Terminal { all: self, program: None, pins: None, refusal: None, workspace });
        Ok(match &self.runnable.sanitized_runs {
            Some(runs) => Box::new(Sanitized::new(inner, runs, &self.runnable.command)),
            None => inner,
        })
    }

    fn warm_up(&self) {
        if self.runnable.always_forks()
            && let Ok(mut console) = self.console()
        {
            let _ = console.clean().and_then(|()| console.start(&RunSpec::default()));
        }
    }

    fn pinning(&self) -> Pinning {
        self.runnable.pinning()
    }

    fn sleeps(&self) -> bool {
        self.patience.sleeps()
    }

    fn is_signalled(&self) -> bool {
        self.patience.is_signalled()
    }

    fn has_a_main_to_call(&self) -> bool {
        self.commands.through_main.is_some()
    }

    fn holds_output_back(&self) -> Result<bool> {
        // Only Windows runs programs over pipes.
        if !cfg!(windows) {
            return Ok(false);
        }
        let (runnable, mut workspace) = (self.runnable, Workspace::new()?);
        runnable.clean(&mut workspace)?;
        let limits = Limits { seconds: 2.0, ..self.limits };
        let launch = runnable.launch(&runnable.command, &workspace, limits);
        let mut program = Program::start(&launch, &self.patience)?;
        program.end_input()?;
        Ok(!program.listen("", None, &|_| Completeness::Lacking)?.bytes.is_empty())
    }
}

struct Terminal<'a> {
    all: &'a Terminals<'a>,
    /// Stands before the workspace, so that it is gone before its folder is used again.
    program: Option<Program<'a>>,
    pins: Option<RunFile>,
    /// Why the latest run's lines could not be started.
    refusal: Option<Uncompiled>,
    workspace: Lent<'a, Workspace>,
}

impl Terminal<'_> {
    /// `None` where the program has put a link on the way, which may lead out of its folder.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = self.all.runnable.folder_in(&self.workspace).join(name);
        let mut within = path.ancestors().take_while(|part| *part != self.workspace.root());
        (!within.any(Path::is_symlink)).then(|| path.clone())
    }
}

impl Console for Terminal<'_> {
    fn clean(&mut self) -> Result<()> {
        (self.program, self.pins) = (None, None);
        self.all.runnable.clean(&mut self.workspace)
    }

    fn start(&mut self, spec: &RunSpec) -> Result<()> {
        (self.program, self.pins) = (None, None);
        let Terminals { runnable, limits, commands, marking, harness, patience, .. } = self.all;
        self.refusal = None;
        if let Some((harness, code)) = harness.zip(spec.code.as_ref()) {
            let path = self.workspace.temporary().join(CASE_FILE);
            match harness.case(code) {
                Ok(case) => fs::write(&path, case).writing(&path)?,
                Err(refusal) => {
                    self.refusal = Some(refusal);
                    return Ok(());
                }
            }
        }
        let command = commands.through_main.as_ref().filter(|_| spec.calls_main);
        let command = [&command.unwrap_or(&commands.usual)[..], &spec.args].concat();
        let mut launch = runnable.launch(&command, &self.workspace, *limits);
        self.pins = runnable.pin(&mut launch, spec.seed, spec.draws.as_ref(), spec.awaits_draws)?;
        if let Some((pins, marking)) = self.pins.as_mut().zip(*marking) {
            launch.environment.push((MARKS_VARIABLE.to_owned(), marking.name().to_owned()));
            if marking != KitMarking::Waits {
                pins.keep_to_itself();
            }
        }
        for path in spec.absent.iter().filter_map(|name| self.path_of(name)) {
            let _ = fs::remove_file(path);
        }
        for (path, text) in
            spec.files.iter().filter_map(|(name, text)| Some((self.path_of(name)?, text)))
        {
            fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::write(&path, text))
                .writing(&path)?;
        }
        for (path, from) in
            spec.copies.iter().filter_map(|(name, from)| Some((self.path_of(name)?, from)))
        {
            let bytes = fs::read(from).reading_given(from)?;
            launch.scratch_bytes += bytes.len() as u64;
            fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::write(&path, bytes))
                .writing(&path)?;
        }
        self.program = Some(Program::start(&launch, patience)?);
        Ok(())
    }

    fn send(&mut self, typed: &Typed, wait: &Wait) -> Result<Reply> {
        if self.refusal.is_some() {
            return Ok(Reply { screen: Screen::default(), ending: Some(Ending::Exited(1)) });
        }
        let program = (self.program.as_mut())
            .ok_or_else(|| Error::machine("the grader lost track of the program"))?;
        if let Some(pins) = self.pins.as_mut().filter(|_| *typed != Typed::Start) {
            pins.pass_a_turn().doing("move the program's clock")?;
        }
        match typed {
            Typed::Line(line) => program.type_line(line)?,
            Typed::EndOfInput => program.end_input()?,
            Typed::Start => {}
        }
        let heard = program
            .listen(wait.rule, wait.cpu_seconds, &|bytes| (wait.assess)(&Screen::of(bytes)))?;
        let mut screen = self.all.screens.get(&heard.bytes[..], || Screen::of(&heard.bytes));
        // A flood is cut wherever the limit falls, which may be within a letter.
        screen.garbled &= !matches!(heard.ending, Some(Ending::Exceeded(_)));
        if screen.text.contains(std::path::MAIN_SEPARATOR) {
            screen = screen.replacing(&self.workspace.copy().join("").to_string_lossy(), "");
            // A usage line names the program as the student would have started it.
            let Runnable { command, entry, .. } = self.all.runnable;
            if let Some((built, name)) = command
                .first()
                .filter(|it| Path::new(it).is_absolute() && command.len() == 1)
                .zip(entry.as_ref().and_then(|it| Path::new(it).file_stem()))
            {
                screen = screen.replacing(built, &format!("./{}", name.to_string_lossy()));
            }
        }
        Ok(Reply { screen, ending: heard.ending })
    }

    fn stop(&mut self) {
        self.program = None;
    }

    fn file(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path_of(name).filter(|path| path.is_file())?).ok()
    }

    fn results(&self) -> Option<Results> {
        if self.refusal.is_some() {
            return Some(Results::refused(self.refusal.clone()));
        }
        let folder = self.all.harness.map(|_| self.workspace.temporary())?;
        let path = Some(folder.join(RESULTS_FILE))
            .filter(|it| it.is_file() && !it.is_symlink() && !folder.is_symlink())?;
        Some(Results::read(&readable(&fs::read(path).ok()?)))
    }

    fn leave_its_folder(&mut self) -> Result<Option<(Workspace, PathBuf)>> {
        (self.program, self.pins) = (None, None);
        let within = self.path_of("");
        let left = std::mem::replace(&mut *self.workspace, Workspace::new()?);
        Ok(within.map(|within| (left, within)))
    }

    fn list_draws(&mut self, draws: &Draws) -> Result<()> {
        self.pins.iter_mut().try_for_each(|pins| pins.list(draws)).doing("list the program's draws")
    }

    fn has_drawn(&self) -> bool {
        self.pins.as_ref().is_some_and(RunFile::has_drawn)
    }

    fn observed(&self) -> Observed {
        self.pins.as_ref().map(RunFile::observed).unwrap_or_default()
    }

    fn sites(&mut self) -> Vec<Site> {
        let copy = self.workspace.copy().join("").to_string_lossy().into_owned();
        let sites = self.program.iter_mut().flat_map(Program::take_sites);
        sites.map(|site| Site { calls: site.calls.replace(&copy, ""), ..site }).collect()
    }
}
