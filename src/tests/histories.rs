//! Planted mistakes of the form "this input is ignored, or crashes, only after that history", in
//! all three games.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;

use super::games::{counts, draw, has_three_different_digits, hint};
use super::scripted::{Flow, Io, Scripted};
use super::support::check_with;
use crate::assignment::Assignment;
use crate::fairness::Status;
use crate::process::Ending;

type Kinds = &'static [&'static str];

#[derive(Clone, Debug, Default)]
struct Trap {
    history: Vec<&'static str>,
    /// `None` is any.
    round: Option<usize>,
    victim: &'static str,
}

struct Game<'a> {
    io: &'a mut Io,
    trap: &'a Trap,
    played: Vec<&'static str>,
    round: usize,
}

impl Game<'_> {
    fn ask(
        &mut self,
        prompt: &str,
        kind_of: impl Fn(&str) -> &'static str,
    ) -> Flow<(&'static str, String)> {
        loop {
            let (line, Trap { history, round, victim }) = (self.io.ask(prompt)?, self.trap);
            let kind = kind_of(&line);
            let is_due = self.played.ends_with(history) && round.is_none_or(|it| it == self.round);
            self.played.push(kind);
            if kind != *victim || !is_due {
                return Ok((kind, line));
            }
            if !["zero", "no", "quit"].contains(&kind) {
                return Err(Ending::Signalled(11));
            }
            self.io.say("Hm");
        }
    }

    fn guess(&mut self, prompt: &str, secret: &str) -> Flow<(&'static str, (usize, usize))> {
        let shows_the_secret = prompt.is_ascii();
        let (kind, guess) = self.ask(prompt, |guess| match guess {
            "" => "empty",
            "0" => "zero",
            _ if guess == secret => "win",
            _ if guess.contains('.') => "decimal",
            _ if guess.contains(char::is_alphabetic) => "letters",
            "-12" if !shows_the_secret => "letters",
            _ if guess.len() != 3 || guess.starts_with(['-', '0']) => "length",
            _ if !has_three_different_digits(guess) => "duplicate",
            _ => "miss",
        })?;
        Ok((kind, if matches!(kind, "win" | "miss") { counts(&guess, secret) } else { (0, 0) }))
    }

    fn lab(&mut self) -> Flow {
        self.io.say("Play Baseball");
        'games: loop {
            let secret = draw(self.io, |secret| !secret.starts_with('0'));
            self.io.say(format!("Random Number is : {secret}"));
            loop {
                match self.guess("Input guess number : ", &secret)? {
                    ("zero", _) => break 'games,
                    ("win" | "miss", (strikes, balls)) => {
                        self.io.say(format!("Strikes : {strikes} , Balls : {balls}"));
                        if strikes == 3 {
                            break;
                        }
                    }
                    _ => self.io.say("Wrong Input, Input again"),
                }
            }
            let kind_of = |answer: &str| match answer.to_lowercase().as_str() {
                "y" | "yes" => "yes",
                "n" | "no" => "no",
                "" => "no answer",
                _ => "neither",
            };
            loop {
                match self.ask("You win, one more(Y/N)?", kind_of)?.0 {
                    "yes" => break,
                    "no" => break 'games,
                    _ => self.io.say("Wrong Input, Input again"),
                }
            }
            self.round += 1;
        }
        self.io.say("Thank you for using this program\nEnd of the Game");
        Ok(())
    }

    fn menu(&mut self) -> Flow {
        let kind_of = |choice: &str| match choice {
            "1" => "start",
            "2" => "records",
            "3" => "quit",
            _ => "other",
        };
        let mut games: Vec<usize> = Vec::new();
        loop {
            match self.ask("1. 게임 시작하기  2. 게임 기록 보기  3. 종료하기\n", kind_of)?.0
            {
                "start" => {
                    let (secret, mut attempts) = (draw(self.io, |it| !it.starts_with('0')), 1);
                    loop {
                        match self.guess("숫자를 입력하세요\n", &secret)? {
                            ("win", _) => break,
                            ("miss", (strikes, balls)) => {
                                attempts += 1;
                                self.io.say(hint(strikes, balls));
                            }
                            _ => self.io.say("올바르지 않은 입력값입니다"),
                        }
                    }
                    self.io.say("정답입니다!");
                    games.push(attempts);
                    self.round += 1;
                }
                "records" => (games.iter().zip(1..)).for_each(|(count, game)| {
                    self.io.say(format!("{game}번째 게임 : 시도 횟수 - {count}"))
                }),
                "quit" => return Ok(()),
                _ => self.io.say("올바른 숫자를 입력해주세요!"),
            }
        }
    }

    fn precourse(&mut self) -> Flow {
        self.io.say("숫자 야구 게임을 시작합니다.");
        loop {
            let secret = draw(self.io, |secret| !secret.contains('0'));
            loop {
                match self.guess("숫자를 입력해주세요 : ", &secret)? {
                    ("win", _) => break,
                    ("miss", (0, 0)) => self.io.say("낫싱"),
                    ("miss", (strikes, balls)) => self.io.say(hint(strikes, balls)),
                    _ => return self.io.raise(&["ValueError"]),
                }
            }
            self.io.say("3스트라이크\n3개의 숫자를 모두 맞히셨습니다! 게임 종료");
            let kind_of = |answer: &str| {
                ["neither", "yes", "no"]
                    [["1", "2"].iter().position(|it| *it == answer).map_or(0, |at| at + 1)]
            };
            match self.ask("게임을 새로 시작하려면 1, 종료하려면 2를 입력하세요.\n", kind_of)?.0
            {
                "yes" => self.round += 1,
                "no" => return Ok(()),
                _ => return self.io.raise(&["ValueError"]),
            }
        }
    }
}

/// Whether a default check, but for its samples and walks, fails a rule.
fn is_caught(game: usize, trap: Trap) -> bool {
    static GAMES: LazyLock<[Assignment; 3]> = LazyLock::new(|| {
        ["baseball", "baseball-menu", "baseball-precourse"]
            .map(|name| super::games::brief(name, true))
    });
    let program = Scripted::new(move |io| {
        let play = [Game::lab, Game::menu, Game::precourse][game];
        play(&mut Game { io, trap: &trap, played: Vec::new(), round: 1 })
    });
    !check_with(&GAMES[game], &program, false).with_status(Status::Fail).is_empty()
}

/// After two of the kinds that `stay` in one place, in one round, or after a long run of one.
fn traps(stay: Kinds, longest_run: usize, victims: Kinds) -> impl Strategy<Value = Trap> {
    let two = (select(stay), select(stay), 1..=3usize)
        .prop_map(|(a, b, round)| (vec![a, b], Some(round)));
    let run = (select(stay), 2..=longest_run).prop_map(|(kind, length)| (vec![kind; length], None));
    (prop_oneof![3 => two, 1 => run], select(victims)).prop_map(|((history, round), victim)| Trap {
        history,
        round,
        victim,
    })
}

#[test]
fn with_no_mistake_planted_none_is_found() {
    assert!((0..3).all(|game| !is_caught(game, Trap::default())));
}

proptest! {
    #![proptest_config(crate::seeded(3))]

    #[test]
    fn the_lab_is_searched_after_every_history(trap in prop_oneof![
        traps(&["miss", "letters", "decimal", "length", "duplicate", "empty"], 20, &["zero", "win", "miss", "letters"]),
        traps(&["neither", "no answer"], 20, &["yes", "no", "neither"]),
    ]) {
        prop_assert!(is_caught(0, trap));
    }

    #[test]
    fn the_menu_game_is_searched_after_every_history(trap in prop_oneof![
        traps(&["records", "other"], 20, &["quit", "start", "records", "other"]),
        traps(&["miss", "letters", "length", "duplicate", "empty"], 20, &["miss", "letters", "length", "duplicate"]),
    ]) {
        prop_assert!(is_caught(1, trap));
    }

    #[test]
    fn the_precourse_game_is_searched_after_every_history(trap in traps(&["miss"], 20, &["letters", "duplicate", "length", "miss"])) {
        prop_assert!(is_caught(2, trap));
    }
}

#[test]
fn a_secret_counts_towards_the_sample_only_once_it_has_been_guessed_at() {
    let guessed_at = Arc::new(AtomicUsize::new(0));
    let count = guessed_at.clone();
    let program = Scripted::new(move |io| {
        io.say("Play Baseball");
        loop {
            let is_valid = |it: &str| has_three_different_digits(it) && !it.starts_with('0');
            let (secret, mut is_counted) = (draw(io, is_valid), false);
            io.say(format!("Random Number is : {secret}"));
            let mut has_won = false;
            loop {
                let line = io.ask(if has_won { "You win, one more(Y/N)?" } else { "Guess : " })?;
                match (has_won, line.to_lowercase().as_str()) {
                    (true, "y" | "yes") => break,
                    (true, "n" | "no") | (false, "0") => {
                        io.say("Thank you for using this program\nEnd of the Game");
                        return Ok(());
                    }
                    (false, guess) if is_valid(guess) => {
                        let (strikes, balls) = counts(guess, &secret);
                        io.say(format!("Strikes : {strikes} , Balls : {balls}"));
                        has_won = strikes == 3;
                        if !has_won && !std::mem::replace(&mut is_counted, true) {
                            count.fetch_add(1, Relaxed);
                        }
                    }
                    _ => io.say("Wrong Input, Input again"),
                }
            }
        }
    });
    let lab = Assignment::load("baseball", None).unwrap();
    check_with(&lab, &program, false).passes();
    assert!(guessed_at.load(Relaxed) >= 700, "{guessed_at:?}");
}
