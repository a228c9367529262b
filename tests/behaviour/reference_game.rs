use assert_cmd::Command;
use predicates::str::{contains, ends_with};

use crate::support::{BASEBALL, Desk, quoted};

fn play(arguments: &[&str], input: &str) -> String {
    let output = Command::new(BASEBALL).args(arguments).write_stdin(input).assert().success();
    String::from_utf8(output.get_output().stdout.clone()).unwrap()
}

#[test]
fn it_plays_the_dialogue_of_the_homework() {
    let opening = play(&["--seed", "7"], "");
    let secret = &opening["Play Baseball\nRandom Number is :  ".len()..][..3];
    let turned = format!("{}{}{}", &secret[..1], &secret[2..], &secret[1..2]);
    assert_eq!(
        play(&["--seed", "7"], &format!("ab3\n{turned}\n{secret}\nmaybe\nNo\n")),
        format!(
            "Play Baseball\nRandom Number is :  {secret}\n\
             Input guess number : Wrong Input, Input again\n\
             Input guess number : Strikes : 1 , Balls : 2\n\
             Input guess number : Strikes : 3 , Balls : 0\n\
             You win, one more(Y/N)?Wrong Input, Input again\n\
             You win, one more(Y/N)?Thank you for using this program\nEnd of the Game\n"
        )
    );
    assert_ne!(opening, play(&["--seed", "8"], ""));
}

#[test]
fn it_ends_cleanly_at_the_end_of_input_and_survives_bytes_that_are_not_text() {
    Command::new(BASEBALL)
        .write_stdin(b"\xff\n")
        .assert()
        .success()
        .stdout(contains("Wrong Input"))
        .stdout(ends_with("End of the Game\n"));
    Command::new(BASEBALL)
        .arg("--menu")
        .write_stdin("1\n")
        .assert()
        .success()
        .stdout(contains("종료합니다"));
}

#[test]
fn it_passes_every_rule_and_all_advice() {
    let checked = Desk::new().check(&quoted(BASEBALL));
    checked.passes();
    assert_eq!((&checked.0["score"], &checked.0["max_score"]), (&30.into(), &30.into()));
    for advice in ["wording", "end-of-input", "odd-input"] {
        assert_eq!(checked.rule(advice)["status"], "pass");
    }
    assert_eq!(checked.rule("fn-is_digit")["status"], "skipped");
}

#[test]
fn its_menu_version_earns_every_optional_point() {
    let checked =
        Desk::new().check(&format!("--assignment baseball-menu -- {} --menu", quoted(BASEBALL)));
    assert_eq!(checked.passes().with_status("pass").len(), 13);
    assert_eq!((&checked.0["score"], &checked.0["max_score"]), (&24.into(), &19.into()));
}

#[test]
fn a_fixed_seed_is_caught() {
    Desk::new()
        .check(&format!("-- {} --seed 3", quoted(BASEBALL)))
        .fails_only(&["secret-random"])
        .says("secret-random", "every run begins with");
}

#[test]
fn it_passes_with_the_fallback_way_of_waiting() {
    assert_eq!(
        Desk::new().check(&format!("--fallback-wait {}", quoted(BASEBALL))).passes().0["waiting"],
        "fallback"
    );
}
