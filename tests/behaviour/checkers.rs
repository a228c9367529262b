//! Tests that judge more than the text: checkers, bytes, and what must not be there.

use crate::support::*;

#[test]
fn a_checker_judges_the_output_without_its_prompts_and_its_crash_is_no_verdict() {
    needs!("python3");
    let task = "rule.r = {}\ntest = [{ rule = 'r', each = [6, 15], input = '{{ each }}', checker = 'check.py' }]";
    let checker = "import sys\nn, factor = (open(name).read() for name in sys.argv[1:3])
if not factor or int(n) % int(factor.split()[0]):\n    sys.exit('that is no factor')\n";
    let check = |answer: &str| {
        let program = format!("print('A number, please:')\nn = int(input())\nprint({answer})\n");
        Desk::with(&[
            ("task/assignment.toml", task),
            ("task/check.py", checker),
            ("lab/a.py", &program),
        ])
        .check("lab -a task")
    };
    check("n // 3").passes();
    check("2").fails_only(&["r"]).says("r", "that is no factor");
    assert_eq!(check("0").with_status("unclear"), ["r"].into());
}

#[test]
fn bytes_absent_files_forbidden_texts_and_any_order() {
    needs!("python3");
    let task = r#"rule = { bytes = {}, absent = {}, never = {}, order = {} }
        test = [
          { rule = "bytes", args = ["bytes"], files.in = { file = "in" }, writes.out = { file = "out" } },
          { rule = "absent", args = ["absent"], writes.out = false, exit = 1 },
          { rule = "never", args = ["never"], never = ["secret"], output = "Hi ..." },
          { rule = "order", args = ["order"], in-order = false, output = "1\n2\n3" },
        ]"#;
    let right = "import sys\nmode = sys.argv[1]
if mode == 'bytes': open('out', 'wb').write(open('in', 'rb').read()[::-1])
if mode == 'absent': sys.exit(1)
if mode == 'never': print('Hi there')
if mode == 'order': print(3, 1, 2, sep='\\n')\n";
    let slips = [
        ("[::-1]", "[:0:-1]"),
        ("sys.exit(1)", "open('out', 'w'); sys.exit(1)"),
        ("there", "secret"),
        ("3, 1, 2", "3, 1, 1"),
    ];
    let desk = Desk::with(&[
        ("task/assignment.toml", task),
        ("right.py", right),
        ("wrong.py", &edited(right, &slips)),
    ]);
    desk.write("task/in", b"\x00\xff\x80");
    desk.write("task/out", b"\x80\xff\x00");
    desk.homeplate("publish task --out copy").assert().success();
    desk.check("right.py -a copy").passes();
    desk.check("wrong.py -a task")
        .fails_only(&["bytes", "absent", "never", "order"])
        .says("bytes", "offset 2");
}
