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
fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    for (text, cause) in [
        ("[rule", "not valid TOML"),
        ("format = 2", "upgrade homeplate"),
        ("extends = '.'", "circle"),
        ("extends = 'basebal'", "neither a built-in"),
        ("", "at least one"),
        ("extends = 'baseball'\nlimits.seconds = -1", "at least 0.1"),
        ("extends = 'baseball'\nmove.win.from = 'gessing'", "did you mean `guessing`"),
        ("extends = 'baseball'\nvalues.secrets = 1", "is a function"),
        (&"#".repeat(1_100_000), "larger than 1 MB"),
    ] {
        Desk::with(&[("task/assignment.toml", text)])
            .homeplate("check -a task")
            .assert()
            .code(2)
            .stderr(contains(cause));
    }
    let twice = Desk::with(&[
        ("task/assignment.toml", GREETING),
        ("task/more.toml", "rule.greets.points = 3"),
    ]);
    twice.homeplate("check -a task").assert().code(2).stderr(contains("already set in"));
}

#[test]
fn an_expression_that_fails_in_play_is_the_assignments_fault() {
    let desk = Desk::with(&[(
        "task/assignment.toml",
        "extends = 'baseball'\nmove.miss.send = '{{ guess_for(secret, 2, 1) }}'",
    )]);
    desk.homeplate(&format!("check {} -a task", quoted(BASEBALL)))
        .assert()
        .code(2)
        .stderr(contains("assignment.toml:2").and(contains("no guess gives")));
}

#[test]
fn extends_changes_points_drops_a_rule_and_adds_a_scenario() {
    let changes = r#"
        extends = "baseball"
        rule.banner.points = 2.5
        rule.closing.drop = true
        rule.quit-word = { title = "quit ends the game", hint = "Take the word too." }
        [[scenario]]
        rule = "quit-word"
        steps = ["miss", { send = "quit", allow = "*", ends = true }]
    "#;
    let checked = Desk::with(&[("task/assignment.toml", changes)])
        .check(&format!("{} -a task", quoted(BASEBALL)));
    assert_eq!(checked.fails_only(&["quit-word"]).rule("quit-word")["hint"], "Take the word too.");
    assert_eq!(
        (checked.0["score"].as_f64(), checked.0["max_score"].as_f64()),
        (Some(30.5), Some(31.5))
    );
    assert!(!checked.0["rules"].to_string().contains("\"closing\""));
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
        let two_rules = format!("{GREETING}\nrule.starts = {{}}\nstart = {{ rule = 'starts' }}");
        let proof = format!(
            "solution.python.path = 'hi.py'\n[[mistake]]\nname = 'crash'\nfails = ['starts']\nedits = [{{ old = 'print', new = 'prnt' }}]\n{mistake}"
        );
        Desk::with(&[
            ("assignment.toml", &two_rules),
            ("verify/hi.py", GREETER),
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
        .stdout(contains("F .  ok  slip").and(contains("2 of 2 mistakes")));
    verify(&mistake("Hello", "HELLO", "greets")).code(1).stdout(contains("missed: `greets`"));
    verify(&mistake("Hello", "Bye", "starts")).code(1).stdout(contains("wrongly blamed: `greets`"));
    verify(&mistake("Hallo", "Bye", "greets")).code(1).stdout(contains("does not apply"));
    verify("").code(1).stdout(contains("`greets` has no mistake"));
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

#[test]
fn a_message_is_matched_as_whole_words_and_a_free_start_may_say_anything() {
    needs!("python3");
    let task = "rule.wins = {}\nmessage.right.shows = 'Correct'\nexploration.inputs = 0\n\
        move.win = { rule = 'wins', send = '7', expect = 'right', ends = true }";
    let check = |program: &str| {
        Desk::with(&[("task/assignment.toml", task), ("lab/game.py", program)]).check("lab -a task")
    };
    check("input('Find the correct number: ')\nprint('CORRECT!')").passes();
    check("input('? ')\nprint('Incorrect')").fails_only(&["wins"]);
    check("input('? ')\nprint('Correction: 8')").fails_only(&["wins"]);
}

#[test]
fn braces_round_a_bare_expression_are_named_as_the_mistake() {
    let task = "rule.a = {}\nmove.a = { rule = 'a', send = '1', set.sum = '{{ typed | int }}' }";
    let desk = Desk::with(&[("task/assignment.toml", task)]);
    desk.homeplate("rules -a task").assert().code(2).stderr(contains("leave out the {{ }}"));
}

#[test]
fn a_wording_that_makes_no_pattern_is_refused() {
    let task = "rule.a = {}\nmessage.twin.shows = '{{ n }} and {{ n }}'\n\
        move.a = { rule = 'a', send = '1', expect = 'twin' }";
    let desk = Desk::with(&[("task/assignment.toml", task)]);
    desk.homeplate("rules -a task").assert().code(2).stderr(contains("cannot serve as a pattern"));
}

#[test]
fn a_value_in_shows_may_close_a_sentence_but_not_differ() {
    needs!("python3");
    let check = |assignment: &str, after: &str| {
        let program = format!("print('Hello, ' + input() + '{after}')");
        Desk::with(&[("task/assignment.toml", assignment), ("lab/hi.py", &program)])
            .check("lab -a task")
    };
    check(GREETING, "!").passes();
    check(GREETING, "s!").fails_only(&["greets"]);
    let exact = edited(
        GREETING,
        &[("exploration", "message.greeting.means = 'Hello, (?<name>.+)'\nexploration")],
    );
    check(&exact, "!").fails_only(&["greets"]);
}

#[test]
fn what_a_lesson_has_proved_is_not_lost_with_the_process() {
    needs!("python3");
    let assignment = r#"
        rule.greets = { when = "is_polite" }
        message.greeting.shows = "Hello, {{ name }}"
        values.was_greeted = false
        exploration.inputs = 0
        move.ask = { rule = "greets", send = "sun", expect = "greeting", ends = true, set.was_greeted = "true" }
        move.ask-again = { rule = "greets", send = "moon", expect = "greeting", ends = true }
        [learn.manners]
        try.is_polite = [true]
        steps = ["ask", "ask-again"]
        needs = "was_greeted"
        otherwise.is_polite = false
    "#;
    let checked = Desk::with(&[("task/assignment.toml", assignment), ("lab/hi.py", GREETER)])
        .check("lab -a task");
    assert_eq!(checked.rule("greets")["status"], "pass");
}
