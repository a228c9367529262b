//! Builds all of a submission's tests into one program. Those that do not compile are left out, so
//! that they fail alone.

use std::collections::HashMap;

use lazy_regex::{regex, regex_captures};

use super::cases::Cases;
use super::definitions::Definitions;
use super::lines::{self, Language};
use super::results::Uncompiled;
use super::scaffold::{Tests, TestsFile};
use super::{jvm, native};
use crate::assignment::CodeLine;
use crate::base::error::Result;
use crate::process::Ending;
use crate::submission::{Builder, Codebase, Runnable, Unrunnable};

pub(super) fn build(
    builder: &Builder,
    codebase: &Codebase,
    definitions: &Definitions,
    language: Language,
    codes: &[String],
) -> Result<std::result::Result<(Runnable, Cases), Unrunnable>> {
    let mut tests: Vec<_> = codes.iter().map(|code| lines::parsed(code)).enumerate().collect();
    let (mut refused, mut without_main) = (HashMap::new(), false);
    loop {
        let sources = match language {
            Language::Java | Language::Kotlin => {
                jvm::sources(definitions, &tests, language, without_main)
            }
            _ => native::sources(definitions, &tests, language, without_main),
        };
        let why = match sources.around(codebase, |around| builder.prepare_around(around))? {
            Ok(runnable) => {
                let case = |(number, code): (usize, &String)| {
                    (code.clone(), refused.remove(&number).map_or(Ok(number), Err))
                };
                return Ok(Ok((
                    runnable,
                    Cases::Compiled {
                        numbers: codes.iter().enumerate().map(case).collect(),
                        sources,
                    },
                )));
            }
            Err(why) => why,
        };
        let Unrunnable::BuildFailed { output, ending: Ending::Exited(_) } = &why else {
            return Ok(Err(why));
        };
        let mut faults = faults_in(output, &sources.tests, &tests);
        // A fault of the student's own may be what the tests trip over.
        let is_theirs = |line: &str| {
            let place = regex_captures!(r"^(.+?):\d+(?::\d+)?: (?:fatal )?error", line);
            place.is_some_and(|(_, file)| definitions.0.iter().any(|it| file.ends_with(&it.name)))
        };
        if faults.is_empty() || (output.lines().any(is_theirs) && !output.contains("required from"))
        {
            if std::mem::replace(&mut without_main, true) {
                return Ok(Err(why));
            }
            continue;
        }
        // One that is no code at all spoils the reading of those after it.
        let is_malformed =
            |test: &usize| !lines::are_well_formed(&lines::parsed(&codes[*test]), language);
        if faults.keys().any(is_malformed) {
            faults.retain(|test, _| is_malformed(test));
            faults.values_mut().for_each(|it| it.is_the_tests_fault = true);
        }
        tests.retain(|(number, _)| !faults.contains_key(number));
        refused.extend(faults);
    }
}

/// The first complaint about each test.
fn faults_in(output: &str, written: &TestsFile, tests: Tests) -> HashMap<usize, Uncompiled> {
    let (all, mut faults) = (output.lines().collect::<Vec<_>>(), HashMap::new());
    for (at, line) in all
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.contains("ncluded from") && !line.starts_with(' '))
    {
        let compiled = regex_captures!(r"HomeplateTests\.\w+:(\d+)", line).and_then(|(_, row)| {
            *written.origins.get(row.parse::<usize>().ok()?.checked_sub(1)?)?
        });
        let linked = regex_captures!(r"(?:in function .|^ *_)HomeplateTest(\d+)", line)
            .and_then(|(_, it)| it.parse().ok());
        let Some((test, row)) = compiled.or(linked.map(|test| (test, 0))) else { continue };
        let complaint = |line: &&str| {
            regex_captures!(r"error: (.*)|(undefined reference.*)", line)
                .map(|(_, a, b)| format!("{a}{b}"))
        };
        // A note about a macro follows its error, and one about a template comes before it.
        let first = match line.contains(": note:") {
            true => all[..at].iter().rev().find_map(complaint),
            false => all[at..].iter().find_map(complaint),
        };
        let details = all[at + 1..].iter().take_while(|line| !line.contains(": error"));
        let details =
            details.filter(|line| regex!(r"^\s+(?:symbol|required|found):").is_match(line));
        let words = details.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let message = first.into_iter().chain(words).collect::<Vec<_>>().join("; ");
        let Some((_, code)) = tests.iter().find(|(number, _)| *number == test) else { continue };
        let said = lines::names_in_code(&message.replace(['\'', '`'], " "));
        let names_it = |line: &CodeLine| {
            lines::called_in(&line.text).iter().any(|(name, _)| said.contains(name))
        };
        let line = linked.and_then(|_| code.iter().position(names_it)).unwrap_or(row);
        faults.entry(test).or_insert(Uncompiled { line, message, is_the_tests_fault: false });
    }
    faults
}
