//! What all of an assignment's tests want, with their prompts, their frame and their answers told
//! apart.

use std::collections::HashSet;

use super::case::{Case, cases_of};
use super::frame::{Frame, lines_of, pieces_of};
use super::model::Model;
use super::script::{Finish, Script};
use crate::assignment::Assignment;
use crate::assignment::model::Compare;
use crate::base::error::{Error, Result};
use crate::reply::{ANY, shape, without_given};
use crate::run::settings::Settings;

pub struct AnswerKey<'a> {
    pub tests: Vec<(Case<'a>, Script)>,
    pub frame: Frame,
    /// Every wanted prompt.
    pub prompts: HashSet<String>,
    /// The rules that want something beyond the frame.
    pub answering: HashSet<&'a str>,
    /// The most reads that any test makes.
    pub most_reads: usize,
    answers: HashSet<String>,
    answer_shapes: HashSet<String>,
    /// The answers that hold `...`.
    open_answers: HashSet<String>,
    /// Those of the answers that are no label.
    answer_words: HashSet<String>,
    /// The widths by which answers are indented, each with its line's place in the reply.
    margins: HashSet<(usize, usize)>,
    asks_on_its_own_lines: bool,
}

/// Letter case and spacing do not make a line another.
fn plain(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The line's shape as it is, and with what was given left out.
fn shapes(line: &str, given: &str) -> [String; 2] {
    [line, &without_given(line, given)].map(|text| shape(text).to_lowercase())
}

pub fn ends_as_a_prompt(line: &str) -> bool {
    line.trim_end().ends_with([':', '?', '>'])
}

pub fn has_numbers_of_its_own(line: &str, given: &str) -> bool {
    without_given(line, given).contains(char::is_numeric)
}

impl<'a> AnswerKey<'a> {
    pub fn of(
        assignment: &'a Assignment,
        settings: &Settings,
        model: Option<Model>,
    ) -> Result<Self> {
        let cases = cases_of(assignment, settings.seed, settings.thorough);
        let filled = |case: &Case<'a>| Ok((*case, answered(case, case.script()?, model)?));
        let tests = crate::base::parallel::map(&cases, settings.workers, filled, |_| {})?;
        let programs = tests.iter().filter(|(_, script)| script.code.is_none());
        let mut frame = Frame::of(programs.map(|(_, it)| (&it.spec, it.replies())));
        if let Some(lines) = &assignment.frame {
            frame.lines = lines.iter().cloned().collect();
        }
        let turns = || tests.iter().flat_map(|(_, script)| &script.turns);
        let prompts = turns().map(|turn| turn.prompt.trim().to_owned()).collect();
        let openings = tests.iter().filter_map(|(_, script)| script.turns.first());
        let asks_on_its_own_lines = { openings }
            .any(|first| first.prompt.trim().is_empty() && !first.printed.trim().is_empty());
        let reads =
            tests.iter().map(|(_, it)| it.turns.len() + usize::from(it.end == Finish::Waits));
        let most_reads = reads.max().unwrap_or(0);
        let replies = tests.iter().flat_map(|(_, it)| it.printed());
        let lines =
            replies.flat_map(|reply| reply.lines().filter(|it| !it.trim().is_empty()).enumerate());
        let margins = (lines.filter(|(_, line)| !frame.lines.contains(line.trim())))
            .map(|(place, line)| (line.len() - line.trim_start().len(), place))
            .collect();
        let (answering, answers, answer_shapes, open_answers, answer_words) = Default::default();
        let mut answer_key = Self {
            tests: Vec::new(),
            frame,
            prompts,
            answering,
            most_reads,
            answers,
            answer_shapes,
            open_answers,
            answer_words,
            margins,
            asks_on_its_own_lines,
        };
        for (case, script) in &tests {
            answer_key.take_answers(case, &answer_key.parted(case, script.clone(), true));
        }
        let labels = answer_key.frame.labels.values().flatten();
        let labels: HashSet<String> = labels.map(|label| label.to_lowercase()).collect();
        let words = answer_key.answers.iter().flat_map(|answer| pieces_of(answer));
        answer_key.answer_words =
            words.filter(|it| !labels.contains(*it)).map(String::from).collect();
        for (case, script) in tests {
            let script = answer_key.with_its_prompts(&case, script);
            let prompts = script.turns.iter().map(|turn| &turn.prompt).chain([&script.last_prompt]);
            answer_key.prompts.extend(prompts.map(|prompt| prompt.trim().to_owned()));
            answer_key.tests.push((case, script));
        }
        Ok(answer_key)
    }

    fn take_answers(&mut self, case: &Case<'a>, script: &Script) {
        let given = script.given();
        let wants_more =
            !script.writes.is_empty() || script.code.is_some() || case.test.checker.is_some();
        self.answering.extend(wants_more.then_some(case.test.rule.as_str()));
        for line in script.printed().chain([&*script.models_output]).flat_map(lines_of) {
            if line == ANY || self.frame.lines.contains(line) {
                continue;
            }
            self.answering.insert(&case.test.rule);
            if script.has_wildcards && line.contains(ANY) {
                self.open_answers.insert(plain(line));
            }
            self.answers.insert(plain(line));
            self.answer_shapes.extend(shapes(line, &given));
        }
    }

    /// The script with each prompt that stands on a line of its own taken out of the wanted lines.
    pub fn with_its_prompts(&self, case: &Case, script: Script) -> Script {
        self.parted(case, script, self.answering.contains(case.test.rule.as_str()))
    }

    fn parted(&self, case: &Case, mut script: Script, has_an_answer: bool) -> Script {
        let is_strict = script.has_wildcards && case.comparison(&script).compare == Compare::Exact;
        let (given, waits) = (script.given(), script.end == Finish::Waits);
        let turns =
            script.turns.iter_mut().map(|turn| (&mut turn.printed, &mut turn.prompt, false));
        let last = waits.then_some((&mut script.rest, &mut script.last_prompt, true));
        for (printed, prompt, is_last) in turns.chain(last) {
            let from = printed.trim_end().rfind('\n').map_or(0, |at| at + 1);
            let line = printed[from..].trim();
            let is_an_answer =
                self.frame.varying.contains(&shape(line)) && has_numbers_of_its_own(line, &given);
            let is_always_there =
                has_an_answer && self.asks_on_its_own_lines && self.frame.lines.contains(line);
            let is_a_prompt = self.prompts.contains(line)
                || (ends_as_a_prompt(line) && !is_an_answer)
                || (is_always_there && !is_an_answer && !is_last);
            let has_none = !prompt.contains(char::is_alphanumeric);
            if has_none && is_a_prompt && !line.is_empty() && line != ANY && (is_last || !is_strict)
            {
                *prompt = (printed.split_off(from) + prompt).trim_end_matches('\n').to_owned();
            }
        }
        script
    }

    /// The lines of a wanted text that are neither frame nor `...`.
    pub fn answer_in(&self, wanted: &str) -> String {
        let is_an_answer = |line: &&str| *line != ANY && !self.frame.lines.contains(*line);
        lines_of(wanted).filter(is_an_answer).map(|line| format!("{line}\n")).collect()
    }

    /// Where indentation varies, it is part of the answer, as in a picture or an outline.
    pub fn has_one_margin(&self) -> bool {
        let mut indented = self.margins.iter().filter(|(width, _)| *width > 0);
        let Some(&(first, _)) = indented.clone().next() else { return true };
        indented.all(|&(width, place)| width == first && !self.margins.contains(&(0, place)))
    }

    pub fn wants_as_an_answer(&self, line: &str) -> bool {
        let line = plain(line);
        let fits = |open: &String| {
            open.contains(char::is_alphanumeric)
                && open.split(ANY).all(|it| line.contains(it.trim()))
        };
        self.answers.contains(&line) || self.open_answers.iter().any(fits)
    }

    pub fn wants_the_word(&self, word: &str) -> bool {
        self.answer_words.contains(&word.to_lowercase())
    }

    pub fn is_like_an_answer(&self, line: &str, given: &str) -> bool {
        shapes(line, given).iter().any(|form| self.answer_shapes.contains(form))
    }

    /// Whether it is made of signs that no answer has, as a rule of dashes is.
    pub fn is_decoration(&self, line: &str) -> bool {
        let is_foreign = |sign: char| self.answer_shapes.iter().all(|form| !form.contains(sign));
        line.chars().all(|sign| sign == ' ' || (!sign.is_alphanumeric() && is_foreign(sign)))
    }

    /// The wanted frame, in the order in which the tests that `keep` picks show it.
    pub fn frame_of(&self, keep: impl Fn(&Case) -> bool) -> Vec<&str> {
        let scripts = self.tests.iter().filter(|(case, _)| keep(case)).map(|(_, script)| script);
        let lines = scripts.flat_map(|script| script.printed().flat_map(lines_of));
        let frame = lines.filter(|line| *line != ANY && self.frame.lines.contains(*line));
        frame.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

/// Has the model fill in what a script leaves open.
pub fn answered(case: &Case, asked: Script, model: Option<Model>) -> Result<Script> {
    let (test, has_a_model) = (case.test, case.assignment.model.is_some());
    let is_for_a_checker = test.checker.is_some() && !test.says_what_is_printed() && has_a_model;
    if !test.needs_the_model() && !is_for_a_checker {
        return Ok(asked);
    }
    let model = model.ok_or_else(|| Error::machine("the grader lost the model solution"))?;
    let answer = model.answer(&asked)?;
    Ok(match test.takes_the_models_output() {
        _ if is_for_a_checker => {
            let lines = answer.turns.iter().flat_map(|turn| turn.printed.split_inclusive('\n'));
            let answers = lines.filter(|line| !ends_as_a_prompt(line)).chain([&*answer.rest]);
            let (models_output, open) =
                (answers.collect(), Script::piped(answer.lines().into_iter(), ANY.into()));
            Script {
                turns: open.turns,
                rest: open.rest,
                is_piped: true,
                code: answer.code,
                models_output,
                ..asked
            }
        }
        true => answer,
        false => Script { code: answer.code, ..asked },
    })
}
