//! `homeplate check`: grades one submission, or the homeworks of a course.

pub use super::check_one::Arguments;
use super::scope::Scope;
use super::{Exit, check_course, output, watch};
use crate::base::error::{Error, Result};
use crate::base::language::{Lang, tr};
use crate::process;

pub fn run(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    if arguments.outputs.iter().filter(|output| output.file.is_none()).count() > 1 {
        return Err(Error::usage(
            "only one format can go to standard output; send the others to files, as in --format json=result.json",
        ));
    }
    let found = process::protections();
    let isolates = found.files && found.network;
    if !arguments.play.no_sandbox && !isolates {
        output::tell(&tr!(
            lang,
            "note: this machine cannot isolate the program, so it runs with your own access (see `homeplate doctor`)",
            "참고: 이 컴퓨터에서는 프로그램을 격리할 수 없어 사용자 권한 그대로 실행합니다(`homeplate doctor` 참고)"
        ));
    }
    if arguments.watch {
        return watch::run(&|| arguments.fingerprint(lang), &|| check(arguments, lang), lang);
    }
    check(arguments, lang)
}

fn check(arguments: &Arguments, lang: Lang) -> Result<Exit> {
    let scope = arguments.scope()?;
    scope.announce(lang);
    match scope {
        Scope::One(one, _) => arguments.check_one(one, lang),
        Scope::Homeworks(term) => check_course::check(arguments, &term, lang),
    }
}
