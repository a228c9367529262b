//! Gradebooks and worksheets as each platform exports them, from the file to the filled cell.

use std::io::{Cursor, Write};

use super::matching::Placing;
use super::roster::WrittenTime;
use crate::assignment::model::{Late, Penalty, due_time};
use crate::base::error::Result;
use crate::class::late;
use crate::class::{Gradebook, Roster};
use crate::report::{Graded, HandIn, Points};

fn saved(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn out_of_ten(score: f64) -> Graded {
    let report = serde_json::json!({
        "format": 1, "assignment": "hw1", "title": "", "score": score, "max_score": 10, "undecided_points": 0,
        "passed": true, "inputs": 0, "runs": 0, "rules": [], "notes": [], "lang": "en", "seed": 0, "thorough": false,
        "waiting": "exact", "sandboxed": true, "grader_version": "", "assignment_hash": "", "submission_hash": "",
    });
    Graded::new(HandIn::default(), serde_json::from_value(report).unwrap())
}

/// The file once its first student has this score, and the warnings.
fn filled(sheet: impl AsRef<[u8]>, score: f64, scale: bool) -> Result<(String, String)> {
    let book = Gradebook::read(saved(sheet).path(), None, "hw1", scale)?;
    let (placing, mut warnings) = (Placing { rows: [0].into(), ..Placing::default() }, Vec::new());
    let bytes = book.filled(&[out_of_ten(score)], &[placing], &mut warnings)?;
    Ok((String::from_utf8(bytes).unwrap(), warnings.concat()))
}

#[test]
fn only_a_column_with_the_whole_name_is_filled() {
    let with = |heading: &str| {
        filled(format!("id,{heading}\n7,\n"), 9.0, false)
            .ok()
            .map(|(file, _)| file.ends_with("7,9\n"))
    };
    for heading in [
        "HW 1",
        "hw1 (51)",
        "Assignment: hw1 (Real)",
        "Aufgabe: HW1 (Punkte)",
        "hw1 Points Grade <Numeric MaxPoints:10 Weight:5>",
        "hw1 [Total Pts: 10 Score] |4711",
    ] {
        assert_eq!(with(heading), Some(true), "{heading}");
    }
    for heading in [
        "HW10 (60)",
        "hw1b",
        "hw1 (late)",
        "Bonus: hw1 (52)",
        "hw1 redo (53)",
        "Assignment: hw1 (Percentage)",
        "hw1 Final Score",
    ] {
        assert_eq!(with(heading), None, "{heading}");
    }
    assert!(Gradebook::read(saved("id,Lab 1.1\n7,\n").path(), None, "lab11", false).is_err());
}

#[test]
fn a_grade_gets_the_decimal_mark_of_the_numbers_around_it() {
    for (sheet, wanted) in [
        ("id;hw0;hw1\n7;9.50;", "7.5"),
        ("id;hw0;hw1\n7;9,50;", "7,5"),
        ("id;hw0;hw1\n7;9;", "7,5"),
        ("id,hw0,hw1\n7,\"9,5\",", "\"7,5\""),
        ("id,hw0,hw1\n7,9,", "7.5"),
    ] {
        assert_eq!(filled(sheet, 7.5, false).unwrap().0, format!("{sheet}{wanted}"));
    }
}

#[test]
fn a_worksheet_gets_only_a_grade_that_moodle_takes() {
    let sheet = |range: &str, grade: &str| {
        format!(
            "Identifier,Full name,Status,Grade,Range,Can be changed,Last modified (grade)\nParticipant 4,A,Submitted,{grade},{range},Yes,-\n"
        )
    };
    let words = "\"Not yet\nPass\nMerit\"";
    for (range, score, scale, grade, warning) in [
        ("10.00", 12.0, false, "10", "maximum"),
        ("100.00", 12.0, true, "100", "maximum"),
        ("100.00", 9.0, true, "90", ""),
        (words, 10.0, false, "", "scale"),
        (words, 10.0, true, "Merit", ""),
        (words, 5.0, true, "Pass", ""),
        (words, 3.0, true, "Not yet", ""),
    ] {
        let (file, warnings) = filled(sheet(range, ""), score, scale).unwrap();
        assert_eq!(file, sheet(range, grade));
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
    }
}

#[test]
fn a_worksheet_in_any_language_gives_names_teams_times_and_extensions() {
    let (ninth, thirteenth) =
        ("\"понедельник, 9 марта 2026, 10:00\"", "\"пятница, 13 марта 2026, 10:00\"");
    let sheet = format!(
        "Идентификатор,Полное имя,Почта,Статус,С,Срок,До,Группа,Оценка,Максимум,Можно изменить,Ответ,Изменена,Отзыв
Участник41,Аня,a@example.edu,Ответы для оценки,,,,Цапли,,\"10,00\",Да,{thirteenth},-,
Участник42,Боря,b@example.edu,\"Ответы для оценки - Продлено до: четверг, 12 марта 2026, 23:59\",,,,Совы,,\"10,00\",Да,{thirteenth},-,
Участник43,Вера,c@example.edu,Ответы для оценки,{ninth},\"суббота, 14 марта 2026, 23:59\",,Совы,,\"10,00\",Да,{thirteenth},-,
");
    let roster = Roster::read(saved(&sheet).path()).unwrap();
    let first = &roster.students[0];
    assert_eq!(first.ids, ["Участник41", "a@example.edu", "Participant 41"]);
    assert!(first.name.as_deref() == Some("Аня") && first.groups.contains(&"Цапли".to_owned()));
    let policy = Late { per_day: Some(Penalty::Points(1.0)), ..Late::default() };
    let score = |written: WrittenTime| {
        let (mut graded, due) = (out_of_ten(10.0), due_time("2026-03-10T23:59:00+03:00").unwrap());
        late::charge_by_time(&mut graded, &policy, due, &[&written], 0).unwrap();
        graded.report.score
    };
    assert_eq!(
        [0, 1, 2].map(|place| score(roster.times_of(place).unwrap())),
        [7.0, 9.0, 10.0].map(Points)
    );
    let file = filled(&sheet, 7.5, false).unwrap().0;
    assert!(
        file.contains("Цапли,\"7,5\",\"10,00\"")
            && file.lines().nth(1).unwrap().contains("(homeplate)"),
        "{file}"
    );
}

#[test]
fn a_workbook_is_read_from_its_sheet_with_headings_and_filled_as_csv() {
    let text =
        |cell: &str, text: &str| format!("<c r='{cell}' t='inlineStr'><is><t>{text}</t></is></c>");
    let sheet = |rows: String| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let relation = |id: u8| {
        format!(
            "<Relationship Id='r{id}' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet' Target='worksheets/{id}.xml'/>"
        )
    };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", "<Relationships><Relationship Id='r' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument' Target='xl/workbook.xml'/></Relationships>".to_owned()),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='Notes' r:id='r1'/><sheet name='Class' r:id='r2'/></sheets></workbook>".to_owned()),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}{}</Relationships>", relation(1), relation(2))),
        ("xl/styles.xml", "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>".to_owned()),
        ("xl/worksheets/1.xml", sheet(format!("<row>{}</row>", text("A1", "Spring")))),
        ("xl/worksheets/2.xml", sheet(format!(
            "<row>{}{}{}</row><row><c r='A2'><v>20260001</v></c><c r='B2' s='1'><v>46091.999305555553</v></c></row>",
            text("A1", "학번"), text("B1", "submitted at"), text("C1", "hw1")
        ))),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    let (file, _) = filled(zip.finish().unwrap().into_inner(), 9.0, false).unwrap();
    assert_eq!(file, "\u{feff}학번,submitted at,hw1\r\n20260001,2026-03-10 23:59:00,9\r\n");
}
