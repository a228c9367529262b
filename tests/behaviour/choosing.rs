//! Of a submission's several programs, the one that does best is graded, whatever its name.

use crate::support::*;

const TASK: &str = r#"
    rule = { adds = {}, negates = {} }
    test = [
        { rule = "adds", input = ["1", "2"], output = "3" },
        { rule = "negates", input = ["1", "-2"], output = "-1" },
    ]
"#;
const RIGHT: &str = "print(int(input()) + int(input()))";
const HALF_RIGHT: &str = "print(abs(int(input()) + int(input()))) # with more code than the other";

fn check(more: &str, files: &[(&str, &str)]) -> Checked {
    let desk = Desk::with(files);
    desk.write("task/assignment.toml", format!("{more}\n{TASK}"));
    desk.check("lab -a task")
}

#[test]
fn the_level_that_does_best_is_graded() {
    needs!("python3");
    for [right, other] in [["lab/lv4/a.py", "lab/lv123/a.py"], ["lab/lv1/a.py", "lab/lv2/a.py"]] {
        let files = [(right, RIGHT), (other, HALF_RIGHT)];
        let checked = check("submission.first-that-plays = true", &files);
        assert_eq!(checked.passes().notes(&other[4..]).0["entry"], right[4..]);
    }
}

#[test]
fn a_program_is_found_under_a_tests_name_or_behind_a_script_that_imports_it() {
    needs!("python3");
    let sums = format!("if __name__ == '__main__': {RIGHT}");
    check("", &[("lab/sum_test.py", RIGHT), ("lab/hello.py", "print('Hi')")]).passes();
    check("", &[("lab/sums.py", &sums), ("lab/try.py", "import sums")]).passes();
}

#[test]
fn an_old_copy_that_does_better_is_for_a_person_to_weigh() {
    needs!("python3");
    let checked = check("", &[("lab/sums.py", HALF_RIGHT), ("lab/old.py", RIGHT)]);
    assert_eq!(checked.notes("old.py").rule("negates")["status"], "unclear");
    check("", &[("lab/sums.py", HALF_RIGHT), ("lab/old.py", HALF_RIGHT)]).fails_only(&["negates"]);
    let files = [("lab/sums.py", HALF_RIGHT), ("lab/other.py", RIGHT)];
    check("submission.files = ['sums.py']", &files).fails_only(&["negates"]);
}

#[test]
fn work_that_was_not_read_is_no_zero() {
    needs!("python3");
    let driver = ("task/provided/drive.py", "from sums import add\nadd()");
    let work = ("lab/my_sums.py", &*format!("def add(): {RIGHT}"));
    for (more, files, named) in [
        ("", &[("lab/Main.hs", "main = interact id")][..], "Main.hs"),
        ("", &[driver, work], "`sums"),
        ("submission.entry = 'drive.py'", &[driver, work], "`sums"),
    ] {
        assert_eq!(check(more, files).says("adds", named).0["undecided_points"], 2);
    }
}

#[test]
fn a_provided_header_may_be_written_like_the_systems() {
    needs!("gcc");
    let header = "#include <stdio.h>\nstatic int ask(void) { int n; scanf(\"%d\", &n); return n; }";
    let program = "#include <course.h>\nint main(void) { printf(\"%d\", ask() + ask()); }";
    check("", &[("task/provided/course.h", header), ("lab/src/a.c", program)]).passes();
}
