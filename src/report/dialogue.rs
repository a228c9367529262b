//! A finding's dialogue as the result model has it: cut to size, but never at a typed line or at the
//! line that is wrong.

use super::model::{Exchange, Place};
use super::pointing;
use super::text::{clip, harmless, one_line};
use crate::console::Typed;
use crate::evidence::{self, Finding};

const LAST_EXCHANGES: usize = 9;

/// `most_lines` is for each reply. Unless `is_whole`, early replies are left out.
pub fn dialogue(
    finding: &Finding,
    is_whole: bool,
    most_lines: usize,
    is_hidden: &dyn Fn(&evidence::Exchange) -> bool,
) -> Vec<Exchange> {
    let (all, wrong) = (&finding.dialogue, pointing::wrong_line(finding));
    let first_needed = wrong.map_or(usize::MAX, |it| it.exchange.max(1) - 1);
    let omitted = if is_whole { 0 } else { all.len().saturating_sub(LAST_EXCHANGES + 1) };
    let omitted =
        if wrong.is_some_and(|it| it.exchange > 0) { omitted.min(first_needed) } else { omitted };
    let exchange = |(index, exchange): (usize, &evidence::Exchange)| {
        let wrong = wrong.filter(|it| it.exchange == index).map(|it| it.line);
        let lines: Vec<&str> = exchange.printed.split('\n').collect();
        let kept = kept_lines(lines.len(), most_lines, wrong);
        let text =
            |at: &Option<usize>| at.map_or("…".to_owned(), |at| clip(&harmless(lines[at])));
        let printers = finding.trace.as_ref().and_then(|trace| trace.printers.get(index));
        let printer = |at: &Option<usize>| {
            let (_, frame) = printers.filter(|_| !is_hidden(exchange))?.get((*at)?)?.first()?;
            Some(Place { file: one_line(&frame.file), line: frame.line })
        };
        let mut printed_by: Vec<Option<Place>> = kept.iter().map(printer).collect();
        while printed_by.pop_if(|last| last.is_none()).is_some() {}
        let left_out = if index == omitted + 1 { &all[1..index] } else { &[] };
        let typed_before = left_out.iter().filter_map(|one| match is_hidden(one) {
            true => Some("…".to_owned()),
            false => typed_line(&one.typed),
        });
        Exchange {
            omitted_before: left_out.len(),
            typed_before: typed_before.collect(),
            typed: typed_line(&exchange.typed),
            hidden: is_hidden(exchange),
            end_of_input: exchange.typed == Typed::EndOfInput,
            printed: kept.iter().map(text).collect::<Vec<_>>().join("\n"),
            printed_by,
            wrong_line: wrong.and_then(|wrong| kept.iter().position(|at| *at == Some(wrong))),
        }
    };
    let shown = all.iter().enumerate().filter(|(index, _)| *index == 0 || *index > omitted);
    shown.map(exchange).collect()
}

/// The beginning, the end, and the wrong line with its neighbours. `None` stands for a gap.
fn kept_lines(count: usize, most: usize, wrong: Option<usize>) -> Vec<Option<usize>> {
    let is_kept = |at: &usize| {
        let is_near = wrong.is_some_and(|wrong| wrong.abs_diff(*at) <= 1);
        count <= most || *at < most / 2 || *at >= count - most / 2 || is_near
    };
    let mut kept: Vec<Option<usize>> = (0..count).map(|at| Some(at).filter(is_kept)).collect();
    kept.dedup();
    kept
}

pub fn typed_line(typed: &Typed) -> Option<String> {
    typed.line().map(|line| clip(&one_line(line)))
}
