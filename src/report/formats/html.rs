//! One student's page. It holds no script, and nothing about anyone else.

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::assignment::model::Kind;
use crate::base::error::{Context, Result};
use crate::base::language::{Lang, tr};
use crate::fairness::Status;
use crate::report::causes::{self, Cause};
use crate::report::class::model::SourceLine;
use crate::report::detail;
use crate::report::model::{Report, RuleResult};

pub const STYLE: &str = include_str!("../pages/style.css");

/// What the instructor has added, and the line of source that it is about.
pub type Remark<'a> = (String, Option<&'a SourceLine>);

pub fn render(report: &Report, student: Option<&str>, standing: &[Remark]) -> Result<String> {
    let rules: Vec<Value> =
        detail::rows(report, true).iter().map(|rule| rule_data(rule, report.lang)).collect();
    let (hidden, causes): (Vec<_>, Vec<_>) =
        causes::causes(report).into_iter().partition(Cause::is_hidden);
    let first = &causes[..causes.len().min(causes::MOST_SHOWN)];
    let told = |cause: &Cause| json!({ "rule": rule_data(cause.rule, report.lang), "told": cause.told(report.lang) });
    let listed = |cause: &Cause| json!({ "title": cause.rule.title, "stake": cause.told(report.lang).stake });
    let remark = |(words, line): &Remark| {
        let line =
            line.map(|line| json!({ "place": place_of(line, report.lang), "text": line.text }));
        json!({ "words": words, "line": line })
    };
    let data = json!({
        "hidden": hidden.iter().map(listed).collect::<Vec<_>>(),
        "hidden_rules": report.lang.pick("Hidden rules, whose details are not shown", "비공개 규칙(자세한 내용은 공개되지 않습니다)"),

        "causes": first.iter().map(told).collect::<Vec<_>>(),
        "every_rule": report.lang.pick("Every rule", "모든 규칙"),
        "style": STYLE,
        "lang": report.lang,
        "title": report.title,
        "student": student,
        "entry": report.entry,
        "outcome": if !report.is_decided() { "unclear" } else if report.passed { "pass" } else { "fail" },
        "standing": standing.iter().map(remark).collect::<Vec<_>>(),
        "from_the_instructor": report.lang.pick("From your instructor", "강사 채점 내역"),
        "score": detail::score_line(report),
        "method": detail::method_line(report),
        "notes": report.notes,
        "rules": rules,
        "listing": crate::report::quote::listing(report),
    });
    fill(include_str!("../pages/student.html"), &data)
}

pub fn place_of(SourceLine { file, number, .. }: &SourceLine, lang: Lang) -> String {
    tr!(lang, "{file} line {number}", "{file} {number}번째 줄")
}

pub fn rule_data(rule: &RuleResult, lang: Lang) -> Value {
    json!({
        "id": rule.id,
        "title": rule.title,
        "look": look(rule),
        "status": detail::status_word(rule, lang),
        "points": detail::points(rule),
        "remark": detail::remark(rule, lang),
        "blocks": detail::blocks(rule, lang),
    })
}

/// The class that styles a result.
pub fn look(rule: &RuleResult) -> &'static str {
    if rule.before_the_mark.is_some() {
        "marked"
    } else if rule.status == Status::Fail && rule.kind == Kind::Advice {
        "advice"
    } else {
        rule.status.name()
    }
}

pub fn fill(template: &str, data: &Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("pieces", |text: &str| -> Vec<String> {
        // Every second piece stood between backticks.
        let is_paired = text.matches('`').count().is_multiple_of(2);
        if is_paired { text.split('`').map(String::from).collect() } else { vec![text.to_owned()] }
    });
    environment.add_filter("query", |text: &str| {
        text.replace('%', "%25").replace('&', "%26").replace('+', "%2B")
    });
    let template = [include_str!("../pages/details.html"), template].concat();
    Ok(environment.render_str(&template, Serde(data)).doing("write a page")? + "\n")
}
