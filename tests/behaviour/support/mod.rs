//! What the tests share: a folder to work in, the model solutions, and readers for results.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use assert_cmd::Command;
use serde_json::Value;

/// scripts/test-unprivileged names a copy that another user can run.
pub static HOMEPLATE: LazyLock<PathBuf> = LazyLock::new(|| {
    std::env::var_os("HOMEPLATE_UNDER_TEST")
        .unwrap_or(env!("CARGO_BIN_EXE_homeplate").into())
        .into()
});
pub const BASEBALL: &str = env!("CARGO_BIN_EXE_baseball");
pub const PYTHON: &str = include_str!("../../../scenarios/baseball/verify/baseball_game.py");
pub const C: &str = include_str!("../../../scenarios/baseball/verify/baseball.c");
pub const JAVA: &str = include_str!("../../../scenarios/baseball/verify/Baseball.java");
pub const JAVASCRIPT: &str = include_str!("../../../scenarios/baseball/verify/baseball.js");
pub const MENU_JAVA: &str = include_str!("../../../scenarios/baseball-menu/verify/Main.java");

/// A one-turn assignment, for tests that are not about play.
pub const GREETING: &str = r#"
    rule.greets = { title = "Greets", points = 2, hint = "Say hello." }
    message.greeting.shows = "Hello, {{ name }}"
    exploration.inputs = 0
    scenario = [{ rule = "greets", steps = [{ send = "world", expect = [{ greeting = { name = "world" } }], ends = true }] }]
"#;
pub const SHORT: &str = "exploration = { deep = false, inputs = 0 }\nsample.secret.draws = 12";
pub const GREETER: &str = "print('Hello,', input())\n";
pub const RUDE: &str = "input()\nprint('Go away')\n";

/// Ends a test that lacks a tool, saying so by name. In CI that is a failure.
macro_rules! needs {
    ($($tool:literal),+) => {
        $(if !$crate::support::is_installed($tool) { return; })+
    };
}
pub(crate) use needs;

pub fn is_installed(tool: &str) -> bool {
    which::which(tool).is_ok() || skip(&format!("{tool} is not installed"))
}

/// Always false, so that it can end a condition.
pub fn skip(why: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "{why}, and CI must run every test");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Written past the harness, which would hide it for a passing test.
    std::io::stderr().write_all(format!("SKIPPED {test}: {why}\n").as_bytes()).unwrap();
    false
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    })
}

/// The Python solution with these statements run first thing in `main`.
pub fn python_that(statements: &str) -> String {
    let indented = statements.trim().replace('\n', "\n    ");
    edited(
        PYTHON,
        &[("print(\"Play Baseball\")", &format!("{indented}\n    print(\"Play Baseball\")"))],
    )
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self::new();
        files.iter().for_each(|(name, text)| drop(desk.write(name, text)));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Any program, run here in English and with a cache of its own.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        let path = std::env::var_os("PATH").unwrap();
        let folders = [HOMEPLATE.parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&path));
        command
            .current_dir(self.path(""))
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("LC_ALL", "C");
        command.env(
            "HOMEPLATE_CACHE",
            std::env::var_os("HOMEPLATE_CACHE").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()),
        );
        for name in ["HOMEPLATE_LANG", "GITHUB_STEP_SUMMARY", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command
    }

    /// `arguments` is split as a shell would.
    pub fn homeplate(&self, arguments: &str) -> Command {
        let mut command = Command::from_std(self.command(&*HOMEPLATE));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// A built-in game is played only as far as it takes to judge each rule.
    pub fn check(&self, arguments: &str) -> Checked {
        let is_a_game = arguments.contains("-a baseball") || !arguments.contains("-a ");
        if !is_a_game || arguments.contains("--override") {
            return self.check_whole(arguments);
        }
        let aside = Self::new();
        self.check_whole(&format!(
            "--override {} {arguments}",
            quoted(aside.write("short.toml", SHORT))
        ))
    }

    pub fn check_whole(&self, arguments: &str) -> Checked {
        Checked::of(&mut self.homeplate(&format!("check --format json {arguments}")))
    }

    pub fn stdout(&self, arguments: &str) -> String {
        String::from_utf8(self.homeplate(arguments).output().unwrap().stdout).unwrap()
    }
}

pub fn quoted(path: impl AsRef<Path>) -> String {
    shlex::try_quote(path.as_ref().to_str().unwrap()).unwrap().into_owned()
}

pub struct Checked(pub Value);

impl Checked {
    /// Also holds the exit code to the result.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        assert_eq!(output.status.code(), Some(if result["passed"] == true { 0 } else { 1 }));
        Self(result)
    }

    pub fn rule(&self, id: &str) -> &Value {
        self.0["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap()
    }

    /// Advice is left out.
    pub fn with_status(&self, status: &str) -> BTreeSet<&str> {
        let rules = self.0["rules"].as_array().unwrap().iter();
        rules
            .filter(|rule| rule["status"] == status && rule["kind"] != "advice")
            .map(|rule| rule["id"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        assert!(self.0["passed"] == true && self.with_status("fail").is_empty(), "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn fails_only(&self, rules: &[&str]) -> &Self {
        assert_eq!(self.with_status("fail"), rules.iter().copied().collect(), "{:#}", self.0);
        assert!(self.with_status("unclear").is_empty(), "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn says(&self, rule: &str, words: &str) -> &Self {
        let failures = &self.rule(rule)["failures"];
        assert!(failures.to_string().contains(words), "no `{words}` in {failures:#}");
        self
    }

    #[track_caller]
    pub fn notes(&self, words: &str) -> &Self {
        assert!(
            self.0["notes"].to_string().contains(words),
            "no `{words}` in {:#}",
            self.0["notes"]
        );
        self
    }
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

/// Where files cannot be isolated, `grade` has to be told to go on.
pub const GRADE: &str = if cfg!(target_os = "linux") { "grade" } else { "grade --no-sandbox" };
