//! What makes a number valid, and how a guess is scored.

use fastrand::Rng;

/// Three different digits, not starting with 0.
pub fn is_valid(text: &str) -> bool {
    match text.as_bytes() {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => a != b && a != c && b != c,
        _ => false,
    }
}

pub fn draw_secret(rng: &mut Rng) -> String {
    loop {
        let secret = rng.u32(100..1000).to_string();
        if is_valid(&secret) {
            return secret;
        }
    }
}

pub fn strikes_and_balls(guess: &str, secret: &str) -> (u32, u32) {
    let (mut strikes, mut balls) = (0, 0);
    for (guessed, hidden) in guess.chars().zip(secret.chars()) {
        if guessed == hidden {
            strikes += 1;
        } else if secret.contains(guessed) {
            balls += 1;
        }
    }
    (strikes, balls)
}
