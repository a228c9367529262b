//! Pure: finds the side question that a reply ends with, such as "press Enter", and its answer.

use crate::assignment::model::{SideQuestion, Spec};
use crate::assignment::{ScriptError, Variables};
use crate::reply::as_seen;

/// `latest` is what was printed since the last typed line, in the turn of the move `after`.
/// `variables` is asked only if some question may come here, as it reads the whole reply.
pub fn asked<'a>(
    spec: &'a Spec,
    after: &str,
    latest: &str,
    answered: &[&str],
    variables: &dyn Fn() -> Variables,
) -> Result<Option<(&'a str, String)>, ScriptError> {
    let may_come = |(name, question): &(&String, &SideQuestion)| {
        // Only a question that is seen can be seen twice.
        let most = if question.asks.is_empty() { 1 } else { 2 };
        (question.after.is_empty() || question.after.iter().any(|name| name == after))
            && answered.iter().filter(|other| *other == name).count() < most
    };
    let mut described: Option<Variables> = None;
    let latest = as_seen(latest.trim_end());
    for (name, question) in spec.side_questions.iter().filter(may_come) {
        let variables = described.get_or_insert_with(variables);
        if !question.when.as_ref().map_or(Ok(true), |when| when.holds(variables))? {
            continue;
        }
        let mut line_starts = latest.rmatch_indices('\n').map(|(at, _)| at + 1);
        let end = &latest[line_starts.nth(question.last_lines.unwrap_or(1) - 1).unwrap_or(0)..];
        let found = (question.asks.iter())
            .find_map(|pattern| Some((pattern.regex()?, pattern.regex()?.captures(end)?)));
        if (found.is_none() && !question.asks.is_empty())
            || question.unless.iter().any(|pattern| pattern.is_match(end))
        {
            continue;
        }
        let mut variables = variables.clone();
        if let Some((regex, groups)) = found {
            for group in regex.capture_names().flatten() {
                variables.set(group, groups.name(group).map_or("", |found| found.as_str()));
            }
        }
        let answer =
            question.answer.as_ref().map(|answer| answer.render(&variables)).transpose()?;
        return Ok(Some((name, answer.unwrap_or_default())));
    }
    Ok(None)
}
