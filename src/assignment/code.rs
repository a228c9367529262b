//! Pure: a test's `code`, taken apart into the lines that run and the values that are wanted.

use lazy_regex::{regex, regex_captures, regex_is_match};
use schemars::JsonSchema;
use serde::Deserialize;

use super::datum::Datum;
use super::fill::Fill;
use super::script::Compiled;

const ARROW: &str = "==>";

/// Lines of code, in which `{{ expressions }}` are filled in.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", extend("x-kind" = "code"))]
pub struct Code(pub Fill);

impl From<String> for Code {
    /// Code has double braces of its own, as in `{{1, 2}, {3, 4}}`.
    fn from(text: String) -> Self {
        let kept = regex!(r"\{\{ '\{\{' \}\}|\{\{([^{}]*)\}\}|\{\{").replace_all(
            &text,
            |found: &regex::Captures| {
                let is_ours = found.get(1).map_or(found[0].len() > 2, |inner| {
                    let compiled = Compiled::of(inner.as_str().trim(), false);
                    let is_meant = regex_is_match!(r"^ .* $|\b(?:each|dice)\b", inner.as_str());
                    is_meant && compiled.syntax_error().is_none() && !compiled.needs.is_empty()
                });
                if is_ours {
                    found[0].to_owned()
                } else {
                    format!("{{{{ '{{{{' }}}}{}", &found[0][2..])
                }
            },
        );
        Self(Fill(kept.into_owned()))
    }
}

impl Code {
    pub fn asks_the_model(&self) -> bool {
        self.0
            .0
            .lines()
            .filter_map(parted)
            .any(|(_, wanted)| wanted_in(wanted) == Some(WantedValue::FromTheModel))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum WantedValue {
    Value(Datum),
    /// One for each time that the line is reached.
    InTurn(Vec<Datum>),
    Raises(String),
    FromTheModel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeLine {
    /// With its indentation, and without its `==>`.
    pub text: String,
    pub wanted: Option<WantedValue>,
}

impl CodeLine {
    /// A fault comes with its line, counted from 0.
    pub fn parse_all(code: &str) -> Result<Vec<Self>, (usize, &'static str)> {
        let indents = code.lines().filter(|line| !line.trim().is_empty());
        let indent =
            indents.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min();
        let parse = |(number, line): (usize, &str)| {
            let line = line.get(indent.unwrap_or(0)..).unwrap_or_default().trim_end();
            let Some((text, wanted)) = parted(line) else {
                return Ok(Self { text: line.to_owned(), wanted: None });
            };
            if text.trim().is_empty() {
                return Err((number, "`==>` needs an expression before it, on the same line"));
            }
            let problem = "after `==>` write a value as in JSON, with quotes round a text; or `raises NAME`; or nothing, for the model's answer";
            let wanted = Some(wanted_in(wanted).ok_or((number, problem))?);
            Ok(Self { text: text.trim_end().trim_end_matches(';').to_owned(), wanted })
        };
        code.trim_end().lines().enumerate().map(parse).collect()
    }

    pub fn written(&self) -> String {
        let wanted = match &self.wanted {
            None => return self.text.clone(),
            Some(WantedValue::Value(datum)) => datum.written(false),
            Some(WantedValue::InTurn(all)) => {
                format!("in turn {}", Datum::List(all.clone()).written(false))
            }
            Some(WantedValue::Raises(name)) => format!("raises {name}"),
            Some(WantedValue::FromTheModel) => String::new(),
        };
        format!("{} {ARROW} {wanted}", self.text)
    }

    /// All that the student's process may know of it.
    pub fn without_its_answer(&self) -> Self {
        let blank = |wanted: &WantedValue| match wanted {
            WantedValue::Raises(_) => WantedValue::Raises("something".to_owned()),
            _ => WantedValue::FromTheModel,
        };
        Self { text: self.text.clone(), wanted: self.wanted.as_ref().map(blank) }
    }
}

/// At the first arrow that stands in no quoted text and in no comment.
fn parted(line: &str) -> Option<(&str, &str)> {
    let marks = regex!(r#"^\s*(?:#|//).*|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|==>"#);
    let arrow = marks.find_iter(line).find(|found| found.as_str() == ARROW)?;
    Some((&line[..arrow.start()], line[arrow.end()..].trim()))
}

fn wanted_in(text: &str) -> Option<WantedValue> {
    let is_over = |rest: &str| regex_is_match!(r"^[;\s]*(?:#|//|$)", rest);
    if let Some((_, name, rest)) = regex_captures!(r"^raises\s+([\w.:$]+)(.*)", text) {
        return is_over(rest).then(|| WantedValue::Raises(name.to_owned()));
    }
    let turns = text.strip_prefix("in turn ");
    match Datum::read(turns.unwrap_or(text)).filter(|(_, rest)| is_over(rest)) {
        Some((Datum::List(all), _)) if turns.is_some() => Some(WantedValue::InTurn(all)),
        Some((datum, _)) => turns.is_none().then_some(WantedValue::Value(datum)),
        None => is_over(text).then_some(WantedValue::FromTheModel),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_arrow_wants_a_value_and_the_process_never_learns_which() {
        let code = "  say('a ==> b')\n  # c ==> d\n  for i in x:\n      f(i); ==> 42 # why\n  g() ==> raises a.B\n";
        let lines = CodeLine::parse_all(code).unwrap();
        let given: Vec<String> = lines.iter().map(|it| it.without_its_answer().written()).collect();
        assert_eq!(
            given,
            [
                "say('a ==> b')",
                "# c ==> d",
                "for i in x:",
                "    f(i) ==> ",
                "g() ==> raises something"
            ]
        );
        assert_eq!(lines[3].wanted, Some(WantedValue::Value(Datum::Number("42".into()))));
        assert_eq!(CodeLine::parse_all("a\nb ==> word").unwrap_err().0, 1);
    }

    #[test]
    fn the_codes_own_double_braces_are_no_expression() {
        let code =
            Code::from("f({{1, 2}, {3, 4}}, {{ 'a', 1 }}, {{x}}, {{ each }}, {{dice}})".to_owned());
        let variables = crate::assignment::Variables::default().with("each", 5);
        let filled = code.0.render(&variables, &mut || 7).unwrap();
        assert_eq!(filled, "f({{1, 2}, {3, 4}}, {{ 'a', 1 }}, {{x}}, 5, 7)");
    }
}
