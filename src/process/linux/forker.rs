//! Starts Python programs as forks of a started interpreter, which costs a fraction of a start.
//!
//! Each fork is confined like any other program before it opens the program's file. All forks of one
//! interpreter share its hash seed.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{
    self, AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketFlags,
    SocketType,
};
use rustix::process::{self as os, Pid, Signal, WaitOptions};

use super::{sandbox, syscall_filter};
use crate::process::{Launch, rlimit};

const SOURCE: &str = include_str!("forker.py");
const LARGEST_ORDER: usize = 1 << 16;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const HASH_SEED: &str = "PYTHONHASHSEED";

/// What is settled when an interpreter starts.
#[derive(Clone, PartialEq)]
struct Kind {
    program: String,
    imports: Vec<String>,
    environment: Vec<(String, String)>,
}

impl Kind {
    /// `None` for a launch that has to start afresh.
    fn of(launch: &Launch) -> Option<Self> {
        let access = launch.access.as_ref().filter(|_| launch.may_fork)?;
        let scratch = launch.scratch.to_str()?;
        let (own, shared): (Vec<_>, Vec<_>) = (launch.environment.iter())
            .filter(|(name, _)| name != HASH_SEED)
            .cloned()
            .partition(|(_, value)| value.contains(scratch));
        let is_nearby = |(name, value): &(String, String)| {
            name == "PYTHONPATH" && std::env::split_paths(value).any(|path| path.is_relative())
        };
        let is_plain = !access.own_tmp
            && !launch.command.get(1)?.starts_with('-')
            && !own.iter().any(|(name, _)| name.starts_with("PYTHON") || name.starts_with("LD_"))
            && !shared.iter().any(is_nearby);
        let (program, imports) = (launch.command[0].clone(), launch.imports.clone());
        is_plain.then_some(Self { program, imports, environment: shared })
    }
}

#[derive(Default)]
pub struct Forker {
    interpreter: Option<Interpreter>,
    /// One that could not fork, as a Python without `ctypes`, is not tried again.
    failed: Option<Kind>,
    /// The interpreter has yet to tell how the latest fork ended.
    is_running: bool,
}

impl Forker {
    /// `None` if the program has to be started in the usual way. No child of ours is left then.
    pub fn start(&mut self, launch: &Launch, terminal: &Path, tty: &File) -> Option<Pid> {
        let kind = Kind::of(launch).filter(|kind| Some(kind) != self.failed.as_ref());
        self.interpreter.take_if(|running| Some(&running.kind) != kind.as_ref());
        let kind = kind?;
        if self.interpreter.is_none() {
            self.interpreter = Interpreter::start(kind.clone()).ok();
        }
        let forked = self.interpreter.as_ref().and_then(|it| it.fork(launch, terminal, tty).ok());
        if forked.is_none() {
            (self.interpreter, self.failed) = (None, Some(kind));
        }
        self.is_running = forked.is_some();
        forked
    }

    /// The process that is ours and no part of the running program.
    pub fn bystander(&self) -> Option<i32> {
        self.interpreter.as_ref().map(|running| running.pid.as_raw_pid())
    }

    /// Can be read once the running program has ended, if that is a fork.
    pub fn news(&self) -> Option<BorrowedFd<'_>> {
        self.interpreter.as_ref().map(|running| running.requests.as_fd())
    }

    pub fn hear_the_end(&mut self) -> io::Result<ExitStatus> {
        self.is_running = false;
        let interpreter = self.interpreter.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        hear(&interpreter.requests).map(ExitStatus::from_raw)
    }

    /// Ends the running program if it is a fork, which no part of it can leave the group of.
    pub fn end(&mut self, root: Pid) -> bool {
        if self.interpreter.is_none() {
            return false;
        }
        let _ = os::kill_process_group(root, Signal::KILL);
        if self.is_running && self.hear_the_end().is_err() {
            self.interpreter = None;
        }
        end_group(root);
        true
    }
}

struct Interpreter {
    kind: Kind,
    pid: Pid,
    /// Tells it that its copy has begun, and brings how that one ended.
    requests: OwnedFd,
    /// To the one copy that waits for its order.
    orders: OwnedFd,
}

impl Interpreter {
    fn start(kind: Kind) -> io::Result<Self> {
        let ((requests, its_requests), (orders, its_orders)) = (line()?, line()?);
        let mut command = Command::new(&kind.program);
        command.args(["-c", SOURCE]).args(&kind.imports).current_dir("/").process_group(0);
        command.env_clear().env(HASH_SEED, "1").envs(kind.environment.iter().cloned());
        command.stdin(its_requests).stdout(its_orders).stderr(Stdio::piped());
        // SAFETY: the supervisor has one thread, so no lock is held across the fork.
        unsafe { command.pre_exec(|| sandbox::humble(true)) };
        Ok(Self { kind, pid: Pid::from_child(&command.spawn()?), requests, orders })
    }

    fn fork(&self, launch: &Launch, terminal: &Path, tty: &File) -> io::Result<Pid> {
        let files = sandbox::file_rules_to_send(launch, terminal)?;
        let pid = Pid::from_raw(hear(&self.orders)?).ok_or(io::ErrorKind::InvalidData)?;
        for (resource, value) in
            rlimit::of_any_system(launch).into_iter().chain(sandbox::limits(launch))
        {
            os::prlimit(Some(pid), resource, rlimit::lowered(resource, value))?;
        }
        let calls = syscall_filter::as_hex(sandbox::landlock_version(), pid.as_raw_pid() as u32)?;
        let folder = launch.working_folder.to_string_lossy().into_owned();
        let head = [calls, libc::TIOCSCTTY.to_string(), folder, launch.command.len().to_string()];
        let is_inherited = |name: &String| {
            let mut values = launch.environment.iter().filter(|(other, _)| other == name);
            values.all(|pair| self.kind.environment.contains(pair))
        };
        let environment = launch.environment.iter().filter(|(name, _)| !is_inherited(name));
        let environment = environment.map(|(name, value)| format!("{name}={value}"));
        let fields: Vec<String> =
            head.into_iter().chain(launch.command.clone()).chain(environment).collect();
        let order = fields.join("\0");
        if order.len() > LARGEST_ORDER || order.matches('\0').count() >= fields.len() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let (sent, mut space) = ([tty.as_fd(), files.as_fd()], [MaybeUninit::uninit(); 64]);
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&sent));
        net::sendmsg(
            &self.orders,
            &[IoSlice::new(order.as_bytes())],
            &mut attached,
            SendFlags::NOSIGNAL,
        )?;
        let has_begun = hear(&self.orders).ok() == Some(1);
        if !has_begun || net::send(&self.requests, b"1", SendFlags::NOSIGNAL).is_err() {
            end_group(pid);
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(pid)
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        end_group(self.pid);
    }
}

fn line() -> io::Result<(OwnedFd, OwnedFd)> {
    let (ours, theirs) =
        net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
    set_socket_timeout(&ours, Timeout::Recv, Some(LONGEST_WAIT))?;
    Ok((ours, theirs))
}

/// Each message is a number.
fn hear(line: &OwnedFd) -> io::Result<i32> {
    let mut digits = [0; 16];
    let length = rustix::io::retry_on_intr(|| rustix::io::read(line, &mut digits))?;
    String::from_utf8_lossy(&digits[..length]).parse().map_err(io::Error::other)
}

fn end_group(leader: Pid) {
    let _ = os::kill_process_group(leader, Signal::KILL);
    while rustix::io::retry_on_intr(|| os::waitpgid(leader, WaitOptions::empty())).is_ok() {}
}
