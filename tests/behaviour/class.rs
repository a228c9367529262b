use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;

pub const RIGHT: &[u8] = GREETER.as_bytes();
pub const WRONG: &[u8] = RUDE.as_bytes();

pub fn classroom(files: &[(&str, &[u8])]) -> Desk {
    let desk = Desk::with(&[("task/assignment.toml", GREETING)]);
    files.iter().for_each(|(name, contents)| drop(desk.write(name, contents)));
    desk
}

pub fn grade(desk: &Desk, arguments: &str) -> assert_cmd::assert::Assert {
    desk.homeplate(&format!("{GRADE} -a task --out out {arguments}")).assert()
}

/// These fields of each submission.
pub fn table(desk: &Desk, fields: &[&str]) -> Value {
    let results = desk.json("out/results.json");
    results["submissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| fields.iter().map(|field| one[field].clone()).collect::<Value>())
        .collect()
}

#[test]
fn a_plain_folder_may_hold_folders_files_and_students_own_zips() {
    needs!("python3");
    let nested = zip(&[("hw/inner.zip", &zip(&[("hi.py", RIGHT), ("__MACOSX/._hi.py", b"\0")]))]);
    let desk = classroom(&[
        ("class/007/hi.py", RIGHT),
        ("class/007/backup.zip", &zip(&[("hi.py", WRONG)])),
        ("class/lab_7_20260001_a.py", WRONG),
        ("class/\u{1100}\u{1175}\u{11b7}.zip", &nested),
        ("class/.DS_Store", b""),
    ]);
    grade(&desk, "class").success().stderr(contains("[3/3]"));
    assert_eq!(
        table(&desk, &["id", "score"]),
        json!([["007", 2], ["lab_7_20260001_a.py", 0], ["김.zip", 2]])
    );
    assert!(desk.read("out/grades.csv").starts_with("\u{feff}id,name,score,max_score,undecided_points,late,status,greets\r\n007,,2,2,0,,graded,2\r\n"));
    let page = desk.read("out/feedback/lab_7_20260001_a.py.html");
    assert!(page.contains("Go away") && !page.contains("007") && !page.contains('김'));
}

#[test]
fn the_summary_names_those_that_hold_no_program() {
    needs!("python3");
    let desk = classroom(&[
        ("class/1/hi.py", WRONG),
        ("class/2/notes.txt", b"I ran out of time."),
        ("class/3/report.pdf", b"%PDF-1.7"),
    ]);
    grade(&desk, "class").success().stdout(
        contains("accepted language, so no points (1): 2\n").and(contains("must look (1): 3\n")),
    );
}

#[test]
fn a_canvas_zip_is_grouped_by_user_with_suffixes_undone_and_lateness_kept() {
    needs!("python3");
    let download = zip(&[
        ("studenta_4021_901_main-1.py", b"import words\nprint(words.HELLO, input())"),
        ("studenta_4021_902_words-2.py", b"HELLO = 'Hello,'"),
        ("학생_LATE_4022_903_hi.py", WRONG),
    ]);
    let desk = classroom(&[("submissions.zip", &download)]);
    grade(&desk, "submissions.zip").success();
    assert_eq!(
        table(&desk, &["id", "name", "late", "score"]),
        json!([["4021", "studenta", false, 2], ["4022", "학생", true, 0]])
    );
}

#[test]
fn a_moodle_zip_is_read_in_both_its_forms_and_with_cp949_names() {
    needs!("python3");
    let mut download = zip(&[
        ("@@@@_31_assignsubmission_file_/hi.py", RIGHT),
        ("Student B_32_assignsubmission_file_hi.py", WRONG),
    ]);
    while let Some(at) = download.windows(4).position(|window| window == b"@@@@") {
        download[at..at + 4].copy_from_slice(&cp949("학생"));
    }
    let desk = classroom(&[("moodle.zip", &download)]);
    grade(&desk, "moodle.zip").success();
    assert_eq!(
        table(&desk, &["id", "name", "score"]),
        json!([["31", "학생", 2], ["32", "Student B", 0]])
    );
}

#[test]
fn a_gradescope_export_takes_ids_and_names_from_its_metadata() {
    needs!("python3");
    let metadata = b"---\nsubmission_5:\n  :submitters:\n  - :name: Student A\n    :sid: '0042'\n    :email: a@example.com\n";
    let export = zip(&[
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_5/hi.py", RIGHT),
    ]);
    let desk = classroom(&[("export.zip", &export)]);
    grade(&desk, "export.zip").success();
    assert_eq!(table(&desk, &["id", "name", "score"]), json!([["0042", "Student A", 2]]));
}

#[test]
fn classroom_50_clones_are_named_by_login() {
    needs!("python3");
    let folder = "cs-1-hello_submissions_2026_12_01_T_09_00_00";
    let desk = classroom(&[
        (&format!("{folder}/cs-1-hello-user-a/hi.py"), RIGHT),
        (&format!("{folder}/scores.csv"), b""),
    ]);
    grade(&desk, folder).success();
    assert_eq!(table(&desk, &["id", "score"]), json!([["user-a", 2]]));
}

#[test]
fn a_broken_escaping_or_swelling_archive_costs_only_its_own_submission() {
    needs!("python3");
    let desk = classroom(&[
        ("class/broken.zip", b"PK not really"),
        ("class/escaping.zip", &zip(&[("../../../escaped.py", RIGHT)])),
        ("class/right.py", RIGHT),
        (
            "class/swelling.zip",
            &zip(&(0..5001)
                .map(|number| format!("{number}.py"))
                .collect::<Vec<_>>()
                .iter()
                .map(|name| (name.as_str(), &b""[..]))
                .collect::<Vec<_>>()),
        ),
    ]);
    grade(&desk, "class").success().stdout(contains("a person must look (3)"));
    assert_eq!(table(&desk, &["undecided_points"]), json!([[2], [2], [0], [2]]));
    let results = desk.read("out/results.json");
    assert!(results.contains("leads out of it") && results.contains("more than 5000 files"));
    assert!(desk.read("out/grades.csv").contains("broken.zip,,,2,2,,unclear"));
}

#[test]
fn a_fault_of_the_machine_leaves_the_grade_empty_and_exits_3() {
    needs!("python3");
    let desk = classroom(&[("class/a.py", RIGHT), ("class/b.c", b"int main(void) {}")]);
    desk.write("task/tools.toml", "tool.cc.names = ['no-such-compiler']");
    grade(&desk, "class").code(3).stderr(contains("- b.c: this submission needs no-such-compiler"));
    assert!(
        desk.read("out/grades.csv").contains("a.py,,2,2,0,,graded,2\r\nb.c,,,2,2,,grader-error")
    );
}

#[test]
fn a_re_run_grades_only_what_changed() {
    needs!("python3");
    let desk = classroom(&[("class/a.py", RIGHT), ("class/b.py", WRONG), ("class/c.py", WRONG)]);
    grade(&desk, "class").success();
    grade(&desk, "class").success().stderr(contains("3 of 3 were unchanged"));
    desk.write("class/b.py", RIGHT);
    grade(&desk, "class").stderr(contains("2 of 3 were unchanged").and(contains("b.py: 2/2")));
    desk.write(
        "overrides/c.py.toml",
        "message.greeting.also-means = 'Go (?<name>away)'\nrule.greets.points = 5",
    );
    grade(&desk, "class --overrides overrides")
        .stderr(contains("2 of 3 were unchanged").and(contains("c.py: 0/5")));
    grade(&desk, "class")
        .stderr(contains("3 of 3 were unchanged").and(contains("the overrides in")));
    desk.write("task/more.toml", "title = 'Changed'");
    std::fs::remove_file(desk.path("class/a.py")).unwrap();
    grade(&desk, "class").stderr(contains("unchanged").not());
    assert!(
        !desk.path("out/feedback/a.py.html").exists()
            && desk.path("out/feedback/b.py.html").exists()
    );
}

fn twelve_students() -> Desk {
    let desk = classroom(&[]);
    for number in 0..12 {
        desk.write(
            &format!("class/{number:02}.py"),
            format!("import time; time.sleep(0.05)\n{}", [GREETER, RUDE][number % 2]),
        );
    }
    desk
}

#[test]
fn a_run_that_is_killed_halfway_goes_on_to_the_same_grades() {
    needs!("python3");
    let desk = twelve_students();
    desk.homeplate(&format!("{GRADE} class -a task --out unbroken")).assert().success();
    let mut run = desk
        .command(&*HOMEPLATE)
        .args(format!("{GRADE} class -a task --out out -j 1").split(' '))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("some results are stored", || {
        std::fs::read_dir(desk.path("out/.store")).is_ok_and(|stored| stored.count() > 4)
    });
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(!desk.path("out/grades.csv").exists());
    grade(&desk, "class").success().stderr(contains("were unchanged"));
    assert_eq!(desk.read("out/grades.csv"), desk.read("unbroken/grades.csv"));
}

#[test]
fn merged_shards_equal_one_run_and_a_missing_or_foreign_shard_is_an_error() {
    needs!("python3");
    let desk = twelve_students();
    grade(&desk, "class").success();
    for (out, options) in
        [("one", "--shard 1/2"), ("two", "--shard 2/2"), ("foreign", "--shard 2/2 --seed 5")]
    {
        desk.homeplate(&format!("{GRADE} class -a task --out {out} {options}")).assert().success();
    }
    desk.homeplate("merge two one --out merged").assert().success();
    assert_eq!(desk.read("merged/grades.csv"), desk.read("out/grades.csv"));
    desk.homeplate("merge one --out bad").assert().code(2).stderr(contains("shard 2/2 is missing"));
    desk.homeplate("merge one foreign --out bad")
        .assert()
        .code(2)
        .stderr(contains("does not match"));
    desk.homeplate("merge one one two --out bad")
        .assert()
        .code(2)
        .stderr(contains("more than once"));
    grade(&desk, "class --shard 3/2").code(2);
}

#[test]
fn a_name_cannot_become_a_spreadsheet_formula() {
    needs!("python3");
    let desk = classroom(&[("class/=SUM(1;@A1)/hi.py", RIGHT)]);
    grade(&desk, "class").success();
    assert!(desk.read("out/grades.csv").contains("\r\n'=SUM(1;'@A1),"));
}

#[test]
fn replacing_another_assignments_results_is_warned_of() {
    needs!("python3");
    let desk = classroom(&[("class/a.py", RIGHT), ("other/assignment.toml", GREETING.as_bytes())]);
    grade(&desk, "class").success().stderr(contains("warning").not());
    let again = desk.homeplate(&format!("{GRADE} class -a other --out out")).assert();
    again.success().stderr(contains("holds results of `task`"));
}
