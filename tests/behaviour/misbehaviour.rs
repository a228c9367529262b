use crate::support::*;

/// Short limits keep these tests quick; the verdicts name whatever the limit is.
const HASTY: &str = "extends = 'baseball'\nlimits = { seconds = 3, cpu-seconds = 1 }";

fn check(program: &str) -> Checked {
    Desk::with(&[("lab/baseball_game.py", program), ("hasty/assignment.toml", HASTY)])
        .check("lab --assignment hasty")
}

#[test]
fn a_crash_shows_the_students_own_line() {
    needs!("python3");
    let checked =
        check(&edited(PYTHON, &[("if guess == \"0\":", "if guess[0] == \"0\" == guess:")]));
    checked
        .fails_only(&["rejects-empty"])
        .says("rejects-empty", "crashed at baseball_game.py, line 60: IndexError");
}

#[test]
fn a_program_that_prints_nothing_is_told_so() {
    needs!("python3");
    check("").says("banner", "printed nothing, and ended");
    #[cfg(target_os = "linux")]
    check("input()").says("banner", "printed nothing, and waited");
}

#[test]
fn a_main_that_is_never_called_fails_the_banner_alone() {
    needs!("python3");
    let checked = check(&edited(PYTHON, &[("if __name__ == \"__main__\":\n    main()", "")]));
    assert_eq!(checked.fails_only(&["banner"]).says("banner", "never calls it").0["score"], 39);
}

#[test]
fn a_hang_at_the_start_is_waited_for_once() {
    needs!("python3");
    for (statements, cause) in [
        ("while True: __import__('time').sleep(60)", "time limit of 3 s"),
        ("while True: pass", "kept computing, and was stopped for the time limit of 1 s"),
    ] {
        let checked = check(&python_that(statements));
        checked.fails_only(&["banner"]).says("banner", cause);
        assert_eq!(
            (&checked.0["runs"], &checked.rule("scoring")["blocked_by"]),
            (&1.into(), &"banner".into())
        );
    }
}

#[test]
fn a_flood_is_cut_off_and_quoted_briefly() {
    needs!("python3");
    let checked = check(&python_that("while True: print('again ' * 9)"));
    checked.fails_only(&["banner"]).says("banner", "more than 256 KB");
    assert!(checked.0.to_string().len() < 20_000);
}

#[test]
fn invalid_utf8_is_named_and_costs_nothing_by_itself() {
    needs!("python3");
    check(&python_that(r"__import__('os').write(1, b'\xff\xff\n')"))
        .passes()
        .notes("invalid UTF-8");
}

#[test]
fn a_compile_error_is_shown_and_blocks_the_rest() {
    needs!("gcc");
    let checked = Desk::with(&[("game.c", "int main(void) { return missing; }")]).check("");
    checked.fails_only(&["banner"]).says("banner", "does not compile").says("banner", "game.c:1");
    assert_eq!(
        (checked.with_status("blocked").len(), checked.with_status("skipped").len()),
        (15, 8)
    );
}

#[cfg(unix)]
#[test]
fn a_segmentation_fault_is_put_in_plain_words() {
    needs!("gcc");
    Desk::with(&[("game.c", "int main(void) { return *(volatile int *)0; }")])
        .check("")
        .says("banner", "memory that is not its own");
}

#[test]
fn a_slow_start_is_no_mistake() {
    needs!("python3");
    Desk::with(&[("baseball_game.py", &python_that("__import__('time').sleep(4)"))])
        .check("--rule closing --no-pinning")
        .passes();
}

#[test]
fn a_case_that_hangs_leaves_the_next_share_its_whole_time() {
    needs!("python3");
    let program = "import time\nwait = float(input())\ntime.sleep(wait)\nprint('done')";
    let test = |wait| format!("[[test]]\nrule = 'a'\ninput = '{wait}'\noutput = 'done'\n");
    let head = "limits.seconds = 4\nrule.a = { points = 3, partial = true }\n";
    let task = format!("{head}{}", ["0", "99", "2"].map(test).concat());
    let desk = Desk::with(&[("a.py", program), ("task.toml", &task)]);
    assert_eq!(desk.check("a.py -a task.toml --no-pinning --jobs 1").rule("a")["points"], 2);
}
