//! The class page and the feedback pages, in a real browser. The scripts in `pages/` hold the checks.

use crate::support::*;

const ASSIGNMENT: &str = r#"
    late = { due = "2026-03-10T23:59:00+09:00", per-day = 1 }
    rule.doubles = { title = "Doubles", points = 4 }
    rule.negative = { title = "Takes a negative number", points = 2, hidden = true }
    rule.style = { title = "Is easy to read", points = 3, by-hand = true }
    test = [
        { rule = "doubles", input = "4", output = "8" },
        { rule = "doubles", input = "5", output = "10" },
        { rule = "negative", input = "-3", output = "-6" },
    ]
"#;

/// Student 1 is late, 2 to 4 square, 5 crashes at two lines, 6 has no program, 7 is unclear, and 20 prints markup.
fn browse(script: &str) {
    let desk = Desk::with(&[("hw/assignment.toml", ASSIGNMENT)]);
    let (mut roster, mut book) = ("id,name,submitted at\n".to_owned(), "id,hw\n".to_owned());
    let markup = "</script><img src=x onerror=document.write(1)>";
    for id in [1, 2, 3, 4, 5, 6, 7, 20] {
        let (file, text) = match id {
            1 => ("a.py", "print(int(input()) * 2)".to_owned()),
            2..=4 => {
                ("a.py", format!("n = int(input())  # {id}\nprint(n * n if n > 0 else 2 * n)"))
            }
            5 => {
                ("a.py", format!("n = int(input())\nassert n < 0\n{}print(n / 0)", "\n".repeat(90)))
            }
            6 => ("notes.txt", "No time.".to_owned()),
            7 => ("a.py", "try: import no_such_library\nfinally: print('Got', input())".to_owned()),
            _ => ("a.py", format!("input(); print('{}')", markup.repeat(4))),
        };
        desk.write(&format!("class/{id}/{file}"), text);
        let name = if id == 6 { markup.repeat(5) } else { format!("Student {id}") };
        roster += &format!("{id},{name},2026-03-{} 10:00\n", if id == 1 { 11 } else { 10 });
        book += &format!("{id},\n");
    }
    desk.write("roster.csv", roster);
    desk.write("book.csv", book);
    let grade = format!("{GRADE} class -a hw --out out --roster roster.csv --gradebook book.csv");
    desk.homeplate(&grade).assert().success();
    assert!(!desk.read("out/index.html").contains("http"));
    let output = desk
        .command("node")
        .arg(repository("tests/behaviour/pages").join(script))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_written_pages_agree_with_the_grades_and_fit_a_phone() {
    needs!("python3", "chromium", "node");
    browse("reading.js");
}

#[test]
#[cfg(target_os = "linux")]
fn a_class_is_marked_in_two_tabs_and_through_a_kill() {
    needs!("python3", "chromium", "node");
    browse("marking.js");
}
