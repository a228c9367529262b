//! A results folder through any sequence of commands and mishaps. The grader's part is made up.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::json;

use super::merge::merge;
use super::{Folder, Inputs};
use crate::base::error::Result;
use crate::class::Store;
use crate::class::marks::marking::{Marking, Rejection, TypedMark};
use crate::class::marks::{LEDGER_FILE, Slot};
use crate::report::{ClassResults, Shard};

const EVERYONE: [usize; 4] = [0, 1, 2, 3];
const ROSTER: &str = "id,name,submitted at\n0,A,2026-03-10 20:00\n1,B,2026-03-11 20:00\n2,C,2026-03-10 20:00\n3,D,2026-03-10 20:00\n";

/// Each student earns 2 of `logic`'s points. Student 1 is a day late, which costs 1.
fn results(students: &[usize], shard: Option<Shard>, worth: u8) -> ClassResults {
    let student = |id: &usize| {
        json!({
            "id": id.to_string(), "feedback": "", "format": 1, "assignment": "hw", "title": "hw",
            "score": 2, "max_score": worth, "undecided_points": 0, "passed": false, "inputs": 1, "runs": 1,
            "notes": [], "lang": "en", "seed": 1, "thorough": false, "waiting": "exact", "sandboxed": true,
            "grader_version": "", "assignment_hash": "", "submission_hash": "a", "sources": { "a.py": "x = 1\n" },
            "rules": [{ "id": "logic", "title": "", "status": "fail", "required": true, "kind": "required", "points": 2, "max_points": worth }],
        })
    };
    serde_json::from_value(json!({
        "format": 1, "assignment": "hw", "assignment_hash": "", "run_hash": "", "shard": shard, "layout": "plain",
        "worth": { "logic": worth }, "late_policy": { "due": "2026-03-10T23:59:00+09:00", "per-day": 1 },
        "submissions": students.iter().map(student).collect::<Vec<_>>(),
    }))
    .unwrap()
}

struct Course(tempfile::TempDir);

impl Course {
    /// Graded once, with the sheets that no later command names.
    fn new() -> Self {
        let course = Self(tempfile::tempdir().unwrap());
        let roster = Some(course.write("roster.csv", ROSTER));
        let gradebook = Some(course.write("book.csv", "id,hw\n0,\n1,\n2,\n3,\n"));
        course
            .grade(
                "out",
                results(&EVERYONE, None, 9),
                &Inputs { roster, gradebook, ..Inputs::default() },
            )
            .unwrap();
        course
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn grade(&self, out: &str, mut results: ClassResults, given: &Inputs) -> Result<String> {
        let mut folder = Folder::open(&self.path(out), "hw", given, Vec::new())?;
        folder.check_against_results(&self::results(&EVERYONE, None, 9))?;
        Ok(folder.publish(&mut results, &Store::open(&self.path(out))?)?.join("\n"))
    }

    fn grade_with(&self, name: &str, rows: &str) -> String {
        let marks = Some(self.write(name, format!("id,rule,points,comment\n{rows}")));
        self.grade("out", results(&EVERYONE, None, 9), &Inputs { marks, ..Inputs::default() })
            .unwrap()
    }

    fn grade_shards(&self) {
        for (index, students) in [(1, [0, 2]), (2, [1, 3])] {
            let part = results(&students, Some(Shard { index, count: 2 }), 9);
            self.grade(&format!("part-{index}"), part, &Inputs::default()).unwrap();
        }
    }

    fn merge(&self) {
        let (mut whole, parts) = merge(&[self.path("part-1"), self.path("part-2")]).unwrap();
        let folder = Folder::open(&self.path("out"), "hw", &Inputs::default(), parts).unwrap();
        folder.publish(&mut whole, &Store::open(&self.path("out")).unwrap()).unwrap();
    }

    /// Whether it was stored. No other file is written, as after a kill.
    fn mark(&self, out: &str, student: usize, points: u8) -> bool {
        let Ok((mut marking, _)) = Marking::open(&self.path(out)) else { return false };
        marking.mark(&[typed(student, &points.to_string())], marking.ledger.revision()).is_ok()
    }

    /// One column of a sheet, by id.
    fn column(&self, file: &str, column: usize) -> Vec<String> {
        let text = self.read(file);
        text.lines().skip(1).map(|row| row.split(',').nth(column).unwrap().to_owned()).collect()
    }

    fn scores(&self) -> Vec<String> {
        self.column("out/grades.csv", 2)
    }
}

fn typed(student: usize, points: &str) -> TypedMark {
    let slot = Slot { rule: Some("logic".into()), line: None };
    TypedMark { id: student.to_string(), slot, points: Some(points.into()), comment: None }
}

#[derive(Clone, Debug)]
enum Step {
    Grade,
    LateBatch(usize),
    OneShard,
    /// A marks file of its own, with one row.
    File(usize),
    Mark(usize),
    MarkInAShard(usize),
    Merge,
    /// In the middle of storing a mark, after this share of its bytes.
    Kill(usize, f64),
    DamageTheResults(f64),
}

fn step() -> impl Strategy<Value = Step> {
    let student = || 0..EVERYONE.len();
    prop_oneof![
        Just(Step::Grade),
        student().prop_map(Step::LateBatch),
        Just(Step::OneShard),
        student().prop_map(Step::File),
        student().prop_map(Step::Mark),
        student().prop_map(Step::MarkInAShard),
        Just(Step::Merge),
        (student(), 0.0..0.98).prop_map(|(student, share)| Step::Kill(student, share)),
        (0.0..0.98).prop_map(Step::DamageTheResults),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn no_sequence_of_commands_and_kills_loses_a_mark_or_a_penalty(steps in prop::collection::vec(step(), 1..9)) {
        let course = Course::new();
        let (mut marks, mut unmerged) = (BTreeMap::new(), BTreeMap::new());
        let grade = |results| course.grade("out", results, &Inputs::default()).map(drop).unwrap();
        // No two steps give the same points, so that it shows whose mark stands.
        for (points, step) in (1..).zip(steps) {
            match step {
                Step::Grade => grade(results(&EVERYONE, None, 9)),
                Step::LateBatch(student) => grade(results(&[student], None, 9)),
                Step::OneShard => grade(results(&[0, 2], Some(Shard { index: 1, count: 2 }), 9)),
                Step::File(student) => {
                    course.grade_with(&format!("{points}.csv"), &format!("{student},logic,{points},\n"));
                    marks.insert(student, points);
                }
                Step::Mark(student) => marks.extend(course.mark("out", student, points).then_some((student, points))),
                Step::MarkInAShard(student) => {
                    course.grade_shards();
                    prop_assert!(course.mark(["part-1", "part-2"][student % 2], student, points));
                    unmerged.insert(student, points);
                }
                Step::Merge => {
                    if !course.path("part-1").exists() {
                        course.grade_shards();
                    }
                    course.merge();
                    marks.append(&mut unmerged);
                }
                Step::Kill(student, share) => {
                    let ledger = format!("out/{LEDGER_FILE}");
                    let whole = course.read(&ledger).rfind('\n').map_or(0, |at| at + 1);
                    if course.mark("out", student, points) {
                        let after = course.read(&ledger);
                        course.write(&ledger, &after[..whole + ((after.len() - whole) as f64 * share) as usize]);
                    }
                }
                Step::DamageTheResults(share) => {
                    let text = course.read("out/results.json");
                    course.write("out/results.json", &text.as_bytes()[..(text.len() as f64 * share) as usize]);
                }
            }
        }
        grade(results(&EVERYONE, None, 9));
        let score = |student| (marks.get(&student).unwrap_or(&2) - u8::from(student == 1)).to_string();
        prop_assert_eq!(course.scores(), EVERYONE.map(score));
        prop_assert_eq!(course.column("out/gradebook.csv", 1), EVERYONE.map(score));
    }
}

#[test]
fn a_file_that_is_given_again_changes_only_what_was_changed_in_it() {
    let course = Course::new();
    course.grade_with("marks.csv", "0,logic,5,\n2,logic,5,\n3,logic,5,\n");
    assert!(course.mark("out", 0, 7));
    let said = course.grade_with("marks.csv", "0,logic,5,\n2,logic,6,\n");
    assert_eq!(course.scores(), ["7", "1", "6", "2"]);
    assert!(said.contains("0: the mark on `logic` has become 7") && said.contains("3: "), "{said}");
    course.grade_with("marks.csv", "0,logic,8,\n2,logic,6,\n");
    assert_eq!(course.scores(), ["8", "1", "6", "2"]);
}

#[test]
fn another_markers_file_keeps_the_first_ones_marks_even_under_the_same_name() {
    let course = Course::new();
    course.grade_with("marks.csv", "0,logic,5,\n");
    for _ in 0..2 {
        course.grade_with("marks.csv", "2,logic,6,\n");
        course.grade_with("comments.csv", "0,logic,,Neat\n");
        assert_eq!(course.scores(), ["5", "1", "6", "2"]);
    }
    assert_eq!(course.read("out/feedback/0.html").matches("Neat").count(), 1);
}

#[test]
fn a_mark_is_pointed_out_once_its_rule_has_changed_and_until_it_is_confirmed() {
    let course = Course::new();
    let with = |worth, hash: &str| {
        let rule_hashes = [("logic".to_owned(), hash.to_owned())].into();
        let results = ClassResults { rule_hashes, ..results(&EVERYONE, None, worth) };
        course.grade("out", results, &Inputs::default()).unwrap();
        Marking::open(&course.path("out")).unwrap().0
    };
    let doubts = |marking: &Marking| -> Vec<String> {
        marking.results.submissions[0].doubts.iter().map(|doubt| doubt.cause.clone()).collect()
    };
    with(4, "a").mark(&[typed(0, "4")], 0).unwrap();
    assert_eq!(doubts(&with(8, "a")), ["`logic` was marked 4 out of 4, and is now worth 8"]);
    assert_eq!(doubts(&with(3, "a")), ["`logic` is now worth 3, less than its mark of 4"]);
    assert_eq!(course.scores()[0], "");
    let mut marking = with(4, "b");
    assert_eq!(doubts(&marking), ["the rule `logic` has changed since it was marked"]);
    marking.mark(&[TypedMark { points: None, ..typed(0, "") }], 1).unwrap();
    assert!(doubts(&marking).is_empty());
}

#[test]
fn an_act_is_stored_whole_or_not_at_all_and_undone_only_where_it_still_stands() {
    let course = Course::new();
    let (mut marking, _) = Marking::open(&course.path("out")).unwrap();
    let scores = |marking: &Marking| -> Vec<f64> {
        marking.results.submissions.iter().map(|graded| graded.report.score.0).collect()
    };
    for wrong in ["10", "-1", "2 5", "1,000", "NaN", "two"] {
        assert!(marking.mark(&[typed(0, "5"), typed(1, wrong)], 0).is_err(), "{wrong}");
    }
    assert_eq!(marking.ledger.revision(), 0);
    marking.mark(&[typed(0, "2,5"), typed(1, "0"), typed(2, "9")], 0).unwrap();
    assert_eq!(scores(&marking), [2.5, 0.0, 9.0, 2.0]);
    assert!(matches!(marking.mark(&[typed(2, "8")], 0), Err(Rejection::Outdated(_))));
    marking.mark(&[typed(2, "8")], 1).unwrap();
    assert_eq!(marking.undo(1).unwrap(), 1);
    assert_eq!(scores(&marking), [2.0, 1.0, 8.0, 2.0]);
}

#[test]
fn a_damaged_line_of_marks_stops_the_run_and_a_lost_file_is_made_good_from_the_results() {
    let course = Course::new();
    course.grade_with("marks.csv", "0,logic,5,\n");
    let again = || course.grade("out", results(&EVERYONE, None, 9), &Inputs::default());
    course.write("out/marks.jsonl", course.read("out/marks.jsonl").replace("edits", "ed"));
    assert!(again().unwrap_err().to_string().contains("marks.jsonl, line 1"));
    fs::remove_file(course.path("out/marks.jsonl")).unwrap();
    again().unwrap();
    assert_eq!(course.scores()[0], "5");
}

#[test]
fn times_outlive_a_sheet_without_any_and_no_input_is_overwritten() {
    let course = Course::new();
    let with = |roster| {
        course.grade(
            "out",
            results(&EVERYONE, None, 9),
            &Inputs { roster: Some(roster), ..Inputs::default() },
        )
    };
    with(course.write("names.csv", "id,name\n0,A\n1,B\n2,C\n3,D\n")).unwrap();
    assert_eq!(course.scores(), ["2", "1", "2", "2"]);
    with(course.write("times.csv", ROSTER.replace("2026-03-11 20:00", ""))).unwrap();
    assert_eq!(course.scores(), ["2", "2", "2", "2"]);
    for name in ["out/grades.csv", "out/feedback/../gradebook.csv", "out/feedback/list.csv"] {
        assert!(
            with(course.write(name, ROSTER))
                .unwrap_err()
                .to_string()
                .contains("would be overwritten")
        );
    }
}

#[test]
fn a_sheet_that_is_not_as_it_was_written_is_kept() {
    let course = Course::new();
    let is_kept = |out: &str, text: &str| {
        let stored = fs::read_dir(course.path(out).join(".store")).unwrap();
        stored
            .flatten()
            .any(|file| fs::read(file.path()).is_ok_and(|bytes| bytes == text.as_bytes()))
    };
    course.write("out/gradebook.csv", "id,hw\n0,typed in\n");
    Marking::open(&course.path("out")).unwrap();
    assert!(is_kept("out", "id,hw\n0,typed in\n"));
    assert_eq!(course.column("out/gradebook.csv", 1), ["2", "1", "2", "2"]);
    fs::create_dir(course.path("term")).unwrap();
    course.write("term/grades.csv", "my own");
    course.grade("term", results(&EVERYONE, None, 9), &Inputs::default()).unwrap();
    assert!(is_kept("term", "my own"));
}
