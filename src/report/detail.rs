//! A result's details as labelled lines, which every format for people lays out in its own way.

use serde::Serialize;

use super::model::{Failure, Given, LinePair, Report, RuleResult};
use super::quote::{Quote, quote};
use super::text::{clip, pad, widest};
use super::transcript::{ScreenLine, transcript};
use crate::assignment::model::Kind;
use crate::base::language::{Lang, tr};
use crate::fairness::Status;
use crate::pin::{Draws, Pinned};
use crate::process::Waiting;

/// One mistake: a transcript, then facts about it.
#[derive(Default, Serialize)]
pub struct Block {
    /// A test's own lines.
    pub code: Vec<String>,
    pub transcript: Vec<ScreenLine>,
    /// Wanted and got in two columns, with spaces made visible.
    pub comparison: Vec<String>,
    /// Label and text.
    pub facts: Vec<(String, String)>,
    /// The student's own line.
    pub quote: Option<Quote>,
    /// TOML to copy.
    pub settle: Vec<String>,
}

pub fn blocks(rule: &RuleResult, lang: Lang) -> Vec<Block> {
    let mut blocks: Vec<Block> = rule.failures.iter().map(|failure| block(failure, lang)).collect();
    if let Some(last) = blocks.last_mut() {
        last.facts.extend(rule.hint.clone().map(|hint| (tr!(lang, "Hint", "힌트"), hint)));
        last.facts.extend(rule.rerun.clone().map(|rerun| (tr!(lang, "Again", "다시 보기"), rerun)));
    }
    blocks
}

pub fn block(failure: &Failure, lang: Lang) -> Block {
    let others =
        failure.other_inputs.iter().map(|typed| format!("«{typed}»")).collect::<Vec<_>>().join(" ");
    let arguments = shlex::try_join(failure.arguments.iter().map(String::as_str))
        .ok()
        .filter(|line| !line.is_empty());
    let files = failure
        .files
        .iter()
        .map(|(name, text)| format!("{name}: {}", clip(&text.trim_end().replace('\n', "⏎"))));
    let files = Some(files.collect::<Vec<_>>().join("; ")).filter(|list| !list.is_empty());
    let draws = failure.draws.as_ref().map(|Draws { from, to, values }| {
        let values = clip(&values.iter().map(i64::to_string).collect::<Vec<_>>().join(", "));
        tr!(
            lang,
            "a program that draws from {from} to {to} gets {values} here",
            "{from}~{to}에서 뽑는 프로그램은 이 검사에서 {values}을(를) 받습니다"
        )
    });
    let giving = match &failure.settle_file {
        Some(file) => tr!(
            lang,
            "as {file} in the folder of `grade --overrides DIR`",
            "`grade --overrides DIR` 폴더에 {file} 파일로"
        ),
        None => tr!(lang, "with --override FILE", "파일로 만들어 --override 옵션으로"),
    };
    let unless_compared = |text: &Option<String>| text.clone().filter(|_| failure.lines.is_empty());
    let facts = [
        (tr!(lang, "Arguments", "명령행 인자"), arguments),
        (tr!(lang, "Before the run", "실행 전 파일"), files),
        (tr!(lang, "Draws", "난수"), draws),
        (tr!(lang, "Call", "호출"), failure.call.clone()),
 (tr!(lang, "Where", "변수"), failure.code_values.clone()),
        (tr!(lang, "Wanted", "기대한 결과"), unless_compared(&failure.wanted)),
        (tr!(lang, "Got", "실제 결과"), unless_compared(&failure.got)),
        (tr!(lang, "Differs", "다른 곳"), failure.difference.clone()),
        (tr!(lang, "Why", "이유"), Some(failure.reason.clone())),
        (tr!(lang, "When", "조건"), failure.circumstance.clone()),
        (tr!(lang, "Also with", "같은 문제"), Some(others).filter(|others| !others.is_empty())),
        (tr!(lang, "Not read", "읽지 못한 줄"), failure.unread.clone()),
        (
            tr!(lang, "To settle", "해결 방법"),
            failure.settle.as_ref().map(|_| match failure.settle_works {
                true => tr!(
                    lang,
                    "this override was tried, and works; an instructor can give it {giving}",
                    "아래 설정으로 실행해 보니 채점할 수 있었습니다. 강사가 {giving} 지정하면 됩니다"
                ),
                false => tr!(
                    lang,
                    "no override that was tried works; an instructor can fill in one of these, and give it {giving}",
                    "시도해 본 설정으로는 해결되지 않았습니다. 강사가 아래 양식 중 하나를 고쳐 {giving} 지정하면 됩니다"
                ),
            }),
        ),
    ];
    let facts: Vec<_> =
        facts.into_iter().filter_map(|(label, text)| Some((label, text?))).collect();
    Block {
        code: failure.code.clone(),
        transcript: transcript(failure, lang),
        comparison: comparison(failure, lang),
        quote: quote(failure, facts.len() - usize::from(failure.settle.is_some()), lang),
        facts,
        settle: failure.settle.iter().flat_map(|settle| settle.lines()).map(String::from).collect(),
    }
}

fn comparison(failure: &Failure, lang: Lang) -> Vec<String> {
    let pairs = &failure.lines;
    let shown = |line: &Option<String>| match line.as_deref() {
        None => tr!(lang, "(no line)", "(줄 없음)"),
        Some("") => tr!(lang, "(empty line)", "(빈 줄)"),
        Some(line) => line.replace(' ', "·"),
    };
    let heading = pairs.first().map(|_| match &failure.compared_file {
        Some(file) => (
            ' ',
            tr!(lang, "Wanted in {file}", "{file}에 기대한 내용"),
            tr!(lang, "After the run", "실행 후 내용"),
        ),
        None => (' ', tr!(lang, "Wanted", "기대한 결과"), tr!(lang, "Got", "실제 결과")),
    });
    let row = |pair: &LinePair| {
        (if pair.differs { '>' } else { ' ' }, shown(&pair.wanted), shown(&pair.got))
    };
    let rows: Vec<_> = heading.into_iter().chain(pairs.iter().map(row)).collect();
    let width = widest(rows.iter().map(|(_, wanted, _)| wanted.as_str()));
    rows.iter()
        .map(|(mark, wanted, got)| format!("{mark} {} │ {got}", pad(wanted, width)))
        .collect()
}

/// The blocks as plain text. Every line of student text stands behind a mark of ours.
pub fn plain(rule: &RuleResult, lang: Lang) -> String {
    let mut lines: Vec<String> = remark(rule, lang).into_iter().collect();
    for block in blocks(rule, lang) {
        lines.extend(block.code.iter().map(|line| format!("|   {line}")));
        lines.extend(block.transcript.iter().map(|line| {
            format!(
                "| {}{}",
                line.printed,
                line.typed.as_ref().map(|typed| format!("«{typed}»")).unwrap_or_default()
            )
        }));
        lines.extend(block.comparison.iter().map(|line| format!("| {line}")));
        let width = widest(block.facts.iter().map(|(label, _)| label.as_str()));
        let facts =
            block.facts.iter().map(|(label, text)| format!("{}  {text}", pad(label, width)));
        let at = lines.len();
        lines.extend(facts);
        if let Some(quote) = &block.quote {
            let quoted = quote.rows().map(|(_, row)| format!("| {row}"));
            let all = [format!("{}:", quote.heading)].into_iter().chain(quoted);
            lines.splice(at + quote.after..at + quote.after, all);
        }
        lines.extend(block.settle.iter().map(|line| format!("| {line}")));
        lines.push(String::new());
    }
    lines.join("\n").trim_end().to_owned()
}

/// The rows of a list of rules. Those that are skipped for one reason share one, which has no id.
pub fn rows(report: &Report, names_them: bool) -> Vec<RuleResult> {
    let row = |rule: &RuleResult| {
        let Some(why) = rule.skipped_because.as_ref().filter(|_| rule.before_the_mark.is_none())
        else {
            return Some(rule.clone());
        };
        let is_alike = |other: &&RuleResult| {
            other.skipped_because.as_ref() == Some(why) && other.before_the_mark.is_none()
        };
        let ids: Vec<&str> =
            report.rules.iter().filter(is_alike).map(|it| it.id.as_str()).collect();
        let count = ids.len();
        (ids[0] == rule.id).then(|| match count {
            1 => rule.clone(),
            _ => RuleResult {
                id: String::new(),
                title: tr!(report.lang, "{count} rules: {why}", "규칙 {count}개: {why}"),
                skipped_because: names_them.then(|| ids.join(", ")),
                ..rule.clone()
            },
        })
    };
    report.rules.iter().filter_map(row).collect()
}

pub fn status_word(rule: &RuleResult, lang: Lang) -> &'static str {
    match rule.status {
        _ if rule.before_the_mark.is_some() => lang.pick("marked", "강사 채점"),
        Status::Unclear if rule.by_hand => lang.pick("by hand", "직접 채점"),
        Status::Fail if rule.kind == Kind::Advice => lang.pick("advice", "조언"),
        status => status_name(status, lang),
    }
}

pub fn status_name(status: Status, lang: Lang) -> &'static str {
    lang.pick(
        status.name(),
        match status {
            Status::Pass => "통과",
            Status::Fail => "실패",
            Status::Blocked => "막힘",
            Status::Skipped => "해당 없음",
            Status::Unclear => "확인 필요",
        },
    )
}

pub fn points(rule: &RuleResult) -> String {
    match rule.kind {
        // A failure with full marks reads as a contradiction, and its remark says who pays.
        _ if rule.follows.is_some() && rule.before_the_mark.is_none() => String::new(),
        _ if rule.max_points.0 == 0.0 => String::new(),
        _ if rule.status == Status::Unclear => format!("?/{}", rule.max_points),
        Kind::Optional => format!("+{}/{}", rule.points, rule.max_points),
        _ => format!("{}/{}", rule.points, rule.max_points),
    }
}

/// What a status needs said beside it.
pub fn remark(rule: &RuleResult, lang: Lang) -> Option<String> {
    Some(match (rule.status, &rule.blocked_by, &rule.follows) {
        _ if rule.by_hand => tr!(lang, "the instructor marks this", "강사가 직접 채점합니다"),
        _ if let Some(given) = rule.before_the_mark => graders_own(given, lang),
        (Status::Skipped, ..) => rule.skipped_because.clone()?,
        (Status::Blocked, Some(other), _) => {
            tr!(lang, "mend {other} first", "{other}부터 고치세요")
        }
        (Status::Unclear, Some(other), _) => tr!(lang, "see {other}", "{other} 참고"),
        (Status::Fail, _, Some(other)) => tr!(
            lang,
            "same mistake as {other}, so it costs nothing more",
            "{other} 규칙과 같은 실수여서 더 감점하지 않습니다"
        ),
        (Status::Fail, ..) if let Some(other) = &rule.cause => {
            tr!(lang, "mend {other} first", "{other}부터 고치세요")
        }
        (Status::Fail | Status::Unclear, ..) if rule.hidden && rule.failures.is_empty() => {
            tr!(lang, "the details are hidden", "자세한 내용은 공개되지 않습니다")
        }
        (Status::Unclear, ..) if rule.failures.is_empty() => {
            tr!(lang, "play never reached this rule", "이 규칙을 확인할 기회가 없었습니다")
        }
        _ => return None,
    })
}

/// What stands beside an instructor's mark.
pub fn graders_own(Given { status, points, max_points }: Given, lang: Lang) -> String {
    match status {
        Status::Unclear | Status::Skipped => {
            tr!(lang, "the grader gave no figure", "자동 채점 점수 없음")
        }
        _ => tr!(lang, "the grader gave {points}/{max_points}", "자동 채점 {points}/{max_points}"),
    }
}

/// One line that says why a rule did not pass.
pub fn summary_of(rule: &RuleResult, lang: Lang) -> String {
    let reason = rule.failures.first().map(|failure| failure.reason.clone());
    reason.or_else(|| remark(rule, lang)).unwrap_or_else(|| rule.title.clone())
}

pub fn score_line(report: &Report) -> String {
    let Report { score, max_score, undecided_points: undecided, lang, .. } = *report;
    let count = |status: Status| {
        let those =
            || report.rules.iter().filter(|it| it.required && !it.by_hand && it.status == status);
        // A rule that costs nothing more counts only where the one that pays is not shown.
        those().filter(|rule| those().all(|other| rule.follows.as_ref() != Some(&other.id))).count()
    };
    let (failed, blocked, unclear) =
        (count(Status::Fail), count(Status::Blocked), count(Status::Unclear));
    let parts = [
        (report.passed, tr!(lang, "every required rule passes", "필수 규칙을 모두 통과했습니다")),
        (failed > 0, tr!(lang, "{failed} failed", "실패 {failed}개")),
        (blocked > 0, tr!(lang, "{blocked} blocked", "막힘 {blocked}개")),
        (unclear > 0, tr!(lang, "{unclear} unclear", "확인 필요 {unclear}개")),
        (
            !report.is_decided(),
            tr!(
                lang,
                "a person must decide {undecided} of the points",
                "{undecided}점은 사람이 확인할 때까지 보류됩니다"
            ),
        ),
    ];
    let parts = parts
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, part)| part)
        .collect::<Vec<_>>()
        .join(", ");
    if !report.is_decided() && score.0 == 0.0 {
        return tr!(lang, "No score yet: {parts}", "아직 점수가 없습니다: {parts}");
    }
    if !report.is_decided() {
        return tr!(
            lang,
            "No score yet ({score}/{max_score} so far): {parts}",
            "아직 점수가 없습니다(현재 {score}/{max_score}): {parts}"
        );
    }
    tr!(lang, "Score {score}/{max_score}: {parts}", "점수 {score}/{max_score}: {parts}")
}

/// For a platform that records a number whatever happens.
pub fn not_a_grade(lang: Lang) -> &'static str {
    lang.pick(
        "Not a grade yet, whatever number this site shows: your instructor must look.",
        "아직 성적이 아닙니다. 이 사이트의 점수와 상관없이 교수자가 확인해야 합니다.",
    )
}

/// How the result came about, for an appeal.
pub fn method_line(report: &Report) -> String {
    let Report { inputs, runs, seed, lang, grader_version, .. } = report;
    let [inputs_s, runs_s] = [inputs, runs].map(|count| if *count == 1 { "" } else { "s" });
    let waiting = match report.waiting {
        Waiting::Exact => tr!(lang, "exact waiting", "입력 대기 직접 감지"),
        Waiting::Fallback if report.signalled => {
            tr!(lang, "signalled waiting", "프로그램이 입력 대기를 알림")
        }
        Waiting::Fallback => tr!(lang, "fallback waiting", "입력 대기 추정"),
    };
    let pinned = match report.pinned[..] {
        [] => tr!(lang, "its own dice", "난수 고정 안 됨"),
        [Pinned::Dice] => tr!(lang, "dice pinned", "난수 고정"),
        _ => tr!(lang, "dice and clock pinned", "난수·시계 고정"),
    };
    tr!(
        lang,
        "{inputs} input{inputs_s} in {runs} run{runs_s}, {waiting}, seed {seed}, {pinned}, homeplate {grader_version}",
        "실행 {runs}번, 입력 {inputs}번, {waiting}, 시드 {seed}, {pinned}, homeplate {grader_version}"
    )
}
