//! Words for what can go wrong in a call of a student's function.

use super::difference::first_difference;
use super::{Worded, mismatch, turn};
use crate::base::language::{Lang, tr};
use crate::evidence::{CallFault, Reason};
use crate::process::Ending;
use crate::report::model::At;

pub fn fault(reason: &Reason, lang: Lang) -> Worded {
    let Reason::Call { function, call, wanted, fault, defined_at, failed, made, .. } = reason
    else {
        return Worded::default();
    };
    let (mut got, mut difference, mut line) = (None, None, *defined_at);
    let cause = match fault {
        CallFault::Missing(Some((other, line))) => {
            let reason = tr!(
                lang,
                "your file has no function named {function}, but has {other}; the name must be the same, letter for letter",
                "{function} 함수가 없고 {other} 함수가 있습니다. 이름이 한 글자도 다르면 안 됩니다"
            );
            return Worded { line: Some(*line), at: Some(At::Defines), ..reason.into() };
        }
        CallFault::Missing(None) => {
            return tr!(
                lang,
                "your file has no function named {function}; keep the template's names",
                "{function} 함수가 없습니다. 템플릿의 함수 이름을 그대로 쓰세요"
            )
            .into();
        }
        CallFault::Unreadable { error, line } => {
            let reason = tr!(
                lang,
                "Python cannot read your file: {error}",
                "파이썬이 파일을 읽지 못합니다: {error}"
            );
            return Worded { line: *line, ..reason.into() };
        }
        CallFault::Returned { shown, type_name, wrong_type, printed } => {
            got = Some(format!("{shown} ({type_name})"));
            // Only values that begin alike need it, and Python quotes as it likes.
            let [ours, theirs] = [wanted.get(lang), shown].map(|text| text.replace('\'', "\""));
            if ours.chars().take(2).eq(theirs.chars().take(2)) {
                difference = first_difference(&ours, &theirs, true, lang);
            }
            match (shown.as_str(), printed.trim()) {
                ("None", "") if failed == made => tr!(
                    lang,
                    "{function} always returns None: it looks unfinished, or lacks a `return`",
                    "{function} 함수가 항상 None을 반환합니다. 아직 완성하지 않았거나 `return`이 빠진 것 같습니다"
                ),
                ("None", "") => tr!(
                    lang,
                    "{function} returns None here: one of its branches lacks a `return`",
                    "이 경우 {function} 함수가 None을 반환합니다. `return`이 빠진 분기가 있습니다"
                ),
                ("None", printed) => tr!(
                    lang,
                    "{function} prints `{printed}` and returns None; it must return its result",
                    "{function} 함수가 `{printed}` 출력만 하고 None을 반환합니다. 결과를 return해야 합니다"
                ),
                _ if *wrong_type => tr!(
                    lang,
                    "{function} returns the right value as the wrong type, {type_name}",
                    "{function} 함수의 반환값은 맞지만 자료형({type_name})이 틀렸습니다"
                ),
                _ => tr!(
                    lang,
                    "{function} returns a wrong value",
                    "{function} 함수가 틀린 값을 반환합니다"
                ),
            }
        }
        CallFault::NeverAsked { replaced, shown } => {
            got = Some(shown.clone());
            tr!(
                lang,
                "{function} never calls {replaced}()",
                "{function} 함수가 {replaced}()를 호출하지 않습니다"
            )
        }
        CallFault::LeansOn { replaced, shown } => tr!(
            lang,
            "{function} is right only because you changed {replaced}(). The template's can give {shown}, and {function} hands that on unchecked",
            "{function} 함수는 {replaced}()를 고쳐 둔 덕분에만 맞습니다. 템플릿의 원래 함수는 {shown}도 줄 수 있는데, 이를 검사하지 않고 그대로 반환합니다"
        ),
        CallFault::DidNotRaise { shown } => {
            got = Some(shown.clone());
            tr!(
                lang,
                "{function} returns here, instead of raising an exception",
                "{function} 함수가 예외를 내지 않고 값을 반환합니다"
            )
        }
        CallFault::Printed(differing) => {
            return Worded {
                call: Some(call.clone()),
                line,
                at: Some(At::Defines),
                ..mismatch::mismatch(differing, lang)
            };
        }
        CallFault::Left { shown, is_in_doubt } => {
            got = Some(shown.clone());
            match is_in_doubt {
                false => tr!(
                    lang,
                    "{function} does not leave its arguments as it should",
                    "{function} 함수를 호출한 뒤 인자의 내용이 기대와 다릅니다"
                ),
                true => tr!(
                    lang,
                    "{function} gives the right answer, but the model also changes its arguments. A person must say whether the task asks for that, or the instructor can with `leaves`",
                    "{function} 함수의 답은 맞지만 모범 답안은 인자도 바꿉니다. 과제가 이를 요구하는지 사람이 확인하거나 교수자가 `leaves`로 정해야 합니다"
                ),
            }
        }
        CallFault::TooLarge => tr!(
            lang,
            "{function} returns more than the grader can compare, which is 4 MB",
            "{function} 함수의 반환값이 채점기가 비교할 수 있는 4 MB를 넘습니다"
        ),
        CallFault::Raised { error, line: at } => {
            line = at.or(line);
            let place =
                at.map(|at| tr!(lang, " at line {at}", "{at}번째 줄에서 ")).unwrap_or_default();
            tr!(
                lang,
                "{function} crashed{place}: {error}",
                "{function} 함수가 {place}오류를 냈습니다: {error}"
            )
        }
        CallFault::AskedForInput => tr!(
            lang,
            "{function} calls input(); it must work on its arguments alone",
            "{function} 함수가 input()을 호출합니다. 전달받은 인자만으로 결과를 내야 합니다"
        ),
        CallFault::Stopped(Ending::Exceeded(limit)) => {
            let what = turn::limit(*limit, lang);
            tr!(lang, "{function} {what}", "{function} 함수가 {what}")
        }
        CallFault::Exited | CallFault::Stopped(_) => tr!(
            lang,
            "{function} ends the program instead of returning",
            "{function} 함수가 값을 반환하지 않고 프로그램을 끝냅니다"
        ),
    };
    let reason = match fault {
        CallFault::Returned { .. } if *failed > 1 => {
            tr!(lang, "{cause} ({failed} of {made} calls)", "{cause} (호출 {made}번 중 {failed}번)")
        }
        _ => cause,
    };
    Worded {
        call: Some(call.clone()),
        wanted: Some(wanted.get(lang).to_owned()),
        got,
        difference,
        line,
        at: (!matches!(fault, CallFault::Raised { line: Some(_), .. })).then_some(At::Defines),
        ..reason.into()
    }
}
