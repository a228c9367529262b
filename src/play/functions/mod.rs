//! Function rules: the student's functions are called in their own process and judged here.

mod driver;
mod follow;

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::Serde;
use serde_json::Value as Json;

pub use driver::Driver;
use driver::{Call, Import, Record};

use super::{CallFault, Evidence, Finding, Note, Reason, Stage};
use crate::assignment::model::Function;
use crate::assignment::{Assignment, Expr, Variables};
use crate::error::Result;
use crate::language::Text;

/// More than any one mistake needs, and few enough to try again on the rules that lead.
const MOST_FAILURES_KEPT: usize = 2000;

#[derive(Default)]
pub struct Called<'a> {
    tallies: IndexMap<&'a str, Tally<'a>>,
    import: Import,
}

#[derive(Default)]
struct Tally<'a> {
    made: usize,
    failed: usize,
    prints: bool,
    failures: Vec<Failure<'a>>,
}

struct Failure<'a> {
    call: Call<'a>,
    wanted: Text,
    fault: CallFault,
    /// What it returned, as text.
    result: Option<String>,
}

impl Failure<'_> {
    /// A right value of the wrong type plays rightly, so it explains no other failure.
    fn is_only_the_type(&self) -> bool {
        matches!(self.fault, CallFault::Returned { wrong_type: true, .. })
    }
}

pub fn call_all<'a>(stage: &Stage<'a>) -> Result<Called<'a>> {
    let (assignment, mut called) = (stage.assignment, Called::default());
    let Some(driver) = stage.driver else { return Ok(called) };
    let mut each = Vec::new();
    for (name, function) in &assignment.functions {
        let is_needed = |only: &String| {
            *only == function.rule
                || assignment
                    .rules
                    .get(only)
                    .is_some_and(|rule| rule.follows.contains(&function.rule))
        };
        if stage.settings.only_rule.as_ref().is_none_or(is_needed) {
            each.push(calls_of(assignment, name, function, stage.settings.thorough)?);
        }
    }
    let Called { tallies, import } = &mut called;
    driver.call(stage, &mut each.into_iter().flatten(), import, &mut |call, record| {
        let tally = tallies.entry(call.function).or_default();
        tally.made += 1;
        tally.prints |= matches!(&record, Record::Returned { printed, .. } if !printed.is_empty());
        if let Some(failure) = judge(assignment, call, record)? {
            tally.failed += 1;
            tally.failures.extend((tally.failed <= MOST_FAILURES_KEPT).then_some(failure));
        }
        Ok(())
    })?;
    Ok(called)
}

fn calls_of<'a>(
    assignment: &Assignment,
    name: &'a str,
    function: &'a Function,
    thorough: bool,
) -> Result<impl Iterator<Item = Call<'a>> + use<'a>> {
    let mut generated = Vec::new();
    for expression in
        [function.more_calls.as_ref(), function.thorough_calls.as_ref().filter(|_| thorough)]
            .into_iter()
            .flatten()
    {
        generated.push(
            expression.items(&Variables::default()).map_err(|error| assignment.blame(error))?,
        );
    }
    let given = function
        .calls
        .iter()
        .cloned()
        .chain(generated.into_iter().flatten().map(|value| to_json(&value)));
    let arguments = given.map(|arguments| match arguments {
        Json::Array(several) if function.parameters.len() != 1 => several,
        one => vec![one],
    });
    let plain = arguments
        .chain(std::iter::repeat_n(Vec::new(), function.times))
        .map(move |arguments| Call { function: name, arguments, feed: None });
    let fed = function.feeds.iter().map(move |feed| Call {
        function: name,
        arguments: Vec::new(),
        feed: function.replace.as_deref().map(|replace| (replace, &feed[..])),
    });
    // Known values come first, so that a report shows a call that can be repeated.
    Ok(fed.chain(plain))
}

fn to_json(value: &Value) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}

fn variables_of(function: &Function, call: &Call) -> Variables {
    let feed =
        Variables::default().with("feed", Serde(call.feed.map_or(&[][..], |(_, feed)| feed)));
    function
        .parameters
        .iter()
        .zip(&call.arguments)
        .fold(feed, |all, (name, value)| all.with(name, Serde(value)))
}

fn judge<'a>(
    assignment: &Assignment,
    call: &Call<'a>,
    record: Record,
) -> Result<Option<Failure<'a>>> {
    let function = &assignment.functions[call.function];
    let variables = variables_of(function, call);
    let value_of = |expression: &Expr, variables: &Variables| {
        expression.value(variables).map_err(|error| assignment.blame(error))
    };
    let right = function
        .returns
        .as_ref()
        .map(|returns| value_of(returns, &variables).map(|value| to_json(&value)))
        .transpose()?;
    // A condition that cannot even be worked out for what was returned does not hold.
    let is_right = |value: &Json| match &function.accepts {
        Some(accepts) => {
            accepts.holds(&variables.clone().with("returned", Serde(value))).unwrap_or(false)
        }
        None => right.as_ref().is_some_and(|right| is_same(right, value)),
    };
    let mut result = None;
    let fault = match record {
        Record::Returned { value, shown, type_name, asked, printed } => {
            if is_right(&value)
                && function.type_name.as_ref().is_none_or(|wanted| *wanted == type_name)
            {
                return Ok(None);
            }
            let loose = loosened(&value);
            let wrong_type =
                is_right(&loose) || right.as_ref().is_some_and(|right| loosened(right) == loose);
            result = Some(loose.to_string());
            match call.feed {
                Some((replaced, _)) if asked == 0 && !value.is_null() => {
                    CallFault::NeverAsked { replaced: replaced.to_owned(), shown }
                }
                _ => CallFault::Returned { shown, type_name, wrong_type, printed },
            }
        }
        Record::Raised { error, line } => CallFault::Raised { error, line },
        Record::AskedForInput => CallFault::AskedForInput,
        Record::Exited => CallFault::Exited,
        Record::Stopped(ending) => CallFault::Stopped(ending),
        _ => CallFault::Missing,
    };
    let wanted = match (&function.wanted, &right) {
        (Some(wanted), _) => assignment.say(wanted, &variables)?,
        (None, right) => right.as_ref().map(as_python).unwrap_or_default().into(),
    };
    Ok(Some(Failure { call: call.clone(), wanted, fault, result }))
}

fn is_same(right: &Json, value: &Json) -> bool {
    match (right.as_f64().filter(|_| right.is_f64()), value.as_f64()) {
        (Some(right), Some(value)) => (right - value).abs() <= 1e-9 * right.abs().max(1.0),
        _ => right == value,
    }
}

/// The same value with tuples as lists, and with digits and truth values as numbers.
fn loosened(value: &Json) -> Json {
    match value {
        Json::Array(items) => items.iter().map(loosened).collect(),
        Json::Object(wrapper) => wrapper.get("tuple").map_or_else(|| value.clone(), loosened),
        Json::String(text) => text.parse::<i64>().map_or_else(|_| value.clone(), Json::from),
        Json::Bool(truth) => i64::from(*truth).into(),
        _ => value.clone(),
    }
}

fn as_python(value: &Json) -> String {
    match value {
        Json::Null => "None".into(),
        Json::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Json::Array(items) => format!("[{}]", as_arguments(items)),
        other => other.to_string(),
    }
}

fn as_arguments(values: &[Json]) -> String {
    values.iter().map(as_python).collect::<Vec<_>>().join(", ")
}

impl<'a> Called<'a> {
    pub fn add_to(mut self, stage: &Stage<'a>, evidence: &mut Evidence) -> Result<()> {
        let assignment = stage.assignment;
        if stage.driver.is_none() {
            let also_played = |rule: &String| {
                assignment
                    .moves
                    .values()
                    .any(|step| assignment.rules_of(step).contains(&rule.as_str()))
            };
            evidence.inapplicable.extend(
                assignment
                    .functions
                    .values()
                    .map(|function| function.rule.clone())
                    .filter(|rule| !also_played(rule)),
            );
        }
        evidence.notes.extend(self.import.ran_lines.first().map(|line| Note::RunsOnImport(*line)));
        let mut inputs = Vec::new();
        for (name, tally) in &self.tallies {
            let rule = &assignment.functions[*name].rule;
            evidence.exercised.insert(rule.clone());
            if tally.prints && tally.failed == 0 {
                evidence.notes.push(Note::FunctionPrints((*name).to_owned()));
            }
            // A wrong value says more than a wrong type.
            let Some(shown) =
                tally.failures.iter().min_by_key(|failure| failure.is_only_the_type())
            else {
                continue;
            };
            let feed = shown
                .call
                .feed
                .map(|(replace, feed)| format!("  # {replace}() → {}, …", as_arguments(feed)));
            let call = format!(
                "{name}({}){}",
                as_arguments(&shown.call.arguments),
                feed.unwrap_or_default()
            );
            let (function, wanted, fault) =
                ((*name).to_owned(), shown.wanted.clone(), shown.fault.clone());
            evidence.findings.push(Finding::new(
                rule,
                Reason::Call {
                    function,
                    call,
                    wanted,
                    fault,
                    failed: tally.failed,
                    made: tally.made,
                },
            ));
            inputs.push((evidence.findings.len() - 1, *name));
        }
        follow::excuse(stage, &mut self, evidence, &inputs)
    }
}
