//! Where only numbers count, a reply may repeat its input, as `3 + 4 is 7` does for a wanted 7.

use std::collections::HashSet;
use std::ops::Range;

use super::comparison::{Comparison, Line, Skip, numbers_of};
use super::reading::shape;
use crate::assignment::model::Compare;

/// Every choice among the repeats is tried, so these bound the work.
const MOST_REPEATS: usize = 8;
const LONGEST_REPLY: usize = 4096;

/// The places in a program's lines at which some run has shown a number that it was not given. What
/// stands there is computed, even where it happens to equal a typed number.
#[derive(Default)]
pub struct Repeats(HashSet<(String, usize)>);

impl Repeats {
    pub fn learn(&mut self, printed: &str, given: &str) {
        let given = values(given);
        for line in printed.lines().filter(|line| line.contains(char::is_alphabetic)) {
            let own = numbers_of(line).enumerate().filter(|(_, it)| !is_given(it.as_str(), &given));
            self.0.extend(own.map(|(index, _)| (shape(line), index)));
        }
    }

    /// As `Comparison::fit`, for a reply to the numbers in `given`.
    pub fn fit(&self, comparison: Comparison, wanted: &[Line], got: &[Line], given: &str) -> Skip {
        let mut best = comparison.fit(wanted, got);
        if best == Skip::Free || comparison.compare != Compare::Numbers {
            return best;
        }
        // Prompts and menus have numbers too, and no part in this.
        let is_read = |(_, skip): &&Line| *skip != Skip::Free;
        let reply: String =
            got.iter().filter(is_read).map(|(line, _)| format!("{line}\n")).collect();
        for rest in self.without_repeats(&reply, given) {
            let (mut rest, mut got) = (rest.lines(), got.to_vec());
            for (line, _) in got.iter_mut().filter(|(_, skip)| *skip != Skip::Free) {
                *line = rest.next().unwrap_or_default().to_owned();
            }
            best = best.min(comparison.fit(wanted, &got));
            if best == Skip::Free {
                break;
            }
        }
        best
    }

    fn is_computed(&self, reply: &str, list: &Range<usize>) -> bool {
        let start = reply[..list.start].rfind('\n').map_or(0, |at| at + 1);
        let line = reply[start..].lines().next().unwrap_or_default();
        self.0.contains(&(shape(line), numbers_of(&reply[start..list.start]).count()))
    }

    /// The reply less each choice of the numbers that may be repeats.
    fn without_repeats(&self, reply: &str, given: &str) -> Vec<String> {
        let given = values(given);
        // A repeat may be rounded.
        let values = |text: &str| -> Vec<f64> {
            let typed = |number: &str| given.iter().copied().find(|one| is_given(number, &[*one]));
            let value = |number: &str| {
                number.parse().ok().filter(|it| given.contains(it)).or(typed(number))
            };
            numbers_of(text).map(|number| value(number.as_str()).unwrap_or(f64::MAX)).collect()
        };
        let printed = values(reply);
        // A reply that only repeats has no answer, though the input may hold one.
        if reply.len() > LONGEST_REPLY || is_among(&printed, &given) {
            return Vec::new();
        }
        let repeats_all = is_among(&given, &printed);
        let mut repeats = lists_in(reply);
        repeats.retain(|list| {
            is_in_a_sentence(reply, list)
                && is_among(&values(&reply[list.clone()]), &given)
                && !self.is_computed(reply, list)
        });
        repeats.truncate(MOST_REPEATS);
        let without = |choice: usize| {
            let (mut rest, mut dropped) = (reply.to_owned(), Vec::new());
            for (_, list) in
                repeats.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1)
            {
                dropped.extend(values(&reply[list.clone()]));
                rest.replace_range(list.clone(), &" ".repeat(list.len()));
            }
            // Where all the input comes back, none of it may stand as the answer.
            let is_whole = !repeats_all || dropped.len() == given.len();
            (is_whole && is_among(&dropped, &given)).then_some(rest)
        };
        (1..1 << repeats.len()).filter_map(without).collect()
    }
}

/// Whether it is one of them, as far as its decimals go.
fn is_given(number: &str, given: &[f64]) -> bool {
    let is_near = |one: &f64| match number.split_once('.') {
        Some((_, decimals)) => format!("{one:.*}", decimals.len()) == number,
        None => false,
    };
    given.iter().any(|one| number.parse() == Ok(*one) || is_near(one))
}

fn values(text: &str) -> Vec<f64> {
    numbers_of(text).filter_map(|number| number.as_str().parse().ok()).collect()
}

/// Each of `all` may be used once.
fn is_among(some: &[f64], all: &[f64]) -> bool {
    let count = |list: &[f64], value: f64| list.iter().filter(|other| **other == value).count();
    some.len() <= all.len() && some.iter().all(|&value| count(some, value) <= count(all, value))
}

/// Each number alone, or with those that it stands in a row with. A list that goes one too far often
/// ends in the typed number, so no part of a list is a repeat unless all of it is.
fn lists_in(text: &str) -> Vec<Range<usize>> {
    let numbers: Vec<Range<usize>> = numbers_of(text).map(|number| number.range()).collect();
    let gaps: Vec<&str> =
        numbers.windows(2).map(|pair| &text[pair[0].end..pair[1].start]).collect();
    let joins = |index: usize| {
        let mut beside =
            [index.wrapping_sub(1), index + 1].into_iter().filter_map(|at| gaps.get(at));
        gaps[index].chars().all(|letter| " ,\t".contains(letter))
            || beside.any(|gap| *gap == gaps[index])
    };
    let mut lists: Vec<Range<usize>> = Vec::new();
    for (index, number) in numbers.into_iter().enumerate() {
        match lists.last_mut() {
            Some(list) if joins(index - 1) => list.end = number.end,
            _ => lists.push(number),
        }
    }
    lists
}

fn is_in_a_sentence(text: &str, list: &Range<usize>) -> bool {
    let before = text[..list.start].rsplit('\n').next();
    let after = text[list.end..].split('\n').next();
    before.into_iter().chain(after).any(|rest| !rest.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(given: &str, wanted: &str, got: &str) -> bool {
        let lines =
            |text: &str| -> Vec<Line> { text.lines().map(|it| (it.into(), Skip::Never)).collect() };
        let comparison =
            Comparison { compare: Compare::Numbers, tolerance: None, has_wildcards: false };
        Repeats::default().fit(comparison, &lines(wanted), &lines(got), given) == Skip::Free
    }

    #[test]
    fn an_answer_may_repeat_its_input() {
        for (given, wanted, got) in [
            ("100", "212", "100.0 C is 212 F"),
            ("-40", "-40", "-40 C is -40 F"),
            ("3\n4\n5", "12", "3 + 4 + 5 = 12"),
            ("3\n7\n5", "7", "The largest of 3, 7 and 5 is 7"),
            ("3", "9", "You entered 3\n9"),
            ("2.718", "5.44", "Twice 2.72 is 5.44"),
            ("6", "1 2 3", "Divisors of 6: 1 2 3"),
            ("250\n100\n3", "250 9.70", "Litres: 250\nSplit between 3, that is 9.70 each"),
        ] {
            assert!(fits(given, wanted, got), "{got}");
        }
    }

    #[test]
    fn a_repeat_is_no_answer_and_hides_no_mistake() {
        for (given, wanted, got) in [
            ("3\n7\n5", "7", "a=3 b=7 c=5"),
            ("3\n7\n5", "7 15", "a=3 b=7 c=5, in all 15"),
            ("3\n7\n5", "7", "a=3 b=7 c=5, largest 5"),
            ("6", "1 2 3", "Divisors: 1 2 3 6"),
            ("3", "1 2", "1\n2\n3"),
            ("3", "1 2", "Step 1\nStep 2\nStep 3"),
            ("5", "1 2 3 4 10", "1 + 2 + 3 + 4 + 5 = 10"),
            ("-1", "Not allowed", "Result: -1"),
            ("4", "8", "4 doubled is 8, or 4"),
            ("4", "8", "4 doubled is 8, or 9"),
        ] {
            assert!(!fits(given, wanted, got), "{got}");
        }
    }
}
