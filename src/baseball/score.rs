//! Numbers of three digits, and how one scores against another.

use std::fmt;
use std::sync::LazyLock;

// Deduction goes through these at every turn.
static ALL: LazyLock<Vec<Number>> = LazyLock::new(|| {
    (0..1000u16).map(|n| Number([n / 100, n / 10 % 10, n % 10].map(|digit| digit as u8))).collect()
});
static LEGAL: LazyLock<Vec<Number>> =
    LazyLock::new(|| Number::all().filter(|number| number.is_legal()).collect());
static LEGAL_WITHOUT_ZERO: LazyLock<Vec<Number>> =
    LazyLock::new(|| Number::legal(true).filter(|number| !number.has_zero()).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number(pub [u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub strikes: u8,
    pub balls: u8,
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        let digits: [u8; 3] = text.as_bytes().try_into().ok()?;
        digits.iter().all(u8::is_ascii_digit).then(|| Self(digits.map(|digit| digit - b'0')))
    }

    /// 000 to 999.
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().copied()
    }

    /// The numbers that may be a secret or a guess.
    pub fn legal(with_zero: bool) -> impl Iterator<Item = Self> {
        if with_zero { &LEGAL } else { &LEGAL_WITHOUT_ZERO }.iter().copied()
    }

    pub fn is_legal(self) -> bool {
        self.0[0] != 0 && !self.repeats()
    }

    pub fn repeats(self) -> bool {
        let [a, b, c] = self.0;
        a == b || a == c || b == c
    }

    pub fn has_zero(self) -> bool {
        self.0.into_iter().any(|digit| digit == 0)
    }

    /// How this guess scores.
    pub fn against(self, secret: Self) -> Score {
        let [a, b, c] = secret.0;
        let mut score = Score { strikes: 0, balls: 0 };
        // No branches: on digits, the processor would guess them wrongly half the time.
        for (guessed, hidden) in self.0.into_iter().zip(secret.0) {
            let is_held = (guessed == a) | (guessed == b) | (guessed == c);
            score.strikes += u8::from(guessed == hidden);
            score.balls += u8::from(is_held & (guessed != hidden));
        }
        score
    }

    /// For each digit, its place in the secret: one of the 34 ways in which digits can be shared.
    pub fn places_in(self, secret: Self) -> [Option<usize>; 3] {
        self.0.map(|digit| secret.0.iter().position(|&hidden| hidden == digit))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.0;
        write!(formatter, "{a}{b}{c}")
    }
}

#[cfg(test)]
#[path = "../../reference/rules.rs"]
mod reference;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_examples_of_the_homework_score_as_printed() {
        for (guess, strikes, balls) in
            [("123", 0, 1), ("547", 0, 2), ("247", 0, 3), ("742", 1, 2), ("472", 3, 0)]
        {
            let score = Number::parse(guess).unwrap().against(Number([4, 7, 2]));
            assert_eq!(score, Score { strikes, balls }, "{guess}");
        }
        assert_eq!((Number::legal(true).count(), Number::legal(false).count()), (648, 504));
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn scoring_agrees_with_the_reference_game(seed: u64) {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (guess, secret) = (reference::draw_secret(&mut rng), reference::draw_secret(&mut rng));
            let ours = Number::parse(&guess).unwrap().against(Number::parse(&secret).unwrap());
            let ours = (u32::from(ours.strikes), u32::from(ours.balls));
            prop_assert_eq!(ours, reference::strikes_and_balls(&guess, &secret));
        }

        #[test]
        fn validity_agrees_with_the_reference_game(text in "[0-9]{3}|[-+0-9a. ]{0,5}") {
            let ours = Number::parse(&text).is_some_and(Number::is_legal);
            prop_assert_eq!(ours, reference::is_valid(&text));
        }
    }
}
