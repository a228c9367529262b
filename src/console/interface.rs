//! What the engine asks of a program, whether it is a process or a test's script.

use std::path::PathBuf;

use crate::assignment::model::ListedDraws;
use crate::assignment::{Fill, ScriptError, Variables};
use crate::base::error::Result;
use crate::harness::Results;
use crate::pin::{Draws, Observed, Pinning};
use crate::process::{Completeness, Ending, Site};
use crate::reply::Screen;
use crate::submission::Workspace;

/// How one run of a program is started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RunSpec {
    pub args: Vec<String>,
    /// Put beside the program: names and contents.
    pub files: Vec<(String, String)>,
    /// The same, for files that lie beside the assignment.
    pub copies: Vec<(String, PathBuf)>,
    /// A test's lines without their answers, to run in place of the main program.
    pub code: Option<String>,
    /// Removed first, so that what is there afterwards is the program's doing.
    pub absent: Vec<String>,
    /// Through its main function, for a script that defines one and never calls it.
    pub calls_main: bool,
    pub draws: Option<Draws>,
    /// A later turn may list draws.
    pub awaits_draws: bool,
    /// For the program's own dice and clock. A `Run` takes it from its `Series`.
    pub seed: u64,
}

impl RunSpec {
    pub fn filled<'a>(
        args: &[Fill],
        files: impl IntoIterator<Item = (&'a String, &'a Fill)>,
        draws: Option<&ListedDraws>,
        variables: &Variables,
        dice: &mut dyn FnMut() -> u64,
    ) -> std::result::Result<Self, ScriptError> {
        let mut spec = Self::default();
        for argument in args {
            spec.args.extend(argument.words(variables, dice)?);
        }
        for (name, text) in files {
            spec.files.push((name.clone(), text.render(variables, dice)?));
        }
        spec.draws = draws.map(|draws| draws.filled(variables, dice)).transpose()?;
        Ok(spec)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Typed {
    Line(String),
    EndOfInput,
    /// The program was started, or started again in the same folder.
    Start,
}

impl Typed {
    pub fn line(&self) -> Option<&str> {
        match self {
            Self::Line(line) => Some(line),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Reply {
    pub screen: Screen,
    /// `None` if the program waits for input.
    pub ending: Option<Ending>,
}

/// How to wait for one reply.
pub struct Wait<'a> {
    /// The rule that the reply is for. After a hang, only that rule's replies get less time.
    pub rule: &'a str,
    /// Takes the place of the assignment's processor limit.
    pub cpu_seconds: Option<f64>,
    /// How the text so far stands, for where a wait for input cannot be observed.
    pub assess: &'a dyn Fn(&Screen) -> Completeness,
}

/// Runs one copy of a program at a time, in a folder of its own.
pub trait Console: Send {
    /// Undoes whatever earlier runs did to the folder.
    fn clean(&mut self) -> Result<()>;
    fn start(&mut self, spec: &RunSpec) -> Result<()>;
    /// `Typed::Start` types nothing, and hears what the program says first.
    fn send(&mut self, typed: &Typed, wait: &Wait) -> Result<Reply>;
    fn stop(&mut self);
    /// A file beside the program.
    fn file(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }
    /// What came of the latest run's `RunSpec::code`.
    fn results(&self) -> Option<Results> {
        None
    }
    /// Gives up the folder of the latest run, and says where in it that was started.
    fn leave_its_folder(&mut self) -> Result<Option<(Workspace, PathBuf)>> {
        Ok(None)
    }
    /// What the running program is to draw from now on.
    fn list_draws(&mut self, _draws: &Draws) -> Result<()> {
        Ok(())
    }
    /// Whether the latest run has taken any of the latest list.
    fn has_drawn(&self) -> bool {
        false
    }
    /// What the kit has seen of the latest run.
    fn observed(&self) -> Observed {
        Observed::default()
    }
    /// Where in its source the program was during the latest reply, if its kit marks that.
    fn sites(&mut self) -> Vec<Site> {
        Vec::new()
    }
}

/// Makes the consoles of one program, and knows what is true of them all.
pub trait Launcher: Sync {
    fn console(&self) -> Result<Box<dyn Console + '_>>;
    /// Does ahead of time what only the first of the runs on one thread pays for.
    fn warm_up(&self) {}
    fn pinning(&self) -> Pinning;
    /// Whether the program leaves the processor idle, so that many copies can run at once.
    fn sleeps(&self) -> bool;
    /// Whether its kit has announced every wait for input so far.
    fn is_signalled(&self) -> bool {
        false
    }
    /// Whether it can be started with `RunSpec::calls_main`.
    fn has_a_main_to_call(&self) -> bool;
    /// Whether it prints only when it ends, as a program built elsewhere may over a pipe.
    fn holds_output_back(&self) -> Result<bool>;
}
