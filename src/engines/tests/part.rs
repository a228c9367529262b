//! One test as it was played, cut into the parts that are compared.

use super::answer_key::AnswerKey;
use super::case::Case;
use super::play::Played;
use super::script::Script;

#[derive(Clone, Copy)]
pub struct PlayedTest<'a> {
    pub answer_key: &'a AnswerKey<'a>,
    pub case: &'a Case<'a>,
    pub script: &'a Script,
    pub played: &'a Played,
}

/// A wanted text, and the exchanges that must hold it.
pub struct Part {
    /// How many of the script's lines have been typed at its end.
    pub turn: usize,
    pub wanted: String,
    pub prompt: String,
    /// Each exchange's index and turn.
    pub exchanges: Vec<(usize, usize)>,
}

impl PlayedTest<'_> {
    /// As far as the program got.
    pub fn parts(self) -> Vec<Part> {
        let script = self.script;
        let exchanges: Vec<(usize, usize)> = self.played.turns(script).enumerate().collect();
        if script.is_piped {
            let (turn, wanted) = (script.turns.len(), script.printed().collect());
            return vec![Part { turn, wanted, prompt: String::new(), exchanges }];
        }
        let part = |group: &[(usize, usize)]| {
            let turn = group[0].1;
            let (wanted, prompt) = match script.turns.get(turn) {
                Some(next) => (next.printed.clone(), next.prompt.clone()),
                None => (script.rest.clone(), script.last_prompt.clone()),
            };
            Part { turn, wanted, prompt, exchanges: group.to_vec() }
        };
        exchanges.chunk_by(|one, other| one.1 == other.1).map(part).collect()
    }
}
