//! Words for a demand on the source that is not met.

use super::worded::Worded;
use crate::assignment::model::Demand;
use crate::base::language::{Lang, tr};
use crate::evidence::{LineOfCode, SourceFault};
use crate::report::model::At;
use crate::syntax::Construct;

pub fn fault(fault: &SourceFault, lang: Lang) -> Worded {
    let at = |line: Option<&LineOfCode>, at: At, reason: String| Worded {
        file: line.map(|it| it.file.clone()),
        line: line.map(|it| it.line),
        at: Some(at),
        ..reason.into()
    };
    match fault {
        SourceFault::Has(demand, line) => {
            let what = named(demand, lang);
            at(Some(line), At::Stands, tr!(lang, "your code has {what}, which this task does not allow", "이 과제에서 쓰면 안 되는 것이 코드에 있습니다: {what}"))
        }
        SourceFault::MayHave(demand, line) => {
            let what = named(demand, lang);
            at(Some(line), At::Stands, tr!(lang, "whether this is {what} depends on which function it calls, and the source does not show that, so a person should look", "어느 함수를 호출하는지 소스만으로는 알 수 없어 사람이 확인해야 합니다: {what}"))
        }
        SourceFault::Lacks { demand, idle: Some(line), within } => {
            let what = named(demand, lang);
            let caller = within.as_ref().map_or(lang.pick("your program", "프로그램").to_owned(), |(name, _)| format!("{name}()"));
            at(Some(line), At::Stands, tr!(lang, "the task asks for {what}, and yours stands only in code that {caller} never uses", "과제가 요구하는 것이 {caller}에서 쓰지 않는 코드에만 있습니다: {what}"))
        }
        SourceFault::Lacks { demand, within: Some((name, line)), .. } => {
            let what = named(demand, lang);
            at(Some(line), At::Defines, tr!(lang, "the task asks for {what}, and there is none in {name}() or in the functions that it calls", "{name}() 함수와 그 함수가 호출하는 함수에 과제가 요구하는 것이 없습니다: {what}"))
        }
        SourceFault::Lacks { demand, .. } => {
            let what = named(demand, lang);
            tr!(lang, "the task asks for {what}, and your code has none", "과제가 요구하는 것이 코드에 없습니다: {what}").into()
        }
        SourceFault::NoSuchFunction(name) => tr!(lang, "your code defines no function named {name}", "{name} 함수가 정의되어 있지 않습니다").into(),
        SourceFault::Empty(line) => at(line.as_ref(), At::Defines, tr!(lang, "this code does no work yet, so it earns nothing for what it leaves out", "아직 아무 일도 하지 않는 코드라서, 금지된 것을 쓰지 않았다는 점수를 받을 수 없습니다")),
        SourceFault::Unreadable(Some(line)) => at(Some(line), At::Stands, tr!(lang, "the grader cannot read the code here. Mend any syntax error; if there is none, a person should look", "이 부분의 코드를 읽을 수 없습니다. 문법 오류가 있으면 고치고, 없다면 사람이 확인해야 합니다")),
        SourceFault::Unreadable(None) => tr!(lang, "the grader reads only Python, C, C++, Java, Kotlin and JavaScript, so a person should look", "소스 검사는 Python, C, C++, Java, Kotlin, JavaScript에서만 할 수 있어 사람이 확인해야 합니다").into(),
    }
}

fn named(demand: &Demand, lang: Lang) -> String {
    match demand {
        Demand::Call { of, name } => {
            let of: String = of.iter().map(|of| format!("{of}.")).collect();
            tr!(lang, "a call of {of}{name}()", "{of}{name}() 호출")
        }
        Demand::Import(module) => tr!(lang, "an import of {module}", "{module} 가져오기"),
        Demand::Construct(construct) => match construct {
            Construct::Recursion => tr!(lang, "recursion", "재귀 호출"),
            Construct::Loop => tr!(lang, "a loop", "반복문"),
            Construct::For => tr!(lang, "a `for` loop", "`for` 문"),
            Construct::While => tr!(lang, "a `while` loop", "`while` 문"),
            Construct::Comprehension => tr!(lang, "a comprehension", "컴프리헨션"),
            Construct::Class => tr!(lang, "a class", "클래스"),
            Construct::Try => tr!(lang, "a `try`", "`try` 문"),
            Construct::Global => {
                tr!(lang, "a global variable that changes", "값이 바뀌는 전역 변수")
            }
            Construct::Goto => tr!(lang, "a `goto`", "`goto` 문"),
        },
    }
}
