use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

fn ask(prompt: &str, at_the_end: &str) -> String {
    print!("{prompt}");
    io::stdout().flush().unwrap();
    io::stdin().lines().next().map_or(at_the_end.to_owned(), Result::unwrap)
}

fn is_valid(text: &str) -> bool {
    matches!(text.as_bytes(), [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] if a != b && b != c && a != c)
}

fn main() {
    println!("Play Baseball");
    'games: loop {
        let mut draws = (0..).map(|n| (RandomState::new().hash_one(n) % 1000).to_string());
        let secret = draws.find(|draw| is_valid(draw)).unwrap();
        println!("Random Number is : {secret}");
        loop {
            let guess = ask("Input guess number : ", "0");
            if guess == "0" {
                break 'games;
            } else if !is_valid(&guess) {
                println!("Wrong Input, Input again");
                continue;
            }
            let strikes = guess.chars().zip(secret.chars()).filter(|(a, b)| a == b).count();
            let shared = guess.chars().filter(|digit| secret.contains(*digit)).count();
            println!("Strikes : {strikes} , Balls : {}", shared - strikes);
            if strikes == 3 {
                break;
            }
        }
        loop {
            match ask("You win, one more(Y/N)?", "n").to_lowercase().as_str() {
                "y" | "yes" => break,
                "n" | "no" => break 'games,
                _ => println!("Wrong Input, Input again"),
            }
        }
    }
    println!("Thank you for using this program\nEnd of the Game");
}
