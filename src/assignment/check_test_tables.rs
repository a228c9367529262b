//! Finds the mistakes in `[[test]]` tables, each at its line, before anything runs.

use super::code::CodeLine;
use super::fill::Fill;
use super::mistake::{Mistakes, TomlPlace};
use super::model::{Compare, Given, ListedDraws, Spec, Test, Written};
use super::pasted::Pasted;
use super::tree::{Node, Value};
use crate::base::disk::names::stays_within;

pub fn check(spec: &Spec, tree: &Node, mistakes: &mut Mistakes) {
    for (index, test) in spec.tests.iter().enumerate() {
        let Some(node) = tree.get("test").and_then(|tests| tests.get(&index.to_string())) else {
            continue;
        };
        let problems = problems(spec, test).map(|(key, problem)| (key, problem.to_owned()));
        for (key, problem) in problems.chain(test.problems_of_demands()) {
            mistakes.add(node.get(key).map_or(&node.place, |key| &key.key_place).clone(), problem);
        }
        if let Some(Err((line, problem))) =
            test.dialogue.as_ref().map(|text| Pasted::parse(&without_expressions(&text.0)))
        {
            mistakes.add(line_within(node.place_of(&["dialogue"]), line, mistakes), problem);
        }
        if let Some(Err((line, problem))) =
            test.code.as_ref().map(|code| CodeLine::parse_all(&with_zeros(&code.0.0)))
        {
            mistakes.add(line_within(node.place_of(&["code"]), line, mistakes), problem);
        }
        check_file_names(node, mistakes);
        check_draws(node, mistakes);
    }
    let moves = tree.get("move").into_iter().flat_map(Node::children);
    let steps = tree
        .get("scenario")
        .into_iter()
        .flat_map(Node::children)
        .filter_map(|scenario| scenario.get("steps"));
    for node in moves.chain(steps.flat_map(Node::children)).chain(tree.get("start")) {
        check_file_names(node, mistakes);
        check_draws(node, mistakes);
    }
}

/// Each with the key at which to show it.
fn problems(spec: &Spec, test: &Test) -> impl Iterator<Item = (&'static str, &'static str)> {
    let has_a_text = test.dialogue.is_some() || test.input.is_some() || test.output.is_some();
    let texts = test
        .dialogue
        .iter()
        .chain(test.input.iter().chain(&test.output).flat_map(|lines| lines.iter()));
    let texts = texts
        .chain(test.args.iter())
        .chain(test.files.values().filter_map(Given::text))
        .chain(test.writes.values().filter_map(Written::text));
    let texts = texts.chain(test.never.iter()).chain(test.code.iter().map(|code| &code.0));
    let texts: Vec<&Fill> = texts
        .chain(test.send.iter())
        .chain(test.keep_sending.iter())
        .chain(test.draws.iter().flat_map(ListedDraws::expressions))
        .collect();
    let uses_each =
        texts.iter().any(|text| Fill::expressions(&text.0).any(|one| one.contains("each")));
    let has_a_block = texts.iter().any(|text| lazy_regex::regex_is_match!(r"\{%-? *end", &text.0));
    let asks_the_model = test.takes_the_models_output();
    let lines =
        test.code.as_ref().and_then(|code| CodeLine::parse_all(&with_zeros(&code.0.0)).ok());
    let wants_nothing = lines.is_some_and(|lines| lines.iter().all(|it| it.wanted.is_none()))
        && !test.says_what_is_printed()
        && !test.generates_input()
        && test.writes.is_empty()
        && test.checker.is_none()
        && test.exit.is_none()
        && test.ends.is_none()
        && test.raises.is_none()
        && test.never.is_empty();
    let ends_named = [test.exit.is_some(), test.ends.is_some(), test.raises.is_some()];
    let names_an_end = ends_named.contains(&true);
    let has_only_words = |text: &Fill| {
        text.0.contains(char::is_alphabetic)
            && !text.0.contains(|letter: char| letter.is_ascii_digit() || letter == '{')
    };
    let is_unchecked = test.compare.unwrap_or(spec.compare) == Compare::Numbers
        && test.writes.values().filter_map(Written::text).any(has_only_words);
    [
        (is_unchecked, "writes", "only numbers are compared and this file has none, so any words would pass; give it a test of its own with another `compare`"),
        (wants_nothing, "code", "these lines demand nothing: end one with `==> VALUE`, or give the `output`"),
        (test.code.as_ref().is_some_and(|it| it.asks_the_model()) && spec.model.is_none(), "code", "a `==>` with nothing after it takes the model's answer: write the value, or name a `model` at the top"),
        (test.writes.values().any(|it| matches!(it, Written::Exists(true))), "writes", "`true` is not enough: write \"...\" for a file with any text"),
        (test.never.iter().any(|text| text.0.trim().is_empty()), "never", "every run prints an empty text"),
        (test.checker.is_some() && test.waits, "waits", "a checker runs after the end, so the program cannot be left waiting"),
        (test.rule.is_empty(), "", "a test needs the `rule` that it tests"),
        (test.dialogue.is_some() && (test.input.is_some() || test.output.is_some()), "dialogue", "give either `dialogue`, or `input` and `output`"),
        (has_a_text && test.generates_input(), "send", "`send` and `keep-sending` take their answers from the model, so they go with no `dialogue`, `input` or `output`"),
        (asks_the_model && spec.model.is_none(), "send", "this test says nothing about the output: give `dialogue` or `output`, or name a `model` at the top"),
        (asks_the_model && test.waits, "waits", "the model decides whether this test ends; leave out `waits`"),
        (ends_named.iter().filter(|named| **named).count() > 1, "ends", "give either `exit` or `ends` or `raises`"),
        (has_a_block, "", "a test's text takes {{ expressions }}, but no {% blocks %}; repeat a line with `* 3` or `| join`"),
        (test.waits && names_an_end, "waits", "a program that waits has no exit status"),
        (test.waits && !test.writes.is_empty(), "waits", "`writes` are compared after the end, so the program cannot be left waiting"),
        (uses_each && test.each.is_empty(), "", "this test uses `each`, but gives no `each = [...]`"),
        (!uses_each && !test.each.is_empty(), "each", "nothing in this test uses {{ each }}, so every value would play the same"),
    ]
    .into_iter()
    .filter_map(|(is_wrong, key, problem)| is_wrong.then_some((key, problem)))
}

/// An expression may hold a « of its own. The lines stay as they are.
fn without_expressions(text: &str) -> String {
    Fill::expressions(text)
        .filter(|one| one.contains(['«', '»']))
        .fold(text.to_owned(), |text, one| text.replace(one, ""))
}

/// Each expression as a value that it might give.
fn with_zeros(text: &str) -> String {
    lazy_regex::regex_replace_all!(r"\{\{ '\{\{' \}\}|\{\{[^{}\n]*\}\}", text, |it: &str| if it
        .contains("'{{'")
    {
        "{{"
    } else {
        "0"
    })
    .into_owned()
}

/// The place of one line of a text that is written over several lines.
fn line_within(text: TomlPlace, line: usize, mistakes: &Mistakes) -> TomlPlace {
    let source = mistakes.text(text.file);
    let written = source.get(text.span.clone()).unwrap_or_default();
    // A line break right after the opening quotes is no part of the text.
    let skipped = usize::from(written.get(3..4) == Some("\n"));
    match (line + skipped).checked_sub(1).and_then(|breaks| written.match_indices('\n').nth(breaks))
    {
        Some((at, _)) => TomlPlace { span: text.span.start + at + 1..text.span.end, ..text },
        None => text,
    }
}

fn check_file_names(node: &Node, mistakes: &mut Mistakes) {
    for (name, file) in
        ["files", "writes"].iter().filter_map(|key| node.get(key)?.table()).flatten()
    {
        if !stays_within(name) {
            mistakes.add(
                file.key_place.clone(),
                format!("`{name}` must be a name within the program's folder"),
            );
        }
    }
}

fn check_draws(node: &Node, mistakes: &mut Mistakes) -> Option<()> {
    let draws = node.get("draws")?;
    let number = |node: &Node| match &node.value {
        Value::Scalar(scalar) => scalar.as_i64(),
        _ => None,
    };
    let (from, to, values) =
        (number(draws.get("from")?)?, number(draws.get("to")?)?, draws.get("values")?);
    if from > to {
        mistakes.add(draws.key_place.clone(), "`from` must not be above `to`");
        return None;
    }
    if values.children().is_empty() {
        mistakes.add(values.place.clone(), "give at least one value");
    }
    for value in values
        .children()
        .into_iter()
        .filter(|value| number(value).is_some_and(|n| n < from || n > to))
    {
        mistakes.add(value.place.clone(), format!("a value must be from {from} to {to}"));
    }
    Some(())
}
