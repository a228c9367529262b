//! Right programs as the students' own tools accept them.

use crate::support::*;

fn greets(files: &[(&str, &str)]) -> Checked {
    let desk = Desk::with(&[("task/assignment.toml", GREETING)]);
    files.iter().for_each(|(name, text)| drop(desk.write(&format!("lab/{name}"), text)));
    desk.check("lab -a task")
}

#[test]
fn visual_studios_c_and_cpp_are_built() {
    needs!("gcc", "g++");
    let source = include_str!("programs/visual_studio.txt");
    for name in ["main.c", "main.cpp"] {
        greets(&[(name, source), ("words.h", "#define HELLO \"Hello,\"")]).passes();
    }
    let desk = Desk::with(&[
        ("task/assignment.toml", GREETING),
        ("lab/Words.h", "#define HELLO \"Hello,\""),
    ]);
    desk.write("lab/소스.c", utf16(&source.replace('\n', "\r\n")));
    desk.check("lab -a task").passes();
}

#[test]
fn c23_and_names_that_only_linux_has_taken_are_built() {
    needs!("gcc", "g++");
    let rest = "char name[9]; scanf(\"%8s\", name); printf(\"Hello, %s\\n\", name);";
    for (name, start) in [
        ("a.c", "#include <stdio.h>\nint main() { bool yes = true; int *none = nullptr;"),
        ("a.c", "#include <stdio.h>\n#include <stdlib.h>\nint random[3]; int main() {"),
        ("a.c", "#include <stdio.h>\nchar *itoa(int n) { return 0; } int main() {"),
        ("a.cpp", "#include <iostream>\nint index; int main() { index = strlen(\"a\");"),
    ] {
        greets(&[(name, &format!("{start} {rest} }}"))]).passes();
    }
}

#[test]
fn a_real_mistake_is_shown_without_those_that_another_compiler_forgives() {
    needs!("gcc");
    let checked =
        greets(&[("a.c", "#include <conio.h>\nvoid main() { bool yes;\nundeclared = 1; }")]);
    let shown = checked.fails_only(&["greets"]).says("greets", "undeclared").0.to_string();
    assert!(!shown.contains("unknown type") && !shown.contains("homeplate_"), "{shown}");
}

#[cfg(unix)]
#[test]
fn a_program_that_reads_single_keys_is_typed_to_key_by_key() {
    needs!("python3", "node", "gcc");
    let python = "import sys, termios, tty\ndef key():\n    usual = termios.tcgetattr(0); tty.setraw(0); key = sys.stdin.read(1); termios.tcsetattr(0, termios.TCSANOW, usual); return key\nprint('Name? ', end='', flush=True)\nprint('\\nHello,', ''.join(iter(key, '\\r')))";
    let node = "let name = ''; process.stdin.setRawMode(true); process.stdout.write('Name? '); process.stdin.on('data', (key) => { if (key == '\\r') { console.log('\\nHello, ' + name); process.exit(0); } if (key.length == 1) name += key; process.stdout.write('\\x1b[2K\\x1b[0GName? ' + name); });";
    for file in [("a.py", python), ("a.js", node)] {
        greets(&[file]).passes();
    }
    let desk = Desk::with(&[
        (
            "task.toml",
            "rule.asks = {}\n[[test]]\nrule = 'asks'\ndialogue = \"Go? «y»\\nGoing\\nWord: «ab»\\nGot ab\\n\" ",
        ),
        (
            "lab/a.c",
            "#include <stdio.h>\n#include <conio.h>\nint main() { char word[9]; printf(\"Go? \"); _getche(); printf(\"\\nGoing\\nWord: \"); gets_s(word, 9); printf(\"Got %s\\n\", word); }",
        ),
    ]);
    desk.check("lab -a task.toml").passes();
}

#[test]
fn the_precourse_starts_an_exported_app_once() {
    needs!("node");
    let app = include_str!("../../scenarios/baseball-precourse/verify/App.js");
    let as_a_module = format!(
        "import './parts/Words';\nimport readline from 'node:readline';\n{}",
        edited(
            app,
            &[
                ("const readline = require(\"readline\");", ""),
                ("module.exports =", "export default")
            ]
        )
    );
    for (manifest, app) in
        [("{}", format!("{app}\nnew App().play();")), ("{\"type\": \"module\"}", as_a_module)]
    {
        let files = [("package.json", manifest), ("src/App.js", &app), ("src/parts/words.js", "")];
        Desk::with(&files).check("-a baseball-precourse --rule replay-no").passes();
    }
}

#[cfg(unix)]
#[test]
fn the_commands_of_a_windows_console_work_from_any_language() {
    needs!("python3", "node", "javac");
    let python = format!(
        "import os\nfor command in ['cls', 'CLS', 'color 0a', 'timeout /t 3', 'timeout 9 true']: assert not os.system(command)\n{GREETER}os.system('pause > nul')"
    );
    let node = "require('readline').createInterface(process.stdin).on('line', (name) => { console.log('Hello, ' + name); require('child_process').execSync('Pause', { stdio: 'inherit' }); process.exit(); })";
    let java = "class A { public static void main(String[] words) throws Exception { new ProcessBuilder(\"cmd\", \"/c\", \"cls\").inheritIO().start().waitFor(); System.out.println(\"Hello, \" + new java.util.Scanner(System.in).nextLine()); } }";
    for file in [("a.py", &*python), ("a.js", node), ("A.java", java)] {
        greets(&[file]).passes();
    }
}

#[test]
fn files_are_reached_by_the_names_that_windows_takes_and_in_a_folder_named_out() {
    needs!("python3", "gcc");
    let task = "rule.copies = {}\n[[test]]\nrule = 'copies'\noutput = 'Done'\nfiles.'data/in.txt' = '7'\nwrites.'out/sum.txt' = '12'";
    let python = r#"import os
with open("out\\Sum.txt", "w") as file:
    file.write(str(int(open(os.getcwd() + "\\data\\in.txt").read()) + int(open("OUT/base.txt").read())))
print("Done")"#;
    let c = r#"#include <stdio.h>
int main() { int a, b; fscanf(fopen("Data\\IN.txt", "r"), "%d", &a); fscanf(fopen(".\\out\\base.txt", "r"), "%d", &b);
fprintf(fopen("out\\sum.txt", "w"), "%d", a + b); puts("Done"); }"#;
    for program in [("lab/a.py", python), ("lab/a.c", c)] {
        Desk::with(&[("task.toml", task), program, ("lab/out/base.txt", "5")])
            .check("lab -a task.toml")
            .passes();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_is_never_touched_is_free_and_an_impossible_array_is_told_of_its_size() {
    needs!("python3", "gcc");
    let threads = "import threading\nall = threading.Barrier(301)\nfor _ in range(300): threading.Thread(target=all.wait).start()\nall.wait()\n";
    greets(&[("a.py", &format!("{threads}{GREETER}"))]).passes();
    let with_rows = |rows: u32| {
        greets(&[(
            "a.c",
            &format!(
                "#include <stdio.h>\nchar names[{rows}][1 << 20];\nint main() {{ scanf(\"%s\", names[0]); printf(\"Hello, %s\\n\", names[0]); }}"
            ),
        )])
    };
    with_rows(1500).passes();
    with_rows(9_000_000).fails_only(&["greets"]).says("greets", "MB of memory");
}

#[test]
fn a_pool_of_processes_passes_or_is_unclear_where_the_sandbox_refuses_it() {
    needs!("python3");
    let pool = |method: &str| {
        greets(&[(
            "a.py",
            &format!(
                "import multiprocessing\nif __name__ == '__main__':\n    with multiprocessing.get_context('{method}').Pool(2) as pool:\n        print('Hello,', pool.map(str, [input()])[0])"
            ),
        )])
    };
    let has_a_tmp = !cfg!(target_os = "linux")
        || Desk::new()
            .command("unshare")
            .args(["-Um", "true"])
            .status()
            .is_ok_and(|status| status.success());
    assert_eq!(pool("spawn").rule("greets")["status"], if has_a_tmp { "pass" } else { "unclear" });
    if cfg!(target_os = "linux") {
        assert_eq!(pool("forkserver").rule("greets")["status"], "unclear");
    }
}
