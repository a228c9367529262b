//! macOS: a program's tree is its process group. There is no sandbox, and no wait can be observed.
#![allow(unsafe_code)]

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Launch, ProgramState, Protections, Usage};

const MOST_PROCESSES: usize = 4096;

unsafe extern "C" {
    /// The libc crate deprecates its own binding, but the call is stable.
    fn mach_timebase_info(ratio: *mut [u32; 2]) -> libc::c_int;
}

/// macOS maps any size.
pub fn is_too_large_to_load(_: &Launch) -> bool {
    false
}

pub fn adopt_orphans() {}

/// Every program starts afresh here.
#[derive(Default)]
pub struct Forker {}

impl Forker {
    pub fn start(
        &mut self,
        _: &Launch,
        _: &Path,
        _: &std::fs::File,
    ) -> Option<rustix::process::Pid> {
        None
    }

    pub fn bystander(&self) -> Option<i32> {
        None
    }

    pub fn news(&self) -> Option<std::os::fd::BorrowedFd<'_>> {
        None
    }

    pub fn hear_the_end(&mut self) -> std::io::Result<std::process::ExitStatus> {
        Err(std::io::ErrorKind::NotConnected.into())
    }

    pub fn end(&mut self, _root: rustix::process::Pid) -> bool {
        false
    }
}

pub fn protections(_child: Option<i32>) -> Protections {
    Protections::default()
}

pub fn confinement(
    _launch: &Launch,
    _terminal: &Path,
) -> io::Result<impl FnMut() -> io::Result<()> + Send + Sync + use<>> {
    Ok(|| Ok(()))
}

pub struct Tree {
    group: i32,
}

impl Tree {
    pub fn below(_supervisor: i32, root: i32, _bystander: Option<i32>) -> Self {
        Self { group: root }
    }

    pub fn usage(&mut self) -> Usage {
        let mut usage = Usage::default();
        let mut ratio = [1, 1];
        // SAFETY: the call fills two 32-bit integers.
        unsafe { mach_timebase_info(&raw mut ratio) };
        for task in list(libc::proc_listpgrppids, self.group).into_iter().filter_map(task_info) {
            let ticks = task.pti_total_user + task.pti_total_system;
            usage.cpu += Duration::from_nanos(ticks * u64::from(ratio[0]) / u64::from(ratio[1]));
            usage.memory += task.pti_resident_size;
            usage.processes += 1;
            usage.threads += task.pti_threadnum.max(0) as u64;
            usage.running |= task.pti_numrunning > 0;
        }
        usage
    }

    /// Open files of other processes are not measured here.
    pub fn unlinked_bytes(&self) -> u64 {
        0
    }
}

pub fn every_descendant(ancestor: i32) -> Vec<i32> {
    let children = list(libc::proc_listchildpids, ancestor);
    children.iter().flat_map(|&child| every_descendant(child)).chain(children.clone()).collect()
}

type Lister = unsafe extern "C" fn(libc::pid_t, *mut libc::c_void, libc::c_int) -> libc::c_int;

fn list(lister: Lister, key: i32) -> Vec<i32> {
    let mut pids = vec![0; MOST_PROCESSES];
    // SAFETY: the buffer is as long as the size that is passed.
    unsafe { lister(key, pids.as_mut_ptr().cast(), size_of_val(pids.as_slice()) as libc::c_int) };
    pids.retain(|&pid| pid > 0);
    pids
}

fn task_info(pid: i32) -> Option<libc::proc_taskinfo> {
    let mut info = std::mem::MaybeUninit::<libc::proc_taskinfo>::uninit();
    let size = size_of::<libc::proc_taskinfo>() as libc::c_int;
    // SAFETY: the buffer has the size that is passed, and is read only if it was filled.
    unsafe {
        let filled =
            libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}

pub struct Watcher(Tree);

impl Watcher {
    pub fn new(tree: Tree, _terminal: PathBuf) -> Self {
        Self(tree)
    }

    pub fn usage(&mut self) -> Usage {
        self.0.usage()
    }

    /// A process that has ended has no task, even before it is reaped.
    pub fn has_seen_an_event_loop(&self) -> bool {
        false
    }

    pub fn is_alive(&self) -> bool {
        task_info(self.0.group).is_some()
    }

    pub fn observe(&mut self, _silent: bool, _overdue: bool) -> ProgramState {
        ProgramState::Unknown
    }
}
