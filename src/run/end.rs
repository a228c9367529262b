//! How a run ends: by the program's own choice, or by a crash or a limit.

use crate::assignment::model::{Spec, Toolchain};
use crate::process::{Ending, Limit};
use crate::reply::{Crash, Fault};
use crate::submission::SourceText;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Waits,
    /// With a status of its own choosing.
    Exited(i32),
    /// By an uncaught exception, a signal or a limit.
    Broke(Ending, Crash),
}

impl End {
    pub fn fault(&self) -> Option<Fault> {
        let Self::Broke(ending, crash) = self else { return None };
        Some(Fault::Stopped { ending: *ending, crash: crash.clone() })
    }

    /// The names by which its uncaught exception may be known.
    pub fn raised(&self) -> &[String] {
        match self {
            Self::Broke(_, crash) => &crash.kinds,
            _ => &[],
        }
    }

    /// Whether a word is the class of its exception. A plain word such as `Error` names none.
    pub fn is_named_by(&self, word: &str) -> bool {
        let is_compound = word.chars().skip(1).any(|letter| letter.is_uppercase() || letter == '_');
        is_compound
            && word.contains(char::is_lowercase)
            && self.raised().iter().any(|it| it == word)
    }

    /// What is wrong if the run should have ended in this exception, and whether that is in doubt.
    pub fn fault_in_raising(&self, name: &str) -> Option<(Fault, bool)> {
        let is_in_doubt = match self {
            _ if self.raised().iter().any(|kind| Some(kind.as_str()) == names_in(name).last()) => {
                return None;
            }
            Self::Broke(_, crash) if crash.kinds.is_empty() => return Some((self.fault()?, false)),
            // It may be a subclass that nothing has told of.
            Self::Broke(_, crash) => !crash.knows_its_ancestors,
            _ => false,
        };
        Some((Fault::NotRaised(name.to_owned()), is_in_doubt))
    }
}

/// Reads what a language's runtime prints as a program dies.
#[derive(Clone, Copy)]
pub struct CrashReader<'a> {
    pub spec: &'a Spec,
    pub sources: &'a SourceText,
}

impl<'a> CrashReader<'a> {
    /// Whether the text holds such a line. A program may also print one itself, and go on.
    pub fn is_announced(self, text: &str) -> bool {
        let mut patterns = self.toolchains().filter_map(|toolchain| toolchain.crash_line.as_ref());
        patterns.any(|pattern| pattern.is_match(text))
    }

    /// `text` is the last reply, and `raised` what the kit saw of an uncaught exception.
    pub fn end(self, text: &str, ending: Ending, mut raised: Vec<String>) -> End {
        const SIGABRT: i32 = 6;
        if matches!(ending, Ending::Exceeded(_)) {
            return End::Broke(ending, Crash::default());
        }
        if ending == Ending::Exited(0) {
            return End::Exited(0);
        }
        // A program can write to its kit's file, so that counts only beside the runtime's own words.
        raised.truncate(if raised.first().is_some_and(|kind| text.contains(kind)) {
            64
        } else {
            0
        });
        let (mut crash, mut has_crashed) = (Crash::default(), !raised.is_empty());
        for toolchain in self.toolchains() {
            if toolchain.out_of_memory.as_ref().is_some_and(|pattern| pattern.is_match(text)) {
                let limit = Limit::Memory(self.spec.limits.memory_mb);
                return End::Broke(Ending::Exceeded(limit), crash);
            }
            let pattern = toolchain.crash_line.as_ref().and_then(|pattern| pattern.regex());
            let line = pattern.and_then(|regex| regex.find_iter(text).last());
            let place = self.place(toolchain, text);
            has_crashed |= place.is_some() || (line.is_some() && toolchain.crash_place.is_none());
            crash.line = crash.line.or(line.map(|found| found.as_str().replace('\n', " ")));
            crash.place = crash.place.or(place);
        }
        match ending {
            // Windows reports a crash as a status with the top bits set.
            Ending::Exited(status) if status > 0 && !has_crashed => return End::Exited(status),
            // C++ aborts for an uncaught exception.
            Ending::Exited(_) | Ending::Signalled(SIGABRT) => {
                crash.knows_its_ancestors = !raised.is_empty();
                let named = crash.line.iter().flat_map(|line| names_in(line)).map(String::from);
                crash.kinds = if raised.is_empty() { named.collect() } else { raised };
            }
            _ => {}
        }
        End::Broke(ending, crash)
    }

    fn place(self, toolchain: &Toolchain, text: &str) -> Option<(String, u32)> {
        let names = &self.sources.names;
        toolchain.crash_place.as_ref()?.regex()?.captures_iter(text).find_map(|groups| {
            let file = groups.name("file")?.as_str().rsplit(['/', '\\']).next()?.trim();
            let line = groups.name("line")?.as_str().parse().ok()?;
            let is_own = names.is_empty() || names.iter().any(|name| name == file);
            is_own.then(|| (file.to_owned(), line))
        })
    }

    /// A command or a script may be in any language.
    fn toolchains(self) -> impl Iterator<Item = &'a Toolchain> {
        let all = &self.spec.toolchains;
        let own = all.get(&self.sources.language);
        own.into_iter().chain(all.values().filter(move |_| own.is_none()))
    }
}

/// The parts of `std::invalid_argument` and `java.lang.Error`.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    names.filter(|name| !name.is_empty())
}
