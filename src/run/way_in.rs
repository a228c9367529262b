//! Gets past questions that the assignment does not foresee by trying what the screen offers, as a
//! person would: the keys of a list, yes and no, the numbers that it names, a name, or Enter.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use indexmap::IndexSet;

use super::question::{Answer, Question};
use crate::assignment::Assignment;
use crate::base::error::Result;
use crate::console::Typed;
use crate::evidence::Exchange;
use crate::reply::{MenuItem, words_of};

const MOST_TRIES: usize = 60;
const FIRST_SCREENS: usize = 3;
const MOST_QUESTIONS_IN_A_ROW: usize = 7;
const MOST_KEYS_TRIED: usize = 10;
const MOST_WORDS_TRIED: usize = 40;
/// A screen may be reached with a wrong setting first, so it is looked behind more than once.
const MOST_VISITS: usize = 2;

#[derive(Default)]
pub struct Tried {
    pub plays: bool,
    pub ends_badly: bool,
    pub dialogue: Vec<Exchange>,
}

/// Plays the probe with these answers.
type Play<'a> = &'a mut dyn FnMut(&[Answer]) -> Result<Tried>;

pub struct WayFinder<'a> {
    assignment: &'a Assignment,
    /// The screens at which moves are typed. `None` while nothing plays yet.
    prompts: Option<&'a [Question]>,
    words: &'a [&'a str],
    play: Play<'a>,
    vocabulary: BTreeSet<String>,
    visited: Vec<Question>,
    dead_ends: Vec<Vec<Answer>>,
    tries: usize,
    is_from_the_start: bool,
    /// Other screens are looked at only once one that offers a choice has led to the game.
    pub choices_only: bool,
    /// For a program that sleeps, whose tries are slow however idle the machine is.
    pub deadline: Option<Instant>,
}

impl<'a> WayFinder<'a> {
    pub fn new(
        assignment: &'a Assignment,
        prompts: Option<&'a [Question]>,
        words: &'a [&'a str],
        play: Play<'a>,
    ) -> Self {
        let (vocabulary, (visited, dead_ends)) = (assignment.vocabulary(), Default::default());
        Self {
            assignment,
            prompts,
            words,
            play,
            vocabulary,
            visited,
            dead_ends,
            tries: 0,
            is_from_the_start: false,
            choices_only: false,
            deadline: None,
        }
    }

    /// Answers that got past some question but not to the game: the first of each length.
    pub fn into_dead_ends(mut self) -> Vec<Vec<Answer>> {
        self.dead_ends.sort_by_key(Vec::len);
        self.dead_ends.dedup_by_key(|answers| answers.len());
        self.dead_ends
    }

    /// Up to `most` lists of answers that play, each of which adds to `known`. `dialogue` is how the
    /// probe went with those alone.
    pub fn find(
        &mut self,
        known: &[Answer],
        dialogue: &[Exchange],
        most: usize,
    ) -> Result<Vec<Vec<Answer>>> {
        let mut ways = Vec::new();
        let mut open = self.open_questions(dialogue, 0);
        let is_plain = |at: &usize| !Question::ending(&dialogue[*at].printed).offers_a_choice();
        // The latest screen is likeliest to be the obstacle, but the earliest way wins a tie.
        open.sort_by_key(|at| (self.choices_only && is_plain(at), Reverse(*at)));
        for at in open {
            let is_ruled_out = self.choices_only && is_plain(&at) && ways.is_empty();
            if ways.len() < most && !is_ruled_out {
                self.visited.clear();
                ways.splice(0..0, self.answer(known, &dialogue[at], 1)?);
            }
        }
        Ok(ways)
    }

    /// For when `find` has spent its tries on the latest screens. The first ones share as many again.
    pub fn find_from_the_start(
        &mut self,
        known: &[Answer],
        dialogue: &[Exchange],
    ) -> Result<Option<Vec<Answer>>> {
        self.is_from_the_start = self.tries >= MOST_TRIES;
        let screens = if self.is_from_the_start { FIRST_SCREENS } else { 0 };
        for at in self.open_questions(dialogue, 0).into_iter().take(screens) {
            (self.tries, self.visited) = (MOST_TRIES - MOST_TRIES / FIRST_SCREENS, Vec::new());
            if let Some(way) = self.answer(known, &dialogue[at], 1)? {
                return Ok(Some(way));
            }
        }
        Ok(None)
    }

    /// The exchanges from `first` on whose screens may be questions in our way.
    fn open_questions(&self, dialogue: &[Exchange], first: usize) -> Vec<usize> {
        let mut seen: Vec<Question> = self.prompts.unwrap_or_default().to_vec();
        seen.extend(
            self.assignment.wording.prompts.values().map(|prompt| Question::ending(prompt)),
        );
        let is_open = |&at: &usize| {
            let question = Question::ending(&dialogue[at].printed);
            let met_a_move =
                dialogue.get(at + 1).map(|next| !next.is_an_answer && next.typed != Typed::Start);
            let is_new =
                !question.lines.is_empty() && !seen.iter().any(|other| other.is(&question));
            let may_be_the_last = self.prompts.is_some() || at == 0 || question.offers_a_choice();
            let is_open = is_new && met_a_move.unwrap_or(may_be_the_last);
            seen.extend(is_open.then_some(question));
            is_open
        };
        (first..dialogue.len()).filter(is_open).collect()
    }

    fn answer(
        &mut self,
        known: &[Answer],
        screen: &Exchange,
        depth: usize,
    ) -> Result<Option<Vec<Answer>>> {
        let question = Question::ending(&screen.printed);
        let visits = self.visited.iter().filter(|other| other.is(&question)).count();
        if depth > MOST_QUESTIONS_IN_A_ROW || visits >= MOST_VISITS {
            return Ok(None);
        }
        self.visited.push(question.clone());
        let rule = screen.move_id.map(|id| self.assignment.moves[id].rule().to_owned());
        let is_told_by_its_last_line = self
            .prompts
            .is_some_and(|prompts| !prompts.iter().any(|prompt| prompt.ends_as(&question)));
        for (text, is_free) in self.offers(&screen.printed, &question) {
            if self.tries >= MOST_TRIES
                || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
            {
                break;
            }
            self.tries += 1;
            let answer = Answer {
                question: question.clone(),
                rule: rule.clone(),
                text,
                is_free,
                is_told_by_its_last_line,
                is_withheld: false,
                stands_for: None,
            };
            let answers = [known, &[answer]].concat();
            let tried = (self.play)(&answers)?;
            let Some(beyond) = place_beyond(&question, &tried) else { continue };
            // A way that leads back to one of its own questions, as a failed login does, is none.
            let mut earlier = known.iter().rev().take(depth - 1);
            if earlier.any(|answer| place_beyond(&answer.question, &tried).is_none()) {
                continue;
            }
            if tried.plays {
                return Ok(Some(answers));
            }
            self.dead_ends.push(answers.clone());
            let mut open = self.open_questions(&tried.dialogue, beyond);
            if !self.is_from_the_start {
                open.reverse();
            }
            for at in open {
                if let Some(way) = self.answer(&answers, &tried.dialogue[at], depth + 1)? {
                    return Ok(Some(way));
                }
            }
        }
        Ok(None)
    }

    /// What to try, the likeliest first, and whether each is a value of our own.
    fn offers(&self, screen: &str, question: &Question) -> Vec<(String, bool)> {
        let mut choices = question.choices();
        let likeness = |choice: &MenuItem| {
            self.vocabulary.iter().filter(|word| choice.label.contains(*word)).count()
        };
        choices.sort_by_key(|choice| Reverse(likeness(choice)));
        let words: Vec<&str> = words_of(question.last_line()).collect();
        let names = |word: &&str| words.iter().any(|other| other.eq_ignore_ascii_case(word));
        // No comes first, as it declines an extra that would change the game.
        let yes_or_no =
            ["n", "no", "아니오", "아니요", "y", "yes", "예", "네"].into_iter().filter(names);
        let has_yes_or_no = yes_or_no.clone().next().is_some();
        let mut quoted = question.named_answers();
        quoted.sort_by_key(|word| !self.vocabulary.contains(&word.to_lowercase()));
        let listed: IndexSet<&str> =
            (yes_or_no.chain(choices.iter().map(|choice| choice.key.as_str())).chain(quoted))
                .take(MOST_KEYS_TRIED)
                .collect();
        let questions =
            self.assignment.side_questions.values().filter_map(|side| side.answer.as_ref());
        let usual = questions.map(|answer| answer.source()).filter(|answer| !answer.contains('{'));
        let end: Vec<&str> = screen.trim_end().rsplit('\n').take(3).collect();
        let numbers =
            end.iter().flat_map(|line| line.split(|letter: char| !letter.is_ascii_digit()));
        // Where a range starts at 1, that is the plainest game, as in `Players (1~4)`.
        let one = ["1~", "1 ~", "1-"]
            .iter()
            .any(|start| question.last_line().contains(start))
            .then_some("1");
        let own = one
            .into_iter()
            .chain(usual)
            .chain(["tester"])
            .chain(numbers.filter(|number| !number.is_empty()).take(4));
        let own: IndexSet<&str> = own.chain(["1", "", "9", "1234", "20260001", "y"]).collect();
        // Words in brackets may describe the answer instead of listing it: `ID (letters/digits)`.
        let is_closed = listed.len() > 1 && (choices.len() > 1 || has_yes_or_no);
        let own = own
            .into_iter()
            .filter(|text| !listed.contains(text) && (!is_closed || text.is_empty()));
        // A question may name its answer in a sentence: `type menu to go back`.
        let named = words.iter().filter(|word| !is_closed && !listed.contains(*word));
        let named = named.take(MOST_KEYS_TRIED).map(|word| ((*word).to_owned(), false));
        let words = self.words.iter().take(MOST_WORDS_TRIED);
        let fixed = listed.iter().chain(words).map(|text| ((*text).to_owned(), false));
        fixed.chain(own.map(|text| (text.to_owned(), true))).chain(named).collect()
    }
}

/// Where the dialogue stands once the question has been answered and not asked again.
fn place_beyond(question: &Question, tried: &Tried) -> Option<usize> {
    let asks = |exchange: &Exchange| Question::ending(&exchange.printed).is(question);
    let dialogue = &tried.dialogue;
    let is_answered = |at: &usize| asks(&dialogue[at - 1]) && dialogue[*at].is_an_answer;
    let beyond = (1..dialogue.len()).filter(is_answered).find(|at| !asks(&dialogue[*at]))?;
    // A prompt that takes the answer for a bad move comes back before the next move is typed.
    let rest_of_the_turn = dialogue[beyond + 1..].iter().take_while(|next| next.is_an_answer);
    (!tried.ends_badly && !rest_of_the_turn.last().is_some_and(asks)).then_some(beyond)
}

/// A question of the way to which another key on its list plays as well.
pub fn has_an_alternative(way: &[Answer], play: Play) -> Result<Option<String>> {
    for (index, answer) in
        way.iter().enumerate().filter(|(_, answer)| !answer.is_free && answer.stands_for.is_none())
    {
        let keys = answer.question.choices().into_iter().map(|choice| choice.key);
        for text in keys.filter(|key| *key != answer.text).take(MOST_KEYS_TRIED) {
            let mut other = way.to_vec();
            other[index].text = text;
            let tried = play(&other)?;
            if tried.plays && place_beyond(&answer.question, &tried).is_some() {
                return Ok(Some(answer.question.lines.join(" ")));
            }
        }
    }
    Ok(None)
}

/// The line that asked for what was typed last.
pub fn last_question(dialogue: &[Exchange]) -> Option<String> {
    let asked = dialogue.iter().rev().nth(1).or(dialogue.last())?;
    let question = Question::ending(&asked.printed).last_line().to_owned();
    // A bare `>` says nothing, so the reply to it has to.
    let reply = dialogue.last()?.printed.lines().find(|line| line.contains(char::is_alphabetic));
    Some(question).filter(|line| !line.is_empty()).or(reply.map(|line| line.trim().to_owned()))
}

/// The same answers as an instructor would write them.
pub fn as_an_override(way: &[Answer]) -> String {
    let table = |(index, answer): (usize, &Answer)| {
        let asks =
            toml::Value::from(format!(r"{}\W*\z", regex::escape(answer.question.last_line())));
        let text = toml::Value::from(answer.text.as_str());
        format!("[aside.question-{}]\nlast-lines = 4\nasks = {asks}\nanswer = {text}\n", index + 1)
    };
    way.iter().enumerate().map(table).collect()
}
