//! Working memory that any task may borrow.

use std::fmt;
use std::sync::{Mutex, PoisonError};

/// There come to be as many as there are threads. The one that was used last is lent first, since it is in the cache.
pub(super) struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Spares<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("spare working memory")
    }
}

impl<T> Spares<T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Does some work with one, which `new` makes if all are in use.
    pub(super) fn lend(&self, new: fn() -> Box<T>, work: impl FnOnce(&mut T)) {
        let spares = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares().pop();
        let mut own = spare.unwrap_or_else(new);
        work(&mut own);
        spares().push(own);
    }
}
