use std::io::{BufRead, BufReader};
use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn rules_shows_points_and_an_example() {
    Desk::new().homeplate("rules").assert().success().stdout(
        contains("Required: 40 points").and(contains("rejects-floats")).and(contains("«358»")),
    );
    Desk::new()
        .homeplate("rules -a baseball-menu --lang ko")
        .assert()
        .stdout(contains("선택: 추가 점수 최대 5점"));
}

#[test]
fn list_doctor_and_completions_answer() {
    let desk = Desk::new();
    desk.homeplate("list")
        .assert()
        .success()
        .stdout(contains("baseball-precourse").and(contains("factorial")));
    desk.homeplate("completions bash").assert().success().stdout(contains("--assignment"));
    desk.homeplate("doctor").env("PATH", "").assert().success().stdout(
        contains("install a JDK").and(contains("file isolation")).and(contains("exact waiting")),
    );
}

#[test]
#[cfg(unix)]
fn bash_completes_the_name_of_an_assignment() {
    needs!("bash");
    let press_tab = r#"eval "$(homeplate completions bash)"
        COMP_WORDS=(homeplate check --assignment baseball-) COMP_CWORD=3
        _homeplate homeplate baseball- --assignment; echo "${COMPREPLY[*]}""#;
    let offered = Desk::new().command("bash").args(["-c", press_tab]).output().unwrap().stdout;
    assert_eq!(String::from_utf8_lossy(&offered), "baseball-menu baseball-precourse\n");
}

#[test]
fn each_kind_of_new_assignment_grades_at_once_and_nothing_is_overwritten() {
    needs!("python3");
    let desk = Desk::with(&[("hi.py", GREETER)]);
    for (arguments, program) in [
        ("empty", "hi.py"),
        ("extended --extends baseball", BASEBALL),
        ("copied --copy baseball", BASEBALL),
    ] {
        desk.homeplate(&format!("new {arguments}")).assert().success();
        desk.check(&format!("{} -a {}", quoted(program), arguments.split(' ').next().unwrap()))
            .passes();
    }
    desk.homeplate("new empty --copy baseball").assert().code(2).stderr(contains("already exists"));
    assert!(!desk.path("empty/floats.toml").exists());
}

#[test]
fn watch_checks_again_after_a_save() {
    needs!("python3");
    let desk = Desk::with(&[("task/assignment.toml", GREETING), ("lab/hi.py", RUDE)]);
    let mut watcher = desk
        .command(&*HOMEPLATE)
        .args(["check", "lab", "-a", "task", "--watch"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut scores = BufReader::new(watcher.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("Score"));
    let before = scores.next();
    desk.write("lab/hi.py", GREETER);
    let after = scores.next();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert_eq!((&before.unwrap()[..9], &after.unwrap()[..9]), ("Score 0/2", "Score 2/2"));
}

#[cfg(unix)]
#[test]
fn the_hook_checks_the_pushed_commit_and_keeps_the_students_own_hook() {
    needs!("python3", "git");
    let desk = Desk::with(&[("task/assignment.toml", GREETING), ("hi.py", RUDE)]);
    let git = |line: &str| {
        desk.command("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(line.split(' '))
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(
        git("init -q")
            && git("init -q --bare .git/remote")
            && git("commit -q --allow-empty -m start")
    );
    let own = desk.write(".git/hooks/pre-push", "#!/bin/sh\ncat >>.git/seen\n");
    #[cfg(unix)]
    std::fs::set_permissions(own, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    desk.homeplate("init pre-push -a task").assert().success();
    assert!(git("add hi.py") && git("commit -qm rude"));
    desk.write("hi.py", GREETER);
    assert!(!git("push .git/remote HEAD:refs/heads/work"));
    assert!(git("commit -qam polite"));
    desk.write("hi.py", RUDE);
    assert!(git("push .git/remote HEAD:refs/heads/work HEAD:refs/heads/more"));
    assert!(git("push .git/remote :refs/heads/more"));
    assert_eq!(desk.read("hi.py"), RUDE);
    assert_eq!(desk.read(".git/seen").lines().count(), 4);
}
