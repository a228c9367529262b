//! Builds the result model from verdicts. All student text is made harmless here, once.

use indexmap::{IndexMap, IndexSet};

use super::dialogue::{dialogue, typed_line};
use super::model::{At, Failure, Points, RESULT_FORMAT, Report, RuleResult};
use super::text::{clip, excerpt, one_line};
use super::{pointing, quote, wording};
use crate::assignment::Assignment;
use crate::assignment::model::{Kind, Version};
use crate::base::language::{Lang, tr};
use crate::engines::calls;

use crate::evidence::{self, Evidence, Finding};
use crate::fairness::{RuleVerdict, Status};
use crate::run::settings::Settings;

const MISTAKES_PER_RULE: usize = 2;
const OTHER_INPUTS: usize = 6;

const LINES_PER_REPLY: usize = 14;
const LINES_PER_REPLY_IN_FULL: usize = 400;

/// What was checked, and how.
#[derive(Clone)]
pub struct Subject<'a> {
    pub settings: &'a Settings,
    pub lang: Lang,
    pub verbose: bool,
    pub sandboxed: bool,
    pub hash: String,
    pub language: Option<String>,
    pub entry: Option<String>,
    pub tools: IndexMap<String, Version>,
    pub rerun: Vec<String>,
    pub command: Vec<String>,
}

pub fn compose(
    assignment: &Assignment,
    evidence: &Evidence,
    verdicts: &[RuleVerdict],
    subject: &Subject,
) -> Report {
    let mut report = Report {
        format: RESULT_FORMAT,
        assignment: assignment.name.clone(),
        title: assignment.title_in(subject.lang).to_owned(),
        score: Points::default(),
        max_score: Points::default(),
        undecided_points: Points::default(),
        passed: false,
        inputs: evidence.inputs,
        runs: evidence.runs,
        rules: verdicts
            .iter()
            .map(|verdict| rule_result(verdict, assignment, evidence, subject))
            .collect(),
        notes: evidence
            .notes
            .iter()
            .map(|note| one_line(&wording::note(note, subject.lang)))
            .collect(),
        language: subject.language.clone(),
        entry: subject.entry.as_deref().map(one_line),
        tools: subject.tools.iter().map(|(name, it)| (name.clone(), it.to_string())).collect(),
        lang: subject.lang,
        seed: subject.settings.seed,
        thorough: subject.settings.thorough,
        waiting: subject.settings.waiting,
        signalled: evidence.is_signalled,
        pinned: evidence.pinning.list(),
        sandboxed: subject.sandboxed,
        grader_version: env!("CARGO_PKG_VERSION").to_owned(),
        assignment_hash: assignment.hash.clone(),
        submission_hash: subject.hash.clone(),
    };
    report.add_up();
    report
}

/// The findings that show one mistake, for each mistake that a report has room for.
pub fn mistakes_shown<'a>(verdict: &'a RuleVerdict, is_verbose: bool) -> Vec<Vec<&'a Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in &verdict.findings {
        match groups.iter_mut().find(|group| group[0].is_like(finding)) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.truncate(match verdict.rule.kind {
        _ if is_verbose => usize::MAX,
        Kind::Advice => 1,
        _ => MISTAKES_PER_RULE,
    });
    groups
}

fn why_skipped(verdict: &RuleVerdict, assignment: &Assignment, subject: &Subject) -> String {
    let toolchain = subject.language.as_ref().and_then(|it| assignment.toolchains.get(it));
    let (lang, has_no_driver) = (subject.lang, toolchain.is_none_or(|it| it.driver.is_empty()));
    match verdict.rule.kind {
        _ if has_no_driver && calls::own_rules(assignment).any(|id| id == verdict.id) => {
            tr!(lang, "functions are called only in Python", "함수 호출 검사는 파이썬에서만 합니다")
        }
        Kind::Optional => {
            tr!(lang, "optional, and not in your program", "프로그램에 없는 선택 기능입니다")
        }
        _ => tr!(lang, "not for a program like yours", "이 프로그램에는 해당하지 않습니다"),
    }
}

fn rule_result(
    verdict: &RuleVerdict,
    assignment: &Assignment,
    evidence: &Evidence,
    subject: &Subject,
) -> RuleResult {
    let (rule, lang) = (verdict.rule, subject.lang);
    let written = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    RuleResult {
        id: verdict.id.to_owned(),
        status: verdict.status,
        required: rule.kind == Kind::Required,
        kind: rule.kind,
        points: Points::of(verdict.points),
        max_points: Points::of(verdict.max_points),
        title: written(rule.title.get(lang)).unwrap_or_else(|| verdict.id.to_owned()),
        hidden: rule.hidden,
        by_hand: rule.by_hand,
        before_the_mark: None,
        blocked_by: verdict.blocked_by.map(String::from),
        skipped_because: (verdict.status == Status::Skipped)
            .then(|| why_skipped(verdict, assignment, subject)),
        follows: verdict.follows.map(String::from),
        cause: verdict.cause.map(String::from),
        failures: (mistakes_shown(verdict, subject.verbose).iter())
            .map(|group| failure(group, assignment, evidence, subject))
            .map(|it| Failure { source: quote::source_of(&it, &evidence.sources), ..it })
            .collect(),
        hint: (verdict.findings.first().filter(|_| verdict.status == Status::Fail))
            .and_then(|finding| wording::hint(finding, rule, assignment, lang)),
        rerun: rerun(verdict, subject),
    }
}

fn rerun(verdict: &RuleVerdict, subject: &Subject) -> Option<String> {
    if verdict.findings.is_empty() || subject.rerun.is_empty() {
        return None;
    }
    let separator = (!subject.command.is_empty()).then_some("--");
    let language = subject.lang.pick("", "--lang ko").split_whitespace();
    let given = subject.rerun.iter().map(String::as_str).chain(language);
    let words = given.chain(["--rule", verdict.id]).chain(separator);
    let quoted = |word: &str| match shlex::try_quote(word).unwrap_or_default() {
        // The shells of Windows know no other quotes.
        quoted if cfg!(windows) && quoted != word => format!("\"{word}\""),
        quoted => quoted.into_owned(),
    };
    Some(one_line(
        &words
            .chain(subject.command.iter().map(String::as_str))
            .map(quoted)
            .collect::<Vec<_>>()
            .join(" "),
    ))
}

fn failure(
    group: &[&Finding],
    assignment: &Assignment,
    evidence: &Evidence,
    subject: &Subject,
) -> Failure {
    let (finding, lang) = (group[0], subject.lang);
    let mut worded = wording::finding(finding, lang);
    let tidy = |text: Option<String>| text.map(|text| clip(&one_line(&text)));
    let is_hidden = |exchange: &evidence::Exchange| {
        exchange.move_id.is_some_and(|id| assignment.hides(assignment.moves[id].rule()))
    };
    let mut other_inputs: Vec<String> = Vec::new();
    // Guesses that are derived from the secret mean nothing without it.
    for typed in group
        .iter()
        .filter(|other| other.types_a_fixed_line() && !other.dialogue.last().is_some_and(is_hidden))
        .filter_map(|other| other.typed())
    {
        if Some(typed) != finding.typed()
            && !other_inputs.contains(&one_line(typed))
            && other_inputs.len() < OTHER_INPUTS
        {
            other_inputs.push(one_line(typed));
        }
    }
    let unclear = finding.unclear.as_ref();
    let culprit = pointing::culprit(finding);
    if let Some((at, frame)) = culprit {
        (worded.file, worded.line, worded.at) =
            (Some(frame.file.clone()), Some(frame.line), Some(at));
    }
    // A variable may hold what a hidden rule typed.
    let open = culprit.filter(|_| !finding.dialogue.iter().any(is_hidden));
    let values = open.iter().flat_map(|(_, frame)| &frame.values);
    // A runtime may name a file without its folder.
    let in_full = |file: &String| {
        let mut names = subject.entry.iter().chain(evidence.sources.keys());
        names.find(|name| culprit.is_none() && name.rsplit('/').next() == Some(file)).cloned()
    };
    let file = worded
        .file
        .map(|file| in_full(&file).unwrap_or(file))
        .or(subject.entry.clone().filter(|_| worded.line.is_some()));
    let typed_where = |hidden: bool| -> IndexSet<String> {
        let turns = finding.dialogue.iter().filter(|exchange| is_hidden(exchange) == hidden);
        turns.filter_map(|exchange| typed_line(&exchange.typed)).collect()
    };
    let [wanted, got] =
        [worded.wanted, worded.got].map(|text| tidy(text.map(|text| wording::visible(&text))));
    // Two that look the same explain nothing. The difference then stands alone.
    let (wanted, got) = if wanted == got { (None, None) } else { (wanted, got) };
    Failure {
        reason: one_line(&worded.reason).chars().take(600).collect(),
        circumstance: tidy(
            finding
                .circumstance
                .as_ref()
                .map(|circumstance| wording::circumstance(circumstance, lang)),
        ),
        dialogue: dialogue(
            finding,
            subject.verbose,
            if subject.verbose { LINES_PER_REPLY_IN_FULL } else { LINES_PER_REPLY },
            &is_hidden,
        ),
        arguments: finding.spec.args.iter().map(|word| clip(&one_line(word))).collect(),
        files: finding
            .spec
            .files
            .iter()
            .map(|(name, text)| (one_line(name), excerpt(text, LINES_PER_REPLY)))
            .chain(finding.spec.copies.iter().map(|(name, _)| {
                (one_line(name), tr!(lang, "(the assignment's file)", "(과제의 파일)"))
            }))
            .collect(),
        draws: finding.spec.draws.clone(),
        lines: worded.lines,
        compared_file: tidy(worded.compared_file),
        code: worded.code.iter().map(|line| clip(&one_line(&line.replace('\t', "    ")))).collect(),
        code_values: tidy(worded.code_values),
        call: tidy(worded.call),
        output: worded.output.map(|output| {
            excerpt(output.trim_end(), if subject.verbose { LINES_PER_REPLY_IN_FULL } else { 24 })
        }),
        wanted,
        got,
        difference: tidy(worded.difference),
        settle_file: None,
        settle_works: unclear.is_some_and(|unclear| unclear.is_tried),
        hidden_inputs: typed_where(true).difference(&typed_where(false)).cloned().collect(),
        other_inputs,
        file: tidy(file),
        line: worded.line,
        at: worded.line.map(|_| worded.at.unwrap_or(At::Crashes)),
        values: values.map(|(name, value)| (one_line(name), quote::value(value))).collect(),
        calls: culprit.map(|_| quote::callers(finding)).unwrap_or_default(),
        source: Vec::new(),
        unread: tidy(unclear.map(|unclear| unclear.line.clone()).filter(|line| !line.is_empty())),
        settle: unclear
            .and_then(|unclear| unclear.settle.as_deref())
            .map(|settle| excerpt(settle.trim_end(), 30)),
    }
}
