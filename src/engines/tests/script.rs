//! What one run must look like: the lines to type, the text between them, and the end.

use std::sync::Arc;

use super::frame::RunReply;
use crate::assignment::{CodeLine, END_OF_INPUT, Pasted, quoted, unmasked};
use crate::console::{RunSpec, Typed};
use crate::evidence::Exchange;
use crate::reply::ANY;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub spec: RunSpec,
    pub turns: Vec<ScriptTurn>,
    /// What is printed after the last typed line.
    pub rest: String,
    /// The prompt at which a script that waits is left.
    pub last_prompt: String,
    pub end: Finish,
    /// It does not matter between which typed lines the output comes.
    pub is_piped: bool,
    /// It was written by a person, so `...` stands for any text.
    pub has_wildcards: bool,
    pub writes: Vec<(String, Left)>,
    pub never: Vec<String>,
    /// The lines that run in place of the main program, with their answers.
    pub code: Option<Vec<CodeLine>>,
    /// For a checker.
    pub models_output: String,
}

/// What a run must leave under a file's name.
#[derive(Clone, Debug)]
pub enum Left {
    Text(String),
    Bytes(Arc<[u8]>),
    Nothing,
}

#[derive(Clone, Debug)]
pub struct ScriptTurn {
    pub printed: String,
    pub prompt: String,
    pub typed: Typed,
}

/// How a run must end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Finish {
    /// With any status of the program's own choosing.
    #[default]
    Anyhow,
    Exit(i32),
    WithError,
    Raises(String),
    Waits,
}

pub fn as_typed(line: &str) -> Typed {
    if line == END_OF_INPUT { Typed::EndOfInput } else { Typed::Line(unmasked(line)) }
}

impl Script {
    pub fn from_pasted(pasted: Pasted) -> Self {
        let turns = pasted.turns.into_iter();
        let turns = turns.map(|turn| ScriptTurn {
            printed: turn.printed,
            prompt: turn.prompt,
            typed: as_typed(&turn.typed),
        });
        Self { turns: turns.collect(), rest: pasted.rest, has_wildcards: true, ..Self::default() }
    }

    pub fn piped(lines: impl Iterator<Item = Typed>, output: String) -> Self {
        let turns =
            lines.map(|typed| ScriptTurn { printed: String::new(), prompt: String::new(), typed });
        Self {
            turns: turns.collect(),
            rest: output,
            is_piped: true,
            has_wildcards: true,
            ..Self::default()
        }
    }

    /// What a program did. The text after its last line break is taken for each prompt.
    pub fn of(spec: RunSpec, dialogue: &[Exchange], end: Finish) -> Self {
        let parted = |reply: &str| {
            let (printed, prompt) = reply.split_at(reply.rfind('\n').map_or(0, |at| at + 1));
            (printed.to_owned(), prompt.to_owned())
        };
        let turn = |pair: &[Exchange]| {
            let (printed, prompt) = parted(&pair[0].printed);
            ScriptTurn { printed, prompt, typed: pair[1].typed.clone() }
        };
        let last = dialogue.last().map_or("", |last| &last.printed);
        let (rest, last_prompt) =
            if end == Finish::Waits { parted(last) } else { (last.to_owned(), String::new()) };
        Self {
            spec,
            turns: dialogue.windows(2).map(turn).collect(),
            rest,
            last_prompt,
            end,
            ..Self::default()
        }
    }

    /// The wanted lines of each reply.
    pub fn printed(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().map(|turn| turn.printed.as_str()).chain([self.rest.as_str()])
    }

    pub fn replies(&self) -> Vec<RunReply<'_>> {
        let typed = [&Typed::Start].into_iter().chain(self.turns.iter().map(|turn| &turn.typed));
        let status = match self.end {
            Finish::Waits => None,
            Finish::Anyhow => Some(0),
            Finish::Exit(status) => Some(status),
            Finish::WithError | Finish::Raises(_) => Some(1),
        };
        // `output` says nothing of the replies before the last, but its input counts.
        let is_open = |turn: usize| self.is_piped && self.has_wildcards && turn < self.turns.len();
        let said = |(turn, (typed, text))| RunReply {
            turn: if is_open(turn) { usize::MAX } else { turn },
            typed,
            text,
            prompt: self.turns.get(turn).map_or(&self.last_prompt, |next| &next.prompt),
            status: status.filter(|_| turn == self.turns.len()),
        };
        typed.zip(self.printed()).enumerate().map(said).collect()
    }

    /// The arguments and the typed lines, each on a line.
    pub fn given(&self) -> String {
        let typed = self.turns.iter().filter_map(|turn| turn.typed.line());
        self.spec.args.iter().map(String::as_str).chain(typed).collect::<Vec<_>>().join("\n")
    }

    pub fn lines(&self) -> Vec<Typed> {
        self.turns.iter().map(|turn| turn.typed.clone()).collect()
    }

    /// The keys of a `[[test]]` that demands just this.
    pub fn as_a_test(&self) -> toml::Table {
        let typed = |turn: &ScriptTurn| match &turn.typed {
            Typed::Line(line) => quoted(line),
            _ => END_OF_INPUT.to_owned(),
        };
        let wanted = |text: &str| match self.has_wildcards {
            true => text.split(ANY).map(quoted).collect::<Vec<_>>().join(ANY),
            false => quoted(text),
        };
        let mut test = toml::Table::new();
        let mut set = |key: &str, value: toml::Value| drop(test.insert(key.to_owned(), value));
        if !self.spec.args.is_empty() {
            set("args", self.spec.args.iter().map(|word| quoted(word)).collect::<Vec<_>>().into());
        }
        if let Some(draws) =
            self.spec.draws.as_ref().and_then(|draws| toml::Value::try_from(draws).ok())
        {
            set("draws", draws);
        }
        if self.is_piped {
            set(
                "input",
                self.turns.iter().map(|turn| typed(turn) + "\n").collect::<String>().into(),
            );
            set("output", wanted(&self.printed().collect::<String>()).into());
        } else {
            let turn = |turn: &ScriptTurn| {
                format!("{}{}«{}»\n", wanted(&turn.printed), wanted(&turn.prompt), typed(turn))
            };
            set(
                "dialogue",
                (self.turns.iter().map(turn).collect::<String>() + &wanted(&self.rest)).into(),
            );
        }
        match &self.end {
            Finish::Anyhow => {}
            Finish::Exit(status) => set("exit", (*status).into()),
            Finish::WithError => set("ends", "with-error".into()),
            Finish::Raises(name) => set("raises", name.as_str().into()),
            Finish::Waits => set("waits", true.into()),
        }
        if !self.spec.files.is_empty() {
            let files =
                self.spec.files.iter().map(|(name, text)| (name.clone(), quoted(text).into()));
            set("files", files.collect::<toml::Table>().into());
        }
        if !self.writes.is_empty() {
            let text = |(name, left): &(String, Left)| match left {
                Left::Text(text) => Some((name.clone(), unmasked(text).into())),
                _ => None,
            };
            set("writes", self.writes.iter().filter_map(text).collect::<toml::Table>().into());
        }
        if !self.never.is_empty() {
            set("never", self.never.iter().map(|text| quoted(text)).collect::<Vec<_>>().into());
        }
        if let Some(lines) = &self.code {
            let code: String = lines.iter().map(|line| line.written() + "\n").collect();
            set("code", code.replace("{{", "{{ '{{' }}").into());
        }
        if !self.models_output.is_empty() {
            set("model-output", self.models_output.as_str().into());
        }
        test
    }
}
