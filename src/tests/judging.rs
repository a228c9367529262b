use super::games::{check_lab, lab};
use super::scripted::Scripted;
use super::support::{GREETING, SETTINGS, answers, check, check_with, from_text, python};
use crate::engines::moves::search::search;
use crate::process::Ending;
use crate::run::Target;

#[test]
fn the_right_lab_passes_every_rule_that_needs_no_function() {
    assert_eq!(check_lab(&[]).passes().score(), 30.0);
}

#[test]
fn a_message_is_matched_as_whole_words_and_a_free_start_may_say_anything() {
    let task = "rule.wins = {}\nmessage.right.shows = 'Correct'\n\
        move.win = { rule = 'wins', send = '7', expect = 'right', ends = true }";
    let check = |reply: &'static str| {
        check(task, move |io| io.ask("Find the correct number: ").map(|_| io.say(reply)))
    };
    check("CORRECT!").passes();
    check("Incorrect").fails_only(&["wins"]);
    check("Correction: 8").fails_only(&["wins"]);
}

#[test]
fn a_value_in_shows_may_close_a_sentence_but_not_differ() {
    let greets = |after: &'static str| answers(move |name| format!("Hello, {name}{after}"));
    check(GREETING, greets("!")).passes();
    check(GREETING, greets("s!")).fails_only(&["greets"]);
    let exact = format!("{GREETING}\nmessage.greeting.means = 'Hello, (?<name>.+)'");
    check(&exact, greets("!")).fails_only(&["greets"]);
}

#[test]
fn each_wrong_ending_is_named() {
    for (ending, words) in [
        (Ending::Exited(3), "exit status 3"),
        (Ending::Signalled(11), "memory that is not its own"),
    ] {
        let greet = answers(|name| format!("Hello, {name}"));
        check(GREETING, move |io| greet(io).and(Err(ending))).says("greets", words);
    }
    check(GREETING, |_| Ok(())).says("greets", "printed nothing, and ended");
    check(GREETING, |io| {
        loop {
            io.ask("Hello, world")?;
        }
    })
    .says("greets", "asked again instead of ending");
}

#[test]
fn a_side_question_is_answered_within_the_turn() {
    let task = format!(
        "{GREETING}\naside.sure = {{ asks = 'Sure\\? \\((?<key>.)\\)', answer = '{{{{ key }}}}' }}"
    );
    let checked = check(&task, |io| {
        let name = io.ask("? ")?;
        if io.ask("Sure? (k) ")? == "k" {
            io.say(format!("Hello, {name}"));
        }
        Ok(())
    });
    checked.passes();
}

#[test]
fn an_expression_that_fails_in_play_is_the_assignments_fault() {
    let assignment =
        from_text("extends = 'baseball'\nmove.miss.send = '{{ guess_for(secret, 2, 1) }}'");
    let (assignment, launcher): (_, Scripted) = (&assignment.unwrap(), lab(&[]));
    let target = Target {
        assignment,
        settings: &SETTINGS,
        sources: &python(),
        launcher: &launcher,
        series: &crate::console::Series::new(1),
    };
    let Err(crate::base::error::Error::Assignment(error)) = search(&target) else { panic!() };
    assert!(error.contains("assignment.toml:2") && error.contains("no guess gives"), "{error}");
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
    let checked = check_with(&from_text(changes).unwrap(), &lab(&[]), false);
    let hint = &checked.fails_only(&["quit-word"]).rule("quit-word").hint;
    assert_eq!(hint.as_deref(), Some("Take the word too."));
    assert_eq!((checked.score(), checked.0.max_score.0), (30.5, 31.5));
    assert!(checked.0.rules.iter().all(|rule| rule.id != "closing"));
}
