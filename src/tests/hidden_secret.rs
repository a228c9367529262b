use super::games::{Menu, counts, hint};
use super::support::from_text;
use crate::fairness::Status;

fn lamps(strikes: usize, balls: usize) -> String {
    format!("{}/{}", "*".repeat(strikes), "o".repeat(balls))
}

#[test]
fn the_right_menu_game_earns_every_optional_point() {
    assert_eq!(Menu::default().check().passes().score(), 24.0);
}

#[test]
fn hints_that_were_not_read_are_no_evidence_against_the_secret() {
    let hint = |strikes, balls, attempt| match strikes + balls == 0 || attempt == 1 {
        true => hint(strikes, balls),
        false => lamps(strikes, balls),
    };
    Menu { hint, ..Menu::default() }.check().is_unclear("scoring");
}

#[test]
fn a_menu_entry_marked_as_not_built_is_skipped() {
    let entries = "1. 게임 시작하기  2. 게임 기록 보기(준비중)  3. 끝";
    let checked = Menu { entries, record: |_| None, ..Menu::default() }.check();
    assert_eq!(checked.passes().with_status(Status::Skipped), ["records"].into());
}

#[test]
fn hints_that_no_secret_fits_are_shown_in_words() {
    let checked = Menu { hint: |strikes, _, _| hint(strikes, 2), ..Menu::default() }.check();
    checked.fails_only(&["scoring"]).says("scoring", "strike(s) and 2 ball(s)");
}

#[test]
fn a_secret_that_breaks_the_rules_is_not_charged_to_scoring() {
    Menu { is_a_secret: |_| true, ..Menu::default() }
        .check()
        .fails_only(&["secret-valid"])
        .says("secret-valid", "no valid secret, only 0");
}

#[test]
fn hints_that_overlook_a_place_cost_only_scoring() {
    // Such hints all fit a secret that starts with 0.
    let forgets_the_secrets_first = |guess: &str, secret: &str| {
        let (strikes, balls) = counts(guess, secret);
        (strikes, balls - usize::from(guess[1..].contains(&secret[..1])))
    };
    let is_a_secret = |secret: &str| !secret.contains('0');
    Menu { counts: forgets_the_secrets_first, is_a_secret, takes_zero: false, ..Menu::default() }
        .check()
        .fails_only(&["scoring"]);
    // With 269, few guesses that hold a 0 get any count.
    let forgets_the_guesss_last = |guess: &str, secret: &str| {
        let (strikes, balls) = counts(guess, secret);
        (strikes, balls - usize::from(secret[..2].contains(&guess[2..])))
    };
    let checked =
        Menu { counts: forgets_the_guesss_last, first_secret: Some("269"), ..Menu::default() }
            .check();
    assert_eq!(checked.rule("digit-zero").status, Status::Pass);
}

#[test]
fn a_wrong_optional_part_costs_only_its_own_points() {
    let checked = Menu { record: |attempts| Some(attempts - 1), ..Menu::default() }.check();
    checked.fails_only(&["records"]).says("records", "the records say");
    assert_eq!((checked.0.passed, checked.score()), (true, 23.0));
}

#[test]
fn unreadable_hints_are_unclear_until_an_override_settles_them() {
    let game = Menu {
        hint: |strikes, balls, _| format!("맞음{strikes} 비슷{balls}"),
        ..Menu::default()
    };
    let checked = game.check();
    assert!(checked.is_unclear("scoring").0.undecided_points.0 >= 19.0);
    checked.says("scoring", "비슷").says("scoring", "[message.score]");
    let settled = "extends = 'baseball-menu'\nmessage.score.also-means = '맞음(?<strikes>\\d) 비슷(?<balls>\\d)'";
    game.check_against(&from_text(settled).unwrap()).passes();
}
