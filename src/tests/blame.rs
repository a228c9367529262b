use super::games::{Slip, check_lab};
use super::scripted::{Flow, Io};
use super::support::{Checked, check};
use crate::fairness::Status;

const TILL: &str = r#"
    rule = { adds = {}, refuses-words = {}, refuses-nothing = {} }
    message = { total.shows = "Total {{ sum }}", refusal.shows = "Not a number" }
    values.sum = 0
    move.add = { rule = "adds", send = "2", set.sum = "sum + 2", expect = [{ total = { sum = "{{ sum }}" } }] }
    move.word = { rule = "refuses-words", send = "two", expect = "refusal", proved-by = ["adds"] }
    move.nothing = { rule = "refuses-nothing", send = "", expect = "refusal", proved-by = ["adds"] }
"#;

/// `after_refusing` gives the total that follows a refused line.
fn till(add: fn(i32, i32) -> i32, after_refusing: fn(&str, i32) -> i32) -> Checked {
    check(TILL, move |io: &mut Io| -> Flow {
        let mut total = 0;
        loop {
            let line = io.ask("> ")?;
            total = line.parse().map_or_else(|_| after_refusing(&line, total), |n| add(total, n));
            io.say(if line == "2" { format!("Total {total}") } else { "Not a number".into() });
        }
    })
}

#[test]
fn of_two_refusals_the_one_that_spoils_what_follows_is_charged() {
    till(|total, more| total + more, |_, total| total).passes();
    till(|total, more| total + more, |line, total| total + line.len() as i32)
        .fails_only(&["refuses-words"])
        .says("refuses-words", "does not go on as before");
    till(|total, more| total + more, |line, total| total + i32::from(line.is_empty()))
        .fails_only(&["refuses-nothing"]);
}

#[test]
fn a_fault_that_needs_no_refusal_is_not_charged_to_one() {
    till(|total, more| (total + more).min(2), |_, total| total).fails_only(&["adds"]);
}

#[test]
fn a_game_that_a_refusal_spoils_is_charged_to_the_refusal() {
    check_lab(&[Slip::DrawsAgainAfterADecimal])
        .fails_only(&["rejects-floats"])
        .says("rejects-floats", "does not go on as before");
}

#[test]
fn wrong_counts_are_explained_and_cost_once() {
    let checked = check_lab(&[Slip::SwapsTheCounts]);
    let reason = &checked.fails_only(&["scoring"]).rule("scoring").failures[0].reason;
    let form = regex::Regex::new(r"^secret \d{3}, guess \d{3} is (\d) strikes? and (\d) balls?; your program said (\d) and (\d)$").unwrap();
    let counts = form.captures(reason).unwrap();
    assert_eq!((&counts[1], &counts[2]), (&counts[4], &counts[3]));
    assert_eq!(checked.score(), 27.0);
}

#[test]
fn play_steers_round_two_mistakes_and_judges_the_rest() {
    let checked = check_lab(&[Slip::CrashesOnAnEmptyLine, Slip::TakesAnyAnswerForNo]);
    checked
        .fails_only(&["rejects-empty", "replay-invalid"])
        .says("rejects-empty", "crashed at game.py, line 60: IndexError");
    assert!(checked.with_status(Status::Blocked).is_empty());
}

#[test]
fn a_crash_that_also_comes_before_any_input_is_the_starts() {
    let task = "rule = { starts = {}, goes-on = {} }\nstart.rule = 'starts'\nmove.on = { rule = 'goes-on', send = ['a', 'b', 'c'] }";
    let checked = check(
        &format!("{task}\n{}", "[[scenario]]\nsteps = ['on', 'restart', 'on']\n".repeat(9)),
        |io| {
            while io.random.u8(..4) > 0 {
                io.ask("> ")?;
            }
            io.crash(3, "ValueError: by chance")
        },
    );
    checked.fails_only(&["starts"]);
}
