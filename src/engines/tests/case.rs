//! Pure: turns each test into the runs that it stands for, one for each value and each throw.

use minijinja::value::Serde;

use super::script::{Finish, Left, Script, as_typed};
use crate::assignment::model::{Given, OtherEnd, Prompts, Test, Written};
use crate::assignment::{Assignment, CodeLine, Fill, Pasted, ScriptError, Variables, quoted};
use crate::base::dice::Dice;
use crate::base::error::Result;
use crate::console::RunSpec;
use crate::reply::Comparison;
use crate::run::settings::Settings;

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
    let is_kept = |test: &Test| test.is_played() && assignment.grades(&test.rule);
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

/// The lines of every test that has some, without their answers.
pub fn codes_of(assignment: &Assignment, settings: &Settings) -> Result<Vec<String>> {
    let cases = cases_of(assignment, settings.seed, settings.thorough);
    let scripts = cases.iter().filter(|case| case.test.code.is_some()).map(Case::script);
    let codes = scripts.map(|script| Ok(script?.spec.code.unwrap_or_default()));
    Ok(codes.collect::<Result<indexmap::IndexSet<_>>>()?.into_iter().collect())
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
        let texts = test.files.iter().filter_map(|(name, given)| Some((name, given.text()?)));
        let mut spec = RunSpec::filled(&test.args, texts, test.draws.as_ref(), variables, dice)?;
        spec.copies = self.assignment.copies_for(test);
        let code = test.code.as_ref().map(|code| {
            let faulty = |(_, problem): (usize, &str)| ScriptError {
                source: code.0.0.clone(),
                problem: problem.to_owned(),
            };
            CodeLine::parse_all(&code.0.render(variables, dice)?).map_err(faulty)
        });
        let code = code.transpose()?;
        spec.code = code
            .as_ref()
            .map(|lines| lines.iter().map(|it| it.without_its_answer().written() + "\n").collect());
        let never = test
            .never
            .iter()
            .map(|text| text.render(variables, dice))
            .collect::<std::result::Result<_, _>>()?;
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
                Script {
                    is_piped: !test.takes_the_models_output() || test.input.is_some(),
                    ..script
                }
            }
        };
        for (name, contents) in &test.writes {
            let left = match contents {
                Written::Exists(_) => Left::Nothing,
                Written::Is(Given::Text(contents)) => {
                    Left::Text(text(&mut [contents].into_iter())?)
                }
                Written::Is(given) => {
                    let path = self.assignment.file_of(given).unwrap_or_default();
                    let unread = |error: std::io::Error| ScriptError {
                        source: name.clone(),
                        problem: error.to_string(),
                    };
                    let bytes = std::fs::read(path).map_err(unread)?;
                    match str::from_utf8(&bytes).ok().filter(|it| is_text(it)) {
                        Some(contents) => Left::Text(text(
                            &mut [&Fill(quoted(&contents.replace("\r\n", "\n")))].into_iter(),
                        )?),
                        None => Left::Bytes(bytes.into()),
                    }
                }
            };
            script.writes.push((name.clone(), left));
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
        let models_output = test.model_output.clone().unwrap_or_default();
        Ok(Script { spec, end, code, never, models_output, ..script })
    }
}

fn is_text(contents: &str) -> bool {
    !contents.contains(|letter: char| letter.is_control() && !"\t\r\n".contains(letter))
}
