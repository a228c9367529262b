//! `homeplate init pre-push`: a git hook that checks a student's program before each push.

use std::path::Path;
use std::process::Command;

use super::new_files::NewFiles;
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::{Context, Error, Result};
use crate::base::language::{Lang, text, tr};

/// `given` is the assignment as the user named it.
pub fn install(
    folder: &Path,
    given: &str,
    languages: &[String],
    assignment: &Assignment,
    lang: Lang,
) -> Result<Exit> {
    let git = |question: &[&str]| {
        let answer =
            Command::new("git").arg("rev-parse").args(question).current_dir(folder).output().ok();
        let answer = answer
            .filter(|answer| answer.status.success())
            .map(|answer| String::from_utf8_lossy(&answer.stdout).trim_end().to_owned());
        answer.ok_or_else(|| {
            Error::Usage(text!(
                "run this inside a git repository, with git installed",
                "git이 설치된 상태에서 git 저장소 안에서 실행하세요"
            ))
        })
    };
    let (hooks, inside) = (folder.join(git(&["--git-path", "hooks"])?), git(&["--show-prefix"])?);
    let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let file = dunce::canonicalize(given).ok().filter(|path| path.is_file());
    let place = assignment.folder.as_ref().map(|folder| file.as_ref().unwrap_or(folder));
    let name = place.map_or(assignment.name.clone(), |place| slashed(place));
    let languages = if languages.is_empty() {
        String::new()
    } else {
        format!(" --languages {}", quoted(&languages.join(",")))
    };
    let check = format!(
        "check {} --assignment {}{languages}{}",
        quoted(&format!("./{inside}")),
        quoted(&name),
        lang.pick("", " --lang ko")
    );
    let stopped = tr!(
        lang,
        "The push was stopped. To push anyway: git push --no-verify",
        "push를 중단했습니다. 그래도 올리려면: git push --no-verify"
    );
    let uncommitted = tr!(
        lang,
        "warning: the check saw changes that are not committed, and so are not pushed",
        "주의: 커밋하지 않은 변경 사항까지 포함해서 검사했습니다. 그 내용은 push되지 않습니다"
    );
    let script = include_str!("setups/pre-push.sh")
        .replace(
            "@ITSELF@",
            &quoted(&slashed(&std::env::current_exe().doing("find this executable")?)),
        )
        .replace("@CHECK@", &check)
        .replace("@UNCOMMITTED@", &quoted(&uncommitted))
        .replace("@STOPPED@", &quoted(&stopped));
    let hook = hooks.join("pre-push");
    if hook.symlink_metadata().is_ok()
        && std::fs::read_to_string(&hook).ok().as_ref() != Some(&script)
    {
        let hook = hook.display();
        return Err(Error::Usage(text!(
            "{hook} already exists, and is left as it is. Add this line to it yourself:\nhomeplate {check} || exit 1",
            "{hook} 파일이 이미 있어서 건드리지 않았습니다. 다음 줄을 직접 추가하세요:\nhomeplate {check} || exit 1"
        )));
    }
    let mut files = NewFiles::default();
    files.add("pre-push", script);
    files.write(&hooks)?;
    output::print(&tr!(
        lang,
        "From now on, `git push` checks your program first.\n",
        "이제 `git push`를 하면 먼저 프로그램을 검사합니다.\n"
    ))
}

/// For a shell script.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument or path holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
