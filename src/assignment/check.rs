//! Finds the mistakes that a schema cannot: names that mean nothing, and parts that do not fit.

use std::collections::BTreeSet;

use lazy_regex::regex;

use super::fill::Fill;
use super::mistake::Mistakes;
use super::model::{
    ANYTHING, COMMAND, EXECUTABLE, FIRST_STATE, Function, Move, Outcome, RESTART, Spec,
};
use super::script::{Compiled, Pattern, global_names};
use super::shape::Marked;
use super::tree::{Node, Value};

/// The variables that the grader sets, each where docs/assignments.md or docs/keys.md says.
const GIVEN: &[&str] = &[
    "typed",
    "said",
    "all",
    "lines",
    "last_line",
    "ended",
    "answered",
    "dice",
    "round",
    "repeating",
    "state",
    "language",
    "wanted",
    "got",
    "line",
    "item",
    "value",
    "returned",
    "feed",
    "each",
    "call",
    "loop",
];

type Names<'a> = BTreeSet<&'a str>;

pub fn check(spec: &Spec, tree: &Node, marked: &[Marked], mistakes: &mut Mistakes) {
    check_marked(spec, marked, mistakes);
    // A table that was set aside for its own mistake may be the one that tests a rule.
    let has_lost_a_table = !mistakes.faulty.is_empty();
    let may_be_tested = |id: &String| {
        has_lost_a_table && marked.iter().any(|one| one.kind == "rule" && one.text == *id)
    };
    let mut problem = |path: &[&str], problem: String| mistakes.add(tree.place_of(path), problem);
    if spec.rules.values().all(|rule| rule.drop || rule.by_hand) {
        problem(&[], "an assignment needs at least one [rule.NAME] that the grader tests".into());
    }
    for (keys, text) in spec.late.iter().flat_map(|late| late.problems()) {
        problem(&[vec!["late"], keys].concat(), text.into());
    }
    for name in global_names().filter(|name| set_names(spec).any(|set| set == name)) {
        problem(
            &["values", name],
            format!("`{name}` is a function, so no variable can have that name"),
        );
    }
    let tested = tested_rules(spec);
    for (id, rule) in spec.graded_rules() {
        if !tested.contains(id.as_str()) && !rule.by_hand && !rule.memory_safe && !may_be_tested(id)
        {
            problem(
                &["rule", id],
                format!(
                    "nothing exercises the rule `{id}`: name it in a test, in a move that is played, or in a scenario, or give it `by-hand = true`"
                ),
            );
        }
        if rule.by_hand && tested.contains(id.as_str()) {
            problem(&["rule", id, "by-hand"], "a rule that is tested cannot be marked by hand as well; a marks file can still set its points".into());
        }
        if rule
            .follows
            .iter()
            .any(|leader| spec.rules.get(leader).is_some_and(|leader| leader.follows.contains(id)))
        {
            problem(&["rule", id, "follows"], "two rules cannot follow each other".into());
        }
    }
    for (name, message) in &spec.messages {
        if message.means.is_empty() && message.might_mean.is_empty() {
            problem(
                &["message", name],
                "a message needs `means`, or a `shows` with nothing but {{ names }} in it".into(),
            );
        }
        if message.is_implied && message.means.last().is_some_and(|last| last.regex().is_none()) {
            problem(
                &["message", name, "shows"],
                "this cannot serve as a pattern: give `means` too".into(),
            );
        }
    }
    for problem_text in move_problems(spec, &spec.start, true) {
        problem(&["start"], problem_text);
    }
    for (name, move_) in &spec.moves {
        let path = path_of_move(name, move_, tree);
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        for problem_text in move_problems(spec, move_, false) {
            problem(&path, problem_text);
        }
        if name == RESTART || name == FIRST_STATE {
            problem(&path, format!("`{name}` is reserved; give the move another name"));
        }
    }
    for (name, function) in &spec.functions {
        for (key, text) in function_problems(function) {
            problem(&["function", name, key], text.into());
        }
    }
    let (has_tests, has_functions) = (!spec.tests.is_empty(), !spec.functions.is_empty());
    for (key, has_a_use, users) in [
        ("compare", has_tests || has_functions, "tests and functions"),
        ("tolerance", has_tests || has_functions, "tests and functions"),
        ("prompts", has_tests, "tests"),
        ("frame", has_tests, "tests"),
    ] {
        if !has_a_use && !has_lost_a_table && tree.get(key).is_some() {
            problem(&[key], format!("`{key}` is for {users}, and this assignment has none"));
        }
    }
    for (name, tool) in &spec.tools {
        for (key, version) in (tool.least.iter().map(|least| ("least", least)))
            .chain(tool.since.keys().map(|since| ("since", since)))
            .filter(|(_, version)| super::model::Version::parse(version).is_none())
        {
            problem(&["tool", name, key], format!("`{version}` is no version such as \"3.12\""));
        }
    }
    let libraries = &spec.libraries;
    for (key, list, form) in [
        ("npm", &libraries.npm, (regex!(r"^(@[\w.-]+/)?\w[\w.-]*@\d[\w.+-]*$"), "name@1.2.3")),
        ("pip", &libraries.pip, (regex!(r"^\w[\w.-]*(\[[\w,-]+\])?==\d[\w.+!]*$"), "name==1.2.3")),
        ("jars", &libraries.jars, (regex!(r"^(https?|file)://\S+$"), "a URL")),
    ] {
        for entry in list.iter().filter(|entry| !form.0.is_match(entry)) {
            problem(&["libraries", key], format!("write `{entry}` as {}", form.1));
        }
    }
    for (name, toolchain) in &spec.toolchains {
        if toolchain.extensions.is_empty() || toolchain.run.is_empty() {
            problem(&["toolchain", name], "a toolchain needs `extensions` and `run`".into());
        }
    }
}

/// Each with the key at which to show it.
fn function_problems(function: &Function) -> impl Iterator<Item = (&'static str, &'static str)> {
    let Function { parameters, calls, times, feeds, raises, raises_when, .. } = function;
    let has_answers = function.demands_a_result() || function.asks_the_model;
    let always_raises = raises.is_some() && raises_when.is_none();
    let has_arguments =
        !parameters.is_empty() || !calls.is_empty() || function.more_calls.is_some();
    let fits = |call: &serde_json::Value| call.as_array().map(Vec::len) == Some(parameters.len());
    [
        (
            function.rule.is_empty() || !(has_answers || always_raises),
            "",
            "a function needs `rule`, and either `returns`, `accepts` or a `model` at the top",
        ),
        (
            function.returns.is_some() && function.accepts.is_some(),
            "accepts",
            "give either `returns` or `accepts`",
        ),
        (
            calls.len() + times + feeds.len() == 0 && function.more_calls.is_none(),
            "",
            "this function is never called: give `calls`, `more-calls` or `times`",
        ),
        (
            feeds.iter().any(Vec::is_empty) || function.replace.is_some() == feeds.is_empty(),
            "",
            "`replace` and `feeds` go together, and no feed may be empty",
        ),
        (
            *times > 0 && has_arguments,
            "times",
            "`times` calls a function with no arguments; list each call in `calls` instead",
        ),
        (
            parameters.len() > 1 && !calls.iter().all(fits),
            "calls",
            "each call must be a list with one value for each of the `parameters`",
        ),
        (
            always_raises && function.demands_a_result(),
            "raises",
            "a call that raises has no result; say which calls raise with `raises-when`",
        ),
        (
            raises.is_none() && raises_when.is_some(),
            "raises-when",
            "name the exception with `raises`",
        ),
        (
            function.tolerance.is_some() && function.accepts.is_some(),
            "tolerance",
            "`accepts` alone says which results are right, so this would have no effect",
        ),
    ]
    .into_iter()
    .filter_map(|(is_wrong, key, problem)| is_wrong.then_some((key, problem)))
}

/// Steps that are written in place are moves named "scenario N step M", counted after drops.
fn path_of_move(name: &str, move_: &Move, tree: &Node) -> Vec<String> {
    let numbers: Vec<usize> = name.split(' ').filter_map(|word| word.parse().ok()).collect();
    let (true, [scenario, index], Some(Value::List(written))) =
        (move_.in_place, numbers.as_slice(), tree.get("scenario").map(|node| &node.value))
    else {
        return vec!["move".into(), name.into()];
    };
    let is_kept = |at: &usize| written[*at].get("drop").is_none_or(|drop| drop.to_json() != true);
    let scenario = (0..written.len()).filter(is_kept).nth(scenario - 1).unwrap_or(0);
    vec!["scenario".into(), scenario.to_string(), "steps".into(), (index - 1).to_string()]
}

fn move_problems(spec: &Spec, move_: &Move, is_start: bool) -> Vec<String> {
    let mut problems = Vec::new();
    let actions = [!move_.send.is_empty(), move_.end_input, move_.repeat.is_some()];
    match (is_start, actions.iter().filter(|given| **given).count()) {
        (true, 0) | (false, 1) => {}
        (false, 0) if move_.starts_anew() => {}
        (true, _) => problems.push("nothing can be typed at the start".into()),
        (false, _) => {
            problems.push("a move needs exactly one of `send`, `end-input` and `repeat`".into())
        }
    }
    if move_.own.rule.is_none() && move_.repeat.is_none() && !is_start {
        problems.push("a move needs the `rule` that it tests".into());
    }
    if move_
        .repeat
        .as_ref()
        .and_then(|name| spec.moves.get(name))
        .is_some_and(|other| other.repeat.is_some())
    {
        problems.push("a move cannot repeat a move that repeats".into());
    }
    if move_.mixes_forms() {
        problems.push("with outcomes, `expect`, `in-order`, `allow`, `ends`, `new-round`, `lines` and `draw` belong in each outcome".into());
    }
    for send in move_.send.iter().map(|send| send.source()) {
        if send.chars().any(|letter| letter.is_control() && !"\n\t".contains(letter)) {
            problems.push("a terminal cannot take control characters in a line".into());
        }
    }
    let expected = move_.outcomes().iter().flat_map(|outcome| outcome.expect.iter());
    for (name, values) in expected.flat_map(|expected| expected.entries()) {
        let Some(message) = spec.messages.get(name) else { continue };
        let known = message.value_names();
        for (value, _) in values.iter().filter(|(value, _)| !known.contains(value)) {
            problems.push(format!(
                "the message `{name}` has no value `{value}`; its patterns capture: {}",
                known.join(", ")
            ));
        }
    }
    problems
}

fn every_move(spec: &Spec) -> impl Iterator<Item = &Move> {
    spec.moves.values().chain([&spec.start])
}

fn every_outcome(spec: &Spec) -> impl Iterator<Item = &Outcome> {
    every_move(spec).flat_map(Move::outcomes)
}

fn tested_rules(spec: &Spec) -> Names<'_> {
    let scripted: Names = (spec.scenarios.iter().flat_map(|scenario| scenario.step_names()))
        .chain(spec.moves.values().filter_map(|move_| move_.repeat.as_deref()))
        .collect();
    let played = spec
        .moves
        .iter()
        .filter(|(name, move_)| move_.explores() || scripted.contains(name.as_str()));
    let mut rules: Names = spec.wording.rule.as_deref().into_iter().collect();
    // A start that nobody wrote borrows a rule for its crashes, and tests nothing.
    let start = spec.start.is_written().then_some(&spec.start);
    for move_ in played.map(|(_, move_)| move_).chain(start) {
        rules.extend(spec.rules_of(move_));
    }
    rules.extend(spec.tests.iter().map(|test| test.rule.as_str()));
    rules.extend(spec.samples.values().map(|sample| sample.rule.as_str()));
    rules.extend(spec.functions.values().map(|function| function.rule.as_str()));
    rules
}

fn set_names(spec: &Spec) -> impl Iterator<Item = &String> {
    let set_by_moves = every_move(spec).flat_map(|move_| move_.pick.keys().chain(move_.set.keys()));
    (spec.values.keys())
        .chain(set_by_moves)
        .chain(every_outcome(spec).flat_map(|outcome| outcome.set.keys()))
        .chain(spec.probes.values().flat_map(|probe| probe.candidates.keys()))
        .chain(spec.functions.values().flat_map(|function| &function.parameters))
}

fn variable_names(spec: &Spec) -> Names<'_> {
    let written = set_names(spec);
    let captured = (spec.messages.values().flat_map(|message| message.value_names())).chain(
        spec.side_questions
            .values()
            .flat_map(|question| question.asks.iter())
            .flat_map(Pattern::group_names),
    );
    let globals = global_names().map(|name| -> &str { name });
    written
        .map(String::as_str)
        .chain(captured)
        .chain(GIVEN.iter().copied())
        .chain(globals)
        .collect()
}

fn names_of<'a>(spec: &'a Spec, kind: &str) -> Names<'a> {
    fn keys<'a, T>(table: &'a indexmap::IndexMap<String, T>, extra: &[&'a str]) -> Names<'a> {
        let written =
            table.keys().map(String::as_str).filter(|name| !name.starts_with("scenario "));
        written.chain(extra.iter().copied()).collect()
    }
    match kind {
        "rule" => keys(&spec.rules, &[]),
        "message" => keys(&spec.messages, &[]),
        "allowed" => keys(&spec.messages, &[ANYTHING]),
        "move" => keys(&spec.moves, &[]),
        "step" => keys(&spec.moves, &[RESTART]),
        "turn" => keys(&spec.moves, &[FIRST_STATE]),
        "sample" => keys(&spec.samples, &[]),
        "language" => keys(&spec.toolchains, &[EXECUTABLE, COMMAND]),
        "lines" => every_outcome(spec).filter_map(|outcome| outcome.lines.as_deref()).collect(),
        _ => (every_outcome(spec)
            .map(|outcome| &outcome.to)
            .chain(every_move(spec).map(|move_| &move_.to)))
        .filter_map(Option::as_deref)
        .chain([FIRST_STATE])
        .collect(),
    }
}

fn check_marked(spec: &Spec, marked: &[Marked], mistakes: &mut Mistakes) {
    // Compiling every built-in pattern would cost more than a whole game.
    let is_built_in =
        |found: &Marked, mistakes: &Mistakes| mistakes.source(found.place.file).path.is_none();
    let variables = variable_names(spec);
    for found in marked {
        let Marked { kind, text, place } = found;
        match kind.as_str() {
            "pattern" if is_built_in(found, mistakes) => {}
            "pattern" => {
                if let Err(error) = Pattern::from(text.clone()).compile() {
                    let error = error.to_string();
                    let cause =
                        error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                    mistakes.add(
                        place.clone(),
                        format!("this is not a valid regular expression: {cause}"),
                    );
                }
            }
            "expression" | "template" | "fill" | "code" => {
                let code = (kind == "code").then(|| super::Code::from(text.clone()).0.0);
                let scripts = if kind == "fill" || kind == "code" {
                    Fill::expressions(code.as_ref().unwrap_or(text)).collect()
                } else {
                    vec![text.as_str()]
                };
                for compiled in
                    scripts.into_iter().map(|script| Compiled::of(script, kind == "template"))
                {
                    if let Some(error) = compiled.syntax_error() {
                        let advice = match kind == "expression" && text.contains("{{") {
                            true => "; this key takes a bare expression, so leave out the {{ }}",
                            false => "",
                        };
                        mistakes.add(place.clone(), error.problem + advice);
                    }
                    for name in
                        compiled.needs.iter().filter(|name| !variables.contains(name.as_str()))
                    {
                        mistakes.unknown(
                            place.clone(),
                            "variable",
                            name,
                            variables.iter().copied(),
                        );
                    }
                }
            }
            _ => {
                let names = names_of(spec, kind);
                let kind = match kind.as_str() {
                    "allowed" => "message",
                    "step" | "turn" => "move",
                    "lines" => "group of lines",
                    other => other,
                };
                if !names.contains(text.as_str()) {
                    mistakes.unknown(place.clone(), kind, text, names.into_iter());
                }
            }
        }
    }
}
