//! The choices that the lines of a menu offer.

use lazy_regex::{Lazy, Regex, lazy_regex};
use unicode_normalization::UnicodeNormalization;

use super::reading::words_of;

/// A key such as `1.`, `[q]`, `2번` or `③`, before its label or in brackets after it.
static KEY: Lazy<Regex> = lazy_regex!(
    r"(?:^|[^0-9A-Za-z~-])([0-9]{1,2}) *(?:번|[.):\]>=\x{FE0F}\x{20E3}]|- )|(?:^|[\s\[(<])([A-Za-z]) *[.):\]>]|([①-⑨])"
);

#[derive(Debug, PartialEq)]
pub struct MenuItem {
    pub key: String,
    pub label: String,
}

/// The choices on one of the lines. A digit with no mark of a key counts only if the entry beside it
/// has the next or the previous one, which tells a list in any layout from a line such as `Coins: 5`.
pub fn choices_at(lines: &[impl AsRef<str>], index: usize) -> Vec<MenuItem> {
    let line = |at: usize| lines.get(at).map_or("", AsRef::as_ref);
    let marked = marked_choices(line(index));
    if !marked.is_empty() {
        return marked;
    }
    let bare = bare_choices(line(index));
    let digit = |choice: &MenuItem| choice.key.parse::<u8>().ok();
    let is_listed = bare.iter().filter_map(digit).any(|own| {
        let near = [index.wrapping_sub(1), index, index + 1].map(|at| bare_choices(line(at)));
        near.iter().flatten().filter_map(digit).any(|other| own.abs_diff(other) == 1)
    });
    if is_listed { bare } else { Vec::new() }
}

/// Entries such as `│ 1 │ Play` and `Play → 1`: words, and one digit before or after them.
fn bare_choices(line: &str) -> Vec<MenuItem> {
    let entry = |text: &str| {
        let words: Vec<&str> = words_of(text).collect();
        let is_a_key = |word: &str| matches!(word.as_bytes(), [b'0'..=b'9']);
        let (key, label) = match &words[..] {
            [key, label @ ..] | [label @ .., key] if is_a_key(key) => {
                (key, label.join(" ").to_lowercase())
            }
            _ => return None,
        };
        let is_a_label =
            !label.is_empty() && !label.contains(|letter: char| letter.is_ascii_digit());
        is_a_label.then(|| MenuItem { key: (*key).to_owned(), label })
    };
    // Two in a row are as likely to be a result: `1 strike, 2 balls`.
    let row: Vec<MenuItem> = line.split(['/', '|', ',']).filter_map(entry).collect();
    if row.len() > 2 { row } else { Vec::from_iter(entry(line)) }
}

fn marked_choices(line: &str) -> Vec<MenuItem> {
    let found = KEY.captures_iter(line);
    let keys: Vec<_> = found.filter_map(|groups| groups.iter().skip(1).flatten().next()).collect();
    let choice = |(index, key): (usize, &regex::Match)| {
        let end = keys.get(index + 1).map_or(line.len(), regex::Match::start);
        MenuItem { key: key.as_str().nfkc().collect(), label: line[key.end()..end].to_lowercase() }
    };
    keys.iter().enumerate().map(choice).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_known_in_any_layout_and_a_lone_number_is_none() {
        for (screen, keys) in [
            ("1. Play  2) Log\n[q] Quit", "12q"),
            ("│ 1 │ Play │\n│ 2 │ Log │", "12"),
            ("Coins: 7\nPlay → 1\nLog ..... 2\nYour choice?", "12"),
            ("Digits : 0 / Play : 1 / Log : 2", "012"),
            ("Coins: 5\nLives: 3", ""),
            ("1 strike, 2 balls", ""),
        ] {
            let lines: Vec<&str> = screen.lines().collect();
            let found: Vec<MenuItem> =
                (0..lines.len()).flat_map(|at| choices_at(&lines, at)).collect();
            assert_eq!(found.iter().map(|choice| choice.key.as_str()).collect::<String>(), keys);
        }
    }
}
