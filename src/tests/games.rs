//! Right programs for the built-in homeworks, with hooks for the ways in which they go wrong.

use std::sync::LazyLock;

use super::scripted::{Flow, Io, Scripted};
use super::support::{Checked, check_with, from_text};
use crate::assignment::Assignment;

pub fn counts(guess: &str, secret: &str) -> (usize, usize) {
    let strikes = guess.chars().zip(secret.chars()).filter(|(mine, theirs)| mine == theirs).count();
    (strikes, guess.chars().filter(|digit| secret.contains(*digit)).count() - strikes)
}

pub fn has_three_different_digits(text: &str) -> bool {
    matches!(text.as_bytes(), [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] if a != b && b != c && a != c)
}

pub fn draw(io: &mut Io, is_fit: impl Fn(&str) -> bool) -> String {
    let mut numbers = std::iter::repeat_with(|| format!("{:03}", io.random.u32(..1000)));
    numbers.find(|number| has_three_different_digits(number) && is_fit(number)).unwrap()
}

/// Fewer draws and no random walks keep a check to a fraction of a second.
pub fn brief(name: &str, is_deep: bool) -> Assignment {
    from_text(&format!("extends = '{name}'\nexploration.inputs = 0\nexploration.deep = {is_deep}\nsample.secret.draws = 12"))
        .unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slip {
    SwapsTheCounts,
    DrawsAgainAfterADecimal,
    ZeroWinsTheSecondGame,
    CrashesOnAnEmptyLine,
    CrashesAtTheFifteenthScore,
    TakesAnyAnswerForNo,
    ScoresRepeatedDigits,
    TakesOnlyASmallY,
    ForgetsTheBanner,
    ForgetsTheLastLine,
    RefusesEveryGuess,
    ShowsOnlyTheFirstSecret,
}

pub const SLIPS: [Slip; 11] = [
    Slip::SwapsTheCounts,
    Slip::DrawsAgainAfterADecimal,
    Slip::ZeroWinsTheSecondGame,
    Slip::CrashesOnAnEmptyLine,
    Slip::TakesAnyAnswerForNo,
    Slip::ScoresRepeatedDigits,
    Slip::TakesOnlyASmallY,
    Slip::ForgetsTheBanner,
    Slip::ForgetsTheLastLine,
    Slip::RefusesEveryGuess,
    Slip::ShowsOnlyTheFirstSecret,
];

/// The Python lab.
pub fn lab(slips: &[Slip]) -> Scripted {
    let slips = slips.to_vec();
    Scripted::new(move |io| {
        io.say(if slips.contains(&Slip::ForgetsTheBanner) { "" } else { "Play Baseball" });
        let mut game = 1;
        while wins_a_game(io, game, &slips)? && wants_another(io, &slips)? {
            game += 1;
        }
        io.say("Thank you for using this program");
        io.say(if slips.contains(&Slip::ForgetsTheLastLine) { "" } else { "End of the Game" });
        Ok(())
    })
}

pub static LAB: LazyLock<Assignment> = LazyLock::new(|| brief("baseball", false));

pub fn check_lab(slips: &[Slip]) -> Checked {
    check_with(&LAB, &lab(slips), false)
}

fn wins_a_game(io: &mut Io, game: usize, slips: &[Slip]) -> Flow<bool> {
    let is_valid = |text: &str| has_three_different_digits(text) && !text.starts_with('0');
    let (mut secret, mut scored) = (draw(io, is_valid), 0);
    if game == 1 || !slips.contains(&Slip::ShowsOnlyTheFirstSecret) {
        io.say(format!("Random Number is :  {secret}"));
    }
    loop {
        let guess = io.ask("Input guess number : ")?;
        if guess.is_empty() && slips.contains(&Slip::CrashesOnAnEmptyLine) {
            return io.crash(60, "IndexError: string index out of range");
        }
        if guess == "0" {
            return Ok(game == 2 && slips.contains(&Slip::ZeroWinsTheSecondGame));
        }
        let slips_through = slips.contains(&Slip::ScoresRepeatedDigits)
            && guess.len() == 3
            && guess.parse().is_ok_and(|number: u32| number > 99);
        if !(is_valid(&guess) || slips_through) || slips.contains(&Slip::RefusesEveryGuess) {
            io.say("Wrong Input, Input again");
            if guess.contains('.') && slips.contains(&Slip::DrawsAgainAfterADecimal) {
                secret = draw(io, is_valid);
            }
            continue;
        }
        scored += 1;
        if scored == 15 && slips.contains(&Slip::CrashesAtTheFifteenthScore) {
            return io.crash(65, "AssertionError");
        }
        let (strikes, balls) = counts(&guess, &secret);
        let shown =
            if slips.contains(&Slip::SwapsTheCounts) { (balls, strikes) } else { (strikes, balls) };
        io.say(format!("Strikes : {} , Balls : {}", shown.0, shown.1));
        if strikes == 3 {
            return Ok(true);
        }
    }
}

fn wants_another(io: &mut Io, slips: &[Slip]) -> Flow<bool> {
    loop {
        let answer = io.ask("You win, one more(Y/N)?")?;
        match answer.to_lowercase().as_str() {
            "y" | "yes" if answer == "y" || !slips.contains(&Slip::TakesOnlyASmallY) => {
                return Ok(true);
            }
            "n" | "no" => return Ok(false),
            _ if slips.contains(&Slip::TakesAnyAnswerForNo) => return Ok(false),
            _ => io.say("Wrong Input, Input again"),
        }
    }
}

/// The game with a menu. The default has all four optional parts, and is right.
#[derive(Clone, Copy)]
pub struct Menu {
    pub entries: &'static str,
    pub is_a_secret: fn(&str) -> bool,
    pub first_secret: Option<&'static str>,
    pub takes_zero: bool,
    pub counts: fn(&str, &str) -> (usize, usize),
    /// From the strikes, the balls and the number of the attempt.
    pub hint: fn(usize, usize, usize) -> String,
    pub record: fn(usize) -> Option<usize>,
}

pub fn hint(strikes: usize, balls: usize) -> String {
    match (strikes, balls) {
        (0, 0) => "Nothing".into(),
        (_, 0) => format!("{strikes}스트라이크"),
        (0, _) => format!("{balls}볼"),
        _ => format!("{strikes}스트라이크 {balls}볼"),
    }
}

pub static MENU: LazyLock<Assignment> = LazyLock::new(|| brief("baseball-menu", false));

impl Default for Menu {
    fn default() -> Self {
        Self {
            entries: "1. 게임 시작하기  2. 게임 기록 보기  3. 종료하기",
            is_a_secret: |secret| !secret.starts_with('0'),
            first_secret: None,
            takes_zero: true,
            counts,
            hint: |strikes, balls, _| hint(strikes, balls),
            record: Some,
        }
    }
}

impl Menu {
    pub fn check(self) -> Checked {
        self.check_against(&MENU)
    }

    pub fn check_against(self, assignment: &Assignment) -> Checked {
        check_with(assignment, &Scripted::new(move |io| self.run(io)), false)
    }

    pub fn run(&self, io: &mut Io) -> Flow {
        let mut games: Vec<usize> = Vec::new();
        loop {
            io.say("환영합니다! 원하시는 번호를 입력해주세요");
            io.say(self.entries);
            match io.ask("")?.as_str() {
                "1" => games.push(self.play(io, games.is_empty())?),
                "2" => {
                    for (game, count) in games.iter().copied().filter_map(self.record).enumerate() {
                        io.say(format!("{}번째 게임 : 시도 횟수 - {count}", game + 1));
                    }
                }
                "3" => return Ok(()),
                _ => io.say("올바른 숫자를 입력해주세요!"),
            }
        }
    }

    /// Returns the number of attempts.
    pub fn play(&self, io: &mut Io, is_first: bool) -> Flow<usize> {
        let drawn = draw(io, self.is_a_secret);
        let (secret, mut attempts) = (self.first_secret.filter(|_| is_first).unwrap_or(&drawn), 0);
        io.say("< 게임을 시작합니다 >");
        loop {
            let guess = io.ask("숫자를 입력하세요\n")?;
            if !has_three_different_digits(&guess) || (!self.takes_zero && guess.contains('0')) {
                io.say("올바르지 않은 입력값입니다");
                continue;
            }
            attempts += 1;
            let (strikes, balls) = (self.counts)(&guess, secret);
            if strikes == 3 {
                io.say("정답입니다!");
                return Ok(attempts);
            }
            io.say((self.hint)(strikes, balls, attempts));
        }
    }
}
