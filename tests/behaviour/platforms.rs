use assert_cmd::Command;
use predicates::str::contains;
use serde_json::json;

use crate::support::*;

fn set_up(platform: &str, out: &str) -> Desk {
    let desk = Desk::with(&[
        ("base/assignment.toml", GREETING),
        ("task/assignment.toml", "extends = '../base'\nrule.greets.points = 3"),
        ("task/verify/solution.py", GREETER),
    ]);
    desk.homeplate(&format!("init {platform} -a task --languages python --out {out}"))
        .assert()
        .success()
        .stdout(contains("Accepted languages: python"));
    assert!(!desk.path(out).join("assignment/verify").exists());
    ["task", "base"].iter().for_each(|folder| std::fs::remove_dir_all(desk.path(folder)).unwrap());
    desk
}

#[test]
fn the_gradescope_scripts_run_in_gradescopes_layout() {
    needs!("python3", "bash");
    let desk = set_up("gradescope", "autograder/source");
    std::fs::copy(
        desk.path("autograder/source/run_autograder"),
        desk.path("autograder/run_autograder"),
    )
    .unwrap();
    let run = |script: &str| {
        Command::from_std(desk.command(desk.path(script)))
            .current_dir(desk.path("autograder"))
            .assert()
            .success()
    };
    run("autograder/source/setup.sh");
    for (file, program, score, output) in [
        ("hi.py", GREETER, 3, ""),
        ("hi.py", RUDE, 0, "Go away"),
        ("hi.js", "", 0, "accepts python"),
    ] {
        let submitted = desk.write(&format!("autograder/submission/{file}"), program);
        run("autograder/run_autograder");
        let results = desk.json("autograder/results/results.json");
        assert_eq!(
            (&results["score"], &results["tests"][0]["max_score"]),
            (&json!(score), &json!(3))
        );
        assert!(results["tests"][0]["output"].as_str().unwrap().contains(output));
        assert_eq!(results["tests"].as_array().unwrap().len(), 1);
        std::fs::remove_file(submitted).unwrap();
    }
    desk.write("autograder/submission/hi.py", "import course_tools");
    for breaks_the_grader in [false, true] {
        if breaks_the_grader {
            desk.write("autograder/source/assignment/assignment.toml", "broken");
        }
        run("autograder/run_autograder");
        let results = desk.json("autograder/results/results.json");
        assert!(results["output"].as_str().unwrap().starts_with("Not a grade"));
        assert_eq!(
            results["tests"].as_array().unwrap().last().unwrap()["visibility"],
            "after_published"
        );
    }
}

#[test]
fn the_classroom_50_script_exits_0_when_rules_fail_and_ignores_a_committed_result() {
    needs!("python3");
    let desk = set_up("classroom50", "bundle");
    desk.write("checkout/hi.py", RUDE);
    desk.write("checkout/result.json", "{\"score\": 3}");
    let mut script = Command::from_std(desk.command("python3"));
    script
        .arg(desk.path("bundle/autograder.py"))
        .current_dir(desk.path("checkout"))
        .env("CLASSROOM50_BUNDLE_DIR", desk.path("bundle"));
    script.envs([
        ("CLASSROOM", "cs-1"),
        ("ASSIGNMENT", "hello"),
        ("OWNER", "user-a"),
        ("SUBMISSION_TAG", "submit/1"),
        ("COMMIT_URL", "https://example.com/c"),
    ]);
    script.assert().success();
    let result = desk.json("checkout/result.json");
    let fields = ["classroom", "assignment", "owner", "submission", "review", "score", "max-score"]
        .map(|field| result[field].clone());
    assert_eq!(
        json!(fields),
        json!(["cs-1", "hello", "user-a", "submit/1", "https://example.com/c", 0, 3])
    );
    assert!(desk.read("checkout/release-body.md").contains("Go away"));
    let outputs = desk.write("outputs", "");
    script.env("GITHUB_OUTPUT", outputs);
    desk.write("checkout/hi.py", "import course_tools");
    script.assert().success();
    assert_eq!(desk.json("checkout/result.json")["max-score"], 0);
    assert!(desk.read("outputs").contains("status=error"));
    assert!(desk.read("checkout/release-body.md").starts_with("**Not a grade"));
    desk.write("bundle/assignment/assignment.toml", "broken");
    script.assert().code(2).stderr(contains("Not a grade"));
}

#[test]
fn classroom_50_gets_tenths_and_not_full_marks_for_nearly_all() {
    needs!("python3");
    let tests = "test = [{ rule = 'most', output = 'a' }, { rule = 'rest', output = 'b' }]";
    let task = format!("rule = {{ most.points = 9.5, rest.points = 0.5 }}\n{tests}");
    let desk = Desk::with(&[("task.toml", &task), ("lab/a.py", "print('a')")]);
    let result: serde_json::Value =
        serde_json::from_str(&desk.stdout("check lab -a task.toml -f classroom50")).unwrap();
    assert_eq!((&result["score"], &result["max-score"]), (&json!(95), &json!(100)));
}

#[test]
fn only_what_students_cannot_read_holds_hidden_tests() {
    let tests = "test = [{ rule = 'open', output = 'a' }, { rule = 'kept', output = 'swordfish' }]";
    let desk = Desk::with(&[(
        "task.toml",
        &format!("rule = {{ open = {{}}, kept.hidden = true }}\n{tests}"),
    )]);
    for platform in ["github", "gitlab", "classroom50", "gradescope"] {
        desk.homeplate(&format!("init {platform} -a task.toml --out {platform}"))
            .assert()
            .success();
        let copy = desk.read(&format!("{platform}/assignment/assignment.toml"));
        assert_eq!(copy.contains("swordfish"), platform == "gradescope", "{platform}");
    }
    assert!(desk.read("github/class-repository/assignment/assignment.toml").contains("swordfish"));
    assert!(!desk.path("github/.github").exists());
}

#[test]
fn the_github_workflows_pass_actionlint_and_their_commands_grade_a_class() {
    needs!("python3", "actionlint", "shellcheck");
    let desk = set_up("github --shards 2 --repository course/grader", ".");
    let lint = |tool: &str, files: &str| {
        Command::from_std(desk.command(tool)).args(files.split(' ')).assert().success()
    };
    lint(
        "actionlint",
        "class-repository/.github/workflows/grade-class.yml student-repository/.github/workflows/homeplate.yml",
    );
    lint("shellcheck", "install.sh homeplate.sh");
    desk.write("class-repository/submissions/a.py", GREETER);
    desk.write("class-repository/submissions/b.py", RUDE);
    let workflow = desk.read("class-repository/.github/workflows/grade-class.yml");
    let commands: Vec<&str> =
        workflow.lines().filter_map(|line| line.trim().strip_prefix("- run: ")).collect();
    let run = |line: &str, shard: &str| {
        Command::from_std(desk.command("sh"))
            .args(["-c", line])
            .current_dir(desk.path("class-repository"))
            .env("SUBMISSIONS", "submissions")
            .env("SHARD", shard)
            .assert()
            .success()
    };
    for shard in ["1", "2"] {
        run(
            &format!(
                "{} && {} && mkdir -p parts && mv part parts/$SHARD",
                commands[0], commands[1]
            ),
            shard,
        );
    }
    run(commands[3], "");
    assert!(
        desk.read("class-repository/results/grades.csv")
            .contains("a.py,,3,3,0,,graded,3\r\nb.py,,0")
    );
}

#[test]
fn the_gitlab_job_runs_and_writes_junit() {
    needs!("python3", "git");
    let desk = set_up("gitlab", "grader");
    desk.write("checkout/hi.py", RUDE);
    let job = yaml_rust2::YamlLoader::load_from_str(&desk.read("grader/.gitlab-ci.yml")).unwrap();
    let script: Vec<&str> = job[0]["homeplate"]["script"]
        .as_vec()
        .unwrap()
        .iter()
        .map(|line| line.as_str().unwrap())
        .collect();
    let commit = "cd grader; git init -q; git -c core.compression=0 add .; git -c user.name=test -c user.email=test@example.com commit -qm start; cd ../checkout";
    let mut shell = Command::from_std(desk.command("sh"));
    shell
        .args(["-ec", &format!("{commit}\n{}", script.join("\n"))])
        .env("HOMEPLATE_GRADER_URL", desk.path("grader"))
        .env("TMPDIR", desk.path(""));
    shell.assert().code(1);
    assert!(desk.read("checkout/homeplate.xml").contains("<failure"));
}

#[test]
fn gradescope_takes_the_late_penalty_off_and_keeps_hidden_verdicts_back() {
    needs!("python3", "bash");
    let task = "rule = { open.points = 6, kept = { points = 4, hidden = true } }
        test = [{ rule = 'open', input = '2', output = '4' }, { rule = 'kept', input = '7', output = '14' }]
        late = { due = '2026-03-10T23:59:00-07:00', per-day = 1, extensions.'b@example.edu' = '2026-03-12T23:59:00-07:00' }";
    let desk = Desk::with(&[("task.toml", task), ("g/submission/a.py", "print(2 * int(input()))")]);
    desk.homeplate("init gradescope -a task.toml --languages python --out g/source")
        .assert()
        .success();
    for (email, own_due, score) in [("a", "10", 7), ("b", "10", 9), ("a", "13", 10)] {
        let due = |day: &str| json!({ "due_date": format!("2026-03-{day}T23:59:00.000000-07:00") });
        let user = json!({ "email": format!("{email}@example.edu"), "assignment": due(own_due) });
        let metadata = json!({ "created_at": "2026-03-13T10:00:00.000000-07:00", "assignment": due("10"), "users": [user] });
        desk.write("g/submission_metadata.json", metadata.to_string());
        Command::from_std(desk.command(desk.path("g/source/run_autograder"))).assert().success();
        let results = desk.json("g/results/results.json");
        let (output, tests) = (results["output"].as_str().unwrap(), &results["tests"]);
        assert_eq!((&results["score"], output.contains("It is late")), (&json!(score), score < 10));
        assert_eq!(
            [&tests[0]["visibility"], &tests[1]["visibility"]],
            ["visible", "after_published"]
        );
        assert!(!output.contains("/10") && !output.contains("passes"), "{output}");
    }
}
