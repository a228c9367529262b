//! Keeps the JVM's compilers running between the builds of a class, since a start costs several
//! builds. A compiler runs none of a student's code, and sees one submission at a time.
//!
//! Only a success is believed. After anything else the caller runs the command itself.

use std::collections::HashMap;
use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use super::placeholders::{LIST_SEPARATOR, Placeholders};
use super::workshop::Workshop;
use super::{cache, class_archive};
use crate::base::disk::Fingerprint;
use crate::base::parallel::locked;
use crate::process::{self, Completeness, Limits, Patience, Program, Waiting};
use crate::submission::Workspace;

const SOURCE: &str = include_str!("WarmCompiler.java");
const FILE: &str = "WarmCompiler.java";
const KOTLIN: &str = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler";
/// A single check makes no more builds than this, and would only wait for the start.
const COLD_BUILDS: usize = 2;
/// Other builds wait meanwhile.
const LONGEST_BUILD_SECONDS: f64 = 60.0;

static POOLS: LazyLock<Mutex<HashMap<String, Arc<Pool>>>> = LazyLock::new(Mutex::default);
static PATIENCE: LazyLock<Patience> = LazyLock::new(|| Patience::new(Waiting::Exact));

/// Whether a running compiler has done the command's work in the workspace.
pub(in crate::submission) fn builds(
    command: &[String],
    names: &Placeholders,
    workshop: Workshop,
    workspace: &Workspace,
) -> bool {
    let Some(call) = Call::of(command, names) else { return false };
    let Workshop { setting, limits, .. } = workshop;
    let kind = format!("{:?}", (&call.jvm, &setting.environment, &setting.access, limits));
    let pool = Arc::clone(locked(&POOLS).entry(kind).or_default());
    let number = pool.builds.fetch_add(1, Relaxed);
    if number < COLD_BUILDS
        || pool.cannot_start.load(Relaxed)
        || !process::protections().exact_waiting
    {
        return false;
    }
    let free = pool.compilers.iter().find_map(|slot| slot.try_lock().ok());
    let Some(mut slot) = free.or_else(|| pool.compilers[number % pool.compilers.len()].lock().ok())
    else {
        return false;
    };
    let Some(mut compiler) = slot.take().or_else(|| Compiler::start(&call, names, workshop)) else {
        pool.cannot_start.store(true, Relaxed);
        return false;
    };
    let has_built = compiler.build(call.arguments, workspace, number);
    *slot = has_built.map(|_| compiler);
    has_built == Some(true)
}

/// A command, parted into what starts the compiler and what it is told.
#[derive(Debug, PartialEq)]
struct Call<'a> {
    jvm: Vec<String>,
    compiler: &'static str,
    arguments: Vec<&'a str>,
}

impl<'a> Call<'a> {
    fn of(command: &'a [String], names: &Placeholders) -> Option<Self> {
        let words = command.iter().map(String::as_str);
        if *command.first()? == names.fill_text("{javac}") {
            let (flags, arguments): (Vec<_>, _) =
                words.skip(1).partition(|word| word.starts_with("-J"));
            let java = names.fill_text("{javac-home}/bin/java");
            let jvm = [java].into_iter().chain(flags.iter().map(|flag| flag[2..].to_owned()));
            return Some(Self { jvm: jvm.collect(), compiler: "javac", arguments });
        }
        let at = command.iter().position(|word| word == KOTLIN)?;
        Some(Self {
            jvm: command[..at].to_vec(),
            compiler: KOTLIN,
            arguments: words.skip(at + 1).collect(),
        })
    }
}

struct Pool {
    builds: AtomicUsize,
    cannot_start: AtomicBool,
    compilers: Vec<Mutex<Option<Compiler>>>,
}

impl Default for Pool {
    /// Each compiler keeps a second core busy with its own optimisation.
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let compilers = (0..cores.div_ceil(2)).map(|_| Mutex::default()).collect();
        Self { builds: 0.into(), cannot_start: false.into(), compilers }
    }
}

struct Compiler {
    /// Stands before its folder, so that it is gone before that is removed.
    program: Program<'static>,
    home: Workspace,
}

impl Compiler {
    fn start(call: &Call, names: &Placeholders, workshop: Workshop) -> Option<Self> {
        let kept = cache::place(&Fingerprint::default().add(workshop.tools).add(SOURCE).hex());
        let build = [names.fill_text("{javac}"), "-J-XX:-UsePerfData".into(), FILE.into()];
        let server = cache::recall(kept.as_deref())
            .or_else(|| workshop.make(&[(FILE, SOURCE)], &[build.to_vec()], kept).ok()?)?;
        let archive = class_archive::if_written(workshop, &call.jvm);
        let flags = archive.as_ref().map(class_archive::flags_to_map).unwrap_or_default();
        let mut command = class_archive::with_flags(&call.jvm, &flags);
        let folder = server.folder.to_string_lossy().into_owned();
        match &mut command[..] {
            [.., flag, path] if flag == "-cp" => *path += &format!("{LIST_SEPARATOR}{folder}"),
            _ => command.extend(["-cp".to_owned(), folder]),
        }
        command.extend(["WarmCompiler", call.compiler].map(String::from));
        let (mut setting, limits) = (workshop.setting.clone(), workshop.limits);
        archive.iter().chain([&server]).for_each(|built| setting.allow(&built.folder));
        let mut home = Workspace::new().ok()?;
        home.reset(&[], &[], &[]).ok()?;
        let limits = Limits { seconds: limits.seconds.min(LONGEST_BUILD_SECONDS), ..limits };
        let program =
            Program::start(&setting.launch(&command, &home, "", limits), &PATIENCE).ok()?;
        let mut compiler = Self { program, home };
        compiler.hear()?.ends_with("ready\n").then_some(compiler)
    }

    /// The workspace is moved within the compiler's reach, under a name that it has not cached.
    /// `None` if the compiler is no longer of use.
    fn build(
        &mut self,
        arguments: Vec<&str>,
        workspace: &Workspace,
        number: usize,
    ) -> Option<bool> {
        let (usual, lent) = (workspace.root(), self.home.root().join(number.to_string()));
        let (from, to) = (format!("{}/", usual.display()), format!("{}/", lent.display()));
        let placed = arguments.into_iter().map(|word| {
            let file = Some(workspace.copy().join(word)).filter(|file| file.is_file());
            file.map_or(word.to_owned(), |file| file.display().to_string()).replace(&from, &to)
        });
        let list = self.home.temporary().join("arguments");
        fs::write(&list, placed.collect::<Vec<_>>().join("\0")).ok()?;
        fs::rename(usual, &lent).ok()?;
        let reply = self.program.type_line(&list.to_string_lossy()).ok().and_then(|()| self.hear());
        fs::rename(&lent, usual).ok()?;
        Some(reply?.ends_with("built\n"))
    }

    fn hear(&mut self) -> Option<String> {
        let heard = self.program.listen("", None, &|_| Completeness::Lacking).ok()?;
        let reply = String::from_utf8_lossy(&heard.bytes).into_owned();
        let is_whole = ["ready\n", "built\n", "refused\n"].iter().any(|end| reply.ends_with(end));
        (heard.ending.is_none() && is_whole).then_some(reply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_jvms_compilers_are_kept_running() {
        let mut names = Placeholders::default();
        names.set("javac", "/jdk/bin/javac");
        names.set("javac-home", "/jdk");
        let words = |line: &str| line.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let javac = words("/jdk/bin/javac -J-Xmx1g -d out Main.java");
        let jvm = words("/jdk/bin/java -Xmx1g");
        let arguments = vec!["-d", "out", "Main.java"];
        assert_eq!(Call::of(&javac, &names), Some(Call { jvm, compiler: "javac", arguments }));
        let kotlinc = words(&format!("java -cp k.jar {KOTLIN} Main.kt"));
        let (jvm, arguments) = (words("java -cp k.jar"), vec!["Main.kt"]);
        assert_eq!(Call::of(&kotlinc, &names), Some(Call { jvm, compiler: KOTLIN, arguments }));
        assert_eq!(Call::of(&words("gcc main.c"), &names), None);
    }
}
