//! The `baseball-menu` homework, with all four optional parts.

use fastrand::Rng;

use crate::ask;
use crate::rules::{draw_secret, is_valid, strikes_and_balls};

const MENU: &str = "환영합니다! 원하시는 번호를 입력해주세요\n\
                    1. 게임 시작하기  2. 게임 기록 보기  3. 종료하기\n";

pub fn play(rng: &mut Rng) {
    let mut records = Vec::new();
    while let Some(choice) = ask(MENU) {
        match choice.as_str() {
            "1" => match attempts_to_win(rng) {
                Some(attempts) => records.push(attempts),
                None => break,
            },
            "2" => show(&records),
            "3" => break,
            _ => println!("올바른 숫자를 입력해주세요!"),
        }
    }
    println!("< 숫자 야구 게임을 종료합니다 >");
}

/// Plays one game. `None` means that input ended before the win.
fn attempts_to_win(rng: &mut Rng) -> Option<u32> {
    let secret = draw_secret(rng);
    let mut attempts = 0;
    println!("< 게임을 시작합니다 >");
    loop {
        let guess = ask("숫자를 입력하세요\n")?;
        if !is_valid(&guess) {
            println!("올바르지 않은 입력값입니다");
            continue;
        }
        attempts += 1;
        match strikes_and_balls(&guess, &secret) {
            (3, _) => break,
            (0, 0) => println!("Nothing"),
            (0, balls) => println!("{balls}볼"),
            (strikes, 0) => println!("{strikes}스트라이크"),
            (strikes, balls) => println!("{strikes}스트라이크 {balls}볼"),
        }
    }
    println!("정답입니다!");
    Some(attempts)
}

fn show(records: &[u32]) {
    println!("< 게임 기록 보기 >");
    for (index, attempts) in records.iter().enumerate() {
        println!("{}번째 게임 : 시도 횟수 - {attempts}", index + 1);
    }
}
