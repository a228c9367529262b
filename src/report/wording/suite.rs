//! What goes wrong with a file of unit tests, in words.

use super::turn::limit;
use super::worded::Worded;
use crate::base::language::{Lang, tr};
use crate::evidence::{SuiteFault, Trouble};
use crate::process::Ending;

pub fn fault(fault: &SuiteFault, lang: Lang) -> Worded {
    let mut worded = trouble(&fault.trouble, fault.case.as_deref(), lang);
    match fault.share {
        Some((failed, all)) if failed > 1 && matches!(fault.trouble, Trouble::Misses(_)) => {
            worded.reason +=
                &tr!(lang, " ({failed} of {all} are missed)", " ({all}개 중 {failed}개를 놓침)");
        }
        Some((failed, all)) if all > 1 && fault.case.is_some() => {
            worded.reason +=
                &tr!(lang, " (not passed: {failed} of {all})", " ({all}개 중 {failed}개 미통과)");
        }
        _ => {}
    }
    worded
}

fn trouble(what: &Trouble, case: Option<&str>, lang: Lang) -> Worded {
    let test = match case {
        Some(name) => tr!(lang, "the test “{name}”", "테스트 “{name}”"),
        None => tr!(lang, "the file of tests", "테스트 파일"),
    };
    let with = |output: String, reason: String| Worded { output: Some(output), ..reason.into() };
    match what {
        Trouble::Fails { message, check, place } => {
            let first = message.lines().next().unwrap_or_default();
            let reason = match (case, place) {
                (Some(_), None) => tr!(lang, "{test} fails", "{test} 실패"),
                (Some(_), Some(_)) => tr!(lang, "your code crashes in {test}: {first}", "{test} 도중 코드에서 오류가 났습니다: {first}"),
                (None, _) if first.starts_with("EOFError") => tr!(
                    lang,
                    "your file asks for input as soon as the tests import it; put the main program under `if __name__ == \"__main__\":`",
                    "테스트가 파일을 import하자마자 입력을 요구합니다. 메인 프로그램을 `if __name__ == \"__main__\":` 아래에 두세요"
                ),
                (None, _) => tr!(lang, "the tests could not start: {first}", "테스트를 시작하지 못했습니다: {first}"),
            };
            let output = check.iter().filter(|_| case.is_some()).chain([message]).cloned().collect::<Vec<_>>().join("\n");
            let (file, line) = place.clone().unzip();
            Worded { file, line, ..with(output, reason) }
        }
        Trouble::Missing(name) => tr!(
            lang,
            "{test} needs `{name}`, which your code does not define or export under that name",
            "{test}에 `{name}`이(가) 필요한데, 코드에 그 이름으로 정의되어 있지 않거나 내보내지 않았습니다"
        )
        .into(),
        Trouble::NoModule(name) => tr!(
            lang,
            "the tests import `{name}`, and no file of that name was handed in",
            "테스트가 `{name}`을(를) 불러오는데 그런 이름의 파일이 제출되지 않았습니다"
        )
        .into(),
        Trouble::DoesNotCompile(output) => {
            let missing = lazy_regex::regex_captures!(r"symbol: +\w+ (\w+)|[Uu]nresolved reference:? '?(\w+)", output);
            with(output.clone(), match missing.map(|(_, java, kotlin)| format!("{java}{kotlin}")) {
                Some(name) => trouble(&Trouble::Missing(name), case, lang).reason,
                None => tr!(
                    lang,
                    "{test} does not compile with your code; compare your names, parameters and types with the task's",
                    "{test}이(가) 제출한 코드와 함께 컴파일되지 않습니다. 이름, 매개변수, 타입을 과제 설명과 비교하세요"
                ),
            })
        }
        Trouble::Skipped => tr!(lang, "{test} was skipped, which is no pass", "{test}을(를) 건너뛰었습니다. 건너뛴 테스트는 통과가 아닙니다").into(),
        Trouble::Stopped(Ending::Exceeded(passed)) => {
            let what = limit(*passed, lang);
            tr!(lang, "in {test}, the program {what}", "{test}에서 {what}").into()
        }
        Trouble::Stopped(_) => tr!(
            lang,
            "the whole program ended in the middle of {test}; a function should return or raise, and not exit",
            "{test} 도중에 프로그램 전체가 끝났습니다. 함수는 프로그램을 끝내지 말고 값을 반환하거나 예외를 던져야 합니다"
        )
        .into(),
        Trouble::NotRun => tr!(lang, "{test} did not get to run", "{test}이(가) 실행되지 못했습니다").into(),
        Trouble::Hidden => tr!(lang, "a hidden test does not pass", "비공개 테스트를 통과하지 못했습니다").into(),
        Trouble::NoCase(only) if only.is_empty() => tr!(lang, "no test was found to run", "실행할 테스트를 찾지 못했습니다").into(),
        Trouble::NoCase(only) => tr!(
            lang,
            "no test ran whose name holds `{only}`, so a person should look",
            "이름에 `{only}`이(가) 들어간 테스트가 실행되지 않아 사람이 확인해야 합니다"
        )
        .into(),
        Trouble::NoFramework(name) => tr!(
            lang,
            "these tests need {name}, which is not on this machine yet. Run `homeplate fetch` with the same --assignment, and check again",
            "이 테스트에 필요한 {name}이(가) 아직 이 컴퓨터에 없습니다. 같은 --assignment로 `homeplate fetch`를 실행한 뒤 다시 검사하세요"
        )
        .into(),
        Trouble::OtherLanguage(language) => tr!(
            lang,
            "these tests are for {language}, and no source in that language was handed in",
            "이 테스트는 {language}용인데 그 언어의 소스 파일이 제출되지 않았습니다"
        )
        .into(),
        Trouble::NoTestFile(name) => tr!(lang, "your tests were not found; hand them in as {name}", "테스트를 찾지 못했습니다. {name} 파일로 제출하세요").into(),
        Trouble::IsTheModel(name) => tr!(
            lang,
            "this is the assignment's own model, which has no {name}; with one in its folder, this rule is proved too",
            "과제의 모범 답안에 {name} 파일이 없습니다. 같은 폴더에 넣으면 이 규칙도 검증됩니다"
        )
        .into(),
        Trouble::RejectsTheModel(why) => {
            let why = trouble(why, case, lang);
            let (reason, start) = (&why.reason, lang.pick("your tests must pass on a right solution, but", "올바른 풀이에서는 테스트가 모두 통과해야 합니다."));
            Worded { reason: format!("{start} {reason}"), ..why }
        }
        Trouble::Misses(number) => tr!(
            lang,
            "all your tests pass on wrong solution {number}, so they miss its mistake",
            "{number}번 오답 풀이에서도 테스트가 모두 통과해 그 실수를 잡아내지 못합니다"
        )
        .into(),
        Trouble::WrongOneIsBroken(number) => tr!(
            lang,
            "the assignment's wrong solution {number} does not load with these tests, so a person should look",
            "과제의 {number}번 오답 풀이를 이 테스트로 불러올 수 없어 사람이 확인해야 합니다"
        )
        .into(),
    }
}
