//! A whole term: publishing, a student's check, and the term's table.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const COURSE: &str = r#"
roster = "roster.csv"
late-days = 3
late.per-day = "10%"
homework.week2 = { due = 2026-03-24T23:59:00Z, extensions = { 3 = 2999-01-01T00:00:00Z } }
homework.hw1.due = 2026-03-10T23:59:00Z
"#;
const DOUBLE: &str = r#"
rule.doubles.points = 10
[[test]]
rule = "doubles"
dialogue = "«2»\n4"
[[test]]
rule = "doubles"
dialogue = "«7»\n14"
"#;
const RIGHT: &str = "print(2 * int(input()))\n";
const WRONG: &str = "print(2 + int(input()))\n";

fn term() -> Desk {
    Desk::with(&[
        ("course/course.toml", COURSE),
        ("course/roster.csv", "id,name\n1,Late\n2,Failing\n3,Absent\n"),
        ("course/hw1/assignment.toml", DOUBLE),
        ("course/week2/a.toml", DOUBLE),
        ("course/week2/b.toml", DOUBLE),
        ("class/1/hw1/main.py", RIGHT),
        ("class/1/week2/a/main.py", RIGHT),
        ("class/1/week2/b/main.py", RIGHT),
        ("class/2/HW1/main.py", WRONG),
        ("class/2/week2/a/main.py", RIGHT),
        ("class/3/hw1/README.md", "Put your program here."),
        ("class/hw1.csv", "id,submitted at\n1,2026-03-12 20:00Z\n"),
        ("class/week2.csv", "id,submitted at\n1,2026-03-26 20:00Z\n"),
    ])
}

fn grade(desk: &Desk, more: &str) -> assert_cmd::assert::Assert {
    desk.homeplate(&format!("{GRADE} class -a course --out term {more}")).assert()
}

fn table(desk: &Desk) -> Vec<String> {
    desk.read("term/term.csv").trim_start_matches('\u{feff}').lines().map(String::from).collect()
}

#[test]
fn late_days_are_spent_by_the_due_dates_and_a_faulty_homework_keeps_its_grades() {
    needs!("python3");
    let desk = term();
    grade(&desk, "").success();
    let wanted = [
        "id,name,week2,hw1,total,late_days_used",
        "1,Late,18,10,28,3",
        "2,Failing,10,0,10,0",
        "3,Absent,,0,,0",
    ];
    assert_eq!(table(&desk), wanted);

    desk.write("course/hw1/assignment.toml", "rule = 3");
    desk.write("class/2/week2/b/main.py", RIGHT);
    let only_what_changed = contains("week2/b [").and(contains("week2/a [").not());
    grade(&desk, "").code(2).stdout(contains("earlier grades stand")).stderr(only_what_changed);
    assert_eq!(table(&desk)[1..3], [wanted[1], "2,Failing,20,0,20,0"]);

    desk.write("course/hw1/assignment.toml", DOUBLE);
    desk.write("marks/hw1.csv", "id,rule,points,comment\n2,doubles,4,Nearly\n");
    grade(&desk, "--marks marks").success();
    assert_eq!(table(&desk)[2], "2,Failing,20,4,24,0");
    let alone = format!("{GRADE} class -a course/hw1 --out term/hw1");
    desk.homeplate(&alone).assert().code(2).stderr(contains("results of a term"));
}

#[test]
fn each_homework_may_have_a_download_and_work_under_another_name_is_no_zero() {
    needs!("python3");
    let desk = term();
    let work = zip(&[("mine/a/main.py", RIGHT.as_bytes()), ("mine/b/main.py", WRONG.as_bytes())]);
    desk.write("downloads/week2/1.zip", work);
    desk.write("downloads/week2/2/first.py", RIGHT);
    desk.homeplate(&format!("{GRADE} downloads -a course --out term")).assert().success();
    assert_eq!(table(&desk)[1..], ["1,Late,10,,,0", "2,Failing,,,,0", "3,Absent,,,,0"]);
}

#[test]
fn a_student_checks_the_published_course_with_no_option() {
    needs!("python3");
    let desk = term();
    for _ in 0..2 {
        desk.homeplate("publish course --out class/2").assert().success();
    }
    let published = desk.read("class/2/course.toml");
    assert!(!published.contains("roster") && !published.contains("2999"), "{published}");
    let check = |folder: &str| desk.homeplate("check").current_dir(desk.path(folder)).assert();
    check("class/2/week2/a").success().stdout(contains("10/10"));
    desk.write("class/2/week2/b/main.py", WRONG);
    check("class/2").code(1).stdout(contains("> week2/b  Score 0/10"));
    desk.write("class/2/week2/b/main.py", RIGHT);
    check("class/2/week2").success();
}

#[test]
fn a_faulty_course_file_names_every_mistake_at_its_line() {
    let desk =
        Desk::with(&[("course.toml", "roster = 'none.csv'\n[homework.total]\ndue = 'soon'\n")]);
    let all =
        contains("course.toml:1").and(contains("course.toml:2")).and(contains("course.toml:3"));
    desk.homeplate("verify course.toml").assert().code(2).stderr(all);
}
