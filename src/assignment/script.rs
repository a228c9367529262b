//! The three small languages inside an assignment: patterns, expressions and templates.
//! Each is compiled when first used, so that a check pays only for what it needs.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use minijinja::value::{Enumerator, Object, Rest};
use minijinja::{Environment, UndefinedBehavior, Value};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::chain::{LONGEST_CHAIN, longest_chain};
use crate::base::language::Text;
use crate::base::parallel::locked;

const FUEL: u64 = 1_000_000;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(FUEL));
    environment.set_debug(false);
    environment.add_filter("as_pattern", as_pattern);
    environment.add_filter("plain", |text: &str| text.nfkc().collect::<String>());
    environment.add_function("letter_cases", letter_cases);
    environment.add_function("lists_in_order", lists_in_order);
    environment.add_function("product", product);
    crate::baseball::add_functions(&mut environment);
    environment
});

pub fn global_names() -> impl Iterator<Item = &'static str> {
    ENVIRONMENT.globals().map(|(name, _)| name)
}

/// A pattern that matches the text. Its first numbers may be any, and are captured under `names`.
fn as_pattern(text: &str, names: Rest<String>) -> String {
    let mut names = names.iter();
    let is_digit = |letter: &char| letter.is_ascii_digit();
    let letters: Vec<char> = text.chars().collect();
    let piece = |run: &[char]| match is_digit(&run[0]) {
        true => names.next().map_or(String::from_iter(run), |name| format!("(?<{name}>[0-9]+)")),
        false => regex::escape(&String::from_iter(run)).replace('\'', r"\x27"),
    };
    letters.chunk_by(|a, b| is_digit(a) == is_digit(b)).map(piece).collect()
}

/// Every way of writing these words in upper and lower case.
fn letter_cases(words: Vec<String>) -> Vec<String> {
    let cases = |word: String| {
        word.chars().take(12).fold(vec![String::new()], |starts, letter| {
            let mut forms = vec![letter.to_ascii_lowercase(), letter.to_ascii_uppercase()];
            forms.dedup();
            starts
                .iter()
                .flat_map(|start| forms.iter().map(move |form| format!("{start}{form}")))
                .collect()
        })
    };
    words.into_iter().flat_map(cases).collect()
}

/// Whether the lines hold, in this order, a number from each `[least, most]`.
fn lists_in_order(ranges: Vec<Vec<u64>>, lines: Vec<String>) -> bool {
    let mut numbers = lines.iter().flat_map(|line| {
        let runs = line.split_inclusive(|letter: char| !letter.is_ascii_digit());
        let placed = runs.scan(0, |at, run| Some((std::mem::replace(at, *at + run.len()), run)));
        // A dash before a number may only set it off, unless another mark has done that already.
        let is_negative =
            |at: usize| [": -", "= -", "- -"].iter().any(|sign| line[..at].ends_with(sign));
        let counts = placed.filter(move |(at, _)| !is_negative(*at));
        counts.filter_map(|(_, run)| {
            run.trim_end_matches(|letter: char| !letter.is_ascii_digit()).parse::<u64>().ok()
        })
    });
    ranges
        .iter()
        .all(|range| numbers.any(|number| (range.first()..=range.last()).contains(&Some(&number))))
}

fn product(numbers: Vec<i64>) -> Result<i128, minijinja::Error> {
    let product =
        numbers.iter().try_fold(1i128, |product, &number| product.checked_mul(number.into()));
    product.ok_or_else(|| {
        minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, "the product is too large")
    })
}

#[derive(Debug)]
pub struct ScriptError {
    pub source: String,
    pub problem: String,
}

impl ScriptError {
    fn new(source: &str, error: &minijinja::Error) -> Self {
        let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        Self { source: source.to_owned(), problem: format!("{}{detail}", error.kind()) }
    }
}

/// The named values that scripts see. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Variables(Arc<Values>);

#[derive(Clone, Debug, Default)]
struct Values(HashMap<Arc<str>, Value>);

impl Object for Values {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0.get(key.as_str()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.keys().map(|name| Value::from(&**name)).collect())
    }
}

impl Variables {
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let values = &mut Arc::make_mut(&mut self.0).0;
        match values.get_mut(name) {
            Some(slot) => *slot = value.into(),
            None => drop(values.insert(name.into(), value.into())),
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    pub fn unset(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).0.remove(name);
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.0.get(name)
    }

    fn as_value(&self) -> Value {
        Value::from_dyn_object(self.0.clone())
    }
}

enum Code {
    Expression(minijinja::Expression<'static, 'static>),
    Template(minijinja::Template<'static, 'static>),
}

/// A compiled script, with the variables that it reads.
pub struct Compiled {
    source: &'static str,
    code: Result<Code, minijinja::Error>,
    pub needs: Vec<String>,
}

impl Compiled {
    /// Scripts are few and are needed until the end, so each is compiled once and kept for good.
    pub fn of(source: &str, is_template: bool) -> &'static Self {
        type Kept = HashMap<(String, bool), &'static Compiled>;
        static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
        let mut kept = locked(&KEPT);
        kept.entry((source.to_owned(), is_template)).or_insert_with(|| {
            let source: &'static str = source.to_owned().leak();
            let code = match is_template {
                _ if longest_chain(source, is_template) > LONGEST_CHAIN => {
                    let limit = format!("more than {LONGEST_CHAIN} operators in one expression");
                    Err(minijinja::Error::new(minijinja::ErrorKind::SyntaxError, limit))
                }
                true => ENVIRONMENT.template_from_str(source).map(Code::Template),
                false => ENVIRONMENT.compile_expression(source).map(Code::Expression),
            };
            let names = match &code {
                Ok(Code::Template(template)) => template.undeclared_variables(false),
                Ok(Code::Expression(expression)) => expression.undeclared_variables(false),
                Err(_) => HashSet::new(),
            };
            let mut needs: Vec<String> = names
                .into_iter()
                .filter(|name| global_names().all(|global| global != name))
                .collect();
            needs.sort();
            Box::leak(Box::new(Self { source, code, needs }))
        })
    }

    pub fn syntax_error(&self) -> Option<ScriptError> {
        self.code.as_ref().err().map(|error| ScriptError::new(self.source, error))
    }

    fn run(&self, variables: &Variables) -> Result<Value, ScriptError> {
        let value = match &self.code {
            Ok(Code::Expression(expression)) => expression.eval(variables.as_value()),
            Ok(Code::Template(template)) => template.render(variables.as_value()).map(Value::from),
            Err(error) => return Err(ScriptError::new(self.source, error)),
        };
        let value = value.and_then(|value| match value.is_undefined() {
            true => Err(minijinja::ErrorKind::UndefinedError.into()),
            false => Ok(value),
        });
        value.map_err(|error| ScriptError::new(self.source, &error))
    }

    fn can_run(&self, variables: &Variables) -> bool {
        self.needs.iter().all(|name| variables.get(name).is_some())
    }
}

/// A minijinja expression, such as `typed | int > 100`.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", extend("x-kind" = "expression"))]
pub struct Expr(String, OnceLock<&'static Compiled>);

impl From<String> for Expr {
    fn from(source: String) -> Self {
        Self(source, OnceLock::new())
    }
}

impl Expr {
    fn compiled(&self) -> &'static Compiled {
        self.1.get_or_init(|| Compiled::of(&self.0, false))
    }

    /// False if it reads a variable that has no value yet, such as a secret that was never shown.
    pub fn can_run(&self, variables: &Variables) -> bool {
        self.compiled().can_run(variables)
    }

    pub fn value(&self, variables: &Variables) -> Result<Value, ScriptError> {
        self.compiled().run(variables)
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.compiled().needs.iter().any(|name| name == variable)
    }

    /// Each element of the list that it gives.
    pub fn items(
        &self,
        variables: &Variables,
    ) -> Result<impl Iterator<Item = Value> + use<>, ScriptError> {
        self.value(variables)?.try_iter().map_err(|error| ScriptError::new(&self.0, &error))
    }

    /// A condition that cannot be evaluated yet does not hold.
    pub fn holds(&self, variables: &Variables) -> Result<bool, ScriptError> {
        Ok(self.can_run(variables) && self.value(variables)?.is_true())
    }
}

/// Text in which `{{ expressions }}` are filled in.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", extend("x-kind" = "template"))]
pub struct Template(String, OnceLock<&'static Compiled>);

impl From<String> for Template {
    fn from(source: String) -> Self {
        Self(source, OnceLock::new())
    }
}

impl Template {
    fn compiled(&self) -> Option<&'static Compiled> {
        self.0.contains('{').then(|| *self.1.get_or_init(|| Compiled::of(&self.0, true)))
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    pub fn can_run(&self, variables: &Variables) -> bool {
        self.compiled().is_none_or(|compiled| compiled.can_run(variables))
    }

    pub fn render(&self, variables: &Variables) -> Result<String, ScriptError> {
        match self.compiled() {
            Some(compiled) => Ok(compiled.run(variables)?.to_string()),
            None => Ok(self.0.clone()),
        }
    }
}

pub fn render_text(text: &Text, variables: &Variables) -> Result<Text, ScriptError> {
    let render = |source: &String| Template::from(source.clone()).render(variables);
    Ok(match text {
        Text::Plain(source) => Text::Plain(render(source)?),
        Text::PerLanguage { en, ko } => Text::PerLanguage {
            en: en.as_ref().map(render).transpose()?,
            ko: ko.as_ref().map(render).transpose()?,
        },
    })
}

/// A regular expression in the syntax of Rust's `regex` crate. `^` and `$` match at each line.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", extend("x-kind" = "pattern"))]
pub struct Pattern(String, OnceLock<Result<Regex, regex::Error>>);

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self(source, OnceLock::new())
    }
}

impl Pattern {
    pub fn compile(&self) -> &Result<Regex, regex::Error> {
        self.1.get_or_init(|| RegexBuilder::new(&self.0).multi_line(true).build())
    }

    /// `None` only for a pattern that loading would have refused.
    pub fn regex(&self) -> Option<&Regex> {
        self.compile().as_ref().ok()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// The text of the first group that took part in each match.
    pub fn first_groups<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let matches = self.regex().into_iter().flat_map(|regex| regex.captures_iter(text));
        matches
            .filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
            .collect()
    }

    /// Read from the source, since compiling costs far more.
    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        let openings = self.0.split("(?").skip(1);
        openings.filter_map(|rest| {
            Some(rest.trim_start_matches('P').strip_prefix('<')?.split_once('>')?.0)
        })
    }
}
