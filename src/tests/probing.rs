use super::scripted::Scripted;
use super::support::{Checked, GREETING, answers, check, check_with, from_text};
use crate::fairness::Status;
use crate::process::{Ending, Limit};

const SUM: &str = r#"
    rule = { adds = {}, ends = {} }
    message.sum.shows = "Sum {{ n }}"
    move.add = { rule = "adds", send = "1{{ gap }}2", expect = [{ sum = { n = 3 } }] }
    move.end = { rule = "ends", send = "q", ends = true }
    learn.gap = { try.gap = [" ", ",", "+"], steps = ["add"], essential = true, settle = "values.gap = '?' # {{ line }}" }
"#;

fn adder(assignment: &str, gap: char) -> Checked {
    check(assignment, move |io| {
        loop {
            match io.ask("> ")?.as_str() {
                "q" => return Ok(()),
                line if line.contains(gap) => io.say("Sum 3"),
                _ => io.say("Two numbers, please"),
            }
        }
    })
}

#[test]
fn the_first_value_that_plays_is_kept_and_the_others_cost_nothing() {
    for gap in [' ', ',', '+'] {
        adder(SUM, gap).passes();
    }
}

#[test]
fn when_no_value_plays_everything_is_unclear_and_an_override_settles_it() {
    let checked = adder(SUM, ';');
    checked.is_unclear("ends").says("adds", "values.gap = '?' # Two numbers, please");
    adder(&format!("{SUM}\nvalues.gap = ';'"), ';').passes();
}

#[test]
fn a_crash_under_every_value_is_the_programs_own() {
    let checked = check(SUM, |io| io.ask("> ").and_then(|_| io.crash(2, "TypeError: no")));
    assert_eq!(checked.fails_only(&["adds"]).rule("ends").status, Status::Blocked);
}

#[test]
fn what_a_probe_has_proved_is_not_lost_with_the_process() {
    let assignment = r#"
        rule.greets = { when = "is_polite" }
        message.greeting.shows = "Hello, {{ name }}"
        values.was_greeted = false
        move.ask = { rule = "greets", send = "sun", expect = "greeting", ends = true, set.was_greeted = "true" }
        move.ask-again = { rule = "greets", send = "moon", expect = "greeting", ends = true }
        [learn.manners]
        try.is_polite = [true]
        steps = ["ask", "ask-again"]
        needs = "was_greeted"
        otherwise.is_polite = false
    "#;
    let checked = check(assignment, answers(|name| format!("Hello, {name}")));
    assert_eq!(checked.rule("greets").status, Status::Pass);
}

#[test]
fn a_main_that_is_never_called_is_called_and_fails_the_start_alone() {
    let task = format!(
        "{GREETING}\nrule.starts = {{}}\nstart.rule = 'starts'\nsubmission.main-function = 'main'"
    );
    let greet = answers(|name| format!("Hello, {name}"));
    let mut script = Scripted::new(move |io| if io.spec.calls_main { greet(io) } else { Ok(()) });
    script.has_a_main = true;
    let checked = check_with(&from_text(&task).unwrap(), &script, false);
    assert_eq!(checked.fails_only(&["starts"]).says("starts", "never calls it").score(), 2.0);
}

#[test]
fn a_hang_at_the_start_is_waited_for_once() {
    let checked = check(GREETING, |_| Err(Ending::Exceeded(Limit::Wall(10.0))));
    assert_eq!(checked.says("greets", "time limit of 10 s").0.runs, 1);
}
