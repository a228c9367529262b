//! Plays and judges scripts against one program.

use std::collections::HashMap;
use std::sync::Mutex;

use super::answer_key::AnswerKey;
use super::case::Case;
use super::extras::Extras;
use super::judge::{Judge, Judged};
use super::play::{Played, play};
use super::script::Script;
use super::skips::Habits;
use crate::base::error::Result;
use crate::base::parallel::{self, locked};
use crate::console::RunSpec;
use crate::process::Ending;
use crate::run::{Answer, End, Target};

#[derive(Clone)]
pub struct Bench<'a> {
    pub target: &'a Target<'a>,
    pub answer_key: &'a AnswerKey<'a>,
    /// To the program's own questions.
    pub answers: Vec<Answer>,
    pub uses_asides: bool,
}

/// All tests, played in one way.
pub struct Sitting<'a> {
    pub bench: Bench<'a>,
    pub habits: Habits,
    pub tests: Vec<Sat<'a>>,
}

pub struct Sat<'a> {
    pub case: &'a Case<'a>,
    pub script: &'a Script,
    pub played: Played,
    pub judged: Judged,
}

impl<'a> Bench<'a> {
    /// Each `attempt` at one case gives the program other dice and another clock.
    pub fn play(&self, case: &Case, script: &Script, attempt: u64) -> Result<Played> {
        let series = self.target.series.branch(case.stream + (attempt << 32));
        let mut run = self.target.run_in(&series)?;
        run.answers = self.answers.clone();
        let played = play(&mut run, case, script, self.uses_asides);
        self.target.series.add(series.tally());
        played
    }

    fn judge<'j>(
        &'j self,
        habits: &'j Habits,
        case: &'j Case,
        script: &'j Script,
        played: &'j Played,
    ) -> Judge<'j> {
        let (answer_key, language) = (self.answer_key, &self.target.sources.language);
        Judge { answer_key, habits, case, script, played, language }
    }

    /// A limit is slow to reach, so it ends its rule's tests, unless each has a share. One that comes before the first read
    /// holds for every test that starts in the same way.
    pub fn sit(self, tests: &[&'a (Case<'a>, Script)]) -> Result<Sitting<'a>> {
        let mut runs: Vec<(&Case, &Script, Played)> = Vec::new();
        let mut stuck: HashMap<&RunSpec, Played> = HashMap::new();
        let is_over = |played: &Played| matches!(played.end, End::Broke(Ending::Exceeded(_), _));
        let stopped: Mutex<HashMap<&str, usize>> = Mutex::default();
        let stopped = || locked(&stopped);
        let numbered: Vec<_> = tests.iter().enumerate().collect();
        // The first goes alone, as the others may not need to be played.
        let (first, others) = numbered.split_at(tests.len().min(1));
        let (workers, launcher) = (self.target.settings.workers, self.target.launcher);
        for (batch, idle) in [(first, workers.min(others.len())), (others, 0)] {
            let is_needed = |number: usize, case: &Case| {
                case.assignment.rules[&case.test.rule].partial
                    || stopped().get(case.test.rule.as_str()).is_none_or(|first| number <= *first)
            };
            let play = |&(number, (case, script)): &(usize, &&'a (Case<'a>, Script))| {
                let played = match stuck.get(&script.spec) {
                    _ if !is_needed(number, case) => return Ok(None),
                    Some(played) => played.clone(),
                    None => self.play(case, script, 0)?,
                };
                if is_over(&played) {
                    let mut stopped = stopped();
                    let first = stopped.entry(case.test.rule.as_str()).or_insert(number);
                    *first = number.min(*first);
                }
                Ok(Some((number, case, script, played)))
            };
            let played = std::thread::scope(|scope| {
                (1..idle).for_each(|_| _ = scope.spawn(|| launcher.warm_up()));
                parallel::map(batch, workers, play, |_| {})
            })?;
            for (number, case, script, played) in played.into_iter().flatten() {
                if is_over(&played) && played.dialogue.len() == 1 {
                    stuck.insert(&script.spec, played.clone());
                }
                runs.extend(is_needed(number, case).then_some((case, script, played)));
            }
        }
        let habits =
            Habits::of(self.answer_key, runs.iter().map(|(case, script, it)| (*case, *script, it)));
        let sat = |(case, script, played)| {
            let judged = self.judge(&habits, case, script, &played).judge();
            Sat { case, script, played, judged }
        };
        let tests = runs.into_iter().map(sat).collect();
        let mut sitting = Sitting { bench: self, habits, tests };
        sitting.set_extra_numbers_aside();
        Ok(sitting)
    }
}

impl Sitting<'_> {
    fn judge_of<'s>(&'s self, sat: &'s Sat) -> Judge<'s> {
        self.bench.judge(&self.habits, sat.case, sat.script, &sat.played)
    }

    /// First those that are ever not wanted, which leaves only numbers that are always right, and then
    /// those that mostly are not. Either way must save two tests, and spoil none.
    fn set_extra_numbers_aside(&mut self) {
        if self.tests.iter().all(|sat| sat.judged.has_the_answers()) {
            return;
        }
        let mut extras = Extras::default();
        self.tests.iter().for_each(|sat| self.judge_of(sat).teach(&mut extras));
        self.habits.extras = extras;
        for share in [0.0, 0.5] {
            if !self.habits.extras.drop_those_over(share) {
                break;
            }
            let again: Vec<Judged> =
                self.tests.iter().map(|sat| self.judge_of(sat).judge()).collect();
            let both = self
                .tests
                .iter()
                .zip(&again)
                .map(|(sat, it)| (sat.judged.has_the_answers(), it.has_the_answers()));
            let count = |change: (bool, bool)| both.clone().filter(|one| *one == change).count();
            if count((true, false)) == 0 && count((false, true)) > 1 {
                return self
                    .tests
                    .iter_mut()
                    .zip(again)
                    .for_each(|(sat, judged)| sat.judged = judged);
            }
        }
        self.habits.extras = Extras::default();
    }

    pub fn outputs_of(&self, sat: &Sat) -> [String; 2] {
        self.judge_of(sat).outputs()
    }

    /// Plays one more script, and judges it by the habits that are known.
    pub fn again(&self, case: &Case, script: &Script, attempt: u64) -> Result<(Played, Judged)> {
        self.again_on(&self.bench, case, script, attempt)
    }

    pub fn again_on(
        &self,
        bench: &Bench,
        case: &Case,
        script: &Script,
        attempt: u64,
    ) -> Result<(Played, Judged)> {
        let played = bench.play(case, script, attempt)?;
        let judged = bench.judge(&self.habits, case, script, &played).judge();
        Ok((played, judged))
    }

    /// A point for each test with the right answers, and one more if it is in step.
    pub fn merit(&self) -> usize {
        let points = |it: &Judged| usize::from(it.has_the_answers()) + usize::from(it.is_in_step());
        self.tests.iter().map(|sat| points(&sat.judged)).sum()
    }
}
