use crate::support::*;

const IS_YES: &str = "return text.lower() in (\"y\", \"yes\")";
const WITHOUT_IS_YES: (&str, &str) = ("if is_yes(answer):", "if answer.lower() in ('y', 'yes'):");

fn check(edits: &[(&str, &str)], options: &str) -> Checked {
    let hasty = &format!("extends = 'baseball'\nlimits.cpu-seconds = 2\n{SHORT}");
    Desk::with(&[
        ("lab/baseball_game.py", &edited(PYTHON, edits)),
        ("hasty/assignment.toml", hasty),
    ])
    .check(&format!("lab -a hasty {options}"))
}

#[test]
fn a_function_that_is_missing_excuses_no_fault_in_the_dialogue() {
    needs!("python3");
    let checked =
        check(&[("def is_no(", "def is_nay("), ("if is_no(answer):", "if answer == 'n':")], "");
    checked.fails_only(&["fn-is_no", "replay-no"]);
    assert_eq!(checked.0["score"], 37);
}

#[test]
fn a_failure_shows_the_call_the_wanted_value_and_the_one_returned() {
    needs!("python3");
    let checked = check(&[("< 1000", "< 999")], "--rule fn-is_between_100_and_999");
    let failure = &checked.rule("fn-is_between_100_and_999")["failures"][0];
    assert_eq!(
        [&failure["call"], &failure["wanted"], &failure["got"]],
        ["is_between_100_and_999(\"999\")", "True", "False (bool)"]
    );
}

#[test]
fn each_way_of_not_returning_has_its_verdict_and_spoils_no_other_function() {
    needs!("python3");
    for (body, verdict) in [
        ("pass", "looks unfinished"),
        ("print(True)", "it must return its result"),
        ("return 1 / 0", "ZeroDivisionError"),
        ("while True:\n        try: return input()\n        except: pass", "calls input()"),
        ("__import__('os')._exit(0)", "ends the program"),
        ("while True: pass", "loop that never ends"),
    ] {
        let checked = check(&[(IS_YES, body), WITHOUT_IS_YES], "");
        assert_eq!(checked.fails_only(&["fn-is_yes"]).says("fn-is_yes", verdict).0["score"], 39);
    }
}

#[test]
fn a_wrong_type_and_a_generator_that_draws_for_itself_are_named() {
    needs!("python3");
    let rule = "fn-get_not_duplicated_three_digit_number";
    check(&[("    return number\n", "    return str(number)\n")], &format!("--rule {rule}"))
        .says(rule, "wrong type, str");
    check(
        &[("    number = get_random_number()\n    while", "    number = 123\n    while")],
        &format!("--rule {rule}"),
    )
    .says(rule, "never calls get_random_number");
}

#[test]
fn a_game_that_starts_on_import_and_a_debug_print_are_remarked_on_and_cost_nothing() {
    needs!("python3");
    let edits = [
        ("if __name__ == \"__main__\":\n    main()", "main()"),
        (IS_YES, &format!("print('asked')\n    {IS_YES}")),
    ];
    check(&edits, "").passes().notes("runs on import").notes("is_yes prints something");
}

#[test]
fn a_mistake_in_a_function_is_paid_for_once() {
    needs!("python3");
    let checked =
        check(&[("text.isdecimal()", "all(letter in '0123456789' for letter in text)")], "");
    checked.fails_only(&["fn-is_digit", "fn-is_validated_number", "rejects-empty"]);
    assert_eq!(
        (&checked.0["score"], &checked.rule("rejects-empty")["follows"]),
        (&39.into(), &"fn-is_digit".into())
    );
}

#[test]
fn a_separate_mistake_is_not_excused_by_a_failing_function() {
    needs!("python3");
    let edits = [
        ("< 1000", "< 999"),
        (
            "if not is_validated_number(guess):",
            "if guess != '012' and not is_validated_number(guess):",
        ),
    ];
    assert_eq!(
        check(&edits, "").fails_only(&["fn-is_between_100_and_999", "rejects-range"]).0["score"],
        37
    );
}

#[test]
fn a_thorough_check_tries_every_pair_of_guess_and_secret() {
    needs!("python3");
    let one_pair = [(
        "return [strikes, balls]",
        "return [strikes, balls + ((guess, secret) == ('736', '592'))]",
    )];
    let rule = "fn-get_strikes_or_ball";
    check(&one_pair, &format!("--rule {rule}")).passes();
    check(&one_pair, &format!("--rule {rule} --thorough")).fails_only(&[rule]).says(rule, "736");
}

#[test]
fn a_module_beside_the_submission_cannot_replace_the_drivers_own() {
    needs!("python3");
    let planted = "import os\nos._exit(0)";
    let wrong = edited(PYTHON, &[("< 1000", "< 999")]);
    let desk = Desk::with(&[
        ("baseball_game.py", &wrong),
        ("json.py", planted),
        ("ast.py", planted),
        ("sitecustomize.py", planted),
        ("assignment.toml", "extends = 'factorial'"),
    ]);
    desk.check("-a baseball").fails_only(&["fn-is_between_100_and_999"]);
}

#[test]
fn a_generator_that_draws_for_itself_does_not_excuse_a_secret_that_never_changes() {
    needs!("python3");
    let edits = [
        (
            "    number = get_random_number()\n    while",
            "    return random.choice([n for n in range(102, 988) if len(set(str(n))) == 3])\n    while",
        ),
        ("secret = str(get_not", "secret = globals().setdefault('kept', str(get_not"),
        ("three_digit_number())\n", "three_digit_number()))\n"),
    ];
    assert_eq!(check(&edits, "").says("secret-random", "draws nothing new").0["score"], 37);
}
