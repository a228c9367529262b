//! Plays a finding's dialogue again, and believes the marks only if the program does the same.

use super::frames::OwnFiles;
use super::line_table::LineTable;
use super::loops;
use crate::base::error::Result;
use crate::console::{Launcher, Reply, Wait};
use crate::evidence::{Exchange, Finding, Frame, Printers, Setup, Stop, Trace};
use crate::process::{Completeness, Doing, Ending, Limit, Limits, Marking, Site};
use crate::reply::{Fault, Screen};

/// A loop has shown itself by then.
const SECONDS_OF_A_HANG: f64 = 1.0;
const MOST_LINES_OF_A_REPLY: usize = 400;

pub struct Tracer<'a> {
    pub own: &'a OwnFiles<'a>,
    pub table: Option<LineTable>,
}

pub fn can_be_replayed(finding: &Finding) -> bool {
    let start = finding.dialogue.first().and_then(|first| first.setup.as_deref());
    finding.fault().is_some() && matches!(start, Some(Setup::Start(_)))
}

fn ending_of(finding: &Finding) -> Option<Ending> {
    match finding.fault()? {
        Fault::Stopped { ending, .. } => Some(*ending),
        _ => None,
    }
}

impl Tracer<'_> {
    /// How a finding's replay is to be run.
    pub fn needs(finding: &Finding, limits: Limits) -> (Marking, Limits) {
        let seconds = limits.seconds.min(3.0 * SECONDS_OF_A_HANG);
        match ending_of(finding) {
            Some(Ending::Exceeded(Limit::Wall(_))) => {
                (Marking::Samples, Limits { seconds, ..limits })
            }
            Some(Ending::Exceeded(_)) => (Marking::Samples, limits),
            _ => (Marking::Lines, limits),
        }
    }

    pub fn trace(&self, finding: &Finding, launcher: &dyn Launcher) -> Result<Option<Trace>> {
        let (mut console, mut trace) = (launcher.console()?, Trace::default());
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
            let is_alike = match next {
                None => ends_alike(finding, exchange, &reply),
                Some(next) => {
                    let restarts = matches!(next.setup.as_deref(), Some(Setup::Start(_)));
                    reply.screen.text == exchange.printed && (reply.ending.is_none() || restarts)
                }
            };
            if !is_alike {
                return Ok(None);
            }
            let sites = console.sites();
            trace.printers.push(self.printers(&sites, &exchange.printed));
            trace.stop = next.map_or_else(|| self.stop(&sites, reply.ending), |_| None);
        }
        Ok(Some(trace))
    }

    fn frames(&self, site: &Site) -> Vec<Frame> {
        self.own.frames(&site.calls, self.table.as_ref())
    }

    /// A line editor's echo is in the sites and not in `printed`, so lines are paired by their text.
    fn printers(&self, sites: &[Site], printed: &str) -> Vec<Printers> {
        let mut lines: Vec<(Vec<u8>, Printers)> = vec![Default::default()];
        for site in sites.iter().filter(|site| !site.printed.is_empty()) {
            let frame = self.frames(site).into_iter().next();
            for part in site.printed.split_inclusive(|byte| *byte == b'\n') {
                let Some((bytes, printers)) = lines.last_mut() else { break };
                if let Some(frame) = &frame
                    && printers.last().is_none_or(|(_, last)| last != frame)
                {
                    printers.push((Screen::of(bytes).text.chars().count(), frame.clone()));
                }
                bytes.extend(part);
                lines.extend(part.ends_with(b"\n").then(Default::default));
            }
            if lines.len() > MOST_LINES_OF_A_REPLY {
                break;
            }
        }
        let lines: Vec<_> = lines.into_iter().map(|(it, by)| (Screen::of(&it).text, by)).collect();
        let mut rest = &lines[..];
        let printers_of = |line: &str| {
            let is_it = |(text, _): &(String, _)| text.lines().any(|it| it == line);
            let at = rest.iter().position(is_it).filter(|_| !line.is_empty())?;
            let found = rest[at].1.clone();
            rest = &rest[at + 1..];
            Some(found)
        };
        printed
            .lines()
            .take(MOST_LINES_OF_A_REPLY)
            .map(printers_of)
            .map(Option::unwrap_or_default)
            .collect()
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

/// A program that is stopped loses what it had not yet flushed, which a replay flushes at once.
fn ends_alike(finding: &Finding, last: &Exchange, reply: &Reply) -> bool {
    let (ours, theirs) = (&reply.screen.text, &last.printed);
    let Some(Fault::Stopped { ending, crash }) = finding.fault() else { return ours == theirs };
    let one_goes_on = ours.starts_with(theirs) || theirs.starts_with(ours);
    match (ending, reply.ending) {
        (Ending::Exceeded(_), Some(Ending::Exceeded(_))) => ours
            .lines()
            .zip(theirs.lines())
            .take(3)
            .all(|(a, b)| a.starts_with(b) || b.starts_with(a)),
        (_, again) if again != Some(*ending) => false,
        _ => crash.line.as_ref().map_or(one_goes_on, |line| ours.contains(line)),
    }
}
