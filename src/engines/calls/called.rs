//! Makes every call, and turns how each function fared into evidence.

use indexmap::IndexMap;

use super::call::{Call, Right, calls_of};
use super::driver::{Callee, Loading, Record};
use super::judge::{FailedCall, judge, right_for};
use super::values::{as_arguments, as_python};
use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::evidence::{
    CallFault, Evidence, Finding, Note, Reason, Trial, TrialPlace, Trials, Unclear,
};
use crate::run::settings::Settings;

/// More than any one mistake needs, and few enough to try again with other functions mended.
const MOST_FAILURES_KEPT: usize = 2000;
/// Most functions answer in a few ways, which their first calls show.
const CALLS_KEPT_AS_TRIALS: usize = 50;

#[derive(Default)]
pub struct Called<'a> {
    /// By the name of each table.
    pub tables: IndexMap<&'a str, Calls<'a>>,
    pub import: Loading,
    trials: Trials,
}

#[derive(Default)]
pub struct Calls<'a> {
    made: usize,
    failed: usize,
    prints_unasked: bool,
    pub failures: Vec<FailedCall<'a>>,
}

/// For each table that asks the model, what it did in each call.
pub type ModelResults = IndexMap<String, Vec<Right>>;

pub fn call_all<'a>(
    assignment: &'a Assignment,
    callee: &dyn Callee,
    settings: &Settings,
    results: &ModelResults,
) -> Result<Called<'a>> {
    let (mut called, mut each) = (Called::default(), Vec::new());
    for (table, function) in &assignment.functions {
        let right = results.get(table);
        let answered = move |call: Call<'a>| {
            let right = right.and_then(|right| right.get(call.number).cloned());
            let keeps_its_output =
                call.keeps_its_output || right.iter().any(|it| it.prints.is_some());
            Call { right, keeps_its_output, ..call }
        };
        each.push(calls_of(assignment, table, function, settings.thorough)?.map(answered));
    }
    let Called { tables, import, trials } = &mut called;
    callee.call(&mut each.into_iter().flatten(), import, &mut |call, record| {
        let (calls, right) = (tables.entry(call.table).or_default(), right_for(assignment, call)?);
        calls.made += 1;
        calls.prints_unasked |= right.prints.is_none()
            && matches!(&record, Record::Returned { printed, .. } if !printed.is_empty());
        let got = (calls.made <= CALLS_KEPT_AS_TRIALS).then(|| gist(&record));
        let failure = judge(assignment, call, &right, record)?;
        if let Some(got) = got {
            let rule = &assignment.functions[call.table].rule;
            let (given, missed) =
                (as_arguments(&call.arguments), failure.as_ref().map(|_| rule.clone()));
            let wanted = if right.raises { "raises".to_owned() } else { got.clone() };
            let trial =
                Trial { given, wanted, refuses: right.raises, got, missed, ..Trial::default() };
            trials.add(TrialPlace::Function(call.function.to_owned()), rule, trial);
        }
        calls.failed += usize::from(failure.is_some());
        calls.failures.extend(failure.filter(|_| calls.failed <= MOST_FAILURES_KEPT));
        Ok(())
    })?;
    Ok(called)
}

fn gist(record: &Record) -> String {
    match record {
        Record::Returned { value, printed, left, .. } => {
            format!(
                "{}\n{printed}{}",
                as_python(value),
                as_arguments(left.as_deref().unwrap_or_default())
            )
        }
        Record::Raised { kinds, .. } => kinds.join(" "),
        _ => String::new(),
    }
}

impl Called<'_> {
    /// Each finding's `function` is the name of its table.
    pub fn evidence(&self, assignment: &Assignment) -> Evidence {
        let mut evidence = Evidence { trials: self.trials.clone(), ..Evidence::default() };
        evidence.notes.extend(self.import.ran_lines.first().map(|line| Note::RunsOnImport(*line)));
        // Where the program is run as a whole too, that shows the same fault once.
        if let Some(fault) = self.import.fault.clone().filter(|_| assignment.has_only_functions()) {
            let (function, call, wanted) = Default::default();
            let reason = Reason::Call {
                function,
                call,
                wanted,
                fault,
                defined_at: None,
                is_all_one_fault: false,
                failed: 1,
                made: 1,
            };
            evidence
                .findings
                .push(Finding { blocks: true, ..Finding::new(assignment.start_rule(), reason) });
        }
        for (table, calls) in &self.tables {
            let function = &assignment.functions[*table];
            evidence.exercised.insert(function.rule.clone());
            if calls.prints_unasked && calls.failed == 0 {
                evidence.note(Note::FunctionPrints(function.name().to_owned()));
            }
            evidence.findings.extend(self.finding(assignment, table, calls));
        }
        evidence
    }

    /// Among the functions that the assignment does not ask for.
    fn near_miss(&self, assignment: &Assignment, wanted: &str) -> Option<(String, u32)> {
        let is_free = |name: &&str| assignment.functions.values().all(|it| it.name() != *name);
        let free: std::collections::BTreeSet<&str> =
            self.import.lines.keys().map(String::as_str).filter(is_free).collect();
        let name = crate::base::near_miss::among(free.into_iter(), wanted)?;
        Some((name.to_owned(), self.import.lines[name]))
    }

    fn finding(&self, assignment: &Assignment, table: &str, calls: &Calls) -> Option<Finding> {
        let function = &assignment.functions[table];
        // A wrong value says more than a wrong type.
        let shown =
            calls.failures.iter().min_by_key(|it| (it.is_in_doubt(), it.is_only_the_type()))?;
        let (name, feed) = (function.name(), shown.call.feed);
        let fed =
            feed.map(|(replace, feed)| format!("  # {replace}() → {}, …", as_arguments(feed)));
        // The submission's own helper is in place in the calls that are not fed.
        let fails_only_when_fed =
            function.times > 0 && calls.failures.iter().all(|it| it.call.feed.is_some());
        let fault = match (&shown.fault, feed) {
            (CallFault::Returned { shown, wrong_type: false, .. }, Some((replaced, feed)))
                if fails_only_when_fed && feed.iter().any(|value| as_python(value) == *shown) =>
            {
                CallFault::LeansOn { replaced: replaced.to_owned(), shown: shown.clone() }
            }
            (CallFault::Missing(_), _) => CallFault::Missing(self.near_miss(assignment, name)),
            (fault, _) => fault.clone(),
        };
        let line_of = |failure: &FailedCall| match failure.fault {
            CallFault::Raised { line, .. } => line,
            _ => None,
        };
        let reason = Reason::Call {
            function: name.to_owned(),
            call: format!(
                "{name}({}){}",
                as_arguments(&shown.call.arguments),
                fed.unwrap_or_default()
            ),
            wanted: shown.wanted.clone(),
            fault,
            defined_at: self.import.lines.get(name).copied(),
            is_all_one_fault: calls.failures.iter().all(|it| line_of(it) == line_of(shown)),
            failed: calls.failed,
            made: calls.made,
        };
        let unclear = shown.is_in_doubt().then(Unclear::default);
        Some(Finding { unclear, ..Finding::new(&function.rule, reason) })
    }
}

pub fn results_of_the_model(
    assignment: &Assignment,
    model: &dyn Callee,
    thorough: bool,
) -> Result<ModelResults> {
    let (mut results, mut import) = (ModelResults::new(), Loading::default());
    let asking = assignment.functions.iter().filter(|(_, function)| function.asks_the_model);
    let calls: Vec<_> = asking
        .map(|(table, function)| calls_of(assignment, table, function, thorough))
        .collect::<Result<_>>()?;
    let mut calls = calls.into_iter().flatten().map(|call| Call { keeps_its_output: true, ..call });
    model.call(&mut calls, &mut import, &mut |call, record| {
        let shown = format!("{}({})", call.function, as_arguments(&call.arguments));
        let raises = assignment.functions[call.table].raises.as_ref();
        let right = match record {
            Record::Returned { value, printed, left, .. } => {
                let prints = Some(printed).filter(|text| !text.trim().is_empty());
                let is_all_effect = value.is_null() && (prints.is_some() || left.is_some());
                Right {
                    may_leave_them_as_they_are: !value.is_null() || prints.is_some(),
                    returns: Some(value).filter(|_| !is_all_effect),
                    prints,
                    leaves: left.map(Into::into),
                    raises: false,
                }
            }
            Record::Raised { kinds, .. } if raises.is_some_and(|name| kinds.contains(name)) => {
                Right { raises: true, ..Right::default() }
            }
            Record::Missing => {
                return Err(Error::faulty_model(&format!("has no function {}", call.function)));
            }
            Record::Raised { error, .. } => {
                return Err(Error::faulty_model(&format!(
                    "crashes in {shown} with {error}, and no `raises` names that"
                )));
            }
            _ => return Err(Error::faulty_model(&format!("does not return from {shown}"))),
        };
        results.entry(call.table.to_owned()).or_default().push(right);
        Ok(())
    })?;
    // A function that only prints, or only changes its arguments, must also know when not to.
    for rights in results.values_mut().filter(|all| all.iter().any(|it| it.prints.is_some())) {
        rights.iter_mut().for_each(|right| _ = right.prints.get_or_insert_default());
    }
    if import.failed { Err(Error::faulty_model("cannot be imported")) } else { Ok(results) }
}
