//! The languages that people read homeplate in.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    /// English
    #[default]
    En,
    /// Korean
    Ko,
}

impl Lang {
    /// The POSIX variables come first, because the system's setting ignores them on macOS.
    pub fn of_locale() -> Self {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
            .or_else(sys_locale::get_locale)
            .unwrap_or_default();
        match locale.split(['_', '-', '.']).next() {
            Some("ko") => Self::Ko,
            _ => Self::En,
        }
    }

    pub fn pick<T>(self, english: T, korean: T) -> T {
        match self {
            Self::En => english,
            Self::Ko => korean,
        }
    }
}

/// One text for every reader, or one per language.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Text {
    Plain(String),
    PerLanguage { en: Option<String>, ko: Option<String> },
}

impl Text {
    pub fn get(&self, lang: Lang) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::PerLanguage { en, ko } => {
                let (first, second) = lang.pick((en, ko), (ko, en));
                first.as_deref().or(second.as_deref()).unwrap_or_default()
            }
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::Plain(String::new())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::Plain(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Plain(text.to_owned())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.get(Lang::En))
    }
}

/// Formats a [`Text`] from its English and its Korean.
macro_rules! text {
    ($en:literal, $ko:literal $(,)?) => {
        $crate::base::language::Text::PerLanguage { en: Some(format!($en)), ko: Some(format!($ko)) }
    };
}

/// Formats the English or the Korean, whichever `lang` asks for.
macro_rules! tr {
    ($lang:expr, $en:literal, $ko:literal $(,)?) => {
        match $lang {
            $crate::base::language::Lang::En => format!($en),
            $crate::base::language::Lang::Ko => format!($ko),
        }
    };
}

pub(crate) use {text, tr};
