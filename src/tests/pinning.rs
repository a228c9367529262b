//! One seed gives one result, and listed draws reach the program.

use super::games::{LAB, Slip, lab};
use super::scripted::{Flow, Io, Scripted};
use super::support::*;
use crate::run::settings::Settings;

const DIE: &str = "rule.rolls = {}\n[[test]]\nrule = 'rolls'\n\
    draws = { from = 1, to = 6, values = [1, 6] }\ndialogue = '1 then 6'";

fn two_rolls(least: i64, count: i64) -> impl Fn(&mut Io) -> Flow {
    move |io| {
        let [first, second] = [0; 2].map(|_| least + io.draw(count));
        io.say(format!("{first} then {second}"));
        Ok(())
    }
}

#[test]
fn one_seed_gives_one_result_with_any_number_of_workers() {
    for faults in [&[][..], &[Slip::ZeroWinsTheSecondGame, Slip::DrawsAgainAfterADecimal]] {
        let [alone, others @ ..] = [1, 2, 7].map(|workers| {
            let settings = Settings { workers, ..SETTINGS };
            serde_json::to_value(check_under(&LAB, &lab(faults), &settings, true).0).unwrap()
        });
        assert_eq!(alone["passed"], faults.is_empty());
        assert_eq!(others, [alone.clone(), alone]);
    }
}

#[test]
fn listed_draws_show_a_range_that_is_one_off_at_either_end() {
    check(DIE, two_rolls(1, 6)).passes();
    for (least, count) in [(1, 5), (2, 5), (0, 7), (1, 7), (0, 6)] {
        check(DIE, two_rolls(least, count)).fails_only(&["rolls"]);
    }
}

#[test]
fn a_draw_may_be_thrown_away_first() {
    let after_a_draw = |count: i64| {
        move |io: &mut Io| {
            io.draw(1000);
            two_rolls(1, count)(io)
        }
    };
    check(DIE, after_a_draw(6)).passes();
    check(DIE, after_a_draw(5)).fails_only(&["rolls"]);
}

const DUEL: &str = r#"
    rule = { range = {}, winner = {} }
    test = [
      { rule = "range", draws = { from = 1, to = 13, values = [13, 1] }, dialogue = "13 to 1: ..." },
      { rule = "winner", draws = { from = 1, to = 13, values = [10, 9] }, dialogue = "10 to 9: won" },
      { rule = "winner", draws = { from = 1, to = 13, values = [2, 7] }, dialogue = "2 to 7: lost" },
    ]
"#;

fn duel(deal: fn(&mut Io) -> [i64; 2], wins: fn(&i64, &i64) -> bool) -> impl Fn(&mut Io) -> Flow {
    move |io| {
        let [ours, theirs] = deal(io);
        io.say(format!(
            "{ours} to {theirs}: {}",
            if wins(&ours, &theirs) { "won" } else { "lost" }
        ));
        Ok(())
    }
}

#[test]
fn a_program_may_draw_in_another_order_or_from_a_whole_deck() {
    let deals: [fn(&mut Io) -> [i64; 2]; 3] = [
        |io| [0; 2].map(|_| 1 + io.draw(52) % 13),
        |io| [0; 2].map(|_| 13 - io.draw(13)),
        |io| {
            let theirs = 1 + io.draw(13);
            [1 + io.draw(13), theirs]
        },
    ];
    for deal in deals {
        check(DUEL, duel(deal, i64::gt)).passes();
        check(DUEL, duel(deal, i64::lt)).fails_only(&["winner"]);
    }
    check(DUEL, duel(|io| [0; 2].map(|_| 1 + io.draw(52)), i64::gt))
        .fails_only(&["range", "winner"]);
}

#[test]
fn a_range_that_is_one_off_costs_only_the_rule_that_lists_an_end() {
    let deals: [fn(&mut Io) -> [i64; 2]; 3] = [
        |io| [0; 2].map(|_| 1 + io.draw(12)),
        |io| [0; 2].map(|_| io.draw(13)),
        |io| [0; 2].map(|_| 1 + io.draw(14)),
    ];
    for deal in deals {
        check(DUEL, duel(deal, i64::gt)).fails_only(&["range"]);
        check(DUEL, duel(deal, i64::lt)).fails_only(&["range", "winner"]);
    }
}

#[test]
fn a_short_list_may_be_in_any_order_if_the_tests_cover_it() {
    let task = |hands: &[(i64, &str)]| -> String {
        let test = |(n, hand): &(i64, &str)| {
            format!("[[test]]\nrule = 'hands'\ndialogue = '{hand}'\n")
                + &format!("draws = {{ from = 0, to = 2, values = [{n}] }}\n")
        };
        "rule.hands = {}\n".to_owned() + &hands.iter().map(test).collect::<String>()
    };
    let picks = |list: &'static [&str]| {
        move |io: &mut Io| {
            let hand = list[io.draw(list.len() as i64) as usize];
            io.say(hand);
            Ok(())
        }
    };
    let hands = [(0, "rock"), (1, "paper"), (2, "scissors")];
    check(&task(&hands), picks(&["scissors", "rock", "paper"])).passes();
    check(&task(&hands), picks(&["scissors", "rock"])).fails_only(&["hands"]);
    check(&task(&hands[..1]), picks(&["scissors", "rock", "paper"])).is_unclear("hands");
}

#[test]
fn draws_that_are_not_sorted_do_not_pass_for_draws_in_another_order() {
    let falling = "rule.sorts = {}\n[[test]]\nrule = 'sorts'\n\
        draws = { from = 1, to = 6, values = [5, 2] }\ndialogue = '2 then 5'\n";
    let rising = falling.replace("rule.sorts = {}", "").replace("[5, 2]", "[2, 5]");
    check(falling, two_rolls(1, 6)).is_unclear("sorts");
    check(&(falling.to_owned() + &rising), two_rolls(1, 6)).fails_only(&["sorts"]);
}

#[test]
fn dice_that_the_draws_do_not_reach_are_unclear_and_no_dice_at_all_fail() {
    let mut unpinned = Scripted::new(two_rolls(1, 6));
    unpinned.is_pinned = false;
    check_with(&from_text(DIE).unwrap(), &unpinned, false).is_unclear("rolls");
    let own_dice = |io: &mut Io| {
        let [first, second] = [0; 2].map(|_| io.random.u8(1..=6));
        io.say(format!("{first} then {second}"));
        Ok(())
    };
    check(DIE, own_dice).is_unclear("rolls");
    let no_dice = |io: &mut Io| {
        io.say("3 then 4");
        Ok(())
    };
    check(DIE, no_dice).fails_only(&["rolls"]);
}

#[test]
fn a_die_that_shuffles_is_unclear() {
    let shuffler = |io: &mut Io| {
        let mut faces = [1, 2, 3, 4, 5, 6];
        io.shuffle(&mut faces);
        io.say(format!("{} then {}", faces[2], faces[2]));
        Ok(())
    };
    check(DIE, shuffler).is_unclear("rolls");
    let by_hand = |io: &mut Io| {
        let mut faces = [1, 2, 3, 4, 5, 6];
        (1..6).rev().for_each(|at| faces.swap(at, io.draw(at as i64 + 1) as usize));
        io.say(format!("{} then {}", faces[0], faces[0]));
        Ok(())
    };
    check(DIE, by_hand).is_unclear("rolls");
}

#[test]
fn a_move_lists_the_draws_of_its_own_turn() {
    let task = r#"
        rule.rolls = {}
        message.rolled.shows = "Rolled {{ n }}"
        move.roll = { rule = "rolls", send = "r", draws = { from = 1, to = 6, values = [6] }, expect = [{ rolled = { n = "6" } }] }
    "#;
    let roller = |count: i64| {
        move |io: &mut Io| loop {
            io.ask("? ")?;
            let roll = 1 + io.draw(count);
            io.say(format!("Rolled {roll}"));
        }
    };
    check(task, roller(6)).passes();
    check(task, roller(5)).fails_only(&["rolls"]);
}

#[test]
fn draws_that_cannot_be_meant_are_the_assignments_fault() {
    for (old, new, words) in [("[1, 6]", "[1, 7]", "7"), ("to = 6", "to = 0", "`to`")] {
        let error = from_text(&DIE.replace(old, new)).err().unwrap().to_string();
        assert!(error.contains("assignment.toml:4") && error.contains(words), "{error}");
    }
}
