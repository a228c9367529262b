//! The `baseball` homework: the secret is shown, and 0 ends the program.

use fastrand::Rng;

use crate::ask;
use crate::rules::{draw_secret, is_valid, strikes_and_balls};

pub fn play(rng: &mut Rng) {
    println!("Play Baseball");
    while wins_a_game(rng) && wants_another() {}
    println!("Thank you for using this program");
    println!("End of the Game");
}

/// Returns false if the player gives up.
fn wins_a_game(rng: &mut Rng) -> bool {
    let secret = draw_secret(rng);
    println!("Random Number is :  {secret}");
    while let Some(guess) = ask("Input guess number : ") {
        if guess == "0" {
            break;
        }
        if !is_valid(&guess) {
            println!("Wrong Input, Input again");
            continue;
        }
        let (strikes, balls) = strikes_and_balls(&guess, &secret);
        println!("Strikes : {strikes} , Balls : {balls}");
        if strikes == 3 {
            return true;
        }
    }
    false
}

fn wants_another() -> bool {
    while let Some(answer) = ask("You win, one more(Y/N)?") {
        match answer.to_lowercase().as_str() {
            "y" | "yes" => return true,
            "n" | "no" => break,
            _ => println!("Wrong Input, Input again"),
        }
    }
    false
}
