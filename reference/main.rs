//! Number baseball: the model answer to the `baseball` and `baseball-menu` homeworks.

mod classic;
mod menu;
mod rules;

use std::io::{self, Write};

use clap::Parser;
use fastrand::Rng;

/// Guess the three-digit secret.
#[derive(Parser)]
#[command(name = "baseball", version)]
struct Options {
    /// Draw the same secrets on every run
    #[arg(long)]
    seed: Option<u64>,
    /// Play the version with a menu and a hidden secret
    #[arg(long)]
    menu: bool,
}

fn main() {
    let options = Options::parse();
    let mut rng = options.seed.map_or_else(Rng::new, Rng::with_seed);
    if options.menu {
        menu::play(&mut rng);
    } else {
        classic::play(&mut rng);
    }
}

/// Shows the prompt and reads one line. `None` means that input has ended.
fn ask(prompt: &str) -> Option<String> {
    print!("{prompt}");
    io::stdout().flush().ok()?;
    let mut line = String::new();
    match io::stdin().read_line(&mut line) {
        Ok(0) => None,
        Ok(_) => Some(line.trim().to_owned()),
        // Bytes that are not text are one more wrong input.
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Some(String::new()),
        Err(_) => None,
    }
}
