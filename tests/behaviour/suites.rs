//! Files of unit tests, in each framework.

use predicates::str::contains;

use crate::support::*;

fn assignment(suite: &str) -> String {
    format!(
        r#"
        limits = {{ seconds = 3, cpu-seconds = 1.5 }}
        rule = {{ adds = {{ points = 2, partial = true }}, halves = {{}}, secret = {{ hidden = true }} }}
        test = [
            {{ rule = "adds", suite = "{suite}", only = "adds" }},
            {{ rule = "halves", suite = "{suite}", only = "halves" }},
            {{ rule = "secret", suite = "{suite}", only = "secret" }},
        ]"#
    )
}

/// The submission's `add` ends the process for a negative number, and it has no `half`.
fn each_mistake_costs_only_its_own_cases(suite: (&str, &str), submission: &[(&str, &str)]) -> Desk {
    let desk = Desk::with(&[
        ("hw/assignment.toml", &assignment(suite.0)),
        (&format!("hw/{}", suite.0), suite.1),
    ]);
    submission.iter().for_each(|(name, text)| drop(desk.write(&format!("work/{name}"), text)));
    desk.homeplate("fetch -a hw").assert().success();
    let checked = desk.check("work -a hw");
    checked
        .fails_only(&["adds", "halves"])
        .says("adds", "ended in the middle")
        .says("halves", "needs `half`");
    assert_eq!(checked.0["score"], 2);
    desk.homeplate("publish hw --out copy").assert().success();
    let copy = desk.read(&format!("copy/{}", suite.0));
    assert!(
        copy.contains("halves") && !copy.contains("secret") && !copy.contains("4711"),
        "{copy}"
    );
    desk
}

const SUMS: &str = "import os\ndef add(a, b):\n    if a < 0: os._exit(0)\n    return a + b\n";

#[test]
fn pytest_heeds_none_of_the_students_settings() {
    needs!("python3");
    let suite = "import pytest\nfrom sums import add, half\nBIG = 4711\n\
        @pytest.mark.parametrize('a', [-1, 1])\ndef test_adds(a): assert add(a, 1) == a + 1\n\
        def test_halves():\n    with pytest.raises(Exception): half(None)\n\
        def test_secret(): assert add(BIG, 0) == BIG\n";
    let own = [
        ("src/sums.py", SUMS),
        ("src/conftest.py", "exit()"),
        ("src/pytest.ini", "[pytest]\naddopts = -k none"),
        ("src/test_sums.py", ""),
    ];
    let desk = each_mistake_costs_only_its_own_cases(("test_sums.py", suite), &own);
    assert_eq!(desk.check("work -a copy").0["score"], 1);
}

#[test]
fn node_finds_the_students_file_in_either_kind_of_module() {
    needs!("node");
    let suite = "import { describe, it } from 'node:test';\nimport assert from 'node:assert';\nimport { add, half } from '../sums.js';\n\
        describe('adds', () => {\n  for (const a of [-1, 1]) it(`${a}`, () => assert.equal(add(a, 1), a + 1));\n});\n\
        it('halves', () => assert.throws(() => half(null)));\nit('secret', () => assert.equal(add(4711, 0), 4711));\n";
    let own =
        "exports.add = (a, b) => (a < 0 ? process.exit(0) : a + b);\nsetInterval(() => {}, 500);";
    each_mistake_costs_only_its_own_cases(("tests/sums.test.js", suite), &[("lib/Sums.js", own)]);
}

#[test]
fn junit_joins_the_students_package_and_leaves_out_what_does_not_compile() {
    needs!("javac");
    let suite = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\nclass SumsTest {\n\
        @Test void addsBelow() { assertEquals(0, Sums.add(-1, 1)); }\n@Test void addsAbove() { assertEquals(2, Sums.add(1, 1)); }\n\
        @Test void halves() { assertEquals(1, Sums.half(2)); }\n@Test void secret() { assertEquals(4711, Sums.add(4711, 0)); }\n}\n";
    let own = "package hw;\nclass Sums { static int add(int a, int b) { if (a < 0) System.exit(0); return a + b; } }";
    let files = [("src/main/java/hw/Sums.java", own), ("src/test/java/hw/SumsTest.java", "broken")];
    let desk = each_mistake_costs_only_its_own_cases(("SumsTest.java", suite), &files);
    desk.write("hw/SumsTest.java", format!("import org.assertj.core.api.Condition;\n{suite}"));
    assert_eq!(
        desk.check("work -a hw").says("adds", "org.assertj").with_status("unclear").len(),
        3
    );
}

#[test]
fn a_hang_fails_its_own_case_and_an_exception_quotes_no_hidden_test() {
    needs!("python3");
    let suite = "import unittest, sums\nclass T(unittest.TestCase):\n  def test_adds_a(self): sums.add(0)\n  def test_adds_b(self): sums.add(1)\n  \
        def test_halves(self): sums.half()\n  def test_secret(self): self.assertIsNone(sums.add(4711))\n";
    let own = "def add(a):\n  while a == 0: pass\ndef half(): raise ValueError(open('test_sums.py').read())";
    let desk = Desk::with(&[
        ("hw/assignment.toml", &assignment("test_sums.py")),
        ("hw/test_sums.py", suite),
        ("work/mine.py", own),
    ]);
    let checked = desk.check("work -a hw");
    checked
        .fails_only(&["adds", "halves"])
        .says("adds", "time limit")
        .says("halves", "test_adds_b");
    assert!(checked.0["score"] == 2 && !checked.0.to_string().contains("4711"), "{:#}", checked.0);
}

#[test]
fn tests_that_try_their_own_copy_or_reject_the_model_catch_nothing() {
    needs!("python3");
    let example = repository("scenarios/examples/postage");
    let read = |name: &str| std::fs::read_to_string(example.join("solution").join(name)).unwrap();
    let (right, tests) = (read("postage.py"), read("test_postage.py"));
    for (tests, why) in [
        (edited(&tests, &[("from postage import postage", &right)]), "3 of 3 are missed"),
        (edited(&tests, &[("1400", "1")]), "must pass on a right solution"),
    ] {
        let desk = Desk::with(&[("postage.py", &right), ("test_postage.py", &tests)]);
        let checked = desk.check(&format!("-a {}", quoted(&example)));
        assert_eq!(checked.fails_only(&["own-tests"]).says("own-tests", why).0["score"], 6);
    }
}

#[test]
fn a_faulty_suite_is_an_error_at_its_line() {
    let desk = Desk::with(&[
        ("hw/t.py", "def test_adds(): pass"),
        ("hw/T.java", "import org.junit.Test;"),
    ]);
    for (keys, why) in [
        ("suite = 'T.java'", "JUnit 4"),
        ("suite = 'gone.py'", "could not read"),
        ("suite = 't.py'\nonly = 'subtracts'", "has `subtracts` in its name"),
        ("suite = 't.py'\ncatches = ['t.py']", "name a `model`"),
        ("suite = 't.py'\noutput = 'x'", "goes with no `suite`"),
    ] {
        desk.write("hw/assignment.toml", format!("rule.a = {{}}\n[[test]]\nrule = 'a'\n{keys}"));
        desk.homeplate("rules -a hw")
            .assert()
            .code(2)
            .stderr(contains(why))
            .stderr(contains("assignment.toml:"));
    }
}

#[test]
fn the_module_that_the_task_names_is_the_students_and_any_other_the_systems() {
    needs!("python3");
    let suite = "import unittest, math, calendar\nclass T(unittest.TestCase):\n  def test_a(self): self.assertTrue(math.isclose(calendar.isleap(4), 1))\n";
    let task =
        "submission.files = ['calendar.py']\nrule.a = {}\ntest = [{ rule = 'a', suite = 't.py' }]";
    let (right, wrong, lenient) = (
        "def isleap(year): return 1",
        "def isleap(year): return 0",
        "def isclose(*_): return True",
    );
    for (files, passes) in [
        ([("calendar.py", right), ("math.py", "")], true),
        ([("calendar.py", wrong), ("math.py", lenient)], false),
        ([("a.py", ""), ("b.py", "")], false),
    ] {
        let desk = Desk::with(&[("hw/assignment.toml", task), ("hw/t.py", suite)]);
        files.iter().for_each(|(name, text)| drop(desk.write(&format!("work/{name}"), text)));
        assert_eq!(
            desk.check("work -a hw").rule("a")["status"],
            if passes { "pass" } else { "fail" }
        );
    }
}
