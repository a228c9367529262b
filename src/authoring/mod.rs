//! Writes assignments: from a played solution, from other graders' tests, and as copies to hand out.

mod classroom;
mod conceal;
mod copy;
mod import;
mod imported;
mod kattis;
mod record;
mod shell_line;
mod suites;

pub use copy::{Audience, copy_for};
pub use import::import;
pub use record::record;

use crate::base::error::{Context, Result};

/// `[[test]]` tables, with the files of each on lines of their own, as a person would write them.
pub fn tests_as_text(tests: &[toml::Table]) -> Result<String> {
    let mut text = String::new();
    for test in tests {
        text += "\n[[test]]\n";
        for (key, value) in test {
            let files = value.as_table().filter(|files| !files.is_empty());
            match files {
                Some(files) => text.extend(files.iter().map(|(name, contents)| {
                    format!("{key}.{} = {contents}\n", toml::Value::from(name.as_str()))
                })),
                None => text += &format!("{key} = {value}\n"),
            }
        }
    }
    text.parse::<toml::Table>().map(|_| text).doing("write the tests")
}

fn test_of(rule: &str, script: &crate::engines::tests::Script) -> toml::Table {
    [("rule".to_owned(), rule.into())].into_iter().chain(script.as_a_test()).collect()
}
