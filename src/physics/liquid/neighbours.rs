//! Lists each particle's neighbours.
//!
//! The particles of a batch lie close together, so they share one list of candidates: those within reach of the box
//! around them. Each then tests them all. The search takes as many at a time as the processor's own vectors hold, since
//! packing the hits of a wider one together is slow. The lists are the same at any width.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x16};

use super::batch::{Batch, FAR_AWAY, MOST_NEIGHBOURS, NOBODY, Slot, address};
use super::sorting::Order;
use super::{KindSet, REACH};
use crate::physics::contact::Aabb;
use crate::physics::simd::{LANES, Pack, read_rows};

/// Particles are listed within this distance. The kernel is under a thousandth of its peak beyond it, and leaving that
/// shell out saves a sixth of the pairs.
pub(super) const LISTED_REACH: f32 = 0.94 * REACH;
/// Particles share candidates while they are within this many cells of the first of them along its line.
const LONGEST_GROUP: u64 = 10;
/// Only liquid that is squeezed to a tenth of its volume has more candidates than this, and the rest are dropped.
const MOST_CANDIDATES: usize = 2048;
/// A whole vector is written at the end of a list, however few of its lanes are hits.
const ROOM: usize = MOST_CANDIDATES + LANES;

/// Working memory for one thread.
#[repr(C, align(64))]
pub(super) struct Search {
    coordinates: [[f32; ROOM]; 3],
    addresses: [u32; ROOM],
    /// The addresses of each lane's neighbours, and how many it has.
    hits: [[u32; MOST_NEIGHBOURS + LANES]; LANES],
    hit_counts: [u32; LANES],
    count: usize,
    batches: Vec<u16>,
}

impl Search {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            coordinates: [[0.0; _]; 3],
            addresses: [0; _],
            hits: [[0; _]; _],
            hit_counts: [0; _],
            count: 0,
            batches: Vec::new(),
        })
    }

    /// Finds the neighbours of the batch with this `index`. `places` are those by which the particles were sorted. Given the
    /// `kinds` in each batch, it returns those that the neighbours may be of.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        order: &Order,
        places: &[Pack],
        kinds: &[KindSet],
        index: usize,
        batch: &Batch,
    ) -> KindSet {
        let key = |lane: usize| order.key(index * LANES + lane);
        let (mut first, mut near_kinds) = (0, KindSet::default());
        self.hit_counts = [0; LANES];
        while first < batch.count {
            let end = first + (first..batch.count).filter(|&lane| key(lane) <= key(first) + LONGEST_GROUP).count();
            order.batches_near(key(first)..=key(end - 1), &mut self.batches);
            let bounds = bounds_of_lanes(&places[index], first..end);
            near_kinds = near_kinds.with(self.collect_candidates(simd, places, kinds, bounds));
            for lane in (first..end).step_by(2) {
                self.test_candidates(simd, &places[index], [lane, (lane + 1).min(end - 1)]);
            }
            first = end;
        }
        near_kinds
    }

    /// Returns the kinds in the batches that they come from.
    #[inline(always)]
    fn collect_candidates<S: Simd>(&mut self, simd: S, places: &[Pack], kinds: &[KindSet], bounds: Aabb) -> KindSet {
        let mut near_kinds = KindSet::default();
        let (width, lanes, mut count) = (S::f32s::LEN, S::u32s::from_fn(simd, |lane| address(lane) - address(0)), 0);
        for &batch in &self.batches {
            let (axes, count_before) = (places[usize::from(batch)].axes(), count);
            for first in (0..LANES).step_by(width) {
                let at = load::<S, _>(simd, axes, first);
                let is_near = is_within_reach::<S>([
                    at[0] - at[0].max(bounds.min.x).min(bounds.max.x),
                    at[1] - at[1].max(bounds.min.y).min(bounds.max.y),
                    at[2] - at[2].max(bounds.min.z).min(bounds.max.z),
                ]);
                for (kept, coordinate) in self.coordinates.iter_mut().zip(at) {
                    coordinate.compress(is_near).store_slice(&mut kept[count..count + width]);
                }
                let addresses = lanes + address(usize::from(batch) * LANES + first);
                addresses.compress(is_near).store_slice(&mut self.addresses[count..count + width]);
                count = (count + is_near.to_bitmask().count_ones() as usize).min(MOST_CANDIDATES);
            }
            near_kinds.0 |= kinds[usize::from(batch)].0 * u8::from(count > count_before);
        }
        self.coordinates[0][count..count + LANES].fill(FAR_AWAY);
        self.count = count;
        near_kinds
    }

    /// Finds the candidates that are near the places in two lanes. Each hit is written where the last one ended, so one
    /// lane alone would keep the processor waiting.
    #[inline(always)]
    fn test_candidates<S: Simd>(&mut self, simd: S, places: &Pack, lanes: [usize; 2]) {
        let (width, lanes) = (S::f32s::LEN, [lanes[0] % LANES, lanes[1] % LANES]);
        let (places, mut counts) = ([places.lane(lanes[0]), places.lane(lanes[1])], [0; 2]);
        for vector in 0..self.count.min(MOST_CANDIDATES).div_ceil(width) {
            let [x, y, z] = load::<S, _>(simd, &self.coordinates, vector * width);
            let addresses = S::u32s::from_slice(simd, &self.addresses[vector * width..][..width]);
            for ((count, lane), place) in counts.iter_mut().zip(lanes).zip(places) {
                let is_near = is_within_reach::<S>([x - place.x, y - place.y, z - place.z]);
                addresses.compress(is_near).store_slice(&mut self.hits[lane][*count..*count + width]);
                *count = (*count + is_near.to_bitmask().count_ones() as usize).min(MOST_NEIGHBOURS);
            }
        }
        lanes.into_iter().zip(counts).for_each(|(lane, count)| self.hit_counts[lane] = count as u32);
    }

    /// Writes the neighbours that were last found to the first of the `slots`, four at a time, and returns how many those are.
    #[inline(always)]
    pub(super) fn fill_slots<S: Simd>(&self, simd: S, batch: &mut Batch, slots: &mut [Slot]) -> usize {
        let (counts, nobody) = (u32x16::load_array(simd, self.hit_counts), u32x16::splat(simd, NOBODY));
        batch.neighbour_counts = std::array::from_fn(|lane| self.hit_counts[lane] as u8);
        let count = counts.reduce_max() as usize;
        let fours = slots.as_chunks_mut::<4>().0.iter_mut().take(count.div_ceil(4));
        for (four, slots) in fours.enumerate() {
            let (first, last) = read_rows(
                simd,
                #[inline(always)]
                |lane| bytemuck::cast_ref(&self.hits[lane].as_chunks::<4>().0[four]),
            );
            for ((slot, hits), number) in slots.iter_mut().zip([first.x, first.y, first.z, last]).zip(4 * four as u32..)
            {
                *slot = counts.simd_gt(number).select(hits.to_bits(), nobody).to_array();
            }
        }
        count
    }
}

/// As many points as a vector holds, from the one at `first`.
#[inline(always)]
fn load<S: Simd, const COUNT: usize>(simd: S, [x, y, z]: &[[f32; COUNT]; 3], first: usize) -> [S::f32s; 3] {
    let range = first..first + S::f32s::LEN;
    [
        S::f32s::from_slice(simd, &x[range.clone()]),
        S::f32s::from_slice(simd, &y[range.clone()]),
        S::f32s::from_slice(simd, &z[range]),
    ]
}

#[inline(always)]
fn is_within_reach<S: Simd>([x, y, z]: [S::f32s; 3]) -> S::mask32s {
    (x * x + y * y + z * z).simd_lt(LISTED_REACH * LISTED_REACH)
}

#[inline(always)]
fn bounds_of_lanes(pack: &Pack, lanes: Range<usize>) -> Aabb {
    Aabb::around(lanes.map(|lane| pack.lane(lane)))
}
