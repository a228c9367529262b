//! Pure: what it costs to leave each of a program's lines out of a comparison, from what all its
//! runs have shown.

use std::collections::HashSet;

use super::case::Case;
use super::extras::{Extras, letters};
use super::frame::{Frame, lines_of};
use super::play::Played;
use super::script::Script;
use super::sheet::{Sheet, ends_as_a_prompt, has_numbers_of_its_own};
use crate::assignment::model::Compare;
use crate::reply::{Repeats, Skip, shape, words_of};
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
    /// The letters of the lines that it prints in tests which want more than some message.
    usual: HashSet<String>,
}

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

impl Habits {
    pub fn of<'a>(
        sheet: &Sheet,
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
                let has_numbers = |text: &&str| sheet.answer_in(text).contains(char::is_numeric);
                let own =
                    if script.is_piped { &wanted[..] } else { &wanted[said.turn..=said.turn] };
                if is_by_numbers && own.iter().any(has_numbers)
                    || !is_by_numbers && !case.test.refuses
                {
                    usual.extend(lines_of(said.text).map(letters));
                }
                if is_by_numbers {
                    repeats.learn(said.text, &given);
                }
                match prompts(said.text).1.filter(|_| said.status.is_none()) {
                    Some(_) if said.turn == 0 => opens_so = true,
                    Some(line) => answers_so |= sheet.is_like_an_answer(line, &given),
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
    pub fn is_a_message(&self, line: &str) -> bool {
        line.contains(char::is_alphabetic) && !self.usual.contains(&letters(line))
    }

    /// The lines of one exchange, which came in the script's `turn`.
    pub fn lines(
        &self,
        sheet: &Sheet,
        (case, script, played): (&Case, &Script, &Played),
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
        let is_fixed = |line: &&str| line.trim().is_empty() || frame.lines.contains(line.trim());
        let last_answer = lines.iter().rposition(|line| !is_fixed(line));
        let last_line = own_line.and_then(|own| lines.iter().rposition(|line| line.trim() == own));
        let line_of = |(at, whole): (usize, &&str)| {
            let line = whole.trim();
            let (is_last, is_frame) = (Some(at) == last_line, frame.lines.contains(line));
            let is_in_the_question = question.iter().any(|asked| asked == line);
            let has_numbers = has_numbers_of_its_own(line, given);
            let is_like_an_answer = sheet.is_like_an_answer(line, given);
            let is_wanted = (turn > 0 || !reads) && sheet.wants_as_an_answer(line);
            let is_an_opening = reads && frame.opening.contains(line);
            let is_a_prompt = (at + 1 == lines.len() && !tail.is_empty())
                || (is_last && (sheet.prompts.contains(line) || (turn == 0 && is_an_opening)))
                || (is_last && !is_wanted && !is_like_an_answer && self.asks(line, turn));
            let is_of_its_own_question = exchange.is_an_answer || (is_asked && is_in_the_question);
            let leads_to_a_read = reads
                && (is_frame
                    || (frame.with_a_question.contains(line)
                        && (!has_numbers || is_in_the_question)));
            let is_a_farewell = is_frame
                && !has_numbers
                && last_answer < Some(at)
                && line.contains(char::is_alphabetic);
            let may_be_an_answer = is_like_an_answer || frame.varying.contains(&shape(line));
            let is_free = (turn == 0 && is_an_opening)
                || (!may_be_an_answer && (leads_to_a_read || is_a_farewell))
                || (is_frame && sheet.is_decoration(line));
            let repeats_input = || words_of(line).any(|word| words_of(given).any(|it| it == word));
            let skip = match case.has_free_prompts() {
                true if is_a_prompt => Skip::Free,
                _ if is_of_its_own_question && !is_wanted && !is_like_an_answer => Skip::Free,
                _ if is_strict || (is_wanted && !is_a_prompt) => Skip::Never,
                true if is_free => Skip::Free,
                _ if is_frame || is_a_prompt => Skip::Costly,
                _ if is_like_an_answer || has_numbers => Skip::Never,
                true if is_last && !repeats_input() => Skip::Doubtful,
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
