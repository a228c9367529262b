//! Pure: turns a test's lines into source in which each `==>` reports to the driver.

use indexmap::IndexSet;
use lazy_regex::{regex, regex_is_match};

use crate::assignment::{CodeLine, WantedValue};
use crate::syntax;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    Java,
    Kotlin,
    C,
    Cpp,
}

impl Language {
    pub const NAMES: [(&str, Self); 6] = [
        ("python", Self::Python),
        ("javascript", Self::JavaScript),
        ("java", Self::Java),
        ("kotlin", Self::Kotlin),
        ("c", Self::C),
        ("cpp", Self::Cpp),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, it)| *it)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, it)| *it == self).map_or("", |(name, _)| name)
    }
}

pub fn parsed(code: &str) -> Vec<CodeLine> {
    CodeLine::parse_all(code).unwrap_or_default()
}

/// Quoted texts and comments become spaces, so that every place stays.
pub fn bare(text: &str) -> String {
    let quoted = regex!(r#"(?m)"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|^\s*#.*|// .*"#);
    quoted.replace_all(text, |found: &regex::Captures| " ".repeat(found[0].len())).into_owned()
}

/// Each name, with where it begins, unless a dot makes it a member.
pub fn free_names(bare: &str) -> impl Iterator<Item = (usize, &str)> {
    let names = regex!(r"[\p{L}_$][\w$]*").find_iter(bare).map(|it| (it.start(), it.as_str()));
    names.filter(|(at, _)| {
        let before = bare[..*at].trim_end();
        (!before.ends_with('.') || before.ends_with(".."))
            && !bare[..*at].ends_with(|it: char| it.is_ascii_digit())
            && !bare[..*at].ends_with("->")
    })
}

/// Members too, in their order.
pub fn names_in_code(text: &str) -> Vec<String> {
    regex!(r"[\p{L}_$][\w$]*").find_iter(&bare(text)).map(|it| it.as_str().to_owned()).collect()
}

/// The functions that a line calls, each with whether it is a member.
pub fn called_in(text: &str) -> Vec<(String, bool)> {
    let calls = regex!(r"(\.|->)?\s*([\p{L}_$][\w$]*)\s*\(");
    calls.captures_iter(&bare(text)).map(|it| (it[2].to_owned(), it.get(1).is_some())).collect()
}

/// The variables that the lines give a value.
fn assigned(lines: &[CodeLine]) -> IndexSet<String> {
    let pattern = regex!(
        r"(?:^|[^.\w])(\w+)\s*(?:\[[^\]]*\])*\s*(?::[^=()]+)?=[^=>]|\bfor\s*\(?(?:[\w<>\[\]&]+\s+)*?&?(\w+)(?:,\s*(\w+))?\s*(?:\bin\b|\bof\b|:)"
    );
    let of_a_line = |line: &CodeLine| -> Vec<String> {
        let text = bare(&line.text);
        let names = |found: regex::Captures| -> Vec<String> {
            found.iter().skip(1).flatten().map(|it| it.as_str().to_owned()).collect()
        };
        pattern.captures_iter(&text).flat_map(names).collect()
    };
    lines.iter().flat_map(of_a_line).collect()
}

/// The names that must come from the submission or from the language.
pub fn names_needed(lines: &[CodeLine]) -> IndexSet<String> {
    let (own, mut needed) = (assigned(lines), IndexSet::new());
    for line in lines {
        let text = bare(&line.text);
        let is_called =
            |at: usize, name: &str| text[at + name.len()..].trim_start().starts_with('(');
        let names =
            free_names(&text).filter(|(at, name)| !own.contains(*name) || is_called(*at, name));
        needed.extend(names.map(|(_, name)| name.to_owned()));
    }
    needed
}

/// The test's own variables in an expression. One that has a function of its own is left alone, as
/// its names may be that function's.
fn variables_in(expression: &str, earlier: &[CodeLine]) -> IndexSet<String> {
    let (own, text) = (assigned(earlier), bare(expression));
    if regex_is_match!(r"\w\)? -> |=>|\b(?:lambda|for)\b|\]\s*\(", &text) {
        return IndexSet::new();
    }
    let is_a_value = |(at, name): &(usize, &str)| {
        own.contains(*name) && !regex_is_match!(r"^\s*(?:\(|=[^=]|:)", &text[at + name.len()..])
    };
    free_names(&text).filter(is_a_value).map(|(_, name)| name.to_owned()).collect()
}

/// Java has no statement that is a bare value, and no value of a method that gives none.
fn is_a_java_statement(expression: &str) -> bool {
    let mut outer = bare(expression);
    while let Some(found) = regex!(r"\([^()]*\)|\[[^\[\]]*\]|<[\w, ]*>").find(&outer) {
        let mark = match found.as_str().as_bytes()[0] {
            b'(' => "§",
            b'[' => "_",
            _ => "",
        };
        outer.replace_range(found.range(), mark);
    }
    regex_is_match!(r"^\s*(?:new\s+)?[\w.§\s]*\w§\s*$|[^=!<>]=[^=]", &outer)
}

/// One entry for each line. Only in Python can an entry have several lines.
pub fn reporting(lines: &[CodeLine], language: Language) -> Vec<String> {
    let line = |(number, line): (usize, &CodeLine)| {
        let Some(wanted) = &line.wanted else { return line.text.clone() };
        let (it, raises) = (line.text.trim_start(), matches!(wanted, WantedValue::Raises(_)));
        let indent = &line.text[..line.text.len() - it.len()];
        let to = match language {
            Language::Java | Language::Kotlin => "homeplate.Driver.",
            _ => "homeplate_",
        };
        let variables = variables_in(it, &lines[..number]).into_iter();
        let variables: String =
            variables.map(|name| format!("{to}variable(\"{name}\", {name}); ")).collect();
        let before = format!("{to}at({number}); {variables}");
        let got = format!("{to}got(({it}))");
        let whole = match language {
            Language::Python if raises => {
                format!(
                    "{before}\n{indent}try: {it}; {to}got(0)\n{indent}except BaseException as homeplate_error: {to}raised(homeplate_error)"
                )
            }
            Language::Python => format!("{before}{got}"),
            _ if !raises => format!("{before}{got};"),
            Language::JavaScript => {
                format!("{before}try {{ {got}; }} catch (error) {{ {to}raised(error); }}")
            }
            Language::Java => {
                let tried = if is_a_java_statement(it) { it } else { &got };
                format!(
                    "{before}try {{ {tried}; {to}got(0); }} catch (Throwable homeplate_error) {{ {to}raised(homeplate_error); }}"
                )
            }
            Language::Kotlin => format!(
                "{before}try {{ {it}; {to}got(0) }} catch (homeplate_error: Throwable) {{ {to}raised(homeplate_error) }}"
            ),
            Language::Cpp => {
                format!("{before}try {{ {it}; {to}got(0); }} catch (...) {{ {to}raised(); }}")
            }
            Language::C => format!("{before}{it}; {to}got(0);"),
        };
        // As one statement, so that it can be the body of a loop that has no braces.
        match language {
            Language::Python => format!("{indent}{whole}"),
            Language::Kotlin => format!("{indent}kotlin.run {{ {whole} }}"),
            Language::JavaScript => format!("{indent}if (true) {{ {whole} }}"),
            _ => format!("{indent}{{ {whole} }}"),
        }
    };
    lines.iter().enumerate().map(line).collect()
}

/// Whether the lines are in this language at all.
pub fn are_well_formed(lines: &[CodeLine], language: Language) -> bool {
    let is_kept = |line: &String| !is_an_import(line) || language == Language::Python;
    let body =
        reporting(lines, language).into_iter().filter(is_kept).collect::<Vec<_>>().join("\n");
    let whole = match language {
        Language::Python => body,
        Language::JavaScript => format!("async function f() {{\n{body}\n}}"),
        Language::Java => format!("class C {{ void f() {{\n{body}\n}} }}"),
        Language::Kotlin => format!("fun f() {{\n{body}\n}}"),
        Language::C | Language::Cpp => format!("void f() {{\n{body}\n}}"),
    };
    syntax::parse(language.name(), &(whole + "\n")).is_none_or(|tree| !tree.root_node().has_error())
}

/// Such a line goes to the top of a compiled file.
pub fn is_an_import(line: &str) -> bool {
    regex_is_match!(r"^\s*(?:import\s|#\s*include\b)", line)
}
