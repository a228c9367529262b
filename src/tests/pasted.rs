//! Pasted dialogues, and tests that a model answers.

use super::scripted::{Flow, Io, Scripted};
use super::support::*;

use crate::engines::tests::{Answers, Model, run_all};
use crate::fairness::Status;
use crate::process::Ending;
use crate::run::{CrashReader, Target};

const DOUBLE: &str = "rule.doubles = {}\n[[test]]\nrule = 'doubles'\n";
const PASTED: &str = "dialogue = '''\nNumber? «4»\n8\n'''\n";

fn doubler(prompt: &'static str) -> impl Fn(&mut Io) -> Flow {
    move |io| {
        let number: i32 = io.ask(prompt)?.parse().unwrap();
        io.say(number * 2);
        Ok(())
    }
}

#[test]
fn a_prompt_is_free_unless_it_is_exact() {
    for form in [PASTED, "dialogue = '''\nNumber? <<4>>\n8'''", "input = '4'\noutput = '8'"] {
        for prompt in ["Number? ", "Give 1 number: ", "Number:\n", "Number\n> ", ""] {
            check(&format!("{DOUBLE}{form}"), doubler(prompt)).passes();
        }
        check(&format!("{DOUBLE}{form}"), answers(|_| "80".into())).fails_only(&["doubles"]);
    }
    let exact = format!("{DOUBLE}{PASTED}prompts = 'exact'");
    check(&exact, doubler("Number? ")).passes();
    check(&exact, doubler("Value? ")).fails_only(&["doubles"]);
}

#[test]
fn the_end_must_be_the_one_that_the_test_names() {
    let ending = |ending: Ending| move |io: &mut Io| doubler("? ")(io).and(Err(ending));
    let looping = |io: &mut Io| loop {
        doubler("? ")(io)?;
    };
    let with = |key: &str| format!("{DOUBLE}{PASTED}{key}");
    check(&with("exit = 2"), ending(Ending::Exited(2))).passes();
    check(&with("exit = 2"), ending(Ending::Exited(1))).says("doubles", "status 1, instead of 2");
    check(&with("exit = 1"), |io| doubler("? ")(io).and_then(|()| io.crash(3, "TypeError: no")))
        .fails_only(&["doubles"]);
    check(&with("waits = true"), looping).passes();
    check(&with("waits = true"), doubler("? ")).fails_only(&["doubles"]);
    check(&with(""), looping).fails_only(&["doubles"]);
    check(&with(""), |io| doubler("? ")(io).and_then(|()| io.ask("Press Enter to exit").map(drop)))
        .passes();
}

#[test]
fn a_program_that_reads_once_too_often_is_told_so() {
    let task = format!("{DOUBLE}{PASTED}");
    check(&task, |io| io.ask("? ").and_then(|_| doubler("? ")(io))).says("doubles", "still waits");
    assert!(!check(&task, answers(|_| "80".into())).text().contains("still waits"));
}

#[test]
fn tests_and_moves_give_arguments_and_files() {
    let test = "rule.shows = {}\n[[test]]\nrule = 'shows'\neach = [1, 2]\nargs = ['{{ each }}']\nfiles.'a.txt' = 'x'\ndialogue = '{{ each }} x'";
    let move_ = "rule.shows = {}\nmessage.it.shows = '1 x'\n[move.run]\nrule = 'shows'\nargs = ['1']\nfiles.'a.txt' = 'x'\nexpect = 'it'\nexit = 0";
    let printing = |text: fn(&Io) -> String| {
        move |io: &mut Io| {
            io.say(text(io));
            Ok(())
        }
    };
    for task in [test, move_] {
        check(task, printing(|io| format!("{} {}", io.spec.args[0], io.spec.files[0].1))).passes();
    }
    check(test, printing(|_| "1 x".into())).fails_only(&["shows"]);
}

#[test]
fn a_program_that_says_one_thing_whatever_is_typed_earns_nothing() {
    let task = format!(
        "rule.refuses = {{}}\n{DOUBLE}{PASTED}[[test]]\nrule = 'refuses'\ninput = 'x'\noutput = 'No'"
    );
    let checked = check(&task, answers(|_| "No".into()));
    assert_eq!((checked.rule("refuses").status, checked.score()), (Status::Blocked, 0.0));
}

#[test]
fn a_refusal_counts_only_if_good_input_gets_another_reply() {
    let good_test = "[[test]]\nrule = 'shows'\nargs = ['a.txt']\ndialogue = 'hi'\n";
    let good_move = "[move.good]\nrule = 'shows'\nargs = ['a.txt']\nexpect = 'hi'\nends = true\n";
    let bad_test = "[[test]]\nrule = 'refuses'\nargs = ['b']\ndialogue = 'No b'\nexit = 1\n";
    let bad_move = "[move.bad]\nrule = 'refuses'\nargs = ['b']\nends = 'with-error'\n";
    let refusing = |takes: &'static str| {
        move |io: &mut Io| {
            let name = io.spec.args[0].clone();
            io.say(if name == takes { "wrong".into() } else { format!("No {name}") });
            if name == takes { Ok(()) } else { Err(Ending::Exited(1)) }
        }
    };
    for (good, bad) in
        [good_test, good_move].iter().flat_map(|good| [(good, bad_test), (good, bad_move)])
    {
        let task = format!(
            "rule = {{ shows = {{}}, refuses = {{}} }}\nmessage.hi.shows = 'hi'\n{good}{bad}"
        );
        assert_eq!(check(&task, refusing("")).rule("refuses").status, Status::Blocked, "{task}");
        check(&task, refusing("a.txt")).fails_only(&["shows"]);
    }
}

#[test]
fn a_reply_that_only_repeats_the_input_proves_nothing_in_any_words() {
    let task = |words: &str| {
        format!(
            "rule.repeats = {{}}\n{DOUBLE}{PASTED}[[test]]\nrule = 'repeats'\ninput = 'x'\noutput = '{words} x'"
        )
    };
    let status = |words: &'static str| {
        check(&task(words), answers(move |line| format!("{words} {line}"))).rule("repeats").status
    };
    assert_eq!([status("Cannot open"), status("Hello")], [Status::Blocked; 2]);
}

#[test]
fn a_menu_that_refuses_all_but_quitting_earns_nothing_for_refusing() {
    let task = r#"
        rule = { lists = {}, refuses = {}, quits = {} }
        test = [
            { rule = "lists", dialogue = "...\n«1»\n...\n«2»\nEmpty\n...\n«4»" },
            { rule = "refuses", dialogue = "...\n«9»\nInvalid choice\n...\n«4»" },
            { rule = "quits", dialogue = "...\n«4»" },
        ]
    "#;
    let menu = |known: &'static str| {
        check(task, move |io| {
            loop {
                match io.ask("1 add, 2 list, 4 quit\n> ")?.as_str() {
                    "4" => return Ok(()),
                    choice if choice == known => io.say("Added"),
                    _ => io.say("Invalid choice"),
                }
            }
        })
    };
    assert_eq!(menu("").with_status(Status::Blocked), ["refuses"].into());
    menu("1").fails_only(&["lists"]);
}

#[test]
fn a_test_may_leave_the_status_open() {
    let checked = |ends: &str, ending: Ending| {
        check(&format!("{DOUBLE}{PASTED}{ends}"), move |io| doubler("? ")(io).and(Err(ending)))
    };
    let (anyhow, with_error) = ("ends = 'anyhow'", "ends = 'with-error'");
    for (ends, status) in [(anyhow, 0), (anyhow, 3), (with_error, 255)] {
        checked(ends, Ending::Exited(status)).passes();
    }
    checked(with_error, Ending::Exited(0)).says("doubles", "normally instead of with an error");
    checked(anyhow, Ending::Signalled(11)).fails_only(&["doubles"]);
    checked("", Ending::Exited(1)).passes();
    checked("", Ending::Signalled(11)).fails_only(&["doubles"]);
    checked("exit = 0", Ending::Exited(1)).says("doubles", "status 1, instead of 0");
}

#[test]
fn a_crash_is_an_error_exit_only_where_the_test_names_it() {
    let checked = |text: &str| {
        check(&format!("{DOUBLE}dialogue = '{text}'\nexit = 1"), |io| io.crash(3, "ValueError: no"))
    };
    checked("...").fails_only(&["doubles"]);
    let named = format!("{DOUBLE}output = ['...', 'ValueError...']\nexit = 1");
    check(&named, |io| io.crash(3, "ValueError: no")).passes();
}

#[test]
fn where_only_numbers_count_a_failure_lists_them() {
    check(&format!("{DOUBLE}{PASTED}compare = 'numbers'"), answers(|_| "2 times 4 is 8".into()))
        .says("doubles", "should be 8, but are 2, 4, 8");
    check(&format!("{DOUBLE}{PASTED}compare = 'numbers'"), answers(|_| "Twice 4 is 8".into()))
        .passes();
}

#[test]
fn a_failure_shows_both_texts_with_their_spaces() {
    let text = check(&format!("{DOUBLE}{PASTED}"), answers(|_| "  8".into())).text();
    assert!(text.contains("> 8      │ ··8"), "{text}");
}

#[test]
fn a_faulty_test_is_an_error_at_its_line() {
    for (keys, line, words) in [
        ("dialogue = '''\nfine\nNumber? «4\n'''", 6, "never closed"),
        ("dialogue = '8'\n[[test]]\nrule = 'other'\noutput = '8'", 6, "other"),
        ("compare = 'numbers'\nwrites.a = 'Ann'", 5, "any words would pass"),
        ("dialogue = '8'\nexit = 1\nends = 'anyhow'", 6, "either `exit` or `ends`"),
        ("send = ['4']", 4, "name a `model`"),
        ("dialogue = '8'\nfiles.'../a' = ''", 5, "within the program's folder"),
        ("dialogue = '8'\nwrites.'/etc/a' = ''", 5, "within the program's folder"),
    ] {
        let error = from_text(&format!("{DOUBLE}{keys}")).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains(&format!("toml:{line}:")), "{error}");
    }
    for (model, words) in [("absent.py", "could not read"), ("../a.py", "must lie within")] {
        let error =
            from_text(&format!("model = '{model}'\n{DOUBLE}{PASTED}")).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("toml:1:"), "{error}");
    }
}

fn totals(forgets_at: i32) -> Scripted {
    Scripted::new(move |io| {
        let mut total = 0;
        loop {
            let number: i32 = io.ask("> ")?.parse().unwrap();
            total = if number == forgets_at { number } else { total + number };
            io.say(total);
        }
    })
}

#[test]
fn the_model_is_asked_once_and_a_failure_is_shrunk() {
    // Any file will do as the model's, since its console is given here.
    let task =
        format!("model = 'assignment.toml'\n{DOUBLE}keep-sending = ['1', '5', '20']\ntimes = 3");
    let (assignment, sources, answers) =
        (&from_text(&task).unwrap(), &python(), &Answers::default());
    let series = &crate::console::Series::new(1);
    let grade = |model: &Scripted, launcher: &Scripted| {
        let model = Model {
            assignment,
            program: Some(model),
            harness: None,
            checkers: &Default::default(),
            crashes: CrashReader { spec: assignment, sources },
            answers,
        };
        run_all(
            &Target { assignment, settings: &SETTINGS, launcher, sources, series },
            Some(model),
            None,
        )
    };
    let crashing = Scripted::new(|io| io.crash(1, "TypeError: no"));
    let faulty = Model {
        assignment,
        program: Some(&crashing),
        harness: None,
        checkers: &Default::default(),
        crashes: CrashReader { spec: assignment, sources },
        answers: &Answers::default(),
    };
    let error = run_all(
        &Target { assignment, settings: &SETTINGS, launcher: &totals(0), sources, series },
        Some(faulty),
        None,
    );
    assert!(error.err().unwrap().to_string().contains("the model solution crashes"));
    let model = totals(0);
    for _ in 0..2 {
        assert!(grade(&model, &totals(0)).unwrap().findings.is_empty());
        assert_eq!(model.runs.load(std::sync::atomic::Ordering::Relaxed), 3);
    }
    assert_eq!(grade(&model, &totals(20)).unwrap().findings[0].dialogue.len(), 3);
}
