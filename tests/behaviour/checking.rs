use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn a_right_program_gets_full_marks_and_its_folder_is_untouched() {
    needs!("python3");
    let desk = Desk::with(&[("baseball_game.py", &python_that("open('log.txt', 'x').close()"))]);
    let checked = desk.check("");
    assert_eq!(
        (&checked.passes().0["score"], &checked.0["max_score"], &checked.0["format"]),
        (&40.into(), &40.into(), &1.into())
    );
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_default_check_types_two_thousand_lines_and_a_thorough_one_ten_times_that() {
    let inputs = |options: &str| {
        Desk::new().check_whole(&format!("{options} {}", quoted(BASEBALL))).passes().0["inputs"]
            .as_u64()
            .unwrap()
    };
    assert!(inputs("") >= 2000);
    assert!(inputs("--thorough") >= 22_000);
}

#[test]
fn the_printed_command_shows_the_failure_again() {
    needs!("python3");
    let desk = Desk::with(&[(
        "my lab/baseball_game.py",
        &edited(PYTHON, &[("if is_no(answer):", "if not is_yes(answer):")]),
    )]);
    let first = desk.check_whole("'my lab' --seed 9");
    let rerun = first.rule("replay-invalid")["rerun"]
        .as_str()
        .unwrap()
        .strip_prefix("homeplate check ")
        .unwrap();
    let again = desk.check_whole(rerun);
    assert_eq!(again.fails_only(&["replay-invalid"]).0["rules"].as_array().unwrap().len(), 1);
    for field in ["seed", "grader_version", "assignment_hash", "submission_hash"] {
        assert!(!first.0[field].is_null() && first.0[field] == again.0[field], "{field}");
    }
    assert_eq!(first.0["seed"], 9);
}

#[test]
fn one_rule_alone_gets_the_status_and_points_of_the_whole_check() {
    needs!("python3");
    let task = r#"
        rule = { two = {}, three = {}, calls = {} }
        function.square = { rule = "calls", parameters = ["n"], calls = [2], returns = "4" }
        test = [
            { rule = "two", input = "2", output = "4" },
            { rule = "three", input = "3", output = "9" },
            { rule = "calls", input = "4", output = "16" },
        ]
    "#;
    let program = "def square(n):\n    return n * n\n\nif __name__ == '__main__':\n    input()\n    print(4)\n";
    let desk = Desk::with(&[("task.toml", task), ("work/a.py", program)]);
    let whole = desk.check("work -a task.toml");
    for (rule, status) in [("two", "blocked"), ("three", "fail"), ("calls", "fail")] {
        let alone = desk.check(&format!("work -a task.toml --rule {rule}"));
        assert_eq!(alone.rule(rule)["status"], status);
        assert_eq!(alone.rule(rule)["points"], whole.rule(rule)["points"]);
    }
}

#[test]
fn wrong_usage_exits_2_and_names_the_cause() {
    for (arguments, cause) in [
        ("check nowhere", "nowhere"),
        ("check --assignment cricket", "baseball-menu"),
        ("check --rule scorng", "no rule `scorng`"),
        ("check --format yaml", "junit"),
        ("check --format json --format junit", "only one format"),
        ("check --languages pyton", "python"),
        ("check --entry game.py", "no such file"),
        ("check -- no-such-command", "was not found"),
    ] {
        Desk::new().homeplate(arguments).assert().code(2).stderr(contains(cause)).stdout("");
    }
}

#[test]
fn a_missing_compiler_exits_3_and_says_what_to_install() {
    let desk = Desk::with(&[("Baseball.java", JAVA)]);
    desk.homeplate("check")
        .env("PATH", desk.path("nothing"))
        .assert()
        .code(3)
        .stderr(contains("javac").and(contains("Install a JDK")));
}

#[test]
fn an_empty_folder_gets_a_verdict() {
    Desk::new().check("").fails_only(&["banner"]).says("banner", "no program was found");
}

#[test]
fn several_programs_are_listed_with_the_flag_that_picks_one() {
    needs!("python3");
    let desk = Desk::with(&[("first.py", PYTHON), ("second.py", PYTHON)]);
    desk.homeplate("check")
        .assert()
        .code(2)
        .stderr(contains("- first.py").and(contains("- second.py")).and(contains("--entry")));
    assert_eq!(desk.check("--entry second.py --rule banner").passes().0["entry"], "second.py");
}

#[test]
fn the_homeworks_file_is_found_among_tests_backups_and_libraries() {
    needs!("python3");
    let desk = Desk::with(&[
        ("lab_7/windows/baseball_game.py", PYTHON),
        ("lab_7/windows/test_baseball_game.py", "import baseball_game"),
        ("lab_7/windows/check.py", ""),
        ("lab_7/backup/baseball_game.py", "broken("),
        ("venv/lib/baseball_game.py", "broken("),
    ]);
    assert_eq!(desk.check("--rule banner").passes().0["entry"], "lab_7/windows/baseball_game.py");
}

#[test]
fn a_single_file_brings_the_modules_that_it_imports() {
    needs!("python3");
    let desk = Desk::with(&[
        ("game.py", "from rules import *\nif __name__ == '__main__':\n    main()\n"),
        ("rules.py", PYTHON),
    ]);
    assert_eq!(desk.check("game.py").passes().0["score"], 40);
}

#[test]
fn a_language_that_the_assignment_does_not_accept_fails() {
    let checked = Desk::with(&[("baseball.c", C)]).check("--languages python");
    checked.fails_only(&["banner"]).says("banner", "accepts python, not c");
    assert_eq!((&checked.0["score"], &checked.0["max_score"]), (&0.into(), &40.into()));
}

#[test]
fn a_submission_past_a_limit_is_refused_by_name() {
    let deep = Desk::with(&[(&format!("{}game.py", "a/".repeat(45)), "")]);
    deep.homeplate("check").assert().code(2).stderr(contains("more than 40 deep"));
    let large = Desk::new();
    std::fs::File::create(large.path("video.mp4")).unwrap().set_len(201 << 20).unwrap();
    large.homeplate("check").assert().code(2).stderr(contains("larger than 200 MB"));
    let many = Desk::new();
    (0..5001).for_each(|number| drop(many.write(&format!("data/{number}"), "")));
    many.homeplate("check").assert().code(2).stderr(contains("more than 5000 files"));
    std::fs::rename(many.path("data"), many.path("node_modules")).unwrap();
    many.check("").says("banner", "no program was found");
}

#[test]
fn files_as_windows_saves_them_pass_or_name_the_cause() {
    needs!("python3");
    let korean = PYTHON.replace("A model solution", "숫자 야구");
    let desk = Desk::new();
    desk.write(
        "내 \u{1100}\u{116a}제/baseball_game.py",
        format!("\u{feff}{}", korean.replace('\n', "\r\n")),
    );
    assert_eq!(desk.check("").passes().0["entry"], "내 과제/baseball_game.py");
    let desk = Desk::new();
    desk.write("baseball_game.py", utf16(&korean));
    desk.check("").passes();
    // Python itself refuses this one, on the student's machine too.
    desk.write("baseball_game.py", cp949(&korean));
    desk.check("").fails_only(&["banner"]).notes("saved as CP949");
}

#[test]
fn what_this_machine_cannot_run_is_unclear_and_not_a_zero() {
    needs!("python3");
    let lacking = "raise ModuleNotFoundError(\"No module named 'numpy'\")";
    for file in [("main.swift", ""), ("game.py", &python_that(lacking))] {
        let checked = Desk::with(&[file]).check("");
        assert!(
            checked.with_status("fail").is_empty()
                && checked.with_status("unclear").contains("scoring")
        );
    }
}

#[test]
fn of_two_broken_copies_of_the_homeworks_file_the_fuller_is_graded() {
    needs!("python3");
    let desk = Desk::with(&[
        ("windows/baseball_game.py", &format!("{PYTHON}(")),
        ("linux_mac/baseball_game.py", "pass"),
    ]);
    desk.check("").says("banner", "SyntaxError").notes("Graded windows/baseball_game.py");
}
