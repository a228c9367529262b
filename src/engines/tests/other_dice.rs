//! Pure: ways in which a program's dice may differ from those that the tests list draws for.
//!
//! A program has one way for all its tests. Taken test by test, one of them would excuse nearly any
//! mistake.

use super::script::Script;
use crate::pin::Draws;

const MOST_DRAWN_IN_ONE_CALL: usize = 5;
const MOST_SUITS: i64 = 4;
/// So few things, as rock, paper and scissors, have no order that every program keeps.
const MOST_IN_ANY_ORDER: i64 = 4;

#[derive(Clone)]
pub struct OtherDice {
    from: i64,
    to: i64,
    way: Way,
}

#[derive(Clone)]
enum Way {
    /// Each so many draws are used last first, as C may do with a call's arguments.
    Backwards(usize),
    /// It picks from a list that holds the range so many times, as a deck holds the ranks.
    Deck(i64),
    /// It picks from a list in which the value `from + n` has the place `self[n]`.
    Places(Vec<i64>),
    /// It picks from a list that begins with the largest value.
    Falling,
    /// Its ends are off by so much. Only the tests that list an end pay for that.
    Ends(i64, i64),
}

impl OtherDice {
    /// `fails_at_an_end`: a test that lists an end of the range has failed.
    pub fn all(&Draws { from, to, .. }: &Draws, fails_at_an_end: bool) -> Vec<Self> {
        let count = to - from + 1;
        let mut ways: Vec<Way> = (2..=MOST_DRAWN_IN_ONE_CALL).map(Way::Backwards).collect();
        ways.extend((2..=MOST_SUITS).map(Way::Deck));
        match count <= MOST_IN_ANY_ORDER {
            true => ways.extend(orders(count).into_iter().map(Way::Places)),
            false => ways.push(Way::Falling),
        }
        let off = [(0, -1), (1, 0), (-1, -1), (-1, 0), (0, 1), (1, 1)];
        ways.extend(off.into_iter().filter(|_| fails_at_an_end).map(|(a, b)| Way::Ends(a, b)));
        ways.into_iter().map(|way| Self { from, to, way }).collect()
    }

    /// The lists with each of which such a program gets the values. Empty if `draws` serves as it is.
    pub fn lists_for(&self, draws: &Draws) -> Vec<Draws> {
        let Draws { from, to, .. } = *draws;
        if (self.from, self.to) != (from, to) && !matches!(self.way, Way::Ends(..)) {
            return Vec::new();
        }
        let each = |change: &dyn Fn(i64) -> i64| draws.values.iter().map(|&v| change(v)).collect();
        let mut lists = match &self.way {
            Way::Backwards(size) => {
                let calls = draws.values.chunks_exact(*size);
                let rest = calls.remainder();
                let values = calls.flat_map(|call| call.iter().rev()).chain(rest).copied();
                vec![Draws { from, to, values: values.collect() }]
            }
            Way::Deck(suits) => {
                let more = (suits - 1) * (to - from + 1);
                let suit = |skip| Draws { from, to: to + more, values: each(&|v| v + skip) };
                vec![suit(0), suit(more)]
            }
            Way::Places(places) => {
                vec![Draws { from, to, values: each(&|v| from + places[(v - from) as usize]) }]
            }
            Way::Falling => vec![Draws { from, to, values: each(&|v| from + to - v) }],
            Way::Ends(..) if lists_an_end(draws) => Vec::new(),
            Way::Ends(low, high) => {
                vec![Draws { from: from + low, to: to + high, ..draws.clone() }]
            }
        };
        lists.retain(|list| list != draws);
        lists
    }

    /// Whether passing these tests in this way is as good as passing them with the listed draws.
    /// `saved` are those that pass in this way only.
    pub fn is_proved(&self, saved: &[&Script], passed: &[&Script]) -> bool {
        let of_this_range = |draws: &&Draws| (draws.from, draws.to) == (self.from, self.to);
        let lists = passed.iter().filter_map(|it| it.spec.draws.as_ref().filter(of_this_range));
        let is_listed = |value| lists.clone().any(|draws| draws.values.contains(&value));
        matches!(self.way, Way::Ends(..))
            || saved.iter().any(|script| shows_its_draws(script))
            || matches!(self.way, Way::Places(_) | Way::Falling)
                && (self.from..=self.to).all(is_listed)
    }
}

pub fn lists_an_end(draws: &Draws) -> bool {
    draws.values.contains(&draws.from) || draws.values.contains(&draws.to)
}

/// Whether the wanted output has the values, in the order in which they are drawn.
fn shows_its_draws(script: &Script) -> bool {
    let printed = script.turns.iter().map(|turn| &turn.printed).chain([&script.rest]);
    let mut numbers = printed.flat_map(|text| text.split(|sign: char| !sign.is_ascii_digit()));
    let mut values = script.spec.draws.iter().flat_map(|draws| &draws.values);
    values.all(|value| numbers.any(|number| number.parse() == Ok(value.abs())))
}

/// Every order of the numbers below `count`.
fn orders(count: i64) -> Vec<Vec<i64>> {
    (0..count).fold(vec![Vec::new()], |orders, next| {
        let with = |order: &[i64], at| [&order[..at], &[next], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(|at| with(order, at))).collect()
    })
}
