//! What each release wrote still opens, and gives the same grades. Never edit those files.

use crate::support::*;

const CLASS: &str = "class -a assignment --overrides overrides";

pub fn stored(release: &str) -> Desk {
    let (desk, folder) = (Desk::new(), repository("tests/released").join(release));
    for entry in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&folder).unwrap();
            desk.write(name.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    desk
}

#[test]
fn an_assignment_and_an_override_grade_the_same_into_the_old_results_folder() {
    needs!("python3");
    let desk = stored("95fa372");
    let released = desk.read("results/grades.csv");
    assert!(released.contains("1003,,10,10") && released.contains("1002,,4,10"));
    std::fs::remove_file(desk.path("results/grades.csv")).unwrap();
    desk.homeplate(&format!("{GRADE} {CLASS} --out results")).assert().success();
    // A column that names the override has been added, after all the released ones.
    let rows = released.lines().zip(["override", "", "", "1003.toml", ""]);
    let wanted: String = rows.map(|(row, added)| format!("{row},{added}\r\n")).collect();
    assert_eq!(desk.read("results/grades.csv"), wanted);
}

#[test]
fn shards_and_whole_results_merge_to_the_same_grades() {
    let desk = stored("95fa372");
    for (parts, out) in [("shard-1 shard-2", "joined"), ("results", "again")] {
        desk.homeplate(&format!("merge {parts} --out {out}")).assert().success();
        assert_eq!(desk.read(&format!("{out}/grades.csv")), desk.read("results/grades.csv"));
    }
}

#[test]
fn a_copy_and_an_extension_of_a_built_in_give_the_reference_game_the_same_score() {
    let (desk, game) = (stored("95fa372"), quoted(BASEBALL));
    assert_eq!(desk.check(&format!("-a menu-copy -- {game} --menu")).passes().0["score"], 24);
    assert_eq!(desk.check(&format!("-a extending {game}")).passes().0["score"], 30);
}

#[test]
fn marks_shards_and_a_published_copy_give_the_grades_that_they_gave() {
    needs!("python3");
    let desk = stored("6b7348d");
    let released = desk.read("results/grades.csv");
    assert!(released.contains("2002,,7.5,10"));
    for (command, out) in
        [(format!("{GRADE} {CLASS}"), "results"), ("merge shard-1 shard-2".into(), "joined")]
    {
        desk.homeplate(&format!("{command} --marks marks.csv --out {out}")).assert().success();
        assert_eq!(desk.read(&format!("{out}/grades.csv")), released);
    }
    assert_eq!(desk.check("class/2001 -a handout").passes().0["score"], 7);
}
