//! Plays a finding's dialogue again, and believes the marks only if the program does the same.

use super::frames::OwnFiles;
use super::line_table::LineTable;
use super::loops;
use super::printers::printers;
use crate::base::error::Result;
use crate::console::{Launcher, Wait};
use crate::evidence::{Finding, Setup, StackFrame, Stop, Trace};
use crate::process::{Completeness, Doing, Ending, KitMarking, Limit, Limits, Site};
use crate::reply::{Fault, Screen};

/// A loop has shown itself by then.
const SECONDS_OF_A_HANG: f64 = 1.0;

pub struct Tracer<'a> {
    pub own: &'a OwnFiles<'a>,
    pub table: Option<LineTable>,
}

pub fn can_be_replayed(finding: &Finding) -> bool {
    let start = finding.dialogue.first().and_then(|first| first.setup.as_deref());
    finding.fault().is_some_and(|it| !matches!(it, Fault::Code(_)))
        && matches!(start, Some(Setup::Start(_)))
}

fn ending_of(finding: &Finding) -> Option<Ending> {
    match finding.fault()? {
        Fault::Stopped { ending, .. } => Some(*ending),
        _ => None,
    }
}

impl Tracer<'_> {
    /// How a finding's replay is to be run.
    pub fn needs(finding: &Finding, limits: Limits) -> (KitMarking, Limits) {
        let seconds = limits.seconds.min(3.0 * SECONDS_OF_A_HANG);
        match ending_of(finding) {
            Some(Ending::Exceeded(Limit::Wall(_))) => {
                (KitMarking::Samples, Limits { seconds, ..limits })
            }
            // The finding holds only the start of a flood, and the loop has shown itself by then too.
            Some(Ending::Exceeded(Limit::Output(_))) => {
                let longest = finding.dialogue.iter().map(|it| it.printed.len() as u64).max();
                let output_kb = limits.output_kb.min(2 * longest.unwrap_or(0) / 1024 + 8);
                (KitMarking::Samples, Limits { output_kb, ..limits })
            }
            Some(Ending::Exceeded(_)) => (KitMarking::Samples, limits),
            _ => (KitMarking::Lines, limits),
        }
    }

    pub fn trace(&self, finding: &Finding, launcher: &dyn Launcher) -> Result<Option<Trace>> {
        let (mut console, mut trace) = (launcher.console()?, Trace::default());
        // Since the two last agreed. A replay flushes at once, so it may be ahead for some turns.
        let (mut sites, mut replies, mut ours) = (Vec::new(), Vec::new(), String::new());
        console.clean()?;
        for (index, exchange) in finding.dialogue.iter().enumerate() {
            match exchange.setup.as_deref() {
                Some(Setup::Start(spec)) => console.start(spec)?,
                Some(Setup::Draws(draws)) => console.list_draws(draws)?,
                None => {}
            }
            let next = finding.dialogue.get(index + 1);
            let is_a_hang =
                next.is_none() && matches!(ending_of(finding), Some(Ending::Exceeded(_)));
            let assess = |screen: &Screen| match screen.text == exchange.printed && !is_a_hang {
                true => Completeness::Complete,
                false => Completeness::Lacking,
            };
            let cpu_seconds = is_a_hang.then_some(SECONDS_OF_A_HANG);
            let reply =
                console.send(&exchange.typed, &Wait { rule: "", cpu_seconds, assess: &assess })?;
            let latest = console.sites();
            trace.stop = next.map_or_else(|| self.stop(&latest, reply.ending), |_| None);
            sites.extend(latest.into_iter().filter(|site| !site.printed.is_empty()));
            replies.push(exchange.printed.as_str());
            ours += &reply.screen.text;
            let (theirs, setup) = (replies.concat(), next.map(|next| next.setup.as_deref()));
            let is_alike = match setup {
                None => ends_alike(finding, &ours, &theirs, reply.ending),
                Some(Some(Setup::Start(_))) => ours.starts_with(&theirs),
                Some(_) => ours.starts_with(&theirs) && reply.ending.is_none(),
            };
            if !is_alike {
                return Ok(None);
            }
            if ours == theirs || matches!(setup, None | Some(Some(Setup::Start(_)))) {
                let prints = sites
                    .iter()
                    .filter_map(|it| Some((self.frames(it).into_iter().next()?, &it.printed[..])));
                trace.printers.extend(printers(prints, &replies));
                (sites, replies, ours) = Default::default();
            }
        }
        Ok(Some(trace))
    }

    fn frames(&self, site: &Site) -> Vec<StackFrame> {
        self.own.frames(&site.calls, self.table.as_ref())
    }

    fn stop(&self, sites: &[Site], ending: Option<Ending>) -> Option<Stop> {
        let last =
            |doing: Doing| sites.iter().rfind(|it| it.doing == doing).map(|it| self.frames(it));
        match ending {
            None => last(Doing::Reading)?.into_iter().next().map(Stop::Reads),
            Some(Ending::Exceeded(limit)) => {
                let all = sites.iter().map(|site| self.frames(site)).filter(|it| !it.is_empty());
                let is_a_flood = matches!(limit, Limit::Output(_));
                loops::stop_of(&all.collect::<Vec<_>>(), self.own.texts, is_a_flood)
            }
            _ if let Some(calls) = last(Doing::Overflowing) => {
                let too_large = calls.first().cloned().map(Stop::OutgrewTheStack);
                loops::recurring(&calls).map(Stop::Recursed).or(too_large)
            }
            _ => last(Doing::Crashing).filter(|calls| !calls.is_empty()).map(Stop::Crashed),
        }
    }
}

/// Only a program that ends in good order has surely flushed all that it printed.
fn ends_alike(finding: &Finding, ours: &str, theirs: &str, again: Option<Ending>) -> bool {
    let Some(Fault::Stopped { ending, crash }) = finding.fault() else {
        return ours == theirs || (again.is_none() && ours.starts_with(theirs));
    };
    let one_goes_on = ours.starts_with(theirs) || theirs.starts_with(ours);
    match (ending, again) {
        (Ending::Exceeded(_), Some(Ending::Exceeded(_))) => ours
            .lines()
            .zip(theirs.lines())
            .take(3)
            .all(|(a, b)| a.starts_with(b) || b.starts_with(a)),
        (_, again) if again != Some(*ending) => false,
        _ => crash.line.as_ref().map_or(one_goes_on, |line| ours.contains(line)),
    }
}
