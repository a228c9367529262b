//! A pass needs evidence that could have gone the other way, and mending never lowers a score.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::games::{LAB, MENU, SLIPS, Slip, check_lab};
use super::scripted::Scripted;
use super::support::{answers, check, check_with};
use crate::assignment::Assignment;
use crate::fairness::Status;
use crate::grader::idlers::Idler;
use crate::process::Ending;

#[test]
fn refusing_bad_input_counts_only_beside_good_input_that_is_taken() {
    let checked = check_lab(&[Slip::RefusesEveryGuess]);
    for rule in ["rejects-letters", "rejects-floats", "rejects-range", "rejects-empty"] {
        let rule = checked.rule(rule);
        assert_eq!((rule.status, rule.blocked_by.as_deref()), (Status::Blocked, Some("scoring")));
    }
    assert_eq!(checked.rule("zero-exits").status, Status::Pass);
}

#[test]
fn an_end_counts_only_if_other_input_does_not_end_the_program_too() {
    let task = "rule = { counts = {}, quits = {} }\nmove.count = { rule = 'counts', send = '1' }\n\
        move.quit = { rule = 'quits', send = 'q', ends = true }";
    assert_eq!(check(task, answers(|_| "bye".into())).rule("quits").status, Status::Blocked);
    // Here the missing farewell is charged to a rule of its own.
    let task = task.replace("ends = true", "ends = true, expect = 'bye'")
        + "\nmessage.bye = { shows = 'bye', rule = 'closes' }";
    let checked =
        check(&task.replace("{ counts", "{ closes = {}, counts"), answers(|_| "hm".into()));
    assert_eq!((checked.rule("quits").status, checked.score()), (Status::Blocked, 0.0));
}

#[test]
fn a_new_round_counts_only_if_it_is_seen_or_played() {
    let checked = check_lab(&[Slip::ShowsOnlyTheFirstSecret]);
    assert_eq!(checked.fails_only(&["secret-shown"]).score(), 29.0);
    let task = "rule = { plays = {}, again = {} }\nmessage.ok.shows = 'ok'\nstart.to = 'playing'\n\
        move.play = { rule = 'plays', from = 'playing', send = 'p', expect = 'ok', to = 'asked' }\n\
        move.again = { rule = 'again', from = 'asked', send = 'y', to = 'playing', new-round = true }";
    let rounds = |most: usize| {
        check(task, move |io| {
            for round in 0.. {
                io.ask("> ")?;
                io.say(if round < most { "ok" } else { "no more" });
                io.ask("> ")?;
            }
            Ok(())
        })
    };
    rounds(usize::MAX).passes();
    assert_eq!(rounds(1).rule("again").status, Status::Blocked);
}

#[test]
fn a_game_that_is_won_without_a_secret_earns_nothing_for_scoring_or_secrets() {
    for winning_guess in [1, 2, 4] {
        let script = Scripted::new(move |io| {
            for _ in 1..winning_guess {
                io.ask("? ")?;
                io.say("Nothing");
            }
            io.ask("? ").map(|_| io.say("정답입니다!"))
        });
        let checked = check_with(&MENU, &script, false);
        assert_eq!(checked.rule("scoring").status, Status::Fail);
        for rule in ["win", "secret-valid", "secret-random"] {
            assert_eq!(
                checked.rule(rule).status,
                Status::Blocked,
                "{winning_guess}: {}",
                checked.text()
            );
        }
    }
}

#[test]
fn a_test_on_draws_that_could_not_be_run_is_no_pass() {
    let task = |sides: usize| {
        format!(
            "rule = {{ rolls = {{}}, varies = {{}} }}\nexploration.inputs-per-run = 10\nmessage.roll.shows = 'Rolled {{{{ n }}}}'\n\
             move.roll = {{ rule = 'rolls', send = 'r', expect = 'roll', draw.die = 'said.roll.n' }}\n\
             sample.die = {{ rule = 'varies', draws = 5, steps = ['roll'], among = 'range({sides}) | map(\"string\")', \
             event = [{{ holds = 'value == \"0\"', never = 'no 0' }}] }}"
        )
    };
    let never_0 = |sides: usize| {
        check(&task(sides), move |io| {
            loop {
                io.ask("> ")?;
                let rolled = io.random.usize(1..sides);
                io.say(format!("Rolled {rolled}"));
            }
        })
    };
    never_0(6).fails_only(&["varies"]);
    never_0(5000).is_unclear("varies");
}

#[test]
fn death_by_a_signal_is_no_error_exit_but_a_subclass_is_the_exception() {
    let task = "rule.refuses = {}\nmessage.error.means = 'ValueError'\n\
        move.bad = { rule = 'refuses', send = 'x', expect = 'error', ends = 'with-error' }";
    let dies = |error: &'static str, ending| {
        check(task, move |io| io.ask("> ").and_then(|_| io.crash(1, error).or(Err(ending))))
    };
    dies("ValueError: x", Ending::Exited(1)).passes();
    dies("ValueError: x", Ending::Signalled(11)).fails_only(&["refuses"]);
    check(task, |io| io.ask("> ").and_then(|_| io.raise(&["BadGuess", "Oops", "ValueError"])))
        .passes();
    dies("KeyError: x", Ending::Exited(1)).fails_only(&["refuses"]);
}

#[test]
fn programs_that_do_no_work_earn_no_rule_that_takes_work() {
    let factorial = Assignment::load("factorial", None).unwrap();
    for idler in Idler::all_for(&factorial) {
        assert_eq!(check_with(&factorial, &idler, false).score(), 0.0, "{}", idler.name);
    }
    let refuser = &Idler::all_for(&LAB)[1];
    let passed = ["banner", "secret-shown", "secret-valid"];
    assert_eq!(check_with(&LAB, refuser, false).with_status(Status::Pass), BTreeSet::from(passed));
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn a_second_mistake_never_raises_a_score(pair in proptest::sample::subsequence(&SLIPS[..], 2)) {
        let both = check_lab(&pair).score();
        for slip in &pair {
            prop_assert!(both <= check_lab(&[*slip]).score(), "{pair:?} gets {both}");
        }
    }
}
