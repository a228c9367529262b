//! Writing an assignment: `new`, `record`, `verify --mutate` and `publish`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const SQUARE: &str = "def square(n):\n    return [n * n, None, (n,)]\n\nif __name__ == '__main__':\n    print('...', square(int(input('n? ')))[0])\n";
const TASK: &str = r#"
    model = "model.py"
    rule = { small = {}, calls = {}, large.hidden = true, large-calls.hidden = true }
    test = [{ rule = "small", send = "{{ dice % 9 }}", times = 4 }, { rule = "large", send = "7777" }]
    function.square = { rule = "calls", parameters = ["n"], calls = [3, -4] }
    function.cube = { rule = "large-calls", parameters = ["n"], calls = [7777], returns = "0" }
"#;

#[test]
fn a_new_assignment_verifies_untouched() {
    needs!("python3");
    let desk = Desk::new();
    desk.homeplate("new lab").assert().success();
    desk.homeplate("verify lab").assert().success().stdout(contains("1 of 1 right programs pass"));
}

#[test]
fn the_students_copy_holds_nothing_hidden_and_gives_the_same_verdicts() {
    needs!("python3");
    let wrong = SQUARE.replace("n * n", "n + n");
    let desk = Desk::with(&[
        ("lab/task.toml", TASK),
        ("lab/model.py", SQUARE),
        ("lab/provided/data.txt", "x"),
        ("right/a.py", SQUARE),
        ("wrong/a.py", &wrong),
    ]);
    desk.homeplate("publish lab/task.toml --out copy").assert().success();
    let copy = desk.read("copy/assignment.toml");
    assert!(
        ["7777", "60481729", "model", "cube", "large"].iter().all(|secret| !copy.contains(secret)),
        "{copy}"
    );
    assert_eq!(std::fs::read_dir(desk.path("copy")).unwrap().count(), 2);
    assert_eq!(desk.read("copy/provided/data.txt"), "x");
    for (program, status) in [("right", "pass"), ("wrong", "fail")] {
        for assignment in ["lab/task.toml", "copy"] {
            let checked = desk.check(&format!("{program} -a {assignment}"));
            assert_eq!(
                [&checked.rule("small")["status"], &checked.rule("calls")["status"]],
                [status; 2]
            );
        }
    }
    desk.homeplate("publish lab/task.toml --out lab")
        .assert()
        .code(2)
        .stderr(contains("already holds"));
}

#[test]
fn the_students_copy_leaves_out_a_hidden_rules_moves() {
    let desk = Desk::with(&[(
        "lab/assignment.toml",
        "extends = 'baseball'\nrule.rejects-floats.hidden = true",
    )]);
    desk.homeplate("publish lab --out copy").assert().success();
    assert!(!desk.read("copy/assignment.toml").contains(r#"rule = "rejects-floats""#));
    desk.check(&format!("{} -a copy", quoted(BASEBALL))).passes();
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_cannot_read_the_model_or_the_assignment() {
    needs!("python3");
    let desk = Desk::with(&[("task.toml", TASK), ("model.py", SQUARE)]);
    for name in ["model.py", "task.toml"] {
        desk.write("lab/a.py", format!("open({:?}).read()\n{SQUARE}", desk.path(name)));
        assert_ne!(desk.check("lab -a task.toml").rule("small")["status"], "pass");
    }
}

#[test]
fn a_recorded_test_passes_its_program_and_fails_another() {
    needs!("python3");
    let desk =
        Desk::with(&[("right/a.py", SQUARE), ("wrong/a.py", &SQUARE.replace("'...'", "'is'"))]);
    let recorded = desk
        .homeplate("record right/a.py --rule squares -- -v")
        .write_stdin("5\n")
        .output()
        .unwrap();
    let test = String::from_utf8(recorded.stdout).unwrap();
    assert!(test.contains("n? «5»") && test.contains(r#"args = ["-v"]"#), "{test}");
    desk.write("task.toml", format!("rule.squares = {{}}\n{test}"));
    desk.check("right -a task.toml").passes();
    desk.check("wrong -a task.toml").fails_only(&["squares"]);
    desk.homeplate("record right/a.py").write_stdin("five\n").assert().code(2).stdout("");
}

#[test]
fn other_graders_tests_are_taken_over_and_what_is_left_out_is_listed() {
    needs!("python3");
    let classroom = r#"{"tests": [
        {"name": "Greets", "run": "python3 hi.py", "input": "Ada", "output": "Ada", "comparison": "included", "points": 5},
        {"name": "Style", "run": "flake8", "input": "", "output": "", "comparison": "included", "points": null}]}"#;
    let desk = Desk::with(&[
        ("pairs/1.in", "\u{feff}Ada\r\n"),
        ("pairs/1.ans", "Hello, Ada\r\n"),
        ("pairs/2.in", ""),
        ("autograding.json", classroom),
        ("right/hi.py", GREETER),
        ("wrong/hi.py", RUDE),
    ]);
    for (from, left_out, rule) in
        [("pairs", "2.in", "test-1"), ("autograding.json", "Style", "greets")]
    {
        desk.homeplate(&format!("new {rule} --from {from}"))
            .assert()
            .success()
            .stderr(contains(left_out));
        desk.check(&format!("right -a {rule}")).passes();
        desk.check(&format!("wrong -a {rule}")).fails_only(&[rule]);
    }
}

#[test]
fn mutations_that_keep_full_marks_are_listed_and_those_that_do_not_build_are_set_aside() {
    needs!("gcc");
    let model = "#include <stdio.h>\nint main(void) {\n  int n; FILE *in = stdin;\n  fscanf(in, \"%d\", &n);\n  puts(n > 5 ? \"big\" : \"small\");\n  return 0;\n}\n";
    let task = "model = 'a.c'\nrule.sizes = {}\ntest = [{ rule = 'sizes', each = [1, 6], send = '{{ each }}', exit = 0 }]";
    let desk = Desk::with(&[("lab/assignment.toml", task), ("lab/a.c", model)]);
    let listed = contains("a.c:5")
        .and(contains("n >= 5"))
        .and(contains("4 changes: 2 lose marks, 1 still earn full marks, 1 do not build"));
    desk.homeplate("verify lab --mutate")
        .assert()
        .success()
        .stdout(listed)
        .stderr(contains("tried 4 of 4"));
}

#[test]
fn a_kattis_problem_keeps_its_tolerance_and_its_freedom_of_case_and_an_interactive_one_is_refused()
{
    needs!("python3");
    let desk = Desk::with(&[
        ("problem/problem.yaml", "validator_flags: float_tolerance 1e-3"),
        ("problem/data/secret/1.in", "1\n"),
        ("problem/data/secret/1.ans", "THIRD 0.3333\n"),
        ("right.py", "print('third ', int(input()) / 3)"),
        ("wrong.py", "print('THIRD', 0.33 * int(input()))"),
    ]);
    desk.homeplate("new task --from problem").assert().success();
    assert_eq!(desk.check("right.py -a task").passes().rule("data-secret-1")["hidden"], true);
    desk.check("wrong.py -a task").fails_only(&["data-secret-1"]);
    desk.write("problem/problem.yaml", "type: [pass-fail, interactive]");
    desk.homeplate("new other --from problem/data")
        .assert()
        .code(2)
        .stderr(contains("interactive"));
}
