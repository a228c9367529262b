//! `homeplate rules`: shows what a homework demands.

use super::scope::{Scope, Sought};
use super::{Exit, output};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::base::language::Lang;
use crate::report::{one_line, rule_list};

pub fn run(sought: &Sought, lang: Lang) -> Result<Exit> {
    let listed = |name: &str| Ok(rule_list(&Assignment::load(name, None)?, lang));
    let scope = sought.scope(None)?;
    scope.announce(lang);
    let text: Result<String> = match scope {
        Scope::One(one, _) => listed(&one.assignment),
        Scope::Homeworks(term) => term
            .meant()
            .map(|(folder, one)| {
                Ok(format!("== {}\n{}\n", one_line(folder), listed(&one?.assignment)?))
            })
            .collect(),
    };
    output::print(&text?)
}
