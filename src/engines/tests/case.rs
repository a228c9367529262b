//! Pure: turns each test into the runs that it stands for, one for each value and each throw.

use minijinja::value::Serde;

use super::script::{Finish, Script, as_typed};
use crate::assignment::model::{OtherEnd, Prompts, Test};
use crate::assignment::{Assignment, Fill, Pasted, ScriptError, Variables};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::RunSpec;
use crate::reply::Comparison;

/// `--thorough` plays a test with `times` so much more often.
const THOROUGH_FACTOR: usize = 12;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub assignment: &'a Assignment,
    pub test: &'a Test,
    each: Option<&'a serde_json::Value>,
    /// With the seed, this picks the dice.
    pub stream: u64,
    seed: u64,
    /// Every `dice` is kept below this, to find a plainer input that fails too.
    largest_dice: u64,
}

pub fn cases_of(assignment: &Assignment, seed: u64, thorough: bool) -> Vec<Case<'_>> {
    let mut cases = Vec::new();
    let is_kept = |test: &Test| {
        test.kind() == crate::assignment::model::TestKind::Program
            && assignment.rules.get(&test.rule).is_some_and(|rule| !rule.drop)
    };
    for (number, test) in assignment.tests.iter().enumerate().filter(|(_, test)| is_kept(test)) {
        let values =
            if test.each.is_empty() { vec![None] } else { test.each.iter().map(Some).collect() };
        let times =
            test.times.map_or(1, |times| times * if thorough { THOROUGH_FACTOR } else { 1 });
        for (index, each) in values.iter().cycle().take(times * values.len()).enumerate() {
            let stream = ((number as u64 + 1) << 44) + index as u64;
            cases.push(Case {
                assignment,
                test,
                each: *each,
                stream,
                seed,
                largest_dice: u64::MAX,
            });
        }
    }
    cases
}

impl Case<'_> {
    pub fn with_dice_below(self, largest_dice: u64) -> Self {
        Self { largest_dice, ..self }
    }

    pub fn comparison(&self, script: &Script) -> Comparison {
        let (test, all) = (self.test, self.assignment);
        Comparison {
            compare: test.compare.unwrap_or(all.compare),
            tolerance: test.tolerance.or(all.tolerance),
            has_wildcards: script.has_wildcards,
        }
    }

    pub fn has_free_prompts(&self) -> bool {
        self.test.prompts.unwrap_or(self.assignment.prompts) == Prompts::Free
    }

    /// Where the model gives the answers, this has only what is to be typed.
    pub fn script(&self) -> Result<Script> {
        self.filled().map_err(|error| self.assignment.blame(error))
    }

    fn filled(&self) -> std::result::Result<Script, ScriptError> {
        let (test, mut source) = (self.test, Dice::new(self.seed, self.stream));
        let mut picks = Dice::new(!self.seed, self.stream);
        let dice = &mut || source.roll() % self.largest_dice;
        let values = self.assignment.first_values();
        let variables = &self
            .each
            .iter()
            .fold(values, |values: Variables, each| values.with("each", Serde(each)));
        let mut spec =
            RunSpec::filled(&test.args, &test.files, test.draws.as_ref(), variables, dice)?;
        let mut text =
            |lines: &mut dyn Iterator<Item = &Fill>| -> std::result::Result<String, ScriptError> {
                let ended = |text: String| if text.ends_with('\n') { text } else { text + "\n" };
                lines.map(|line| line.render_masked(variables, dice).map(ended)).collect()
            };
        let mut script = match &test.dialogue {
            Some(dialogue) => {
                let pasted = Pasted::parse(&text(&mut [dialogue].into_iter())?);
                let faulty = |(_, problem): (usize, &str)| ScriptError {
                    source: dialogue.0.clone(),
                    problem: problem.to_owned(),
                };
                Script::from_pasted(pasted.map_err(faulty)?)
            }
            None => {
                let given = test.input.iter().flat_map(|lines| lines.iter()).filter(|line| {
                    !line.0.is_empty() || test.input.as_ref().is_some_and(|all| all.len() > 1)
                });
                let more = std::iter::repeat_with(|| {
                    test.keep_sending.get(picks.below(test.keep_sending.len()))
                });
                let more = more.map_while(|line| line).take(
                    self.assignment.exploration.inputs_per_run.saturating_sub(test.send.len()),
                );
                let input = text(&mut given.chain(test.send.iter()).chain(more))?;
                let output =
                    test.output.as_ref().map(|lines| text(&mut lines.iter())).transpose()?;
                let script =
                    Script::piped(input.lines().map(as_typed), output.unwrap_or("...".into()));
                Script { is_piped: !test.needs_the_model() || test.input.is_some(), ..script }
            }
        };
        for (name, contents) in &test.writes {
            script.writes.push((name.clone(), text(&mut [contents].into_iter())?));
        }
        let is_given = |name: &&String| {
            test.files.contains_key(*name)
                || self.assignment.provided.iter().any(|file| file.name == **name)
        };
        spec.absent = test.writes.keys().filter(|name| !is_given(name)).cloned().collect();
        let end = match test.exit {
            _ if test.waits => Finish::Waits,
            _ if let Some(name) = &test.raises => Finish::Raises(name.clone()),
            _ if test.ends == Some(OtherEnd::WithError) => Finish::WithError,
            status => status.map_or(Finish::Anyhow, Finish::Exit),
        };
        Ok(Script { spec, end, ..script })
    }
}
