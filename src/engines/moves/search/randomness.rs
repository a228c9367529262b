//! Pure: statistical tests on a sample's draws. docs/randomness.md gives their power.
//!
//! Each test fails a right program with a probability below its share of one in a million, even
//! if that program gives the tested event only half its uniform chance.

use std::collections::{HashMap, HashSet};

use crate::assignment::model::Sample;
use crate::assignment::{ScriptError, Variables, render_text};
use crate::base::language::{Text, text};
use crate::evidence::DrawFault;

/// The other half of one in a million is left to the tests by the clock.
const FALSE_FAILURES: f64 = 0.5e-6;

/// One process's draws, each with its second if the clock is the machine's.
pub type SampledRun = Vec<(String, Option<u64>)>;

pub struct Tested {
    pub faults: Vec<DrawFault>,
    /// What was seen, but in too few draws to mean anything.
    pub not_run: Vec<Text>,
}

/// Whether most draws equal the one before, as when a program seeds from the clock in each game.
pub fn mostly_repeats(runs: &[SampledRun]) -> bool {
    let pairs = || runs.iter().flat_map(|run| run.windows(2));
    2 * pairs().filter(|pair| pair[0].0 == pair[1].0).count() > pairs().count()
}

/// Leaves out what a clock seed repeats: a sequence that another process has already given, and
/// a draw that equals the one before.
pub fn independent(runs: &[SampledRun]) -> Vec<String> {
    if mostly_repeats(runs) {
        let mut seen = HashSet::new();
        return runs
            .iter()
            .flatten()
            .filter(|(value, _)| seen.insert(value))
            .map(|(value, _)| value.clone())
            .collect();
    }
    let mut tree: HashMap<(usize, &String), usize> = HashMap::new();
    let mut draws = Vec::new();
    // Where a process gives one draw, equal draws are repeats only if they share a second.
    let single = runs.iter().all(|run| run.len() <= 1);
    let per_second =
        |second: Option<u64>| runs.iter().flatten().filter(move |draw| draw.1 == second);
    let follows_the_clock = |second: Option<u64>| {
        let different: HashSet<&String> = per_second(second).map(|draw| &draw.0).collect();
        second.is_some() && different.len() <= 2
    };
    for run in runs {
        let mut node = 0;
        for (index, (value, second)) in run.iter().enumerate() {
            if index > 0 && second.is_some() && run[index - 1].0 == *value {
                continue;
            }
            let next = tree.len() + 1;
            node = *tree.entry((node, value)).or_insert(next);
            if node == next || (single && !follows_the_clock(*second)) {
                draws.push(value.clone());
            }
        }
    }
    draws
}

pub fn test(sample: &Sample, draws: &[String]) -> Result<Tested, ScriptError> {
    let nothing = Variables::default();
    let mut events = Vec::new();
    for event in &sample.events {
        match &event.each {
            Some(each) => events.extend(
                each.items(&nothing)?.map(|item| (event, nothing.clone().with("item", item))),
            ),
            None => events.push((event, nothing.clone())),
        }
    }
    let allowed = FALSE_FAILURES / (events.len() + 1) as f64;
    let population = || sample.among.items(&nothing).map(Iterator::collect::<Vec<_>>);
    let mut tested = Tested { faults: Vec::new(), not_run: Vec::new() };

    let different = draws.iter().collect::<HashSet<_>>().len();
    if different <= sample.handful {
        let size = population()?.len() as f64;
        let new_value = (size - different as f64).max(0.0) / size / 2.0;
        if at_most(different, draws.len(), new_value) < allowed {
            tested.faults.push(DrawFault::Handful(different));
            return Ok(tested);
        }
        // Few draws that hardly repeat are no sign of few values.
        if 2 * different <= draws.len() || draws.len() < 2 {
            tested.not_run.push(text!(
                "only {different} different values came",
                "서로 다른 값이 {different}개뿐이었습니다"
            ));
        }
    }
    for (event, variables) in events {
        let holds =
            |value: minijinja::Value| event.holds.holds(&variables.clone().with("value", value));
        if draws
            .iter()
            .map(|draw| holds(draw.as_str().into()))
            .find(|held| !matches!(held, Ok(false)))
            .transpose()?
            .is_some()
        {
            continue;
        }
        let outcomes = population()?.into_iter().map(holds).collect::<Result<Vec<bool>, _>>()?;
        let chance =
            outcomes.iter().filter(|held| **held).count() as f64 / outcomes.len().max(1) as f64;
        let never = render_text(&event.never, &variables)?;
        match at_most(0, draws.len(), chance / 2.0) < allowed {
            true => tested.faults.push(DrawFault::Never(never)),
            false => tested.not_run.push(never),
        }
    }
    Ok(tested)
}

/// The probability of at most `successes` in `trials`.
fn at_most(successes: usize, trials: usize, chance: f64) -> f64 {
    let mut log_term = trials as f64 * (1.0 - chance).ln();
    let mut sum = log_term.exp();
    for count in 1..=successes.min(trials) {
        log_term += ((trials - count + 1) as f64 / count as f64 * chance / (1.0 - chance)).ln();
        sum += log_term.exp();
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assignment::Assignment;

    fn run(values: &str, second: u64) -> SampledRun {
        values.split(' ').map(|value| (value.to_owned(), Some(second))).collect()
    }

    /// How many draws of such secrets it takes before a test fails them.
    fn draws_to_fail(assignment: &str, keep: fn(&str) -> bool) -> usize {
        let assignment = Assignment::load(assignment, None).unwrap();
        let sample = &assignment.samples["secret"];
        let secrets =
            sample.among.items(&Variables::default()).unwrap().map(|secret| secret.to_string());
        let mut secrets: Vec<String> = secrets.filter(|secret| keep(secret)).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut secrets);
        let counts: Vec<usize> = (1..=sample.draws).collect();
        let passes = |count: &usize| {
            test(sample, &secrets.iter().cycle().take(*count).cloned().collect::<Vec<_>>())
                .unwrap()
                .faults
                .is_empty()
        };
        counts.partition_point(passes) + 1
    }

    #[test]
    fn each_test_needs_the_draws_that_the_docs_state() {
        let ascending = |secret: &str| secret.as_bytes().is_sorted();
        let needed = [
            draws_to_fail("baseball", |secret| !secret.contains('9')),
            draws_to_fail("baseball", |secret| !secret.contains('0')),
            draws_to_fail("baseball", |secret| !secret.starts_with('9')),
            draws_to_fail("baseball", ascending),
            draws_to_fail("baseball-menu", |secret| !secret.contains('9')),
            draws_to_fail("baseball-menu", ascending),
        ];
        assert_eq!(needed, [106, 151, 311, 55, 102, 30]);
        assert_eq!(draws_to_fail("baseball", |_| true), 701, "uniform draws never fail");
    }

    #[test]
    fn a_sequence_that_the_clock_repeats_counts_once() {
        let runs = [
            run("123 456 789", 5),
            run("123 456", 5),
            run("123 456 789 102", 5),
            run("987 456", 6),
        ];
        assert_eq!(independent(&runs), ["123", "456", "789", "102", "987", "456"]);
        assert_eq!(
            independent(&[run("123 123 123 456 456", 5), run("456 456 456", 6)]),
            ["123", "456"]
        );
    }

    #[test]
    fn the_binomial_tail_is_exact_on_a_small_case() {
        assert!((at_most(1, 4, 0.5) - 5.0 / 16.0).abs() < 1e-12);
    }
}
