//! A test's text, in which only `{{ expressions }}` are special. Pasted output is full of other braces.

use schemars::JsonSchema;
use serde::Deserialize;

use super::script::{Expr, ScriptError, Variables};

/// What a test's text gives a meaning to, and what stands for each where a quoted text asks for
/// it as it is, as in `{{ '...' }}`.
const MARKS: [(&str, &str); 4] =
    [("...", "\u{f0000}"), ("«", "\u{f0001}"), ("»", "\u{f0002}"), ("<<", "\u{f0003}")];

/// Text in which `{{ expressions }}` are filled in.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "String", extend("x-kind" = "fill"))]
pub struct Fill(pub String);

impl Fill {
    pub fn expressions(text: &str) -> impl Iterator<Item = &str> {
        pieces(text).filter_map(|(_, expression)| expression)
    }

    /// Each expression gets a `dice` of its own.
    pub fn render(
        &self,
        variables: &Variables,
        dice: &mut dyn FnMut() -> u64,
    ) -> Result<String, ScriptError> {
        Ok(unmasked(&self.render_masked(variables, dice)?))
    }

    /// One expression that gives a list stands for as many words.
    pub fn words(
        &self,
        variables: &Variables,
        dice: &mut dyn FnMut() -> u64,
    ) -> Result<Vec<String>, ScriptError> {
        if let [("", Some(source)), ("", None)] = pieces(&self.0).collect::<Vec<_>>()[..] {
            let thrown = dice();
            let value =
                Expr::from(source.to_owned()).value(&variables.clone().with("dice", thrown));
            return match value.ok().filter(|value| value.as_str().is_none()).map(|it| it.try_iter())
            {
                Some(Ok(items)) => Ok(items.map(|item| item.to_string()).collect()),
                _ => Ok(vec![self.render(variables, &mut || thrown)?]),
            };
        }
        Ok(vec![self.render(variables, dice)?])
    }

    /// As `render`, with the marks that quoted texts gave still told apart from real ones.
    pub fn render_masked(
        &self,
        variables: &Variables,
        dice: &mut dyn FnMut() -> u64,
    ) -> Result<String, ScriptError> {
        let mut text = String::new();
        for (plain, expression) in pieces(&self.0) {
            text += plain;
            let Some(source) = expression else { continue };
            let value =
                Expr::from(source.to_owned()).value(&variables.clone().with("dice", dice()));
            let value = value.map_err(|error| ScriptError { source: self.0.clone(), ..error })?;
            text += &match f64::try_from(value.clone()) {
                // 123.4 - 100 is 23.400000000000006, which nobody would type.
                Ok(number) if !value.is_integer() && (1e-4..1e15).contains(&number.abs()) => {
                    format!("{:?}", format!("{number:.11e}").parse().unwrap_or(number))
                }
                _ if source.starts_with(['\'', '"']) && source.len() <= 5 => MARKS
                    .iter()
                    .fold(value.to_string(), |text, (mark, mask)| text.replace(mark, mask)),
                _ => value.to_string(),
            };
        }
        Ok(text)
    }
}

/// Plain text, each with the expression that follows it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let split =
            text.split_once("{{").and_then(|(plain, tail)| Some((plain, tail.split_once("}}")?)));
        let Some((plain, (expression, tail))) = split else { return Some((text, None)) };
        rest = Some(tail);
        Some((plain, Some(expression.trim())))
    })
}

pub fn unmasked(text: &str) -> String {
    MARKS.iter().fold(text.to_owned(), |text, (mark, mask)| text.replace(mask, mark))
}

/// Writes a text so that nothing in it is special.
pub fn quoted(text: &str) -> String {
    let marks = ["{{"].into_iter().chain(MARKS.map(|(mark, _)| mark));
    marks.fold(text.to_owned(), |text, mark| text.replace(mark, &format!("{{{{ '{mark}' }}}}")))
}
