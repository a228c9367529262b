//! Turns another grader's tests into an assignment, with a rule for each.

use std::path::Path;

use super::imported::{Imported, keys};
use super::{classroom, kattis, tests_as_text};
use crate::base::error::{Error, Result};

/// The assignment's text, and all else that came of the import.
pub fn import(path: &Path, title: &str) -> Result<(String, Imported)> {
    let places =
        ["autograding.json", ".github/classroom/autograding.json"].map(|name| path.join(name));
    let imported = match [path.to_owned()].iter().chain(&places).find(|file| file.is_file()) {
        Some(file) => classroom::import(file)?,
        None => kattis::import(path)?,
    };
    if imported.rules.is_empty() {
        let reasons: String =
            imported.left_out.iter().map(|reason| format!("\n{reason}")).collect();
        return Err(Error::usage(format!(
            "{} holds no .in file with a .out or .ans beside it, and no Classroom test that can be taken over{reasons}",
            path.display()
        )));
    }
    let (mut text, mut tests, mut ids) =
        (format!("format = 1\ntitle = {}\n", toml::Value::from(title)), Vec::new(), Vec::new());
    text.extend(imported.settings.iter().map(|(key, value)| format!("{key} = {value}\n")));
    for rule in &imported.rules {
        let id = new_id(&rule.name, &ids);
        let own = keys([
            ("title", Some(rule.name.as_str().into())),
            ("points", rule.points.map(Into::into)),
            ("hidden", rule.hidden.then(|| true.into())),
        ]);
        text += &format!("rule.{id} = {}\n", toml::Value::from(own));
        let named = |test: &toml::Table| {
            keys([("rule", Some(id.as_str().into()))]).into_iter().chain(test.clone()).collect()
        };
        tests.extend(rule.tests.iter().map(named));
        ids.push(id);
    }
    Ok((text + &tests_as_text(&tests)?, imported))
}

fn new_id(name: &str, taken: &[String]) -> String {
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut id = words.join("-").to_lowercase();
    if !id.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        id = format!("test-{id}").trim_end_matches('-').to_owned();
    }
    let numbered = (2..).map(|number| format!("{id}-{number}"));
    [id.clone()].into_iter().chain(numbered).find(|id| !taken.contains(id)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gives_an_id_of_its_own() {
        let taken = ["test".to_owned()];
        assert_eq!(
            ["Sum (big)", "sample/1", "01", "합계"].map(|name| new_id(name, &taken)),
            ["sum-big", "sample-1", "test-01", "test-2"]
        );
    }
}
