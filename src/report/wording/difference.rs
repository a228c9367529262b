//! Says where two texts first differ, in a way that shows what cannot be seen.

use crate::base::language::{Lang, tr};
use crate::reply::is_invisible;

const CONTEXT: usize = 16;

/// Writes out the characters that take no room, or that pass for a space.
pub fn visible(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' => "\\t".to_owned(),
        _ if is_invisible(letter) || (letter.is_whitespace() && !" \n".contains(letter)) => {
            format!("<U+{:04X}>", u32::from(letter))
        }
        _ => letter.to_string(),
    };
    text.chars().map(shown).collect()
}

/// Unless it `is_strict`, spacing and letter case are no difference.
pub fn first_difference(wanted: &str, got: &str, is_strict: bool, lang: Lang) -> Option<String> {
    let letters = |text: &str| -> Vec<(usize, char)> {
        let kept = text.char_indices().filter(|(_, letter)| is_strict || !letter.is_whitespace());
        kept.map(|(at, letter)| (at, if is_strict { letter } else { letter.to_ascii_lowercase() }))
            .collect()
    };
    let (ours, theirs) = (letters(wanted), letters(got));
    let letter_at =
        |letters: &[(usize, char)], index: usize| letters.get(index).map(|(_, letter)| *letter);
    let index = (0..ours.len().max(theirs.len()))
        .find(|&index| letter_at(&ours, index) != letter_at(&theirs, index))?;
    let [from_wanted, from_got] = [(wanted, &ours), (got, &theirs)]
        .map(|(text, letters)| letters.get(index).map_or(text.len(), |(at, _)| *at));
    // A number that differs is shown whole.
    let is_of_a_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let goes_on =
        |rest: &str| rest.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit());
    let is_within = goes_on(&wanted[from_wanted..]) || goes_on(&got[from_got..]);
    let [from_wanted, from_got] = [(wanted, from_wanted), (got, from_got)].map(|(text, at)| {
        let before = text[..at].trim_end_matches(|letter| is_within && is_of_a_number(letter));
        before.strip_suffix('-').filter(|_| is_within).unwrap_or(before).len()
    });
    let skipped = got[..from_got].chars().count().saturating_sub(CONTEXT);
    let before: String = got[..from_got].chars().skip(skipped).collect();
    let before = visible(&format!("{}{before}", if skipped > 0 { "…" } else { "" }));
    let (wanted, got) = (rest(&wanted[from_wanted..], lang), rest(&got[from_got..], lang));
    Some(match before.is_empty() {
        true => tr!(
            lang,
            "at the start: wanted {wanted}, got {got}",
            "맨 앞: 기대한 것은 {wanted}, 실제는 {got}"
        ),
        false => tr!(
            lang,
            "after `{before}`: wanted {wanted}, got {got}",
            "`{before}` 다음: 기대한 것은 {wanted}, 실제는 {got}"
        ),
    })
}

/// The next word, or the spaces before it.
fn rest(text: &str, lang: Lang) -> String {
    let spaces = text.len() - text.trim_start_matches(' ').len();
    let word: String = text.chars().take_while(|letter| *letter != ' ').take(CONTEXT).collect();
    match word.chars().next() {
        _ if spaces == 1 => tr!(lang, "a space", "공백"),
        _ if spaces > 1 => tr!(lang, "{spaces} spaces", "공백 {spaces}칸"),
        None => tr!(lang, "nothing more", "없음"),
        // A full-width sign or a Cyrillic letter may look just like the plain one.
        Some(first)
            if !first.is_ascii() && !('가'..='힣').contains(&first) && visible(&word) == word =>
        {
            format!("`{word}` (U+{:04X})", u32::from(first))
        }
        Some(_) => format!("`{}`", visible(&word)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_look_alike_are_told_apart() {
        for (wanted, got, is_strict, told) in [
            ("Total: 15", "total:16", false, "after `total:`: wanted `15`, got `16`"),
            ("Mean: 14.5", "Mean: 14", true, "after `Mean: `: wanted `14.5`, got `14`"),
            ("Low: -3.25", "Low: -3.5", true, "after `Low: `: wanted `-3.25`, got `-3.5`"),
            ("a b", "a\u{a0}b", true, "after `a`: wanted a space, got `<U+00A0>b`"),
            ("Sum:", "Sum：", true, "after `Sum`: wanted `:`, got `：` (U+FF1A)"),
            ("  #", "#", true, "at the start: wanted 2 spaces, got `#`"),
            ("ab", "ab ", true, "after `ab`: wanted nothing more, got a space"),
        ] {
            assert_eq!(first_difference(wanted, got, is_strict, Lang::En).as_deref(), Some(told));
        }
        assert_eq!(first_difference("A b", "aB", false, Lang::En), None);
    }
}
