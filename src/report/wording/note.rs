//! Words for remarks that change no verdict.

use crate::base::language::{Lang, tr};
use crate::evidence::Note;
use crate::report::text::clip;
use crate::submission::{PassedOver, Unrunnable};

pub fn note(note: &Note, lang: Lang) -> String {
    let first_few = |names: &[String]| {
        names[..names.len().min(5)].join(", ") + if names.len() > 5 { ", …" } else { "" }
    };
    match note {
        Note::OutOfTime(seconds) => tr!(
            lang,
            "Exploration stopped after {seconds} s, so less was tried than usual. Every written scenario was played.",
            "탐색을 {seconds}초에서 멈춰 평소보다 적게 시도했습니다. 정해진 시나리오는 모두 확인했습니다."
        ),
        Note::TestsNotRun { rule, tests, draws } => {
            let (count, tests) = (
                tests.len(),
                first_few(&tests.iter().map(|test| test.get(lang).to_owned()).collect::<Vec<_>>()),
            );
            tr!(
                lang,
                "{rule}: {count} test(s) not run, since {draws} independent draws are too few to judge that {tests}.",
                "{rule}: 독립된 표본이 {draws}개뿐이어서 검사 {count}개를 건너뛰었습니다({tests})."
            )
        }
        Note::FewerGames(games) => {
            tr!(
                lang,
                "Each game needs a new process, so only {games} games were played.",
                "게임마다 프로그램을 새로 실행해야 해서 {games}게임만 진행했습니다."
            )
        }
        Note::Covered { sample, seen, possible } => tr!(
            lang,
            "{sample}: {seen} of the {possible} possible values were drawn and played against.",
            "{sample}: 가능한 값 {possible}개 중 {seen}개가 나왔고, 각각 플레이해 확인했습니다."
        ),
        Note::Renamed { old, new } => tr!(
            lang,
            "{old} was graded as {new}, the name that it needs.",
            "{old} 파일을 올바른 이름인 {new}(으)로 바꿔 채점했습니다."
        ),
        Note::Garbled => tr!(
            lang,
            "Your program printed invalid UTF-8 (and not CP949 either), which is shown as \u{fffd}.",
            "UTF-8도 CP949도 아닌 바이트를 출력했습니다. 이 부분은 \u{fffd}로 표시됩니다."
        ),
        Note::ChoseEntry { entry, others } => {
            let others = first_few(others);
            tr!(
                lang,
                "Graded {entry}, not {others}. Use --entry to pick another.",
                "채점한 파일은 {entry}입니다(다른 후보: {others}). 바꾸려면 --entry를 쓰세요."
            )
        }
        Note::PassedOver(PassedOver { entry, why }) => match why {
            Some(Unrunnable::BuildFailed { output, .. }) => {
                let error =
                    output.lines().find(|line| line.contains("error")).or(output.lines().next());
                let error = clip(error.unwrap_or_default());
                tr!(
                    lang,
                    "{entry} was passed over because it does not compile: {error}",
                    "{entry} 파일은 컴파일되지 않아 건너뛰었습니다: {error}"
                )
            }
            _ => tr!(
                lang,
                "{entry} was passed over because it does not start and play as the homework does.",
                "{entry} 파일은 과제대로 시작해 진행되지 않아 건너뛰었습니다."
            ),
        },
        Note::NonePlays => tr!(
            lang,
            "None of the programs that were tried plays as the homework does, so a person should say which is meant, with --entry.",
            "실행해 본 프로그램 중 과제대로 진행되는 것이 없습니다. 어느 파일인지 사람이 --entry로 정해야 합니다."
        ),
        Note::SavedAs { file, encoding } => tr!(
            lang,
            "{file} is saved as {encoding}, which may be the cause. Save it as plain UTF-8.",
            "{file} 파일이 {encoding} 인코딩으로 저장되어 있어 원인일 수 있습니다. UTF-8로 저장하세요."
        ),
        Note::LinksLeftOut(names) => {
            let names = first_few(names);
            tr!(
                lang,
                "Links that do not lead to a file of the submission were left out: {names}.",
                "제출물 안의 파일을 가리키지 않는 링크는 제외했습니다: {names}."
            )
        }
        Note::FunctionPrints(function) => {
            tr!(
                lang,
                "{function} prints something. That costs nothing, but is probably left from debugging.",
                "{function} 함수가 무언가를 출력합니다. 감점은 없지만 디버깅용이라면 지우세요."
            )
        }
        Note::RunsOnImport(line) => tr!(
            lang,
            "Line {line} runs on import, and asks for input, fails or hangs there. If it starts the game, put it under `if __name__ == \"__main__\":`.",
            "{line}번째 줄이 import할 때 실행되어 입력을 기다리거나 멈춥니다. 게임을 시작하는 줄이라면 `if __name__ == \"__main__\":` 아래로 옮기세요."
        ),
    }
}
