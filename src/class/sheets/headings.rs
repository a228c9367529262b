//! What a gradebook's heading says, once the platform's own additions are taken off.

use lazy_regex::{regex, regex_captures};

use super::sheet::{blurred, number};
use crate::base::disk::encoding::composed;

/// Moodle's word, in some of its languages, for a column of points and not of percentages or letters.
const IN_POINTS: &[&str] =
    &["real", "punkte", "brut", "reale", "echt", "실질적인", "실제", "실수", "실점수", "実データ"];

/// The same whatever the case and the spacing, but not for `Lab 1.1` and `Lab 11`.
pub fn key(title: &str) -> String {
    blurred(&regex!(r"([0-9])[^\p{L}0-9]+([0-9])").replace_all(&composed(title), "${1}ǁ$2"))
}

/// The whole name of the item whose points the column holds.
pub fn item(heading: &str) -> &str {
    let heading = heading.trim();
    let added = regex!(r"(?i)(?: \([0-9]+\)| Points Grade(?: <.*>)?| \[Total Pts: .*\] \|[0-9]+)$");
    match regex_captures!(r"^(?:[^:0-9]+: )?(.+) \(([^()]+)\)$", heading) {
        Some((_, title, kind)) if IN_POINTS.contains(&blurred(kind).as_str()) => title,
        _ => match added.find(heading) {
            Some(found) => &heading[..found.start()],
            None => heading
                .strip_prefix("Assignment: ")
                .or(heading.strip_prefix("과제: "))
                .unwrap_or(heading),
        },
    }
}

/// Brightspace and Blackboard state it in the heading.
pub fn maximum(heading: &str) -> Option<f64> {
    number(regex_captures!(r"(?i)(?:MaxPoints:|\[Total Pts: )([0-9]+(?:[.,][0-9]+)?)", heading)?.1)
}
