use predicates::prelude::*;
use predicates::str::contains;

use crate::class::{classroom, grade};
use crate::support::*;

#[test]
fn a_roster_is_read_as_spreadsheets_save_it() {
    needs!("python3");
    let desk = classroom(&[
        ("class/007/hi.py", GREETER.as_bytes()),
        ("class/7/hi.py", RUDE.as_bytes()),
        ("class/20260003_hw.py", GREETER.as_bytes()),
    ]);
    let clean = "id,name\n007,학생 가\n008,학생 나\n20260003,학생 다\n";
    for saved in [
        clean.into(),
        format!("```csv\n{clean}```\n").into(),
        format!("\u{feff}{}", clean.replace(',', ";").replace('\n', "\r\n")).into(),
        cp949(&clean.replace("id,name", "학번,이름")),
        utf16(&clean.replace(',', "\t")),
        format!(
            "Class list, spring\n\n{}",
            clean.replace("id,name", " ID ,NAME").replace("008", ",\n008")
        )
        .into(),
    ] {
        desk.write("roster.csv", saved);
        grade(&desk, "class --roster roster.csv").success().stdout(
            contains("Not on the roster (1): 7").and(contains("Handed in nothing (1): 008")),
        );
        let rows = "007,학생 가,2,2,0,,graded,2\r\n20260003_hw.py,학생 다,2,2,0,,graded,2\r\n7,,0,2,0,,not-on-roster,0\r\n008,학생 나,,,,,missing,\r\n";
        assert_eq!(desk.read("out/grades.csv").split_once('\n').unwrap().1, rows);
    }
}

#[test]
fn a_sheet_that_cannot_be_trusted_is_refused_before_any_grading() {
    let desk = classroom(&[("class/a.py", b"")]);
    for (text, cause) in [
        ("007,a\n008,b\n", "no row of headings"),
        ("id,name\n2.02E+07,a\n", "line 2"),
        ("id,name\n1,a,b\n", "more cells"),
        ("PK\x03\x04", "workbook"),
    ] {
        desk.write("roster.csv", text);
        grade(&desk, "class --roster roster.csv").code(2).stderr(contains(cause));
    }
    desk.write("book.csv", "Student,ID,Lab 1 (1),Lab 2 (2)\na,1,,\n");
    grade(&desk, "class --gradebook book.csv")
        .code(2)
        .stderr(contains("--column").and(contains("Lab 2 (2)")));
    assert!(!desk.path("out").exists());
}

#[test]
fn a_canvas_gradebook_gets_one_column_filled_and_keeps_all_else() {
    needs!("python3");
    let right = GREETER.as_bytes();
    let desk = classroom(&[(
        "all.zip",
        &zip(&[("a_11_1_hi.py", right), ("b_12_2_hi.zip", b"broken"), ("c_13_3_hi.py", right)]),
    )]);
    let exported = "Student,ID,SIS User ID,Section,Task (77),Quiz (78),Task Current Score\r\n    Points Possible,,,,10.00,5.00,(read only)\r\n\
        \"가, 학생\",11,0012,A,@,4.50,\r\n\"B, Student\",12,0011,\"A\",,3,\r\n\"C, Student\",13,0013,A,EX,,\r\n";
    desk.write("book.csv", cp949(&exported.replace('@', "")));
    grade(&desk, "all.zip --gradebook book.csv").success().stderr(contains("out of 10"));
    assert_eq!(
        std::fs::read(desk.path("out/gradebook.csv")).unwrap(),
        cp949(&exported.replace('@', "2"))
    );
    grade(&desk, "all.zip --gradebook book.csv --scale").success();
    assert_eq!(
        std::fs::read(desk.path("out/gradebook.csv")).unwrap(),
        cp949(&exported.replace('@', "10"))
    );
    let with_a_point = exported.replace(",11,", ",11.0,");
    desk.write("book.csv", with_a_point.replace('@', ""));
    grade(&desk, "all.zip --gradebook book.csv").success();
    assert_eq!(desk.read("out/gradebook.csv"), with_a_point.replace('@', "2"));
}

#[test]
fn a_moodle_participant_is_matched_by_the_worksheets_number_and_never_by_a_user_id() {
    needs!("python3");
    let desk = classroom(&[(
        "all.zip",
        &zip(&[("Student A_31_assignsubmission_file/hi.py", GREETER.as_bytes())]),
    )]);
    for (exported, options) in [
        (
            "\u{feff}Identifier;Full name;Grade;Maximum Grade\nParticipant 30;Student A;;2,00\nParticipant 31;Student A;@;2,00\n",
            "",
        ),
        (
            "First name,Last name,ID number,Assignment: Lab 7 (Real)\nStudent,B,31,\nStudent,A,0099,@\n",
            "--column 'lab 7'",
        ),
    ] {
        desk.write("book.csv", exported.replace('@', ""));
        grade(&desk, &format!("all.zip --gradebook book.csv {options}")).success();
        assert_eq!(desk.read("out/gradebook.csv"), exported.replace('@', "2"));
    }
}

#[test]
fn a_number_in_a_canvas_file_name_may_be_the_students_own() {
    needs!("python3");
    let reader = format!("import helper\nopen('rate-1.txt'), open('words.txt')\n{GREETER}");
    let desk = classroom(&[
        ("class/kim_11_901_hi.py", reader.as_bytes()),
        ("class/kim_11_902_rate-1.txt", b"2"),
        ("class/kim_11_903_words-2.txt", b"hello"),
        ("class/kim_11_904_helper-1.py", b""),
    ]);
    grade(&desk, "class --layout canvas").success().stdout(contains("of which 1 pass"));
}

#[test]
fn a_rerun_sees_a_change_in_the_models_helper_and_in_a_submissions_packages() {
    needs!("python3", "node");
    let desk = Desk::with(&[
        (
            "task/assignment.toml",
            "model = 'model.py'\nrule.times = {}\ntest = [{ rule = 'times', send = ['4'] }]",
        ),
        ("task/model.py", "import factor\nprint(factor.F * int(input()))"),
        (
            "class/a/main.js",
            "require('readline').createInterface(process.stdin).on('line', n => { console.log(n * require('f')); process.exit() })",
        ),
    ]);
    for (models, students, passing) in [(3, 2, 0), (2, 2, 1), (2, 3, 0)] {
        desk.write("task/factor.py", format!("F = {models}"));
        desk.write("class/a/node_modules/f/index.js", format!("module.exports = {students}"));
        grade(&desk, "class").success().stdout(contains(format!("of which {passing} pass")));
    }
}
