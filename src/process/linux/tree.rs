//! Finds a supervisor's descendants in /proc, and adds up what they use.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use procfs::process::{Stat, StatFlags};
use procfs::{Current, FromRead, LoadAverage};
use rustix::process::{Pid, test_kill_process};

use crate::process::Usage;

/// Asking for so many numbers is quicker than listing a machine's processes.
const FEW: i32 = 200;

/// `folder` is that of a process or of a thread.
pub fn stat(folder: &str) -> Option<Stat> {
    Stat::from_file(format!("{folder}/stat")).ok()
}

fn is_running(stat: &Stat) -> bool {
    matches!(stat.state, 'R' | 'D')
}

/// A process outlives its first thread as long as it has others.
fn is_ending(stat: &Stat) -> bool {
    let is_exiting = StatFlags::from_bits_truncate(stat.flags).contains(StatFlags::PF_EXITING);
    (is_exiting || matches!(stat.state, 'Z' | 'X')) && stat.num_threads <= 1
}

pub struct Tree {
    supervisor: i32,
    members: HashSet<i32>,
    /// Processes known to be somebody else's, so that each is read once.
    strangers: HashSet<i32>,
    root: i32,
    bystander: Option<i32>,
    newest_seen: Option<i32>,
}

impl Tree {
    /// `bystander` is a child of the supervisor that is no part of the program.
    pub fn below(supervisor: i32, root: i32, bystander: Option<i32>) -> Self {
        let (members, strangers) = (HashSet::from([root]), HashSet::new());
        Self { supervisor, members, strangers, root, bystander, newest_seen: Some(root) }
    }

    pub fn members(&mut self) -> Vec<i32> {
        let newest = newest_pid();
        if newest.is_none() || newest != self.newest_seen {
            self.newest_seen = newest;
            // Numbers only grow until they wrap, and no child is older than the program.
            let since = newest.filter(|newest| *newest >= self.root).map(|last| self.root..=last);
            let alive: HashSet<i32> = match since.clone().filter(|it| it.end() - it.start() < FEW) {
                Some(few) => few.filter(|pid| is_a_process(*pid)).collect(),
                None => numbered_entries("/proc").collect(),
            };
            self.members.retain(|pid| alive.contains(pid));
            self.strangers.retain(|pid| alive.contains(pid));
            let unknown = alive.into_iter().filter(|&pid| {
                (since.is_none() || pid > self.root)
                    && Some(pid) != self.bystander
                    && !self.members.contains(&pid)
                    && !self.strangers.contains(&pid)
            });
            let unknown = unknown.collect();
            let others = adopt(&mut self.members, self.supervisor, unknown);
            self.strangers.extend(others);
        }
        self.members.iter().copied().collect()
    }

    pub fn usage(&mut self) -> Usage {
        let mut usage = Usage::default();
        let mut ticks = 0;
        for pid in self.members() {
            let Some(stat) = stat(&format!("/proc/{pid}")) else { continue };
            ticks += stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
            usage.memory += stat.rss * rustix::param::page_size() as u64;
            usage.processes += 1;
            usage.threads += stat.num_threads.unsigned_abs();
            usage.running |= is_running(&stat);
        }
        usage.cpu = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        usage
    }

    pub fn root_is_alive(&self) -> bool {
        match stat(&format!("/proc/{}", self.root)) {
            Some(stat) => !is_ending(&stat),
            // Where /proc is missing or hides it, the process can still be asked for.
            None => Pid::from_raw(self.root).is_some_and(|root| test_kill_process(root).is_ok()),
        }
    }

    /// A process's own state is only that of its first thread.
    pub fn has_a_running_thread(&mut self) -> bool {
        let threads = self.members().into_iter().flat_map(thread_folders);
        threads.filter_map(|folder| stat(&folder)).any(|stat| is_running(&stat))
    }

    pub fn unlinked_bytes(&self) -> u64 {
        let open =
            self.members.iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).ok());
        let files = open.flatten().flatten().filter_map(|entry| fs::metadata(entry.path()).ok());
        files.filter(|file| file.is_file() && file.nlink() == 0).map(|file| file.len()).sum()
    }
}

/// Looks at every process, with none of `Tree`'s short cuts.
pub fn every_descendant(supervisor: i32) -> Vec<i32> {
    let mut members = HashSet::new();
    adopt(&mut members, supervisor, numbered_entries("/proc").collect());
    members.into_iter().collect()
}

/// Moves the candidates that descend from the supervisor into `members`, and returns the others.
fn adopt(members: &mut HashSet<i32>, supervisor: i32, candidates: Vec<i32>) -> Vec<i32> {
    let mut parents: Vec<(i32, i32)> = (candidates.into_iter())
        .filter_map(|pid| Some((pid, stat(&format!("/proc/{pid}"))?.ppid)))
        .collect();
    loop {
        let before = parents.len();
        parents.retain(|&(pid, parent)| {
            let ours = parent == supervisor || members.contains(&parent);
            if ours {
                members.insert(pid);
            }
            !ours
        });
        if parents.len() == before {
            // A process whose parent has just died is not yet known to be a stranger.
            let settled = |parent: &i32| fs::exists(format!("/proc/{parent}")).unwrap_or(false);
            return parents
                .iter()
                .filter(|(_, parent)| settled(parent))
                .map(|pair| pair.0)
                .collect();
        }
    }
}

pub fn thread_folders(pid: i32) -> Vec<String> {
    let tasks = format!("/proc/{pid}/task");
    numbered_entries(&tasks).map(|thread| format!("{tasks}/{thread}")).collect()
}

fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// A thread's number is none.
#[allow(unsafe_code)]
fn is_a_process(pid: i32) -> bool {
    // SAFETY: the call takes no pointer, and signal 0 is not sent.
    let exists = unsafe { libc::syscall(libc::SYS_tgkill, pid, pid, 0) } == 0;
    exists || std::io::Error::last_os_error().raw_os_error() != Some(libc::ESRCH)
}

fn newest_pid() -> Option<i32> {
    i32::try_from(LoadAverage::current().ok()?.latest_pid).ok().filter(|&pid| pid > 0)
}

/// How many threads the whole machine has.
pub fn machine_threads() -> Option<u64> {
    LoadAverage::current().ok().map(|load| load.max.into())
}
