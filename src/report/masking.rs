//! The result as a student may see it: without the details of hidden rules, wherever they stand.

use super::model::{Failure, Report};
use crate::base::language::{Lang, tr};

const MASK: &str = "…";

pub fn for_student(report: &Report) -> Report {
    let mut report = report.clone();
    for rule in &mut report.rules {
        if rule.hidden {
            (rule.failures, rule.hint, rule.rerun) = (Vec::new(), None, None);
        }
        rule.failures.iter_mut().for_each(|failure| mask(failure, report.lang));
    }
    report
}

fn mask(failure: &mut Failure, lang: Lang) {
    let inputs = std::mem::take(&mut failure.hidden_inputs);
    // A program may print an earlier input again.
    let blank = |text: &mut String| inputs.iter().for_each(|input| *text = without(text, input));
    if failure.dialogue.last().is_some_and(|last| last.hidden) {
        let reason = tr!(
            lang,
            "it goes wrong in a turn of a hidden rule",
            "비공개 규칙의 입력에서 문제가 생깁니다"
        );
        *failure = Failure {
            reason,
            dialogue: std::mem::take(&mut failure.dialogue),
            ..Failure::default()
        };
    }
    // They may be a hidden rule's.
    failure.draws.take_if(|_| failure.dialogue.iter().any(|exchange| exchange.hidden));
    for exchange in failure.dialogue.iter_mut().skip(1) {
        blank(&mut exchange.printed);
    }
    for exchange in failure.dialogue.iter_mut().filter(|exchange| exchange.hidden) {
        (exchange.typed, exchange.end_of_input, exchange.wrong_line) =
            (Some(MASK.to_owned()), false, None);
        exchange.printed =
            tr!(lang, "(a turn of a hidden rule)\n", "(비공개 규칙의 입력과 응답)\n");
    }
    let Failure { reason, circumstance, got, difference, unread, settle, .. } = failure;
    [circumstance, got, difference, unread, settle]
        .into_iter()
        .flatten()
        .chain([reason])
        .for_each(blank);
}

/// Masks the input wherever it is not a part of a longer word or number.
fn without(text: &str, input: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(input).filter(|_| !input.trim().is_empty()) {
        let beside = [text[..at].chars().next_back(), text[at + input.len()..].chars().next()];
        if !beside.into_iter().flatten().any(|letter| letter.is_ascii_alphanumeric()) {
            masked.extend([&text[done..at], MASK]);
            done = at + input.len();
        }
    }
    masked + &text[done..]
}
