//! Finds the name that was most likely meant for another.

const LEAST_LIKENESS: f64 = 0.6;

/// Letter case and underscores are no difference. Of two that are as near, the first wins.
pub fn among<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let scored = names
        .map(|name| (strsim::normalized_damerau_levenshtein(&plain(name), &plain(wanted)), name));
    let near = scored.filter(|(likeness, _)| *likeness > LEAST_LIKENESS);
    near.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}
