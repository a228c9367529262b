//! What to run and under which limits, and the ways in which it can end.

use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::disk::listing::MEGABYTE;

/// The argument that makes this executable the process that starts and watches programs.
pub const SUPERVISOR_ROLE: &str = "__supervisor";
/// A program that gets it reserves terabytes, and touches little of them.
pub const SANITIZER_VARIABLE: &str = "ASAN_OPTIONS";

/// A terminal ends input for one read only, where a pipe ends it for good.
pub(super) const ENDS_OF_INPUT: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub command: Vec<String>,
    pub working_folder: PathBuf,
    /// The whole environment; nothing is inherited.
    pub environment: Vec<(String, String)>,
    /// The only folder that the program may change, apart from `Access::shared`.
    pub scratch: PathBuf,
    /// What the scratch folder held at the start, which does not count as the program's use.
    pub scratch_bytes: u64,
    /// `None` runs without a sandbox.
    pub access: Option<Access>,
    pub limits: Limits,
    /// The command is Python and a file, which may run in a fork of a started interpreter.
    pub may_fork: bool,
    /// Modules that the file begins by importing, which that interpreter may have loaded.
    pub imports: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub readable: Vec<PathBuf>,
    /// A compiler's own cache, writable during builds.
    pub shared: Option<PathBuf>,
    /// Gives the program a /tmp of its own, where the system allows that.
    pub own_tmp: bool,
}

const SYSTEM_FOLDERS: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/proc",
    "/sys",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
];

/// /etc also holds passwords, keys and tokens, so only these beginnings of names are readable.
const SYSTEM_SETTINGS: &[&str] = &[
    "ld.so",
    "ld-musl",
    "java",
    "crypto-policies",
    "localtime",
    "timezone",
    "locale",
    "nsswitch",
    "os-release",
    "python",
    "perl",
    "terminfo",
    "inputrc",
    "mime.types",
    "alternatives",
];
const SYSTEM_FILES: &[&str] = &["/etc/passwd", "/etc/group", "/etc/ssl/openssl.cnf"];

impl Access {
    /// The system and `toolchains`, less every `private` path that lies inside them.
    pub fn to_system(toolchains: &[PathBuf], private: &[PathBuf]) -> Self {
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name();
            SYSTEM_SETTINGS.iter().any(|start| name.to_string_lossy().starts_with(start))
        });
        let mut roots: Vec<PathBuf> = (SYSTEM_FOLDERS.iter().chain(SYSTEM_FILES))
            .map(PathBuf::from)
            .chain(settings.map(|entry| entry.path()))
            .chain(toolchains.iter().cloned())
            .filter_map(|path| dunce::canonicalize(path).ok())
            .collect();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        let mut access = Self::default();
        for root in roots {
            access.allow_around(root, private);
        }
        access
    }

    /// Landlock can only allow, so a folder that holds a private path is allowed entry by entry.
    fn allow_around(&mut self, root: PathBuf, private: &[PathBuf]) {
        if private.contains(&root) {
            return;
        }
        if !private.iter().any(|path| path.starts_with(&root)) {
            self.readable.push(root);
            return;
        }
        for entry in fs::read_dir(&root).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.allow_around(entry.path(), private);
            }
        }
    }

    pub fn allow(&mut self, path: &Path) {
        self.readable.push(path.to_owned());
    }
}

/// What a program may use.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Limits {
    /// Longest wait for one reply. It is stretched while the program is kept from a busy processor.
    #[schemars(range(min = 0.1, max = 3600))]
    pub seconds: f64,
    /// Processor time for one reply.
    #[schemars(range(min = 0.1, max = 3600))]
    pub cpu_seconds: f64,
    /// Resident memory of all its processes together.
    #[schemars(range(min = 16, max = 1_000_000))]
    pub memory_mb: u64,
    /// Processes alive at once.
    #[schemars(range(min = 1, max = 10_000))]
    pub processes: u64,
    /// Size of one file that it writes.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub file_mb: u64,
    /// Size of everything that it writes.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub disk_mb: u64,
    /// Length of one reply.
    #[schemars(range(min = 1, max = 16_384))]
    pub output_kb: u64,
}

impl Limits {
    pub fn memory_bytes(&self) -> u64 {
        self.memory_mb * MEGABYTE
    }

    pub fn file_bytes(&self) -> u64 {
        self.file_mb * MEGABYTE
    }
}

/// A limit that was passed, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    Wall(f64),
    Cpu(f64),
    Memory(u64),
    Processes(u64),
    FileSize(u64),
    Disk(u64),
    Output(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
}

impl Ending {
    pub fn is_timeout(self) -> bool {
        matches!(self, Self::Exceeded(Limit::Wall(_) | Limit::Cpu(_)))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_private_folder_inside_a_toolchain_is_carved_out() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["bin", "share/class", "share/doc"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        let access = Access::to_system(std::slice::from_ref(&root), &[root.join("share/class")]);
        let mut inside: Vec<_> =
            access.readable.iter().filter_map(|path| path.strip_prefix(&root).ok()).collect();
        inside.sort();
        assert_eq!(inside, [Path::new("bin"), Path::new("share/doc")]);
    }
}
