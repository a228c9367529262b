//! Questions that no pattern knows, and menus in words of their own.

use super::games::{MENU, Menu};
use super::scripted::{Flow, Io, Scripted};
use super::support::{Checked, check_with};
use crate::fairness::Status;

fn check(script: impl Fn(&mut Io) -> Flow + Send + Sync + 'static) -> Checked {
    check_with(&MENU, &Scripted::new(script), false)
}

fn insists(io: &mut Io, question: &str, answer: &str) -> Flow {
    while io.ask(question)? != answer {
        io.say("다시 고르세요");
    }
    Ok(())
}

#[test]
fn a_picker_a_word_from_a_list_and_a_name_in_a_box_are_got_past() {
    let checked = check(|io| {
        insists(io, "a) 계산기\nb) 숫자 야구\n> ", "b")?;
        insists(io, "구장 (잠실/사직): ", "사직")?;
        io.ask("+------+\n| 누구? |\n+------+\n> ")?;
        Menu::default().run(io)
    });
    assert_eq!(checked.passes().score(), 24.0);
}

#[test]
fn a_menu_in_unknown_words_is_known_by_what_its_keys_do() {
    let checked = Menu { entries: "1:도전  2:장부  3:귀가", ..Menu::default() }.check();
    assert_eq!(checked.passes().score(), 24.0);
}

#[test]
fn a_menu_that_reads_like_a_side_question_is_not_answered() {
    for entries in [
        "[0] 자리수 설정 [1] 게임 시작 [2] 게임 기록 [3] 종료",
        "1. 게임 시작  2. 게임 기록  3. 종료\n고른 뒤 엔터를 누르세요",
        "1. 게임 시작  2. 게임 기록  3. 종료  4. 닉네임 입력",
    ] {
        assert_eq!(Menu { entries, ..Menu::default() }.check().passes().score(), 24.0);
    }
}

#[test]
fn a_crash_at_an_answer_that_the_menu_never_asked_for_costs_no_required_point() {
    let checked = check(|io| {
        loop {
            match io.ask("1. 게임 시작  3. 종료\n고른 뒤 엔터: ")?.parse() {
                Ok(1) => drop(Menu::default().play(io, false)?),
                Ok(3) => return Ok(()),
                Ok(_) => io.say("잘못된 입력입니다"),
                Err(_) => return io.crash(3, "ValueError: no number"),
            }
        }
    });
    checked.fails_only(&["menu-invalid"]);
}

#[test]
fn a_menu_is_known_in_any_layout() {
    for entries in [
        "│ 1 │ 경기 시작 │\n│ 2 │ 지난 경기 │\n│ 3 │ 나가기 │",
        "도전 ...... 1\n장부 ...... 2\n귀가 ...... 3\n선택은?",
        "자릿수 설정 : 0 / 게임 시작 : 1 / 기록 보기 : 2 / 종료 : 3",
    ] {
        assert_eq!(Menu { entries, ..Menu::default() }.check().passes().score(), 24.0, "{entries}");
    }
}

#[test]
fn words_in_brackets_that_are_no_list_leave_the_answer_free() {
    let checked = check(|io| {
        while io.ask("등록 번호 (영문/숫자 4자 이상): ")?.len() < 4 {
            io.say("너무 짧습니다");
        }
        Menu::default().run(io)
    });
    assert_eq!(checked.passes().score(), 24.0);
}

#[test]
fn a_list_before_the_menu_may_have_a_start_of_its_own() {
    let checked = check(|io| {
        loop {
            match io.ask("1. 로그인\n2. 회원가입\n3. 비회원으로 시작\n입력: ")?.as_str()
            {
                "1" => drop((io.ask("아이디: ")?, io.ask("비밀번호: ")?)),
                "3" => break,
                _ => io.say("잘못된 입력입니다"),
            }
        }
        Menu::default().run(io)
    });
    assert_eq!(checked.passes().score(), 24.0);
}

#[test]
fn a_game_for_several_is_played_alone() {
    let checked = check(|io| {
        loop {
            match io.ask("1. 게임 시작하기  3. 종료하기\n")?.as_str() {
                "1" => {
                    let mut players = 0;
                    while !(1..=4).contains(&players) {
                        players = io.ask("몇 명? (1~4명): ")?.parse().unwrap_or(0);
                    }
                    for _ in 0..players {
                        Menu::default().play(io, false)?;
                    }
                }
                "3" => return Ok(()),
                _ => io.say("잘못된 입력입니다"),
            }
        }
    });
    assert_eq!(checked.passes().with_status(Status::Skipped), ["records"].into());
}

#[test]
fn a_list_that_never_comes_back_is_no_menu() {
    let checked = check(|io| {
        insists(io, "1. 어려움  2. 보통\n", "2")?;
        Menu::default().play(io, true).map(drop)
    });
    assert_eq!(checked.passes().rule("menu").status, Status::Skipped);
}

#[test]
fn an_inner_menu_a_number_that_must_be_new_and_a_confirmation_cost_nothing() {
    let checked = check(|io| {
        let mut numbers = Vec::new();
        loop {
            match io.ask("1. 게임 시작하기  3. 종료하기\n")?.as_str() {
                "1" => {
                    insists(io, "1. 설명 듣기  2. 게임 시작하기\n", "2")?;
                    Menu::default().play(io, false)?;
                    let mut number = None;
                    while number.is_none_or(|number| numbers.contains(&number)) {
                        number = io.ask("등번호? ")?.parse::<u32>().ok();
                    }
                    numbers.extend(number);
                }
                "3" if numbers.is_empty() || io.ask("1) 남는다 2) 떠난다\n")? == "2" => {
                    return Ok(());
                }
                _ => io.say("잘못된 입력입니다"),
            }
        }
    });
    assert_eq!(checked.passes().with_status(Status::Skipped), ["records"].into());
}

#[test]
fn a_password_is_quoted_as_the_question_and_proposed_but_not_used() {
    let checked =
        check(|io| insists(io, "암호는? ", "sesame").and_then(|()| Menu::default().run(io)));
    let failure = &checked.is_unclear("scoring").rule("scoring").failures[0];
    assert_eq!(failure.unread.as_deref(), Some("암호는?"));
    assert!(failure.settle.as_ref().unwrap().contains("sesame"));
}
