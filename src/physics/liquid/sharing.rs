//! How a pass over the liquid is shared out among threads.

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
