use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn every_mistake_is_reported_at_once_at_its_file_and_line() {
    let desk = Desk::with(&[
        (
            "task/assignment.toml",
            "[rule.greets]\npionts = 2\n[rule.unused]\npoints = 'many'\n[message.hello]\nmeans = '(unclosed'\n",
        ),
        (
            "task/moves.toml",
            "[move.hi]\nrule = 'greet'\nsend = '{{ nmae }}'\nexpect = 'helo'\n[[scenario]]\nsteps = ['ho']\n",
        ),
    ]);
    let output = desk.homeplate("rules -a task").assert().code(2);
    insta::assert_snapshot!(
        String::from_utf8_lossy(&output.get_output().stderr).replace('\\', "/")
    );
}

#[test]
fn two_files_of_a_folder_cannot_set_the_same_key() {
    let twice = Desk::with(&[
        ("task/assignment.toml", GREETING),
        ("task/more.toml", "rule.greets.points = 3"),
    ]);
    twice.homeplate("check -a task").assert().code(2).stderr(contains("already set in"));
}

#[test]
fn an_assignment_is_the_same_however_it_was_saved() {
    let text = GREETING.replace("Greets", "인사를 한다");
    let hash_and_title = |bytes: Vec<u8>| {
        let desk = Desk::with(&[("lab/notes.txt", "")]);
        desk.write("우리 과제/assignment.toml", bytes);
        desk.write("우리 과제/._assignment.toml", b"\0\x05\x16\x07");
        let checked = desk.check("lab -a '우리 과제'");
        (checked.0["assignment_hash"].clone(), checked.rule("greets")["title"].clone())
    };
    let clean = hash_and_title(text.clone().into());
    assert_eq!(clean.1, "인사를 한다");
    let decomposed = text.replace('다', "\u{1103}\u{1161}");
    for bytes in [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(&text),
        cp949(&text),
        decomposed.into(),
    ] {
        assert_eq!(hash_and_title(bytes), clean);
    }
}

#[test]
fn verify_fails_on_each_kind_of_hole_in_an_assignment() {
    needs!("python3");
    let verify = |mistake: &str| {
        let two_rules = format!(
            "{GREETING}\nrule.starts = {{}}\nmessage.ask.shows = 'Who'\nstart = {{ rule = 'starts', expect = 'ask' }}"
        );
        let proof = format!(
            "solution.python.path = 'hi.py'\n[[mistake]]\nname = 'crash'\nfails = ['starts']\nedits = [{{ old = 'print', new = 'prnt' }}]\n{mistake}"
        );
        Desk::with(&[
            ("assignment.toml", &two_rules),
            ("verify/hi.py", &GREETER.replace("input()", "input('Who? ')")),
            ("verify/verify.toml", &proof),
        ])
        .homeplate("verify")
        .assert()
    };
    let mistake = |old: &str, new: &str, fails: &str| {
        format!(
            "[[mistake]]\nname = 'slip'\nfails = ['{fails}']\nedits = [{{ old = '{old}', new = '{new}' }}]"
        )
    };
    verify(&mistake("Hello", "Bye", "greets"))
        .success()
        .stdout(contains("F .   1/3 ok  slip").and(contains("2 of 2 mistakes")));
    verify(&mistake("Hello", "HELLO", "greets")).code(1).stdout(contains("missed: `greets`"));
    verify(&mistake("Hello", "Bye", "starts")).code(1).stdout(contains("wrongly blamed: `greets`"));
    verify(&mistake("Hallo", "Bye", "greets")).code(1).stdout(contains("does not apply"));
    verify(&(mistake("Hello", "Bye", "greets") + "\nloses = 1"))
        .code(1)
        .stdout(contains("should lose 1 points, but loses 2"));
    verify("")
        .stdout(contains("does no work: echoes its input"))
        .code(1)
        .stdout(contains("`greets` has no mistake"));
}

#[test]
fn solutions_are_not_in_the_binary() {
    let binary = std::fs::read(&*HOMEPLATE).unwrap();
    let holds =
        |text: &str| regex::bytes::Regex::new(&regex::escape(text)).unwrap().is_match(&binary);
    assert!(holds("[move.out-of-range]"));
    assert!(PYTHON.contains("def wins_a_game") && !holds("def wins_a_game"));
    Desk::new().homeplate("verify baseball").assert().code(2).stderr(contains("not built in"));
}
