//! `follows`: a failure is a broken function's doing if it goes away once the grader answers for
//! that function.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value as Json;

use super::call::{Call, variables_of};
use super::called::Called;
use super::driver::{Callee, Caller};
use super::judge::{FailedCall, judge, right_for};
use super::mended::Mended;
use super::values::to_json;
use crate::base::error::Result;
use crate::console::{Launcher, Terminals};
use crate::evidence::{CallFault, Evidence, Finding, Reason};
use crate::process::Waiting;

pub struct Mender<'a> {
    pub caller: &'a Caller<'a>,
    pub model: Option<&'a (dyn Callee + Sync)>,
    pub waiting: Waiting,
    /// Plays the tests and the moves in brief.
    pub play: &'a dyn Fn(&dyn Launcher) -> Result<Evidence>,
}

/// The names of some tables.
type Tables<'a> = BTreeSet<&'a str>;

impl<'a> Mender<'a> {
    pub fn excuse(&self, called: &mut Called<'a>, evidence: &mut Evidence) -> Result<()> {
        let assignment = self.caller.assignment;
        let suspects = self.suspects(called, &evidence.findings)?;
        // Each rule is played with its own suspects mended, and no other function.
        let mut of_rule: BTreeMap<String, Tables> = BTreeMap::new();
        for (finding, suspects) in evidence.findings.iter().zip(&suspects) {
            of_rule.entry(finding.rule.clone()).or_default().extend(suspects);
        }
        let mut played: BTreeMap<&Tables, (Evidence, BTreeSet<String>)> = BTreeMap::new();
        for (finding, suspects) in
            evidence.findings.iter_mut().zip(&suspects).filter(|it| !it.1.is_empty())
        {
            let (rule, broken) = (&finding.rule, &of_rule[&finding.rule]);
            let used = match &finding.reason {
                Reason::Call { .. } => {
                    let own =
                        called.tables.iter().filter(|it| assignment.functions[*it.0].rule == *rule);
                    let failures: Vec<&FailedCall> = own.flat_map(|it| &it.1.failures).collect();
                    // Where one mended function is enough, the mistake is that one's.
                    let alone = suspects
                        .iter()
                        .map(|table| Tables::from([*table]))
                        .filter(|it| it != broken);
                    let mut cure = None;
                    for mended in alone.chain([broken.clone()]) {
                        let (is_cured, used) =
                            self.with(&mended, true, |it| self.cures(it, &failures))?;
                        if is_cured {
                            cure = Some(used);
                            break;
                        }
                    }
                    cure
                }
                reason => {
                    if !played.contains_key(broken) {
                        played.insert(broken, self.with(broken, false, |it| (self.play)(it))?);
                    }
                    let (mended, used) = &played[broken];
                    // Samples are not drawn again. A function that always gives the same explains them.
                    let is_constant = |table: &&str| {
                        let failures = &called.tables[table].failures;
                        failures.iter().all(|failure| failure.result == failures[0].result)
                    };
                    let is_cured = match reason {
                        Reason::Draws { .. } => suspects.iter().any(is_constant),
                        _ => {
                            mended.exercised.contains(rule)
                                && mended.findings.iter().all(|it| it.rule != *rule)
                        }
                    };
                    Some(used.clone()).filter(|_| is_cured)
                }
            };
            let functions = suspects.iter().map(|table| &assignment.functions[*table]);
            let mut leaders =
                functions.filter(|it| used.iter().any(|used| used.contains(it.name())));
            finding.excused_by = leaders.next().map(|function| function.rule.clone());
        }
        Ok(())
    }

    /// For each finding, the broken functions that its rule follows, in that order. One with an
    /// `on-input` must fail on the finding's own input.
    fn suspects(&self, called: &mut Called<'a>, findings: &[Finding]) -> Result<Vec<Vec<&'a str>>> {
        let assignment = self.caller.assignment;
        let leaders_of = |finding: &Finding| -> Vec<(&'a str, Option<Call<'a>>)> {
            let follows = assignment.rules.get(&finding.rule).map_or(&[][..], |rule| &rule.follows);
            let tables = follows
                .iter()
                .flat_map(|rule| assignment.functions.iter().filter(move |it| it.1.rule == *rule));
            let suspect =
                |(table, function): (&'a String, &'a crate::assignment::model::Function)| {
                    let failures = &called.tables.get(table.as_str())?.failures;
                    failures.iter().find(|failure| !failure.stands_alone())?;
                    // A hang is not worth repeating.
                    let hangs = failures.iter().any(|it| matches!(it.fault, CallFault::Stopped(_)));
                    let is_in_play = !matches!(finding.reason, Reason::Call { .. });
                    let on_input = function
                        .on_input
                        .as_ref()
                        .filter(|_| is_in_play && !hangs && !function.asks_the_model);
                    let Some(on_input) = on_input else { return Some((table.as_str(), None)) };
                    let arguments = on_input.items(&finding.origin.variables).ok()?;
                    let call =
                        Call::of(table, function, arguments.map(|value| to_json(&value)).collect());
                    let is_specified = function
                        .given
                        .iter()
                        .all(|it| it.holds(&variables_of(function, &call)).unwrap_or(false));
                    is_specified
                        .then(|| (table.as_str(), Some(call).filter(|it| !it.arguments.is_empty())))
                };
            tables.filter_map(suspect).collect()
        };
        let all: Vec<_> = findings.iter().map(leaders_of).collect();
        let key = |call: &Call<'a>| (call.table, Json::from(call.arguments.clone()).to_string());
        let mut calls = all.iter().flatten().filter_map(|(_, call)| call.clone());
        let mut failing = HashSet::new();
        self.caller.call(&mut calls, &mut called.import, &mut |call, record| {
            let failure = judge(assignment, call, &right_for(assignment, call)?, record)?;
            failing.extend(failure.filter(|it| !it.is_only_the_type()).map(|_| key(call)));
            Ok(())
        })?;
        let fails =
            |(_, call): &(&str, Option<Call<'a>>)| call.iter().all(|it| failing.contains(&key(it)));
        Ok(all
            .into_iter()
            .map(|each| each.into_iter().filter(fails).map(|it| it.0).collect())
            .collect())
    }

    /// Also returns which of the mended functions were called.
    fn with<T>(
        &self,
        broken: &Tables,
        takes_calls: bool,
        act: impl FnOnce(&Mended) -> Result<T>,
    ) -> Result<(T, BTreeSet<String>)> {
        let Caller { assignment, runnable, driver, .. } = *self.caller;
        let names: Vec<&str> =
            broken.iter().map(|table| assignment.functions[*table].name()).collect();
        let commands = driver.mending(assignment, runnable, &names, takes_calls);
        let terminals = Terminals::new(runnable, assignment.limits, self.waiting, commands);
        let mended = Mended::new(assignment, &terminals, self.model);
        Ok((act(&mended)?, mended.into_called()))
    }

    fn cures(&self, mended: &Mended, failures: &[&FailedCall<'a>]) -> Result<bool> {
        let assignment = self.caller.assignment;
        let mut calls = mended.calls(&self.caller.series)?;
        for FailedCall { call, .. } in failures.iter().copied() {
            let Some(record) = calls(call)? else { return Ok(false) };
            if judge(assignment, call, &right_for(assignment, call)?, record)?.is_some() {
                return Ok(false);
            }
        }
        Ok(!failures.iter().any(|failure| failure.stands_alone()))
    }
}
