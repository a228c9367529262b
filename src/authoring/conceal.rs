//! Pure: takes all that belongs to hidden rules out of a written assignment.

use serde_json::{Map, Value as Json, json};

use crate::assignment::Assignment;
use crate::base::error::{Error, Result};
use crate::run::names_in;

pub fn conceal(written: &mut Map<String, Json>, assignment: &Assignment) -> Result<()> {
    let is_hidden =
        |id: &str| assignment.rules.get(id).is_some_and(|rule| rule.hidden || rule.drop);
    let is_theirs = |table: &Json| table["rule"].as_str().is_some_and(is_hidden);
    if !assignment.rules.values().any(|rule| rule.hidden || rule.drop) {
        return Ok(());
    }
    if assignment.rules.keys().all(|id| is_hidden(id)) {
        return Err(Error::usage("every rule is hidden, so there is nothing to publish"));
    }
    let is_secret = |id: &str| assignment.hides(id);
    let is_secret_move =
        |name: &str| assignment.moves.get(name).is_some_and(|move_| is_secret(move_.rule()));
    let mentioned_before = mentioned_messages(written);
    // A dropped rule may still be named, as by `follows`.
    for (_, rule) in entries(written, "rule").filter(|(id, _)| is_hidden(id)) {
        *rule = json!({ "drop": true });
    }
    for kind in ["function", "sample", "move"] {
        if let Some(Json::Object(tables)) = written.get_mut(kind) {
            tables.retain(
                |name, table| {
                    if kind == "move" { !is_secret_move(name) } else { !is_theirs(table) }
                },
            );
        }
    }
    if let Some(Json::Array(scenarios)) = written.get_mut("scenario") {
        for scenario in scenarios.iter_mut() {
            let (name, rule) = (scenario["name"].clone(), scenario["rule"].clone());
            let is_secret_step = |step: &Json| match step.as_str() {
                Some(name) => is_secret_move(name),
                None => step.get("rule").unwrap_or(&rule).as_str().is_some_and(is_secret),
            };
            let Some(Json::Array(steps)) = scenario.get_mut("steps") else { continue };
            // What is written in place may count on each step before it.
            if steps
                .iter()
                .skip_while(|step| !is_secret_step(step))
                .any(|step| step.is_object() && !is_secret_step(step))
            {
                return Err(Error::usage(format!(
                    "in the scenario {name}, a visible step comes after a hidden one and may depend on it; make them two scenarios"
                )));
            }
            steps.retain(|step| !is_secret_step(step));
        }
        scenarios
            .retain(|scenario| scenario["steps"].as_array().is_some_and(|steps| !steps.is_empty()));
    }
    written.values_mut().for_each(|value| remove_checks(value, &is_theirs));
    let mentioned = mentioned_messages(written);
    if let Some(Json::Object(messages)) = written.get_mut("message") {
        messages.retain(|name, _| mentioned.contains(name) || !mentioned_before.contains(name));
    }
    let text = Json::from(written.clone()).to_string();
    if let Some(Json::Object(rules)) = written.get_mut("rule") {
        rules.retain(|id, _| !is_hidden(id) || text.matches(&format!("\"{id}\"")).count() > 1);
    }
    Ok(())
}

/// Takes out each value, at any depth, that only what was left out has named.
pub fn conceal_values(
    written: &mut Map<String, Json>,
    tests: &[toml::Table],
    assignment: &Assignment,
) -> Result<()> {
    fn prune(values: &mut Json, is_secret: &dyn Fn(&str) -> bool) {
        match values {
            Json::Object(table) => {
                table.retain(|name, _| !is_secret(name));
                table.values_mut().for_each(|value| prune(value, is_secret));
            }
            Json::Array(items) => items.iter_mut().for_each(|item| prune(item, is_secret)),
            _ => {}
        }
    }
    let beside_the_values = |all: &Map<String, Json>| -> String {
        all.iter().filter(|(key, _)| *key != "values").map(|(_, it)| it.to_string()).collect()
    };
    let before = beside_the_values(&assignment.written()?);
    let after =
        beside_the_values(written) + &tests.iter().map(|it| it.to_string()).collect::<String>();
    let names = |text: &str, name: &str| names_in(text).any(|word| word == name);
    let is_secret = |name: &str| names(&before, name) && !names(&after, name);
    written.get_mut("values").into_iter().for_each(|values| prune(values, &is_secret));
    Ok(())
}

pub fn entries<'a>(
    written: &'a mut Map<String, Json>,
    kind: &str,
) -> impl Iterator<Item = (&'a String, &'a mut Json)> + use<'a> {
    written.get_mut(kind).and_then(Json::as_object_mut).into_iter().flatten()
}

fn remove_checks(value: &mut Json, is_theirs: &dyn Fn(&Json) -> bool) {
    if let Some(Json::Array(checks)) = value.get_mut("check") {
        checks.retain(|check| !is_theirs(check));
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| remove_checks(item, is_theirs)),
        Json::Object(table) => table.values_mut().for_each(|item| remove_checks(item, is_theirs)),
        _ => {}
    }
}

/// The messages that a move, a step or another message names.
fn mentioned_messages(written: &Map<String, Json>) -> Vec<String> {
    let messages = written.get("message").and_then(Json::as_object).into_iter().flatten();
    let others =
        written.iter().filter(|(key, _)| !["message", "rule", "test"].contains(&key.as_str()));
    let text: String = others.chain(messages.clone()).map(|(_, value)| value.to_string()).collect();
    let is_named = |name: &&String| {
        text.contains(&format!("\"{name}\""))
            || text.contains(&format!(".{}", name.replace('-', "_")))
    };
    messages.map(|(name, _)| name).filter(is_named).cloned().collect()
}
