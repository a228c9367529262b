//! Compares a text with the one that a test wants, by lines, words or numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::fault::Mismatch;
use super::reading::as_seen;
use crate::assignment::model::Compare;
use crate::assignment::unmasked;

pub const ANY: &str = "...";

/// The ways to find numbers, any of which may fit. `1,000` is two numbers or one, and the 2 of `m2` or
/// `m^2` is a number or part of a word.
static NUMBERS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let number = |word: &str, whole: &str| {
        let pattern = format!(
            r"{word}(?<number>(?:\B-)?(?:(?:{whole})(?:\.[0-9]+)?|\B\.[0-9]+)(?:[eE][-+]?[0-9]+\b)?)"
        );
        Regex::new(&pattern).expect("a fixed pattern")
    };
    let wholes = ["[0-9]+", r"[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+"];
    ["", r"[A-Za-z]\^?[0-9]\b|"]
        .iter()
        .flat_map(|word| wholes.map(|whole| number(word, whole)))
        .collect()
});

/// What it costs to leave a line out of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Free,
    /// It may be a prompt, or a false answer.
    Doubtful,
    /// A mistake, but the same one wherever it shows.
    Costly,
    Never,
}

pub type Line = (String, Skip);

#[derive(Clone, Copy)]
pub struct Comparison {
    pub compare: Compare,
    pub tolerance: Option<f64>,
    /// `...` in the wanted text stands for any text.
    pub has_wildcards: bool,
}

#[derive(PartialEq)]
enum Token {
    Letter(char),
    Word(String),
    Number(String),
    LineEnd,
    /// Any text within a line.
    AnyText,
    AnyLines,
}

/// The places among the wanted tokens that some reading has got to, each at its lowest cost.
#[derive(Clone, Default)]
struct Places(Vec<(usize, Skip)>);

impl Places {
    /// Whether that is news.
    fn lower(&mut self, place: usize, cost: Skip) -> bool {
        match self.0.binary_search_by_key(&place, |(known, _)| *known) {
            Ok(at) if self.0[at].1 <= cost => return false,
            Ok(at) => self.0[at].1 = cost,
            Err(at) => self.0.insert(at, (place, cost)),
        }
        true
    }

    fn last(&self) -> usize {
        self.0.last().map_or(0, |(place, _)| *place)
    }
}

fn numbers_in<'a>(text: &'a str, way: &'a Regex) -> impl Iterator<Item = regex::Match<'a>> {
    way.captures_iter(text).filter_map(|found| found.name("number"))
}

/// Found in the plainest way.
pub fn numbers_of(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    NUMBERS.iter().take(1).flat_map(|way| numbers_in(text, way))
}

impl Comparison {
    /// The cheapest skips with which the two are the same, or `Never`.
    pub fn fit(self, wanted: &[Line], got: &[Line]) -> Skip {
        let (wanted, got) = (self.seen(wanted), self.seen(got));
        let mut best = Skip::Never;
        for numbers in self.ways() {
            best = best.min(self.parting(&wanted, &got, numbers).unwrap_or(Skip::Never));
            if best == Skip::Free {
                break;
            }
        }
        best
    }

    pub fn mismatch(self, wanted: &str, got: &str) -> Option<Mismatch> {
        let whole = |text: &str| -> Vec<Line> {
            text.lines().map(|line| (line.to_owned(), Skip::Never)).collect()
        };
        let (wanted, got) = (self.seen(&whole(wanted)), self.seen(&whole(got)));
        let mut at = None;
        for numbers in self.ways() {
            at = at.max(Some(self.parting(&wanted, &got, numbers).err()?));
        }
        let got: Vec<String> = got.into_iter().map(|(line, _)| line).collect();
        let wanted = wanted.iter().map(|(line, _)| unmasked(line)).collect();
        let listed = |lines: &Vec<String>| {
            let found = lines.iter().flat_map(|line| numbers_of(line));
            found.map(|number| number.as_str().to_owned()).collect()
        };
        let numbers = (self.compare == Compare::Numbers).then(|| [&wanted, &got].map(listed));
        let is_strict = matches!(self.compare, Compare::Lines | Compare::Exact);
        Some(Mismatch {
            wanted,
            got,
            at: at?,
            numbers,
            is_strict,
            tolerance: self.tolerance,
            file: None,
        })
    }

    fn reads_numbers(self) -> bool {
        self.tolerance.is_some() || matches!(self.compare, Compare::Words | Compare::Numbers)
    }

    fn ways(self) -> impl Iterator<Item = &'static Regex> {
        NUMBERS.iter().take(if self.reads_numbers() { usize::MAX } else { 1 })
    }

    /// The lines that count.
    fn seen(self, lines: &[Line]) -> Vec<Line> {
        let lines = lines.iter().map(|(line, skip)| (as_seen(line), *skip));
        match self.compare {
            Compare::Exact => lines.collect(),
            _ => lines
                .map(|(line, skip)| (line.trim_end().to_owned(), skip))
                .filter(|(line, _)| !line.is_empty())
                .collect(),
        }
    }

    fn tokens(self, line: &str, has_wildcards: bool, numbers: &Regex) -> Vec<Token> {
        if has_wildcards && line.trim() == ANY {
            return vec![Token::AnyLines];
        }
        let mut tokens = Vec::new();
        if has_wildcards {
            for (index, piece) in line.split(ANY).enumerate() {
                tokens.extend((index > 0).then_some(Token::AnyText));
                self.split(&unmasked(piece), numbers, &mut tokens);
            }
        } else {
            self.split(line, numbers, &mut tokens);
        }
        let by_lines = matches!(self.compare, Compare::Lines | Compare::Exact);
        tokens.extend(by_lines.then_some(Token::LineEnd));
        tokens
    }

    fn split(self, text: &str, numbers: &Regex, tokens: &mut Vec<Token>) {
        let between = |text: &str, tokens: &mut Vec<Token>| match self.compare {
            Compare::Numbers => {}
            Compare::Words => {
                let words =
                    text.split(|letter: char| !letter.is_alphanumeric() && !"'’".contains(letter));
                let words = words.map(|word| word.replace(['\'', '’'], "").to_lowercase());
                tokens.extend(words.filter(|word| !word.is_empty()).map(Token::Word));
            }
            Compare::Lines | Compare::Exact => tokens.extend(text.chars().map(Token::Letter)),
        };
        let mut done = 0;
        for found in numbers_in(text, numbers).take_while(|_| self.reads_numbers()) {
            between(&text[done..found.start()], tokens);
            tokens.push(Token::Number(found.as_str().replace(',', "")));
            done = found.end();
        }
        between(&text[done..], tokens);
    }

    /// The cheapest skips with which some reading of the wildcards gets to both ends. If none does,
    /// the line of each side that it gets to.
    fn parting(
        self,
        wanted: &[Line],
        got: &[Line],
        numbers: &Regex,
    ) -> Result<Skip, (usize, usize)> {
        // Each wanted token with its line, and where one can go from there without reading, at what cost.
        let mut tokens = Vec::new();
        for (number, (line, skip)) in wanted.iter().enumerate() {
            let own = self.tokens(line, self.has_wildcards, numbers);
            let mut past = (*skip != Skip::Never).then_some((tokens.len() + own.len(), *skip));
            tokens.extend(own.into_iter().map(|token| (token, number, past.take())));
        }
        let reach = |places: &mut Places, place: usize, cost: Skip| {
            let mut pending = vec![(place, cost)];
            while let Some((place, cost)) = pending.pop() {
                if !places.lower(place, cost) {
                    continue;
                }
                let Some((token, _, past)) = tokens.get(place) else { continue };
                pending.extend(past.map(|(past, skip)| (past, cost.max(skip))));
                pending.extend(
                    matches!(token, Token::AnyText | Token::AnyLines).then_some((place + 1, cost)),
                );
            }
        };
        let by_lines = matches!(self.compare, Compare::Lines | Compare::Exact);
        let mut places = Places::default();
        reach(&mut places, 0, Skip::Free);
        let mut furthest = (places.last(), 0);
        for (number, (line, skip)) in got.iter().enumerate() {
            let before = if *skip == Skip::Never { Places::default() } else { places.clone() };
            let own = self.tokens(line, false, numbers);
            for (index, token) in own.iter().enumerate() {
                let mut next = Places::default();
                for &(place, cost) in &places.0 {
                    match tokens.get(place).map(|(wanted, ..)| wanted) {
                        // Whole lines are skipped, so what follows must begin at a line's start.
                        Some(Token::AnyLines) if by_lines && *token != Token::LineEnd => {
                            _ = next.lower(place, cost)
                        }
                        Some(Token::AnyLines) => reach(&mut next, place, cost),
                        Some(Token::AnyText) if *token != Token::LineEnd => {
                            reach(&mut next, place, cost)
                        }
                        Some(wanted) if self.is_the_same(wanted, token) => {
                            reach(&mut next, place + 1, cost)
                        }
                        _ => {}
                    }
                }
                if next.last() > furthest.0 {
                    furthest = (next.last(), number + usize::from(index + 1 == own.len()));
                }
                places = next;
            }
            before.0.into_iter().for_each(|(place, cost)| _ = places.lower(place, cost.max(*skip)));
            if places.0.is_empty() {
                break;
            }
        }
        let has_tokens = |at: &usize| !self.tokens(&got[*at].0, false, numbers).is_empty();
        match places.0.iter().find(|(place, _)| *place == tokens.len()) {
            Some((_, cost)) => Ok(*cost),
            None => Err((
                tokens.get(furthest.0).map_or(wanted.len(), |(_, line, _)| *line),
                (furthest.1..got.len()).find(has_tokens).unwrap_or(got.len()),
            )),
        }
    }

    fn is_the_same(self, wanted: &Token, got: &Token) -> bool {
        let (Token::Number(wanted), Token::Number(got)) = (wanted, got) else {
            return wanted == got;
        };
        let is_whole = |text: &str| !text.contains(['.', 'e', 'E']);
        match (self.tolerance, wanted.parse::<f64>(), got.parse::<f64>()) {
            _ if wanted == got => true,
            // A long whole number has more digits than a float holds.
            (None, ..) if is_whole(wanted) && is_whole(got) && wanted.len() > 15 => false,
            // 0.31 - 0.30 comes out a little over 0.01.
            (Some(tolerance), Ok(wanted), Ok(got)) => {
                (wanted - got).abs() <= tolerance + 4.0 * f64::EPSILON * wanted.abs().max(1.0)
            }
            (None, Ok(wanted), Ok(got)) => wanted == got,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_comparing_takes_what_it_should_and_nothing_else() {
        use Compare::*;
        for (compare, tolerance, wanted, same, different) in [
            (
                Lines,
                None,
                " a\nb",
                &[" a  \n\nb\n"][..],
                &["a\nb", " A\nb", " a", " a\nb\nc", " ab"][..],
            ),
            (
                Lines,
                None,
                "Use: ...\n...\nend",
                &["Use: x\nend", "Use: y z\n1\n2\nend"],
                &["Use: x\nthe end", "Us\nend"],
            ),
            (Lines, Some(0.01), "pi 3.14", &["pi 3.15", "pi 3.1416"], &["pi 3.16", "Pi 3.14"]),
            (
                Words,
                None,
                "It's 1,000 won.",
                &["its  1000\nWON"],
                &["It's 100 won", "It's -1000 won", "It's 1000"],
            ),
            (
                Numbers,
                None,
                "4 and 2.50",
                &["a: 4.0, b: 2.5", "4-2.5"],
                &["4 2.5 0", "164 2.5", "4 -2.5"],
            ),
            (
                Numbers,
                None,
                "1, 200, 12345678901234567890",
                &["1,200,12345678901234567890"],
                &["1 200 12345678901234567891"],
            ),
            (Numbers, None, "22.9", &["22.9 kg/m2", "22.9 kg/m^2.", "BMI22.9"], &["22.9 2", "m2"]),
            (
                Exact,
                None,
                "a\n\nb\n",
                &["a\n\nb", "a\r\n\r\nb\r\n"],
                &["a\nb\n", "a \n\nb\n", "a\n\nb\n\n"],
            ),
        ] {
            let comparison = Comparison { compare, tolerance, has_wildcards: true };
            for got in same {
                assert_eq!(comparison.mismatch(wanted, got), None, "{wanted:?} and {got:?}");
            }
            for got in different {
                assert!(comparison.mismatch(wanted, got).is_some(), "{wanted:?} and {got:?}");
            }
        }
    }

    #[test]
    fn a_mismatch_names_the_lines_at_which_the_texts_part() {
        let comparison =
            Comparison { compare: Compare::Lines, tolerance: None, has_wildcards: true };
        let at = |got| comparison.mismatch("a\nb\nc", got).unwrap().at;
        assert_eq!([at("a\nx\nc"), at("a\nb"), at("a\nb\nc\nd")], [(1, 1), (2, 2), (3, 3)]);
    }
}
