//! The student's own line, and kits that change nothing in a right program.

use serde_json::{Value, json};

use crate::support::*;

/// Each program does one thing wrong for each number that it is typed.
const TASK: &str = r#"
    limits.cpu-seconds = 1
    prompts = "exact"
    rule = { prints = {}, reads = {}, loops = {}, crashes = {}, recurses = {}, secret.hidden = true }
    test = [
      { rule = "prints", dialogue = "? «1»\nIt is 10" },
      { rule = "reads", dialogue = "? «2»" },
      { rule = "loops", dialogue = "? «3»\nIt is 30" },
      { rule = "crashes", dialogue = "? «4»\nIt is 40" },
      { rule = "recurses", dialogue = "? «5»\nIt is 50" },
      { rule = "secret", dialogue = "? «1»\nIt is 100" },
    ]
"#;

/// The line that each rule names carries the rule's id in a comment.
fn names_its_lines(file: &str, source: &str, options: &str) -> Checked {
    let desk = Desk::with(&[("task.toml", TASK), (&format!("lab/{file}"), source)]);
    let checked = desk.check(&format!("lab -a task.toml --show-hidden {options}"));
    for id in ["prints", "reads", "loops", "crashes", "recurses"] {
        let line = 1 + source.lines().position(|line| line.ends_with(id)).unwrap();
        let failure = &checked.rule(id)["failures"][0];
        let named = [&failure["at"], &failure["file"], &failure["line"]];
        assert_eq!(json!(named), json!([id, file, line]), "{failure:#}");
    }
    let crash = &checked.rule("crashes")["failures"][0];
    assert!(
        crash["calls"].as_array().unwrap().len() > 1 && !crash.to_string().contains("homeplate"),
        "{crash:#}"
    );
    assert_eq!(checked.rule("secret")["failures"][0]["line"], Value::Null);
    checked
}

#[test]
fn python() {
    needs!("python3");
    let source = "import random
def down(n):
    return down(n + 1)  # recurses
def answer(n):
    if n == 1:
        print('It is', end=' ')
        print(n + 1)  # prints
    while n == 2:
        input('? ')  # reads
    while n == 3:  # loops
        total = sum(range(n))
    if n == 4:
        random.sample([], n)  # crashes
    if n == 5:
        down(n)
answer(int(input('? ')))
";
    for options in ["", "--fallback-wait"] {
        let checked = names_its_lines("main.py", source, options);
        assert_eq!(checked.rule("prints")["failures"][0]["values"], json!({ "n": "1" }));
        assert_eq!(checked.rule("loops")["failures"][0]["values"], json!({ "n": "3" }));
    }
}

const C: &str = r#"#include <stdio.h>
int down(volatile int n) {
    return down(n + 1) + n; // recurses
}
__attribute__((noinline)) void answer(volatile int n) {
    if (n == 1)
        printf("It is %d\n", n + 1); // prints
    while (n == 2) {
        printf("? ");
        getchar(); // reads
    }
    while (n == 3) // loops
        n = n * 1;
    if (n == 4)
        *(volatile int *)0 = n; // crashes
    if (n == 5) printf("%d", down(n));
}
int main(void) {
    int n;
    printf("? ");
    scanf("%d%*c", &n);
    answer(n);
}
"#;

#[test]
fn c_and_cpp() {
    needs!("gcc", "g++");
    names_its_lines("main.c", C, "").says("recurses", "down calls itself");
    let cpp = C
        .replace("<stdio.h>", "<iostream>")
        .replace("printf(\"It is %d\\n\", n + 1)", "std::cout << \"It is \" << n + 1 << '\\n'")
        .replace("getchar()", "std::cin.get()");
    names_its_lines("main.cpp", &cpp, "--fallback-wait");
}

#[test]
fn java() {
    needs!("javac");
    let source = r#"public class Main {
    static java.util.Scanner in = new java.util.Scanner(System.in);
    static int down(int n) {
        return down(n + 1) + 1; // recurses
    }
    static void answer(int n) {
        if (n == 1) System.out.println("It is " + (n + 1)); // prints
        while (n == 2) {
            System.out.print("? ");
            in.nextInt(); // reads
        }
        while (n == 3) { // loops
            n = n * 1;
        }
        if (n == 4) new java.util.Random().nextInt(-n); // crashes
        if (n == 5) down(n);
    }
    public static void main(String[] words) {
        System.out.print("? ");
        answer(in.nextInt());
    }
}
"#;
    names_its_lines("Main.java", source, "--fallback-wait");
}

#[test]
fn javascript() {
    needs!("node");
    let source = "const rl = require('readline').createInterface(process.stdin, process.stdout);
function down(n) {
  return down(n + 1) + 1; // recurses
}
function again() {
  rl.question('? ', again); // reads
}
function answer(n) {
  if (n === 2) return again();
  rl.close();
  if (n === 1) console.log('It is', n + 1); // prints
  while (n === 3) { // loops
    n = n * 1;
  }
  if (n === 4) [1, 2].sort((a) => a.b.c); // crashes
  if (n === 5) down(n);
}
rl.question('? ', (n) => answer(Number(n)));
";
    names_its_lines("main.js", source, "");
}

#[test]
fn a_large_local_array_is_not_called_a_stray_pointer() {
    needs!("gcc");
    let source =
        "int main(void) {\n volatile int table[90000000];\n table[0] = 1;\n return table[0];\n}";
    Desk::with(&[("task.toml", GREETING), ("main.c", source)])
        .check("main.c -a task.toml")
        .says("greets", "a local array of main is too large");
}

#[test]
fn no_line_is_named_where_the_replay_differs() {
    needs!("python3");
    let source =
        "input('? ')\nprint('It is', int.from_bytes(open('/dev/urandom', 'rb').read(8), 'big'))\n";
    let checked = Desk::with(&[("task.toml", TASK), ("a.py", source)]).check("a.py -a task.toml");
    assert_eq!(checked.rule("prints")["status"], "fail");
    assert_eq!(checked.rule("prints")["failures"][0]["line"], Value::Null);
}

#[test]
fn the_page_links_each_line_of_a_dialogue_to_its_source() {
    needs!("python3");
    let desk = Desk::with(&[
        ("task.toml", GREETING),
        ("a.py", "name = input('Name? ')\nprint('<b>Bye', name)\n"),
    ]);
    let page = desk.stdout("check a.py -a task.toml --format html");
    for line in [1, 2] {
        let anchor = format!("source-a.py-{line}\"");
        assert!(
            page.contains(&format!("href=\"#{anchor}")) && page.contains(&format!("id=\"{anchor}")),
            "{page}"
        );
    }
    assert!(!page.contains("<b>Bye"));
}

#[test]
fn the_c_kit_calls_no_function_of_the_students() {
    needs!("gcc");
    let own = [
        "close", "open", "pread", "pwrite", "fcntl", "pause", "isatty", "getenv", "unsetenv",
        "read", "write",
    ];
    let own: String = own.map(|name| format!("void {name}(void) {{ _exit(9); }}\n")).concat();
    let source = format!(
        "#include <stdio.h>\nvoid _exit(int);\n{own}int main(void) {{ char name[9]; scanf(\"%8s\", name); printf(\"Hello, %s\\n\", name); }}"
    );
    let desk = Desk::with(&[("task.toml", GREETING), ("main.c", &source)]);
    desk.check("main.c -a task.toml").passes();
    assert_eq!(desk.check("main.c -a task.toml --fallback-wait").passes().0["signalled"], true);
}

#[test]
fn a_warning_from_python_is_no_output() {
    needs!("python3");
    let task = "rule.r = {}\ntest = [{ rule = 'r', compare = 'exact', dialogue = \"«1»\\nTrue\" }]";
    Desk::with(&[("task.toml", task), ("a.py", "print(int(input()) is 1)\n")])
        .check("a.py -a task.toml")
        .passes();
}
