//! What a right program may do besides its work, and what only looks like that.

use super::support::{Checked, GREETING, answers, check};
use crate::fairness::Status;

fn prints(task: &str, text: &'static str) -> Checked {
    check(task, answers(move |_| text.into()))
}

const SQUARE: &str = r#"
    rule.squares = {}
    message.result = { shows = "Square: {{ n }}", means = '[:=] *(?<n>[0-9]+)', once = true }
    move.five = { rule = "squares", send = "5", expect = [{ result = { n = 25 } }], ends = true }
"#;

#[test]
fn a_debug_line_or_the_input_repeated_is_not_taken_for_the_answer() {
    for text in [
        "You typed: 5\nIt is: 25",
        "It is: 25\nYou typed: 5",
        "step: 10\nstep: 15\nSquare: 25",
        "Square: 25\nseconds = 0",
        "[debug] total = 24\nIt is: 25",
        "step: 10\nIt is: 25",
    ] {
        prints(SQUARE, text).passes();
    }
    for text in [
        "You typed: 5",
        "Square: 24\nSquare: 25",
        "Square: 25\nSquare: 25",
        "total = 25\nSquare: 24",
    ] {
        prints(SQUARE, text).fails_only(&["squares"]);
    }
    prints(SQUARE, "It is: 25\nIn all: 26").is_unclear("squares");
}

#[test]
fn invisible_and_unusual_spaces_are_read_as_a_person_reads_them() {
    prints(GREETING, "\u{feff}Hel\u{200b}lo,\u{a0}world").passes();
    prints(GREETING, "Hello,\u{3000}world").passes();
}

#[test]
fn a_pause_before_the_end_is_no_mistake_but_asking_again_is() {
    let then_asks = |prompt: &'static str| {
        check(GREETING, move |io| {
            let name = io.ask("Name? ")?;
            io.say(format!("Hello, {name}"));
            io.ask(prompt).map(drop)
        })
    };
    then_asks("Press Enter to exit").passes();
    then_asks("Name? ").fails_only(&["greets"]);
}

#[test]
fn a_last_line_that_only_mentions_a_question_does_not_ask_it() {
    let task = "rule.ends = {}\nmessage.again = { means = '1 or 2', prompt = true }\n\
        move.stop = { rule = 'ends', send = '2', ends = true }";
    prints(task, "Only 1 or 2 would have done").passes();
}

#[test]
fn a_number_in_shows_is_matched_whole_and_a_value_may_be_several_words() {
    let items = "rule.counts = {}\nmessage.one.shows = 'Items: 1'\nmove.a = { rule = 'counts', send = 'c', expect = 'one', ends = true }";
    prints(items, "items:1.").passes();
    for text in ["Items: 15", "Items: 1.5", "Items: 1,000"] {
        prints(items, text).fails_only(&["counts"]);
    }
    for shows in ["Hello, {{ name }}", "Hello, {{ name }}, and welcome"] {
        let task = GREETING.replace("world", "Ada Lovelace").replace("Hello, {{ name }}", shows);
        prints(&task, "Hello, Ada Lovelace , and welcome").passes();
        prints(&task, "Hello, Ada , and welcome").fails_only(&["greets"]);
    }
}

#[test]
fn a_picture_in_shows_keeps_its_lines_and_indentation() {
    let task = "rule.draws = {}\nmessage.stairs.shows = \"  #\\n ##\\n###\"\nmove.a = { rule = 'draws', send = '3', expect = 'stairs', ends = true }";
    prints(task, "  #\n ## \n###").passes();
    for text in ["######", "#\n##\n###", "  #\n ##\n####"] {
        prints(task, text).fails_only(&["draws"]);
    }
}

#[test]
fn a_message_may_be_expected_twice_and_in_order() {
    let task = |order: bool| {
        format!(
            "rule.lists = {{}}\nmessage.row.shows = 'row {{{{ n }}}}'\n[move.a]\nrule = 'lists'\nsend = 't'\nends = true\n\
             in-order = {order}\nexpect = [{{ row.n = 1 }}, {{ row.n = 2 }}, {{ row.n = 2 }}]"
        )
    };
    for (text, any_order, in_order) in [
        ("row 1\nrow 2\nrow 2", true, true),
        ("row 2\nrow 1\nrow 2", true, false),
        ("row 1\nrow 2", false, false),
        ("row 1\nrow 2\nrow 3", false, false),
        ("row 1\nrow 2\nrow 2\nrow 3", false, false),
    ] {
        let passes = [false, true]
            .map(|order| prints(&task(order), text).rule("lists").status == Status::Pass);
        assert_eq!(passes, [any_order, in_order], "{text}");
    }
}

#[test]
fn a_line_that_recalls_an_earlier_turn_is_not_read() {
    let task = "rule.doubles = {}\nmessage.twice = { shows = 'is {{ n }}', once = true }\n\
        scenario = [{ rule = 'doubles', steps = [{ send = '111', expect = 'twice' }, \
        { send = '234', disregard = '[111]', expect = [{ twice.n = 468 }] }] }]";
    let keeps_a_board = check(task, |io| {
        let mut board = String::new();
        while let Ok(number) = io.ask("> ")?.parse::<u32>() {
            board += &format!("{number} is {}\n", 2 * number);
            io.say(&board);
        }
        Ok(())
    });
    keeps_a_board.passes();
}
