use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const ALL_FILES: &str = "-f terminal=terminal -f json=json -f junit=junit -f markdown=markdown -f html=html -f github=github -f gradescope=gradescope -f classroom50=classroom50";

fn greeting(program: &str) -> Desk {
    Desk::with(&[("task/assignment.toml", GREETING), ("lab/hi.py", program)])
}

#[cfg(target_os = "linux")]
fn masked(text: &str) -> String {
    let varying = regex::Regex::new(
        r#"[0-9a-f]{32}|\d{4}-\d\d-\d\dT[\d:]+Z|(?s)<style>.*</style>|homeplate \d+\.\d+\.\d+|\b3\.\d+\.\d+"#,
    )
    .unwrap();
    varying.replace_all(text, "[masked]").into_owned()
}

#[cfg(target_os = "linux")]
#[test]
fn every_format_is_written_in_one_run() {
    needs!("python3");
    let desk = greeting("print('Name?', end=' ')\nprint('Hello,', input().upper())");
    // With more jobs, the count of runs depends on which worker is first.
    desk.homeplate(&format!("check lab -a task --jobs 1 {ALL_FILES}"))
        .assert()
        .code(1)
        .stdout(contains("Score 0/2"));
    for format in
        ["terminal", "json", "junit", "markdown", "html", "github", "gradescope", "classroom50"]
    {
        insta::assert_snapshot!(format, masked(&desk.read(format)));
    }
}

#[test]
fn student_text_stays_text_in_every_format() {
    needs!("python3");
    let desk = greeting(
        r#"input(); print('\x1b]0;title\x07\x1b[31m\0\n::error::forged\n##[error]forged %0A\n</failure>]]><script>alert(1)</script>\n```\n[link](x)')"#,
    );
    desk.homeplate(&format!("check lab -a task {ALL_FILES}"))
        .env("GITHUB_STEP_SUMMARY", desk.path("summary"))
        .assert()
        .code(1);
    for format in [
        "terminal",
        "json",
        "junit",
        "markdown",
        "html",
        "github",
        "gradescope",
        "classroom50",
        "summary",
    ] {
        let text = desk.read(format);
        assert!(
            text.contains("forged")
                && !text.contains(['\x1b', '\x07', '\0'])
                && !text.contains("##["),
            "{format}"
        );
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::error::")), "{format}");
    }
    assert!(!desk.read("html").contains("<script") && !desk.read("junit").contains("<script"));
    assert!(desk.read("github").contains("%250A") && desk.read("github").lines().count() == 2);
    let markdown = desk.read("summary");
    assert!(
        markdown
            .split("````")
            .nth(1)
            .is_some_and(|fenced| fenced.contains("[link](x)") && fenced.contains("<script>"))
    );
}

#[test]
fn a_hidden_rule_shows_students_its_status_only() {
    needs!("python3");
    let desk = greeting(RUDE);
    desk.write("task/assignment.toml", GREETING.replace("points = 2", "hidden = true"));
    desk.homeplate(&format!("check lab -a task {ALL_FILES}"))
        .assert()
        .code(1)
        .stdout(contains("the details are hidden"));
    for format in
        ["terminal", "json", "junit", "markdown", "html", "github", "gradescope", "classroom50"]
    {
        assert!(
            !desk.read(format).contains("world") && !desk.read(format).contains("Say hello"),
            "{format}"
        );
    }
    desk.check("lab -a task --show-hidden").says("greets", "world");
}

#[cfg(target_os = "linux")]
#[test]
fn colour_reaches_a_terminal_only_and_not_under_no_color() {
    needs!("script");
    let desk = Desk::new();
    let on_a_terminal = |no_color: &str| {
        let mut script = desk.command("script");
        script
            .args(["-qc", "homeplate check", "/dev/null"])
            .env("TERM", "xterm")
            .env("NO_COLOR", no_color);
        String::from_utf8(script.output().unwrap().stdout).unwrap()
    };
    assert!(on_a_terminal("").contains("\x1b[31m"));
    assert!(on_a_terminal("1").contains("Score") && !on_a_terminal("1").contains('\x1b'));
    assert!(!desk.stdout("check").contains('\x1b'));
}

#[test]
fn korean_follows_the_locale_and_leaves_ids_and_statuses_alone() {
    let desk = Desk::new();
    desk.homeplate("check")
        .env("LC_ALL", "ko_KR.UTF-8")
        .assert()
        .stdout(contains("프로그램을 찾지 못했습니다").and(contains("점수 0/40")));
    desk.homeplate("check --lang en")
        .env("LC_ALL", "ko_KR.UTF-8")
        .assert()
        .stdout(contains("Score 0/40"));
    let statuses = |checked: Checked| -> Vec<String> {
        checked.0["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| format!("{} {}", rule["id"], rule["status"]))
            .collect()
    };
    assert_eq!(statuses(desk.check("--lang ko")), statuses(desk.check("--lang en")));
}

#[test]
fn korean_columns_line_up_by_display_width() {
    use unicode_width::UnicodeWidthStr;
    let report = Desk::new().stdout(&format!("check --lang ko {}", quoted(BASEBALL)));
    let column =
        |id: &str| report.lines().find_map(|line| Some(line.split_once(id)?.0.width())).unwrap();
    assert_eq!(column(" banner "), column(" zero-exits "));
}

#[test]
fn every_built_in_title_and_hint_has_its_korean() {
    for assignment in std::fs::read_dir(repository("scenarios")).unwrap() {
        for file in std::fs::read_dir(assignment.unwrap().path())
            .unwrap()
            .map(|file| file.unwrap().path())
            .filter(|file| file.is_file())
        {
            let text = std::fs::read_to_string(&file).unwrap();
            assert_eq!(text.matches(".en = ").count(), text.matches(".ko = ").count(), "{file:?}");
            assert!(!text.contains("\ntitle = ") && !text.contains("\nhint = "), "{file:?}");
        }
    }
}

#[test]
fn the_published_schemas_are_current_and_fit_real_files() {
    needs!("python3", "check-jsonschema");
    let desk = greeting(RUDE);
    let fits = |name: &str, files: &[std::path::PathBuf]| {
        let schema = repository(&format!("schemas/{name}.json"));
        assert!(
            std::fs::read_to_string(&schema).unwrap() == desk.stdout(&format!("schema {name}")),
            "run: homeplate schema {name} > schemas/{name}.json"
        );
        let mut validator = desk.command("check-jsonschema");
        validator.arg("--schemafile").arg(schema).args(files).status().unwrap().success()
    };
    desk.homeplate(&format!("{GRADE} lab -a task --out out")).assert().success();
    assert!(fits("result", &[desk.write("result.json", desk.check("lab -a task").0.to_string())]));
    assert!(fits("results", &[desk.path("out/results.json")]));
    assert!(fits("verify", &[repository("scenarios/factorial/verify/verify.toml")]));
    let files = [
        "baseball/scoring",
        "baseball/functions",
        "baseball/messages",
        "baseball-menu/game",
        "baseball-menu/learning",
    ];
    assert!(fits("assignment", &files.map(|file| repository(&format!("scenarios/{file}.toml")))));
    assert!(!fits("assignment", &[desk.write("misspelt.toml", "rule.a.pionts = 1")]));
}
