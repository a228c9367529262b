//! A forked interpreter and a compiler that is kept running must be as good as fresh ones.

use crate::support::*;

/// The lines that a program prints in each of six runs.
fn printed_in_six_runs(files: &[(&str, &str)]) -> Vec<String> {
    let desk = Desk::with(files);
    let test = |n| format!("rule.r{n} = {{}}\n");
    let run = |n| format!("[[test]]\nrule = 'r{n}'\nargs = ['{n}']\ndialogue = 'never'\n");
    desk.write("task.toml", (0..6).map(test).chain((0..6).map(run)).collect::<String>());
    let result = desk.check("lab -a task.toml --jobs 1");
    let said = regex::Regex::new(r"<(.*?)>").unwrap();
    let of = |n| {
        let rule = result.rule(&format!("r{n}")).to_string();
        said.captures(&rule).unwrap_or_else(|| panic!("{rule}"))[1].to_owned()
    };
    (0..6).map(of).collect()
}

fn kinds(lines: &[String]) -> usize {
    lines.iter().collect::<std::collections::BTreeSet<_>>().len()
}

#[test]
fn a_python_run_is_a_fork_that_keeps_nothing_of_the_one_before() {
    needs!("python3");
    let program = r#"
import builtins, os, random, sys
is_a_fork = b"-c" in open("/proc/self/cmdline", "rb").read()
is_fresh = not (hasattr(builtins, "left") or "LEFT" in os.environ or os.path.exists("left"))
builtins.left = os.environ["LEFT"] = open("left", "w").name
is_its_own = os.getpgid(0) == os.getpid() == os.tcgetpgrp(0)
print(f"<{is_a_fork} {is_fresh} {is_its_own} {__name__} {sys.argv[0]}|{random.random()}>")
"#;
    let lines = printed_in_six_runs(&[("lab/a.py", program)]);
    assert!(
        lines.iter().all(|line| line.starts_with("True True True __main__ a.py|")),
        "{lines:?}"
    );
    assert_eq!(kinds(&lines), 6);
}

#[test]
fn a_secret_taken_from_the_order_of_a_set_differs_between_runs() {
    needs!("python3");
    let program = "digits = set('123456789')\nprint('<' + ''.join(list(digits)[:3]) + '>')";
    assert!(kinds(&printed_in_six_runs(&[("lab/a.py", program)])) >= 4);
}

#[test]
fn a_students_module_is_imported_before_one_that_the_interpreter_has_loaded() {
    needs!("python3");
    let files =
        [("lab/a.py", "import random\nprint(random.OWN)"), ("lab/random.py", "OWN = '<own>'")];
    assert_eq!(printed_in_six_runs(&files), ["own"; 6]);
}

#[test]
fn a_running_compiler_builds_each_student_from_their_own_files_alone() {
    needs!("javac");
    let main = "public class Main { public static void main(String[] a) { \
        System.out.println(Word.SAID + new java.util.Scanner(System.in).nextLine()); } }";
    let (desk, words) =
        (Desk::with(&[]), ["Hello, ", "Hello, ", "Hello, ", "Bye, ", "", "Hello, "]);
    for (number, word) in words.iter().enumerate().filter(|(_, word)| !word.is_empty()) {
        let source = format!("class Word {{ static final String SAID = \"{word}\"; }}");
        desk.write(&format!("class/s{number}/Word.java"), source);
    }
    let programs = Vec::from_iter((0..words.len()).map(|number| format!("{main} // {number}")));
    assert_eq!(scores_in_a_row(&desk, "Main.java", &programs), ["2", "2", "2", "0", "0", "2"]);
    assert!(desk.read("out/feedback/s4.html").contains("cannot find symbol"));
}

#[test]
fn a_sample_that_fails_in_forks_is_taken_again_from_fresh_starts() {
    needs!("python3");
    let task = r#"
        rule.varies = {}
        message.rolled.shows = "You rolled {{ a }}"
        start = { rule = "varies", expect = "rolled", ends = true, draw.die = "said.rolled.a" }
        sample.die = { rule = "varies", draws = 30, steps = [], handful = 1, among = "range(1, 7) | list" }
    "#;
    let program = "kind = set\nprint('You rolled', kind('123456').pop())";
    Desk::with(&[("a.py", program), ("task.toml", task)]).check("a.py -a task.toml").passes();
}

#[test]
fn a_fork_ends_as_python_does() {
    needs!("python3");
    let program = r#"
import atexit, sys, threading
class Noisy:
    def __del__(self): print("gone")
way = sys.argv[1]
if way == "file": kept = open("out.txt", "w"); kept.write("saved")
if way == "object": kept = Noisy()
if way == "hook": atexit.register(print, "hook")
if way == "thread": threading.Timer(0.05, print, ["late"]).start()
if way == "prompt": print("no line break", end="")
if way == "status": sys.exit(3)
if way == "text": sys.exit("why")
"#;
    let ways = [
        ("file", "writes.'out.txt' = 'saved'"),
        ("object", "output = 'gone'"),
        ("hook", "output = 'hook'"),
        ("thread", "output = 'late'"),
        ("prompt", "output = 'no line break'"),
        ("status", "output = ''\nexit = 3"),
        ("text", "output = 'why'\nexit = 1"),
    ];
    let tests =
        ways.map(|(way, wanted)| format!("[[test]]\nrule = 'a'\nargs = ['{way}']\n{wanted}\n"));
    let task = format!("rule.a = {{}}\n{}", tests.concat());
    Desk::with(&[("a.py", program), ("task.toml", &task)]).check("a.py -a task.toml").passes();
}

/// Grades programs one after another in one cache, and gives their scores.
fn scores_in_a_row(desk: &Desk, name: &str, programs: &[String]) -> Vec<String> {
    desk.write("task/assignment.toml", GREETING);
    for (number, program) in programs.iter().enumerate() {
        desk.write(&format!("class/s{number}/{name}"), program);
    }
    let mut grade = desk.homeplate("grade class -a task --out out --jobs 1");
    grade.env("HOMEPLATE_CACHE", desk.path("cache")).assert().success();
    let mut grades = csv::Reader::from_path(desk.path("out/grades.csv")).unwrap();
    let score = grades.headers().unwrap().iter().position(|name| name == "score").unwrap();
    grades.records().map(|row| row.unwrap()[score].to_owned()).collect()
}

#[test]
fn a_fork_runs_its_own_students_code() {
    needs!("python3");
    let programs = ["Hello", "Howdy", "Hello"].map(|word| format!("print('{word}, ' + input())"));
    assert_eq!(scores_in_a_row(&Desk::with(&[]), "a.py", &programs), ["2", "0", "2"]);
}

#[test]
fn precompiled_headers_give_a_program_only_what_it_includes() {
    needs!("g++");
    let main = "int main() { char name[99]; gets_(name); std::printf(\"Hello, %s\", name); }";
    let program = |headers: &str, more: &str| {
        format!("{headers}#define gets_(to) std::fgets(to, 99, stdin)\n{more}{main}")
    };
    let (both, one) = ("#include <cstdio>\n#include <array>\n", "#include <cstdio>\n");
    let programs = [
        program(both, "std::array<int, 1> a;"),
        program(both, "std::array<int, 2> a;"),
        program(both, "std::array<int, 3> a"),
        program(one, "using namespace std; int array; int *a = &array;"),
    ];
    let desk = Desk::with(&[]);
    assert_eq!(scores_in_a_row(&desk, "a.cpp", &programs), ["2", "2", "0", "2"]);
    let mut kept = std::fs::read_dir(desk.path("cache/headers")).unwrap().flatten();
    assert!(kept.any(|folder| folder.path().join("headers.h.gch").is_file()));
    assert!(!desk.read("out/feedback/s2.html").contains("headers.h"));
}
