//! Fills in the `{placeholders}` of a toolchain's commands.

use std::collections::HashMap;
use std::path::Path;

pub const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// What each `{placeholder}` of a toolchain's commands stands for.
#[derive(Clone, Default)]
pub struct Placeholders(HashMap<String, Vec<String>>);

impl Placeholders {
    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.set_list(name, vec![value.as_ref().to_string_lossy().into_owned()]);
    }

    pub fn set_list(&mut self, name: &str, values: Vec<String>) {
        self.0.insert(format!("{{{name}}}"), values);
    }

    /// A list fills a whole argument. `{list!}` drops the whole command when the list is empty.
    pub fn fill(&self, command: &[String]) -> Vec<String> {
        let mut filled = Vec::new();
        for argument in command {
            let needed = argument.strip_suffix("!}").map(|name| format!("{name}}}"));
            match self.0.get(needed.as_ref().unwrap_or(argument)) {
                Some(values) if values.is_empty() && needed.is_some() => return Vec::new(),
                Some(values) => filled.extend(values.iter().cloned()),
                None => filled.push(self.fill_text(argument)),
            }
        }
        filled
    }

    pub fn fill_text(&self, text: &str) -> String {
        let fill = |piece: &str| match piece
            .find('{')
            .and_then(|at| Some((at, self.0.get(&piece[at..])?)))
        {
            Some((at, values)) => format!("{}{}", &piece[..at], values.join(LIST_SEPARATOR)),
            None => piece.to_owned(),
        };
        text.split_inclusive('}').map(fill).collect()
    }
}

/// A file name that no program will take for an option.
pub fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_owned() }
}
