//! Brings the marks of a file, a shard or earlier results into the ledger. Each changes only the
//! slots that it speaks of, and none undoes a later decision by repeating itself.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::file::{MarksFile, refuse};
use super::ledger::{Author, Edit, Ledger, Slot, SlotVersion};
use super::rubric::Rubric;
use crate::base::error::Result;
use crate::class::folder::earlier::Earlier;
use crate::report::{ClassResults, Graded, Mark};

/// For a student's id and a slot, what a source would have there.
pub type Offer = IndexMap<(String, Slot), Vec<Mark>>;

pub fn offer_of<'a>(marks: impl Iterator<Item = (&'a String, Mark)>) -> Offer {
    let mut offer = Offer::new();
    marks.for_each(|(id, mark)| offer.entry((id.clone(), Slot::of(&mark))).or_default().push(mark));
    offer
}

/// The marks that results hold, each with what its rule is worth, which earlier releases did not note.
pub fn offer_in(results: &ClassResults) -> Offer {
    offer_of(results.submissions.iter().flat_map(|graded| {
        graded.marks.iter().map(move |mark| {
            let most =
                mark.rule.as_deref().and_then(|id| graded.rule(id)).map(|rule| rule.max_points);
            (&graded.id, Mark { out_of: mark.out_of.or(most), ..mark.clone() })
        })
    }))
}

/// Whether they say the same, whenever each was given.
pub fn are_alike(ours: &[Mark], theirs: &[Mark]) -> bool {
    let said = |mark: &Mark| (mark.points, mark.comment.clone());
    ours.iter().map(said).eq(theirs.iter().map(said))
}

/// Takes only what goes into slots of which the ledger has never heard.
pub fn adopt(ledger: &mut Ledger, offer: Offer) {
    let unknown = offer
        .into_iter()
        .filter(|((id, slot), marks)| !marks.is_empty() && ledger.history(id, slot).is_empty());
    let edits = unknown.map(|((id, slot), marks)| Edit::new(&id, &slot, marks)).collect();
    ledger.add(Author::Results, None, edits);
}

pub fn take_a_shard(ledger: &mut Ledger, path: &str, offer: Offer, warnings: &mut Vec<String>) {
    let source = Author::Shard(path.to_owned());
    let edits = edits_for(ledger, &source, path, offer, warnings);
    ledger.add(source, None, edits);
}

/// `path` leads to the file from the results folder. Rows that it has lost take their marks along.
pub fn take_a_file(
    ledger: &mut Ledger,
    (file, path): (&MarksFile, String),
    (results, earlier): (&ClassResults, &Earlier),
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (name, rubric) = (file.path.display().to_string(), Rubric::of(results));
    let graded: HashMap<&String, &Graded> =
        results.submissions.iter().map(|one| (&one.id, one)).collect();
    let problems = file.rows.iter().filter_map(|row| {
        let problem = rubric.check(graded.get(&row.id)?, &row.mark).err()?;
        Some(format!("{}: {problem}", row.place))
    });
    refuse(problems.collect())?;
    let offer = offer_of(file.rows.iter().map(|row| {
        let (mut mark, now) = (row.mark.clone(), graded.get(&row.id).copied());
        rubric.stamp(&mut mark, now);
        // A new mark was given while looking at the results that the folder held.
        let seen = earlier.of(&row.id).map(|before| &before.submission_hash);
        let seen = seen.or(now.map(|now| &now.report.submission_hash));
        mark.submission_hash = seen.cloned().unwrap_or_default();
        (&row.id, mark)
    }));
    let source = edition_of(ledger, path, &offer);
    let mut withdrawn = Vec::new();
    for SlotVersion { edit, .. } in ledger.latest().filter(|now| *now.source == source) {
        let (kept, own) = edit.marks.split_at(edit.carried.min(edit.marks.len()));
        let is_offered = offer.contains_key(&(edit.id.clone(), edit.slot.clone()));
        if !own.is_empty() && !is_offered && graded.contains_key(&edit.id) {
            warnings.push(format!(
                "{}: {name} no longer has the mark on {} ({}), so it is taken back; {UNDO}",
                edit.id,
                edit.slot.told(),
                told(own)
            ));
            withdrawn.push(Edit { marks: kept.to_vec(), ..edit.clone() });
        }
    }
    let edits = [edits_for(ledger, &source, &name, offer, warnings), withdrawn].concat();
    ledger.add(source, None, edits);
    Ok(())
}

const UNDO: &str = "`homeplate review` can undo that";

/// A file that names none of the students that it named before is another file, under the same name.
fn edition_of(ledger: &Ledger, path: String, offer: &Offer) -> Author {
    let editions = ledger.since(0).filter_map(|(_, entry)| match &entry.source {
        Author::File { path: its, edition } if *its == path => Some((*edition, entry)),
        _ => None,
    });
    let editions: Vec<_> = editions.collect();
    let ids: std::collections::HashSet<&String> = offer.keys().map(|(id, _)| id).collect();
    let same = editions.iter().rfind(|(_, entry)| {
        offer.is_empty() || entry.edits.iter().any(|edit| ids.contains(&edit.id))
    });
    let next = || editions.iter().map(|(edition, _)| edition + 1).max().unwrap_or(1);
    Author::File { edition: same.map_or_else(next, |(edition, _)| *edition), path }
}

fn edits_for(
    ledger: &Ledger,
    source: &Author,
    name: &str,
    offer: Offer,
    warnings: &mut Vec<String>,
) -> Vec<Edit> {
    let is_a_file = |source: &Author| matches!(source, Author::File { .. });
    let mut edits = Vec::new();
    for ((id, slot), marks) in offer {
        let history = ledger.history(&id, &slot);
        let Some(now) = history.last() else {
            edits.extend((!marks.is_empty()).then(|| Edit::new(&id, &slot, marks)));
            continue;
        };
        let says_so = |version: &SlotVersion| {
            are_alike(version.edit.marks.get(version.edit.carried..).unwrap_or_default(), &marks)
        };
        let (held, is_its_own) = (&now.edit.marks, now.source == source);
        if says_so(now) || are_alike(held, &marks) {
            // The file now answers for the mark, which goes when its row does.
            let claims = is_a_file(source) && !is_its_own && *now.source != Author::Review;
            edits.extend(claims.then(|| now.edit.clone()));
            continue;
        }
        let said = history.iter().rfind(|version| version.source == source);
        let is_a_repeat = said.map_or_else(|| history.iter().any(says_so), says_so);
        let (place, old, new) = (slot.told(), told(held), told(&marks));
        if is_a_repeat && !(is_a_file(source) && is_a_file(now.source)) {
            warnings.extend(is_a_file(source).then(|| {
                format!("{id}: the mark on {place} has become {old} since {name} gave {new}, and stays so")
            }));
            continue;
        }
        // A mere comment takes no points away from another's mark.
        let is_a_comment = !marks.is_empty() && marks.iter().all(|mark| mark.points.is_none());
        let carried = match is_a_comment && is_a_file(source) {
            true if is_its_own => now.edit.carried.min(held.len()),
            true => held.len(),
            false => 0,
        };
        if !is_its_own && carried < held.len() {
            warnings.push(format!(
                "{id}: {name} changes the mark on {place} from {old} to {new}; {UNDO}"
            ));
        }
        edits.push(Edit { carried, ..Edit::new(&id, &slot, [&held[..carried], &marks].concat()) });
    }
    edits
}

/// The points of a slot's marks, and their comments in short.
pub fn told(marks: &[Mark]) -> String {
    let one = |mark: &Mark| {
        let start: String = mark.comment.chars().take(40).collect();
        let more = if start == mark.comment { "" } else { "…" };
        let comment = (!start.is_empty()).then(|| format!("“{start}{more}”"));
        let points = mark.points.map(|points| points.to_string());
        points.into_iter().chain(comment).collect::<Vec<_>>().join(" ")
    };
    match marks {
        [] => "nothing".to_owned(),
        _ => marks.iter().map(one).collect::<Vec<_>>().join(", "),
    }
}
