//! Finds the submission that an instructor means by an id, in a marks file, an extension or the name
//! of an override.

use std::collections::HashMap;

use super::sheets::roster::id_key;
use crate::report::{HandIn, Person};

pub struct Directory<'a> {
    all: Vec<&'a HandIn>,
    /// For each way of naming one, the surest first, the submissions of each name.
    ways: [HashMap<String, Vec<usize>>; 3],
}

/// A spreadsheet drops leading zeros.
fn as_a_number(id: &str) -> String {
    id_key(id).trim_start_matches('0').to_owned()
}

const KEYS: [fn(&str) -> String; 3] = [str::to_owned, id_key, as_a_number];

impl<'a> Directory<'a> {
    pub fn new(all: impl IntoIterator<Item = &'a HandIn>) -> Self {
        let mut directory = Self { all: all.into_iter().collect(), ways: Default::default() };
        for (index, hand_in) in directory.all.iter().enumerate() {
            let stem = hand_in.id.split('.').next().filter(|_| hand_in.signed.is_none());
            let people = hand_in.students.iter().chain(&hand_in.submitters).flat_map(Person::ids);
            let own = [&hand_in.id].into_iter().chain(&hand_in.aliases).map(String::as_str);
            for (place, name) in own.chain(stem).chain(people).enumerate() {
                for (way, key) in directory.ways.iter_mut().zip(KEYS).skip(usize::from(place > 0)) {
                    let theirs = way.entry(key(name)).or_default();
                    theirs.extend((theirs.last() != Some(&index)).then_some(index));
                }
            }
        }
        directory
    }

    pub fn all_of(&self, id: &str) -> &[usize] {
        let found = self.ways.iter().zip(KEYS).find_map(|(way, key)| way.get(&key(id)));
        found.filter(|_| !id.is_empty()).map_or(&[], Vec::as_slice)
    }

    /// The error says what is wrong with the id.
    pub fn only(&self, id: &str) -> Result<usize, String> {
        match *self.all_of(id) {
            [] => Err(format!("no submission has the id `{id}`")),
            [one] if self.all[one].students.len() > 1 && self.all[one].id != id => Err(format!(
                "`{id}` is in a group, which has one grade; write its id, `{}`",
                self.all[one].id
            )),
            [one] => Ok(one),
            [one, other, ..] => Err(format!(
                "`{id}` could be `{}` or `{}`; write one of those",
                self.all[one].id, self.all[other].id
            )),
        }
    }
}
