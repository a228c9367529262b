//! Pure: what a grader's shell command comes to, where it only runs a program or a file of tests.

use lazy_regex::{regex, regex_captures, regex_is_match};

#[derive(Debug, PartialEq)]
pub enum Command {
    Invocation(Invocation),
    /// Files, folders or `FILE::CASE`. With none, all that can be found.
    Suite {
        targets: Vec<String>,
        only: Option<String>,
    },
}

#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    /// Its source file or its class, where the command names one.
    pub program: Option<String>,
    pub args: Vec<String>,
    pub input: Option<String>,
    pub input_file: Option<String>,
}

impl Command {
    pub fn program(&self) -> Option<&str> {
        match self {
            Self::Invocation(run) => run.program.as_deref(),
            Self::Suite { .. } => None,
        }
    }

    pub fn read(line: &str) -> Option<Self> {
        let pieces =
            regex!(r#"<<<|&&|\|\||[|<>;\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|<>;&'"\\])+|\S"#);
        let pieces: Vec<&str> =
            pieces.find_iter(line.trim().trim_end_matches(';')).map(|it| it.as_str()).collect();
        let mut steps: Vec<&[&str]> =
            pieces.split(|piece| ["&&", ";", "\n"].contains(piece)).collect();
        let last = steps.pop()?;
        let only_prepares = |step: &&[&str]| {
            step.first().is_none_or(|first| {
                regex_is_match!(
                    r"^(gcc|g\+\+|cc|clang.*|javac|kotlinc|make|cd|chmod|pip3?|sudo|npm|rustc)$",
                    first
                )
            })
        };
        let is_plain = |piece: &&str| {
            !["||", ">", "&"].contains(piece)
                && (piece.starts_with('\'') || !piece.contains(['$', '`']))
        };
        if !steps.iter().all(only_prepares) || !last.iter().all(is_plain) {
            return None;
        }
        let unquoted = |pieces: &[&str]| shlex::split(&pieces.join(" "));
        let (mut run, mut rest) = (Invocation::default(), last);
        if let Some(at) = rest.iter().position(|piece| *piece == "|") {
            feed(&unquoted(&rest[..at])?, &mut run)?;
            rest = &rest[at + 1..];
        }
        if let [before @ .., sign @ ("<" | "<<<"), word] = rest {
            *(if *sign == "<" { &mut run.input_file } else { &mut run.input }) =
                unquoted(&[word])?.pop();
            rest = before;
        }
        let words = unquoted(rest)
            .filter(|_| !rest.iter().any(|piece| ["|", "<", "<<<"].contains(piece)))?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let at = match &words[..] {
            ["bash" | "sh", "-c", inner] if steps.is_empty() && run == Invocation::default() => {
                return Self::read(inner);
            }
            ["pytest", rest @ ..] | [_, "-m", "pytest", rest @ ..] => {
                return suite(rest, str::to_owned);
            }
            [_, "-m", "unittest", rest @ ..] => {
                return suite(rest.strip_prefix(&["discover"]).unwrap_or(rest), as_a_path);
            }
            [first, ..] if first.contains('/') && !first.ends_with(".sh") => 0,
            [first, ..]
                if regex_is_match!(r"^(python.*|java|node|kotlin)$", first)
                    && !words.iter().any(|word| ["-m", "-c", "--test"].contains(word)) =>
            {
                (1..words.len()).find(|at| {
                    !words[*at].starts_with('-') && !["-cp", "-classpath"].contains(&words[at - 1])
                })?
            }
            [_, "run"] => 1,
            _ => return None,
        };
        let name = words[at].rsplit('/').next()?;
        if regex_is_match!(r"^(test_\w*|\w*_test)\.py$", name) {
            return suite(&words[at..=at], str::to_owned);
        }
        let mut built_from = steps
            .iter()
            .copied()
            .flatten()
            .filter(|word| at == 0 && regex_is_match!(r"^[\w/.-]+\.(c|cpp|cc)$", word));
        let source = built_from.next().and_then(|path| path.rsplit('/').next());
        run.program =
            source.or(Some(name).filter(|name| !["run", "a.out"].contains(name))).map(String::from);
        run.args = words[at + 1..].iter().map(|word| (*word).to_owned()).collect();
        Some(Self::Invocation(run))
    }
}

/// What stands before a pipe.
fn feed(words: &[String], run: &mut Invocation) -> Option<()> {
    let unescaped = |text: &str| text.replace("\\n", "\n").replace("\\t", "\t");
    match &Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["cat", file] => run.input_file = Some((*file).to_owned()),
        ["echo", "-e" | "-ne" | "-en", rest @ ..] => run.input = Some(unescaped(&rest.join(" "))),
        ["echo", "-n", rest @ ..] | ["echo", rest @ ..] => run.input = Some(rest.join(" ") + "\n"),
        ["printf", "%s\\n", rest @ ..] => run.input = Some(rest.join("\n")),
        ["printf", text] if !text.contains('%') => run.input = Some(unescaped(text)),
        _ => return None,
    }
    Some(())
}

/// `None` for an option that would choose other cases.
fn suite(words: &[&str], as_a_target: fn(&str) -> String) -> Option<Command> {
    let (mut targets, mut only, mut words) = (Vec::new(), None, words.iter());
    while let Some(word) = words.next() {
        match *word {
            "-k" => {
                only =
                    Some((*words.next().filter(|name| regex_is_match!(r"^\w+$", name))?).to_owned())
            }
            _ if regex_is_match!(
                r"^(-[qvsx]+|--(tb|color|verbose|quiet|no-header|disable-warnings).*)$",
                word
            ) => {}
            _ if word.starts_with('-') => return None,
            _ => targets.push(as_a_target(word)),
        }
    }
    Some(Command::Suite { targets, only })
}

/// unittest's `tests.test_a.TestA.test_b`, as pytest would write it.
fn as_a_path(name: &str) -> String {
    match regex_captures!(r"^([a-z_0-9.]+?)(?:\.([A-Z][\w.]*))?$", name) {
        Some((_, module, case)) if !name.ends_with(".py") => {
            let case: String = case.split_terminator('.').map(|part| format!("::{part}")).collect();
            format!("{}.py{case}", module.replace('.', "/"))
        }
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(line: &str) -> String {
        match Command::read(line) {
            Some(Command::Invocation(Invocation { program, args, input, input_file })) => {
                let input = input.or(input_file.map(|name| format!("<{name}"))).unwrap_or_default();
                format!("{}|{}|{}", program.unwrap_or_default(), args.join(","), input.trim())
            }
            Some(Command::Suite { targets, only }) => {
                format!("suite {} {}", targets.join(","), only.unwrap_or_default())
            }
            None => "none".to_owned(),
        }
    }

    #[test]
    fn a_command_gives_its_program_arguments_and_input_or_nothing() {
        for (line, wanted) in [
            ("gcc a.c -o a && ./a 3 'x; y'", "a.c|3,x; y|"),
            ("python3 -u src/main.py -v", "main.py|-v|"),
            ("javac *.java; java -cp out Main", "Main||"),
            ("make run", "||"),
            ("./a.out < in.txt", "||<in.txt"),
            (r"printf '1\n2\n' | node a.js", "a.js||1\n2"),
            ("bash -c 'python3 main.py <<< 6'", "main.py||6"),
            ("python3 -m pytest -q tests/test_a.py::test_b", "suite tests/test_a.py::test_b "),
            ("pip install pytest && pytest -k leap", "suite  leap"),
            (
                "python -m unittest tests.test_a.TestA.test_b",
                "suite tests/test_a.py::TestA::test_b ",
            ),
        ] {
            assert_eq!(told(line), wanted, "{line}");
        }
        for line in [
            "./a | grep 3",
            "./a > out && diff out b",
            "./a $(cat x)",
            "./a 1 && ./a 2",
            "pytest -m slow",
            "make test",
            "",
        ] {
            assert_eq!(told(line), "none", "{line}");
        }
    }
}
