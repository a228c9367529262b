use super::support::from_text;
use crate::base::error::Error;

#[test]
fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    let bare = "rule.a = {}\nmove.a = { rule = 'a', send = '1', set.sum = '{{ typed | int }}' }";
    let twin = "rule.a = {}\nmessage.twin.shows = '{{ n }} and {{ n }}'\n\
        move.a = { rule = 'a', send = '1', expect = 'twin' }";
    for (text, cause) in [
        ("[rule", "not valid TOML"),
        ("format = 2", "upgrade homeplate"),
        ("extends = '.'", "circle"),
        ("extends = 'basebal'", "neither a built-in"),
        ("", "at least one"),
        ("extends = 'baseball'\nlimits.seconds = -1", "at least 0.1"),
        ("extends = 'baseball'\nmove.win.from = 'gessing'", "did you mean `guessing`"),
        ("extends = 'baseball'\nvalues.secrets = 1", "is a function"),
        (&"#".repeat(1_100_000), "larger than 1 MB"),
        (bare, "leave out the {{ }}"),
        (twin, "cannot serve as a pattern"),
    ] {
        let Err(Error::Assignment(error)) = from_text(text) else { panic!("{cause}") };
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_faulty_definition_is_not_also_called_unknown() {
    let text = "rule.a = {}\nmove.a = { rule = 'a', send = '1', draw.cards = 'typed' }\n\
        sample.cards = { rule = 'a', draws = 30, steps = ['a'] }";
    let error = from_text(text).err().unwrap().to_string();
    assert!(error.contains("`among` is missing") && !error.contains("unknown"), "{error}");
}

#[test]
fn a_missing_key_is_explained_and_is_the_only_error() {
    let task = "rule = { varies = {}, rolls = {} }\nstart.rule = 'rolls'\nsample.die = { rule = 'varies', draws = 9, steps = [] }";
    let error = from_text(task).err().unwrap().to_string();
    assert!(error.contains("`among` is missing here. The values that"), "{error}");
    assert!(!error.contains("nothing exercises the rule `varies`"), "{error}");
}
