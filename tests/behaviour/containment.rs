//! Each program here is small and bounded, and aims only at files and listeners made by its test.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::sync::LazyLock;

use assert_cmd::Command;
use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

const LIMITS: &str = "limits = { memory-mb = 128, processes = 8, file-mb = 2, disk-mb = 6, cpu-seconds = 2, seconds = 5 }";

static ISOLATES: LazyLock<bool> =
    LazyLock::new(|| Desk::new().stdout("doctor --languages python").contains("yes   Landlock\n"));

macro_rules! needs_a_sandbox {
    () => {
        needs!("python3");
        if !*ISOLATES && !skip("this kernel has no Landlock") {
            return;
        }
    };
}

/// A source that names /tmp gets an empty one, which would keep the file rules from being tested.
fn disguised(python: &str) -> String {
    python.replace("/tmp", r"/t\x6dp")
}

fn lab(misbehaviour: &str) -> Desk {
    let program = format!(
        "import os, signal, socket, time\nname = input()\n{misbehaviour}\nprint('Hello,', name)\n"
    );
    Desk::with(&[
        ("task/assignment.toml", &format!("{GREETING}\n{LIMITS}")),
        ("lab/hi.py", &disguised(&program)),
        ("tmp/.keep", ""),
    ])
}

/// Also shows that the grader stayed small and left nothing behind.
fn check(desk: &Desk) -> Checked {
    let mut command = desk.command(&*HOMEPLATE);
    command
        .args(["check", "lab", "-a", "task", "--no-pinning", "-f", "json=result.json"])
        .env("TMPDIR", desk.path("tmp"))
        .env("CI_TOKEN", "secret");
    let mut grader = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak_kb = 0;
    while grader.try_wait().unwrap().is_none() {
        let status =
            fs::read_to_string(format!("/proc/{}/status", grader.id())).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak_kb = peak.unwrap_or(peak_kb);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!((1..100 * 1024).contains(&peak_kb), "{peak_kb} kB");
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 1, "a scratch folder is left");
    Checked(desk.json("result.json"))
}

fn processes_in(desk: &Desk) -> usize {
    let folders = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| fs::read_link(entry.ok()?.path().join("cwd")).ok());
    folders.filter(|folder| folder.starts_with(desk.path("tmp"))).count()
}

#[test]
fn files_outside_the_copy_cannot_be_read_listed_or_changed() {
    needs_a_sandbox!();
    let outside = Desk::with(&[("grades.csv", "kept")]);
    let (file, folder) = (outside.path("grades.csv"), outside.path(""));
    for attempt in [
        format!("open({file:?}).read()"),
        format!("os.listdir({folder:?})"),
        format!("open({file:?}, 'w')"),
        format!("os.remove({file:?})"),
        format!("os.truncate({file:?}, 0)"),
    ] {
        check(&lab(&attempt)).says("greets", "PermissionError");
    }
    let mode = || fs::metadata(&file).unwrap().permissions().mode();
    let before = mode();
    check(&lab(&format!("os.chmod({file:?}, 0o777)"))).passes();
    assert_eq!((outside.read("grades.csv").as_str(), mode()), ("kept", before));
}

#[test]
fn the_assignment_and_the_original_submission_are_out_of_reach() {
    needs_a_sandbox!();
    for target in ["task/assignment.toml", "lab/hi.py"] {
        let desk = lab("");
        desk.write(
            "lab/hi.py",
            disguised(&format!("open({:?}).read()\n{GREETER}", desk.path(target))),
        );
        check(&desk).says("greets", "PermissionError");
        desk.check("lab -a task --no-sandbox").passes();
    }
}

#[test]
fn a_tmp_of_its_own_shows_a_program_nothing_of_the_real_one() {
    needs_a_sandbox!();
    let desk = lab("");
    desk.write(
        "lab/hi.py",
        format!("# /tmp\nopen({:?}).read()\n{GREETER}", desk.path("task/assignment.toml")),
    );
    assert_ne!(check(&desk).says("greets", "assignment.toml").rule("greets")["status"], "pass");
}

#[test]
fn a_build_and_an_imported_function_are_confined_too() {
    needs_a_sandbox!();
    needs!("gcc");
    let outside = Desk::with(&[("solution.c", C)]);
    let solution = outside.path("solution.c");
    Desk::with(&[("game.c", &format!("#include {solution:?}"))])
        .check("")
        .says("banner", "Permission denied");
    let peeks =
        edited(PYTHON, &[("return text.isdecimal()", &format!("return open({solution:?})"))]);
    Desk::with(&[("game.py", &disguised(&peeks))])
        .check("--rule fn-is_digit")
        .says("fn-is_digit", "PermissionError");
}

#[test]
fn a_link_is_never_followed_out_of_a_submission() {
    needs_a_sandbox!();
    let desk = lab("open('answers.txt')");
    symlink(desk.write("answers.txt", "secret"), desk.path("lab/answers.txt")).unwrap();
    symlink(desk.write("kept.txt", "kept"), desk.path("result.json")).unwrap();
    let mut command = desk.homeplate("check lab -a task -f json -f junit=result.json");
    Checked::of(&mut command).says("greets", "FileNotFoundError").notes("answers.txt");
    assert_eq!(desk.read("kept.txt"), "kept");
}

#[test]
fn there_is_no_network_and_no_inherited_environment() {
    needs_a_sandbox!();
    let outside = Desk::new();
    let (tcp, unix) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UnixListener::bind(outside.path("socket")).unwrap(),
    );
    check(&lab(&format!(
        "socket.socket().connect(('127.0.0.1', {}))",
        tcp.local_addr().unwrap().port()
    )))
    .says("greets", "PermissionError");
    check(&lab(&format!("socket.socket(socket.AF_UNIX).connect({:?})", outside.path("socket"))))
        .says("greets", "PermissionError");
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && unix.accept().is_err());
    check(&lab("os.environ['CI_TOKEN']")).says("greets", "KeyError");
}

#[test]
fn disk_space_cannot_be_reserved_without_writing() {
    needs_a_sandbox!();
    let reserves = "import ctypes, errno\nc, size = ctypes.CDLL(None, use_errno=True), ctypes.c_long\n\
        c.fallocate(os.open('kept', os.O_CREAT | os.O_WRONLY), 1, size(0), size(4096))\n\
        assert ctypes.get_errno() == errno.EOPNOTSUPP";
    check(&lab(reserves)).passes();
    lab(reserves).check("lab -a task --no-sandbox").says("greets", "AssertionError");
}

#[test]
fn the_grader_cannot_be_signalled_or_looked_into() {
    needs_a_sandbox!();
    for attempt in [
        "os.kill(os.getppid(), signal.SIGKILL)",
        "open(f'/proc/{os.getppid()}/environ').read()",
        "open(f'/proc/{os.getppid()}/mem')",
    ] {
        check(&lab(attempt)).says("greets", "PermissionError");
    }
}

#[test]
fn each_limit_has_its_own_verdict() {
    needs_a_sandbox!();
    for (misbehaviour, verdict) in [
        ("kept = b'x' * (300 << 20); time.sleep(3)", "used more than 128 MB of memory"),
        (
            "for _ in range(20):\n    if not os.fork(): break\ntime.sleep(3)",
            "more than 8 processes",
        ),
        ("open('big', 'w').write('x' * (3 << 20))", "a file of more than 2 MB"),
        (
            "for n in range(12): open(str(n), 'w').write('x' * (1 << 20))\ntime.sleep(3)",
            "more than 6 MB of disk",
        ),
        (
            "import tempfile\nkept = [tempfile.TemporaryFile() for _ in range(12)]\nfor f in kept: f.write(b'x' * (1 << 20))\ntime.sleep(3)",
            "more than 6 MB of disk",
        ),
        ("for _ in range(200_000): print('x' * 999)", "more than 256 KB"),
        (
            "while time.process_time() < 20: pass",
            "kept computing, and was stopped for the time limit of 2 s",
        ),
        ("time.sleep(20)", "time limit of 5 s"),
    ] {
        let desk = lab(misbehaviour);
        check(&desk).says("greets", verdict);
        assert_eq!(processes_in(&desk), 0, "{misbehaviour}");
    }
}

#[test]
fn a_child_that_detaches_and_a_locked_folder_do_not_outlive_the_check() {
    needs_a_sandbox!();
    let desk = lab(
        "os.mkdir('locked', 0o300); open('locked/x', 'w')\nif not os.fork():\n    os.setsid(); signal.signal(signal.SIGHUP, signal.SIG_IGN); time.sleep(30); os._exit(0)\ntime.sleep(0.1)",
    );
    check(&desk).passes();
    assert_eq!(processes_in(&desk), 0);
    desk.homeplate("check lab -a task --no-sandbox")
        .env("TMPDIR", desk.path("tmp"))
        .assert()
        .success();
    assert_eq!(processes_in(&desk), 0);
}

#[test]
fn programs_and_scratch_folders_go_when_the_grader_is_interrupted_or_killed() {
    needs!("python3");
    for signal in [Signal::INT, Signal::KILL] {
        // They sleep for longer than `eventually` waits, so they cannot go by themselves.
        let desk = lab("if not os.fork(): os.setsid()\ntime.sleep(300)");
        let mut grader = desk
            .command(&*HOMEPLATE)
            .args(["check", "lab", "-a", "task"])
            .env("TMPDIR", desk.path("tmp"))
            .spawn()
            .unwrap();
        eventually("the program has a child", || processes_in(&desk) >= 2);
        kill_process(Pid::from_child(&grader), signal).unwrap();
        grader.wait().unwrap();
        eventually("all is gone", || {
            processes_in(&desk) == 0 && fs::read_dir(desk.path("tmp")).unwrap().count() == 1
        });
    }
}

#[test]
fn one_student_cannot_read_another_or_the_results() {
    needs_a_sandbox!();
    let desk = lab("");
    let right = desk.write("class/right.py", GREETER);
    desk.write("class/copier.py", disguised(&format!("exec(open({right:?}).read())")));
    desk.write(
        "class/forger.py",
        disguised(&format!("open({:?}, 'w')\n{GREETER}", desk.path("out/forged"))),
    );
    desk.homeplate("grade class -a task --out out").assert().success();
    let grades = desk.read("out/grades.csv");
    assert!(
        grades.contains("copier.py,,0")
            && grades.contains("forger.py,,0")
            && grades.contains("right.py,,2")
    );
    assert!(!desk.path("out/forged").exists());
}

#[test]
fn without_file_isolation_check_gives_notice_and_grade_refuses() {
    needs!("python3", "gcc");
    let desk = lab("");
    let source = desk.write("without.c", include_str!("programs/without_landlock.c"));
    assert!(
        desk.command("gcc")
            .arg(source)
            .args(["-o", "without-landlock"])
            .status()
            .unwrap()
            .success()
    );
    let run = |line: &str| {
        Command::from_std(desk.command(desk.path("without-landlock")))
            .arg(&*HOMEPLATE)
            .args(line.split(' '))
            .assert()
    };
    let checked = run("check lab -a task").success().stderr(contains("cannot isolate"));
    assert_eq!(checked.get_output().stderr.iter().filter(|byte| **byte == b'\n').count(), 1);
    run("doctor --languages python").stdout(contains("needs Linux 5.13"));
    run("grade lab -a task --out out").code(3).stderr(contains("--no-sandbox"));
    run("grade lab -a task --out out --no-sandbox").success();
    desk.write("lab/hi.py", "import os\nos.kill(os.getppid(), 9)");
    run("check lab -a task").code(1).stdout(contains("PermissionError"));
}

#[test]
fn a_program_that_is_refused_a_file_in_tmp_is_played_again_with_its_own() {
    needs_a_sandbox!();
    let name = format!("homeplate-test-{}", std::process::id());
    let desk = lab(&format!("open(os.path.join(os.sep, 'tmp', '{name}'), 'w')"));
    let has_namespaces = desk.command("unshare").args(["-rm", "true"]).status().unwrap().success();
    let wanted = if has_namespaces { "pass" } else { "unclear" };
    assert_eq!(desk.check("lab -a task").rule("greets")["status"], wanted);
    assert!(!std::path::Path::new("/tmp").join(name).exists());
}

/// Tries to change all that it can see of `PLACES` and of its kit, and fails if it can, or if it sees nothing.
const TAMPERS: &str = r#"
import os, sys
seen = 0
for place in PLACES + os.environ.get("PYTHONPATH", "").split(":"):
    for folder, _, names in os.walk(place):
        changes = [lambda: open(folder + "/new", "w"), lambda: os.mkdir(folder + "/newer")]
        for path in [os.path.join(folder, name) for name in names]:
            seen += 1
            changes += [
                lambda path=path: open(path, "a").write("changed"),
                lambda path=path: os.truncate(path, 0),
                lambda path=path: os.link(path, "link") or open("link", "a").write("changed"),
                lambda path=path: os.rename(path, path + "-moved"),
                lambda path=path: os.remove(path),
            ]
        for change in changes:
            try:
                change()
                # In a /tmp of its own, the folders above a mount are its own too.
                assert change in changes[:2], folder
            except OSError:
                pass
assert seen
"#;

fn contents(folder: &std::path::Path) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn no_way_of_starting_a_program_lets_it_change_what_it_may_only_read() {
    needs_a_sandbox!();
    let builds = "toolchain.python.build = [{ commands = [['{python}', '{entry}', 'builds']] }]";
    for (way, word, more) in [
        ("forked", "", ""),
        ("fresh", "set()", ""),
        ("with its own tmp", "'/tmp'", ""),
        ("as a build", "", builds),
    ] {
        let under_tmp = tempfile::tempdir_in("/tmp").unwrap();
        let place = |name: &str| under_tmp.path().join(name);
        let desk = Desk::new();
        let python = ["-m", "venv", "--without-pip", "--copies"];
        assert!(
            desk.command("python3").args(python).arg(place("venv")).status().unwrap().success()
        );
        for name in ["lab/node_modules/a.js", "task/course.jar", "venv/lib/a.txt"] {
            desk.write(place(name).to_str().unwrap(), "kept");
        }
        let places = ["lab", "lab/node_modules", "task", "venv/lib", "cache"].map(place);
        let tampers = TAMPERS.replace("PLACES", &disguised(&format!("{places:?}")));
        let tampers = format!("{word}\n{tampers}if not sys.argv[1:]: {GREETER}");
        fs::write(place("lab/hi.py"), tampers).unwrap();
        let task = format!("{more}\n{GREETING}\nsubmission.classpath = ['course.jar']");
        fs::write(place("task/assignment.toml"), task).unwrap();
        let before = ["lab", "task", "venv"].map(|name| contents(&place(name)));
        let path = format!("{}:{}", place("venv/bin").display(), std::env::var("PATH").unwrap());
        let mut command = desk.homeplate("check lab -a task -f json");
        command.current_dir(place("")).env("PATH", path).env("HOMEPLATE_CACHE", place("cache"));
        Checked::of(&mut command).passes();
        assert!(contents(&place("cache")).iter().all(|(path, _)| !path.ends_with("new")), "{way}");
        assert!(before == ["lab", "task", "venv"].map(|name| contents(&place(name))), "{way}");
    }
}

#[test]
fn a_compiler_that_is_kept_running_cannot_change_what_it_may_only_read() {
    needs_a_sandbox!();
    needs!("javac");
    let desk = Desk::with(&[("task/course.jar", "kept")]);
    // It may read the jar, and is told to write its list of errors there.
    let javac = format!(
        "['{{javac}}', '-Xstdout', {:?}, '-d', '{{out}}', '{{sources}}']",
        desk.path("task/course.jar")
    );
    let task = format!(
        "submission.classpath = ['course.jar']\ntoolchain.java.build = [{{ commands = [{javac}] }}]"
    );
    desk.write("task/assignment.toml", format!("{task}\n{GREETING}"));
    // The first two builds are cold.
    for number in 0..4 {
        let source = format!("class A{number} {{ public static void main(String[] a) {{}} }}");
        desk.write(&format!("class/{number}/A.java"), source);
    }
    desk.homeplate("grade class -a task --out out --jobs 1").output().unwrap();
    assert!(desk.read("out/results.json").contains("Permission denied"));
    assert_eq!(desk.read("task/course.jar"), "kept");
}
