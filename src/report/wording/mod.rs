//! Puts findings into words that a beginner can act on, in English and Korean.

mod call;
mod code;
mod demand;
mod difference;
mod hint;
mod memory;
mod mismatch;
mod note;
mod suite;
mod turn;
mod worded;

pub use difference::visible;
pub use hint::hint;
pub use note::note;
pub use turn::limit as told_limit;
use worded::Worded;

use crate::base::language::{Lang, tr};
use crate::evidence::{Circumstance, DrawFault, Finding, HeldBack, Reason};
use crate::reply::Fault;
use crate::submission::{Lack, Unrunnable};

pub fn finding(finding: &Finding, lang: Lang) -> Worded {
    let worded = reason(finding, lang);
    match &finding.code {
        Some(shown) => code::with_its_lines(worded, shown, lang),
        None => worded,
    }
}

fn reason(finding: &Finding, lang: Lang) -> Worded {
    match &finding.reason {
        Reason::Turn(Fault::Code(fault)) => code::fault(fault, finding.code.as_ref(), lang),
        Reason::Turn(Fault::Differs(differing)) => {
            let mut worded = mismatch::mismatch(differing, lang);
            if finding.is_in_the_frame {
worded.reason += lang.pick("; no answer is wrong, only the text around it", ". 틀린 답은 없고 주변 문구만 다릅니다");
} else if finding.unclear.is_some() {
worded.reason += lang.pick(
"; that line may be harmless or a false answer, so a person should look",
". 이 줄이 단순한 안내인지 틀린 답인지 사람이 확인해야 합니다",
);
} else if finding.wanted_an_end {
                worded.reason += lang.pick(
                    "; all input was typed, and your program still waits for more",
                    ". 입력을 모두 넣었는데도 프로그램이 입력을 더 기다립니다",
                );
            }
            worded
        }
        Reason::Turn(fault) => turn::fault(fault, finding, lang),
        Reason::Call { .. } => call::fault(&finding.reason, lang),
        Reason::Source(fault) => demand::fault(fault, lang),
        Reason::Memory(fault) => memory::fault(fault, lang),
        Reason::Suite(fault) => suite::fault(fault, lang),
        Reason::Unrunnable(why) => unrunnable(why, lang),
        Reason::Draws { fault, games } => draws(fault, *games, lang).into(),
        Reason::TooLucky { says, times, tries, expected } => {
            let (says, expected) = (says.get(lang), expected.ceil());
            tr!(lang, "{says}: {times} times in {tries} tries, where luck would bring about {expected} at most", "{says}: {tries}번 중 {times}번이며, 우연이라면 많아야 {expected}번 정도입니다").into()
        }
        Reason::HeldBack(HeldBack::TheModelFailsIt) => tr!(
lang,
"the assignment's own model fails this rule, so nobody is graded by it. The instructor can see why with `homeplate verify`",
"과제의 모범 답안도 이 규칙을 통과하지 못해 채점하지 않습니다. 교수자가 `homeplate verify`로 원인을 볼 수 있습니다"
).into(),
Reason::HeldBack(HeldBack::DoingNothingPassesIt) => tr!(
lang,
"a program that does nothing passes this rule, so nobody is graded by it. The instructor must give it a test that demands something",
"아무 일도 하지 않는 프로그램도 이 규칙을 통과해서 채점하지 않습니다. 교수자가 무언가를 요구하는 검사를 추가해야 합니다"
).into(),
Reason::SameForAll => tr!(
lang,
"your program gives the same reply to inputs that should get different answers, so this proves nothing",
"서로 다른 답이 나와야 할 입력에 똑같이 응답해서 맞다고 볼 수 없습니다"
).into(),
Reason::AskedAgain => tr!(
lang,
"your program asked a question that the test does not have, which may be a refusal of good input, so a person should look",
"검사에 없는 질문을 했습니다. 올바른 입력을 거절한 것일 수 있어 사람이 확인해야 합니다"
).into(),
Reason::Refused(why) => why.get(lang).to_owned().into(),
        Reason::MainNeverCalled(name) => tr!(
            lang,
            "your file defines {name}() but never calls it, so nothing is printed. End the file with `if __name__ == \"__main__\": {name}()`. The grader called it to judge the other rules",
            "{name}() 함수를 정의만 하고 호출하지 않아서 아무것도 출력되지 않습니다. 파일 끝에 `if __name__ == \"__main__\": {name}()`을 넣으세요. 나머지 규칙은 채점기가 대신 호출해서 확인했습니다"
        )
        .into(),
        Reason::NotUnderstood => tr!(
            lang,
            "the grader found no way to play this program, so a person should look at it",
            "채점기가 이 프로그램의 진행 방식을 파악하지 못했습니다. 사람이 직접 확인해야 합니다"
        )
        .into(),
        Reason::DrawsOutOfReach => tr!(
            lang,
            "this test needs to choose the program's random numbers, and the grader could not, so a person should look. It can where a Python, C, C++, Java, Kotlin or JavaScript program draws one number at a time in a usual way, with no shuffle",
            "이 검사는 프로그램의 난수를 채점기가 정해야 하는데 그러지 못했습니다. 사람이 직접 확인해야 합니다. Python, C, C++, Java, Kotlin, JavaScript에서 섞기(shuffle) 없이 흔한 방법으로 하나씩 뽑으면 정할 수 있습니다"
        )
        .into(),
        Reason::OutputHeldBack => tr!(
            lang,
            "the program prints nothing until it ends, because its output is buffered. Check the source file instead of the .exe, or call fflush(stdout) before reading",
            "출력이 버퍼에 머물러서 프로그램이 끝날 때까지 아무것도 보이지 않습니다. .exe 대신 소스 파일을 검사하거나, 입력받기 전에 fflush(stdout)을 호출하세요"
        )
        .into(),
    }
}

pub fn circumstance(circumstance: &Circumstance, lang: Lang) -> String {
    match circumstance {
        Circumstance::FromRound(2) => tr!(
            lang,
            "only in the second game, not in the first",
            "첫 게임에서는 괜찮고 두 번째 게임에서만 나타납니다"
        ),
        Circumstance::FromRound(_) => tr!(
            lang,
            "only in later games, not in the first two",
            "처음 두 게임에서는 괜찮고 그 뒤의 게임에서만 나타납니다"
        ),
        Circumstance::AfterRounds(1) => {
            tr!(lang, "only once a game has been finished", "한 게임을 끝낸 뒤에만 나타납니다")
        }
        Circumstance::AfterRounds(_) => tr!(
            lang,
            "only once several games have been finished",
            "여러 게임을 끝낸 뒤에만 나타납니다"
        ),
        Circumstance::After(line) if line.is_empty() => {
            tr!(lang, "only after an empty line", "빈 줄을 입력한 뒤에만 나타납니다")
        }
        Circumstance::After(line) => tr!(
            lang,
            "only after an input such as `{line}`",
            "`{line}` 같은 입력 뒤에만 나타납니다"
        ),
        Circumstance::Sometimes => tr!(
            lang,
            "not every time: it may depend on your program's random numbers",
            "매번 나타나지는 않습니다. 프로그램이 뽑은 난수에 따라 다를 수 있습니다"
        ),
    }
}

/// For an instructor's own program, in English.
pub fn why_unrunnable(why: &Unrunnable) -> String {
    match why {
        Unrunnable::BuildFailed { output, .. } => format!("it does not compile:\n{output}"),
        other => unrunnable(other, Lang::En).reason,
    }
}

fn unrunnable(why: &Unrunnable, lang: Lang) -> Worded {
    match why {
        Unrunnable::NoProgram => tr!(
            lang,
            "no program was found: there is no source file in a known language, and no executable",
            "프로그램을 찾지 못했습니다. 지원하는 언어의 소스 파일도, 실행 파일도 없습니다"
        )
        .into(),
        Unrunnable::Unreadable(files) => {
            let files = files[..files.len().min(5)].join(", ");
            tr!(
                lang,
                "no program was found, but the work may be in {files}, for which this assignment has no toolchain; hand in the source files themselves",
                "프로그램을 찾지 못했습니다. {files} 파일은 이 과제의 도구로 읽을 수 없으니 소스 파일을 그대로 제출하세요"
            )
            .into()
        }
        Unrunnable::LanguageRefused { language, accepted } => {
            let accepted = accepted.join(", ");
            tr!(lang, "this assignment accepts {accepted}, not {language}", "이 과제는 {accepted}만 받습니다. 제출한 것은 {language}입니다").into()
        }
        Unrunnable::BuildFailed { output, ending } => {
            let reason = match ending {
                crate::process::Ending::Exceeded(limit) => {
                    let what = turn::limit(*limit, lang);
                    tr!(lang, "your program does not compile: the compiler {what}", "컴파일되지 않습니다. 컴파일러가 {what}")
                }
                _ => tr!(lang, "your program does not compile; the compiler's message is above", "컴파일되지 않습니다. 위의 컴파일러 메시지를 확인하세요"),
            };
            Worded { output: Some(output.clone()), ..reason.into() }
        }
        Unrunnable::Lacks(what) => lack(what, lang).into(),
        Unrunnable::NoMainClass => tr!(lang, "your program compiles, but has no main function to start", "컴파일은 되지만 시작할 main 함수가 없습니다").into(),
        Unrunnable::ScriptHasCrlf => tr!(
            lang,
            "the script's first line ends with a Windows line break (CRLF), so it cannot be started. Save it with LF",
            "스크립트 첫 줄이 Windows 줄바꿈(CRLF)으로 끝나서 실행할 수 없습니다. LF로 저장하세요"
        )
        .into(),
    }
}

fn lack(lack: &Lack, lang: Lang) -> String {
    match lack {
        Lack::Library(name) => tr!(
            lang,
            "the program needs `{name}`, which this machine does not have. If it is your own file, hand it in too. If it is a library, the instructor can supply it in the assignment's `[libraries]`",
            "프로그램에 필요한 `{name}`이(가) 이 컴퓨터에 없습니다. 직접 만든 파일이라면 함께 제출하세요. 라이브러리라면 교수자가 과제의 `[libraries]`에 넣어 제공할 수 있습니다"
        ),
        Lack::Unfetched(name) => tr!(
            lang,
            "the program needs `{name}`, and the assignment's libraries are not on this machine yet. Run `homeplate fetch` with the same --assignment, and check again",
            "프로그램에 `{name}`이(가) 필요한데 과제의 라이브러리를 아직 받지 않았습니다. 같은 --assignment로 `homeplate fetch`를 실행한 뒤 다시 검사하세요"
        ),
        Lack::Compiler(said) => tr!(
            lang,
            "this machine's compiler says `{said}`, where another may accept the program. Change that line, or the instructor can name the course's compiler in the assignment's `[tool]`",
            "이 컴퓨터의 컴파일러는 `{said}` 오류를 내지만 다른 컴파일러에서는 통과할 수 있습니다. 그 줄을 고치거나, 교수자가 과제의 `[tool]`에 수업용 컴파일러를 지정할 수 있습니다"
        ),
        Lack::Version { tool, needed, installed } => tr!(
            lang,
            "the program seems to need {tool} {needed} or later, and this machine has {installed}. Install a newer one, and check again",
            "프로그램에 {tool} {needed} 이상이 필요해 보이는데 이 컴퓨터에는 {installed} 버전이 있습니다. 새 버전을 설치한 뒤 다시 검사하세요"
        ),
    }
}

fn draws(fault: &DrawFault, games: usize, lang: Lang) -> String {
    match fault {
        DrawFault::AlwaysTheSame(value) => tr!(
            lang,
            "it is always {value}: in every game and every run, over four different seconds",
            "서로 다른 시각에 네 번 확인해도, 게임과 실행에 상관없이 항상 {value}입니다"
        ),
        DrawFault::SameOnEveryRun(value) => tr!(
            lang,
            "every run begins with {value}, over four different seconds, as if the seed were fixed",
            "서로 다른 시각에 네 번 실행해도 첫 값이 항상 {value}입니다. 시드가 고정된 것 같습니다"
        ),
        DrawFault::SameInEveryGame(value) => tr!(
            lang,
            "a new game draws nothing new: it stayed {value} for four games, in four different seconds",
            "새 게임에서 새로 뽑지 않습니다. 서로 다른 시각에 시작한 네 게임이 모두 {value}였습니다"
        ),
        DrawFault::Handful(different) => {
            tr!(
                lang,
                "in {games} games, only {different} different values came",
                "{games}게임 동안 서로 다른 값이 {different}개밖에 나오지 않았습니다"
            )
        }
        DrawFault::Never(what) => {
            let what = what.get(lang);
            tr!(lang, "in {games} games, {what}", "{games}게임 동안 {what}")
        }
    }
}
