//! Words for what can go wrong in a turn.

use super::Worded;
use super::difference::first_difference;
use crate::base::language::{Lang, tr};
use crate::console::Typed;
use crate::evidence::{Finding, Stop};
use crate::process::{Ending, Limit};
use crate::reply::{Crash, Fault, as_seen, shape};
use crate::report::text::likeness;

pub fn fault(fault: &Fault, finding: &Finding, lang: Lang) -> Worded {
    let mut worded = Worded {
        wanted: wanted(finding, fault, lang),
        got: Some(got(finding, fault, lang)),
        ..reason(fault, finding, lang).into()
    };
    match fault {
        // Where a refusal is to blame, the mistake is not at the line that crashes later.
        Fault::Stopped { crash: Crash { place: Some((file, line)), .. }, .. }
            if !finding.is_a_refusals_doing() =>
        {
            (worded.file, worded.line) = (Some(file.clone()), Some(*line))
        }
        Fault::WrongValues { wanted, line, .. } => {
            let wanted = wanted.get(lang);
            // In other words than the homework's, the first difference would be beside the point.
            let is_worded_alike = |bare: &&str| likeness(&shape(bare), &shape(line)) > 0.8;
            let bare = unquoted(wanted).filter(is_worded_alike);
            worded.difference = bare.and_then(|bare| first_difference(bare, line, false, lang));
            (worded.wanted, worded.got) = (Some(wanted.to_owned()), Some(format!("`{line}`")))
        }
        Fault::Missing { message, .. } => {
            let compare =
                |bare| first_difference(bare, &as_seen(nearest_line(bare, finding)?), false, lang);
            worded.difference = unquoted(message.get(lang)).and_then(compare);
        }
        Fault::Wording { wanted } => {
            worded.wanted = Some(format!("`{wanted}`"));
            if let Some(line) = nearest_line(wanted, finding) {
                let tidy =
                    line.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
                (worded.got, worded.difference) =
                    (Some(format!("`{line}`")), first_difference(wanted, &tidy, true, lang));
            }
        }
        Fault::Failed(_) | Fault::Endless { .. } => (worded.wanted, worded.got) = (None, None),
        _ => {}
    }
    if worded.wanted.is_none() {
        worded.got = None;
    }
    worded
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('`')?.strip_suffix('`').filter(|bare| !bare.contains('`'))
}

/// The line of the last reply that was most likely meant to be this text.
fn nearest_line<'a>(text: &str, finding: &'a Finding) -> Option<&'a str> {
    let lines = finding.dialogue.last()?.printed.lines().map(str::trim).take(200);
    let scored =
        lines.map(|line| (likeness(text, line), line)).filter(|(likeness, _)| *likeness > 0.5);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line)| line)
}

fn wanted(finding: &Finding, fault: &Fault, lang: Lang) -> Option<String> {
    let messages = finding.wanted.iter().map(|message| message.get(lang).to_owned());
    let end = finding.wanted_an_end.then(|| match fault {
        Fault::NoError => tr!(lang, "the program ends with an error", "오류를 내며 종료"),
        _ => tr!(lang, "the program ends", "프로그램 종료"),
    });
    let parts: Vec<String> = messages.chain(end).collect();
    (!parts.is_empty()).then(|| parts.join(lang.pick(", then ", " → ")))
}

fn got(finding: &Finding, fault: &Fault, lang: Lang) -> String {
    const MOST_LINES: usize = 3;
    if let Fault::Stopped { ending, .. } = fault {
        return match ending {
            Ending::Exceeded(_) => {
                tr!(lang, "the program had to be stopped", "프로그램을 강제로 멈춤")
            }
            _ => tr!(lang, "the program ended with an error", "오류로 종료"),
        };
    }
    let printed = finding.dialogue.last().map_or("", |exchange| &exchange.printed);
    let lines: Vec<&str> = printed.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let shown = lines.iter().take(MOST_LINES).map(|line| format!("`{line}`"));
    let more = (lines.len() > MOST_LINES).then(|| "…".to_owned());
    let end = match fault {
        Fault::EndedEarly { .. } => Some(tr!(lang, "the program ends", "프로그램 종료")),
        Fault::NoError => Some(tr!(lang, "the program ends normally", "정상 종료")),
        _ => None,
    };
    let parts: Vec<String> = shown.chain(more).chain(end).collect();
    if parts.is_empty() {
        tr!(lang, "nothing", "아무 출력도 없음")
    } else {
        parts.join(lang.pick(", then ", " → "))
    }
}

fn reason(fault: &Fault, finding: &Finding, lang: Lang) -> String {
    let last_typed = finding.dialogue.last().map(|exchange| &exchange.typed);
    let cause = match fault {
        Fault::Silent => tr!(
            lang,
            "your program printed nothing, and waited for input",
            "아무것도 출력하지 않고 입력을 기다립니다"
        ),
        Fault::Missing { message, taken: Some((line, other)) } => {
            let message = message.get(lang);
            tr!(
                lang,
                "your program did not print {message}; `{line}` was read as the message `{other}`",
                "{message} 출력이 없습니다. `{line}` 줄은 `{other}` 메시지로 읽혔습니다"
            )
        }
        Fault::Missing { message, .. } => {
            let message = message.get(lang);
            tr!(lang, "your program did not print {message}", "{message} 출력이 없습니다")
        }
        Fault::Unexpected { line, read_as, .. } => tr!(
            lang,
            "your program printed `{line}`, which reads as the message `{read_as}` and does not belong here",
            "여기서 나오면 안 되는 `{line}` 출력이 있습니다(`{read_as}` 메시지로 읽힘)"
        ),
        Fault::Repeated { line, times } => tr!(
            lang,
            "your program printed a line like `{line}` {times} times, instead of once",
            "`{line}` 같은 줄을 한 번이 아니라 {times}번 출력했습니다"
        ),
        Fault::OutOfOrder { line, before } => tr!(
            lang,
            "`{line}` must come after `{before}`",
            "`{line}` 줄은 `{before}` 다음에 나와야 합니다"
        ),
        Fault::WrongValues { explanation: Some(explanation), .. } => {
            explanation.get(lang).to_owned()
        }
        Fault::WrongValues { .. } => {
            tr!(lang, "your program's answer is not the right one", "프로그램의 답이 맞지 않습니다")
        }
        Fault::StillAsking if last_typed == Some(&Typed::EndOfInput) => {
            tr!(
                lang,
                "your program keeps asking after input has ended",
                "입력이 끝났는데도 계속 입력을 기다립니다"
            )
        }
        Fault::StillAsking => tr!(
            lang,
            "your program asked again instead of ending",
            "종료하지 않고 다시 입력을 기다립니다"
        ),
        Fault::EndedEarly { silently: true } => tr!(
            lang,
            "your program printed nothing, and ended",
            "아무것도 출력하지 않고 종료했습니다"
        ),
        Fault::EndedEarly { .. } => tr!(
            lang,
            "your program ended instead of waiting for input",
            "입력을 기다리지 않고 종료했습니다"
        ),
        Fault::NoError => tr!(
            lang,
            "your program ended normally instead of with an error",
            "오류를 내며 끝나야 하는데 정상 종료했습니다"
        ),
        Fault::NotRaised(name) => tr!(
            lang,
            "your program should end with an uncaught {name} here",
            "여기서는 {name} 예외를 내며 끝나야 합니다"
        ),
        Fault::WrongStatus { wanted, got } => tr!(
            lang,
            "your program ended with exit status {got}, instead of {wanted}",
            "종료 코드가 {wanted}이어야 하는데 {got}입니다"
        ),
        Fault::NotWritten(file) => tr!(
            lang,
            "your program did not write the file {file}",
            "{file} 파일을 만들지 않았습니다"
        ),
        Fault::Written(file) => tr!(
            lang,
            "your program left the file {file}, which must not be there",
            "없어야 하는 {file} 파일이 남아 있습니다"
        ),
        Fault::BytesDiffer { file, offset, wanted, got } => {
            let byte = |it: Option<u8>| {
                it.map_or(tr!(lang, "its end", "파일의 끝"), |it| format!("{it:#04x}"))
            };
            let (ours, theirs, length, size) = (byte(wanted.0), byte(got.0), wanted.1, got.1);
            tr!(
                lang,
                "after the run, {file} first differs at offset {offset}: wanted {ours}, got {theirs}; it should have {length} bytes, and has {size}",
                "실행 후의 {file} 파일이 오프셋 {offset}에서 처음 다릅니다. 기대: {ours}, 실제: {theirs}. 크기는 {length}바이트여야 하고 {size}바이트입니다"
            )
        }
        Fault::Forbidden { text, .. } => tr!(
            lang,
            "your program printed `{text}`, which it must not here",
            "여기서 출력하면 안 되는 `{text}` 출력이 있습니다"
        ),
        Fault::Rejected(why) if why.is_empty() => tr!(
            lang,
            "the instructor's checker does not accept this output",
            "채점 프로그램이 이 출력을 받아들이지 않습니다"
        ),
        Fault::Rejected(why) => why.clone(),
        Fault::CheckerBroke(_) => tr!(
            lang,
            "the instructor's checker broke down on this output, so a person must look",
            "채점 프로그램이 이 출력에서 멈춰 사람이 확인해야 합니다"
        ),
        Fault::Differs(_) | Fault::Code(_) => String::new(),
        Fault::Stopped { ending, crash } => match finding.stop().filter(|_| crash.line.is_none()) {
            Some(Stop::Recursed(call)) if matches!(ending, Ending::Signalled(_)) => {
                let function = &call.function;
                tr!(
                    lang,
                    "your program ran out of stack: {function} calls itself without end",
                    "스택이 넘쳤습니다. {function} 함수의 재귀 호출이 끝나지 않습니다"
                )
            }
            Some(Stop::OutgrewTheStack(call)) => {
                let function = &call.function;
                tr!(
                    lang,
                    "your program ran out of stack: a local array of {function} is too large",
                    "스택이 넘쳤습니다. {function} 함수의 지역 배열이 너무 큽니다"
                )
            }
            _ => stopped(*ending, crash, lang),
        },
        Fault::Failed(says) => says.get(lang).to_owned(),
        Fault::NoOutcome => tr!(
            lang,
            "this reply is none of those that the homework allows here",
            "여기서 나올 수 있는 응답이 아닙니다"
        ),
        Fault::Endless { turns } => tr!(
            lang,
            "after {turns} turns the game had still not ended",
            "{turns}번을 입력해도 게임이 끝나지 않았습니다"
        ),
        Fault::Wording { .. } => {
            tr!(lang, "the text differs from the homework's", "문구가 과제와 다릅니다")
        }
    };
    if finding.is_a_refusals_doing() {
        return tr!(
            lang,
            "after this kind of input, play does not go on as before: {cause}",
            "이런 입력을 받은 뒤에는 하던 대로 이어지지 않습니다: {cause}"
        );
    }
    cause
}

fn stopped(ending: Ending, crash: &Crash, lang: Lang) -> String {
    let place = crash
        .place
        .as_ref()
        .map(|(file, line)| tr!(lang, " at {file}, line {line}", "{file} {line}번째 줄에서 "))
        .unwrap_or_default();
    match (ending, &crash.line) {
        (Ending::Exceeded(passed), _) => {
            let what = limit(passed, lang);
            tr!(lang, "your program {what}", "프로그램이 {what}")
        }
        (_, Some(line)) => {
            tr!(lang, "your program crashed{place}: {line}", "{place}오류로 멈췄습니다: {line}")
        }
        (Ending::Signalled(signal), None) => {
            let cause = match signal {
                11 | 7 | 10 => tr!(
                    lang,
                    "a segmentation fault, which means that it used memory that is not its own",
                    "잘못된 메모리 접근(segmentation fault)"
                ),
                8 => tr!(
                    lang,
                    "an arithmetic error, such as dividing by zero",
                    "0으로 나누기 같은 연산 오류"
                ),
                6 => tr!(lang, "it aborted", "비정상 중단(abort)"),
                _ => tr!(lang, "it was ended by signal {signal}", "시그널 {signal}"),
            };
            tr!(lang, "your program crashed: {cause}", "오류로 멈췄습니다: {cause}")
        }
        // Windows reports a crash as a status with the top bits set.
        (Ending::Exited(status), None) if status < 0 => tr!(
            lang,
            "your program crashed with status {status:#x}",
            "오류로 멈췄습니다(상태 {status:#x})"
        ),
        (Ending::Exited(status), None) => {
            tr!(
                lang,
                "your program ended with exit status {status}, which means an error; a normal end is 0",
                "종료 코드 {status}(오류)로 끝났습니다. 정상 종료는 0입니다"
            )
        }
    }
}

/// Completes a sentence whose subject is the program.
pub fn limit(limit: Limit, lang: Lang) -> String {
    match limit {
        Limit::Wall(seconds) => tr!(
            lang,
            "hung: it did not answer, ask for input or end within the time limit of {seconds} s",
            "제한 시간 {seconds}초 동안 입력을 받지도 끝나지도 않고 멈춰 있었습니다"
        ),
        Limit::Cpu(seconds) => tr!(
            lang,
            "kept computing, and was stopped for the time limit of {seconds} s; look for a loop that never ends",
            "CPU 제한 시간 {seconds}초를 넘겼습니다. 끝나지 않는 반복문이 있는지 확인하세요"
        ),
        Limit::Memory(most) => {
            tr!(lang, "used more than {most} MB of memory", "메모리를 {most} MB 넘게 썼습니다")
        }
        Limit::Processes(most) => tr!(
            lang,
            "started more than {most} processes, or far too many threads",
            "프로세스를 {most}개 넘게, 또는 스레드를 너무 많이 만들었습니다"
        ),
        Limit::FileSize(most) => {
            tr!(lang, "wrote a file of more than {most} MB", "{most} MB가 넘는 파일을 만들었습니다")
        }
        Limit::Disk(most) => {
            tr!(lang, "used more than {most} MB of disk", "디스크를 {most} MB 넘게 썼습니다")
        }
        Limit::Output(most) => tr!(
            lang,
            "printed more than {most} KB of output without waiting for input; look for a loop that never ends",
            "입력을 기다리지 않고 {most} KB 넘게 출력했습니다. 끝나지 않는 반복문이 있는지 확인하세요"
        ),
    }
}
