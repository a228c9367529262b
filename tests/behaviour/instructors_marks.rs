use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::class::{RIGHT, WRONG, classroom, grade, table};
use crate::support::*;

const HEADINGS: &str = "id,rule,points,comment\n";

fn three_students() -> Desk {
    classroom(&[("class/1/a.py", RIGHT), ("class/2/a.py", WRONG), ("class/3/a.zip", b"broken")])
}

#[test]
fn marks_set_a_rule_settle_it_or_add_to_the_total_however_the_file_is_saved() {
    needs!("python3");
    let desk = three_students();
    let clean = format!("{HEADINGS}1,,-0.5,이름이 없음\n2,greets,1,<b>close</b>\n3,greets,2,\n");
    for saved in [
        clean.clone().into_bytes(),
        format!("\u{feff}{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"))
            .into(),
        cp949(&clean),
        utf16(&clean.replace(',', "\t")),
    ] {
        desk.write("marks.csv", saved);
        grade(&desk, "class --marks marks.csv").success().stdout(contains("your marks (3)"));
        assert_eq!(
            table(&desk, &["score", "undecided_points", "grader_score"]),
            json!([[1.5, 0, 2], [1, 0, 0], [2, 0, null]])
        );
        assert!(
            desk.read("out/grades.csv").contains(",2,Added to the total: -0.5. 이름이 없음\r\n")
        );
    }
    let page = desk.read("out/feedback/2.html");
    assert!(page.contains("own score: 0") && page.contains("&lt;b&gt;close"));
}

#[test]
fn a_wrong_mark_is_an_error_at_its_row_before_anything_is_written() {
    let desk = three_students();
    for (row, cause) in [
        ("9,greets,1,", "`9`"),
        ("1,greet,1,", "no rule `greet`"),
        ("1,greets,3,", "above the maximum"),
        ("1,greets,-1,", "cannot have -1"),
        ("1,greets,one,", "not a number"),
        ("2,greets,2,", "already has 1"),
    ] {
        desk.write("marks.csv", format!("{HEADINGS}2,greets,1,\n{row}\n"));
        grade(&desk, "class --marks marks.csv")
            .code(2)
            .stderr(contains("marks.csv, line 3").and(contains(cause)));
        assert!(!desk.path("out").exists());
    }
}

#[test]
fn marks_survive_a_regrade_and_warn_once_the_work_has_changed() {
    needs!("python3");
    let desk = classroom(&[("class/1/a.py", WRONG)]);
    desk.write("marks.csv", format!("{HEADINGS}1,greets,1,\n"));
    grade(&desk, "class --marks marks.csv").success().stderr(contains("warning").not());
    grade(&desk, "class --seed 9").success().stdout(contains("With your marks (1)"));
    assert_eq!(table(&desk, &["score"]), json!([[1]]));
    desk.write("class/1/a.py", RIGHT);
    for _ in 0..2 {
        grade(&desk, "class --marks marks.csv").stderr(contains("changed since it was marked"));
    }
    desk.write("marks.csv", HEADINGS);
    grade(&desk, "class --marks marks.csv")
        .success()
        .stderr(contains("no longer has the mark on `greets` (1)"));
    assert_eq!(table(&desk, &["score"]), json!([[2]]));
}

#[test]
fn a_rule_that_is_marked_by_hand_waits_for_its_mark_in_merged_shards_too() {
    needs!("python3");
    let desk = classroom(&[("class/1/a.py", RIGHT), ("class/2/a.py", RIGHT)]);
    desk.write("task/style.toml", "rule.style = { points = 3, by-hand = true }");
    assert_eq!(desk.check("class/1 -a task").passes().0["undecided_points"], 3);
    for shard in 1..=2 {
        let command = format!("{GRADE} class -a task --out part{shard} --shard {shard}/2");
        desk.homeplate(&command).assert().success();
    }
    desk.write("marks.csv", format!("{HEADINGS}1,style,2.5,\n"));
    let merged = desk.homeplate("merge part1 part2 --out out --marks marks.csv").assert();
    merged.success().stdout(contains("To mark by hand (1): 2"));
    let grades = desk.read("out/grades.csv");
    assert!(
        grades.contains("\n1,,4.5,5,0,,graded,2,2.5,") && grades.contains("\n2,,,5,3,,to-mark,2,")
    );
    assert_eq!(table(&desk, &["score", "grader_score"])[0], json!([4.5, 2]));
}
