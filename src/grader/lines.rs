//! Gives the findings that a report will show the student's own lines.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::examiner::Examiner;
use crate::assignment::model::Kind;
use crate::base::disk::names::text_of;
use crate::base::error::Result;
use crate::base::parallel;
use crate::console::Terminals;
use crate::evidence::{Evidence, Finding};
use crate::submission::{Prepared, Runnable};
use crate::trace::{self, LineTable, OwnFiles, Tracer};
use crate::{fairness, report};

/// `with_symbols` builds the program again for its line table, if it is a compiled one.
pub fn find<'a>(
    examiner: Examiner,
    (runnable, terminals): (&Runnable, &(dyn Fn() -> Terminals<'a> + Sync)),
    with_symbols: &dyn Fn() -> Result<Option<Prepared>>,
    evidence: &mut Evidence,
    is_verbose: bool,
) -> Result<()> {
    let assignment = examiner.assignment;
    let own = runnable.own_files.iter();
    evidence.sources = own.map(|it| (it.name.clone(), text_of(it))).collect();
    let shown = to_replay(examiner, evidence, is_verbose);
    if shown.is_empty() || !runnable.pinning().dice {
        return Ok(());
    }
    let names = runnable.files.iter().map(|file| file.name.as_str());
    let others = names.filter(|name| !evidence.sources.contains_key(*name)).collect();
    let own = &OwnFiles { texts: &evidence.sources, others };
    let built = with_symbols()?.and_then(Prepared::ok);
    let program = built.as_ref().and_then(|built| built.command.first()).map(Path::new);
    let replay = |index: &usize| {
        let finding = &evidence.findings[*index];
        let (marking, limits) = Tracer::needs(finding, assignment.limits);
        let terminals = terminals().marking(marking, limits);
        if !evidence.is_signalled {
            terminals.patience.doubt_the_kit();
        }
        Tracer { own, table: program.and_then(LineTable::of) }.trace(finding, &terminals)
    };
    // A program that is stuck at its start gives every rule the same run.
    let first_alike = |index: &usize| {
        let run = |at: &usize| (&evidence.findings[*at].dialogue, evidence.findings[*at].fault());
        *shown.iter().find(|other| run(other) == run(index)).unwrap_or(index)
    };
    let firsts: Vec<usize> = shown.iter().map(first_alike).collect();
    let distinct = Vec::from_iter(BTreeSet::from_iter(firsts.iter().copied()));
    let traces = parallel::map(&distinct, examiner.settings.workers, replay, |_| {})?;
    let traces: HashMap<usize, _> = distinct.into_iter().zip(traces).collect();
    for (index, first) in shown.into_iter().zip(firsts) {
        evidence.findings[index].trace = traces[&first].clone();
    }
    Ok(())
}

/// Their places among the findings. Advice is left out, so that a right program pays nothing.
fn to_replay(examiner: Examiner, evidence: &Evidence, is_verbose: bool) -> Vec<usize> {
    let verdicts = fairness::decide(examiner.assignment, evidence);
    let open = verdicts.iter().filter(|verdict| !verdict.rule.hidden);
    let costly = open.filter(|verdict| is_verbose || verdict.rule.kind != Kind::Advice);
    let shown = costly.flat_map(|verdict| report::mistakes_shown(verdict, is_verbose));
    let place = |group: Vec<&Finding>| {
        let is_it = |one: &Finding| {
            one.rule == group[0].rule
                && one.unclear.is_some() == group[0].unclear.is_some()
                && one.fault() == group[0].fault()
        };
        evidence.findings.iter().position(is_it)
    };
    shown.filter_map(place).filter(|at| trace::can_be_replayed(&evidence.findings[*at])).collect()
}
