//! Words of inside bits, several at a time.

use fearless_simd::{prelude::*, u64x8};

/// Words in a vector. Lists of them are padded, so that the last vector is whole.
pub(super) const MASK_LANES: usize = 8;

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u64], at: usize) -> u64x8<S> {
    u64x8::from_slice(simd, &words[at..at + MASK_LANES])
}
