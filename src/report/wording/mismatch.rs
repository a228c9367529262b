//! Words for output that is not what a test wants.

use super::difference::{first_difference, visible};
use super::worded::Worded;
use crate::base::language::{Lang, tr};
use crate::reply::Mismatch;
use crate::report::model::LinePair;
use crate::report::text::{clip, one_line};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 5;

pub fn mismatch(mismatch: &Mismatch, lang: Lang) -> Worded {
    let Mismatch { wanted, got, at, numbers, is_strict, tolerance, file } = mismatch;
    // A number too many stands on a line that is wanted, so that line is shown beside it.
    let at = if numbers.is_some() { (at.0.min(wanted.len().saturating_sub(1)), at.1) } else { *at };
    let before = at.0.min(at.1).min(LINES_BEFORE);
    // Past `...` the two sides are no longer line for line.
    let after = wanted
        .iter()
        .skip(at.0 + 1)
        .position(|line| line.trim() == "...")
        .unwrap_or(LINES_AFTER)
        .min(LINES_AFTER);
    let pair = |offset: usize| {
        let line = |lines: &[String], at: usize| {
            lines.get(at + offset - before).map(|line| clip(&one_line(&visible(line))))
        };
        LinePair { wanted: line(wanted, at.0), got: line(got, at.1), differs: offset == before }
    };
    let pairs = (0..=before + after).map(pair);
    let (ours, theirs) = (wanted.get(at.0), got.get(at.1));
    let what = match file {
        Some(file) => tr!(lang, "the file {file} after the run", "실행 후의 {file} 파일"),
        None => tr!(lang, "the output", "출력"),
    };
    let within = tolerance
        .map(|by| tr!(lang, " (a number may be off by {by})", " (숫자는 {by}까지 달라도 됩니다)"))
        .unwrap_or_default();
    let reason = match (ours, theirs) {
        _ if let Some(numbers) = numbers => {
            let list = |numbers: &Vec<String>| {
                if numbers.is_empty() {
                    tr!(lang, "none", "없음")
                } else {
                    clip(&numbers.join(", "))
                }
            };
            let [wanted, got] = numbers.each_ref().map(list);
            tr!(
                lang,
                "the numbers in {what} should be {wanted}{within}, but are {got}",
                "{what}의 숫자가 다릅니다. 기대: {wanted}{within}, 실제: {got}"
            )
        }
        (None, _) => {
            tr!(lang, "{what} has more than is wanted", "{what}에 없어야 할 내용이 더 있습니다")
        }
        (_, None) => tr!(
            lang,
            "{what} ends before all that is wanted",
            "{what}에 있어야 할 내용이 빠져 있습니다"
        ),
        _ => tr!(
            lang,
            "{what} differs from what is wanted{within}",
            "{what}이 기대한 것과 다릅니다{within}"
        ),
    };
    // With a wildcard, a tolerance or free wording, the first character that differs may be allowed to.
    let is_literal =
        |(ours, _): &(&String, &String)| *is_strict && tolerance.is_none() && !ours.contains("...");
    let quoted = |line: Option<&String>| {
        Some(line.map_or_else(|| tr!(lang, "nothing more", "없음"), |line| format!("`{line}`")))
    };
    Worded {
        wanted: quoted(ours),
        got: quoted(theirs),
        difference: ours
            .zip(theirs)
            .filter(is_literal)
            .and_then(|(ours, theirs)| first_difference(ours, theirs, true, lang)),
        lines: pairs.take_while(|pair| pair.wanted.is_some() || pair.got.is_some()).collect(),
        compared_file: file.clone(),
        ..reason.into()
    }
}
