//! `memory-safe`: plays the assignment's tests again under a sanitizer, and reads only its reports.

use std::path::Path;

use lazy_regex::{regex, regex_captures};

use super::codebase::{self, Depth};
use super::examiner::Examiner;
use crate::assignment::CodeLine;
use crate::assignment::model::TestKind;
use crate::base::error::Result;
use crate::base::parallel::locked;
use crate::console::{RunSpec, Typed};
use crate::evidence::{
    CodeShown, Evidence, Exchange, Finding, MemoryFault, Misuse, Reason, StackFrame, Unclear,
};
use crate::fairness::{self, Status};

use crate::submission::{Builder, Chooser, SanitizedRun, SanitizedRuns};
use crate::trace::LineTable;

/// Adds the evidence for such rules to that of the plain runs. `entry` is the program that was played.
pub fn examine(
    examiner: Examiner,
    builder: &Builder,
    entry: Option<&str>,
    evidence: &mut Evidence,
) -> Result<()> {
    let assignment = examiner.assignment;
    let rules: Vec<&String> = assignment
        .rules
        .iter()
        .filter(|(_, rule)| rule.memory_safe && !rule.drop)
        .map(|(id, _)| id)
        .collect();
    if rules.is_empty() || evidence.findings.iter().any(|it| it.blocks) {
        return Ok(());
    }
    if evidence.exercised.is_empty() {
        let cause = evidence.findings.first().map(|it| it.rule.clone());
        evidence
            .unreached
            .extend(rules.into_iter().filter_map(|rule| Some((rule.clone(), cause.clone()?))));
        return Ok(());
    }
    let runs = SanitizedRuns::default();
    let builder = &Builder { sanitized_runs: Some(&runs), ..*builder };
    let chooser = Chooser::of_any(builder);
    let Ok(code) = chooser.codebase(entry) else { return Ok(()) };
    if !["c", "cpp"].contains(&&*code.language) {
        evidence.inapplicable.extend(rules.into_iter().cloned());
        return Ok(());
    }
    if cfg!(target_os = "linux") {
        if assignment.has_a_program()
            && let Ok(mut runnable) = chooser.choose(entry)?.and_then(|choice| choice.prepared)
        {
            examiner.examine(&mut runnable)?;
            if !assignment.has_moves() && evidence.findings.iter().any(|it| it.fault().is_some()) {
                keep_to_the_tests(examiner, &runs)?;
            }
        }
        if assignment.tests_the_codebase() {
            codebase::examine(
                examiner,
                builder,
                &code,
                Depth { finds_lines: false, is_verbose: false },
            )?;
        }
    }
    let mut runs = std::mem::take(&mut *locked(&runs));
    // The plainest first, whichever thread played it.
    let is_hidden = |run: &SanitizedRun| assignment.hides(&run.rule);
    runs.sort_by_cached_key(|run| {
        (
            is_hidden(run),
            run.turns.len(),
            run.turns.clone(),
            run.args.clone(),
            run.files.clone(),
            run.rule.clone(),
            run.code.clone(),
        )
    });
    let texts = code.own_texts(builder);
    let is_own = |frame: &StackFrame| texts.contains_key(&frame.file);
    let mut findings: Vec<Finding> = Vec::new();
    let tests_free =
        assignment.model.is_some() || rules.iter().all(|id| assignment.rules[*id].tests_free);
    let likeness = |kind: &Misuse| (std::mem::discriminant(kind), is_in_doubt(kind));
    for (run, kind) in runs.iter().filter_map(|run| Some((run, misuse(&run.report, tests_free)?))) {
        let is_known = |old: &Finding| matches!(&old.reason, Reason::Memory(old) if likeness(&old.kind) == likeness(&kind));
        if !findings.iter().any(is_known) {
            let mut finding =
                Finding::new("", Reason::Memory(Box::new(placed(kind, run, &is_own))));
            finding.unclear = is_in_doubt(&kind).then(Unclear::default);
            findings.push(if is_hidden(run) { finding } else { with_its_test(finding, run) });
        }
    }
    let verdicts = fairness::decide(assignment, evidence);
    let others = || verdicts.iter().filter(|verdict| !verdict.rule.memory_safe);
    let only_reads = |rule: &str| {
        let mut own = assignment.tests.iter().filter(|test| test.rule == rule).peekable();
        own.peek().is_some() && own.all(|test| test.kind() == TestKind::Source)
    };
    // A driver frees blocks of its own.
    let has_freed =
        !assignment.tests_the_codebase() && runs.iter().any(|run| run.report.contains("freed 1"));
    let has_worked =
        has_freed || others().any(|it| it.status == Status::Pass && !only_reads(it.id));
    let never_ends = |it: &Finding| it.last_words().is_some() || it.wanted_an_end;
    let mut failing = others().filter(|it| it.status == Status::Fail);
    let obstacle = match runs.is_empty() {
        _ if has_worked => None,
        true => failing.find(|verdict| verdict.findings.iter().any(never_ends)),
        false => failing.next(),
    };
    let obstacle = obstacle.map(|verdict| verdict.id.to_owned());
    if findings.is_empty() && runs.is_empty() && obstacle.is_none() {
        let unchecked =
            MemoryFault { kind: Misuse::Unchecked, at: None, allocated: None, freed: None };
        findings.push(Finding::doubted("", Reason::Memory(Box::new(unchecked))));
    }
    for rule in rules {
        evidence.exercised.insert(rule.clone());
        evidence.unreached.extend(obstacle.clone().map(|cause| (rule.clone(), cause)));
        evidence
            .cases
            .entry(rule.clone())
            .or_default()
            .extend(runs.iter().map(|run| misuse(&run.report, tests_free).is_none()));
        evidence
            .findings
            .extend(findings.iter().map(|it| Finding { rule: rule.clone(), ..it.clone() }));
    }
    evidence.sources.extend(texts.into_iter().filter(|_| !findings.is_empty()));
    Ok(())
}

/// After a failed test the grader tries lines of its own, which no program has to survive.
fn keep_to_the_tests(examiner: Examiner, runs: &SanitizedRuns) -> Result<()> {
    let scripts: Vec<Vec<Typed>> =
        examiner.answer_key()?.tests.iter().map(|(_, script)| script.lines()).collect();
    let follows = |run: &SanitizedRun, script: &Vec<Typed>| {
        let typed = run.turns.iter().filter_map(|(line, _)| line.as_deref());
        typed.zip(script.iter().filter_map(Typed::line)).all(|(typed, written)| typed == written)
            && run.turns.iter().filter(|(line, _)| line.is_some()).count() <= script.len()
    };
    locked(runs).retain(|run| scripts.iter().any(|script| follows(run, script)));
    Ok(())
}

fn is_in_doubt(kind: &Misuse) -> bool {
    matches!(kind, Misuse::Leak { may_be_the_tests: true, .. })
}

/// `tests_free` says that the lines of `code` tests are known to free all that they get.
fn misuse(report: &str, tests_free: bool) -> Option<Misuse> {
    if let Some((_, bytes, blocks, beyond_the_test)) = regex_captures!(
        r"^==homeplate== .*lost (\d+) bytes in (\d+), beyond the test (\d+)",
        report
    ) {
        return Some(Misuse::Leak {
            bytes: bytes.parse().ok()?,
            blocks: blocks.parse().ok().filter(|blocks| *blocks > 0)?,
            may_be_the_tests: beyond_the_test == "0" && !tests_free,
        });
    }
    Some(match regex_captures!(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)", report)?.1 {
        // The sanitizer's frames are larger than the program's own.
        "stack-overflow" => return None,
        "heap-use-after-free" => Misuse::AfterFree,
        "double-free" => Misuse::FreedTwice,
        "free" | "alloc-dealloc-mismatch" | "new-delete-type-mismatch" => Misuse::WrongFree,
        kind if kind.starts_with("stack-use-after") => Misuse::OutOfScope,
        kind if kind.ends_with("flow") || kind == "unknown-crash" => {
            Misuse::Overrun { writes: report.contains("\nWRITE of") }
        }
        "SEGV" | "BUS" | "negative-size-param" => Misuse::Stray,
        _ => return None,
    })
}

fn placed(kind: Misuse, run: &SanitizedRun, is_own: &dyn Fn(&StackFrame) -> bool) -> MemoryFault {
    let table = LineTable::of(Path::new(&run.program));
    let own_line = |calls: &str| {
        let addresses =
            regex!(r"\(([^()\n]*)\+0x([0-9a-f]+)\)").captures_iter(calls.split("\n\n").next()?);
        let addresses = addresses
            .filter(|it| !it[1].contains(".so"))
            .filter_map(|it| u64::from_str_radix(&it[2], 16).ok());
        let table = table.as_ref()?;
        addresses.flat_map(|address| table.frames_at(address)).find(is_own)
    };
    let after = |heading: &str| own_line(run.report.split_once(heading)?.1);
    MemoryFault {
        kind,
        at: own_line(&run.report),
        allocated: after("allocated by thread"),
        freed: after("freed by thread"),
    }
}

fn with_its_test(finding: Finding, run: &SanitizedRun) -> Finding {
    let exchange = |(index, (line, printed)): (usize, &(Option<String>, String))| Exchange {
        typed: line
            .clone()
            .map_or(if index == 0 { Typed::Start } else { Typed::EndOfInput }, Typed::Line),
        printed: printed.clone(),
        move_id: None,
        is_an_answer: false,
        setup: None,
    };
    let spec = RunSpec { args: run.args.clone(), files: run.files.clone(), ..RunSpec::default() };
    let lines = run.code.as_deref().and_then(|code| CodeLine::parse_all(code).ok());
    let code = lines.map(|lines| CodeShown { lines, ..CodeShown::default() });
    Finding {
        spec,
        code,
        dialogue: run.turns.iter().enumerate().map(exchange).collect(),
        ..finding
    }
}
