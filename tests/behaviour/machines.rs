//! What the grading machine lacks never costs a mark.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;

use crate::support::*;

fn with_task(more: &str, files: &[(&str, &str)]) -> Desk {
    let desk = Desk::with(files);
    desk.write("task/assignment.toml", format!("{GREETING}\n{more}"));
    desk
}

fn install(desk: &Desk, name: &str, script: &str) {
    let path = desk.write(&format!("prefix/bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// With the installed stand-ins first on the PATH, and an empty cache.
fn homeplate(desk: &Desk, arguments: &str) -> assert_cmd::Command {
    let mut command = desk.homeplate(arguments);
    let path = format!("{}:{}", desk.path("prefix/bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("HOMEPLATE_CACHE", desk.path("cache"));
    command
}

#[test]
fn a_missing_library_is_unclear_and_named_and_a_likely_slip_is_pointed_out() {
    needs!("python3", "node", "gcc", "javac");
    for (file, source, lacking, misspelt) in [
        ("a.py", "import @", "course_tools", "randon"),
        ("a.js", "require('@')", "course-tools", "readlin"),
        ("a.c", "#include <@>\nint main() {}", "mmsystem.h", "studio.h"),
        (
            "A.java",
            "import @.*;\nclass A { public static void main(String[] a) {} }",
            "course.tools",
            "java.utl",
        ),
    ] {
        let check = |name: &str| {
            with_task("", &[(&format!("lab/{file}"), &source.replace('@', name))])
                .check("lab -a task")
        };
        assert_eq!(check(lacking).says("greets", lacking).rule("greets")["status"], "unclear");
        assert_eq!(check(misspelt).says("greets", "?)`").rule("greets")["status"], "unclear");
    }
}

#[test]
fn a_function_that_needs_a_missing_library_is_unclear() {
    needs!("python3");
    let desk = Desk::with(&[
        ("task.toml", "rule.one = {}\nfunction.one = { rule = 'one', times = 1, returns = '1' }"),
        ("lab/a.py", "import course_tools\ndef one(): return course_tools.one()"),
    ]);
    assert_eq!(
        desk.check("lab -a task.toml").says("one", "course_tools").rule("one")["status"],
        "unclear"
    );
}

const OWN_LANGUAGE: &str = r#"
    tool.toy = { names = ["toy"], since.3 = "needs three" }
    toolchain.toy = { extensions = ["toy"], run = ["{toy}", "{entry}"], hello = "echo hello" }
"#;
const GREETS: &str = "read name; echo \"Hello, $name\"";

fn toy(version: &str, runs: &str) -> String {
    format!("[ \"$1\" = --version ] && echo 'toy {version}' && exit\n{runs}")
}

#[test]
fn the_newest_tool_that_works_is_used_and_recorded() {
    for (newest, used) in [(". ./$1", "2.10.0"), ("exit 1", "2.9.1")] {
        let desk = with_task(OWN_LANGUAGE, &[("lab/a.toy", GREETS)]);
        install(&desk, "toy", &toy("2.9.1", ". ./$1"));
        install(&desk, "toy-2.10", &toy("2.10.0", newest));
        let checked = Checked::of(&mut homeplate(&desk, "check lab -a task -f json"));
        assert_eq!(checked.passes().0["tools"]["toy"], used);
    }
}

#[test]
fn a_tool_that_pinning_breaks_grades_without_it() {
    let language = OWN_LANGUAGE.replace("hello =", "pin = 'node', hello =");
    let breaks = ". ./$1; [ -z \"$HOMEPLATE_PINS\" ] || kill -SEGV $$";
    for (runs, is_pinned) in [(". ./$1", true), (breaks, false)] {
        let desk = with_task(&language, &[("lab/a.toy", GREETS)]);
        install(&desk, "toy", &toy("2.9.1", runs));
        let checked = Checked::of(&mut homeplate(&desk, "check lab -a task -f json"));
        assert_eq!(checked.passes().0["pinned"][0] == "dice", is_pinned);
    }
}

#[test]
fn a_tool_that_is_too_old_gives_no_grade() {
    let desk = with_task(OWN_LANGUAGE, &[("lab/a.toy", "echo needs three; exit 1")]);
    install(&desk, "toy", &toy("2.9.1", ". ./$1"));
    let checked = Checked::of(&mut homeplate(&desk, "check lab -a task -f json"));
    assert_eq!(checked.says("greets", "toy 3 or later").rule("greets")["status"], "unclear");
    desk.write("least.toml", "tool.toy.least = '2.10'");
    homeplate(&desk, "check lab -a task --override least.toml")
        .assert()
        .code(3)
        .stderr(contains("2.10 or later"));
}

#[test]
fn a_toolchain_that_cannot_run_our_own_program_is_exit_3() {
    let desk = with_task(OWN_LANGUAGE, &[("lab/a.toy", GREETS)]);
    install(&desk, "toy", &toy("2.9.1", "echo cannot open its settings; exit 1"));
    homeplate(&desk, "check lab -a task").assert().code(3).stderr(contains("its settings"));
    homeplate(&desk, "doctor -a task --languages toy")
        .assert()
        .code(3)
        .stdout(contains("its settings"));
}

#[test]
fn fetch_installs_the_assignments_packages_and_the_manifest_only_picks_a_version() {
    needs!("node");
    let desk = with_task(
        "libraries.npm = ['words@2.0.0', 'words@1.5.0']",
        &[
            (
                "lab/a.js",
                "process.stdin.once('data', (name) => { console.log(require('words'), `${name}`); process.exit(0); });",
            ),
            ("lab/package.json", r#"{ "dependencies": { "words": "^1.0.0", "other": "1" } }"#),
        ],
    );
    let npm = format!(
        "for last; do :; done; echo $* >>{}; mkdir -p node_modules/words\n[ $last = words@1.5.0 ] && word=Hello,\necho \"module.exports = '$word'\" >node_modules/words/index.js",
        quoted(desk.path("asked"))
    );
    install(&desk, "npm", &npm);
    let check = || Checked::of(&mut homeplate(&desk, "check lab -a task -f json"));
    check().says("greets", "homeplate fetch");
    homeplate(&desk, "fetch -a task").assert().success();
    homeplate(&desk, "fetch -a task").assert().success().stdout(contains("already here"));
    check().passes();
    let asked = desk.read("asked");
    assert!(asked.matches("--ignore-scripts").count() == 2 && !asked.contains("other"), "{asked}");
    empty_every_file(&desk.path("cache/libraries"), "index.js");
    check().says("greets", "homeplate fetch");
    homeplate(&desk, "fetch -a task").assert().success();
    check().passes();
}

#[test]
fn a_fetched_jar_is_on_the_classpath_and_a_page_is_no_jar() {
    needs!("javac", "jar", "curl");
    let desk = Desk::with(&[
        (
            "Words.java",
            "package course; public class Words { public static String HELLO = \"Hello, \"; }",
        ),
        (
            "lab/Hi.java",
            "class Hi { public static void main(String[] a) { System.out.println(course.Words.HELLO + new java.util.Scanner(System.in).next()); } }",
        ),
        ("course.jar", "<html>Sign in</html>"),
    ]);
    desk.write(
        "task.toml",
        format!("{GREETING}\nlibraries.jars = ['file://{}']", desk.path("course.jar").display()),
    );
    homeplate(&desk, "fetch -a task.toml").assert().code(3).stderr(contains("no jar"));
    let pack = "javac -d . Words.java && rm course.jar && jar cf course.jar course";
    assert!(desk.command("sh").args(["-c", pack]).status().unwrap().success());
    homeplate(&desk, "fetch -a task.toml").assert().success();
    Checked::of(&mut homeplate(&desk, "check lab -a task.toml -f json")).passes();
}

#[cfg(target_os = "linux")]
#[test]
fn the_kernel_refuses_memory_before_any_look_could() {
    needs!("python3");
    let asks = "import mmap, os\nhalf = os.sysconf('SC_PHYS_PAGES') * mmap.PAGESIZE // 2\ntry: mmap.mmap(-1, max(half, 1 << 31), mmap.MAP_PRIVATE)\nexcept OSError: print('Hello,', input())";
    with_task("", &[("lab/a.py", asks)]).check("lab -a task").passes();
}

fn empty_every_file(folder: &std::path::Path, ending: &str) {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> =
        files.filter(|path| path.is_file() && path.to_string_lossy().ends_with(ending)).collect();
    assert!(!files.is_empty(), "no {ending} in {}", folder.display());
    files.iter().for_each(|path| std::fs::write(path, "").unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn a_damaged_build_or_kit_is_made_again() {
    needs!("gcc");
    let program =
        "#include <stdio.h>\nint main() { char a[9]; scanf(\"%s\", a); printf(\"Hello, %s\", a); }";
    let desk = with_task("", &[("lab/a.c", program)]);
    let check = || Checked::of(&mut homeplate(&desk, "check lab -a task -f json"));
    check().passes();
    for ending in ["program", "pins.so", ""] {
        empty_every_file(&desk.path("cache"), ending);
        assert_eq!(check().passes().0["pinned"][0], "dice");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_temporary_folder_gives_no_grade_and_a_re_run_gives_one() {
    needs!("python3", "unshare");
    // The file is gone before the program fails, and nothing names the cause.
    let program = "import tempfile\ntry:\n    with tempfile.TemporaryFile() as file: file.write(bytes(3 << 20))\n\
        except OSError: exit()\nprint('Hello,', input())";
    let desk = with_task("", &[("class/a.py", program), ("small/.keep", "")]);
    let grade = "homeplate grade class -a task --out out";
    for size in ["16k", "2m"] {
        let line = format!("mount -t tmpfs -o size={size} none small && TMPDIR=$PWD/small {grade}");
        let mut cramped = desk.command("unshare");
        cramped.args(["-rm", "sh", "-c", &line]).env("HOMEPLATE_CACHE", desk.path("cache"));
        let output = cramped.output().unwrap();
        if output.status.code() == Some(1) && !skip("user namespaces are forbidden") {
            return;
        }
        assert_eq!(output.status.code(), Some(3), "{output:?}");
    }
    homeplate(&desk, &grade["homeplate".len()..]).assert().success();
    assert_eq!(crate::class::table(&desk, &["score"]), serde_json::json!([[2]]));
}

#[test]
fn a_pinned_library_wins_over_the_version_that_another_would_bring() {
    needs!("python3");
    let task = format!("{GREETING}\nlibraries.pip = ['words==1.0', 'tools==1.0']");
    let desk = Desk::with(&[
        ("task.toml", &task),
        ("lab/a.py", "import tools, words\nprint(words.HELLO, input())"),
    ]);
    for (name, version, code, needs) in [
        ("words", "1.0", "HELLO = 'Hello,'", ""),
        ("words", "2.0", "HELLO = 'Bye,'", ""),
        ("tools", "1.0", "", "Requires-Dist: words\n"),
    ] {
        let info = |file: &str| format!("{name}-{version}.dist-info/{file}");
        let metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}");
        let wheel = zip(&[
            (&format!("{name}.py"), code.as_bytes()),
            (&info("METADATA"), metadata.as_bytes()),
            (&info("WHEEL"), b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"),
            (&info("RECORD"), b""),
        ]);
        desk.write(&format!("wheels/{name}-{version}-py3-none-any.whl"), wheel);
    }
    let mut fetch = desk.homeplate("fetch -a task.toml");
    fetch.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", desk.path("wheels"));
    fetch
        .env("HOMEPLATE_CACHE", desk.path("cache"))
        .assert()
        .success()
        .stdout("words==1.0: fetched\ntools==1.0: fetched\n");
    Checked::of(
        desk.homeplate("check lab -a task.toml -f json").env("HOMEPLATE_CACHE", desk.path("cache")),
    )
    .passes();
}
