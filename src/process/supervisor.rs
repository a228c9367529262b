//! The process that stands between the grader and a program on Linux and macOS.
//!
//! It starts the program, adopts its orphans, holds the whole tree to the limits, and kills it on
//! request or when the grader's pipe closes. Resource limits alone see only single processes.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as os, Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use super::{Ending, Launch, Limit, disk_use, rlimit, system};

const TICK: Duration = Duration::from_millis(20);
const TICKS_PER_DISK_CHECK: u32 = 4;

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Start this on that terminal.
    Start(Box<Launch>, PathBuf),
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    /// The program, and any other child of the supervisor.
    Started(i32, Option<i32>),
    Failed(String),
    Ended(Ending),
}

pub fn run() {
    let _ = serve();
}

fn serve() -> io::Result<()> {
    system::adopt_orphans();
    let mut orders = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let deaths = announce_deaths()?;
    let (mut line, mut forker) = (String::new(), system::Forker::default());
    while orders.read_line(&mut line)? > 0 {
        // A `Stop` that is read here has already ended its program.
        if let Order::Start(launch, terminal) = serde_json::from_str(&line)? {
            match start(&launch, &terminal, &mut forker) {
                Ok(pid) => {
                    let bystander = forker.bystander();
                    let watched = tell(&News::Started(pid.as_raw_pid(), bystander))
                        .and_then(|()| watch(pid, &mut forker, &launch, &orders, &deaths));
                    if !forker.end(pid) {
                        kill_tree(pid);
                    }
                    tell(&News::Ended(watched?))?;
                }
                Err(error) => tell(&News::Failed(error.to_string()))?,
            }
        }
        line.clear();
    }
    Ok(())
}

fn tell(news: &News) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(news)?)
}

/// Turns SIGCHLD into a byte on a socket, so that one `poll` waits for orders and for deaths.
fn announce_deaths() -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    reader.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, writer)?;
    Ok(reader)
}

fn start(launch: &Launch, terminal: &Path, forker: &mut system::Forker) -> io::Result<Pid> {
    let (program, arguments) = launch.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let tty =
        OpenOptions::new().read(true).write(true).custom_flags(libc::O_NOCTTY).open(terminal)?;
    if let Some(pid) = forker.start(launch, terminal, &tty) {
        return Ok(pid);
    }
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&launch.working_folder);
    command.env_clear().envs(launch.environment.iter().map(|(name, value)| (name, value)));
    command.stdin(tty.try_clone()?).stdout(tty.try_clone()?).stderr(tty);
    let mut confine = system::confinement(launch, terminal)?;
    let limits = rlimit::of_any_system(launch);
    let in_child = move || {
        os::setsid()?;
        os::ioctl_tiocsctty(rustix::stdio::stdin())?;
        rlimit::lower(&limits);
        confine()
    };
    // SAFETY: the supervisor has one thread, so no lock is held across the fork.
    unsafe { command.pre_exec(in_child) };
    for _ in 0..50 {
        match command.spawn() {
            // A helper that the grader started while copying this file holds it until its `exec`.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(TICK)
            }
            other => return Ok(Pid::from_child(&other?)),
        }
    }
    Err(io::ErrorKind::ExecutableFileBusy.into())
}

/// Returns when the program ends or passes a limit, or when the grader speaks or dies.
fn watch(
    pid: Pid,
    forker: &mut system::Forker,
    launch: &Launch,
    orders: &BufReader<File>,
    mut deaths: &UnixStream,
) -> io::Result<Ending> {
    let bystander = forker.bystander();
    let mut tree = system::Tree::below(os::getpid().as_raw_pid(), pid.as_raw_pid(), bystander);
    let mut measured = Instant::now();
    let mut ticks = 0u32;
    loop {
        let sources = [orders.get_ref().as_fd(), deaths.as_fd()].into_iter().chain(forker.news());
        let mut sources: Vec<_> =
            sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
        let _ = poll(&mut sources, Timespec::try_from(TICK).ok().as_ref());
        let has_news = |at: usize| sources.get(at).is_some_and(|it| !it.revents().is_empty());
        if has_news(0) {
            return Ok(Ending::Signalled(libc::SIGKILL));
        }
        if has_news(2) {
            return Ok(ending_of(forker.hear_the_end()?, launch));
        }
        let _ = deaths.read(&mut [0; 256]);
        while let Ok(Some((dead, status))) = os::wait(WaitOptions::NOHANG) {
            match bystander {
                None if dead == pid => {
                    return Ok(ending_of(ExitStatus::from_raw(status.as_raw()), launch));
                }
                // A fork dies with its interpreter, which is no fault of its own.
                Some(_) if dead == pid => return Err(io::ErrorKind::BrokenPipe.into()),
                _ => {}
            }
        }
        if measured.elapsed() < TICK {
            continue;
        }
        measured = Instant::now();
        ticks = ticks.wrapping_add(1);
        let exceeded = tree.usage().exceeds(&launch.limits).or_else(|| {
            let due = ticks.is_multiple_of(TICKS_PER_DISK_CHECK);
            due.then(|| disk_use::exceeded(launch, tree.unlinked_bytes())).flatten()
        });
        if let Some(limit) = exceeded {
            return Ok(Ending::Exceeded(limit));
        }
    }
}

fn ending_of(status: ExitStatus, launch: &Launch) -> Ending {
    let ending = match status.signal() {
        Some(libc::SIGXFSZ) => return Ending::Exceeded(Limit::FileSize(launch.limits.file_mb)),
        Some(libc::SIGSEGV) if system::is_too_large_to_load(launch) => {
            return Ending::Exceeded(Limit::Memory(launch.limits.memory_mb));
        }
        Some(signal) => Ending::Signalled(signal),
        None => Ending::Exited(status.code().unwrap_or(1)),
    };
    // Python and the JVM ignore SIGXFSZ and die of an exception instead.
    let cause = (ending != Ending::Exited(0)).then(|| disk_use::exceeded(launch, 0)).flatten();
    cause.map_or(ending, Ending::Exceeded)
}

fn kill_tree(root: Pid) {
    let _ = os::kill_process_group(root, Signal::KILL);
    let began = Instant::now();
    loop {
        match os::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => continue,
            Ok(None) => {}
            Err(_) => return,
        }
        // Whatever is still here has left the group. As its adoptive parent we can find it.
        if began.elapsed() > TICK {
            let strays = system::every_descendant(os::getpid().as_raw_pid());
            for stray in strays.into_iter().filter_map(Pid::from_raw) {
                let _ = os::kill_process(stray, Signal::KILL);
            }
        }
        std::thread::sleep(Duration::from_micros(200));
    }
}
