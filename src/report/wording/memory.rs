//! Words for a misuse of memory.

use super::worded::Worded;
use crate::base::language::{Lang, tr};
use crate::evidence::{MemoryFault, Misuse, StackFrame};
use crate::report::model::At;

pub fn fault(fault: &MemoryFault, lang: Lang) -> Worded {
    let mut reason = match fault.kind {
        Misuse::Leak { may_be_the_tests: true, .. } => tr!(
            lang,
            "memory that is allocated here is never freed. If the test's lines ask your code to free it, mend that; if they do not, the test is at fault. With a `model`, homeplate could tell",
            "여기서 할당한 메모리가 해제되지 않습니다. 검사 코드가 해제를 요청했다면 내 코드를 고쳐야 하고, 아니라면 검사의 잘못입니다. 과제에 `model`이 있으면 homeplate가 판단할 수 있습니다"
        ),
        Misuse::Leak { bytes, blocks, .. } => {
            let s = if blocks == 1 { "" } else { "s" };
            tr!(
                lang,
                "memory that is allocated here is never freed; the program ends with {bytes} bytes in {blocks} block{s}",
                "여기서 할당한 메모리를 해제하지 않습니다. 끝날 때 {blocks}개 블록, {bytes}바이트가 남습니다"
            )
        }
        Misuse::Overrun { writes: true } => tr!(
            lang,
            "your program writes outside an array or a block of memory; a string needs one more byte, for its final '\\0'",
            "배열이나 할당한 메모리의 범위 밖에 씁니다. 문자열에는 끝의 '\\0'이 들어갈 1바이트가 더 필요합니다"
        ),
        Misuse::Overrun { writes: false } => tr!(
            lang,
            "your program reads outside an array or a block of memory",
            "배열이나 할당한 메모리의 범위 밖을 읽습니다"
        ),
        Misuse::AfterFree => tr!(
            lang,
            "your program uses memory after freeing it",
            "이미 해제한 메모리를 사용합니다"
        ),
        Misuse::OutOfScope => tr!(
            lang,
            "your program uses a local variable that no longer exists",
            "이미 사라진 지역 변수를 사용합니다"
        ),
        Misuse::FreedTwice => {
            tr!(lang, "your program frees the same memory twice", "같은 메모리를 두 번 해제합니다")
        }
        Misuse::WrongFree => tr!(
            lang,
            "your program frees memory that was not allocated, or was allocated in another way",
            "할당하지 않았거나 다른 방식으로 할당한 메모리를 해제합니다"
        ),
        Misuse::Stray => tr!(
            lang,
            "your program uses memory that is not its own",
            "자기 것이 아닌 메모리를 사용합니다"
        ),
        Misuse::Unchecked => tr!(
            lang,
            "this machine could not check the use of memory. That needs Linux, and a compiler with AddressSanitizer (on Debian or Ubuntu: apt install gcc g++; on Fedora: dnf install libasan)",
            "이 컴퓨터에서는 메모리 사용을 검사할 수 없습니다. Linux와 AddressSanitizer를 지원하는 컴파일러가 필요합니다(Debian, Ubuntu: apt install gcc g++, Fedora: dnf install libasan)"
        ),
    };
    if let Some(StackFrame { file, line, .. }) = &fault.allocated {
        reason += &tr!(lang, ". It was allocated at {file}:{line}", ". 할당한 곳: {file}:{line}");
    }
    if let Some(StackFrame { file, line, .. }) = &fault.freed {
        reason += &tr!(lang, ", and freed at {file}:{line}", ", 해제한 곳: {file}:{line}");
    }
    let at = fault.at.as_ref();
    Worded {
        file: at.map(|it| it.file.clone()),
        line: at.map(|it| it.line),
        at: Some(At::Stands),
        ..reason.into()
    }
}
