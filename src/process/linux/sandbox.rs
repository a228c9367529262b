//! Confines a program between `fork` and `exec`: no privileges, and only the files it needs.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};
use rustix::process::{Resource, Signal};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::own_tmp::OwnTmp;
use super::{image, syscall_filter, tree};

use crate::process::{Access, Launch, SANITIZER_VARIABLE, rlimit};

/// The newest Landlock that this code was written against; older kernels enforce what they can.
const LANDLOCK: ABI = ABI::V6;
/// Room for other programs of the same user, whose threads the kernel counts too.
const SPARE_THREADS: u64 = 4096;
/// Java and Node start within this.
const LEAST_DATA: u64 = 1 << 30;
/// Of the 32 threads that each process may have.
const STACKS: u64 = 32 * (8 << 20);

pub fn landlock_version() -> i64 {
    const ASK_FOR_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and creates nothing.
    let version = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_FOR_VERSION)
    };
    version.max(0)
}

/// Prepares in the supervisor what the returned function applies in the child.
pub fn confinement(
    launch: &Launch,
    terminal: &Path,
) -> io::Result<impl FnMut() -> io::Result<()> + Send + Sync + use<>> {
    let version = landlock_version();
    let wants_a_tmp = launch.access.as_ref().filter(|access| access.own_tmp);
    let own_tmp = wants_a_tmp.and_then(|access| OwnTmp::prepare(launch, access).ok());
    let mut files = match &launch.access {
        Some(access) if version > 0 => {
            let tmp = own_tmp.as_ref().map(|own| own.folder.as_path());
            Some(file_rules(access, &launch.scratch, tmp, terminal).map_err(io::Error::other)?)
        }
        _ => None,
    };
    let filtered = launch.access.is_some() && syscall_filter::is_supported();
    let limits = limits(launch);
    Ok(move || {
        rlimit::lower(&limits);
        if let Some(own) = &own_tmp {
            let _ = own.enter();
        }
        humble(filtered || files.is_some())?;
        if let Some(files) = files.take() {
            files.restrict_self().map_err(io::Error::other)?;
        }
        if filtered {
            syscall_filter::apply(version)?;
        }
        Ok(())
    })
}

/// The part of confinement that is the same for every program, and that a fork inherits.
pub fn humble(drops_privileges: bool) -> io::Result<()> {
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    // If memory runs out before the supervisor's next look, the kernel takes this first.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    close_inherited_descriptors_on_exec();
    if drops_privileges { drop_privileges() } else { Ok(()) }
}

pub fn limits(launch: &Launch) -> Vec<(Resource, u64)> {
    let threads = tree::machine_threads().map(|threads| (Resource::Nproc, threads + SPARE_THREADS));
    let is_plain = launch.environment.iter().all(|(name, _)| name != SANITIZER_VARIABLE);
    threads.into_iter().chain(is_plain.then(|| (Resource::Data, most_data(launch)))).collect()
}

/// Such a program dies of a bad access before it starts.
pub fn is_too_large_to_load(launch: &Launch) -> bool {
    let machine = rustix::system::sysinfo();
    let most =
        most_data(launch).min((machine.totalram + machine.totalswap) * u64::from(machine.mem_unit));
    launch.command.first().and_then(|program| image::largest_segment(program)) > Some(most)
}

/// For a process that applies them to itself.
pub fn file_rules_to_send(launch: &Launch, terminal: &Path) -> io::Result<OwnedFd> {
    let access = launch.access.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
    let rules = file_rules(access, &launch.scratch, None, terminal).map_err(io::Error::other)?;
    Option::from(rules).ok_or(io::ErrorKind::Unsupported.into())
}

/// The kernel's limit behind the supervisor's look. It counts memory that is asked for and never
/// touched: the stack of each thread, and a runtime's heap, which is larger on a larger machine.
fn most_data(launch: &Launch) -> u64 {
    let machine = rustix::system::sysinfo();
    let share = machine.totalram * u64::from(machine.mem_unit) / 32;
    let stacks = launch.limits.processes * STACKS;
    LEAST_DATA.max(2 * launch.limits.memory_bytes()).max(share) + stacks
}

fn file_rules(
    access: &Access,
    scratch: &Path,
    tmp: Option<&Path>,
    terminal: &Path,
) -> Result<RulesetCreated, landlock::RulesetError> {
    let everything = AccessFs::from_all(LANDLOCK);
    let folders = [Some(scratch), tmp, access.shared.as_deref()].into_iter().flatten();
    let devices = [terminal, Path::new("/dev/tty"), Path::new("/dev/null")];
    Ruleset::default()
        .handle_access(everything)?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(&access.readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(
            folders,
            everything & !(AccessFs::MakeChar | AccessFs::MakeBlock),
        ))?
        .add_rules(path_beneath_rules(devices, AccessFs::from_file(LANDLOCK)))
}

/// Root keeps its user id, so that toolchains under its home still open, but none of its powers.
fn drop_privileges() -> io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

/// The grader's own caller may have left files open to it.
fn close_inherited_descriptors_on_exec() {
    const CLOSE_RANGE_CLOEXEC: libc::c_uint = 4;
    // SAFETY: this only sets a flag on descriptors; none is closed before `exec`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, CLOSE_RANGE_CLOEXEC) };
}
