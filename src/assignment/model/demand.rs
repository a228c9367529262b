//! An entry of `uses` or `avoids`.

use lazy_regex::regex_captures;

use super::test::Test;
use crate::syntax::Construct;

const WORDS: [(&str, Construct); 9] = [
    ("recursion", Construct::Recursion),
    ("loop", Construct::Loop),
    ("for", Construct::For),
    ("while", Construct::While),
    ("comprehension", Construct::Comprehension),
    ("class", Construct::Class),
    ("try", Construct::Try),
    ("global", Construct::Global),
    ("goto", Construct::Goto),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    Construct(Construct),
    /// `of` is the `math` of `math.pow()`.
    Call {
        of: Option<String>,
        name: String,
    },
    Import(String),
}

impl Demand {
    pub fn read(entry: &str) -> Option<Self> {
        let entry = entry.trim();
        if let Some((_, of, name)) =
            regex_captures!(r"^(?:(?:[\w.:]*[.:])?(\w+)(?:\.|::)|\.)?(\w+)\(\)$", entry)
        {
            return Some(Self::Call {
                of: (!of.is_empty()).then(|| of.to_owned()),
                name: name.to_owned(),
            });
        }
        let import = regex_captures!(
            r#"^(?:import\s+|#\s*include\s*|require\s*\(?)[<"']?(?:node:)?([\w./@+-]+?)(?:\.\*)?[>"']?\)?;?$"#,
            entry
        );
        let word =
            || WORDS.iter().find(|(word, _)| *word == entry).map(|(_, it)| Self::Construct(*it));
        import.map(|(_, module)| Self::Import(module.to_owned())).or_else(word)
    }
}

impl Test {
    /// Each with the key at which to show it.
    pub fn problems_of_demands(&self) -> Vec<(&'static str, String)> {
        let mut problems = Vec::new();
        for (key, entries) in [("uses", &self.uses), ("avoids", &self.avoids)] {
            for entry in entries.iter().filter(|entry| Demand::read(entry).is_none()) {
                let words = WORDS.map(|(word, _)| word).join(", ");
                problems.push((key, format!("`{entry}` is no call such as `sort()`, no import such as `import math`, and none of: {words}")));
            }
        }
        for entry in self.uses.iter().filter(|entry| self.avoids.contains(entry)) {
            problems.push(("avoids", format!("no program can both use and avoid `{entry}`")));
        }
        let has_demands = !self.uses.is_empty() || !self.avoids.is_empty();
        let runs = self.code.is_some()
            || self.suite.is_some()
            || self.dialogue.is_some()
            || self.input.is_some()
            || self.output.is_some()
            || self.generates_input()
            || !self.writes.is_empty()
            || !self.args.is_empty();
        if has_demands && runs {
            let key = if self.uses.is_empty() { "avoids" } else { "uses" };
            problems.push((key, "`uses` and `avoids` read the source and run nothing; give them a test of their own".to_owned()));
        }
        match &self.within {
            Some(_) if !has_demands => problems.push((
                "within",
                "`within` limits `uses` or `avoids`, and this test has neither".to_owned(),
            )),
            Some(name) if !lazy_regex::regex_is_match!(r"^(\w+\.)?\w+$", name) => {
                problems.push((
                    "within",
                    "write a function's name with no brackets, such as `power` or `Stack.push`"
                        .to_owned(),
                ));
            }
            _ => {}
        }
        problems
    }
}
