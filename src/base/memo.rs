//! Remembers the latest results of a pure function, for all threads. No caller can tell that it does.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use super::parallel::locked;

const MOST_RESULTS: usize = 300;
const LONGEST_KEY: usize = 4096;

pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get<Q>(&self, key: &Q, work_out: impl FnOnce() -> V) -> V
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        if let Some(known) = locked(&self.0).get(key) {
            return known.clone();
        }
        let result = work_out();
        let mut results = locked(&self.0);
        if results.len() >= MOST_RESULTS {
            results.clear();
        }
        if size_of_val(key) <= LONGEST_KEY {
            results.insert(key.to_owned(), result.clone());
        }
        result
    }
}
