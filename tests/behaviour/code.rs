//! Tests that run their own lines in place of the main program.

use crate::support::*;

/// A rule for each pair of an id and its lines.
fn task(tests: &[(&str, &str)]) -> String {
    let test = |(id, code): &(&str, &str)| {
        format!("[rule.{id}]\n[[test]]\nrule = '{id}'\ncode = '''\n{code}'''\n")
    };
    tests.iter().map(test).collect()
}

fn check(task: &str, files: &[(&str, &str)]) -> Checked {
    Desk::with(&[&[("task.toml", task)], files].concat()).check("lab -a task.toml")
}

#[test]
fn python_keeps_every_definition_whatever_the_top_of_the_file_does() {
    needs!("python3");
    let source = "import sys\nprint('demo')\nwhile True:\n    try: input()\n    except: pass\nsys.exit()\nlimit = 2\n
def pairs(n):\n    return {i: (i, {i}) for i in range(min(n, limit))}\n
def leaves():\n    print('got\\t1\\ndone')\n    sys.exit(0)\n
def doubel(n):\n    return n\n";
    let tests = [
        (
            "values",
            "limit = 0\npairs(9) ==> {0: [0, [0]], 1: [1, [1]]}\npairs(None) ==> raises TypeError\n",
        ),
        ("wrong", "for n in [1, 5]:\n    len(pairs(n)) == n ==> True\n"),
        ("leaves", "leaves() ==> 1\n"),
        ("missing", "double(1) ==> raises Exception\n"),
    ];
    check(&task(&tests), &[("lab/any.py", source)])
        .fails_only(&["wrong", "leaves", "missing"])
        .says("wrong", "n = 5")
        .says("leaves", "ends the program")
        .says("missing", "doubel");
}

#[test]
fn a_java_test_that_does_not_compile_fails_alone() {
    needs!("javac");
    let source = "package a.b;\nclass Tools {\n private static int[] ends(int n) { return new int[] {0, 9 / n}; }
        static void sise() {}\n public static void main(String[] words) { unfinished(); }\n}";
    let tests = [
        (
            "values",
            "ends(3) ==> [0, 3]\nends(0)[1] ==> raises RuntimeException\nMap.of(1, Set.of('a')) ==> {1: ['a']}\n",
        ),
        ("missing", "Tools.size() ==> 1\n"),
        ("crashes", "ends(0) ==> []\n"),
    ];
    let checked = check(&task(&tests), &[("lab/src/Tools.java", source)]);
    checked.fails_only(&["missing", "crashes"]).says("missing", "has sise, but no size");
    assert_eq!(checked.rule("crashes")["failures"][0]["line"], 3);
}

#[test]
fn kotlin_sees_private_functions_and_properties() {
    needs!("kotlinc");
    let source = "package lab\nclass Card(val balance: Int)\nprivate fun halves(n: Int) = Pair(n / 2, n % 2).also { require(n > 0) }\n";
    let tests = [
        (
            "values",
            "Card(5).balance ==> 5\nhalves(5) ==> [2, 1]\nhalves(0) ==> raises IllegalArgumentException\n",
        ),
        ("wrong", "halves(4) ==> [2, 1]\n"),
    ];
    check(&task(&tests), &[("lab/Card.kt", source)]).fails_only(&["wrong"]);
}

#[test]
fn c_functions_are_called_beside_a_main_that_is_unfinished() {
    needs!("gcc");
    let source = "static int is_even(int n) { return n % 2 == 0; }\nvoid twice(double *all) { all[0] *= 2; }\nint main(void) { todo }\n";
    let tests = [
        (
            "values",
            "double all[2] = {0.25, 1};\ntwice(all);\nall ==> [0.5, 1]\nis_even(4) ==> true\n",
        ),
        ("missing", "is_odd(3) ==> true\n"),
        ("void", "double one[1] = {1};\ntwice(one) ==> 2\n"),
    ];
    check(&task(&tests), &[("lab/any.c", source)])
        .fails_only(&["missing", "void"])
        .says("missing", "is_odd")
        .says("void", "`void`");
}

#[test]
fn cpp_gives_containers_and_exceptions() {
    needs!("g++");
    let source = "#include <map>\n#include <stdexcept>\n#include <string>\n#include <vector>
        struct Empty : std::out_of_range { Empty() : out_of_range(\"none\") {} };
        std::map<std::string, std::pair<int, bool>> count(std::vector<std::string> all) {
          if (all.empty()) throw Empty();
          return {{all[0], {all.size(), true}}};
        }";
    let tests = [
        (
            "values",
            "vector<string> all = {\"a\", \"b\"};\ncount(all) ==> {'a': [2, true]}\ncount({}) ==> raises std::logic_error\n",
        ),
        ("wrong", "count({}) ==> raises invalid_argument\n"),
    ];
    check(&task(&tests), &[("lab/any.cpp", source)])
        .fails_only(&["wrong"])
        .says("wrong", "Empty: none");
}

#[test]
fn javascript_is_called_as_a_script_and_as_a_module() {
    needs!("node");
    let tests = [
        ("values", "sum([0.1, 0.2]) ==> 0.3\nsum(null) ==> raises TypeError\n"),
        ("typed", "sum([]) ==> '0'\n"),
    ];
    for source in [
        "const [a] = require('fs').readFileSync(0, 'utf8').split(' ')\nprocess.exit()\nconst sum = (all) => all.reduce((a, b) => a + b, 0)",
        "console.log('demo');\nexport function sum(all) { return all.reduce((a, b) => a + b, 0); }",
    ] {
        check(&task(&tests), &[("lab/any.js", source)])
            .fails_only(&["typed"])
            .says("typed", "wrong type");
    }
}

#[test]
fn the_models_values_are_published_and_a_share_of_cases_earns_its_share() {
    needs!("python3");
    let task = "model = 'model.py'\nrule.r = { points = 4, partial = true }
        test = [{ rule = 'r', each = [1, 2, 3, 4], code = \"for n in range(2):\\n    f({{ each }} + n) ==>\" }]";
    let desk = Desk::with(&[
        ("task/assignment.toml", task),
        ("task/model.py", "def f(n):\n    return [n * n]\n"),
        ("lab/a.py", "def f(n):\n    return [min(n * n, 16)]\n"),
    ]);
    desk.homeplate("publish task --out copy").assert().success();
    for assignment in ["task", "copy"] {
        assert_eq!(desk.check(&format!("lab -a {assignment}")).fails_only(&["r"]).0["score"], 3);
    }
}

#[test]
fn a_faulty_test_costs_no_student_a_mark() {
    needs!("python3");
    let (lines, lab) = (task(&[("r", "f(1 ==> 1\n")]), ("lab/a.py", "def f(n):\n    return n\n"));
    assert_eq!(check(&lines, &[lab]).with_status("unclear"), ["r"].into());
    for (task, said) in [
        (format!("model = 'model.py'\n{lines}"), "not code in the model's language"),
        (task(&[("r", "x = 1\nf(x) ==> one\n")]), "task.toml:6:"),
    ] {
        let desk = Desk::with(&[("task.toml", &task), ("model.py", lab.1), lab]);
        desk.homeplate("check lab -a task.toml")
            .assert()
            .code(2)
            .stderr(predicates::str::contains(said));
    }
}
