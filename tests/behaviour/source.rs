//! Demands on the source, and on the use of memory.

use crate::support::*;

#[test]
fn a_demand_names_the_students_line_and_a_hidden_one_stays_out_of_their_copy() {
    let task = "rule = { plain = {}, kept.hidden = true }
        test = [{ rule = 'plain', avoids = ['loop'] }, { rule = 'kept', avoids = ['swordfish()'] }]";
    let desk = Desk::with(&[("task.toml", task), ("a.py", "def f(a):\n    return [b for b in a]")]);
    desk.homeplate("publish task.toml --out copy").assert().success();
    assert!(!desk.read("copy/assignment.toml").contains("swordfish"));
    for task in ["task.toml", "copy"] {
        let checked = desk.check(&format!("a.py -a {task}"));
        assert_eq!(checked.fails_only(&["plain"]).rule("plain")["failures"][0]["line"], 2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_misuse_of_memory_fails_its_own_rule_alone_in_a_program_and_in_code() {
    needs!("gcc");
    let right = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint size(const char *text) {\n\
        char *copy = malloc(strlen(text) + 1);\nint size = strlen(strcpy(copy, text));\nfree(copy);\nreturn size;\n}\n\
        int main() { char text[9]; scanf(\"%8s\", text); strerror(999); printf(\"%d\\n\", size(text)); }";
    for test in ["input = 'abc', output = '3'", "code = 'size(\"abc\") ==> 3'"] {
        let task = format!(
            "submission.languages = ['c']\nrule = {{ counts = {{}}, memory.memory-safe = true }}\ntest = [{{ rule = 'counts', {test} }}]"
        );
        let check = |source: &str| {
            Desk::with(&[("task.toml", &task), ("a.c", source)]).check("a.c -a task.toml")
        };
        check(right).passes();
        for (edit, words, line) in
            [(("free(copy);", ""), "never freed", 5), ((" + 1", ""), "writes outside", 6)]
        {
            let checked = check(&edited(right, &[edit]));
            checked.fails_only(&["memory"]).says("memory", words);
            assert_eq!(checked.rule("memory")["failures"][0]["line"], line);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_leak_that_the_tests_own_lines_may_have_made_is_not_charged_to_the_student() {
    needs!("gcc");
    let right = "#include <stdlib.h>\ntypedef struct N { struct N *next; } N;\nN *kept;\n\
        N *chain(int n) { if (!n) return 0; N *it = malloc(sizeof(N)); it->next = chain(n - 1); return it; }\n\
        int length(N *it) { return it ? 1 + length(it->next) : 0; }\n\
        void fill(N **it) { *it = chain(2); }\nvoid keep(void) { kept = chain(2); }\n\
        void drop(N *it) { if (it) { drop(it->next); free(it); } }";
    let task = |top: &str, code: &str| {
        format!(
            "{top}\nsubmission.languages = ['c']\nrule = {{ counts = {{}}, memory.memory-safe = true }}\n\
            [[test]]\nrule = 'counts'\ncode = \'\'\'\n{code}\n\'\'\'"
        )
    };
    let forgets = "length(chain(3)) ==> 3\nN *own;\nfill(&own);\nkeep();";
    let frees = "N *it = chain(3);\nlength(it) ==> 3\ndrop(it);";
    let desk = Desk::with(&[
        ("forgets.toml", &task("", forgets)),
        ("frees.toml", &task("", frees)),
        ("faulty.toml", &task("model = 'right.c'", forgets)),
        ("proved.toml", &task("model = 'right.c'", frees)),
        ("right.c", right),
        ("partly.c", &edited(right, &[("drop(it->next);", "")])),
        ("never.c", &edited(right, &[("free(it);", "")])),
    ]);
    let doubted = desk.check("right.c -a forgets.toml");
    assert_eq!(doubted.rule("memory")["status"], "unclear");
    assert_eq!(doubted.rule("memory")["failures"][0]["code"][3], "keep();");
    desk.check("partly.c -a frees.toml").fails_only(&["memory"]);
    desk.homeplate("publish faulty.toml --out copy").assert().code(2);
    desk.homeplate("publish proved.toml --out copy").assert().success();
    desk.check("never.c -a copy").fails_only(&["memory"]);
}

#[test]
#[cfg(target_os = "linux")]
fn code_that_does_no_work_earns_nothing_for_memory_and_a_disputed_build_is_unclear() {
    needs!("gcc");
    let task = "rule = { counts = {}, memory.memory-safe = true }
        test = [{ rule = 'counts', code = 'size() ==> 3' }]";
    let statuses = |source: &str| {
        let checked = Desk::with(&[("task.toml", task), ("a.c", source)]).check("a.c -a task.toml");
        ["counts", "memory"].map(|id| checked.rule(id)["status"].as_str().unwrap().to_owned())
    };
    assert_eq!(statuses("int size(void) { return 0; }"), ["fail", "blocked"]);
    assert_eq!(statuses("int size(void) { return none; }"), ["fail", "blocked"]);
    let folded = "const int N = 3;\nint all[N];\nint size(void) { return N; }";
    assert!(statuses(folded).iter().all(|status| ["unclear", "pass"].contains(&&**status)));
}
