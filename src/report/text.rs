//! Keeps a student's text from acting on whatever displays it, and within a readable size.

use unicode_width::UnicodeWidthStr;

const LONGEST_LINE: usize = 240;

/// Removes the power of control characters, of direction overrides and of the old form of GitHub
/// workflow command, which counts anywhere in a line. Line breaks stay.
pub fn harmless(text: &str) -> String {
    let is_harmful = |letter: char| {
        (letter.is_control() && letter != '\n')
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace('\t', " ").replace(is_harmful, "\u{fffd}").replace("##[", "## [")
}

pub fn one_line(text: &str) -> String {
    harmless(&text.replace('\n', " "))
}

/// Keeps the beginning and the end, where a crash names its cause.
pub fn excerpt(text: &str, most_lines: usize) -> String {
    let text = harmless(text);
    let lines: Vec<&str> = text.split('\n').collect();
    let clipped = |line: &&str| clip(line);
    if lines.len() <= most_lines {
        return lines.iter().map(clipped).collect::<Vec<_>>().join("\n");
    }
    let (head, tail) = (&lines[..most_lines / 2], &lines[lines.len() - most_lines / 2..]);
    head.iter()
        .map(clipped)
        .chain(["…".to_owned()])
        .chain(tail.iter().map(clipped))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn clip(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// Fills with spaces to a width in terminal columns, of which a Hangul syllable takes two.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

pub fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(UnicodeWidthStr::width).max().unwrap_or(0)
}

/// From 0 to 1, whatever the letter case.
pub fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|text| clip(text).to_lowercase());
    strsim::normalized_levenshtein(&one, &other)
}
