//! Pure: what a runner notes. Each line is the run's token, a word, and fields, parted by tabs.
//!
//! | Word | Fields |
//! |---|---|
//! | `lists` | A case that is to come, or the name that a test's cases start with |
//! | `starts`, `passes`, `skips` | The case |
//! | `fails` | The case or nothing, the message, and a `file:line` for each call, the innermost last |
//! | `misses` | The case, and a name that the submission lacks |
//! | `lacks-module`, `lacks-framework` | Nothing, and the name |
//! | `ends` | |

use crate::evidence::Trouble;

const MESSAGE_LINES: usize = 8;

/// `None` is a pass.
pub type CaseResult = (String, Option<Trouble>);

#[derive(Default)]
pub struct Noted {
    pub listed: Vec<String>,
    pub cases: Vec<CaseResult>,
    /// The last case that started, unless it has ended.
    pub running: Option<String>,
    pub started: usize,
    /// Why the file could not be loaded.
    pub broken: Option<Trouble>,
    pub has_ended: bool,
}

/// What the places in a trace are read by.
pub struct TraceFiles<'a> {
    /// The suite's file name, without its ending, and its text.
    pub suite: (&'a str, &'a str),
    /// The names of the student's own files.
    pub own: &'a [String],
}

pub fn escaped(field: &str) -> String {
    field.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n")
}

fn unescaped(field: &str) -> String {
    let parts = field.split("\\\\").map(|part| part.replace("\\t", "\t").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

pub fn read(text: &str, token: &str, files: &TraceFiles) -> Noted {
    let mut noted = Noted::default();
    let lines =
        text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.strip_prefix(token));
    for line in lines {
        let fields: Vec<String> = line.split('\t').skip(1).map(unescaped).collect();
        let field = |index: usize| fields.get(index).cloned().unwrap_or_default();
        let trouble = match field(0).as_str() {
            "passes" => None,
            "skips" => Some(Trouble::Skipped),
            "fails" => Some(files.failure(&field(2), fields.get(3..).unwrap_or_default())),
            "misses" => Some(Trouble::Missing(field(2))),
            "lacks-module" => Some(Trouble::NoModule(field(2))),
            "lacks-framework" => Some(Trouble::NoFramework("pytest")),
            word => {
                noted.listed.extend((word == "lists").then(|| field(1)));
                noted.started += usize::from(word == "starts");
                noted.running = (word == "starts").then(|| field(1)).or(noted.running);
                noted.has_ended |= word == "ends";
                continue;
            }
        };
        noted.running.take_if(|name| *name == field(1));
        match field(1).is_empty() {
            true => noted.broken = noted.broken.or(trouble),
            false => noted.cases.push((field(1), trouble)),
        }
    }
    noted
}

impl TraceFiles<'_> {
    fn failure(&self, message: &str, calls: &[String]) -> Trouble {
        let calls = calls.iter().rev().filter_map(|call| {
            let (file, line) = call.rsplit_once(':')?;
            Some((file.replace('\\', "/"), line.parse::<u32>().ok()?))
        });
        let is_the_suite = |file: &str| {
            file.rsplit('/')
                .next()
                .and_then(|name| name.rsplit_once('.'))
                .is_some_and(|(stem, _)| stem == self.suite.0)
        };
        let check = calls.clone().find(|(file, _)| is_the_suite(file));
        let check =
            check.and_then(|(_, line)| self.suite.1.lines().nth((line as usize).checked_sub(1)?));
        // The JVM names a file without its folder, and the others give a whole path.
        let own = |file: &str| {
            let fits = |name: &&String| {
                file.ends_with(&format!("/{name}"))
                    || format!("/{name}").ends_with(&format!("/{file}"))
            };
            self.own.iter().filter(fits).max_by_key(|name| name.len()).cloned()
        };
        let mut inner = calls.take_while(|(file, _)| !is_the_suite(file));
        let lines = message.lines().filter(|line| !line.trim().is_empty()).take(MESSAGE_LINES);
        Trouble::Fails {
            message: lines.collect::<Vec<_>>().join("\n"),
            check: check.map(|line| line.trim().to_owned()),
            place: inner.find_map(|(file, line)| Some((own(&file)?, line))),
        }
    }
}

/// The name of the test of which this is one case.
pub fn test_of(case: &str) -> &str {
    case.split('[').next().unwrap_or(case)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_with_the_token_count() {
        let files = TraceFiles {
            suite: ("test_a", "import a\n  assert a.f()\n"),
            own: &["src/a.py".to_owned()],
        };
        let text = "T\tpasses\ta\\tb\nX\tpasses\tforged\nT\tfails\tc\tError\\nmore\t/w/test_a.py:2\t/w/src/a.py:7\t/lib/x.py:1\nT\tstarts\td\nT\tpasses\td";
        let noted = read(text, "T", &files);
        let (message, check) = ("Error\nmore".to_owned(), Some("assert a.f()".to_owned()));
        let failure = Trouble::Fails { message, check, place: Some(("src/a.py".to_owned(), 7)) };
        assert_eq!(noted.cases, [("a\tb".to_owned(), None), ("c".to_owned(), Some(failure))]);
        assert_eq!((noted.running.as_deref(), noted.has_ended), (Some("d"), false));
    }
}
