use crate::support::*;

const HINT: &str = "System.out.println(hint(strikes, balls));";

fn check(edits: &[(&str, &str)]) -> Checked {
    Desk::with(&[("Main.java", &edited(MENU_JAVA, edits))]).check("-a baseball-menu")
}

#[test]
fn a_kotlin_program_in_dialect_passes_with_no_override() {
    needs!("kotlinc");
    let checked = Desk::new().check(&format!(
        "-a baseball-menu {}",
        quoted(repository("scenarios/baseball-menu/verify/dialect"))
    ));
    assert_eq!(checked.passes().with_status("skipped"), ["digit-zero"].into());
    assert_eq!(checked.with_status("pass").len(), 12);
}

#[test]
fn kotlin_and_java_are_built_together_from_a_gradle_layout() {
    needs!("kotlinc");
    let desk = Desk::with(&[
        ("build.gradle.kts", "plugins { kotlin(\"jvm\") }"),
        ("src/main/kotlin/App.kt", "fun main() = Main.main(arrayOf())"),
        ("src/main/java/Main.java", MENU_JAVA),
        ("src/main/kotlin/Notes.kt", "fun unfinished( {"),
        ("src/test/kotlin/AppTest.kt", "import org.junit.Test"),
    ]);
    assert_eq!(desk.check("-a baseball-menu").passes().0["language"], "kotlin");
}

#[test]
fn of_several_mains_the_highest_level_that_starts_a_game_is_graded() {
    needs!("javac");
    let level = |number: u8, source: &str| format!("package lv{number};\n{source}");
    let hello = "public class Main { public static void main(String[] a) { System.out.println(\"Hello\"); } }";
    let desk = Desk::with(&[
        ("src/Main.java", hello),
        (
            "src/lv1/Main.java",
            &level(
                1,
                &edited(MENU_JAVA, &[(HINT, "System.out.println(hint(balls, strikes));    ")]),
            ),
        ),
        ("src/lv3/Main.java", &level(3, hello)),
        ("src/Broken.java", "class Broken {"),
    ]);
    desk.write("src/lv2/Main.java", cp949(&level(2, MENU_JAVA)));
    desk.check("-a baseball-menu").passes().notes("Graded src/lv2/Main.java");
}

#[test]
fn a_level_whose_hints_cannot_be_read_is_not_passed_over_for_an_earlier_one() {
    needs!("javac");
    let lamps = "System.out.println(\"*\".repeat(strikes) + \"/\" + \"o\".repeat(balls));";
    let desk = Desk::with(&[
        ("lv1/Main.java", &edited(MENU_JAVA, &[("!isValid(guess)", "false")])),
        ("lv2/Main.java", &edited(MENU_JAVA, &[(HINT, lamps)])),
    ]);
    let checked = desk.check("-a baseball-menu");
    assert!(checked.notes("Graded lv2/Main.java").with_status("fail").is_empty());
    assert!(checked.with_status("unclear").contains("scoring"));
}

#[test]
fn hints_that_were_not_read_are_no_evidence_against_the_secret() {
    needs!("javac");
    let private = "System.out.println(strikes + balls == 0 || attempts == 1 ? hint(strikes, balls) \
        : \"*\".repeat(strikes) + \"/\" + \"o\".repeat(balls));";
    let checked = check(&[(HINT, private)]);
    assert!(checked.with_status("fail").is_empty());
    assert!(checked.with_status("unclear").contains("scoring"));
}

#[test]
fn a_menu_entry_marked_as_not_built_is_skipped() {
    needs!("javac");
    let marked =
        [("기록 보기  3. 종료하기", "기록 보기(준비중)  3. 끝"), ("-> showRecords();", "-> {}")];
    assert_eq!(check(&marked).passes().with_status("skipped"), ["records"].into());
}

#[test]
fn hints_that_no_secret_fits_are_shown_in_words() {
    needs!("javac");
    let checked = check(&[(HINT, "System.out.println(hint(strikes, 2));")]);
    checked.fails_only(&["scoring"]).says("scoring", "strike(s) and 2 ball(s)");
}

#[test]
fn a_secret_that_breaks_the_rules_is_not_charged_to_scoring() {
    needs!("javac");
    check(&[("while (digits.get(0).equals(\"0\"))", "while (false)")])
        .fails_only(&["secret-valid"])
        .says("secret-valid", "hints is 0");
}

#[test]
fn hints_that_overlook_a_place_cost_only_scoring() {
    needs!("javac");
    const BALL: &str = "secret.indexOf(guess.charAt(i)) >= 0";
    // Such hints all fit a secret that starts with 0.
    let takes_no_zero = [
        (BALL, "secret.indexOf(guess.charAt(i)) >= 1"),
        ("0123456789", "123456789"),
        ("[0-9]", "[1-9]"),
    ];
    check(&takes_no_zero).fails_only(&["scoring"]);
    // With 269, few guesses that hold a 0 get any count.
    let first_secret = [
        (BALL, "i < 2 && secret.indexOf(guess.charAt(i)) >= 0"),
        ("secret = drawSecret()", "secret = RECORDS.isEmpty() ? \"269\" : drawSecret()"),
    ];
    assert!(check(&first_secret).with_status("pass").contains("digit-zero"));
}

#[test]
fn a_wrong_optional_part_costs_only_its_own_points() {
    needs!("javac");
    let checked = check(&[("RECORDS.add(attempts);", "RECORDS.add(attempts - 1);")]);
    checked.fails_only(&["records"]).says("records", "the records say");
    assert_eq!((&checked.0["passed"], &checked.0["score"]), (&true.into(), &23.into()));
}

#[test]
fn unreadable_hints_are_unclear_until_an_override_settles_them() {
    needs!("javac");
    let desk = Desk::with(&[(
        "lab/Main.java",
        &edited(
            MENU_JAVA,
            &[(HINT, "System.out.println(\"맞음\" + strikes + \" 비슷\" + balls);")],
        ),
    )]);
    let checked = desk.check("lab -a baseball-menu");
    assert!(
        checked.with_status("fail").is_empty()
            && checked.with_status("unclear").contains("scoring")
    );
    assert!(checked.0["undecided_points"].as_f64().unwrap() >= 19.0);
    checked.says("scoring", "비슷").says("scoring", "[message.score]");
    desk.write("lab.toml", "[message.score]\nalso-means = '맞음(?<strikes>\\d) 비슷(?<balls>\\d)'");
    desk.check("lab -a baseball-menu --override lab.toml").passes();
}

#[test]
fn the_precourse_task_demands_an_illegal_argument_exception() {
    needs!("javac");
    let right =
        std::fs::read_to_string(repository("scenarios/baseball-precourse/verify/Application.java"))
            .unwrap();
    let wrong = edited(&right, &[("guess.length() == 3", "guess.length() <= 3")]);
    let checked = Desk::with(&[("Application.java", &wrong)]).check("-a baseball-precourse");
    checked
        .fails_only(&["rejects-length"])
        .says("rejects-length", "not with an IllegalArgumentException");
}
