//! Pure: Python's values as they travel, and how they compare.
//!
//! What JSON has stands for itself. Anything else is a table with one key, which names its type:
//! `tuple`, `set`, `dict` (pairs, for keys that are not text), `int` (digits) and `float` (`inf`).

use minijinja::Value;
use minijinja::value::{Serde, ValueKind};
use serde_json::{Value as Json, json};

fn wrapped<'a>(value: &'a Json, kind: &str) -> Option<&'a Json> {
    value.as_object().filter(|wrapper| wrapper.len() == 1)?.get(kind)
}

fn items<'a>(value: &'a Json, kind: &str) -> Option<&'a Vec<Json>> {
    wrapped(value, kind)?.as_array()
}

pub fn to_json(value: &Value) -> Json {
    let each = || value.try_iter().into_iter().flatten();
    let held = |key: &Value| to_json(&value.get_item(key).unwrap_or_default());
    match value.kind() {
        // JSON readers round a number beyond 64 bits.
        ValueKind::Number if value.is_integer() && value.as_i64().is_none() => {
            json!({ "int": value.to_string() })
        }
        ValueKind::Seq | ValueKind::Iterable => each().map(|item| to_json(&item)).collect(),
        ValueKind::Map if each().all(|key| key.as_str().is_some()) => {
            each().map(|key| (key.to_string(), held(&key))).collect()
        }
        ValueKind::Map => {
            json!({ "dict": each().map(|key| json!([to_json(&key), held(&key)])).collect::<Json>() })
        }
        _ => serde_json::to_value(value).unwrap_or_default(),
    }
}

/// A value as expressions see it. A whole number beyond 128 bits is only near its value.
pub fn from_json(value: &Json) -> Value {
    match value {
        _ if let Some(Json::String(digits)) = wrapped(value, "int") => digits
            .parse::<i128>()
            .map_or_else(|_| digits.parse().unwrap_or(f64::NAN).into(), Value::from),
        _ if let Some(pairs) = items(value, "dict") => {
            Value::from_pairs(pairs.iter().map(|pair| (from_json(&pair[0]), from_json(&pair[1]))))
        }
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(table) => {
            Value::from_pairs(table.iter().map(|(key, item)| (key.as_str(), from_json(item))))
        }
        _ => Serde(value).into(),
    }
}

/// A whole number passes for a wanted float, and with a `tolerance` the other way round too.
pub fn is_same(right: &Json, value: &Json, tolerance: Option<f64>) -> bool {
    let same = |right: &Json, value: &Json| is_same(right, value, tolerance);
    let unordered =
        ["set", "dict"].iter().find_map(|kind| items(right, kind).zip(items(value, kind)));
    match (right, value) {
        (Json::Number(right), Json::Number(value)) if right.is_f64() || tolerance.is_some() => {
            let [right, value] = [right, value].map(|number| number.as_f64().unwrap_or_default());
            (right - value).abs() <= tolerance.unwrap_or(0.0) + 1e-9 * right.abs().max(1.0)
        }
        (Json::String(right), Json::String(text)) => visible(right).eq(visible(text)),
        _ if let Some((right, items)) = unordered => {
            let is_held =
                |(at, one)| items.get(at).into_iter().chain(items).any(|it| same(one, it));
            right.len() == items.len() && right.iter().enumerate().all(is_held)
        }
        (Json::Array(right), Json::Array(items)) => {
            right.len() == items.len() && right.iter().zip(items).all(|(one, item)| same(one, item))
        }
        (Json::Object(right), Json::Object(items)) => {
            let is_held = |(key, right)| items.get(key).is_some_and(|item| same(right, item));
            right.len() == items.len() && right.iter().all(is_held)
        }
        _ => right == value,
    }
}

/// As on a screen, but tabs and line breaks are values of their own.
fn visible(text: &str) -> impl Iterator<Item = char> {
    let letters = text.chars().filter(|letter| !crate::reply::is_invisible(*letter));
    letters.map(|letter| if letter.is_whitespace() && !letter.is_ascii() { ' ' } else { letter })
}

/// The same value with tuples as lists, and with digits, whole floats and truth values as numbers.
pub fn loosened(value: &Json) -> Json {
    match value {
        Json::Array(items) => items.iter().map(loosened).collect(),
        _ if let Some(items) = wrapped(value, "tuple") => loosened(items),
        Json::String(text) => text.parse::<i64>().map_or_else(|_| value.clone(), Json::from),
        Json::Number(number)
            if let Some(whole) = number
                .as_f64()
                .filter(|it| number.is_f64() && it.fract() == 0.0 && it.abs() < 1e15) =>
        {
            (whole as i64).into()
        }
        Json::Bool(truth) => i64::from(*truth).into(),
        _ => value.clone(),
    }
}

pub fn as_python(value: &Json) -> String {
    let table = |pairs: Vec<[String; 2]>| {
        format!("{{{}}}", pairs.iter().map(|pair| pair.join(": ")).collect::<Vec<_>>().join(", "))
    };
    match value {
        Json::Null => "None".into(),
        Json::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Json::Array(items) => format!("[{}]", as_arguments(items)),
        _ if let Some(items) = items(value, "tuple") => {
            format!("({}{})", as_arguments(items), if items.len() == 1 { "," } else { "" })
        }
        _ if let Some(items) = items(value, "set") => format!("{{{}}}", as_arguments(items)),
        _ if let Some(pairs) = items(value, "dict") => {
            table(pairs.iter().map(|pair| [&pair[0], &pair[1]].map(as_python)).collect())
        }
        _ if let Some(Json::String(text)) = wrapped(value, "int").or(wrapped(value, "float")) => {
            text.clone()
        }
        Json::Object(items)
            if let Some(Json::String(shown)) = items.get("other").and(items.get("shown")) =>
        {
            shown.clone()
        }
        Json::Object(items) => table(
            items.iter().map(|(key, item)| [json!(key).to_string(), as_python(item)]).collect(),
        ),
        other => other.to_string(),
    }
}

pub fn as_arguments(values: &[Json]) -> String {
    values.iter().map(as_python).collect::<Vec<_>>().join(", ")
}
