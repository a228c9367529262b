//! Things that are costly to make, and that the next borrower can use as they are.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use super::error::Result;
use super::parallel::locked;

pub struct Pool<T>(Mutex<Vec<T>>);

/// Goes back to its pool when it is dropped.
pub struct Lent<'a, T> {
    /// Holds exactly one until then.
    held: Vec<T>,
    pool: &'a Pool<T>,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn lend(&self, make: impl FnOnce() -> Result<T>) -> Result<Lent<'_, T>> {
        let idle = locked(&self.0).pop();
        Ok(Lent { held: vec![idle.map_or_else(make, Ok)?], pool: self })
    }
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.held[0]
    }
}

impl<T> DerefMut for Lent<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.held[0]
    }
}

impl<T> Drop for Lent<'_, T> {
    fn drop(&mut self) {
        locked(&self.pool.0).append(&mut self.held);
    }
}
