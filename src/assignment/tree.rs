//! TOML as a tree that remembers where each value was written, and the one way to merge two.

use indexmap::IndexMap;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::mistake::{Mistakes, TomlPlace};

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub place: TomlPlace,
    /// Where the key that holds this value stands.
    pub key_place: TomlPlace,
}

#[derive(Clone, Debug)]
pub enum Value {
    Table(IndexMap<String, Node>),
    List(Vec<Node>),
    Scalar(Json),
}

/// The top-level lists to which every file adds, where other lists are replaced.
const GROWING_LISTS: [&str; 4] = ["test", "scenario", "mistake", "variation"];

impl Node {
    pub fn parse(file: usize, mistakes: &mut Mistakes) -> Option<Self> {
        let text = mistakes.text(file);
        let (table, errors) = DeTable::parse_recoverable(&text);
        for error in &errors {
            let place = TomlPlace { file, span: error.span().unwrap_or_default() };
            mistakes.add(place, format!("this is not valid TOML: {}", error.message()));
        }
        let top = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        errors.is_empty().then(|| Self::convert(top, file, mistakes))
    }

    fn convert(parsed: Spanned<DeValue>, file: usize, mistakes: &mut Mistakes) -> Self {
        let place = TomlPlace { file, span: parsed.span() };
        let mut number = |number: Option<serde_json::Number>| {
            Value::Scalar(Json::Number(number.unwrap_or_else(|| {
                mistakes.add(place.clone(), "this number is out of range");
                1.into()
            })))
        };
        let value = match parsed.into_inner() {
            DeValue::String(text) => Value::Scalar(text.into_owned().into()),
            DeValue::Boolean(truth) => Value::Scalar(truth.into()),
            DeValue::Datetime(time) => Value::Scalar(time.to_string().into()),
            DeValue::Integer(digits) => {
                number(i64::from_str_radix(digits.as_str(), digits.radix()).ok().map(Into::into))
            }
            DeValue::Float(digits) => {
                number(digits.as_str().parse().ok().and_then(serde_json::Number::from_f64))
            }
            DeValue::Array(items) => Value::List(
                items.into_iter().map(|item| Self::convert(item, file, mistakes)).collect(),
            ),
            DeValue::Table(table) => {
                let entry = |(key, value): (Spanned<_>, _)| {
                    let key_place = TomlPlace { file, span: key.span() };
                    let key: std::borrow::Cow<str> = key.into_inner();
                    (key.into_owned(), Self { key_place, ..Self::convert(value, file, mistakes) })
                };
                Value::Table(table.into_iter().map(entry).collect())
            }
        };
        Self { value, key_place: place.clone(), place }
    }

    /// Lays `upper` over this: tables merge key by key, and any other value is replaced.
    /// `replaced` hears of each value that gave way.
    pub fn merge(&mut self, upper: Self, replaced: &mut dyn FnMut(&Self, &Self)) {
        match (&mut self.value, upper.value) {
            (Value::Table(lower), Value::Table(upper)) => {
                for (key, node) in upper {
                    match lower.get_mut(&key) {
                        Some(old) if GROWING_LISTS.contains(&key.as_str()) => {
                            old.grow(node, replaced)
                        }
                        Some(old) => old.merge(node, replaced),
                        None => drop(lower.insert(key, node)),
                    }
                }
            }
            (_, value) => {
                let upper = Self { value, ..upper };
                replaced(self, &upper);
                *self = upper;
            }
        }
    }

    /// An entry takes the place of one with the same name, or else goes at the end.
    fn grow(&mut self, upper: Self, replaced: &mut dyn FnMut(&Self, &Self)) {
        match (&mut self.value, upper.value) {
            (Value::List(lower), Value::List(upper)) => {
                for entry in upper {
                    let name = entry.get("name").and_then(Self::as_str);
                    let named = |old: &&mut Self| {
                        name.is_some() && old.get("name").and_then(Self::as_str) == name
                    };
                    match lower.iter_mut().find(named) {
                        Some(old) => old.merge(entry, replaced),
                        None => lower.push(entry),
                    }
                }
            }
            (_, value) => self.merge(Self { value, ..upper }, replaced),
        }
    }

    /// A key of a table, or the number of a list's entry.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.value {
            Value::Table(table) => table.get(key),
            Value::List(items) => items.get(key.parse::<usize>().ok()?),
            Value::Scalar(_) => None,
        }
    }

    pub fn table(&self) -> Option<&IndexMap<String, Self>> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.value {
            Value::Table(table) => table.values().collect(),
            Value::List(items) => items.iter().collect(),
            Value::Scalar(_) => Vec::new(),
        }
    }

    pub fn table_mut(&mut self) -> Option<&mut IndexMap<String, Self>> {
        match &mut self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The place of the deepest node on this path that exists.
    pub fn place_of(&self, path: &[&str]) -> TomlPlace {
        match path.split_first().and_then(|(key, rest)| Some((self.get(key)?, rest))) {
            Some((child, rest)) => child.place_of(rest),
            None if matches!(self.value, Value::Table(_)) => self.key_place.clone(),
            None => self.place.clone(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(scalar) => scalar.as_str(),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Scalar(scalar) => scalar.clone(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => Json::Object(
                table.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
            ),
        }
    }
}
