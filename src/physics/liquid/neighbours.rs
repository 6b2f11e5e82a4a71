//! Lists each particle's neighbours.
//!
//! The particles of a batch lie close together, so they share one list of candidates: those within reach of the box
//! around them. Each then tests the candidates thirty-two at a time.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, mask16x16, mask16x32, prelude::*, u16x16, u16x32};
use glam::Vec3;

use super::REACH;
use super::batch::{BURST, Batch, FAR_AWAY, List, MOST_NEIGHBOURS, NOBODY};
use super::sorting::Order;
use crate::physics::colliders::Block;
use crate::physics::simd::{LANES, Pack, Wide};

/// Particles are listed within this distance. The kernel is under a thousandth of its peak beyond it, and leaving that
/// shell out saves a sixth of the pairs.
pub(super) const LISTED_REACH: f32 = 0.94 * REACH;
/// Particles share candidates while they are within this many cells of the first of them along its line.
const LONGEST_GROUP: u64 = 10;
/// Only liquid that is squeezed to a tenth of its volume has more candidates than this, and the rest are dropped.
const MOST_CANDIDATES: usize = 2048;

/// Working memory for one thread.
pub(super) struct Search {
    batches: Vec<u16>,
    coordinates: [[f32; MOST_CANDIDATES + 2 * BURST]; 3],
    indices: [u16; MOST_CANDIDATES + 2 * BURST],
    count: usize,
}

impl Search {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { batches: Vec::new(), coordinates: [[0.0; _]; 3], indices: [0; _], count: 0 })
    }

    /// Fills the lists of the batch with this `index`. `places` are those by which the particles were sorted.
    #[inline(always)]
    pub(super) fn list<S: Simd>(&mut self, simd: S, order: &Order, places: &[Pack], index: usize, batch: &mut Batch) {
        let key = |lane: usize| order.key(index * LANES + lane);
        let (mut counts, mut first) = ([0; LANES], 0);
        while first < batch.count {
            let end = first + (first..batch.count).filter(|&lane| key(lane) <= key(first) + LONGEST_GROUP).count();
            order.batches_near(key(first)..=key(end - 1), &mut self.batches);
            self.collect_candidates(simd, places, bounds_of_lanes(&places[index], first..end));
            for (lane, count) in (first..).zip(&mut counts[first..end]) {
                *count = self.test_candidates(simd, places[index].lane(lane), &mut batch.neighbours[lane]);
            }
            first = end;
        }
        batch.slot_count = counts.into_iter().max().unwrap_or(0);
        for (list, count) in batch.neighbours.iter_mut().zip(counts) {
            for start in (count..batch.slot_count).step_by(BURST) {
                u16x32::splat(simd, NOBODY).store_slice(&mut list[start..start + BURST]);
            }
        }
    }

    #[inline(always)]
    fn collect_candidates<S: Simd>(&mut self, simd: S, places: &[Pack], bounds: Block) {
        let lanes = u16x16::load_array(simd, std::array::from_fn(|lane| lane as u16));
        let mut count = 0;
        for &batch in &self.batches {
            let at = places[usize::from(batch)].load(simd);
            let is_near = (at - at.clamp(bounds.min, bounds.max)).length_squared().simd_lt(LISTED_REACH * LISTED_REACH);
            for (kept, coordinate) in self.coordinates.iter_mut().zip([at.x, at.y, at.z]) {
                coordinate.compress(is_near).store_slice(&mut kept[count..count + LANES]);
            }
            let (indices, bits) = (lanes + batch * LANES as u16, is_near.to_bitmask());
            indices.compress(mask16x16::from_bitmask(simd, bits)).store_slice(&mut self.indices[count..count + LANES]);
            count = (count + bits.count_ones() as usize).min(MOST_CANDIDATES);
        }
        self.coordinates[0][count..count + BURST].fill(FAR_AWAY);
        self.count = count;
    }

    /// Writes the candidates that are near `place` at the start of `list`, and returns how many there are.
    #[inline(always)]
    fn test_candidates<S: Simd>(&self, simd: S, place: Vec3, list: &mut List) -> usize {
        let (place, [xs, ys, zs], mut count) = (Wide::splat(simd, place), &self.coordinates, 0);
        for burst in 0..self.count.min(MOST_CANDIDATES).div_ceil(BURST) {
            let mut bits = 0;
            for half in [0, LANES] {
                let range = burst * BURST + half..burst * BURST + half + LANES;
                let other = Wide {
                    x: f32x16::from_slice(simd, &xs[range.clone()]),
                    y: f32x16::from_slice(simd, &ys[range.clone()]),
                    z: f32x16::from_slice(simd, &zs[range]),
                };
                bits |= (other - place).length_squared().simd_lt(LISTED_REACH * LISTED_REACH).to_bitmask() << half;
            }
            let indices = u16x32::from_slice(simd, &self.indices[burst * BURST..][..BURST]);
            indices.compress(mask16x32::from_bitmask(simd, bits)).store_slice(&mut list[count..count + BURST]);
            count = (count + bits.count_ones() as usize).min(MOST_NEIGHBOURS);
        }
        count
    }
}

#[inline(always)]
fn bounds_of_lanes(pack: &Pack, lanes: Range<usize>) -> Block {
    Block::around(lanes.map(|lane| pack.lane(lane)))
}
