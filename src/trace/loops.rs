//! Pure: from many sightings of a program that does not stop, finds the loop that it is in.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use lazy_regex::{regex, regex_captures};

use crate::evidence::{StackFrame, Stop};

/// Each sighting lists the innermost call first. Where a flood is seen only as it prints, a loop
/// over a collection may be all that shows of the endless loop around it.
pub fn stop_of(
    sightings: &[Vec<StackFrame>],
    texts: &BTreeMap<String, String>,
    is_a_flood: bool,
) -> Option<Stop> {
    // The earlier ones may be from before the loop.
    let late: Vec<Vec<&StackFrame>> =
        sightings[sightings.len() / 2..].iter().map(|calls| calls.iter().rev().collect()).collect();
    if let Some(call) = sightings.last().and_then(|calls| recurring(calls)) {
        let is_in_a_loop = |calls: &Vec<&StackFrame>| calls.len() == late[0].len();
        if !late.iter().all(is_in_a_loop) {
            return Some(Stop::Recursed(call));
        }
    }
    let (first, shallowest) = (late.first()?, late.iter().map(Vec::len).min()?.checked_sub(1)?);
    let agree = |depth: &usize| late.iter().all(|calls| calls[*depth].is_at(first[*depth]));
    let deepest = (0..shallowest).take_while(agree).count();
    let around = |depth: usize| {
        let (ours, lines) = (first[depth], late.iter().map(move |calls| calls[depth].line));
        let (from, to) = (lines.clone().min().unwrap_or(0), lines.max().unwrap_or(0));
        let all = loops_in(&texts[&ours.file], ours.file.ends_with(".py")).into_iter().rev();
        all.filter(move |it| it.lines.contains(&from) && it.lines.contains(&to))
            .map(move |it| (depth, it))
    };
    let enclosing: Vec<_> = (0..=deepest).rev().flat_map(around).collect();
    let endless = enclosing.iter().find(|(_, it)| !is_a_flood || it.has_a_condition);
    let (depth, found) =
        endless.or(enclosing.first()).map_or((deepest, None), |it| (it.0, Some(&it.1)));
    let frames = || late.iter().map(|calls| calls[depth]);
    let line = found.map_or(frames().map(|it| it.line).min()?, |it| it.named);
    // Of its condition's variables, those that no sighting has seen change.
    let header = texts[&first[depth].file].lines().nth(line as usize - 1)?;
    let stays = |(name, value): &&(String, String)| {
        regex!(r"[\w.]+").find_iter(header).any(|word| word.as_str() == name)
            && frames()
                .flat_map(|it| &it.values)
                .all(|(other, seen)| other != name || seen == value)
    };
    let values: BTreeMap<_, _> =
        frames().flat_map(|it| &it.values).filter(stays).cloned().collect();
    let frame = StackFrame { line, values: values.into_iter().collect(), ..first[depth].clone() };
    Some(if found.is_some() { Stop::Loops(frame) } else { Stop::Lingers(frame) })
}

/// The call that stands most often in a stack, if its function is there again and again.
pub fn recurring(calls: &[StackFrame]) -> Option<StackFrame> {
    let times = |call: &StackFrame| calls.iter().filter(|other| other.is_at(call)).count();
    let most = calls.iter().max_by_key(|call| (times(call), call.line))?;
    (times(most) > 2).then(|| StackFrame { values: Vec::new(), ..most.clone() })
}

struct Loop {
    lines: RangeInclusive<u32>,
    /// The line of its condition.
    named: u32,
    /// It does not merely go through a collection.
    has_a_condition: bool,
}

/// In the order of their first lines.
fn loops_in(source: &str, is_indented: bool) -> Vec<Loop> {
    let remarks = match is_indented {
        true => regex!(r#"(?s:""".*?"""|'''.*?''')|#.*|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'"#),
        false => regex!(r#"(?s:/\*.*?\*/|`.*?`)|//.*|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'"#),
    };
    let code = remarks.replace_all(source, |found: &regex::Captures| {
        found[0].replace(|letter| letter != '\n', "")
    });
    let line_at = |at: usize| 1 + code[..at].matches('\n').count() as u32;
    let starts = match is_indented {
        true => regex!(r"(?m)^[ \t]*(?:while|for)\b"),
        false => regex!(r"\b(?:while|for|do)\b"),
    };
    let mut closings = Vec::new();
    let found = starts.find_iter(&code).filter_map(|start| {
        let (word, rest) = (start.as_str().trim_start(), &code[start.end()..]);
        let (first, mut named) = (line_at(start.end()), start.end());
        let (header, end) = if is_indented {
            (0, indented_end(rest, start.len() - word.len()))
        } else if word == "do" {
            let body = statement_end(rest);
            named += body + regex_captures!(r"^\s*while", &rest[body..])?.len();
            closings.push(named);
            (0, named - start.end() + bracket_end(&code[named..]))
        } else {
            let header = bracket_end(rest);
            (header, header + statement_end(&rest[header..]))
        };
        let has_a_condition = word != "for" || rest[..header].contains(';');
        let lines = first..=line_at(start.end() + end);
        (word == "do" || !closings.contains(&named)).then(|| Loop {
            lines,
            named: line_at(named),
            has_a_condition,
        })
    });
    found.collect()
}

/// `rest` begins within the header.
fn indented_end(rest: &str, indent: usize) -> usize {
    let is_inside = |line: &&str| {
        let text = line.trim_start();
        text.is_empty() || line.len() - text.len() > indent || text.starts_with([')', ']'])
    };
    let mut lines = rest.split_inclusive('\n');
    let length: usize =
        lines.next().into_iter().chain(lines.take_while(is_inside)).map(str::len).sum();
    rest[..length].trim_end().len()
}

/// Just past the bracket that closes the first one.
fn bracket_end(text: &str) -> usize {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        b")}".contains(&byte) && depth <= 0
    });
    end.map_or(text.len(), |at| at + 1)
}

/// A block, or else what stands before the next block or the end of the line.
fn statement_end(text: &str) -> usize {
    let start = text.len() - text.trim_start().len();
    let end = text[start..].find(['{', '\n']).map_or(text.len(), |at| start + at);
    if text[end..].starts_with('{') { end + bracket_end(&text[end..]) } else { end }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sighting is its lines, the innermost first.
    fn named(file: &str, source: &str, sightings: &[&[u32]], is_a_flood: bool) -> (u32, bool) {
        let frame =
            |line: &u32| StackFrame { file: file.into(), line: *line, ..StackFrame::default() };
        let twice = sightings.iter().chain(sightings);
        let sightings: Vec<Vec<StackFrame>> =
            twice.map(|it| it.iter().map(frame).collect()).collect();
        match stop_of(&sightings, &[(file.into(), source.into())].into(), is_a_flood).unwrap() {
            Stop::Loops(frame) => (frame.line, true),
            Stop::Lingers(frame) | Stop::Recursed(frame) => (frame.line, false),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn the_innermost_loop_round_every_sighting_is_named() {
        let source = "def show(n):\n    print(n)\nwhile True:  # for ever\n    i = 0\n    while i < 3:\n\n        show(i)\n    for j in 'ab':\n        print(j)\nshow(0)\n";
        assert_eq!(named("a.py", source, &[&[2, 7], &[5]], false), (5, true));
        assert_eq!(named("a.py", source, &[&[2, 7], &[9]], false), (3, true));
        assert_eq!(named("a.py", source, &[&[2, 7]], true), (5, true));
        assert_eq!(named("a.py", source, &[&[9]], true), (3, true));
        assert_eq!(named("a.py", source, &[&[2, 10]], false), (2, false));
    }

    #[test]
    fn braces_bound_a_loop_whatever_the_indentation() {
        let source = "int main() {\nfor (int i = 0; i < 2; i++) puts(\"}\");\ndo\n{\nwhile (a)\n  b++;\nc++;\n}\nwhile (c);\nrest();\n}\n";
        assert_eq!(named("a.c", source, &[&[6], &[5]], false), (5, true));
        assert_eq!(named("a.c", source, &[&[6], &[7]], false), (9, true));
        assert_eq!(named("a.c", source, &[&[10]], false), (10, false));
    }

    #[test]
    fn a_slow_recursion_is_not_blamed_on_the_loop_that_started_it() {
        let source = "def f(n):\n    return f(n - 1) + f(n - 2)\nwhile True:\n    f(99)\n";
        assert_eq!(named("a.py", source, &[&[2, 2, 2, 4], &[2, 2, 2, 2, 4]], false), (2, false));
    }
}
