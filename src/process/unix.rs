//! The grader's side of a program on Linux and macOS: its terminal, and the line to its supervisor.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, Winsize};

use super::launch::ENDS_OF_INPUT;
pub use super::supervisor::run as run_supervisor;
use super::supervisor::{News, Order};
use super::{Ending, Launch, ProgramState, Protections, SUPERVISOR_ROLE, Usage, system};
use crate::base::disk::scratch;

/// Ctrl-D hands over what has been typed so far, and ends the input if that is nothing.
const HAND_OVER: u8 = 4;
/// A terminal cuts a longer line in silence: at 4,095 bytes on Linux, and 1,023 on macOS.
const LONGEST_PIECE: usize = 1000;

/// Supervisors serve one program at a time, and are kept so that a start costs one `exec`.
static IDLE: Mutex<Vec<Supervisor>> = Mutex::new(Vec::new());

pub fn protections() -> Protections {
    static FOUND: OnceLock<Protections> = OnceLock::new();
    *FOUND.get_or_init(|| {
        let supervisor = Supervisor::hire(None).ok();
        let found = system::protections(supervisor.as_ref().map(|hired| hired.pid));
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).extend(supervisor);
        found
    })
}

/// A launch's `may_fork` and `imports`.
type Forks = (bool, Vec<String>);

struct Supervisor {
    pid: i32,
    orders: ChildStdin,
    news: BufReader<ChildStdout>,
    /// It may keep an interpreter to fork, which a program of another kind would cost it.
    forks: Option<Forks>,
}

impl Supervisor {
    fn hire(forks: Option<Forks>) -> io::Result<Self> {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(at) = idle.iter().rposition(|one| one.forks.is_none() || one.forks == forks) {
            let mut hired = idle.remove(at);
            hired.forks = forks;
            return Ok(hired);
        }
        drop(idle);
        let mut child = scratch::helper(SUPERVISOR_ROLE)?.stdout(Stdio::piped()).spawn()?;
        let (orders, news) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { pid: child.id() as i32, orders, news: BufReader::new(news), forks })
    }

    fn order(&mut self, order: &Order) -> io::Result<()> {
        let mut line = serde_json::to_vec(order)?;
        line.push(b'\n');
        self.orders.write_all(&line)
    }

    fn hear(&mut self) -> io::Result<News> {
        let mut line = String::new();
        if self.news.read_line(&mut line)? == 0 {
            return Err(io::Error::other("the process that supervised it was killed"));
        }
        Ok(serde_json::from_str(&line)?)
    }
}

pub struct Child {
    master: File,
    slave: OwnedFd,
    /// Present while the program lives.
    supervisor: Option<Supervisor>,
    watcher: system::Watcher,
    /// What the terminal has had no room for yet.
    unsent: Vec<u8>,
}

impl Child {
    pub fn spawn(launch: &Launch) -> io::Result<Self> {
        let (master, slave, terminal) = open_terminal()?;
        let mut supervisor = Supervisor::hire(Some((launch.may_fork, launch.imports.clone())))?;
        supervisor.order(&Order::Start(Box::new(launch.clone()), terminal.clone()))?;
        match supervisor.hear()? {
            News::Started(pid, bystander) => {
                let tree = system::Tree::below(supervisor.pid, pid, bystander);
                let watcher = system::Watcher::new(tree, terminal);
                Ok(Self {
                    master,
                    slave,
                    supervisor: Some(supervisor),
                    watcher,
                    unsent: Vec::new(),
                })
            }
            News::Failed(reason) => Err(io::Error::other(reason)),
            News::Ended(_) => Err(io::Error::other("its supervisor is out of step")),
        }
    }

    pub fn type_line(&mut self, line: &[u8]) -> io::Result<()> {
        let mut typed = match line.len() > LONGEST_PIECE {
            true => line.chunks(LONGEST_PIECE).collect::<Vec<_>>().join(&HAND_OVER),
            false => line.to_vec(),
        };
        typed.push(b'\n');
        self.write(&typed)
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unsent.extend(bytes);
        while !self.unsent.is_empty() {
            match self.master.write(&self.unsent) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // The program has stopped reading, which its reply will show.
                Err(error) if error.raw_os_error() == Some(libc::EIO) => self.unsent.clear(),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn end_input(&mut self) -> io::Result<()> {
        self.write(&[HAND_OVER; ENDS_OF_INPUT][..if self.is_raw() { 1 } else { ENDS_OF_INPUT }])
    }

    pub fn is_raw(&self) -> bool {
        termios::tcgetattr(&self.slave)
            .is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
    }

    /// Waits up to `nap` for output or for the end, and returns the end if it came.
    pub fn pump(
        &mut self,
        output: &mut Vec<u8>,
        most: usize,
        nap: Duration,
    ) -> io::Result<Option<Ending>> {
        self.write(&[])?;
        let supervisor = self.supervisor.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        let mut watched = [
            PollFd::new(&self.master, PollFlags::IN),
            PollFd::new(supervisor.news.get_ref(), PollFlags::IN),
        ];
        match poll(&mut watched, Timespec::try_from(nap).ok().as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [printed, ended] = watched.map(|source| !source.revents().is_empty());
        if ended || !supervisor.news.buffer().is_empty() {
            let News::Ended(ending) = supervisor.hear()? else {
                return Err(io::Error::other("its supervisor is out of step"));
            };
            self.release();
            self.drain(output, most)?;
            return Ok(Some(ending));
        }
        if printed {
            self.read_once(output)?;
        }
        Ok(None)
    }

    pub fn drain(&mut self, output: &mut Vec<u8>, most: usize) -> io::Result<()> {
        while output.len() <= most && self.read_once(output)? {}
        Ok(())
    }

    fn read_once(&mut self, output: &mut Vec<u8>) -> io::Result<bool> {
        let mut chunk = [0; 4096];
        match self.master.read(&mut chunk) {
            Ok(count) => {
                output.extend_from_slice(&chunk[..count]);
                Ok(count > 0)
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
            Err(error) if error.raw_os_error() == Some(libc::EIO) => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn observe(&mut self, silent: bool, overdue: bool) -> ProgramState {
        // Polling makes the kernel finish handing over the typed line, so it must come first.
        if self.has_unread_input() {
            ProgramState::Busy
        } else {
            self.watcher.observe(silent, overdue)
        }
    }

    pub fn runs_an_event_loop(&self) -> bool {
        self.watcher.has_seen_an_event_loop()
    }

    pub fn has_unread_input(&self) -> bool {
        let mut typed = [PollFd::new(&self.slave, PollFlags::IN)];
        !self.unsent.is_empty()
            || poll(&mut typed, Some(&Timespec::default())).is_err()
            || typed[0].revents().contains(PollFlags::IN)
    }

    /// Whether the program lives and does nothing. The news of its end comes only later.
    pub fn is_idle(&mut self) -> bool {
        // Work can pass from one process to another behind a single look, as when a child ends.
        (0..2).all(|_| !self.watcher.usage().running && self.watcher.is_alive())
    }

    pub fn usage(&mut self) -> Usage {
        self.watcher.usage()
    }

    /// Returns once the program and all its children are gone.
    pub fn stop(&mut self) {
        let Some(supervisor) = &mut self.supervisor else { return };
        match supervisor.order(&Order::Stop).and_then(|()| supervisor.hear()) {
            Ok(_) => self.release(),
            Err(_) => self.supervisor = None,
        }
    }

    fn release(&mut self) {
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).extend(self.supervisor.take());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // On macOS a dying process waits until its output has been read or thrown away.
        let _ = termios::tcflush(&self.slave, termios::QueueSelector::IOFlush);
        self.stop();
    }
}

fn open_terminal() -> io::Result<(File, OwnedFd, PathBuf)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let path = PathBuf::from(pty::ptsname(&master, Vec::new())?.to_string_lossy().into_owned());
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(&path, flags, Mode::empty())?;
    let mut modes = termios::tcgetattr(&slave)?;
    modes.local_modes.remove(LocalModes::ECHO | LocalModes::ISIG);
    // Unprocessed output reaches the master in one piece, not line by line.
    modes.output_modes.remove(termios::OutputModes::OPOST);
    termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(&slave, Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 })?;
    rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
    Ok((master.into(), slave, path))
}
