//! The student's own source beside a failure: which lines a result keeps, and how they are shown.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::model::{At, Call, Failure, KeptLine, Report};
use super::text::{clip, one_line};
use crate::base::language::{Lang, tr};
use crate::evidence::{Finding, Stop};

const LINES_AROUND: u32 = 2;
const MOST_CALLS: usize = 8;
const LONGEST_VALUE: usize = 60;

#[derive(Serialize)]
pub struct Quote {
    pub heading: String,
    pub file: String,
    pub lines: Vec<QuotedLine>,
    /// The variables and the calls.
    pub notes: Vec<String>,
    /// How many of its block's facts stand before it.
    pub after: usize,
}

#[derive(Serialize)]
pub struct QuotedLine {
    pub line: u32,
    pub text: String,
    pub is_named: bool,
}

impl Quote {
    /// As plain text, each with whether it is the named line.
    pub fn rows(&self) -> impl Iterator<Item = (bool, String)> {
        let width = self.lines.last().map_or(0, |last| last.line.to_string().len());
        let lines = self.lines.iter().map(move |QuotedLine { line, text, is_named }| {
            (*is_named, format!("{} {line:>width$} │ {text}", if *is_named { '>' } else { ' ' }))
        });
        lines.chain(self.notes.iter().map(|note| (true, format!("  {note}"))))
    }
}

/// The line that crashed and its callers, the innermost first.
pub fn callers(finding: &Finding) -> Vec<Call> {
    let Some(Stop::Crashed(calls)) = finding.stop() else {
        return Vec::new();
    };
    let mut calls = calls.clone();
    calls.dedup_by(|one, other| one.is_at(other));
    let calls = calls.into_iter().take(MOST_CALLS);
    calls
        .map(|it| Call {
            file: one_line(&it.file),
            line: it.line,
            function: clip(&one_line(&it.function)),
        })
        .collect()
}

pub fn value(text: &str) -> String {
    let more = if text.chars().count() > LONGEST_VALUE { "…" } else { "" };
    one_line(text).chars().take(LONGEST_VALUE).chain(more.chars()).collect()
}

/// The lines that a failure names, with those around them.
pub fn source_of(failure: &Failure, texts: &BTreeMap<String, String>) -> Vec<KeptLine> {
    let printers = failure.dialogue.iter().flat_map(|it| it.printed_by.iter().flatten());
    let named = (failure.file.as_ref().zip(failure.line).map(|it| (it, LINES_AROUND)).into_iter())
        .chain(printers.map(|it| ((&it.file, it.line), 1)))
        .chain(failure.calls.iter().map(|it| ((&it.file, it.line), 0)));
    let wanted: BTreeSet<(&String, u32)> = named
        .flat_map(|((file, line), around)| {
            (line.saturating_sub(around).max(1)..=line.saturating_add(around))
                .map(move |line| (file, line))
        })
        .collect();
    let quoted = |(file, line): (&String, u32)| {
        let text = texts.get(file)?.lines().nth(line as usize - 1)?.replace('\t', "    ");
        Some(KeptLine { file: file.clone(), line, text: clip(&one_line(text.trim_end())) })
    };
    wanted.into_iter().filter_map(quoted).collect()
}

pub fn quote(failure: &Failure, after: usize, lang: Lang) -> Option<Quote> {
    let (file, line) = failure.file.as_ref().zip(failure.line)?;
    let is_near = |it: &&KeptLine| it.file == *file && it.line.abs_diff(line) <= LINES_AROUND;
    let near: Vec<&KeptLine> =
        failure.source.iter().filter(is_near).filter(|it| !it.text.is_empty()).collect();
    let indent =
        near.iter().map(|it| it.text.len() - it.text.trim_start_matches(' ').len()).min()?;
    let quoted = |it: &&KeptLine| QuotedLine {
        line: it.line,
        text: it.text[indent..].to_owned(),
        is_named: it.line == line,
    };
    let heading = match failure.at? {
        At::Prints => {
            tr!(lang, "Printed by {file}, line {line}", "{file} {line}번째 줄이 출력했습니다")
        }
        At::Reads => tr!(
            lang,
            "Waits for input at {file}, line {line}",
            "{file} {line}번째 줄에서 입력을 기다립니다"
        ),
        At::Loops => tr!(
            lang,
            "The loop at {file}, line {line} does not end",
            "{file} {line}번째 줄의 반복문이 끝나지 않습니다"
        ),
        At::Lingers => {
            tr!(lang, "Still at {file}, line {line}", "{file} {line}번째 줄에 머물러 있습니다")
        }
        At::Recurses => tr!(
            lang,
            "Calls itself again and again at {file}, line {line}",
            "{file} {line}번째 줄에서 재귀 호출이 되풀이됩니다"
        ),
        At::Crashes => {
            tr!(lang, "Crashed at {file}, line {line}", "{file} {line}번째 줄에서 멈췄습니다")
        }
        At::Stands => tr!(lang, "At {file}, line {line}", "{file} {line}번째 줄"),
        At::Defines => {
            tr!(lang, "Defined at {file}, line {line}", "{file} {line}번째 줄에 정의되어 있습니다")
        }
    };
    let notes =
        [values(failure, lang), chain(&failure.calls, lang)].into_iter().flatten().collect();
    Some(Quote {
        heading,
        file: file.clone(),
        lines: near.iter().map(quoted).collect(),
        notes,
        after,
    })
}

fn values(failure: &Failure, lang: Lang) -> Option<String> {
    let all: Vec<String> =
        failure.values.iter().map(|(name, it)| format!("{name} = {it}")).collect();
    let all = Some(all.join(", ")).filter(|all| !all.is_empty())?;
    Some(match failure.at {
        Some(At::Loops) => tr!(lang, "all the while, {all}", "반복하는 내내 {all}"),
        _ => tr!(lang, "where {all}", "이때 {all}"),
    })
}

fn chain(calls: &[Call], lang: Lang) -> Option<String> {
    let call =
        |Call { file, line, function }: &Call| match function.starts_with(char::is_alphabetic) {
            true => format!("{function} ({file}:{line})"),
            false => format!("{file}:{line}"),
        };
    let all = calls.iter().rev().map(call).collect::<Vec<_>>().join(" → ");
    (calls.len() > 1).then(|| tr!(lang, "reached by {all}", "호출 순서: {all}"))
}

/// Every line that a result keeps, by file and number, for a page to link to.
pub fn listing(report: &Report) -> Vec<&KeptLine> {
    let failures = report.rules.iter().flat_map(|rule| &rule.failures);
    let lines = failures.flat_map(|failure| &failure.source);
    lines.map(|it| ((&it.file, it.line), it)).collect::<BTreeMap<_, _>>().into_values().collect()
}
