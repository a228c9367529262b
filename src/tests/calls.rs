//! What a function returns, prints and leaves, held to the model's.

use serde_json::{Value as Json, json};

use super::support::{Checked, SETTINGS, from_text, judged};
use crate::engines::calls::{Call, Record, call_all, results_of_the_model};

const TASK: &str = "model = 'assignment.toml'\nrule.works = {}\n\
                    function.f = { rule = 'works', parameters = ['items'], calls = [[2, 1]] }\n";

/// Each is the value that is returned, the text that is printed, and the arguments if they change.
fn against(more: &str, model: Json, own: Json) -> Checked {
    let doing = |what: Json| {
        move |_: &Call| -> Record {
            let record = json!({
                "event": "returned", "value": what[0], "shown": "", "type": "", "asked": 0,
                "printed": what[1].as_str().unwrap_or_default(), "left": what[2],
            });
            serde_json::from_value(record).unwrap()
        }
    };
    let assignment = &from_text(&format!("{more}\n{TASK}")).unwrap();
    let results = results_of_the_model(assignment, &doing(model), false).unwrap();
    let called = call_all(assignment, &doing(own), &SETTINGS, &results).unwrap();
    judged(assignment, &called.evidence(assignment), &SETTINGS, false)
}

#[test]
fn keys_keep_their_types_and_not_their_order() {
    let model = || json!([{ "dict": [[1, "a"], [2, "b"]] }]);
    against("", model(), json!([{ "dict": [[2, "b"], [1, "a"]] }])).passes();
    against("", model(), json!([{ "1": "a", "2": "b" }])).says("works", r#"{1: \"a\", 2: \"b\"}"#);
}

#[test]
fn a_tolerance_holds_within_a_result() {
    against("tolerance = 0.01", json!([[2.5, 4]]), json!([[2.504, 4.001]])).passes();
    against("tolerance = 0.01", json!([[2.5]]), json!([[2.52]])).fails_only(&["works"]);
    against("", json!([[2.5]]), json!([[2.504]])).fails_only(&["works"]);
}

#[test]
fn what_the_model_prints_is_demanded_and_other_printing_is_free() {
    against("", json!([null, "#\n##\n"]), json!([7, "#  \n##"])).passes();
    against("", json!([null, "#\n##\n"]), json!([null])).fails_only(&["works"]);
    against("", json!([3]), json!([3, "debug"])).passes();
}

#[test]
fn what_the_model_changes_in_place_is_demanded_unless_it_may_be_by_the_way() {
    let sorted = || json!([null, null, [[1, 2]]]);
    against("", sorted(), sorted()).passes();
    against("", sorted(), json!([null])).fails_only(&["works"]);
    against("", json!([1, null, [[1, 2]]]), json!([1])).is_unclear("works");
    against("", json!([1]), json!([1, null, [[1, 2]]])).passes();
}

#[test]
fn a_key_that_would_have_no_effect_or_blame_the_student_is_an_error() {
    let function = |keys: &str| format!("function.f = {{ rule = 'a', returns = '1', {keys} }}");
    for (text, words) in [
        (function("calls = [1], times = 3"), "no arguments"),
        (function("parameters = ['a', 'b'], calls = [[1]]"), "one value for each"),
        (function("calls = [1], raises = 'KeyError'"), "raises-when"),
        (function("calls = [1]") + "\nprompts = 'exact'", "has none"),
        ("tolerance = 1\nmove.a = { rule = 'a', send = 'x' }".into(), "has none"),
        ("test = [{ rule = 'a', output = '{% for n in [1] %}x{% endfor %}' }]".into(), "blocks"),
    ] {
        let error = from_text(&format!("rule.a = {{}}\n{text}")).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
