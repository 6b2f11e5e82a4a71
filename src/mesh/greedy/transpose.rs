//! Transposes a square of 64 by 64 bits.
//!
//! A stage cuts it into smaller squares, and exchanges the two quarters of each that lie off its diagonal. There is a
//! stage for each size of square, and they may run in any order.

use fearless_simd::{prelude::*, u64x4};

/// Words in a vector.
const LANES: usize = 4;

/// The side of the squares that fit in the processor's registers.
const TILE: usize = 16;

/// Exchanges the numbers of the words with those of the bits. The words from `filled` on must be zero.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, words: &mut [u64; 64], filled: usize) {
    let vectors = words.as_chunks_mut::<LANES>().0;
    for tile in vectors.as_chunks_mut().0.iter_mut().take(filled.div_ceil(TILE)) {
        let mut rows = load(simd, tile.each_ref());
        for row in &mut rows {
            *row = exchange_lanes(*row, row.slide_within_blocks::<1>(*row), 1);
            *row = exchange_lanes(*row, row.slide::<2>(*row), 2);
        }
        *tile = two_stages(rows, LANES as u32);
    }
    for first in 0..TILE / LANES {
        let places = [0, 1, 2, 3].map(|tile| first + tile * TILE / LANES);
        let rows = if filled <= TILE {
            two_stages(load(simd, [&vectors[first], &[0; LANES], &[0; LANES], &[0; LANES]]), TILE as u32)
        } else {
            two_stages(load(simd, places.map(|place| &vectors[place])), TILE as u32)
        };
        places.into_iter().zip(rows).for_each(|(place, row)| vectors[place] = row);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [a, b, c, d]: [&[u64; LANES]; 4]) -> [u64x4<S>; 4] {
    [(*a).simd_into(simd), (*b).simd_into(simd), (*c).simd_into(simd), (*d).simd_into(simd)]
}

/// The stages for quarters of `side` and of twice that, on vectors that are `side` words apart.
#[inline(always)]
fn two_stages<S: Simd>([a, b, c, d]: [u64x4<S>; 4], side: u32) -> [[u64; LANES]; 4] {
    let ([a, b], [c, d]) = (exchange(a, b, side), exchange(c, d, side));
    let ([a, c], [b, d]) = (exchange(a, c, 2 * side), exchange(b, d, 2 * side));
    [a.to_array(), b.to_array(), c.to_array(), d.to_array()]
}

#[inline(always)]
fn exchange<S: Simd>(upper: u64x4<S>, lower: u64x4<S>, side: u32) -> [u64x4<S>; 2] {
    let difference = (upper >> side ^ lower) & left_quarters(side);
    [upper ^ difference << side, lower ^ difference]
}

/// A stage within one vector. Each lane of `partners` holds the word that the same lane of `words` exchanges with.
#[inline(always)]
fn exchange_lanes<S: Simd>(words: u64x4<S>, partners: u64x4<S>, side: u32) -> u64x4<S> {
    let is_lower = (u64x4::load_array(words.simd, [0, 1, 2, 3]) & u64::from(side)).simd_ne(0);
    let left = u64x4::splat(words.simd, left_quarters(side));
    let (arriving, replaced) = (is_lower.select(partners >> side, partners << side), is_lower.select(left, !left));
    words ^ (words ^ arriving) & replaced
}

/// Runs of `side` ones and `side` zeros in turn, from the lowest bit.
#[inline(always)]
fn left_quarters(side: u32) -> u64 {
    u64::MAX / ((1 << side) + 1)
}
