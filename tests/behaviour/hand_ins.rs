//! Work that is handed in oddly is graded, or left to a person.

use std::io::Write;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::class::{RIGHT, WRONG, classroom, grade, table};
use crate::support::*;

fn tar_gz(name: &str, contents: &[u8]) -> Vec<u8> {
    let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(contents.len() as u64);
    tar.append_data(&mut header, name, contents).unwrap();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&tar.into_inner().unwrap()).unwrap();
    packed.finish().unwrap()
}

#[test]
fn code_is_found_under_any_name_in_build_and_in_archives() {
    needs!("python3");
    let desk = classroom(&[
        ("class/1/hi.py.txt", RIGHT),
        ("class/2/build/hi.py", RIGHT),
        ("class/3.tar.gz", &tar_gz("hw/hi.py", RIGHT)),
        ("class/4/test_hi.py", b"import unittest\n"),
        ("class/4/mine.zip", &zip(&[("hi.py", RIGHT)])),
        ("class/5/work.7z", b"7z\xbc\xaf\x27\x1c"),
    ]);
    grade(&desk, "class").success();
    assert_eq!(
        table(&desk, &["score", "undecided_points"]),
        json!([[2, 0], [2, 0], [2, 0], [2, 0], [0, 2]])
    );
}

#[test]
fn the_same_code_has_the_same_maximum_without_its_extension() {
    needs!("python3");
    let script = format!("#!/usr/bin/env python3\n{PYTHON}");
    let desk = Desk::with(&[("class/1/baseball_game", &script), ("class/2/game.py", &script)]);
    desk.homeplate(&format!("{GRADE} class --out out")).assert().success();
    assert_eq!(table(&desk, &["score", "max_score"]), json!([[40, 40], [40, 40]]));
}

#[test]
fn every_file_among_the_overrides_is_used_or_listed() {
    needs!("python3");
    let desk =
        classroom(&[("class/a.py", WRONG), ("changes/a.py.toml", b"rule.greets.points = 3")]);
    desk.write("changes/b.toml.txt", "");
    grade(&desk, "class --overrides changes")
        .success()
        .stdout(contains("With an override (1): a.py").and(contains("b.toml.txt (an override is")));
    assert!(desk.read("out/grades.csv").ends_with(",a.py.toml\r\n"));
    assert!(desk.read("out/feedback/a.py.html").contains("override a.py.toml"));
    desk.write("changes/nobody.toml", "");
    grade(&desk, "class --overrides changes").code(2).stderr(contains("nobody.toml"));
    // Remembered, it may be that of a student who has left.
    grade(&desk, "class").success().stdout(contains("nobody.toml").and(contains("(1): a.py")));
}

#[test]
#[cfg(unix)]
fn a_re_run_notices_a_newly_installed_package() {
    needs!("python3");
    let desk = classroom(&[("class/a.py", format!("import termcolor\n{GREETER}").as_bytes())]);
    let made = desk.command("python3").args(["-m", "venv", "--without-pip", "venv"]).status();
    assert!(made.unwrap().success());
    let path = format!("{}:{}", desk.path("venv/bin").display(), std::env::var("PATH").unwrap());
    let run = || {
        let mut command = desk.homeplate(&format!("{GRADE} class -a task --out out"));
        command.env("PATH", &path).assert().success();
        table(&desk, &["score", "undecided_points"])
    };
    assert_eq!(run(), json!([[0, 2]]));
    let version = std::fs::read_dir(desk.path("venv/lib")).unwrap().next().unwrap().unwrap();
    std::fs::write(version.path().join("site-packages/termcolor.py"), "").unwrap();
    assert_eq!(run(), json!([[2, 0]]));
}
