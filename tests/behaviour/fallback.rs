use crate::support::*;

/// Two turns with a rule each, to show which of them a fault is charged to.
const TWO_GREETINGS: &str = r#"
    rule.first = { title = "Greets one", points = 1, hint = "Say hello." }
    rule.second = { title = "Greets another", points = 1, hint = "Say hello again." }
    message.greeting.shows = "Hello, {{ name }}"
    exploration.inputs = 0
    [[scenario]]
    rule = "first"
    steps = [
        { send = "sun", expect = [{ greeting = { name = "sun" } }] },
        { rule = "second", send = "moon", expect = [{ greeting = { name = "moon" } }], ends = true },
    ]
"#;

fn check(program: &str) -> Checked {
    Desk::with(&[("task/assignment.toml", TWO_GREETINGS), ("lab/hi.py", program)])
        .check("lab -a task --fallback-wait --no-pinning")
}

#[test]
fn a_program_that_starts_without_a_word_passes() {
    needs!("python3");
    Desk::with(&[("task/assignment.toml", GREETING), ("lab/hi.py", GREETER)])
        .check("lab -a task --fallback-wait")
        .passes();
}

#[test]
fn a_fault_is_found() {
    needs!("python3");
    let desk = Desk::with(&[(
        "baseball_game.py",
        &edited(PYTHON, &[("if is_no(answer):", "if answer == 'n':")]),
    )]);
    desk.check("--fallback-wait").fails_only(&["replay-no"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_has_ended_is_not_taken_to_wait() {
    needs!("python3");
    // The files are measured after an exit with an error, which delays the news of it.
    let program = r"
import os
for number in range(8000): open(str(number), 'w').close()
name = input('Name? ')
os.write(1, f'Hello, {name}\nName? '.encode())
os._exit(int(name == 'sun'))
";
    check(program).fails_only(&["first"]).says("first", "exit status 1");
}

#[test]
fn a_slow_end_after_a_crash_is_charged_to_the_turn_that_crashed() {
    needs!("python3");
    let program = "
import atexit, time
atexit.register(time.sleep, 0.3)
name = input('Name? ')
print('Hello,', name)
if name == 'sun': int(name)
";
    check(program).fails_only(&["first"]).says("first", "line 6: ValueError");
}

#[test]
fn an_error_that_is_printed_and_survived_is_no_crash() {
    needs!("python3");
    let program = "
for _ in range(2):
    print('Hello,', input())
    print('ValueError: only a message', flush=True)
";
    check(&format!("print('Ready'){program}")).passes();
}

#[cfg(unix)]
#[test]
fn a_reply_is_not_over_before_the_line_has_been_read() {
    needs!("python3");
    let program = "
import time
print('Hello,', input('Name? '))
print('Name?')
time.sleep(4)
print('Hello,', input())
";
    check(program).passes();
}

#[test]
fn a_kit_tells_of_every_usual_way_to_wait() {
    needs!("python3", "node");
    // Silence would be taken for a wait, and the line typed too early.
    let task =
        "rule.r = {}\ntest = [{ rule = 'r', dialogue = \"A? «1»\\nNoted\\nB? «2»\\nGot 2\" }]";
    let python = |read: &str| {
        format!(
            "import asyncio, getpass, os, select, sys\ninput('A? ')\nprint('Noted')\nasyncio.run(asyncio.sleep(0.3))\nprint('B? ', end='', flush=True)\nprint('Got', int({read}))\n"
        )
    };
    let reads = [
        "sys.stdin.buffer.readline()",
        "open(0).readline()",
        "os.read(0, 9)",
        "getpass.getpass('')",
    ];
    let node = "const rl = require('readline').createInterface(process.stdin, process.stdout);
        rl.question('A? ', () => {
          setTimeout(() => rl.question('B? ', (b) => (console.log('Got', b), rl.close())), 300);
          setTimeout(() => console.log('Noted'), 20);
        });";
    for (name, program) in
        reads.map(|read| ("a.py", python(read))).into_iter().chain([("a.js", node.into())])
    {
        let checked = Desk::with(&[("task.toml", task), (name, &program)])
            .check(&format!("{name} -a task.toml --fallback-wait"));
        assert_eq!(checked.passes().0["signalled"], true, "{program}");
    }
}
