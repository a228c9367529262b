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
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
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
                        .map(|()| watch(pid, bystander, &launch, &orders, &deaths));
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
    bystander: Option<i32>,
    launch: &Launch,
    orders: &BufReader<File>,
    mut deaths: &UnixStream,
) -> Ending {
    let mut tree = system::Tree::below(os::getpid().as_raw_pid(), pid.as_raw_pid(), bystander);
    let mut measured = Instant::now();
    let mut ticks = 0u32;
    loop {
        let mut sources =
            [PollFd::new(orders.get_ref(), PollFlags::IN), PollFd::new(deaths, PollFlags::IN)];
        let _ = poll(&mut sources, Timespec::try_from(TICK).ok().as_ref());
        if !sources[0].revents().is_empty() {
            return Ending::Signalled(libc::SIGKILL);
        }
        let _ = deaths.read(&mut [0; 256]);
        while let Ok(Some((dead, status))) = os::wait(WaitOptions::NOHANG) {
            if dead == pid {
                return ending_of(status, launch);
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
            return Ending::Exceeded(limit);
        }
    }
}

fn ending_of(status: os::WaitStatus, launch: &Launch) -> Ending {
    let ending = match status.terminating_signal() {
        Some(libc::SIGXFSZ) => return Ending::Exceeded(Limit::FileSize(launch.limits.file_mb)),
        Some(libc::SIGSEGV) if system::is_too_large_to_load(launch) => {
            return Ending::Exceeded(Limit::Memory(launch.limits.memory_mb));
        }
        Some(signal) => Ending::Signalled(signal),
        None => Ending::Exited(status.exit_status().unwrap_or(1)),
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
