//! Turns another grader's input and output tests into an assignment, with a rule for each.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::tests_as_text;
use crate::assignment::quoted;
use crate::base::disk::encoding::decode;
use crate::base::disk::listing::{self, Bounds};
use crate::base::error::{Context, Error, Result};

const BOUNDS: Bounds = Bounds { files: 5000, megabytes: 200, depth: 10 };

#[derive(Default)]
pub struct Imported {
    pub text: String,
    /// What could not be carried over, each with the reason.
    pub left_out: Vec<String>,
}

#[derive(Default)]
struct Pair {
    name: String,
    args: Vec<String>,
    input: String,
    /// As a test writes it, where `...` is any text.
    output: String,
    points: Option<f64>,
    hidden: bool,
}

pub fn import(path: &Path, title: &str) -> Result<Imported> {
    let places =
        ["autograding.json", ".github/classroom/autograding.json"].map(|name| path.join(name));
    let mut left_out = Vec::new();
    let pairs = match [path.to_owned()].iter().chain(&places).find(|file| file.is_file()) {
        Some(file) => from_classroom(file, &mut left_out)?,
        None => from_files(path, &mut left_out)?,
    };
    if pairs.is_empty() {
        let reasons: String = left_out.iter().map(|reason| format!("\n{reason}")).collect();
        return Err(Error::usage(format!(
            "{} holds no .in file with a .out or .ans beside it, and no Classroom test with an output{reasons}",
            path.display()
        )));
    }
    let (mut text, mut tests, mut ids) =
        (format!("format = 1\ntitle = {}\n", toml::Value::from(title)), Vec::new(), Vec::new());
    for pair in pairs {
        let id = new_id(&pair.name, &ids);
        let mut rule = toml::Table::from_iter([("title".to_owned(), pair.name.into())]);
        rule.extend(pair.points.map(|points| ("points".to_owned(), points.into())));
        rule.extend(pair.hidden.then(|| ("hidden".to_owned(), true.into())));
        text += &format!("rule.{id} = {}\n", toml::Value::from(rule));
        let args: Vec<String> = pair.args.iter().map(|word| quoted(word)).collect();
        let keys = [
            Some(("rule", id.as_str().into())),
            (!args.is_empty()).then(|| ("args", args.into())),
            (!pair.input.is_empty()).then(|| ("input", quoted(&pair.input).into())),
            Some(("output", pair.output.into())),
        ];
        tests
            .push(keys.into_iter().flatten().map(|(key, value)| (key.to_owned(), value)).collect());
        ids.push(id);
    }
    Ok(Imported { text: text + &tests_as_text(&tests)?, left_out })
}

fn new_id(name: &str, taken: &[String]) -> String {
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut id = words.join("-").to_lowercase();
    if !id.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        id = format!("test-{id}").trim_end_matches('-').to_owned();
    }
    let numbered = (2..).map(|number| format!("{id}-{number}"));
    [id.clone()].into_iter().chain(numbered).find(|id| !taken.contains(id)).unwrap_or_default()
}

fn read(path: &Path) -> Result<String> {
    let text = decode(&fs::read(path).reading_given(path)?)
        .if_whole()
        .ok_or("it is not text")
        .reading_given(path)?
        .text;
    Ok(text.replace("\r\n", "\n"))
}

fn from_files(folder: &Path, left_out: &mut Vec<String>) -> Result<Vec<Pair>> {
    let listed = listing::list(folder, BOUNDS, &|name, _| name.starts_with('.'));
    let mut files = listed.map_err(|refusal| refusal.text()).reading_given(folder)?.files;
    // So that 2.in comes before 10.in.
    files.sort_by_key(|file| {
        (
            file.name.replace(|letter: char| letter.is_ascii_digit(), ""),
            file.name.len(),
            file.name.clone(),
        )
    });
    let beside = |stem: &str, endings: &[&str]| {
        files.iter().find(|file| {
            file.name.rsplit_once('.').is_some_and(|(other, ending)| {
                other == stem && endings.contains(&&*ending.to_lowercase())
            })
        })
    };
    let mut pairs = Vec::new();
    for file in &files {
        let Some((stem, ending)) = file.name.rsplit_once('.') else { continue };
        match (&*ending.to_lowercase(), beside(stem, &["in"]), beside(stem, &["out", "ans"])) {
            ("in", _, Some(answer)) => pairs.push(Pair {
                name: stem.to_owned(),
                input: read(&file.path)?,
                output: quoted(&read(&answer.path)?),
                hidden: stem
                    .split('/')
                    .rev()
                    .skip(1)
                    .any(|folder| ["secret", "hidden"].contains(&folder)),
                ..Pair::default()
            }),
            ("in", _, None) => {
                left_out.push(format!("{}: no .out or .ans has its name", file.name))
            }
            ("out" | "ans", None, _) => {
                left_out.push(format!("{}: no .in has its name", file.name))
            }
            _ => {}
        }
    }
    Ok(pairs)
}

#[derive(Deserialize)]
struct Classroom {
    tests: Vec<ClassroomTest>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClassroomTest {
    name: String,
    run: String,
    input: Option<String>,
    output: Option<String>,
    comparison: Option<String>,
    points: Option<f64>,
}

fn from_classroom(file: &Path, left_out: &mut Vec<String>) -> Result<Vec<Pair>> {
    let classroom: Classroom = serde_json::from_str(&read(file)?).reading_given(file)?;
    let mut pairs = Vec::new();
    for test in classroom.tests {
        let output = quoted(test.output.unwrap_or_default().replace("\r\n", "\n").trim_end());
        let carried = match test.comparison.as_deref() {
            _ if output.is_empty() => Err("it compares no output"),
            Some("regex") => Err("its output is a regular expression"),
            Some("exact") => Ok(output),
            _ => Ok(format!("...\n...{}...\n...\n", output.trim_start())),
        };
        let args = arguments_in(&test.run).ok_or("its command does more than run the program");
        match carried.and_then(|output| Ok((output, args?))) {
            Ok((output, args)) => {
                let input = test.input.unwrap_or_default().replace("\r\n", "\n");
                pairs.push(Pair {
                    name: test.name,
                    args,
                    input,
                    output,
                    points: test.points,
                    hidden: false,
                });
            }
            Err(why) => left_out.push(format!("{}: {why}", test.name)),
        }
    }
    Ok(pairs)
}

/// What follows the program in the last command of a line such as `gcc a.c && ./a.out 3 4`.
fn arguments_in(run: &str) -> Option<Vec<String>> {
    let last = run.rsplit("&&").next()?.trim().trim_end_matches(';').rsplit(';').next()?;
    let words = shlex::split(last).filter(|_| !last.contains(['|', '<', '>', '$', '`']))?;
    let is_an_interpreter =
        |word: &str| word.starts_with("python") || ["java", "node", "kotlin"].contains(&word);
    let program = match words.first()? {
        first if first.contains('/') && !first.ends_with(".sh") => 0,
        first
            if is_an_interpreter(first)
                && !words.iter().any(|word| word == "-m" || word == "-c") =>
        {
            let is_an_options_value =
                |at: usize| ["-cp", "-classpath"].contains(&words[at - 1].as_str());
            (1..words.len()).find(|&at| !words[at].starts_with('-') && !is_an_options_value(at))?
        }
        _ if words.len() == 2 && words[1] == "run" => 1,
        _ => return None,
    };
    Some(words[program + 1..].to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_programs_own_arguments_are_taken_from_a_command() {
        for (run, wanted) in [
            ("gcc a.c -o a && ./a 3 'x y'", Some(&["3", "x y"][..])),
            ("python3 -u main.py -v", Some(&["-v"])),
            ("javac *.java; java -cp out Main", Some(&[])),
            ("make run", Some(&[])),
            ("./a < in.txt", None),
            ("python3 -m pytest", None),
            ("make test", None),
            ("", None),
        ] {
            assert_eq!(
                arguments_in(run),
                wanted.map(|words| words.iter().map(|word| word.to_string()).collect()),
                "{run}"
            );
        }
    }

    #[test]
    fn every_name_gives_an_id_of_its_own() {
        let taken = ["test".to_owned()];
        assert_eq!(
            ["Sum (big)", "sample/1", "01", "합계"].map(|name| new_id(name, &taken)),
            ["sum-big", "sample-1", "test-01", "test-2"]
        );
    }
}
