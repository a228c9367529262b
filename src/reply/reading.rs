//! Reads a reply's text into the assignment's messages.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexMap;

use crate::assignment::Pattern;
use crate::assignment::model::Message;

/// A flood could hold one message thousands of times; nothing is learned from more than this.
const MOST_OCCURRENCES: usize = 200;

/// What has been learned about one program's lines, by their [`shape`].
#[derive(Clone, Debug, Default)]
pub struct Familiar {
    /// The lines seen under each name that an outcome gives with `lines`.
    pub groups: BTreeMap<String, BTreeSet<String>>,
    /// Private ways of saying a message, each with the values that it stands for.
    pub words: BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>,
}

impl Familiar {
    pub fn knows(&self, groups: &[String], line: &str) -> bool {
        let mut groups = groups.iter().filter_map(|group| self.groups.get(group)).peekable();
        groups.peek().is_some() && {
            let shape = shape(line);
            groups.any(|shapes| shapes.contains(&shape))
        }
    }
}

/// A line with its numbers and padding blurred, so that counters and secrets do not make it new.
pub fn shape(line: &str) -> String {
    let mut shape = String::new();
    for word in line.split_whitespace() {
        if shape.ends_with(char::is_alphabetic) && word.starts_with(char::is_alphabetic) {
            shape.push(' ');
        }
        for letter in word.chars() {
            match letter.is_ascii_digit() {
                true if shape.ends_with('#') => {}
                true => shape.push('#'),
                false => shape.push(letter),
            }
        }
    }
    shape
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The text less each word of `given`, and less each of its pieces such as `a.txt` or `-4`.
pub fn without_given(text: &str, given: &str) -> String {
    let is_compound = |piece: &&str| {
        piece.contains(char::is_alphanumeric) && !piece.chars().all(char::is_alphanumeric)
    };
    let compounds = given.split_whitespace().filter(is_compound);
    let text = compounds.fold(text.to_owned(), |text, piece| text.replace(piece, ""));
    let words: BTreeSet<&str> = words_of(given).collect();
    let pieces = text.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let kept = pieces.map(|piece| {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        if words.contains(word) { &piece[word.len()..] } else { piece }
    });
    kept.collect()
}

/// Characters that take no room, and that come along when a text is copied from a page.
pub fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// The text as a reader takes it: every kind of space is a space, and what is invisible is not there.
pub fn as_seen(text: &str) -> String {
    let seen = |letter: char| if letter.is_whitespace() && letter != '\n' { ' ' } else { letter };
    text.chars().filter(|letter| !is_invisible(*letter)).map(seen).collect()
}

/// Whether the line opens with a tag such as `[debug]`.
fn is_for_debugging(line: &str) -> bool {
    let word = line.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
    word.is_some_and(|word| {
        ["debug", "dbg", "디버그", "디버깅"].iter().any(|tag| tag.eq_ignore_ascii_case(word))
    })
}

/// Whether the line is the text, or its beginning, but for one letter in eight.
fn is_a_slip_of(text: &str, line: &str) -> bool {
    const LETTERS_FOR_A_SLIP: usize = 8;
    let letters = |text: &str| -> Vec<char> {
        text.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
    };
    let (text, line) = (letters(text), letters(line));
    let slips = line.len().min(text.len()) / LETTERS_FOR_A_SLIP;
    let is_near = |wanted: &[char]| {
        strsim::osa_distance(&String::from_iter(wanted), &String::from_iter(&line)) <= slips
    };
    slips > 0
        && line.len() <= text.len() + slips
        && (is_near(&text) || is_near(&text[..line.len().min(text.len())]))
}

/// Whether a number goes on across this place, as 15 does after its 1.
fn splits_a_number(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    matches!(
        (before, after),
        ([.., b'0'..=b'9' | b'-'], [b'0'..=b'9', ..])
            | ([.., b'0'..=b'9'], [b'.' | b',', b'0'..=b'9', ..])
            | ([.., b'0'..=b'9', b'.' | b','], [b'0'..=b'9', ..])
    )
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Occurrence {
    pub span: Range<usize>,
    pub values: BTreeMap<String, String>,
    /// Where in the text each value starts.
    pub starts: BTreeMap<String, usize>,
    /// Found only by a `might-mean` pattern, with a typing slip, or in a line for debugging.
    pub weak: bool,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub text: String,
    /// For each of the assignment's messages, in its order, where it was said.
    pub said: Vec<Vec<Occurrence>>,
}

impl Reading {
    pub fn of(text: &str, messages: &IndexMap<String, Message>, familiar: &Familiar) -> Self {
        let mut reading = Self { text: as_seen(text), said: Vec::new() };
        for (name, message) in messages {
            let mut found = reading.find(message, &message.means, messages, familiar);
            if found.is_empty() {
                found = reading.find(message, &message.might_mean, messages, familiar);
                found.iter_mut().for_each(|occurrence| occurrence.weak = true);
            }
            let is_real = |one: &Occurrence| !is_for_debugging(reading.line_of(one));
            match found.iter().any(is_real) {
                true => found.retain(is_real),
                false => found.iter_mut().for_each(|occurrence| occurrence.weak = true),
            }
            for value in found.iter_mut().flat_map(|occurrence| occurrence.values.values_mut()) {
                let mut words = message.stands_for.iter();
                if let Some((_, meant)) = words.find(|(word, _)| word.eq_ignore_ascii_case(value)) {
                    value.clone_from(meant);
                }
            }
            if let Some(words) = familiar.words.get(name).filter(|_| found.is_empty()) {
                found.extend(reading.line_spans().filter_map(|span| {
                    let values = words.get(&shape(&reading.text[span.clone()]))?.clone();
                    Some(Occurrence { span, values, ..Occurrence::default() })
                }));
            }
            reading.said.push(if message.parts.is_empty() {
                found
            } else {
                join_parts(found, message)
            });
        }
        for (index, message) in messages.values().enumerate() {
            if let Some(shows) =
                message.may_be_mistyped.as_ref().filter(|_| reading.said[index].is_empty())
            {
                let is_unread = |line: &Range<usize>| {
                    reading.said.iter().flatten().all(|one| !line.contains(&one.span.start))
                };
                let mut unread = reading.line_spans().filter(is_unread);
                let slip = unread.find(|line| is_a_slip_of(shows, &reading.text[line.clone()]));
                drop(unread);
                reading.said[index].extend(slip.map(|span| Occurrence {
                    span,
                    weak: true,
                    ..Occurrence::default()
                }));
            }
        }
        reading
    }

    fn find(
        &self,
        message: &Message,
        patterns: &[Pattern],
        messages: &IndexMap<String, Message>,
        familiar: &Familiar,
    ) -> Vec<Occurrence> {
        let text = self.text.as_str();
        if !patterns.iter().any(|pattern| pattern.is_match(text)) {
            return Vec::new();
        }
        let unless = message
            .unless
            .iter()
            .filter_map(Pattern::regex)
            .flat_map(|regex| regex.find_iter(text));
        let barred: Vec<Range<usize>> = unless.map(|found| found.range()).collect();
        // Blanked out, so that no match can start inside another message and hide one beside it.
        let mut free = Cow::Borrowed(text);
        let taken =
            message.outside.iter().filter_map(|other| self.said.get(messages.get_index_of(other)?));
        for other in taken.flatten() {
            free.to_mut().replace_range(other.span.clone(), &" ".repeat(other.span.len()));
        }
        let mut found = leftmost_matches(&free, patterns);
        found.retain(|one| text.get(one.span.clone()).is_some());
        if message.is_implied {
            let is_whole = |at: &usize| !splits_a_number(text, *at);
            found.retain(|one| [one.span.start, one.span.end].iter().all(is_whole));
        }
        found.retain(|one| {
            barred.iter().all(|bar| bar.end <= one.span.start || one.span.end <= bar.start)
        });
        let spans: Vec<Range<usize>> = found.iter().map(|one| one.span.clone()).collect();
        found.retain(|one| {
            let line = self.line_span(one.span.start);
            // A line that is nothing but this message is one, even if the rules' text has it too.
            let has_other_words = || self.has_words_outside(line.clone(), &spans);
            let line = &text[line.clone()];
            !(familiar.knows(&message.new_beside, line)
                || (familiar.knows(&message.not_within, line) && has_other_words()))
        });
        found
    }

    /// Whether the occurrence is only a part of what its lines say.
    pub fn has_other_words(&self, one: &Occurrence) -> bool {
        let lines = self.line_span(one.span.start).start..self.line_span(one.span.end).end;
        self.has_words_outside(lines, std::slice::from_ref(&one.span))
    }

    fn has_words_outside(&self, line: Range<usize>, spans: &[Range<usize>]) -> bool {
        let letters = self.text[line.clone()].char_indices();
        let mut letters = letters.filter(|(_, letter)| letter.is_alphabetic());
        letters.any(|(at, _)| spans.iter().all(|span| !span.contains(&(line.start + at))))
    }

    fn line_span(&self, at: usize) -> Range<usize> {
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        start..self.text[at..].find('\n').map_or(self.text.len(), |end| at + end)
    }

    fn line_spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.text.split('\n').scan(0, |start, line| {
            let span = *start..*start + line.len();
            *start = span.end + 1;
            Some(span)
        })
    }

    pub fn line_of(&self, occurrence: &Occurrence) -> &str {
        self.text[self.line_span(occurrence.span.start)].trim()
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.lines().map(str::trim).filter(|line| !line.is_empty())
    }

    pub fn is_on_last_line(&self, occurrence: &Occurrence) -> bool {
        !self.text[occurrence.span.end..].trim_end().contains('\n')
    }
}

/// Takes whichever pattern matches first in the text, and goes on after it.
fn leftmost_matches(text: &str, patterns: &[Pattern]) -> Vec<Occurrence> {
    let regexes: Vec<_> = patterns.iter().filter_map(Pattern::regex).collect();
    let mut upcoming: Vec<_> = regexes.iter().map(|regex| regex.find(text)).collect();
    let mut found = Vec::new();
    while found.len() < MOST_OCCURRENCES {
        let matches =
            regexes.iter().zip(&upcoming).filter_map(|(regex, next)| Some((regex, (*next)?)));
        let Some((regex, first)) = matches.min_by_key(|(_, next)| next.start()) else { break };
        let mut one = Occurrence { span: first.range(), ..Occurrence::default() };
        if let Some(groups) =
            (regex.captures_len() > 1).then(|| regex.captures_at(text, first.start())).flatten()
        {
            let named = regex.capture_names().flatten();
            for (name, value) in named.filter_map(|name| Some((name, groups.name(name)?))) {
                one.values.insert(name.to_owned(), value.as_str().to_owned());
                one.starts.insert(name.to_owned(), value.start());
            }
        }
        if !first.is_empty() {
            found.push(one);
        }
        if first.end() >= text.len() {
            break;
        }
        let after = text.ceil_char_boundary(first.end().max(first.start() + 1));
        for (regex, next) in regexes.iter().zip(&mut upcoming) {
            if next.is_some_and(|next| next.start() < after) {
                *next = regex.find_at(text, after);
            }
        }
    }
    found
}

/// Parts make one message for as long as they do not contradict it.
fn join_parts(parts: Vec<Occurrence>, message: &Message) -> Vec<Occurrence> {
    let mut whole: Vec<Occurrence> = Vec::new();
    for part in parts {
        let agrees = |last: &&mut Occurrence| {
            // What may come only once must not hide its second coming in its first.
            let fits = |known: &String, value: &String| known == value && !message.once;
            (part.values.iter())
                .all(|(name, value)| last.values.get(name).is_none_or(|known| fits(known, value)))
        };
        match whole.last_mut().filter(agrees) {
            Some(last) => {
                last.values.extend(part.values);
                last.span.end = part.span.end;
            }
            None => whole.push(part),
        }
    }
    for (occurrence, (name, value)) in
        (0..whole.len()).flat_map(|index| message.parts.iter().map(move |part| (index, part)))
    {
        whole[occurrence].values.entry(name.clone()).or_insert_with(|| value.clone());
    }
    whole
}

#[cfg(test)]
mod tests;
