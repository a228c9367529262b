//! Pure: small changes to a source, each of one operator, word or number.

use std::ops::Range;

use regex::Regex;

const SWAPS: &[(&str, &str)] = &[
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("//", "/"),
    ("%", "/"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "+="),
    ("++", "--"),
    ("--", "++"),
    ("&&", "||"),
    ("||", "&&"),
    ("!", ""),
    ("and", "or"),
    ("or", "and"),
    ("not", ""),
    ("true", "false"),
    ("false", "true"),
    ("True", "False"),
    ("False", "True"),
    ("break", "continue"),
    ("continue", "break"),
    ("min", "max"),
    ("max", "min"),
    ("any", "all"),
    ("all", "any"),
];
const TEXTS: &str = r#"(?s:""".*?"""|'''.*?'''|`.*?`)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
const IMPORTS: &str = r"(?m:^[ \t]*(?:#\s*include|import|from|package)\b.*|^#!.*|^if __name__.*)";
const TOKENS: &str =
    r"\w+(?:\.[0-9]+)?|->|=>|\*\*|<<|>>|[=!]==?|[-+*/%<>]=|\+\+|--|//|&&|\|\||[-+*/%<>!]";

pub struct Mutation {
    pub at: Range<usize>,
    pub new: String,
}

impl Mutation {
    pub fn applied_to(&self, source: &str) -> String {
        [&source[..self.at.start], &self.new, &source[self.at.end..]].concat()
    }

    /// The number of its line, and that line before and after.
    pub fn diff(&self, source: &str) -> (usize, String, String) {
        let index = source[..self.at.start].matches('\n').count();
        let line = |text: &str| text.lines().nth(index).unwrap_or_default().to_owned();
        (index + 1, line(source), line(&self.applied_to(source)))
    }
}

/// Comments, texts and imports are left alone. `None` for a language whose comments are not known.
pub fn mutations_of(source: &str, extension: &str) -> Option<Vec<Mutation>> {
    let comments = match extension {
        "py" => "#.*",
        "c" | "h" | "cpp" | "cc" | "hpp" | "java" | "js" | "mjs" | "cjs" | "kt" | "go" => {
            r"//.*|(?s:/\*.*?\*/)"
        }
        _ => return None,
    };
    let pieces = Regex::new(&format!("{IMPORTS}|{comments}|{TEXTS}|(?<token>{TOKENS})"))
        .expect("a fixed pattern");
    let mutation = |token: regex::Match| {
        let swapped =
            SWAPS.iter().find(|(old, _)| *old == token.as_str()).map(|(_, new)| (*new).to_owned());
        let next =
            || token.as_str().parse::<u32>().ok().map(|number| (u64::from(number) + 1).to_string());
        // As in `f(*items)`, where it multiplies nothing.
        let unpacks = token.as_str() == "*"
            && source[..token.start()].trim_end().ends_with(['(', '[', ',', '=']);
        Some(Mutation { at: token.range(), new: swapped.or_else(next).filter(|_| !unpacks)? })
    };
    Some(pieces.captures_iter(source).filter_map(|found| mutation(found.name("token")?)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed_lines(source: &str, extension: &str) -> Vec<String> {
        mutations_of(source, extension).unwrap().iter().map(|one| one.diff(source).2).collect()
    }

    #[test]
    fn code_is_changed_and_comments_texts_and_imports_are_not() {
        assert_eq!(
            changed_lines("from a import *\n# 1 + 1\nprint(*'a+b', n // 2)", "py"),
            ["print(*'a+b', n / 2)", "print(*'a+b', n // 3)"]
        );
        assert_eq!(
            changed_lines("#include <a.h>\n/* 1\n+ */ p->x1 <= y // 2", "c"),
            ["+ */ p->x1 < y // 2"]
        );
        assert_eq!(changed_lines("f(a => `${a + 1}` === b)", "js"), ["f(a => `${a + 1}` !== b)"]);
        assert_eq!(
            changed_lines("if (!s.equals(\"\\\"<\")) i++;", "java"),
            ["if (s.equals(\"\\\"<\")) i++;", "if (!s.equals(\"\\\"<\")) i--;"]
        );
    }
}
