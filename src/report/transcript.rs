//! A dialogue as the lines of a screen, and the same in fewer rows.

use serde::Serialize;

use super::model::{Failure, Place};
use crate::base::language::{Lang, tr};

/// Earlier typed lines share one row.
const MOST_ROWS_OF_TYPING: usize = 8;

/// What the program printed, and what was then typed on the same line.
#[derive(Default, Serialize)]
pub struct ScreenLine {
    pub printed: String,
    pub typed: Option<String>,
    /// What printed it.
    pub place: Option<Place>,
    pub is_wrong: bool,
    /// Printed lines before it are left out.
    pub follows_a_gap: bool,
}

pub fn transcript(failure: &Failure, lang: Lang) -> Vec<ScreenLine> {
    let printed = |text: &str| ScreenLine { printed: text.to_owned(), ..ScreenLine::default() };
    let mut lines: Vec<ScreenLine> =
        failure.output.iter().flat_map(|output| output.lines()).map(printed).collect();
    for (index, exchange) in failure.dialogue.iter().enumerate() {
        let is_restart = index > 0 && exchange.typed.is_none() && !exchange.end_of_input;
        if exchange.omitted_before > 0 {
            let typed = Some(exchange.typed_before.join("» «"));
            let prompt = lines.pop().unwrap_or_default();
            lines.push(ScreenLine {
                typed: typed.filter(|_| !exchange.typed_before.is_empty()),
                ..prompt
            });
            let turns = exchange.omitted_before;
            lines.push(printed(&tr!(
                lang,
                "… (the replies to {turns} turns are left out; --verbose shows all)",
                "… (입력 {turns}번의 응답 생략, --verbose로 모두 보기)"
            )));
            lines.push(ScreenLine::default());
        }
        if is_restart {
            lines.pop_if(|line| line.printed.is_empty() && line.typed.is_none());
            lines.push(printed(&tr!(lang, "(the program is run again)", "(프로그램을 다시 실행)")));
        }
        let end = exchange.end_of_input.then(|| tr!(lang, "end of input", "입력 종료(EOF)"));
        if let typed @ Some(_) = end.or(exchange.typed.clone()) {
            let prompt = lines.pop().unwrap_or_default();
            lines.push(ScreenLine { typed, ..prompt });
        }
        lines.extend(exchange.printed.split('\n').enumerate().map(|(at, text)| ScreenLine {
            place: exchange.printed_by.get(at).cloned().flatten(),
            is_wrong: exchange.wrong_line == Some(at),
            ..printed(text)
        }));
    }
    lines.pop_if(|line| line.printed.is_empty() && line.typed.is_none());
    lines
}

/// Keeps every typed line and the wrong one, and then as much of the rest as `rows` allow: what is
/// nearest to the wrong line, or else to the end.
pub fn shortened(mut lines: Vec<ScreenLine>, rows: usize) -> Vec<ScreenLine> {
    let focus =
        lines.iter().position(|line| line.is_wrong).unwrap_or(lines.len().saturating_sub(1));
    let typed: Vec<usize> = (0..focus).filter(|at| lines[*at].typed.is_some()).collect();
    let early = &typed[..typed.len().saturating_sub(rows.min(MOST_ROWS_OF_TYPING))];
    if let Some(last) = early.last().filter(|_| early.len() > 1 && lines.len() > rows) {
        let all: Vec<String> = early.iter().filter_map(|at| lines[*at].typed.take()).collect();
        lines[*last] = ScreenLine { typed: Some(all.join("» «")), ..ScreenLine::default() };
    }
    let mut order: Vec<usize> = (0..lines.len()).collect();
    let is_needed = |at: usize| at == focus || lines[at].typed.is_some();
    order.sort_by_key(|at| (!is_needed(*at), lines[*at].printed.is_empty(), at.abs_diff(focus)));
    order.truncate(rows.max((0..lines.len()).filter(|at| is_needed(*at)).count()));
    let end_is_cut = !order.contains(&lines.len().saturating_sub(1)) && !lines.is_empty();
    let kept = lines.into_iter().enumerate().filter(|(at, _)| order.contains(at));
    kept.map(|(at, line)| ScreenLine {
        follows_a_gap: at > 0 && !order.contains(&(at - 1)),
        ..line
    })
    .chain(end_is_cut.then(|| ScreenLine { printed: "…".to_owned(), ..ScreenLine::default() }))
    .collect()
}
