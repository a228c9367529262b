//! Holds a tree to the JSON Schema of its Rust type, so that every wrong key and type is reported
//! at once, where serde would stop at the first. Wrong parts are removed for the later checks.

use schemars::Schema;
use serde_json::Value as Json;

use super::mistake::{Mistakes, TomlPlace};
use super::tree::{Node, Value};

/// A text whose schema says, with `x-kind`, that it is a pattern, a script or a name.
pub struct Marked {
    pub kind: String,
    pub text: String,
    pub place: TomlPlace,
}

pub fn check(tree: &mut Node, schema: &Schema, mistakes: &mut Mistakes) -> Vec<Marked> {
    let mut walk = Walk { root: schema.as_value(), mistakes, marked: Vec::new() };
    walk.keeps(tree, schema.as_value(), None);
    walk.marked
}

struct Walk<'a> {
    root: &'a Json,
    mistakes: &'a mut Mistakes,
    marked: Vec<Marked>,
}

impl<'a> Walk<'a> {
    /// Returns false if the node has to go.
    fn keeps(&mut self, node: &mut Node, schema: &'a Json, kind: Option<&'a str>) -> bool {
        let mut forms = Vec::new();
        self.forms(schema, kind, &mut forms);
        let Some(&(form, kind)) = forms.iter().find(|(form, _)| accepts(form, node)) else {
            let mut wanted: Vec<String> =
                forms.iter().flat_map(|(form, _)| describe(form)).collect();
            wanted.dedup();
            self.mistakes.add(node.place.clone(), format!("expected {}", wanted.join(" or ")));
            return false;
        };
        match &mut node.value {
            Value::Scalar(Json::String(text)) => {
                let mark = |kind: &str| Marked {
                    kind: kind.to_owned(),
                    text: text.clone(),
                    place: node.place.clone(),
                };
                self.marked.extend(kind.map(mark));
                true
            }
            Value::Scalar(scalar) => self.is_in_range(scalar, form, &node.place),
            Value::List(items) => {
                items.retain_mut(|item| self.keeps(item, &form["items"], kind));
                true
            }
            Value::Table(table) => {
                let named = form["properties"].as_object();
                let required =
                    form["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
                let required: Vec<&str> = required.collect();
                for key in required.iter().filter(|key| !table.contains_key(**key)) {
                    let meaning = form["properties"][key]["description"].as_str();
                    let meaning = meaning.map(|text| format!(". {text}")).unwrap_or_default();
                    let problem = format!("`{key}` is missing here{meaning}");
                    self.mistakes.add(node.key_place.clone(), problem);
                }
                table.retain(|key, child| {
                    if let Some(kind) = form["x-key-kind"].as_str() {
                        self.marked.push(Marked {
                            kind: kind.to_owned(),
                            text: key.clone(),
                            place: child.key_place.clone(),
                        });
                    }
                    match named
                        .and_then(|named| named.get(key))
                        .unwrap_or(&form["additionalProperties"])
                    {
                        Json::Bool(false) => {
                            let known = named
                                .into_iter()
                                .flat_map(|named| named.keys().map(String::as_str));
                            self.mistakes.unknown(child.key_place.clone(), "key", key, known);
                            false
                        }
                        schema => {
                            let is_kept = self.keeps(child, schema, kind);
                            self.mistakes.faulty.extend((!is_kept).then(|| key.clone()));
                            is_kept
                        }
                    }
                });
                required.iter().all(|key| table.contains_key(*key))
            }
        }
    }

    /// Flattens references and alternatives into the plain forms that a value may take.
    fn forms(
        &self,
        schema: &'a Json,
        kind: Option<&'a str>,
        forms: &mut Vec<(&'a Json, Option<&'a str>)>,
    ) {
        let kind = schema["x-kind"].as_str().or(kind);
        let target = schema["$ref"]
            .as_str()
            .and_then(|path| self.root.pointer(path.trim_start_matches('#')));
        let alternatives = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        match (target, alternatives) {
            (Some(target), _) => self.forms(target, kind, forms),
            (_, Some(alternatives)) => {
                alternatives.iter().for_each(|one| self.forms(one, kind, forms))
            }
            _ => forms.push((schema, kind)),
        }
    }

    fn is_in_range(&mut self, scalar: &Json, form: &Json, place: &TomlPlace) -> bool {
        let Some(number) = scalar.as_f64() else { return true };
        let problem = match (form["minimum"].as_f64(), form["maximum"].as_f64()) {
            (Some(least), _) if number < least => format!("this must be at least {least}"),
            (_, Some(most)) if number > most => format!("this must be at most {most}"),
            _ => return true,
        };
        self.mistakes.add(place.clone(), problem);
        false
    }
}

fn constants(form: &Json) -> Vec<&Json> {
    form["enum"].as_array().into_iter().flatten().chain(form.get("const")).collect()
}

fn types(form: &Json) -> Vec<&str> {
    let several = form["type"].as_array().into_iter().flatten().filter_map(Json::as_str);
    several.chain(form["type"].as_str()).collect()
}

fn accepts(form: &Json, node: &Node) -> bool {
    let (constants, types) = (constants(form), types(form));
    let names: &[&str] = match &node.value {
        Value::Scalar(scalar) if !constants.is_empty() => return constants.contains(&scalar),
        Value::Table(_) => &["object"],
        Value::List(_) => &["array"],
        Value::Scalar(Json::String(_)) => &["string"],
        Value::Scalar(Json::Bool(_)) => &["boolean"],
        Value::Scalar(scalar) if scalar.is_f64() => &["number"],
        Value::Scalar(_) => &["integer", "number"],
    };
    types.is_empty() || types.iter().any(|name| names.contains(name))
}

fn describe(form: &Json) -> Vec<String> {
    let constants = constants(form);
    if !constants.is_empty() {
        return constants.iter().map(ToString::to_string).collect();
    }
    let in_words = |name: &str| match name {
        "object" => Some("a table"),
        "array" => Some("a list"),
        "string" => Some("text in quotes"),
        "boolean" => Some("true or false"),
        "integer" => Some("a whole number"),
        "number" => Some("a number"),
        _ => None,
    };
    types(form).into_iter().filter_map(in_words).map(String::from).collect()
}
