//! Pure: pairs the lines of a dialogue with the student's lines that printed them in a replay.

use crate::evidence::{Printers, StackFrame};
use crate::reply::Screen;

const MOST_LINES: usize = 400;

/// `prints` are the replay's, and `replies` the same text as the judged run showed it. A buffer may
/// have cut that at other places, and a line editor's echo is only among the prints.
pub fn printers<'a>(
    prints: impl Iterator<Item = (StackFrame, &'a [u8])>,
    replies: &[&str],
) -> Vec<Vec<Printers>> {
    let mut lines: Vec<(Vec<u8>, Printers)> = Vec::new();
    let parts = prints.flat_map(|(frame, bytes)| {
        bytes.split_inclusive(|byte| *byte == b'\n').map(move |part| (frame.clone(), part))
    });
    for (frame, part) in parts {
        if lines.last().is_none_or(|(bytes, _)| bytes.ends_with(b"\n")) {
            lines.push(Default::default());
        }
        let is_full = lines.len() > MOST_LINES * replies.len();
        let Some((bytes, printers)) = lines.last_mut().filter(|_| !is_full) else { break };
        if printers.last().is_none_or(|(_, last)| *last != frame) {
            printers.push((Screen::of(bytes).text.len(), frame));
        }
        bytes.extend(part);
    }
    let lines: Vec<_> = lines.into_iter().map(|(it, by)| (Screen::of(&it).text, by)).collect();
    let (mut row, mut column) = (0, 0);
    let mut printers_of = |line: &str| {
        let rests = || (row..lines.len()).map(|at| (at, if at == row { column } else { 0 }));
        let is_all =
            |&(at, from): &(usize, usize)| lines[at].0[from..].trim_end_matches('\n') == line;
        let holds = |(at, from): (usize, usize)| Some((at, from + lines[at].0[from..].find(line)?));
        let (at, from) = rests().take(3).find(is_all).or_else(|| rests().find_map(holds))?;
        (row, column) = (at, from + line.len());
        let all = &lines[at].1;
        let first = all.iter().rposition(|(start, _)| *start <= from)?;
        let within = all[first..].iter().take_while(|(start, _)| *start < column);
        Some(within.map(|(start, frame)| (start.saturating_sub(from), frame.clone())).collect())
    };
    let mut of_a_line = |line: &str| if line.is_empty() { None } else { printers_of(line) };
    let of_a_reply = |reply: &&str| {
        reply.lines().take(MOST_LINES).map(|line| of_a_line(line).unwrap_or_default()).collect()
    };
    replies.iter().map(of_a_reply).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_find_their_printers_wherever_a_buffer_has_cut_them() {
        let prints = [(1, "A? "), (2, "Sum: "), (3, "5\n"), (4, "\n5\n")];
        let found = |replies: &[&str]| -> Vec<Vec<(usize, u32)>> {
            let prints = prints.map(|(line, text)| {
                (StackFrame { line, ..StackFrame::default() }, text.as_bytes())
            });
            let lines = printers(prints.into_iter(), replies).into_iter().flatten();
            lines
                .map(|by| by.into_iter().map(|(from, frame)| (from, frame.line)).collect())
                .collect()
        };
        let (sum, five) = (vec![(0, 2), (5, 3)], vec![(0, 4)]);
        assert_eq!(found(&["A? ", "Sum: 5\n\n5\n"]), [vec![(0, 1)], sum, vec![], five.clone()]);
        assert_eq!(found(&["", "A? Sum: 5\n\n5\n"]), [vec![(0, 1), (3, 2), (8, 3)], vec![], five]);
    }
}
