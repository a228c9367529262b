//! Each promise of docs/marks.md, for one homework written as tests, as moves and as calls.

use serde_json::json;

use super::scripted::{Flow, Io, Scripted};
use super::support::{Checked, SETTINGS, from_text, judged, python};
use crate::engines::calls::{Call, Record};
use crate::evidence::HeldBack;
use crate::fairness::Status;
use crate::grader::examiner::Examiner;
use crate::grader::gate;

const RULES: &str = "exploration.inputs = 0\nrule.small.points = 2\nrule.large.points = 3\n\
                     rule.refuses = {}\nrule.negative = {}\n";
const TESTS: &str = r#"
test = [
  { rule = "small", each = [2, 3], dialogue = "? «{{ each }}»\nTwice is {{ 2 * each }}" },
  { rule = "large", each = [20, 30], dialogue = "? «{{ each }}»\nTwice is {{ 2 * each }}" },
  { rule = "refuses", dialogue = "? «0»\nNot this" },
  { rule = "negative", dialogue = "? «-1»", raises = "ValueError" },
]
"#;
const MOVES: &str = r#"
message = { twice.shows = "Twice is {{ n }}", no.shows = "Not this" }
move.small = { rule = "small", send = ["2", "3"], expect = [{ twice.n = "{{ 2 * typed | int }}" }], ends = true }
move.large = { like = "small", rule = "large", send = ["20", "30"] }
move.zero = { rule = "refuses", send = "0", expect = "no", ends = true }
move.negative = { rule = "negative", send = "-1", raises = "ValueError" }
"#;
const CALLS: &str = r#"
function.small = { name = "f", rule = "small", parameters = ["n"], calls = [2, 3], returns = "'Twice is ' ~ 2 * n" }
function.large = { name = "f", rule = "large", parameters = ["n"], calls = [20, 30], returns = "'Twice is ' ~ 2 * n" }
function.zero = { name = "f", rule = "refuses", calls = [0], returns = "'Not this'" }
function.negative = { name = "f", rule = "negative", calls = [-1], raises = "ValueError" }
"#;

/// What a program says to a number, or the classes of the exception that it raises.
type Answer = Result<String, &'static [&'static str]>;

fn right(number: i64) -> Answer {
    match number {
        ..0 => Err(&["ValueError"]),
        0 => Ok("Not this".into()),
        _ => Ok(format!("Twice is {}", 2 * number)),
    }
}

fn check_as(form: &str, answer: fn(i64) -> Answer, around: [&'static str; 2]) -> Checked {
    let assignment = &from_text(&format!("{RULES}{form}")).unwrap_or_else(|it| panic!("{it}"));
    let program = Scripted::new(move |io: &mut Io| -> Flow {
        io.say(around[0]);
        let number = io.ask("? ")?.parse().unwrap();
        answer(number).map_or_else(|kinds| io.raise(kinds), Ok).map(|text| io.say(text))?;
        if around[1].is_empty() { Ok(()) } else { io.ask(around[1]).map(|_| io.say("Bye")) }
    });
    let function = |call: &Call| {
        match answer(call.arguments[0].as_i64().unwrap()) {
            Ok(text) => serde_json::from_value(json!({
                "event": "returned", "value": text, "shown": text, "type": "str", "asked": 0,
                "printed": around[0], "left": null,
            })),
            Err(kinds) => serde_json::from_value::<Record>(
                json!({ "event": "raised", "error": kinds[0], "line": 7, "kinds": kinds }),
            ),
        }
        .unwrap()
    };
    let examiner = Examiner { assignment, settings: &SETTINGS, solution: None };
    let evidence = examiner.examine_a_stand_in(&python(), &program, &function).unwrap();
    judged(assignment, &evidence, &SETTINGS, false)
}

fn in_each_form(answer: fn(i64) -> Answer) -> [Checked; 3] {
    [TESTS, MOVES, CALLS].map(|form| check_as(form, answer, ["", ""]))
}

#[test]
fn a_right_program_passes_with_lines_and_a_pause_of_its_own() {
    for around in [["", ""], ["Welcome to doubler 2!", ""], ["", "Press Enter to close"]] {
        for form in [TESTS, MOVES, CALLS] {
            check_as(form, right, around).passes();
        }
    }
}

#[test]
fn invisible_characters_and_odd_spaces_are_free() {
    let odd = |number| right(number).map(|text| format!("\u{feff}{}", text.replace(' ', "\u{a0}")));
    in_each_form(odd).iter().for_each(|checked| _ = checked.passes());
}

#[test]
fn a_subclass_is_the_exception_and_another_class_is_not() {
    for checked in in_each_form(|number| right(number).or(Err(&["Negative", "ValueError"]))) {
        checked.passes();
    }
    for checked in in_each_form(|number| right(number).or(Err(&["KeyError", "LookupError"]))) {
        checked.fails_only(&["negative"]);
    }
    for checked in in_each_form(|number| right(number.max(0))) {
        checked.fails_only(&["negative"]);
    }
}

#[test]
fn one_reply_to_everything_earns_nothing() {
    let constants: [fn(i64) -> Answer; 3] = [|_| right(0), |_| right(-1), |_| right(2)];
    for checked in constants.into_iter().flat_map(in_each_form) {
        assert_eq!((checked.score(), checked.0.is_decided()), (0.0, true), "{}", checked.text());
    }
}

#[test]
fn a_refusal_counts_beside_good_input_that_gets_another_reply_even_a_wrong_one() {
    for checked in in_each_form(|number| right(number * 3)) {
        assert_eq!(checked.fails_only(&["small", "large"]).score(), 2.0);
    }
}

#[test]
fn a_crash_is_no_message() {
    let crashing =
        |number| if number == 0 { Err(&["Not this", "Exception"][..]) } else { right(number) };
    in_each_form(crashing).iter().for_each(|checked| _ = checked.fails_only(&["refuses"]));
}

#[test]
fn one_crash_costs_once_but_only_rules_that_have_shown_a_right_answer_are_spared() {
    let at_threes =
        |number| if number % 3 == 0 && number > 0 { Err(&["KeyError"][..]) } else { right(number) };
    for checked in in_each_form(at_threes) {
        assert_eq!(checked.fails_only(&["small", "large"]).score(), 4.0, "{}", checked.text());
        assert_eq!(checked.rule("small").follows.as_deref(), Some("large"));
    }
    for checked in
        in_each_form(|number| if number > 0 { Err(&["KeyError"]) } else { right(number) })
    {
        assert_eq!(checked.score(), 2.0, "{}", checked.text());
    }
    // Mending it for 2 alone must not lower the score.
    for checked in
        in_each_form(|number| if number % 20 > 1 { Err(&["KeyError"]) } else { right(number) })
    {
        assert_eq!(checked.score(), 2.0, "{}", checked.text());
    }
}

#[test]
fn a_rule_that_follows_another_on_the_same_input_costs_once() {
    let rules = "rule.first.points = 2\nrule.second.follows = ['first']\nexploration.inputs = 0\n";
    let tests = "test = [{ rule = 'first', dialogue = \"«4»\\nA\\n...\" }, { rule = 'second', dialogue = \"«4»\\n...\\nB\" }]";
    let moves = "message = { a.shows = 'A', b.shows = 'B' }\nmove.a = { rule = 'first', send = '4', expect = 'a', ends = true }\n\
                 move.b = { rule = 'second', send = '4', expect = 'b', ends = true }";
    for form in [tests, moves] {
        let program = Scripted::new(super::support::answers(|_| "C".into()));
        let assignment = from_text(&format!("{rules}{form}")).unwrap();
        assert_eq!(super::support::check_with(&assignment, &program, false).score(), 1.0, "{form}");
    }
}

#[test]
fn nobody_is_graded_by_a_rule_that_doing_nothing_passes_or_that_the_model_fails() {
    for (form, idle) in [
        (TESTS, ""),
        (MOVES, "move.idle = { rule = 'idle', args = 'x' }"),
        (CALLS, "function.g = { rule = 'idle', times = 1, returns = 'none' }"),
    ] {
        let form =
            form.replace("test = [", "test = [{ rule = 'idle', args = 'x', output = '...' },");
        let assignment = &from_text(&format!("{RULES}rule.idle = {{}}\n{form}{idle}")).unwrap();
        let examiner = Examiner { assignment, settings: &SETTINGS, solution: None };
        let mut model = crate::evidence::Evidence::default();
        model
            .findings
            .push(crate::evidence::Finding::new("large", crate::evidence::Reason::NotUnderstood));
        model.held_back = gate::held_back(examiner, Some(&model)).unwrap();
        let held = [("idle", HeldBack::DoingNothingPassesIt), ("large", HeldBack::TheModelFailsIt)];
        assert_eq!(model.held_back, held.map(|(id, why)| (id.to_owned(), why)).into(), "{form}");
        assert_eq!(
            judged(assignment, &model, &SETTINGS, false).rule("large").status,
            Status::Unclear
        );
    }
}

#[test]
fn every_built_in_assignment_passes_the_gate() {
    for name in crate::assignment::built_in_names() {
        let assignment = &crate::assignment::Assignment::load(name, None).unwrap();
        let examiner = Examiner { assignment, settings: &SETTINGS, solution: None };
        assert_eq!(gate::held_back(examiner, None).unwrap(), Default::default(), "{name}");
    }
}
