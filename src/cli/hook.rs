//! `homeplate init pre-push`, and the hook that it installs: a check of what each push changes.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::check_one::Arguments;
use super::options::PlayOptions;
use super::scope::{Scope, Sought};
use super::{Exit, check_course, complain, output};
use crate::assignment::is_built_in;
use crate::base::disk;
use crate::base::error::{Context, Error, Result};
use crate::base::language::{Lang, text, tr};
use crate::course::{Push, Repository};

const OURS: &str = "# Written by `homeplate init pre-push`";
/// Lies in git's own folder, so that a hook which several repositories share serves each.
const LIST: &str = "homeplate-checks.json";

/// One folder that the hook checks.
#[derive(Serialize, Deserialize)]
struct Watched {
    /// From the repository's root.
    folder: PathBuf,
    /// `None` takes what the commit holds.
    assignment: Option<String>,
    languages: Vec<String>,
}

fn list_of(folder: &Path) -> Result<(PathBuf, Vec<Watched>)> {
    let file = folder.join(Repository::at(folder).about(&["--git-common-dir"])?).join(LIST);
    let list = fs::read(&file)
        .ok()
        .map(|bytes| serde_json::from_slice(&bytes))
        .transpose()
        .reading_given(&file)?;
    Ok((file, list.unwrap_or_default()))
}

pub fn install(folder: &Path, sought: &Sought, languages: &[String], lang: Lang) -> Result<Exit> {
    let (repository, slashed) =
        (Repository::at(folder), |path: &Path| path.to_string_lossy().replace('\\', "/"));
    let hooks = folder.join(repository.about(&["--git-path", "hooks"])?);
    let mut within = PathBuf::from(repository.about(&["--show-prefix"])?);
    let root = dunce::canonicalize(repository.about(&["--show-toplevel"])?)
        .doing("find the repository")?;
    if let Some(name) =
        sought.assignment.as_deref().filter(|name| crate::course::Course::named(name).is_none())
    {
        super::options::check_languages(
            languages,
            &crate::assignment::Assignment::load(name, None)?,
        )?;
    } else if let Scope::One(_, Some(file))
    | Scope::Homeworks(super::scope::Homeworks { found: Some(file), .. }) =
        sought.scope(Some(folder))?
    {
        // One entry serves a whole course, wherever in it this is run.
        if let Some(above) = file
            .parent()
            .filter(|_| file.ends_with(crate::course::COURSE_FILE))
            .and_then(|it| it.strip_prefix(&root).ok())
        {
            within = above.to_owned();
        }
    }
    let in_full = |name: &String| match dunce::canonicalize(name) {
        Ok(path) if !is_built_in(name) => slashed(&path),
        _ => name.clone(),
    };
    let (file, mut list) = list_of(folder)?;
    let assignment = sought.assignment.as_ref().map(in_full);
    let is_its_own = |it: &Watched| {
        it.assignment
            .as_ref()
            .and_then(|it| Path::new(it).file_stem())
            .is_some_and(|it| folder.join(it).is_dir())
    };
    list.retain(|old| old.folder != within || (old.assignment != assignment && is_its_own(old)));
    list.push(Watched { folder: within, assignment, languages: languages.to_vec() });

    let (hook, own) = (hooks.join("pre-push"), hooks.join("pre-push.own"));
    let is_the_students = hook.symlink_metadata().is_ok()
        && !fs::read_to_string(&hook).is_ok_and(|it| it.contains(OURS));
    if is_the_students && own.symlink_metadata().is_ok() {
        let (hook, own) = (hook.display(), own.display());
        return Err(Error::Usage(text!(
            "{hook} and {own} are both hooks of your own. Join them in one, and run this again",
            "{hook} 파일과 {own} 파일이 둘 다 직접 만든 훅입니다. 하나로 합친 뒤 다시 실행하세요"
        )));
    }
    disk::write_atomically(
        &file,
        &serde_json::to_vec_pretty(&list).doing("write the hook's list")?,
    )?;
    if is_the_students {
        fs::rename(&hook, &own).writing(&own)?;
        let own = own.display();
        output::print(&tr!(
            lang,
            "Your own hook is now {own}, and still runs first.\n",
            "기존 훅은 {own} 파일로 옮겼고, 계속 먼저 실행됩니다.\n"
        ))?;
    }
    let script = include_str!("setups/pre-push.sh")
        .replace(
            "@ITSELF@",
            &for_a_script(&slashed(&std::env::current_exe().doing("find this executable")?)),
        )
        .replace("@LANG@", lang.pick("en", "ko"));
    disk::write_atomically(&hook, script.as_bytes())?;
    disk::make_executable(&hook).writing(&hook)?;
    output::print(&tr!(
        lang,
        "From now on, `git push` first checks the commit that it pushes.\n",
        "이제 `git push`를 하면 올릴 커밋을 먼저 검사합니다.\n"
    ))
}

/// Git starts a hook at the repository's root, and tells it the pushes on its input.
pub fn run(remote: &str, lang: Lang) -> Result<Exit> {
    let (root, mut has_failed) = (dunce::canonicalize(".").doing("find the repository")?, false);
    let (repository, (_, list)) = (Repository::at(&root), list_of(&root)?);
    let lines = std::io::read_to_string(std::io::stdin()).doing("read what git pushes")?;
    for push in repository.pushes(&lines, remote) {
        let touched: Vec<&Watched> = list
            .iter()
            .filter(|it| push.changed.iter().any(|file| file.starts_with(&it.folder)))
            .collect();
        if touched.is_empty() {
            continue;
        }
        let (_scratch, copy) = repository.copy_of(&push.commit)?;
        let (name, commit) = (&push.name, &push.commit[..7]);
        output::tell(&tr!(lang, "Checking {name} ({commit})", "{name} ({commit}) 검사 중"));
        // Reports then name files and commands as they are in the student's own folder.
        std::env::set_current_dir(&copy).doing("enter the commit's copy")?;
        for watched in touched.into_iter().filter(|it| copy.join(&it.folder).is_dir()) {
            // Only a failed rule stops a push. A problem of the grader does not.
            has_failed |= watched.check(&push, lang).unwrap_or_else(|error| complain(&error, lang))
                == Exit::NotPassed;
        }
        std::env::set_current_dir(&root).doing("leave the commit's copy")?;
    }
    if has_failed {
        output::tell(&tr!(
            lang,
            "The push was stopped. Commit what you mend, and push again. To push anyway: git push --no-verify",
            "push를 중단했습니다. 고친 내용을 커밋한 뒤 다시 push하세요. 그래도 올리려면: git push --no-verify"
        ));
    }
    Ok(if has_failed { Exit::NotPassed } else { Exit::Fine })
}

impl Watched {
    fn check(&self, push: &Push, lang: Lang) -> Result<Exit> {
        let mut arguments = Arguments::default();
        arguments.path = Some(self.folder.clone()).filter(|it| !it.as_os_str().is_empty());
        arguments.assignment = Sought { assignment: self.assignment.clone() };
        arguments.play = PlayOptions::accepting(self.languages.clone());
        match arguments.assignment.scope(arguments.path.as_deref())? {
            Scope::Homeworks(term) => {
                let changed = push
                    .changed
                    .iter()
                    .filter_map(|file| Some(file.strip_prefix(&self.folder).ok()?.to_owned()));
                check_course::check_those(
                    &arguments,
                    &term,
                    Some(&changed.collect::<Vec<_>>()),
                    true,
                    lang,
                )
            }
            Scope::One(one, _) => {
                let (assignment, _) = arguments.prepare(&one, lang)?;
                let own = crate::course::own_folder_of(&assignment, Path::new("."))
                    .filter(|_| one.path.is_none());
                let is_untouched = own.is_some_and(|own| {
                    !push.changed.iter().any(|it| Path::new(".").join(it).starts_with(&own))
                });
                if is_untouched { Ok(Exit::Fine) } else { arguments.check_one(one, lang) }
            }
        }
    }
}

pub fn for_a_script(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument or path holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
