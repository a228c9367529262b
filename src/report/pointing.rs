//! Pure: which line of a dialogue is the wrong one, and which line of the source stands behind it.

use super::model::At;
use super::text::likeness;
use crate::base::language::Lang;
use crate::evidence::{Finding, StackFrame, Stop};
use crate::reply::{Fault, as_seen};

const MOST_LINES_SEARCHED: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub struct WrongLine {
    pub exchange: usize,
    pub line: usize,
    /// How many of its bytes are as wanted.
    column: usize,
}

pub fn wrong_line(finding: &Finding) -> Option<WrongLine> {
    let (text, wanted, earlier) = match finding.fault()? {
        Fault::Differs(it) if it.file.is_none() => {
            let got = it.got.get(it.at.1)?;
            let earlier = it.got[..it.at.1].iter().filter(|other| *other == got).count();
            (got.as_str(), it.wanted.get(it.at.0).map_or("", String::as_str), earlier)
        }
        Fault::WrongValues { line, wanted, .. } => (&**line, bare(wanted.get(Lang::En)), 0),
        Fault::Repeated { line, .. } => (&**line, "", 1),
        Fault::Forbidden { line, .. }
        | Fault::Unexpected { line, .. }
        | Fault::OutOfOrder { line, .. } => (&**line, "", 0),
        Fault::Missing { taken: Some((line, _)), .. } => (&**line, "", 0),
        Fault::Missing { message, .. } => {
            (bare(message.get(Lang::En)), bare(message.get(Lang::En)), 0)
        }
        Fault::Wording { wanted } => (&**wanted, &**wanted, 0),
        _ => return None,
    };
    let nearness = |line: &str| match as_seen(line).trim() {
        line if line == text.trim() => 2.0,
        line if line.contains(text.trim()) && text != wanted => 1.0,
        line => likeness(line, text),
    };
    // Lines that were typed all at once are judged together, so it may be in an earlier reply.
    let is_of_a_test = matches!(finding.fault(), Some(Fault::Differs(_)));
    let replies = finding.dialogue.iter().enumerate().rev();
    let replies = replies.take_while(|(at, _)| {
        finding.dialogue.get(at + 1).is_none_or(|next| is_of_a_test || next.is_an_answer)
    });
    let lines = replies.flat_map(|(exchange, it)| {
        let lines = it.printed.lines().take(MOST_LINES_SEARCHED).enumerate();
        lines.map(move |(line, text)| (nearness(text), exchange, line, text))
    });
    let near: Vec<_> = lines.filter(|(nearness, ..)| *nearness > 0.5).collect();
    let best = near.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let equals = near.iter().filter(|it| (it.0, it.1) == (best.0, best.1));
    let &(_, exchange, line, text) = equals.take(earlier + 1).last()?;
    let column = text.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
    Some(WrongLine { exchange, line, column })
}

fn bare(text: &str) -> &str {
    text.trim_matches('`')
}

/// `None` without a replay, and where no one line can be named.
pub fn culprit(finding: &Finding) -> Option<(At, &StackFrame)> {
    // Where a refusal is to blame, the mistake is not at the line that goes wrong later.
    let trace = finding.trace.as_ref().filter(|_| !finding.is_a_refusals_doing())?;
    let stop = trace.stop.as_ref().and_then(|stop| match stop {
        Stop::Reads(frame) => Some((At::Reads, frame)),
        Stop::Loops(frame) => Some((At::Loops, frame)),
        Stop::Lingers(frame) => Some((At::Lingers, frame)),
        Stop::Crashed(calls) => Some((At::Crashes, calls.first()?)),
        Stop::Recursed(frame) => Some((At::Recurses, frame)),
        Stop::OutgrewTheStack(frame) => Some((At::Crashes, frame)),
    });
    let printed = |WrongLine { exchange, line, column }| {
        let printers = trace.printers.get(exchange)?.get(line)?;
        let (_, frame) = printers.iter().rfind(|(from, _)| *from <= column).or(printers.first())?;
        Some((At::Prints, frame))
    };
    let only_answer = || {
        let is_the_prompt = |frame: &StackFrame| stop.is_some_and(|(_, reads)| frame.is_at(reads));
        let printers = trace.printers.last()?.iter().flatten().map(|(_, frame)| frame);
        let answers: Vec<&StackFrame> = printers.filter(|frame| !is_the_prompt(frame)).collect();
        let first = answers.first()?;
        answers.iter().all(|other| other.is_at(first)).then_some((At::Prints, *first))
    };
    match finding.fault()? {
        Fault::Stopped { .. } | Fault::StillAsking | Fault::Silent => stop,
        Fault::Differs(it) if it.file.is_some() => None,
        Fault::Differs(_) if finding.wanted_an_end => stop,
        _ if let Some(wrong) = wrong_line(finding) => printed(wrong),
        Fault::Differs(_) => stop,
        Fault::Missing { .. } => only_answer().or(stop),
        Fault::Failed(_) | Fault::NoOutcome => only_answer(),
        _ => None,
    }
}
