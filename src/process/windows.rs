//! Windows: a program runs over pipes, inside a job object that measures and ends its whole tree.
#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects as job;
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::{Ending, Launch, ProgramState, Protections, Usage, disk_use};

const TICK: Duration = Duration::from_millis(100);
/// Processor time is counted in steps of about 16 ms, so a shorter look would miss work.
const STILL_RUNNING: Duration = Duration::from_millis(2);
const LAST_OUTPUT: Duration = Duration::from_secs(1);

pub fn protections() -> Protections {
    Protections::default()
}

/// Job objects do the supervisor's work, so no process takes this role.
pub fn run_supervisor() {}

pub struct Child {
    process: std::process::Child,
    job: OwnedHandle,
    output: Receiver<Vec<u8>>,
    launch: Launch,
    measured: Instant,
    /// The processor time last seen, and when it last grew.
    progress: (Duration, Instant),
}

impl Child {
    pub fn spawn(launch: &Launch) -> io::Result<Self> {
        let (program, arguments) =
            launch.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let job = limited_job(launch)?;
        let (mut reader, writer) = io::pipe()?;
        // It starts suspended so that it cannot have a child before it is in the job.
        let mut process = Command::new(program)
            .args(arguments)
            .current_dir(&launch.working_folder)
            .env_clear()
            .envs(launch.environment.iter().map(|(name, value)| (name, value)))
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW)
            .spawn()?;
        // SAFETY: both handles are open for the length of the call.
        let assigned =
            unsafe { job::AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) };
        if let Err(error) = succeeded(assigned).and_then(|()| resume(process.id())) {
            let _ = process.kill();
            return Err(error);
        }
        let (sender, output) = mpsc::sync_channel(16);
        std::thread::Builder::new().spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                if sender.send(chunk[..count].to_vec()).is_err() {
                    return;
                }
            }
        })?;
        let now = Instant::now();
        let launch = launch.clone();
        Ok(Self { process, job, output, launch, measured: now, progress: (Duration::ZERO, now) })
    }

    pub fn type_line(&mut self, line: &[u8]) -> io::Result<()> {
        self.write(&[line, b"\n"].concat())
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some(input) = &mut self.process.stdin {
            // A closed pipe means that the program has stopped reading, which its reply will show.
            let _ = input.write_all(bytes);
        }
        Ok(())
    }

    pub fn end_input(&mut self) -> io::Result<()> {
        self.process.stdin = None;
        Ok(())
    }

    pub fn is_raw(&self) -> bool {
        false
    }

    pub fn pump(
        &mut self,
        output: &mut Vec<u8>,
        most: usize,
        nap: Duration,
    ) -> io::Result<Option<Ending>> {
        match self.output.recv_timeout(nap) {
            Ok(chunk) => output.extend(chunk),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(nap),
        }
        if let Some(status) = self.process.try_wait()? {
            self.stop();
            while output.len() <= most
                && let Ok(chunk) = self.output.recv_timeout(LAST_OUTPUT)
            {
                output.extend(chunk);
            }
            let cause = if status.success() { None } else { self.exceeded() };
            return Ok(cause.or(Some(Ending::Exited(status.code().unwrap_or(1)))));
        }
        if self.measured.elapsed() < TICK {
            return Ok(None);
        }
        self.measured = Instant::now();
        Ok(self.exceeded())
    }

    fn exceeded(&mut self) -> Option<Ending> {
        let limit = self.usage().exceeds(&self.launch.limits);
        limit.or_else(|| disk_use::exceeded(&self.launch, 0)).map(Ending::Exceeded)
    }

    pub fn drain(&mut self, output: &mut Vec<u8>, most: usize) -> io::Result<()> {
        while output.len() <= most
            && let Ok(chunk) = self.output.try_recv()
        {
            output.extend(chunk);
        }
        Ok(())
    }

    pub fn observe(&mut self, _silent: bool, _overdue: bool) -> ProgramState {
        ProgramState::Unknown
    }

    /// A look into the pipe would block behind the program's own read of it.
    pub fn runs_an_event_loop(&self) -> bool {
        false
    }

    pub fn has_unread_input(&self) -> bool {
        false
    }

    /// Whether the program lives and does nothing.
    pub fn is_idle(&mut self) -> bool {
        !self.usage().running && matches!(self.process.try_wait(), Ok(None))
    }

    pub fn usage(&mut self) -> Usage {
        let counts: job::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            self.query(job::JobObjectBasicAccountingInformation);
        let peaks: job::JOBOBJECT_EXTENDED_LIMIT_INFORMATION =
            self.query(job::JobObjectExtendedLimitInformation);
        let ticks = (counts.TotalUserTime + counts.TotalKernelTime).max(0) as u64;
        let cpu = Duration::from_nanos(ticks * 100);
        if cpu > self.progress.0 {
            self.progress = (cpu, Instant::now());
        }
        Usage {
            cpu,
            running: self.progress.1.elapsed() < STILL_RUNNING,
            memory: peaks.PeakJobMemoryUsed as u64,
            processes: counts.ActiveProcesses.into(),
            threads: 0,
        }
    }

    fn query<T: Default>(&self, class: job::JOBOBJECTINFOCLASS) -> T {
        let mut answer = T::default();
        let (job, size) = (self.job.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: callers pair each class with its plain-data structure, whose size is passed.
        unsafe {
            job::QueryInformationJobObject(
                job,
                class,
                (&raw mut answer).cast(),
                size,
                std::ptr::null_mut(),
            )
        };
        answer
    }

    pub fn stop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { job::TerminateJobObject(self.job.as_raw_handle(), 1) };
        let _ = self.process.wait();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The hard limits lie above the assignment's, so that passing one is seen and can be named.
fn limited_job(launch: &Launch) -> io::Result<OwnedHandle> {
    // SAFETY: null asks for an unnamed job with default security.
    let handle = owned(unsafe { job::CreateJobObjectW(std::ptr::null(), std::ptr::null()) })?;
    let mut limits = job::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = job::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | job::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        | job::JOB_OBJECT_LIMIT_ACTIVE_PROCESS
        | job::JOB_OBJECT_LIMIT_JOB_MEMORY;
    limits.BasicLimitInformation.ActiveProcessLimit = launch.limits.processes as u32 * 2;
    limits.JobMemoryLimit = usize::try_from(launch.limits.memory_bytes() * 2).unwrap_or(usize::MAX);
    // SAFETY: the structure matches the class, and its size is passed.
    succeeded(unsafe {
        job::SetInformationJobObject(
            handle.as_raw_handle(),
            job::JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    })?;
    Ok(handle)
}

/// The standard library does not hand out a new process's first thread, so it is looked up.
fn resume(process: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: every handle is checked and owned, and `entry` states its own size.
    unsafe {
        let snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        succeeded(Thread32First(snapshot.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != process {
            succeeded(Thread32Next(snapshot.as_raw_handle(), &raw mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        succeeded((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    succeeded((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: callers pass a handle that they have just been given and keep no copy.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
