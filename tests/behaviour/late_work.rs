use predicates::str::contains;
use serde_json::json;

use crate::class::{RIGHT, classroom, grade, table};
use crate::support::needs;

const POLICY: &str = r#"
    [late]
    due = "2026-03-10T23:59:00+09:00"
    per-day = "25%"
    cap = 1.5
    flat = 0.25
    grace-minutes = 10
    extensions.34 = "2026-03-12T23:59:00+09:00"
"#;

#[test]
fn the_worksheets_time_decides_with_grace_cap_and_extensions() {
    needs!("python3");
    let desk = classroom(&[("task/late.toml", POLICY.as_bytes())]);
    let mut worksheet = "Identifier,Full name,Grade,Last modified (submission)\n".to_owned();
    for (number, time) in [
        (31, "Wednesday, 11 March 2026, 12:09 AM"),
        (32, "Wednesday, 11 March 2026, 12:10 AM"),
        (33, "2026-03-20 10:00"),
        (34, "2026-03-12T15:30:00Z"),
    ] {
        desk.write(&format!("class/S{number}_{number}_assignsubmission_file_/a.py"), RIGHT);
        worksheet += &format!("Participant {number},S{number},,\"{time}\"\n");
    }
    desk.write("book.csv", &worksheet);
    grade(&desk, "class --gradebook book.csv").success().stdout(contains("Late (3): 32, 33, 34"));
    assert_eq!(table(&desk, &["score"]), json!([[2], [1.5], [0.5], [1.5]]));
    assert!(
        desk.read("out/feedback/33.html").contains("2 before the penalty of 1.5, and 0.5 after")
    );
    grade(&desk, "class").success().stderr(contains("As before, with the gradebook book.csv"));
    assert_eq!(table(&desk, &["score"]), json!([[2], [1.5], [0.5], [1.5]]));
    grade(&desk, "class --forget gradebook").success().stderr(contains("not known for 4"));
    assert_eq!(table(&desk, &["score"]), json!([[2], [2], [2], [2]]));
    desk.write("book.csv", worksheet.replace("2026-03-20 10:00", "soon"));
    grade(&desk, "class --gradebook book.csv").code(2).stderr(contains("book.csv, line 4"));
}

#[test]
fn late_without_a_time_costs_the_flat_penalty_unless_there_is_an_extension() {
    needs!("python3");
    let desk = classroom(&[
        ("task/late.toml", POLICY.as_bytes()),
        ("class/kim_LATE_33_901_a.py", RIGHT),
        ("class/lee_LATE_34_902_a.py", RIGHT),
        ("class/park_35_903_a.py", RIGHT),
    ]);
    grade(&desk, "class").success().stderr(contains("34: it has an extension"));
    assert_eq!(table(&desk, &["score"]), json!([[1.75], [2], [2]]));
    desk.write("task/late.toml", POLICY.replacen("+09:00", "", 1));
    grade(&desk, "class").code(2).stderr(contains("late.toml:3"));
}
