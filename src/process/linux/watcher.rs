//! Observes that a program waits for its terminal, from the system call each thread is blocked in.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use procfs::FromRead;
use procfs::process::Io;

use super::tree::{Tree, stat, thread_folders};
use crate::process::{ProgramState, Usage};

/// Node keeps a housekeeping timer of eight seconds; no game pauses that long before an answer.
const HOUSEKEEPING_MILLISECONDS: i64 = 6000;
/// Calls that newer architectures have only in their `p` form.
#[cfg(target_arch = "x86_64")]
const OLD: [libc::c_long; 3] = [libc::SYS_epoll_wait, libc::SYS_poll, libc::SYS_select];
#[cfg(not(target_arch = "x86_64"))]
const OLD: [libc::c_long; 3] = [-2, -3, -4];
const EPOLL_WAIT: libc::c_long = OLD[0];
const POLL: libc::c_long = OLD[1];
const SELECT: libc::c_long = OLD[2];

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Running,
    Sleeping,
    Reading,
    /// An event loop that includes the terminal.
    Watching {
        timer: bool,
        is_epoll: bool,
    },
    WaitingForAChild,
    Idle,
}

struct Thread {
    folder: String,
    syscall: File,
}

pub struct Watcher {
    tree: Tree,
    terminal: PathBuf,
    /// The thread that both prints and reads, whose blocking read alone ends a turn.
    speaker: Option<Thread>,
    /// The latest wait was in `epoll`.
    is_an_event_loop: bool,
}

impl Watcher {
    pub fn new(tree: Tree, terminal: PathBuf) -> Self {
        Self { tree, terminal, speaker: None, is_an_event_loop: false }
    }

    pub fn usage(&mut self) -> Usage {
        let usage = self.tree.usage();
        let threaded = usage.threads > usage.processes;
        Usage { running: usage.running || (threaded && self.tree.has_a_running_thread()), ..usage }
    }

    pub fn has_seen_an_event_loop(&self) -> bool {
        self.is_an_event_loop
    }

    pub fn is_alive(&self) -> bool {
        self.tree.root_is_alive()
    }

    /// `silent`: nothing has been printed this turn. `overdue`: the quick looks have not helped.
    pub fn observe(&mut self, silent: bool, overdue: bool) -> ProgramState {
        if let Some(speaker) = &self.speaker {
            match speaker.activity(&self.terminal) {
                // A page fault can also block the read that has just taken the line.
                Ok(Activity::Reading) if !silent || speaker.is_asleep() => {
                    return ProgramState::Waiting;
                }
                Ok(Activity::Running) if !overdue => return ProgramState::Busy,
                _ => {}
            }
        }
        match self.survey() {
            // Work can pass from one thread to another behind a single look.
            ProgramState::Waiting if self.speaker.is_none() => self.survey(),
            other => other,
        }
    }

    fn survey(&mut self) -> ProgramState {
        let mut seen = Vec::new();
        for pid in self.tree.members() {
            for folder in thread_folders(pid) {
                let thread = Thread::open(folder.clone());
                match thread.and_then(|thread| Ok((thread.activity(&self.terminal)?, thread))) {
                    Ok((activity, thread)) => seen.push((pid, activity, thread)),
                    Err(_) => match stat(&folder).map(|stat| stat.state) {
                        Some('S') => return ProgramState::Unknown,
                        Some('Z') => {}
                        _ => return ProgramState::Busy,
                    },
                }
            }
        }
        let Some(index) = seen.iter().position(|(_, activity, thread)| {
            matches!(activity, Activity::Reading | Activity::Watching { .. }) && thread.is_asleep()
        }) else {
            return ProgramState::Busy;
        };
        let (reader_pid, reading, reader) = seen.swap_remove(index);
        self.is_an_event_loop = matches!(reading, Activity::Watching { is_epoll: true, .. });
        let helpers_only_wait = seen
            .iter()
            .filter(|(pid, ..)| *pid != reader_pid)
            .all(|(_, activity, _)| *activity == Activity::WaitingForAChild);
        if reading == Activity::Reading && helpers_only_wait && reader.has_written() {
            self.speaker = Some(reader);
            return ProgramState::Waiting;
        }
        self.speaker = None;
        let others_work = (seen.iter())
            .any(|(_, activity, _)| matches!(activity, Activity::Running | Activity::Sleeping));
        if others_work || matches!(reading, Activity::Watching { timer: true, .. }) {
            ProgramState::Listening
        } else {
            ProgramState::Waiting
        }
    }
}

impl Thread {
    fn open(folder: String) -> io::Result<Self> {
        Ok(Self { syscall: File::open(format!("{folder}/syscall"))?, folder })
    }

    fn is_asleep(&self) -> bool {
        stat(&self.folder).is_some_and(|stat| stat.state == 'S')
    }

    fn has_written(&self) -> bool {
        Io::from_file(format!("{}/io", self.folder)).ok().is_none_or(|counts| counts.wchar > 0)
    }

    fn activity(&self, terminal: &Path) -> io::Result<Activity> {
        let mut buffer = [0; 256];
        let length = self.syscall.read_at(&mut buffer, 0)?;
        let shown = std::str::from_utf8(&buffer[..length]).unwrap_or_default();
        let mut words = shown.split_ascii_whitespace();
        let Some(call) = words.next().and_then(|word| word.parse::<libc::c_long>().ok()) else {
            return Ok(Activity::Running);
        };
        let [first, second, third, fourth, fifth]: [u64; 5] = std::array::from_fn(|_| {
            let digits = words.next().and_then(|word| word.strip_prefix("0x"));
            digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).unwrap_or(0)
        });
        let soon = |limit: u64| (0..HOUSEKEEPING_MILLISECONDS).contains(&i64::from(limit as i32));
        let (descriptors, timer) = match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => {
                let reads = self.is_terminal(first as i32, terminal);
                return Ok(if reads { Activity::Reading } else { Activity::Idle });
            }
            libc::SYS_wait4 | libc::SYS_waitid => return Ok(Activity::WaitingForAChild),
            libc::SYS_nanosleep | libc::SYS_clock_nanosleep => return Ok(Activity::Sleeping),
            // -1 is a thread that is blocked outside any call, as in a page fault.
            -1 | libc::SYS_write | libc::SYS_writev => return Ok(Activity::Running),
            EPOLL_WAIT | libc::SYS_epoll_pwait => (self.epolled(first), soon(fourth)),
            libc::SYS_epoll_pwait2 => (self.epolled(first), fourth != 0),
            POLL => (self.polled(first, second), soon(third)),
            libc::SYS_ppoll => (self.polled(first, second), third != 0),
            SELECT | libc::SYS_pselect6 => (self.selected(first, second), fifth != 0),
            _ => return Ok(Activity::Idle),
        };
        let watches = descriptors.into_iter().any(|number| self.is_terminal(number, terminal));
        let is_epoll = matches!(call, EPOLL_WAIT | libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2);
        Ok(if watches { Activity::Watching { timer, is_epoll } } else { Activity::Idle })
    }

    fn is_terminal(&self, descriptor: i32, terminal: &Path) -> bool {
        fs::read_link(format!("{}/fd/{descriptor}", self.folder))
            .is_ok_and(|target| target == terminal || target == Path::new("/dev/tty"))
    }

    fn epolled(&self, epoll: u64) -> Vec<i32> {
        let info =
            fs::read_to_string(format!("{}/fdinfo/{epoll}", self.folder)).unwrap_or_default();
        let watched_for_input = |line: &str| {
            let words: Vec<&str> = line.strip_prefix("tfd:")?.split_ascii_whitespace().collect();
            let events = u32::from_str_radix(words.get(2)?, 16).ok()?;
            words.first()?.parse().ok().filter(|_| events & libc::EPOLLIN as u32 != 0)
        };
        info.lines().filter_map(watched_for_input).collect()
    }

    fn polled(&self, address: u64, count: u64) -> Vec<i32> {
        let entries = self.memory(address, count.min(64) as usize * size_of::<libc::pollfd>());
        let watched_for_input = |&[a, b, c, d, e, f, _, _]: &[u8; 8]| {
            (i16::from_ne_bytes([e, f]) & libc::POLLIN != 0)
                .then(|| i32::from_ne_bytes([a, b, c, d]))
        };
        entries.as_chunks().0.iter().filter_map(watched_for_input).collect()
    }

    fn selected(&self, count: u64, address: u64) -> Vec<i32> {
        let bits = self.memory(address, (count.min(256) as usize).div_ceil(8));
        let is_set = |number: &usize| bits[number / 8] & (1 << (number % 8)) != 0;
        (0..bits.len() * 8).filter(is_set).map(|number| number as i32).collect()
    }

    fn memory(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        let read = File::open(format!("{}/mem", self.folder))
            .and_then(|memory| memory.read_exact_at(&mut bytes, address));
        if read.is_ok() { bytes } else { Vec::new() }
    }
}
