//! Pure: a value as a test writes it after `==>`, and as every language's driver reports it.

use lazy_regex::{regex_captures, regex_find};

const DEEPEST: usize = 100;
/// Sums in another order differ by this share, and are no less right.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nothing,
    Truth(bool),
    /// As it was written, since whole numbers may have any length.
    Number(String),
    Text(String),
    List(Vec<Datum>),
    Set(Vec<Datum>),
    Map(Vec<(Datum, Datum)>),
    /// Any other object, by its printed text. It is written as `<"text">`.
    Other(String),
}

/// What may differ between two values that are the same.
#[derive(Clone, Copy, Default)]
pub struct Leeway {
    pub tolerance: Option<f64>,
    /// As in C, where a test gives a number.
    pub numbers_are_truths: bool,
    /// Takes out of a text what nobody can see.
    pub as_seen: Option<fn(&str) -> String>,
}

impl Datum {
    /// With the text that follows it.
    pub fn read(text: &str) -> Option<(Self, &str)> {
        Self::read_at(text, 0)
    }

    fn read_at(text: &str, depth: usize) -> Option<(Self, &str)> {
        let text = Some(text.trim_start()).filter(|_| depth < DEEPEST)?;
        let number = regex_find!(
            r"^-?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|NaN|Infinity)",
            text
        );
        if let Some(number) = number {
            return Some((Self::Number(number.to_owned()), &text[number.len()..]));
        }
        if let Some(word) = regex_find!(r"^(?:[Tt]rue|[Ff]alse|null|None)\b|^set\(\)", text) {
            let datum = match word {
                "null" | "None" => Self::Nothing,
                "set()" => Self::Set(Vec::new()),
                _ => Self::Truth(word.ends_with("rue")),
            };
            return Some((datum, &text[word.len()..]));
        }
        let closing = match text.chars().next()? {
            '"' | '\'' => return quoted(text).map(|(text, rest)| (Self::Text(text), rest)),
            '<' => {
                return quoted(&text[1..])
                    .and_then(|(text, rest)| Some((Self::Other(text), rest.strip_prefix('>')?)));
            }
            '[' => ']',
            '(' => ')',
            '{' => '}',
            _ => return None,
        };
        let (mut rest, mut items, mut values) = (text[1..].trim_start(), Vec::new(), Vec::new());
        while !rest.starts_with(closing) {
            let (item, after) = Self::read_at(rest, depth + 1)?;
            items.push(item);
            rest = after.trim_start();
            if let Some(after) = rest.strip_prefix(':').filter(|_| closing == '}') {
                let (value, after) = Self::read_at(after, depth + 1)?;
                values.push(value);
                rest = after.trim_start();
            }
            rest =
                rest.strip_prefix(',').or(rest.starts_with(closing).then_some(rest))?.trim_start();
        }
        let datum = match closing {
            '}' if values.len() == items.len() => {
                Self::Map(items.into_iter().zip(values).collect())
            }
            '}' => values.is_empty().then_some(Self::Set(items))?,
            _ => Self::List(items),
        };
        Some((datum, &rest[1..]))
    }

    pub fn is_the_same(&self, other: &Self, leeway: Leeway) -> bool {
        let same = |one: &Self, other: &Self| one.is_the_same(other, leeway);
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => are_one_number(a, b, leeway.tolerance),
            (Self::Truth(truth), Self::Number(it)) | (Self::Number(it), Self::Truth(truth)) => {
                leeway.numbers_are_truths && *truth == (it != "0")
            }
            (Self::Text(a) | Self::Other(a), Self::Text(b) | Self::Other(b)) => {
                let is_plain = |text: &String| text.is_ascii();
                a == b
                    || leeway
                        .as_seen
                        .is_some_and(|seen| !(is_plain(a) && is_plain(b)) && seen(a) == seen(b))
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            (Self::List(a) | Self::Set(a), Self::List(b) | Self::Set(b)) => pair_off(a, b, same),
            (Self::Map(a), Self::Set(b)) | (Self::Set(b), Self::Map(a)) => {
                a.is_empty() && b.is_empty()
            }
            (Self::Map(a), Self::Map(b)) => pair_off(a, b, |a, b| {
                (same(&a.0, &b.0) || a.0.as_a_key() == b.0.as_a_key()) && same(&a.1, &b.1)
            }),
            _ => self == other,
        }
    }

    /// JSON and JavaScript have only texts for keys.
    fn as_a_key(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            other => other.written(false),
        }
    }

    /// So that `read` gives it back.
    pub fn written(&self, as_python: bool) -> String {
        let joined = |items: &[Self]| {
            items.iter().map(|it| it.written(as_python)).collect::<Vec<_>>().join(", ")
        };
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Nothing => if as_python { "None" } else { "null" }.to_owned(),
            Self::Truth(truth) if as_python => if *truth { "True" } else { "False" }.to_owned(),
            Self::Truth(truth) => truth.to_string(),
            Self::Number(number) => number.clone(),
            Self::Text(text) => quoted(text),
            Self::Other(text) => format!("<{}>", quoted(text)),
            Self::List(items) => format!("[{}]", joined(items)),
            Self::Set(items) if items.is_empty() => "set()".to_owned(),
            Self::Set(items) => format!("{{{}}}", joined(items)),
            Self::Map(pairs) => {
                let pair = |(key, value): &(Self, Self)| {
                    format!("{}: {}", key.written(as_python), value.written(as_python))
                };
                format!("{{{}}}", pairs.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn are_one_number(one: &str, other: &str, tolerance: Option<f64>) -> bool {
    let is_whole = |text: &str| text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    let Ok((a, b)) = one.parse::<f64>().and_then(|a| Ok((a, other.parse::<f64>()?))) else {
        return false;
    };
    let rounding =
        if is_whole(one) && is_whole(other) { None } else { Some(ROUNDING * a.abs().max(1e-3)) };
    let allowed =
        tolerance.map(|it| it + rounding.unwrap_or(0.0)).or(rounding).filter(|it| it.is_finite());
    one == other || (a == 0.0 && b == 0.0) || allowed.is_some_and(|it| (a - b).abs() <= it)
}

fn pair_off<T>(ours: &[T], theirs: &[T], fits: impl Fn(&T, &T) -> bool) -> bool {
    let mut left: std::collections::VecDeque<&T> = theirs.iter().collect();
    let mut takes_one = |one: &T| {
        left.iter().position(|other| fits(one, other)).and_then(|at| left.remove(at)).is_some()
    };
    ours.len() == theirs.len() && ours.iter().all(&mut takes_one)
}

/// In JSON's quotes, or in Python's single ones.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (whole, double, single) =
        regex_captures!(r#"^(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')"#, text)?;
    let inner = lazy_regex::regex_replace_all!(
        r#"\\.|"|\t"#,
        if double.is_empty() { single } else { double },
        |it: &str| {
            match it {
                "\\'" => "'",
                "\"" => "\\\"",
                "\t" => "\\t",
                other => other,
            }
            .to_owned()
        }
    );
    Some((serde_json::from_str(&format!("\"{inner}\"")).ok()?, &text[whole.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_same_as_the_manual_says() {
        let read = |text| Datum::read(text).filter(|(_, rest)| rest.is_empty()).unwrap().0;
        for (wanted, got, is_the_same) in [
            ("2", "2.0", true),
            ("0.3", "0.30000000000000004", true),
            ("0.3", "0.3001", false),
            ("1", "true", false),
            ("1", "\"1\"", false),
            ("0", "NaN", false),
            ("Infinity", "1e308", false),
            ("0", "null", false),
            ("9007199254740993", "9007199254740992", false),
            ("(1, 'it\\'s \"a\"',)", "[1, \"it's \\\"a\\\"\"]", true),
            ("[1, 2]", "[2, 1]", false),
            ("[1, 2]", "{2, 1}", true),
            ("[1, 1, 2]", "{2, 2, 1}", false),
            ("{\"1\": None, \"b\": True}", "{'b': true, 1: null}", true),
            ("{}", "set()", true),
            ("'1/2'", "<\"1/2\">", true),
        ] {
            assert_eq!(
                read(wanted).is_the_same(&read(got), Leeway::default()),
                is_the_same,
                "{wanted} {got}"
            );
            assert_eq!(Datum::read(&read(got).written(true)).unwrap().0, read(got));
        }
        assert_eq!(
            ["[1 2]", "{1: 2, 3}", "'open", "word"].map(Datum::read),
            [None, None, None, None]
        );
    }
}
