use crate::support::*;

const HINT: &str = "System.out.println(hint(strikes, balls));";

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
    needs!("python3");
    let game =
        std::fs::read_to_string(repository("scenarios/baseball-menu/verify/menu_game.py")).unwrap();
    let lamps = ("print(hint(strikes, balls))", "print('*' * strikes + '/' + 'o' * balls)");
    let desk = Desk::with(&[
        ("lv1/game.py", &edited(&game, &[("if not is_valid(guess):", "if False:")])),
        ("lv2/game.py", &edited(&game, &[lamps])),
    ]);
    let checked = desk.check("-a baseball-menu");
    assert!(checked.notes("Graded lv2/game.py").with_status("fail").is_empty());
    assert!(checked.with_status("unclear").contains("scoring"));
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

#[test]
fn a_level_that_passes_gives_way_to_one_with_more_optional_parts() {
    needs!("python3");
    let task = "submission.first-that-plays = true\nrule.plays = {}\nrule.menu = { kind = 'optional', when = 'said.menu' }\n\
                message = { menu.shows = 'Menu', ok.shows = 'Done' }\nexploration.inputs = 0\n\
                move.play = { rule = 'plays', send = 'p', expect = 'ok', ends = true }\n\
                move.menu = { rule = 'menu', when = 'said.menu', send = 'm', expect = 'menu', ends = true }";
    for (plain, fuller) in [("lv123", "lv4"), ("lv4", "lv123")] {
        let desk = Desk::with(&[
            ("task.toml", task),
            (
                &format!("work/{plain}/main.py"),
                &format!("input()\nprint('Done')\n{}", "# Menu\n".repeat(50)),
            ),
            (
                &format!("work/{fuller}/main.py"),
                "print('Menu')\nprint('Done' if input() == 'p' else 'Menu')",
            ),
        ]);
        assert_eq!(desk.check("work -a task.toml").0["entry"], format!("{fuller}/main.py"));
    }
}
