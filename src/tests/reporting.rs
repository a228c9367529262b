//! The report starts with what to do next.

use super::games::{SLIPS, Slip, check_lab};
use super::support::{Checked, GREETING, answers, check, terminal};
use crate::process::Ending;
use crate::report::for_student;

#[test]
fn many_mistakes_fit_one_screen_with_the_dearest_first() {
    let text = terminal(&check_lab(&SLIPS[..9]).0, false);
    let headings: Vec<&str> = text.lines().filter(|line| line.get(1..3) == Some(". ")).collect();
    assert!(
        text.lines().count() <= 40 && text.lines().nth(1).unwrap().starts_with("Score"),
        "{text}"
    );
    assert!(headings.len() == 3 && headings[0].starts_with("1. scoring"), "{text}");
    assert!(text.contains("more to mend after these"));
}

#[test]
fn a_cause_names_the_rules_that_it_unblocks_and_a_hint_that_fits() {
    let text = terminal(&check_lab(&[Slip::RefusesEveryGuess]).0, false);
    let unblocks = text.lines().find(|line| line.contains("Unblocks")).unwrap();
    assert!(unblocks.contains("rejects-letters") && unblocks.contains("rejects-range"), "{text}");
    assert!(text.contains("2. win:"), "the refused secret is a cause of its own: {text}");
    assert!(text.contains("This input is valid") && !text.contains("is a strike"), "{text}");
    let ends_at_once = check(GREETING, |_| Ok(()));
    assert!(ends_at_once.rule("greets").hint.as_ref().unwrap().contains("never asks"));
}

#[test]
fn the_hint_for_a_crash_fits_its_kind() {
    let hint = |checked: Checked| checked.rule("greets").hint.clone().unwrap();
    assert!(hint(check(GREETING, |io| io.crash(3, "SyntaxError: no"))).contains("before it reads"));
    let pasted = "rule.greets = {}\n[[test]]\nrule = 'greets'\ndialogue = '? «4»'";
    let with_args = check(&format!("{pasted}\nargs = ['x']"), |io| io.crash(3, "ValueError: no"));
    assert!(!hint(with_args).contains("before it reads"));
    let later = check(pasted, |io| io.ask("? ").and_then(|_| io.crash(3, "TypeError: no")));
    assert!(hint(later).contains("type the same lines"));
    assert!(hint(check(pasted, |io| io.ask("? ").and(Err(Ending::Signalled(11))))).contains('&'));
}

#[test]
fn lines_that_are_cut_from_a_reply_leave_a_mark() {
    let tests = ["a", "b", "c"]
        .map(|rule| format!("{{ rule = '{rule}', input = '{rule}', output = '{rule}' }}"));
    let task = format!("rule = {{ a = {{}}, b = {{}}, c = {{}} }}\ntest = [{}]", tests.join(", "));
    let checked = check(&task, answers(|_| "one\ntwo\nthree\nfour\nfive\nsix\nseven".into()));
    let text = anstream::adapter::strip_str(&terminal(&checked.0, false)).to_string();
    assert!(text.contains("«a»\n  │ one\n  │ …\n") && !text.contains("seven"), "{text}");
}

#[test]
fn a_missing_error_is_told_from_a_normal_end() {
    let task = "rule.fails = {}\nmove.bad = { rule = 'fails', send = 'x', ends = 'with-error' }";
    let checked = check(task, answers(|_| "No".into()));
    checked.says("fails", "ends with an error").says("fails", "ends normally");
}

#[test]
fn what_is_wanted_holds_no_placeholder() {
    let task = GREETING.replace(r#"[{ greeting = { name = "world" } }]"#, "'greeting'");
    let wanted = |task: &str| {
        check(task, answers(|_| "Go away".into())).rule("greets").failures[0].wanted.clone()
    };
    assert_eq!(wanted(&task).unwrap(), "`Hello,` with the name, then the program ends");
    let with_an_example = format!("example = 'Hello, sun'\n{task}");
    assert!(wanted(&with_an_example).unwrap().starts_with("a line like `Hello, sun`"));
}

#[test]
fn the_message_that_took_a_line_is_named() {
    let task = format!(
        "message.shout = {{ means = '.*!', harmless = true }}\n{GREETING}\nmessage.greeting.outside = ['shout']"
    );
    check(&task, answers(|name| format!("Hello, {name}!")))
        .says("greets", "was read as the message `shout`");
}

#[test]
fn a_hidden_rules_turn_is_masked_in_another_rules_dialogue() {
    let task = "rule = { big = { hidden = true }, quits = {} }\nmessage = { ok.shows = 'twice', bye.shows = 'bye' }\n\
        move.big = { rule = 'big', send = '4711', expect = 'ok' }\n\
        move.quit = { rule = 'quits', send = 'q', expect = 'bye', ends = true }";
    let checked = check(task, |io| {
        let mut last = "bye".to_owned();
        while let Ok(number) = io.ask("> ")?.parse::<u32>() {
            io.say(format!("twice is {}", 2 * number));
            last = format!("you typed {number}");
        }
        io.say(last);
        Ok(())
    });
    let students = serde_json::to_string(&for_student(&checked.fails_only(&["quits"]).0)).unwrap();
    assert!(checked.text().contains("4711") && checked.text().contains("9422"));
    assert!(!students.contains("4711") && !students.contains("9422"), "{students}");
}

#[test]
fn two_long_failures_keep_every_typed_line_and_the_wrong_one() {
    let test = |rule: &str| {
        let turns: String =
            (1..=14).map(|turn| format!("? «{rule}{turn}»\nGot {rule}{turn}\n")).collect();
        format!("[[test]]\nrule = '{rule}'\ndialogue = '''\n{turns}{rule} is done\n'''\n")
    };
    let checked =
        check(&format!("rule = {{ a = {{}}, b = {{}} }}\n{}{}", test("a"), test("b")), |io| {
            for _ in 0..14 {
                let line = io.ask("? ")?;
                io.say(format!("Got {line}"));
            }
            (0..30).for_each(|row| io.say(format!("Row {row}")));
            Ok(())
        });
    let text = anstream::adapter::strip_str(&terminal(&checked.0, false)).to_string();
    for typed in
        ["a", "b"].iter().flat_map(|rule| (1..=14).map(move |turn| format!("«{rule}{turn}»")))
    {
        assert!(text.contains(&typed), "{typed}: {text}");
    }
    assert!(text.lines().count() <= 40 && text.matches(" Row 0\n").count() == 2, "{text}");
}
