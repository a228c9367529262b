//! What never varies with the input costs at most once, and hides no wrong answer.

use super::scripted::{Flow, Io};
use super::support::{Checked, check};
use crate::fairness::Status;

const ALL: [&str; 3] = ["cold", "mild", "hot"];

/// Three rules, each with one test. `DEGREES` and `WORD` in the dialogue are filled in.
fn task(top: &str, dialogue: &str) -> String {
    let test = |(word, degrees): (&&str, &str)| {
        let dialogue = dialogue.replace("DEGREES", degrees).replace("WORD", word);
        format!("[rule.{word}]\n[[test]]\nrule = '{word}'\ndialogue = '''\n{dialogue}\n'''\n")
    };
    format!("{top}\n{}", ALL.iter().zip(["3", "17", "35"]).map(test).collect::<String>())
}

fn word(degrees: &str) -> &'static str {
    degrees.parse().map_or("nothing", |degrees: usize| ALL[(degrees / 15).min(2)])
}

/// Prints `screens` before each read, and after the last. `WORD` answers the line that is typed
/// at the screen with a `?`.
fn program(screens: &'static [&'static str]) -> impl Fn(&mut Io) -> Flow {
    move |io| {
        let mut degrees = String::new();
        for screen in &screens[..screens.len() - 1] {
            let typed = io.ask(&screen.replace("WORD", word(&degrees)))?;
            degrees = if screen.contains("Degrees") { typed } else { degrees };
        }
        let last = screens[screens.len() - 1];
        io.say(last.replace("WORD", word(&degrees)).replace("TYPED", &degrees));
        Ok(())
    }
}

const PLAIN: &str = "Degrees? «DEGREES»\nIt is WORD";

fn plain(screens: &'static [&'static str]) -> Checked {
    check(&task("", PLAIN), program(screens))
}

#[test]
fn a_greeting_a_long_prompt_a_rule_of_dashes_and_a_farewell_are_free() {
    plain(&["Weather 2.0\n\nDegrees, please\n(whole ones)\n> ", "It is WORD"]).passes();
    plain(&["Degrees: ", "-----\nIt is WORD\nHave a nice day"]).passes();
    let own_lines = "Type the degrees\n«DEGREES»\nAnd the town\n«Oslo»\nIt is WORD";
    check(&task("", own_lines), program(&["Degrees\n", "Where\n", "It is WORD"])).passes();
}

#[test]
fn the_exact_modes_stay_strict() {
    let greeter = || program(&["Hello\nDegrees? ", "It is WORD"]);
    assert_eq!(check(&task("compare = 'exact'", PLAIN), greeter()).fails_only(&ALL).score(), 0.0);
    assert_eq!(check(&task("prompts = 'exact'", PLAIN), greeter()).fails_only(&ALL).score(), 2.0);
}

#[test]
fn any_other_line_around_right_answers_costs_once() {
    let banner = task("", &format!("Weather\n{PLAIN}"));
    assert_eq!(check(&banner, program(&["Wether\nDegrees? ", "It is WORD"])).score(), 2.0);
    assert_eq!(plain(&["Degrees? ", "Result\nIt is WORD"]).fails_only(&ALL).score(), 2.0);
    assert_eq!(plain(&["Degrees? ", "It is WORD\nThanks for TYPED"]).score(), 2.0);
    assert_eq!(plain(&["Degrees? ", "It is WORD\n0"]).score(), 2.0);
}

#[test]
fn other_words_around_right_answers_cost_once_and_so_does_one_wrong_end() {
    assert_eq!(plain(&["Degrees? ", "Today: WORD"]).fails_only(&ALL).score(), 2.0);
    assert_eq!(plain(&["Degrees? ", "Today: hot"]).score(), 0.0);
    assert_eq!(plain(&["Degrees? ", "Not cold but WORD"]).score(), 0.0);
    let for_ever = |io: &mut Io| loop {
        program(&["Degrees? ", "It is WORD"])(io)?;
    };
    assert_eq!(check(&task("", PLAIN), for_ever).fails_only(&ALL).score(), 2.0);
}

#[test]
fn a_message_in_own_words_may_hold_numbers_but_an_ordinary_answer_is_no_message() {
    let task = "compare = 'numbers'\nrule = { halves = {}, refuses = {} }\ntest = [\
        { rule = 'halves', dialogue = \"«8»\\n4\" }, { rule = 'refuses', dialogue = \"«-6»\\nToo small\" }]";
    let halver = |least: i32| {
        check(
            task,
            super::support::answers(move |line| match line.parse::<i32>().unwrap() {
                number if number < least => "Give me 1 to 99".into(),
                number if number < 0 && least == -50 => "Made it positive; half is 3".into(),
                number => format!("Half is {}", number / 2),
            }),
        )
    };
    halver(1).passes();
    halver(-99).fails_only(&["refuses"]);
    halver(-50).fails_only(&["refuses"]);
}

#[test]
fn where_only_numbers_count_a_subtotal_is_free_and_hides_no_wrong_total() {
    let task = task("compare = 'numbers'", "«DEGREES»\n{{ 3 * DEGREES }}");
    let tripler = |total: fn(i32) -> i32| {
        check(
            &task,
            super::support::answers(move |line| {
                let number: i32 = line.parse().unwrap();
                format!(
                    "Twice is {}\nIn all {}, with {} off",
                    2 * number,
                    total(number),
                    number + 1
                )
            }),
        )
    };
    tripler(|number| 3 * number).passes();
    tripler(|number| (3 * number).min(99)).fails_only(&["hot"]);
    tripler(|number| 4 * number).fails_only(&ALL);
}

#[test]
fn a_subtotal_is_free_too_in_a_test_that_gives_no_wording() {
    let with_cents = |wanted: &str, total: fn(i32) -> String| {
        let task = task("compare = 'numbers'", "«DEGREES»\n{{ 3 * DEGREES }}")
            + &format!(
                "[rule.cents]\n[[test]]\nrule = 'cents'\ncompare = 'lines'\ndialogue = \"«5»\\n{wanted}\""
            );
        check(
            &task,
            super::support::answers(move |line| {
                let number: i32 = line.parse().unwrap();
                format!("Twice is {}\nIn all {}", 2 * number, total(3 * number))
            }),
        )
    };
    with_cents("...15.00...", |it| format!("{it}.00")).passes();
    with_cents("...15.00...", |it| format!("{it}.0")).fails_only(&["cents"]);
    with_cents("In all 15.00", |it| format!("{it}.00")).fails_only(&["cents"]);
}

#[test]
fn another_margin_or_label_under_a_heading_costs_once_but_a_picture_is_an_answer() {
    let score = |wanted: &str, say: fn(usize) -> String| {
        check(&task("", wanted), super::support::answers(move |line| say(line.parse().unwrap())))
            .score()
    };
    let table = "«DEGREES»\nRange:\n  Low: {{ DEGREES - 1 }}\n  High: {{ DEGREES + 1 }}";
    assert_eq!(score(table, |it| format!("Range:\n Low: {}\n High: {}", it - 1, it + 1)), 2.0);
    assert_eq!(score(table, |it| format!("Range:\n  Min: {}\n  Max: {}", it - 1, it + 1)), 2.0);
    assert_eq!(score(table, |it| format!("Range:\n Low: {}\n High: {}", it - 1, it + 2)), 0.0);
    assert_eq!(score("«DEGREES»\n  WORD", |it| word(&it.to_string()).into()), 2.0);
    let outline = "«DEGREES»\n{{ '  ' if DEGREES > 10 else '' }}WORD";
    assert_eq!(score(outline, |it| word(&it.to_string()).into()), 1.0);
    let picture = "«DEGREES»\nHere:\n{{ ' ' * DEGREES }}{{ '*' * DEGREES }}";
    assert_eq!(score(picture, |it| format!("Here:\n{}", "*".repeat(it))), 0.0);
}

#[test]
fn a_last_word_may_be_a_farewell_or_a_false_answer() {
    plain(&["Degrees? ", "It is WORD\nNone"]).is_unclear("hot");
    assert_eq!(plain(&["Degrees? ", "It is WORD\nOr not hot."]).score(), 2.0);
    let alone = "rule.cold = {}\n[[test]]\nrule = 'cold'\ndialogue = \"«3»\\nIt is cold\"";
    check(alone, program(&["Degrees? ", "=====\nIt is WORD\nGoodbye!"])).passes();
}

#[test]
fn a_sign_is_a_label_but_a_number_a_negation_and_a_label_that_has_moved_are_not() {
    assert_eq!(plain(&["Degrees? ", "it is:WORD."]).score(), 2.0);
    assert_eq!(plain(&["Degrees? ", "It is not WORD"]).score(), 0.0);
    let score = |wanted: &str, say: fn(i32) -> String| {
        check(&task("", wanted), super::support::answers(move |line| say(line.parse().unwrap())))
            .score()
    };
    let range = "«DEGREES»\nLow {{ DEGREES - 1 }} High {{ DEGREES + 1 }}";
    assert_eq!(score(range, |it| format!("High {} Low {}", it - 1, it + 1)), 0.0);
    assert_eq!(score(range, |it| format!("Low {} 0 High {}", it - 1, it + 1)), 0.0);
    let rows = "«DEGREES»\n{{ range(1, DEGREES) | join('\\n') }}";
    assert_eq!(score(rows, |it| (1..it).map(|row| format!("{row}\n")).collect()), 3.0);
    assert_eq!(score(rows, |it| (2..it).map(|row| format!("{row}\n")).collect()), 0.0);
    assert_eq!(score(rows, |it| (0..it).map(|row| format!("{row}\n")).collect()), 0.0);
}

#[test]
fn a_rule_that_wants_no_answer_pays_for_the_frame() {
    let task = task("", &format!("Weather\n{PLAIN}"))
        .replace("[rule.hot]", "[rule.hot]\npoints = 5")
        + "[rule.banner]\n[[test]]\nrule = 'banner'\ndialogue = \"Weather\\n«9»\\n...\"";
    let checked = check(&task, program(&["Degrees? ", "It is WORD"]));
    assert_eq!((checked.score(), checked.rule("hot").follows.as_deref()), (7.0, Some("banner")));
}

#[test]
fn an_answer_that_another_test_wants_is_never_skipped() {
    assert_eq!(plain(&["Degrees? ", "It is WORD\nIt is hot"]).score(), 0.0);
    let open = task("", "Degrees? «DEGREES»\n...\nIt is WORD\n...");
    check(&open, program(&["Degrees? ", "Well\nIt is WORD"])).passes();
    assert_eq!(
        check(&open, program(&["Degrees? ", "It is cold\nIt is mild\nIt is hot"])).score(),
        0.0
    );
}

#[test]
fn a_line_that_only_some_input_brings_is_no_prompt() {
    let checked = check(&task("", "«DEGREES»\n«Oslo»\nIt is WORD"), |io| {
        let degrees = io.ask("")?;
        io.ask(if degrees == "35" { "Too much\n" } else { "" })?;
        io.say(format!("It is {}", word(&degrees)));
        Ok(())
    });
    assert_eq!(checked.is_unclear("hot").score(), 2.0);
}

#[test]
fn a_wanted_line_that_varies_is_an_answer_though_it_ends_as_a_prompt_does() {
    let task = task("", "«DEGREES»\nIs it 1DEGREES?\n«y»\nIt is WORD");
    let guesser = |right: bool| {
        check(&task, move |io| {
            let degrees = io.ask("")?;
            io.ask(&format!("Is it {}{degrees}?\n", if right { 1 } else { 2 }))?;
            io.say(format!("It is {}", word(&degrees)));
            Ok(())
        })
    };
    guesser(true).passes();
    guesser(false).fails_only(&ALL);
}

#[test]
fn questions_of_the_programs_own_are_answered_and_hide_no_wrong_answer() {
    plain(&["Name? ", "Town? ", "Degrees? ", "It is WORD"]).passes();
    plain(&["Degrees? ", "Your name, please: ", "It is WORD"]).passes();
    assert_eq!(plain(&["Name? ", "Degrees? ", "It is hot"]).score(), 0.0);
    let insists = |io: &mut Io| {
        program(&["Degrees? ", "It is WORD"])(io)?;
        while io.ask("Once more? (y/n) ")? != "n" {}
        Ok(())
    };
    check(&task("", PLAIN), insists).passes();
    let locked = |io: &mut Io| {
        while io.ask("Password: ")? != "x7k" {}
        program(&["Degrees? ", "It is WORD"])(io)
    };
    check(&task("aside.lock = { asks = 'Password', answer = 'x7k' }", PLAIN), locked).passes();
}

#[test]
fn an_opening_question_is_found_before_several_prompts() {
    let task = task("", "«DEGREES»\n«2»\n«3»\nSum is {{ DEGREES + 5 }}");
    let adder = |opening: &'static [&str], start: i32| {
        check(&task, move |io| {
            for question in opening {
                io.ask(question)?;
            }
            let mut sum = start;
            for prompt in ["First: ", "Second: ", "Third: "] {
                sum += io.ask(prompt)?.parse().unwrap_or(0);
            }
            io.say(format!("Sum is {sum}"));
            Ok(())
        })
    };
    adder(&["Press Enter"], 0).passes();
    adder(&["Your name: ", "Your town: "], 0).passes();
    assert_eq!(adder(&["Your name: "], 1).score(), 0.0);
}

#[test]
fn a_line_of_ours_does_not_make_up_for_good_input_that_is_refused() {
    let checked = check(&task("", PLAIN), |io| {
        let mut degrees = io.ask("Degrees? ")?;
        while !degrees.parse().is_ok_and(|number: i32| number != 3) {
            degrees = io.ask("No good. Again: ")?;
        }
        io.say(format!("It is {}", word(&degrees)));
        Ok(())
    });
    assert_ne!(checked.rule("cold").status, Status::Pass);
    assert_eq!(checked.score(), 2.0);
}

#[test]
fn where_only_numbers_count_silence_is_no_message_and_a_computed_number_no_repeat() {
    let task = "compare = 'numbers'\nrule = { less = {}, same = {}, zero = {} }\ntest = [\
        { rule = 'less', dialogue = \"«9»\\n«4»\\n5\" }, { rule = 'same', dialogue = \"«7»\\n«1»\\n6\" },\
        { rule = 'zero', dialogue = \"«1»\\n«0»\\nNothing to take\" }]";
    let checked = check(task, |io| {
        let [first, second] = [io.ask("? ")?, io.ask("? ")?].map(|it| it.parse::<i32>().unwrap());
        if second != 0 {
            io.say(format!("It is 9 with remainder {}", first.min(5)));
        }
        io.say("Thank you");
        Ok(())
    });
    checked.fails_only(&["less", "same", "zero"]);
}
