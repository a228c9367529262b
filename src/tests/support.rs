//! Checks a scripted program, and reads the result.

use std::collections::BTreeSet;

use super::scripted::{Flow, Io, Scripted};
use crate::assignment::Assignment;
use crate::assignment::model::Kind;
pub use crate::assignment::tests::from_text;
use crate::base::language::Lang;
use crate::console::Launcher;
use crate::evidence::Evidence;
use crate::fairness::{self, Status};
use crate::grader::examiner::Examiner;
use crate::process::Waiting;
use crate::report::{self, Report, RuleResult, Subject};
use crate::run::settings::Settings;
use crate::submission::SourceText;

/// What every scripted program passes off as its source.
const SOURCE: &str = "PASSWORD = 'sesame'";

/// A one-turn assignment.
pub const GREETING: &str = r#"
    rule.greets = { title = "Greets", points = 2, hint = "Say hello." }
    message.greeting.shows = "Hello, {{ name }}"
    scenario = [{ rule = "greets", steps = [{ send = "world", expect = [{ greeting = { name = "world" } }], ends = true }] }]
"#;

pub const SETTINGS: Settings =
    Settings { seed: 1, thorough: false, brief: false, waiting: Waiting::Exact, workers: 1 };

/// `assignment` is TOML. No random walks are added to it.
pub fn check(
    assignment: &str,
    script: impl Fn(&mut Io) -> Flow + Send + Sync + 'static,
) -> Checked {
    let assignment = from_text(&format!("exploration.inputs = 0\n{assignment}"));
    check_with(&assignment.unwrap_or_else(|error| panic!("{error}")), &Scripted::new(script), false)
}

/// A program that reads one line, and prints what `answer` makes of it.
pub fn answers(answer: impl Fn(&str) -> String) -> impl Fn(&mut Io) -> Flow {
    move |io| {
        let line = io.ask("? ")?;
        io.say(answer(&line));
        Ok(())
    }
}

pub fn check_with(assignment: &Assignment, launcher: &dyn Launcher, verbose: bool) -> Checked {
    check_under(assignment, launcher, &SETTINGS, verbose)
}

pub fn check_under(
    assignment: &Assignment,
    launcher: &dyn Launcher,
    settings: &Settings,
    verbose: bool,
) -> Checked {
    let examiner = Examiner { assignment, settings, solution: None };
    let mut evidence =
        examiner.converse(&python(), launcher).unwrap_or_else(|error| panic!("{error}"));
    evidence.inapplicable.extend(crate::engines::calls::own_rules(assignment));
    judged(assignment, &evidence, settings, verbose)
}

pub fn judged(
    assignment: &Assignment,
    evidence: &Evidence,
    settings: &Settings,
    verbose: bool,
) -> Checked {
    let subject = Subject {
        tools: Default::default(),
        settings,
        lang: Lang::En,
        verbose,
        sandboxed: false,
        hash: String::new(),
        language: None,
        entry: Some("game.py".into()),
        rerun: Vec::new(),
        command: Vec::new(),
    };
    let verdicts = fairness::decide(assignment, evidence);
    Checked(report::compose(assignment, evidence, &verdicts, &subject))
}

pub struct Checked(pub Report);

impl Checked {
    pub fn rule(&self, id: &str) -> &RuleResult {
        self.0.rules.iter().find(|rule| rule.id == id).unwrap()
    }

    pub fn score(&self) -> f64 {
        self.0.score.0
    }

    pub fn text(&self) -> String {
        terminal(&self.0, true)
    }

    /// Advice is left out.
    pub fn with_status(&self, status: Status) -> BTreeSet<&str> {
        let rules = self.0.rules.iter().filter(|rule| rule.kind != Kind::Advice);
        rules.filter(|rule| rule.status == status).map(|rule| rule.id.as_str()).collect()
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        assert!(self.0.passed, "{}", self.text());
        self.fails_only(&[])
    }

    #[track_caller]
    pub fn fails_only(&self, rules: &[&str]) -> &Self {
        assert_eq!(
            self.with_status(Status::Fail),
            rules.iter().copied().collect(),
            "{}",
            self.text()
        );
        assert!(self.with_status(Status::Unclear).is_empty(), "{}", self.text());
        self
    }

    /// Nothing fails, and a person must look at this rule.
    #[track_caller]
    pub fn is_unclear(&self, rule: &str) -> &Self {
        assert!(self.with_status(Status::Fail).is_empty(), "{}", self.text());
        assert_eq!(self.rule(rule).status, Status::Unclear, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(&self, rule: &str, words: &str) -> &Self {
        let failures = serde_json::to_string(&self.rule(rule).failures).unwrap();
        assert!(failures.contains(words), "no `{words}` in {failures}");
        self
    }

    /// The lines that were typed in the rule's first failure.
    pub fn typed(&self, rule: &str) -> Vec<&str> {
        self.rule(rule).failures[0]
            .dialogue
            .iter()
            .filter_map(|turn| turn.typed.as_deref())
            .collect()
    }
}

pub fn python() -> SourceText {
    SourceText { language: "python".into(), text: SOURCE.into(), ..SourceText::default() }
}

pub fn terminal(report: &Report, in_full: bool) -> String {
    let view = report::View { in_full, progress: None };
    let text = report::render(report, report::Format::Terminal, &view, &|_| None).unwrap();
    anstream::adapter::strip_str(&text).to_string()
}
