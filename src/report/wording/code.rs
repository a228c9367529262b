//! Words for what can go wrong in a test's own lines of code.

use super::difference::first_difference;
use super::worded::Worded;
use crate::assignment::{CodeLine, WantedValue};
use crate::base::language::{Lang, tr};
use crate::evidence::CodeShown;
use crate::reply::CodeFault;
use crate::report::model::At;

pub fn fault(fault: &CodeFault, shown: Option<&CodeShown>, lang: Lang) -> Worded {
    let mut worded = Worded::default();
    worded.reason = match fault {
        CodeFault::Value { wanted, got, is_the_type, is_nothing } => {
            (worded.wanted, worded.got) = (Some(wanted.clone()), Some(got.clone()));
            if wanted.len() > 20 && wanted.chars().next() == got.chars().next() {
                worded.difference = first_difference(wanted, got, true, lang);
            }
            match (is_the_type, is_nothing) {
                (true, _) => tr!(
                    lang,
                    "the last line gives the right value as the wrong type",
                    "마지막 줄의 값은 맞지만 자료형이 틀렸습니다"
                ),
                (_, true) => tr!(
                    lang,
                    "the last line gives no value; a function must return its result, and not print it",
                    "마지막 줄에 값이 없습니다. 함수는 결과를 출력하지 말고 반환해야 합니다"
                ),
                _ => tr!(lang, "the last line gives a wrong value", "마지막 줄의 값이 틀렸습니다"),
            }
        }
        CodeFault::NotRaised { wanted, got } => {
            worded.wanted = Some(tr!(lang, "it raises {wanted}", "{wanted} 예외 발생"));
            worded.got =
                Some(got.clone().unwrap_or_else(|| tr!(lang, "no exception", "예외 없음")));
            match got {
                Some(_) => tr!(
                    lang,
                    "the last line raises another exception than the task names",
                    "마지막 줄에서 과제와 다른 예외가 납니다"
                ),
                None => tr!(
                    lang,
                    "the last line returns, instead of raising an exception",
                    "마지막 줄이 예외를 내지 않고 끝납니다"
                ),
            }
        }
        CodeFault::Unbuilt(message)
            if message.contains("declared void") || message.contains("'void' type") =>
        {
            tr!(
                lang,
                "the last line gives no value, as its function is `void`; it must return its result",
                "마지막 줄의 함수가 `void`여서 값이 없습니다. 결과를 반환해야 합니다"
            )
        }
        CodeFault::Unbuilt(message) => tr!(
            lang,
            "the last line does not compile with your code: {message}",
            "마지막 줄이 제출한 코드와 함께 컴파일되지 않습니다: {message}"
        ),
        CodeFault::NotInItsLanguage => tr!(
            lang,
            "this test's lines are not code in your program's language, so a person must look",
            "이 검사의 코드는 제출한 언어의 문법에 맞지 않아 사람이 확인해야 합니다"
        ),
        CodeFault::Unreached => tr!(
            lang,
            "the last line is reached less often than it should be",
            "마지막 줄이 실행되어야 하는 만큼 실행되지 않습니다"
        ),
        CodeFault::TooOften => tr!(
            lang,
            "the last line is reached more often than it should be",
            "마지막 줄이 너무 여러 번 실행됩니다"
        ),
        CodeFault::Left => tr!(
            lang,
            "your code ends the program, instead of returning",
            "값을 반환하지 않고 프로그램을 끝냅니다"
        ),
    };
    if let Some((file, line)) = shown.and_then(|it| it.defined.clone()) {
        (worded.file, worded.line, worded.at) = (Some(file), Some(line), Some(At::Defines));
    }
    worded
}

/// Adds the lines, as a student could paste them into a main program.
pub fn with_its_lines(mut worded: Worded, shown: &CodeShown, lang: Lang) -> Worded {
    let comment = if shown.as_python { "  #" } else { ";  //" };
    let line = |CodeLine { text, wanted }: &CodeLine| match wanted {
        Some(WantedValue::Value(value)) => {
            format!("{text}{comment} ==> {}", value.written(shown.as_python))
        }
        Some(WantedValue::Raises(name)) => format!("{text}{comment} ==> raises {name}"),
        Some(_) => format!("{text}{comment} ==>"),
        None => text.clone(),
    };
    worded.code = shown.lines.iter().map(line).collect();
    let values = shown.values.iter().map(|(name, value)| format!("{name} = {value}"));
    worded.code_values = Some(values.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
    if let Some((wanted, theirs)) =
        shown.near_miss.as_ref().filter(|_| !worded.reason.contains("Did you mean"))
    {
        worded.reason += &tr!(
            lang,
            ". Your code has {theirs}, but no {wanted}",
            ". 코드에 {wanted} 대신 {theirs}이(가) 있습니다"
        );
    }
    worded
}
