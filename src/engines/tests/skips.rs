//! Pure: what it costs to leave each of a program's lines out of a comparison, from what all its
//! runs have shown.

use std::collections::HashSet;

use super::answer_key::{AnswerKey, ends_as_a_prompt, has_numbers_of_its_own};
use super::case::Case;
use super::extras::Extras;
use super::frame::{Frame, lines_of};
use super::part::PlayedTest;
use super::play::Played;
use super::script::Script;
use crate::assignment::model::Compare;
use crate::reply::{ANY, Repeats, Skip, shape, words_of};
use crate::run::Question;

/// One program's habits over all the tests.
pub struct Habits {
    pub frame: Frame,
    pub repeats: Repeats,
    pub extras: Extras,
    /// It opens with a prompt on a line of its own, and no answer stands right before a read.
    asks_on_its_own_lines: bool,
    /// The turns in which it has read on without a word.
    silent_turns: HashSet<usize>,
    /// The words of each line that it prints where no message is wanted.
    usual: HashSet<Vec<String>>,
}

#[derive(Clone)]
pub struct OwnLine {
    pub text: String,
    pub skip: Skip,
    pub is_a_prompt: bool,
    /// A prompt or a menu, which a report of a wrong answer leaves out.
    pub is_beside_the_point: bool,
}

/// The text after a reply's last line break, and its last line if that text has no words.
fn prompts(reply: &str) -> (&str, Option<&str>) {
    let (lines, tail) = reply.rsplit_once('\n').unwrap_or(("", reply));
    (tail, lines_of(lines).next_back().filter(|_| !tail.contains(char::is_alphanumeric)))
}

/// Those with no digit in them, in lower case.
fn words_in(line: &str) -> Vec<String> {
    words_of(line).filter(|word| !word.contains(char::is_numeric)).map(str::to_lowercase).collect()
}

impl Habits {
    pub fn of<'a>(
        answer_key: &AnswerKey,
        runs: impl Iterator<Item = (&'a Case<'a>, &'a Script, &'a Played)> + Clone,
    ) -> Self {
        let frame =
            Frame::of(runs.clone().map(|(_, script, it)| (&script.spec, it.replies(script))));
        let (mut repeats, mut silent_turns, mut usual) =
            (Repeats::default(), HashSet::new(), HashSet::new());
        let (mut opens_so, mut answers_so) = (false, false);
        for (case, script, played) in runs {
            let given = script.given();
            let (wanted, is_by_numbers): (Vec<&str>, _) =
                (script.printed().collect(), case.comparison(script).compare == Compare::Numbers);
            for said in played.replies(script) {
                let wants_no_message = |text: &&str| {
                    let answer = answer_key.answer_in(text);
                    answer.contains(char::is_numeric) || (answer.is_empty() && !text.contains(ANY))
                };
                let own =
                    if script.is_piped { &wanted[..] } else { &wanted[said.turn..=said.turn] };
                if said.turn == 0 && said.status.is_none()
                    || own.iter().all(wants_no_message) && !case.test.refuses
                {
                    usual.extend(lines_of(said.text).map(words_in));
                }
                if is_by_numbers {
                    repeats.learn(said.text, &given);
                }
                match prompts(said.text).1.filter(|_| said.status.is_none()) {
                    Some(_) if said.turn == 0 => opens_so = true,
                    Some(line) => answers_so |= answer_key.is_like_an_answer(line, &given),
                    None if said.status.is_none() && said.text.trim().is_empty() => {
                        silent_turns.insert(said.turn);
                    }
                    None => {}
                }
            }
        }
        Self {
            frame,
            repeats,
            extras: Extras::default(),
            asks_on_its_own_lines: opens_so && !answers_so,
            silent_turns,
            usual,
        }
    }

    /// Whether the line is in words, and in others than those of the program's ordinary answers.
    pub fn is_a_message(&self, line: &str, given: &str) -> bool {
        let words = words_in(line);
        let holds_a_label =
            |usual: &Vec<String>| !usual.is_empty() && usual.iter().all(|it| words.contains(it));
        let is_computed = has_numbers_of_its_own(line, given)
            && (self.frame.varying.contains(&shape(line.trim()))
                || self.usual.iter().any(holds_a_label));
        !words.is_empty() && !self.usual.contains(&words) && !is_computed
    }

    /// The lines of one exchange, which came in the script's `turn`.
    pub fn lines(
        &self,
        PlayedTest { answer_key, case, script, played }: PlayedTest,
        given: &str,
        (index, turn): (usize, usize),
    ) -> Vec<OwnLine> {
        let (exchange, reads) = (&played.dialogue[index], played.reads_after(index));
        let (text, frame) = (exchange.printed.as_str(), &self.frame);
        let (tail, own_line) = if reads { prompts(text) } else { ("", None) };
        let is_asked = played.dialogue.get(index + 1).is_some_and(|next| next.is_an_answer);
        let question = if reads { Question::ending(text).lines } else { Vec::new() };
        let is_strict = case.comparison(script).compare == Compare::Exact;
        let lines: Vec<&str> = text.lines().collect();
        let may_be_fixed =
            |line: &str| frame.lines.contains(line) || frame.at_a_lone_end.contains(line);
        let is_an_answer = |line: &&str| {
            let line = line.trim();
            !line.is_empty() && (!may_be_fixed(line) || answer_key.is_like_an_answer(line, given))
        };
        let last_answer = lines.iter().rposition(is_an_answer);
        let last_line = own_line.and_then(|own| lines.iter().rposition(|line| line.trim() == own));
        let line_of = |(at, whole): (usize, &&str)| {
            let line = whole.trim();
            let (is_last, is_frame) = (Some(at) == last_line, frame.lines.contains(line));
            let is_in_the_question = question.iter().any(|asked| asked == line);
            let has_numbers = has_numbers_of_its_own(line, given);
            let is_like_an_answer = answer_key.is_like_an_answer(line, given);
            let is_wanted = (turn > 0 || !reads) && answer_key.wants_as_an_answer(line);
            let is_an_opening = reads && frame.opening.contains(line);
            let is_a_prompt = (at + 1 == lines.len() && !tail.is_empty())
                || (is_last && (answer_key.prompts.contains(line) || (turn == 0 && is_an_opening)))
                || (is_last && !is_wanted && !is_like_an_answer && self.asks(line, turn));
            let is_of_its_own_question = exchange.is_an_answer || (is_asked && is_in_the_question);
            let leads_to_a_read = reads
                && (is_frame
                    || (frame.with_a_question.contains(line)
                        && (!has_numbers || is_in_the_question)));
            let may_be_an_answer = is_like_an_answer || frame.varying.contains(&shape(line));
            let is_harmless = !may_be_an_answer
                && !has_numbers
                && !words_in(line).iter().any(|it| answer_key.wants_the_word(it));
            let comes_last = is_harmless
                && may_be_fixed(line)
                && last_answer.is_some_and(|last| last < at)
                && line.chars().count() > 1;
            // A word or two may as well be a false answer, such as Python's `None`.
            let is_a_farewell =
                comes_last && (line.ends_with(['!', '.', '~']) || words_in(line).len() > 2);
            let is_a_heading = reads
                && is_harmless
                && (line.ends_with(':') || !line.starts_with(char::is_alphanumeric));
            let is_free = (turn == 0 && is_an_opening)
                || (leads_to_a_read && !may_be_an_answer)
                || is_a_farewell
                || is_a_heading
                || (may_be_fixed(line) && answer_key.is_decoration(line));
            let repeats_input = || words_of(line).any(|word| words_of(given).any(|it| it == word));
            let skip = match case.has_free_prompts() {
                true if is_a_prompt => Skip::Free,
                _ if is_of_its_own_question && !is_wanted && !is_like_an_answer => Skip::Free,
                _ if is_strict || (is_wanted && !is_a_prompt) => Skip::Never,
                true if is_free => Skip::Free,
                true if (comes_last || (reads && is_harmless)) && !repeats_input() => {
                    Skip::Doubtful
                }
                _ if is_a_prompt
                    || (is_frame && !is_like_an_answer)
                    || (turn == 0 && is_an_opening) =>
                {
                    Skip::Costly
                }
                _ if is_like_an_answer || has_numbers => Skip::Never,
                _ => Skip::Costly,
            };
            let is_beside_the_point = skip == Skip::Free && (is_a_prompt || is_an_opening);
            OwnLine { text: (*whole).to_owned(), skip, is_a_prompt, is_beside_the_point }
        };
        lines.iter().enumerate().map(line_of).collect()
    }

    /// Whether a last line before a read, which is like no answer, is the prompt.
    fn asks(&self, line: &str, turn: usize) -> bool {
        self.frame.lines.contains(line)
            || ends_as_a_prompt(line)
            || (self.asks_on_its_own_lines && !self.silent_turns.contains(&turn))
    }
}
