//! `homeplate fetch`: installs the libraries that an assignment supplies.

use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::base::language::{Lang, tr};
use crate::submission::{Tools, libraries_for};

pub fn run(name: &str, lang: Lang) -> Result<Exit> {
    let (assignment, tools) = (Assignment::load(name, None)?, Tools::default());
    let listed = &assignment.libraries;
    let names: Vec<&String> = listed.npm.iter().chain(&listed.pip).chain(&listed.jars).collect();
    if names.is_empty() {
        return output::print(&tr!(
            lang,
            "`{name}` supplies no libraries. Name another assignment, or a course, with --assignment.\n",
            "`{name}` 과제가 제공하는 라이브러리는 없습니다. 다른 과제라면 --assignment로 지정하세요.\n"
        ));
    }
    let languages = assignment.toolchains.keys();
    let usable: Vec<_> =
        languages.flat_map(|language| libraries_for(&assignment, &tools, language)).collect();
    let lacking: Vec<bool> = usable.iter().map(|library| !library.is_fetched()).collect();
    for name in names {
        let state =
            match usable.iter().zip(&lacking).find(|(library, _)| library.names.contains(name)) {
                None => lang.pick(
                    "left out, as its language is not installed",
                    "해당 언어가 설치되어 있지 않아 건너뜀",
                ),
                Some((_, false)) => lang.pick("already here", "이미 있음"),
                Some((library, true)) => {
                    if !library.is_fetched() {
                        library.fetch()?;
                    }
                    lang.pick("fetched", "받았음")
                }
            };
        output::print(&format!("{name}: {state}\n"))?;
    }
    Ok(Exit::Fine)
}
