//! Pure: where only numbers count, finds those that a program prints beside its answers, such as a
//! subtotal. A number is known by its line's letters and its place in that line.

use std::collections::{HashMap, HashSet};

use crate::reply::{Comparison, numbers_of};

type Slot = (String, usize);

#[derive(Default)]
pub struct Extras {
    /// For each slot: how often it came, how often with a number that is not wanted, and in which tests.
    seen: HashMap<Slot, (usize, usize, HashSet<u64>)>,
    dropped: HashSet<Slot>,
}

fn letters(line: &str) -> String {
    line.chars().filter(|letter| letter.is_alphabetic()).collect()
}

impl Extras {
    pub fn learn(&mut self, test: u64, comparison: Comparison, wanted: &str, got: &str) {
        let wanted: Vec<&str> =
            numbers_of(wanted).map(|number| number.as_str()).take(100).collect();
        for line in got.lines().filter(|line| line.contains(char::is_alphabetic)) {
            for (index, number) in numbers_of(line).enumerate() {
                let (times, misses, tests) = self.seen.entry((letters(line), index)).or_default();
                let differs = |one: &&str| comparison.mismatch(one, number.as_str()).is_some();
                *times += 1;
                *misses += usize::from(wanted.iter().all(differs));
                tests.insert(test);
            }
        }
    }

    /// Drops the slots that come in two or more tests, and are not wanted more than this share of
    /// the time. Returns whether there are any.
    pub fn drop_those_over(&mut self, share: f64) -> bool {
        let is_extra = |(_, (times, misses, tests)): &(&Slot, &(usize, usize, HashSet<u64>))| {
            tests.len() > 1 && *misses as f64 > share * *times as f64
        };
        self.dropped = self.seen.iter().filter(is_extra).map(|(slot, _)| slot.clone()).collect();
        !self.dropped.is_empty()
    }

    pub fn without_them(&self, line: &str) -> String {
        let mut rest = line.to_owned();
        for (index, number) in numbers_of(line).enumerate().filter(|_| !self.dropped.is_empty()) {
            if self.dropped.contains(&(letters(line), index)) {
                rest.replace_range(number.range(), &" ".repeat(number.len()));
            }
        }
        rest
    }
}
