//! Pure: tells whether something comes about far more often than luck allows, such as a win.

use std::collections::{BTreeSet, HashSet};

use crate::assignment::{Assignment, Variables};
use crate::base::error::Result;
use crate::base::language::Text;
use crate::engines::moves::dialogue::{Luck, PlayedTurn};
use crate::evidence::{Evidence, Exchange, Finding, Reason};

/// How often one such check may fail a right program.
const FALSE_FAILURES: f64 = 1e-8;

#[derive(Clone, Default)]
pub struct Lucks(Vec<Run>);

/// All showings of one check.
#[derive(Clone)]
struct Run {
    rule: String,
    says: Text,
    /// A step that is played again with the same dice and line is no new try.
    tried: HashSet<[String; 2]>,
    expected: f64,
    times: usize,
    shown: (Vec<Exchange>, Variables),
    /// What the lucky turns would prove, and the samples that they add to.
    exercised: BTreeSet<String>,
    samples: BTreeSet<String>,
}

impl Lucks {
    /// Returns true if luck struck, so that what the turn proves is held back here.
    pub fn add(&mut self, played: &PlayedTurn) -> bool {
        let turn = &played.turn;
        for Luck { rule, check, chance, struck } in &turn.lucks {
            let known = self.0.iter().position(|run| run.rule == *rule && run.says == check.says);
            let index = known.unwrap_or_else(|| {
                self.0.push(Run::new(rule, &check.says));
                self.0.len() - 1
            });
            let run = &mut self.0[index];
            let value =
                |name| turn.variables.get(name).map(ToString::to_string).unwrap_or_default();
            if run.tried.insert(["dice", "typed"].map(value)) {
                run.expected += chance;
                run.times += usize::from(*struck);
            }
            if *struck {
                if run.shown.0.is_empty() {
                    run.shown = (played.exchanges.clone(), turn.variables.clone());
                }
                run.exercised.extend(turn.exercised.iter().map(|rule| (*rule).to_owned()));
                run.samples.extend(turn.draws.iter().map(|(sample, _)| (*sample).to_owned()));
            }
        }
        turn.lucks.iter().any(|luck| luck.struck)
    }

    /// Lets the lucky turns count, unless there were too many of them.
    pub fn settle(&mut self, assignment: &Assignment, evidence: &mut Evidence) -> Result<()> {
        for run in self.0.drain(..) {
            if !is_beyond_chance(run.times, run.expected) {
                evidence.exercised.extend(run.exercised);
                continue;
            }
            let Run { times, expected, shown: (dialogue, variables), .. } = run;
            let says = assignment.say(&run.says, &variables)?;
            let reason = Reason::TooLucky { says, times, tries: run.tried.len(), expected };
            evidence.findings.push(Finding {
                dialogue,
                blocks: true,
                ..Finding::new(&run.rule, reason)
            });
            let sampled = run.samples.iter().filter_map(|name| assignment.samples.get(name));
            let void = run.exercised.into_iter().chain(sampled.map(|sample| sample.rule.clone()));
            evidence.unreached.extend(void.map(|rule| (rule, run.rule.clone())));
        }
        Ok(())
    }
}

impl Run {
    fn new(rule: &str, says: &Text) -> Self {
        let (tried, shown, exercised, samples) = Default::default();
        let (rule, says) = (rule.to_owned(), says.clone());
        Self { rule, says, tried, expected: 0.0, times: 0, shown, exercised, samples }
    }
}

/// By Chernoff's bound, for twice the stated chances.
fn is_beyond_chance(times: usize, expected: f64) -> bool {
    let (times, expected) = (times as f64, 2.0 * expected);
    times > expected && times - expected + times * (expected / times).ln() < FALSE_FAILURES.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_first_guesses_that_win_are_beyond_chance_and_two_are_not() {
        assert!(is_beyond_chance(5, 5.0 / 504.0));
        assert!(!is_beyond_chance(2, 2.0 / 504.0));
        assert!(!is_beyond_chance(180, 125.0) && !is_beyond_chance(0, 0.0));
    }
}
