//! Which runs of a Python program are forks of one interpreter. Those share a hash seed and their
//! addresses, which a program may notice.

use super::SourceText;
use crate::assignment::Assignment;
use crate::assignment::model::Toolchain;

const WORDS: [&str; 3] = ["set", "frozenset", "hash"];
const RUNS_FOR_A_FRESH_ONE: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Forking {
    Never,
    /// Some runs start afresh, and so meet other orders.
    Mostly,
    Always,
}

impl Forking {
    pub fn of(assignment: &Assignment, toolchain: &Toolchain, sources: &SourceText) -> Self {
        let mut programs =
            [&toolchain.run, &toolchain.driver].into_iter().flat_map(|it| it.first());
        // Each move is then played in many runs, where a test has only one.
        let has_many_runs = !assignment.samples.is_empty() && assignment.tests.is_empty();
        if programs.any(|program| program != "{python}") || !crate::process::protections().files {
            Self::Never
        } else if !may_show(&sources.text) {
            Self::Always
        } else if has_many_runs {
            Self::Mostly
        } else {
            Self::Never
        }
    }

    pub fn allows(self, seed: u64) -> bool {
        self == Self::Always || (self == Self::Mostly && !seed.is_multiple_of(RUNS_FOR_A_FRESH_ONE))
    }
}

/// Errs towards yes: only a set that is counted, sorted, compared or searched is let through.
fn may_show(source: &str) -> bool {
    source.lines().filter(|line| !line.trim_start().starts_with('#')).any(|line| {
        let mut openings = line.match_indices(['(', '{']);
        let is_shown = |(at, opening): (usize, &str)| {
            let (before, word) = split_at_the_last_word(line[..at].trim_end());
            match opening {
                "(" if word == "id" => true,
                "(" => WORDS.contains(&word) && (word == "hash" || !is_orderless(before, line)),
                _ => may_be_a_set(&line[at + 1..]) && !is_orderless(&line[..at], line),
            }
        };
        openings.any(is_shown) || line.contains(".keys() ") && line.contains(['&', '|', '^', '-'])
    }) || has_a_set_of_several_lines(source)
}

fn split_at_the_last_word(text: &str) -> (&str, &str) {
    let before = text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    text.split_at(before.len())
}

/// `inside` follows an opening brace.
fn may_be_a_set(inside: &str) -> bool {
    let first = inside.split(['}', ':']).next().unwrap_or_default();
    let is_closed = inside[first.len()..].starts_with('}');
    is_closed && (first.contains(',') || first.contains(" for ") || first.starts_with('*'))
}

fn has_a_set_of_several_lines(source: &str) -> bool {
    let spans_lines =
        |inside: &str| inside.split('}').next().is_some_and(|text| text.contains('\n'));
    source.split('{').skip(1).any(|inside| spans_lines(inside) && may_be_a_set(inside))
}

/// `before` is the line up to a set.
fn is_orderless(before: &str, line: &str) -> bool {
    let mut depth = 0;
    let enclosing = before.rfind(|letter| {
        depth += i32::from(")]}".contains(letter)) - i32::from("([{".contains(letter));
        depth < 0
    });
    let function = enclosing.map(|at| split_at_the_last_word(&before[..at]).1);
    let is_searched = before.trim_end().ends_with(" in") && !line.contains("for ");
    let is_compared = ["==", "!="].iter().any(|sign| before.trim_end().ends_with(sign));
    !line.contains(".pop(")
        && (matches!(function, Some("len" | "sorted")) || is_searched || is_compared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_whose_order_can_reach_the_screen_is_noticed() {
        for source in [
            "secret = list(set('123456789'))[:3]",
            "digits = set()",
            "for digit in {'1', '2'}: pass",
            "digits = {str(n) for n in range(9)}",
            "digits = {*'123'}",
            "digits = {\n'1',\n'2'}",
            "print(f'{len([d for d in set(x)])}')",
            "secret = hash('a') % 900",
            "secret = id(object()) % 900",
        ] {
            assert!(may_show(source), "{source}");
        }
        for source in [
            "return len(set(guess) & set(secret)) < 3",
            "if answer in {'y', 'yes'}: reset()",
            "names = {'a': 1, 'b': 2}; print(f'{a} {b:,}', '{}'.format(is_valid(1)))",
            "# set(x) drops repeats\nprint(sorted(set(x)))",
        ] {
            assert!(!may_show(source), "{source}");
        }
    }
}
