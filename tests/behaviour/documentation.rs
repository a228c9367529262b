//! Runs the documentation's examples, page by page, each page in an empty folder.
//!
//! A block that opens with `toml FILE` or `python FILE` is added to that file. In a `console`
//! block, each `$ ` line is run, and the lines under it must come in that order. `...` stands for
//! any text, and so do three digits or more, which differ from run to run.

use crate::support::*;

fn follow(page: &str, desk: &Desk) {
    let text = std::fs::read_to_string(repository(page)).unwrap();
    let mut commands = 0;
    let varying = regex::Regex::new(r"\d{3,}").unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        let (opening, body) = block.split_once('\n').unwrap();
        if let Some((_, file)) = opening.split_once(' ') {
            let before = std::fs::read_to_string(desk.path(file)).unwrap_or_default();
            desk.write(file, format!("{before}{body}\n"));
        }
        for example in format!("\n{body}").split("\n$ ").skip(1).filter(|_| opening == "console") {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            let output =
                desk.command("sh").args(["-c", &format!("exec 2>&1; {command}")]).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(
                output.status.success() || !expected.trim().is_empty(),
                "{page}: {command}\n{printed}"
            );
            let mut lines = printed.lines();
            for wanted in expected.lines().filter(|line| !["", "..."].contains(&line.trim())) {
                let pattern =
                    varying.replace_all(&regex::escape(wanted), r"\d+").replace(r"\.\.\.", ".*");
                let pattern = regex::Regex::new(&format!("^{pattern} *$")).unwrap();
                assert!(
                    lines.any(|line| pattern.is_match(line)),
                    "{page}: `{command}` did not print\n{wanted}\nin\n{printed}"
                );
            }
            commands += 1;
        }
    }
    assert!(commands > 0, "{page} has no examples");
}

fn with_a_slip() -> Desk {
    let slip = (
        "if guess == \"0\":\n            return False",
        "if guess == \"0\":\n            return game == 2",
    );
    Desk::with(&[("baseball_game.py", &edited(PYTHON, &[slip]))])
}

#[test]
fn the_readme_and_the_students_pages_show_real_reports() {
    needs!("python3");
    follow("README.md", &with_a_slip());
    follow("docs/quick-start.md", &with_a_slip());
    follow("docs/quick-start.ko.md", &with_a_slip());
}

#[test]
#[cfg(target_os = "linux")]
fn the_guide_leads_from_an_empty_folder_to_a_filled_gradebook() {
    needs!("python3");
    follow("docs/guide.md", &Desk::new());
}

#[test]
fn the_tutorial_builds_an_assignment_that_verifies() {
    needs!("python3");
    follow("docs/tutorial.md", &Desk::new());
}

#[test]
fn the_reference_pages_examples_work() {
    needs!("python3");
    let desk = Desk::with(&[
        ("submissions/20260001/baseball_game.py", PYTHON),
        ("submissions/20260002/notes.txt", ""),
        ("baseball_game.py", PYTHON),
    ]);
    follow("docs/assignments.md", &desk);
    follow("docs/moves.md", &desk);
    follow("docs/tests.md", &desk);
    follow("docs/suites.md", &desk);
    follow("docs/code.md", &Desk::new());
    if cfg!(target_os = "linux") {
        follow("docs/randomness.md", &desk);
        follow("docs/classes.md", &desk);
        follow("docs/course.md", &Desk::new());
    }
}

/// As GitHub makes them.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let plain = headings.map(|line| line.chars().filter(is_kept).collect::<String>());
    plain.map(|words| words.trim().to_lowercase().replace(' ', "-")).collect()
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let read = |page: &std::path::Path| std::fs::read_to_string(page).unwrap();
    for folder in ["", "docs"] {
        let pages =
            std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
        for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        {
            for parts in link.captures_iter(&read(&page)) {
                let target =
                    if parts[1].is_empty() { page.clone() } else { page.with_file_name(&parts[1]) };
                let is_there = |anchor: regex::Match| {
                    anchors(&read(&target)).iter().any(|one| one == anchor.as_str())
                };
                assert!(
                    target.exists() && parts.get(2).is_none_or(is_there),
                    "{page:?}: {}",
                    &parts[0]
                );
            }
        }
    }
}
