//! What goes back to the platform, and what the instructor is told of changes and copies.

use std::io::Read;

use predicates::prelude::*;
use predicates::str::contains;

use crate::class::{RIGHT, WRONG, classroom, grade};
use crate::support::*;

fn handed_back(desk: &Desk) -> Vec<(String, String)> {
    let file = std::fs::File::open(desk.path("out/feedback.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let member = |index| {
        let (mut member, mut text) = (zip.by_index(index).unwrap(), String::new());
        member.read_to_string(&mut text).unwrap();
        (member.enclosed_name().unwrap().to_string_lossy().replace('\\', "/"), text)
    };
    (0..2).map(member).collect()
}

#[test]
fn feedback_is_zipped_under_the_names_that_each_platform_reads() {
    needs!("python3");
    let desk = classroom(&[
        ("canvas/kim_LATE_4021_901_a.py", RIGHT),
        ("canvas/lee_4022_902_a.py", WRONG),
        ("moodle/Student A_31_assignsubmission_file/a.py", RIGHT),
        ("moodle/Student B_32_assignsubmission_file/a.py", WRONG),
    ]);
    for (download, first, second) in [
        ("canvas", "kim_4021_901_feedback.txt", "lee_4022_902_feedback.txt"),
        (
            "moodle",
            "Student A_31_assignsubmission_file_/feedback.html",
            "Student B_32_assignsubmission_file_/feedback.html",
        ),
    ] {
        grade(&desk, download).success();
        let files = handed_back(&desk);
        assert_eq!([&files[0].0, &files[1].0], [first, second]);
        assert!(!files[0].1.contains("Go away") && files[1].1.contains("Go away"));
    }
}

#[test]
fn a_team_shares_its_grade_and_moodles_feedback_column_keeps_the_instructors_words() {
    needs!("python3");
    let desk = classroom(&[("class/Team A_32_assignsubmission_file_/a.py", RIGHT)]);
    let worksheet = "Identifier,Full name,Group,Grade,Feedback comments\nParticipant 30,Student A,Team A,,\n\
        Participant 31,Student B,Team A,,Well done\nParticipant 32,Student C,Team B,,\n";
    desk.write("book.csv", worksheet);
    grade(&desk, "class --gradebook book.csv").success().stderr(contains("already has feedback"));
    let filled = desk.read("out/gradebook.csv");
    let rows: Vec<&str> = filled.lines().collect();
    assert!(rows[1].starts_with("Participant 30,Student A,Team A,2,Score 2/2"), "{filled}");
    assert!(rows[2].ends_with(",2,Well done") && rows[3].ends_with("Team B,,"), "{filled}");
}

#[test]
fn points_possible_is_found_below_canvass_posting_row() {
    needs!("python3");
    let desk = classroom(&[("submissions/kim_11_901_a.py", RIGHT)]);
    let exported = "Student,ID,Task (7)\n,,Manual Posting\n    Points Possible,,10.00\nKim,11,@\n";
    desk.write("book.csv", exported.replace('@', ""));
    grade(&desk, "submissions --gradebook book.csv --scale").success();
    assert_eq!(desk.read("out/gradebook.csv"), exported.replace('@', "10"));
}

#[test]
fn a_regrade_lists_its_changes_and_leaves_no_old_gradebook() {
    needs!("python3");
    let desk = classroom(&[("class/1/a.py", RIGHT), ("class/2/a.py", WRONG)]);
    desk.write("book.csv", "id,task\n1,\n2,\n");
    grade(&desk, "class --gradebook book.csv").success();
    assert!(!desk.path("out/changes.csv").exists());
    desk.write("class/2/a.py", RIGHT);
    grade(&desk, "class --forget gradebook")
        .success()
        .stdout(contains("Changed since the last run (1)"))
        .stderr(contains("gradebook.csv held earlier grades"));
    assert!(desk.read("out/changes.csv").ends_with("rule_after\r\n2,,0,2,greets,0,2\r\n"));
    assert!(!desk.path("out/gradebook.csv").exists());
    grade(&desk, "class").success().stdout(contains("Changed").not());
    assert!(!desk.path("out/changes.csv").exists());
}

#[test]
fn copies_are_listed_spacing_aside_and_the_chosen_sources_are_written_out() {
    needs!("python3");
    let desk = classroom(&[
        ("class/1/a.py", RIGHT),
        ("class/1/test_a.py", b"import unittest\n"),
        ("class/2/b.py", b"\r\nprint( 'Hello,',input() )"),
        ("class/3/a.py", WRONG),
    ]);
    grade(&desk, "class").success().stdout(contains("Identical code (1): 1 = 2\n"));
    assert_eq!(desk.read("out/sources/python/1/a.py"), GREETER);
    assert!(!desk.path("out/sources/python/1/test_a.py").exists());
}
