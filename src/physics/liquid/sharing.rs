//! How a pass over the liquid is shared out among threads.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Fewer particles than this are stepped on the caller's thread. A step has some twenty passes, and at each a thread that
/// shares its core with a software renderer would keep the others waiting for longer than it saves.
pub(crate) const FEWEST_SHARED: usize = 7_000;
/// Left alone, Rayon makes about two tasks for each thread. A pass then ends with a long wait for whichever core is
/// slower, or has the denser liquid.
const TASKS_PER_THREAD: usize = 8;

/// Cuts the `items` of a pass over this many particles into tasks, or leaves them as one if the particles are few.
pub(super) fn shared_out<I: IndexedParallelIterator>(
    items: I,
    particle_count: usize,
) -> impl IndexedParallelIterator<Item = I::Item> {
    let fewest_items = if particle_count < FEWEST_SHARED { usize::MAX } else { 1 };
    let most_items = items.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads());
    items.with_min_len(fewest_items).with_max_len(most_items)
}

/// Working memory that any task of a pass may borrow. There come to be as many as there are threads.
pub(super) struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> fmt::Debug for Spares<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("spare working memory")
    }
}

impl<T> Spares<T> {
    /// Does some work with one, which `new` makes if all are in use.
    pub(super) fn lend(&self, new: fn() -> Box<T>, work: impl FnOnce(&mut T)) {
        let spares = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares().pop();
        let mut own = spare.unwrap_or_else(new);
        work(&mut own);
        spares().push(own);
    }
}
