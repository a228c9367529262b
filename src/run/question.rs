//! Pure: questions that the assignment does not foresee, known by the lines that ask them.

use crate::reply::{MenuItem, as_seen, choices_at, shape};

/// How many lines of text may stand between a list of choices and the prompt.
const MOST_LINES_BELOW_A_LIST: usize = 3;
const MOST_TRIES_FOR_A_NEW_VALUE: usize = 4;

/// The end of a screen: its last line with words, and the list of choices above that, if any.
#[derive(Clone, Debug)]
pub struct Question {
    pub lines: Vec<String>,
}

impl Question {
    pub fn ending(screen: &str) -> Self {
        let screen = as_seen(screen);
        let worded = screen.lines().rev().filter(|line| line.chars().any(char::is_alphabetic));
        let upwards: Vec<&str> = worded.map(str::trim).take(40).collect();
        let is_a_list = |at: &usize| !choices_at(&upwards, *at).is_empty();
        let below = (0..=MOST_LINES_BELOW_A_LIST).find(is_a_list);
        let count =
            below.map_or(1, |below| below + (below..upwards.len()).take_while(is_a_list).count());
        Self { lines: upwards.into_iter().take(count).rev().map(String::from).collect() }
    }

    pub fn last_line(&self) -> &str {
        self.lines.last().map_or("", String::as_str)
    }

    pub fn choices(&self) -> Vec<MenuItem> {
        (0..self.lines.len()).flat_map(|at| choices_at(&self.lines, at)).collect()
    }

    pub fn line_that_offers(&self, key: &str) -> Option<&String> {
        let offers_it =
            |at: &usize| choices_at(&self.lines, *at).iter().any(|choice| choice.key == key);
        (0..self.lines.len()).find(offers_it).map(|at| &self.lines[at])
    }

    /// What its last line lists in brackets or quotes, as in `(red/green)` and `type 'go'`.
    pub fn named_answers(&self) -> Vec<&str> {
        let line = self.last_line();
        let bracketed =
            line.split(['(', '[']).skip(1).filter_map(|rest| rest.split([')', ']']).next());
        let listed = bracketed
            .filter(|list| list.contains([',', '/', '|']))
            .flat_map(|list| list.split([',', '/', '|']));
        listed.chain(line.split(['\'', '"']).skip(1).step_by(2)).map(str::trim).collect()
    }

    pub fn offers_a_choice(&self) -> bool {
        self.choices().len() + self.named_answers().len() > 1
    }

    pub fn ends_as(&self, other: &Self) -> bool {
        shape(self.last_line()) == shape(other.last_line())
    }

    pub fn is(&self, other: &Self) -> bool {
        self.lines.iter().map(|line| shape(line)).eq(other.lines.iter().map(|line| shape(line)))
    }
}

/// What was found to get a program past a question of its own.
#[derive(Clone, Debug)]
pub struct Answer {
    pub question: Question,
    /// The rule of the turn in which it was asked; `None` at the start.
    pub rule: Option<String>,
    pub text: String,
    /// It was not picked from a list, so the program may want one that it has not had before.
    pub is_free: bool,
    /// No other screen of the program ends with its last line, so that alone tells it.
    pub is_told_by_its_last_line: bool,
    /// The screen is no question but this message, so the answer is left for a move to type.
    pub stands_for: Option<String>,
    /// An aside takes the screen for its question by mistake, so nothing is typed.
    pub is_withheld: bool,
}

impl Answer {
    pub fn withheld(question: Question) -> Self {
        let (rule, text, is_free, stands_for) = Default::default();
        let (is_told_by_its_last_line, is_withheld) = (true, true);
        Self { question, rule, text, is_free, is_told_by_its_last_line, stands_for, is_withheld }
    }

    /// The answer that was found in a turn of this rule, or else in any.
    pub fn to<'a>(
        answers: &'a [Self],
        screen: &str,
        rule: Option<&str>,
    ) -> Option<(usize, &'a Self)> {
        let asked = Question::ending(answers.first().map(|_| screen)?);
        let fits = |(_, answer): &(usize, &Self)| {
            answer.question.is(&asked)
                || (answer.is_told_by_its_last_line && answer.question.ends_as(&asked))
        };
        let fitting = answers
            .iter()
            .enumerate()
            .filter(fits)
            .filter(|(_, answer)| answer.stands_for.is_none());
        fitting.min_by_key(|(_, answer)| answer.rule.as_deref() != rule)
    }

    /// What to type when it has been `given` so often in this turn. `used` counts the new values
    /// of this run.
    pub fn line(&self, given: usize, used: &mut usize) -> Option<String> {
        if self.is_withheld {
            return None;
        }
        if given == 0 || (!self.is_free && given == 1) {
            return Some(self.text.clone());
        }
        if !self.is_free || given > MOST_TRIES_FOR_A_NEW_VALUE || self.text.is_empty() {
            return None;
        }
        *used += 1;
        let letter = |place: usize| char::from(b'a' + (place % 26) as u8);
        Some(match self.text.parse::<usize>() {
            Ok(number) => (number + *used).to_string(),
            Err(_) => format!("p{}{}", letter(*used / 26), letter(*used)),
        })
    }
}
