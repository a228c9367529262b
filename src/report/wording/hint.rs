//! Chooses the hint that fits the cause. A rule's own hint is about a wrong answer, and misleads
//! where the program crashes, hangs or never gets as far as answering.

use crate::assignment::Assignment;
use crate::assignment::model::Rule;
use crate::base::language::{Lang, tr};
use crate::evidence::{CallFault, Finding, Reason, Stop};
use crate::process::{Ending, Limit};
use crate::reply::{Crash, Fault};
use crate::submission::Unrunnable;

pub fn hint(finding: &Finding, rule: &Rule, assignment: &Assignment, lang: Lang) -> Option<String> {
    let own = || Some(rule.hint.get(lang).to_owned()).filter(|hint| !hint.is_empty());
    match &finding.reason {
        Reason::Turn(_) if let Some(Stop::Recursed(_)) = finding.stop() => Some(tr!(
            lang,
            "Give the function a case in which it returns without calling itself, and check that each call comes closer to that case.",
            "자신을 호출하지 않고 반환하는 경우가 있는지, 호출할 때마다 그 경우에 가까워지는지 확인하세요."
        )),
        Reason::Turn(_) if let Some(Stop::OutgrewTheStack(_)) = finding.stop() => Some(tr!(
            lang,
            "Make the array smaller, declare it `static`, or move it out of the function.",
            "배열을 줄이거나, `static`으로 선언하거나, 함수 밖으로 옮기세요."
        )),
        Reason::Turn(fault) if finding.code.is_some() => match fault {
            Fault::Stopped { ending: Ending::Exceeded(_), .. } => Some(endless_loop(finding, lang)),
            _ => own(),
        },
        Reason::Turn(fault) => for_a_turn(fault, finding, assignment, lang)
            .or_else(own)
            .or_else(|| for_a_crash(fault, finding, lang)),
        Reason::Call { fault: CallFault::Stopped(ending), .. } if ending.is_timeout() => {
            Some(endless_loop(finding, lang))
        }
        Reason::Call { .. } | Reason::Draws { .. } => own(),
        Reason::Suite(fault) => own().filter(|_| fault.is_about_an_answer()),
        Reason::Unrunnable(Unrunnable::BuildFailed { .. }) => Some(tr!(
            lang,
            "Mend the compiler's first error and check again. The later ones often follow from it.",
            "컴파일러의 첫 번째 오류부터 고치고 다시 검사하세요. 뒤의 오류는 그 때문에 생긴 경우가 많습니다."
        )),
        _ => None,
    }
}

fn endless_loop(finding: &Finding, lang: Lang) -> String {
    if let Some(Stop::Loops(_)) = finding.stop() {
        return tr!(
            lang,
            "Check that something inside this loop changes what its condition tests, or leaves the loop.",
            "조건에 쓰인 값이 이 반복문 안에서 바뀌는지, 또는 반복문을 빠져나가는 곳이 있는지 확인하세요."
        );
    }
    tr!(
        lang,
        "Find the loop that runs here, and check that something inside it changes what its condition tests.",
        "이때 실행되는 반복문을 찾아, 조건에 쓰인 값이 반복문 안에서 바뀌는지 확인하세요."
    )
}

fn for_a_crash(fault: &Fault, finding: &Finding, lang: Lang) -> Option<String> {
    const SIGSEGV: i32 = 11;
    let Fault::Stopped { ending, crash } = fault else { return None };
    Some(match ending {
        Ending::Signalled(SIGSEGV) => tr!(
            lang,
            "Look for a `scanf` without `&`, an index outside its array, or a pointer that was never set.",
            "`scanf`에서 `&`를 빠뜨렸는지, 배열의 범위를 벗어났는지, 초기화하지 않은 포인터를 쓰는지 확인하세요."
        ),
        Ending::Exited(1..) if *crash == Crash::default() => tr!(
            lang,
            "Look at what `main` returns here, and at each call of `exit`.",
            "이때 `main`이 반환하는 값과 `exit`를 호출하는 곳을 살펴보세요."
        ),
        _ if crash.place.is_some()
            && finding.dialogue.len() <= 1
            && finding.spec.args.is_empty() =>
        {
            tr!(
                lang,
                "Your program stops before it reads anything. Start with the line that the error names.",
                "입력을 받기도 전에 멈춥니다. 오류에 적힌 줄부터 살펴보세요."
            )
        }
        _ => tr!(
            lang,
            "Run your program, type the same lines, and print the values that it uses just before it stops.",
            "프로그램을 직접 실행해 같은 입력을 넣고, 멈추기 직전에 쓰는 값을 출력해 보세요."
        ),
    })
}

fn for_a_turn(
    fault: &Fault,
    finding: &Finding,
    assignment: &Assignment,
    lang: Lang,
) -> Option<String> {
    let played = finding.origin.attempt.map(|attempt| &assignment.moves[attempt.move_id]);
    let move_ = played.unwrap_or(&assignment.start);
    let state = move_.outcomes()[0].to.as_ref().or(move_.to.as_ref()).or(move_.from.first());
    let asking = match state
        .and_then(|state| assignment.wording.prompts.get(state))
        .map(|prompt| prompt.trim())
    {
        Some(prompt) => tr!(lang, "asks `{prompt}`", "`{prompt}` 입력을 받지"),
        None => tr!(lang, "asks for the next input", "다음 입력을 받지"),
    };
    // A test does not say whether its input is good, and its rule's hint may be about just this crash.
    let is_a_tests =
        played.is_none() && (finding.dialogue.len() > 1 || !finding.spec.args.is_empty());
    let is_bad_input =
        is_a_tests || move_.is_a_refusal() || move_.last || move_.outcomes()[0].must_end();
    let is_a_refusal = |name: &String| {
        let mut refusals = assignment.moves.values().filter(|other| other.is_a_refusal());
        refusals.any(|other| {
            other.outcomes().iter().any(|outcome| outcome.expected_names().any(|one| one == name))
        })
    };
    Some(match fault {
        _ if finding.is_a_refusals_doing() => tr!(
            lang,
            "Look at what your program does after such an input: it must not draw again, read an extra line or leave the loop.",
            "이런 입력 뒤에 하는 일을 살펴보세요. 값을 새로 뽑거나, 한 줄을 더 읽거나, 반복문을 벗어나면 안 됩니다."
        ),
        Fault::Stopped {
            ending: Ending::Exceeded(Limit::Cpu(_) | Limit::Wall(_) | Limit::Output(_)),
            ..
        } if !move_.end_input => endless_loop(finding, lang),
        Fault::Stopped { .. } if !is_bad_input => return for_a_crash(fault, finding, lang),
        Fault::EndedEarly { .. }
            if (finding.dialogue.len() <= 1 && assignment.has_moves()) || finding.said_it_all =>
        {
            tr!(
                lang,
                "Your program ends here, and never {asking}. Read input in a loop that goes on until the user is done.",
                "프로그램이 {asking} 않고 여기서 끝납니다. 사용자가 끝낼 때까지 반복문 안에서 입력을 받으세요."
            )
        }
        Fault::Unexpected { is_a_question: true, .. } if finding.said_it_all => tr!(
            lang,
            "Your program skips ahead here, and never {asking}. Check the condition of that loop, and reset its variables each time.",
            "프로그램이 {asking} 않고 다음 단계로 넘어갑니다. 그 반복문의 조건과, 변수를 매번 초기화하는지 확인하세요."
        ),
        Fault::Unexpected { read_as, .. }
            if !is_bad_input && !finding.origin.is_fixed && is_a_refusal(read_as) =>
        {
            tr!(
                lang,
                "This input is valid, but your program refuses it. Look at the test that decides what is valid.",
                "올바른 입력인데 프로그램이 거절합니다. 입력이 올바른지 판단하는 부분을 살펴보세요."
            )
        }
        _ => return None,
    })
}
