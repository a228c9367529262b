//! What stands between the grader's result and a student's grade, and the feedback that tells it.

use super::model::{Graded, Lateness, Mark};
use crate::base::error::Result;
use crate::base::language::{Lang, tr};
use crate::report::formats::html;
use crate::report::formats::terminal::{self, View};
use crate::report::masking::for_student;
use crate::report::text::one_line;
use crate::report::{causes, detail};

/// Ends every text that we put into a gradebook, so that it is told from the instructor's own.
pub const SIGNATURE: &str = "(homeplate)";

pub fn told_mark(graded: &Graded, mark: &Mark, lang: Lang) -> String {
    let rule = mark.rule.as_deref().and_then(|id| graded.rule(id));
    let what = match (rule, mark.points) {
        (Some(rule), Some(points)) => {
            let before = rule.before_the_mark.filter(|_| !rule.by_hand);
            let before = before.map(|given| format!(" ({})", detail::graders_own(given, lang)));
            format!("{}: {points}/{}{}", rule.id, rule.max_points, before.unwrap_or_default())
        }
        (Some(rule), None) => rule.id.clone(),
        (None, Some(points)) => {
            let points = points.0;
            tr!(lang, "Added to the total: {points:+}", "총점 가감: {points:+}")
        }
        (None, None) => match &mark.line {
            Some(line) => format!("{} (`{}`)", html::place_of(line, lang), line.text.trim()),
            None => return mark.comment.clone(),
        },
    };
    if mark.comment.is_empty() { what } else { format!("{what}. {}", mark.comment) }
}

fn told_lateness(graded: &Graded, lateness: &Lateness, lang: Lang) -> String {
    let Lateness { days, due, handed_in, score_before: before, penalty, late_days_spent: spent } =
        lateness;
    let when = match days.zip(handed_in.as_ref()) {
        Some((days, at)) => {
            let s = if days == 1 { "" } else { "s" };
            tr!(
                lang,
                "{days} day{s} late (due {due}, handed in {at})",
                "{days}일 지각(마감 {due}, 제출 {at})"
            )
        }
        None => tr!(lang, "Late", "지각 제출"),
    };
    let paid = tr!(
        lang,
        ", of which your late days pay for {spent}",
        ", 그중 {spent}일은 지각 허용일에서 차감"
    );
    let when = if *spent > 0 { when + &paid } else { when };
    match graded.grade() {
        Some(after) => tr!(
            lang,
            "{when}: {before} before the penalty of {penalty}, and {after} after",
            "{when}: {before}점에서 {penalty}점을 감점해 {after}점"
        ),
        None => tr!(
            lang,
            "{when}: a penalty of {penalty} is taken off the {before} decided so far",
            "{when}: 지금까지 확정된 {before}점에서 {penalty}점을 감점했습니다"
        ),
    }
}

/// A line for each mark, penalty and override.
pub fn lines(graded: &Graded, lang: Lang) -> Vec<String> {
    lines_with(graded, graded.marks.iter(), lang)
}

/// The same for a page, which shows comments on the source in a way of its own.
pub fn lines_beside_the_source(graded: &Graded, lang: Lang) -> Vec<String> {
    lines_with(graded, graded.marks.iter().filter(|mark| mark.line.is_none()), lang)
}

fn lines_with<'a>(
    graded: &Graded,
    marks: impl Iterator<Item = &'a Mark>,
    lang: Lang,
) -> Vec<String> {
    let most = graded.report.max_score;
    let own = graded.grader_score.filter(|_| graded.marks.iter().any(|mark| mark.points.is_some()));
    let own = own.map(|own| {
        tr!(lang, "The grader's own score: {own}/{most}", "자동 채점 점수: {own}/{most}")
    });
    let marks = marks.map(|mark| told_mark(graded, mark, lang));
    let late = graded.lateness.as_ref().map(|lateness| told_lateness(graded, lateness, lang));
    let changed = graded.override_file.as_ref().map(|file| {
        tr!(
            lang,
            "Graded with the instructor's override {file}",
            "강사의 개별 설정({file})으로 채점했습니다"
        )
    });
    own.into_iter().chain(marks).chain(late).chain(changed).collect()
}

pub fn feedback_page(graded: &Graded) -> Result<String> {
    let student = graded.name.as_deref().unwrap_or(&graded.id);
    let told =
        lines_beside_the_source(graded, graded.report.lang).into_iter().map(|line| (line, None));
    let on_lines = graded
        .marks
        .iter()
        .filter_map(|mark| Some((mark.comment.clone(), Some(mark.line.as_ref()?))));
    html::render(
        &for_student(&graded.report),
        Some(student),
        &told.chain(on_lines).collect::<Vec<_>>(),
    )
}

pub fn feedback_text(graded: &Graded) -> String {
    let progress =
        Some(lines(graded, graded.report.lang).join("\n")).filter(|text| !text.is_empty());
    let text = terminal::render(&for_student(&graded.report), &View { in_full: true, progress });
    anstream::adapter::strip_str(&text).to_string()
}

/// A few lines for a gradebook's cell.
pub fn feedback_in_brief(graded: &Graded) -> Vec<String> {
    let (report, lang) = (for_student(&graded.report), graded.report.lang);
    let mistake = |cause: &causes::Cause| {
        format!(
            "{} (-{}): {}",
            cause.rule.title,
            cause.gain(),
            detail::summary_of(cause.rule, lang)
        )
    };
    let mistakes: Vec<String> =
        causes::causes(&report).iter().take(causes::MOST_SHOWN).map(mistake).collect();
    let all = [
        vec![detail::score_line(&report)],
        lines(graded, lang),
        mistakes,
        vec![SIGNATURE.to_owned()],
    ];
    all.concat().iter().map(|line| one_line(line)).collect()
}
