//! The report for a terminal: the score and what to do next, on one screen. In full, every rule and
//! every failure follow.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::assignment::model::Kind;
use crate::base::language::{Lang, tr};
use crate::fairness::Status;
use crate::report::causes::{self, Cause};
use crate::report::detail::{self, Block};
use crate::report::model::{At, Report, RuleResult};
use crate::report::text::{pad, widest};
use crate::report::transcript::shortened;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const TYPED: Style = AnsiColor::Cyan.on_default().bold();

/// One screen, on which a long line wraps.
const ROWS: usize = 40;
const COLUMNS: usize = 100;
const LONGEST_TRANSCRIPT: usize = 12;

/// What a terminal shows beyond the result itself.
#[derive(Default)]
pub struct View {
    pub in_full: bool,
    /// What has changed since the last check.
    pub progress: Option<String>,
}

fn style_of(rule: &RuleResult) -> Style {
    match rule.status {
        Status::Pass => AnsiColor::Green.on_default(),
        Status::Fail if rule.kind == Kind::Advice => AnsiColor::Yellow.on_default(),
        Status::Fail => AnsiColor::Red.on_default().bold(),
        Status::Blocked => AnsiColor::Yellow.on_default(),
        Status::Unclear => AnsiColor::Magenta.on_default().bold(),
        Status::Skipped => DIM,
    }
}

pub fn render(report: &Report, view: &View) -> String {
    let lang = report.lang;
    let entry =
        report.entry.as_ref().map(|entry| format!(" {DIM}({entry}){DIM:#}")).unwrap_or_default();
    let outcome = if report.passed { AnsiColor::Green } else { AnsiColor::Red }.on_default().bold();
    let mut head = vec![
        format!("{BOLD}{}{BOLD:#}{entry}", report.title),
        format!("{outcome}{}{outcome:#}", detail::score_line(report)),
    ];
    head.extend(view.progress.clone());
    let notes = report.notes.iter().map(|note| format!("{}: {note}", tr!(lang, "Note", "참고")));
    let method = format!("{DIM}{}{DIM:#}", detail::method_line(report));
    let body = match view.in_full {
        true => [table(report, true), every_failure(report), vec![String::new()], notes.collect()]
            .concat(),
        false => one_screen(report, notes.collect(), ROWS.saturating_sub(rows(&head) + 1)),
    };
    [head, body, vec![method]].concat().join("\n") + "\n"
}

fn rows(lines: &[String]) -> usize {
    let width = |line: &String| anstream::adapter::strip_str(line).to_string().width();
    lines.iter().map(|line| width(line).div_ceil(COLUMNS).max(1)).sum()
}

/// What is not needed of each cause goes first, and then the cheapest cause. What is needed of the
/// dearest stays, however long it is.
fn one_screen(report: &Report, mut notes: Vec<String>, room: usize) -> Vec<String> {
    let (lang, causes) = (report.lang, causes::causes(report));
    while rows(&notes) > room / 4 {
        notes.pop();
    }
    let advice =
        report.rules.iter().filter(|rule| rule.kind == Kind::Advice && rule.status == Status::Fail);
    let advice = advice.map(|rule| rule.id.as_str()).collect::<Vec<_>>().join(", ");
    let layout = |shown: usize, transcript: usize| {
        let cause_lines = |(index, cause)| lines_of(index + 1, cause, transcript, lang);
        let mut lines: Vec<String> =
            causes.iter().take(shown).enumerate().flat_map(cause_lines).collect();
        let more = causes.len() - shown;
        let left_out = [
            (more > 0).then(|| {
                tr!(
                    lang,
                    "{more} more to mend after these.",
                    "이 밖에 고칠 것이 {more}개 더 있습니다."
                )
            }),
            (!advice.is_empty()).then(|| {
                tr!(lang, "Advice, which costs nothing: {advice}.", "감점 없는 조언: {advice}.")
            }),
            (!causes.is_empty() || !advice.is_empty()).then(|| {
                tr!(lang, "--verbose shows everything.", "--verbose로 모두 볼 수 있습니다.")
            }),
        ];
        let left_out: Vec<String> = left_out.into_iter().flatten().collect();
        let foot = [
            vec![String::new()],
            Vec::from_iter((!left_out.is_empty()).then(|| left_out.join(" "))),
            notes.clone(),
        ]
        .concat();
        let table = table(report, false);
        if rows(&lines) + rows(&table) + rows(&foot) <= room {
            lines.extend(table);
        }
        [lines, foot].concat()
    };
    let most = causes.len().min(causes::MOST_SHOWN);
    let sizes = (1..=most).rev().flat_map(|shown| {
        (2..=LONGEST_TRANSCRIPT).rev().map(move |transcript| (shown, transcript))
    });
    let fitting = sizes
        .map(|(shown, transcript)| layout(shown, transcript))
        .find(|lines| rows(lines) <= room);
    fitting.unwrap_or_else(|| layout(most.min(1), 2))
}

fn lines_of(number: usize, cause: &Cause, most_transcript: usize, lang: Lang) -> Vec<String> {
    let (rule, causes::Told { stake, mut block }) = (cause.rule, cause.told(lang));
    // A compiler's first error matters most, and a dialogue's end.
    let has_output = rule.failures.first().is_some_and(|failure| failure.output.is_some());
    // The runtime's own account of a crash is told better by the reason and the chain of calls.
    if rule.failures.first().is_some_and(|it| !it.calls.is_empty() || it.at == Some(At::Recurses)) {
        while block.transcript.pop_if(|it| it.place.is_none() && it.typed.is_none()).is_some() {}
    }
    match has_output {
        true => block.transcript.truncate(most_transcript),
        false => block.transcript = shortened(block.transcript, most_transcript),
    }
    if let Some(quote) = &mut block.quote {
        let around = (most_transcript / 4).max(usize::from(number == 1));
        let named = quote.lines.iter().position(|line| line.is_named).unwrap_or(0);
        quote.lines.truncate(named + around + 1);
        quote.lines.drain(..named.saturating_sub(around));
    }
    // The heading, two lines before the difference and its own line always stay.
    block.comparison.truncate(most_transcript.max(4));
    let style = style_of(rule);
    let title = if rule.title == rule.id {
        String::new()
    } else {
        format!(": {BOLD}{}{BOLD:#}", rule.title)
    };
    let heading = format!("{style}{number}. {}{style:#}{title} ({stake})", rule.id);
    [vec![String::new(), heading], block_lines(&block)].concat()
}

fn table(report: &Report, in_full: bool) -> Vec<String> {
    let rules = detail::rows(report, in_full);
    let (lang, mut lines) = (report.lang, vec![String::new()]);
    let points: Vec<String> = rules.iter().map(detail::points).collect();
    let status_width = widest(rules.iter().map(|rule| detail::status_word(rule, lang)));
    let points_width = widest(points.iter().map(String::as_str));
    // One very long id must not push every title to the right.
    let id_width = widest(rules.iter().map(|rule| rule.id.as_str()).filter(|id| id.len() <= 26));
    for (rule, points) in rules.iter().zip(&points) {
        let (style, status) = (style_of(rule), pad(detail::status_word(rule, lang), status_width));
        let remark = detail::remark(rule, lang)
            .filter(|_| rule.failures.is_empty() || rule.follows.is_some());
        let remark = remark.map(|remark| format!(" {DIM}({remark}){DIM:#}")).unwrap_or_default();
        let id = if rule.id.is_empty() { String::new() } else { pad(&rule.id, id_width) + "  " };
        lines.push(format!(
            "  {style}{status}{style:#}  {points:>points_width$}  {id}{}{remark}",
            rule.title
        ));
    }
    lines
}

fn every_failure(report: &Report) -> Vec<String> {
    let (lang, mut lines) = (report.lang, Vec::new());
    let mut detailed: Vec<&RuleResult> =
        report.rules.iter().filter(|rule| !rule.failures.is_empty()).collect();
    detailed.sort_by_key(|rule| (rule.kind == Kind::Advice, rule.cause.is_some()));
    for rule in detailed {
        let style = style_of(rule);
        lines.extend([
            String::new(),
            format!(
                "{style}{} {}{style:#}: {BOLD}{}{BOLD:#}",
                detail::status_word(rule, lang),
                rule.id,
                rule.title
            ),
        ]);
        lines.extend(detail::remark(rule, lang).map(|remark| format!("  {DIM}({remark}){DIM:#}")));
        for (index, block) in detail::blocks(rule, lang).iter().enumerate() {
            lines.extend((index > 0).then(String::new));
            lines.extend(block_lines(block));
        }
    }
    lines
}

fn block_lines(block: &Block) -> Vec<String> {
    let transcript = block.transcript.iter().map(|line| {
        let typed = line
            .typed
            .as_ref()
            .map(|typed| format!("{TYPED}«{typed}»{TYPED:#}"))
            .unwrap_or_default();
        let mark = if line.is_wrong && block.comparison.is_empty() { '>' } else { ' ' };
        let edge = if line.follows_a_gap { '┆' } else { '│' };
        format!("{mark} {DIM}{edge}{DIM:#} {}{typed}", line.printed)
    });
    let width = widest(block.facts.iter().map(|(label, _)| label.as_str()));
    let mut facts: Vec<String> = block
        .facts
        .iter()
        .map(|(label, text)| format!("  {BOLD}{}{BOLD:#}  {text}", pad(label, width)))
        .collect();
    if let Some(quote) = &block.quote {
        let rows = quote.rows().map(|(is_named, row)| match is_named {
            true => format!("  {row}"),
            false => format!("  {DIM}{row}{DIM:#}"),
        });
        let heading = format!("  {BOLD}{}:{BOLD:#}", quote.heading);
        facts.splice(quote.after..quote.after, [heading].into_iter().chain(rows));
    }
    (block.code.iter().map(|line| format!("    {line}")))
        .chain(transcript)
        .chain(block.comparison.iter().map(|line| format!("  {line}")))
        .chain(facts)
        .chain(block.settle.iter().map(|line| format!("      {line}")))
        .collect()
}
