//! Lists each particle's neighbours.
//!
//! The particles of a batch lie close together, so they share one list of candidates: those within reach of the box
//! around them. Each then tests them all. The search takes as many at a time as the processor's own vectors hold, since
//! packing the hits of a wider one together is slow. The lists are the same at any width.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u16x32, u32x16};
use glam::Vec3;

use super::batch::{Batch, FAR_AWAY, List, MOST_NEIGHBOURS, NOBODY};
use super::sorting::Order;
use super::{KindSet, REACH};
use crate::physics::contact::Aabb;
use crate::physics::simd::{LANES, Pack};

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
pub(super) struct Search {
    batches: Vec<u16>,
    coordinates: [[f32; ROOM]; 3],
    indices: [u32; ROOM],
    count: usize,
    hits: [u32; ROOM],
}

impl Search {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { batches: Vec::new(), coordinates: [[0.0; _]; 3], indices: [0; _], count: 0, hits: [0; _] })
    }

    /// Fills the lists of the batch with this `index`. `places` are those by which the particles were sorted. Given the
    /// `kinds` in each batch, it returns those that the lists may hold.
    #[inline(always)]
    pub(super) fn list<S: Simd>(
        &mut self,
        simd: S,
        order: &Order,
        places: &[Pack],
        kinds: &[KindSet],
        index: usize,
        batch: &mut Batch,
    ) -> KindSet {
        let key = |lane: usize| order.key(index * LANES + lane);
        let (mut first, mut near_kinds) = (0, KindSet::default());
        batch.slot_count = 0;
        while first < batch.count {
            let end = first + (first..batch.count).filter(|&lane| key(lane) <= key(first) + LONGEST_GROUP).count();
            order.batches_near(key(first)..=key(end - 1), &mut self.batches);
            let bounds = bounds_of_lanes(&places[index], first..end);
            near_kinds = near_kinds.with(self.collect_candidates(simd, places, kinds, bounds));
            for lane in first..end {
                let count = self.test_candidates(simd, places[index].lane(lane), &mut batch.neighbours[lane]);
                batch.slot_count = batch.slot_count.max(count);
            }
            first = end;
        }
        batch.neighbours[batch.count..].fill([NOBODY; _]);
        near_kinds
    }

    /// Returns the kinds in the batches that they come from.
    #[inline(always)]
    fn collect_candidates<S: Simd>(&mut self, simd: S, places: &[Pack], kinds: &[KindSet], bounds: Aabb) -> KindSet {
        let mut near_kinds = KindSet::default();
        let (width, lanes, mut count) = (S::f32s::LEN, S::u32s::from_fn(simd, |lane| lane as u32), 0);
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
                let indices = lanes + (usize::from(batch) * LANES + first) as u32;
                indices.compress(is_near).store_slice(&mut self.indices[count..count + width]);
                count = (count + is_near.to_bitmask().count_ones() as usize).min(MOST_CANDIDATES);
            }
            near_kinds.0 |= kinds[usize::from(batch)].0 * u8::from(count > count_before);
        }
        self.coordinates[0][count..count + LANES].fill(FAR_AWAY);
        self.count = count;
        near_kinds
    }

    /// Fills `list` with the candidates that are near `place`, and returns how many there are.
    #[inline(always)]
    fn test_candidates<S: Simd>(&mut self, simd: S, place: Vec3, list: &mut List) -> usize {
        let (width, mut count) = (S::f32s::LEN, 0);
        for vector in 0..self.count.min(MOST_CANDIDATES).div_ceil(width) {
            let [x, y, z] = load::<S, _>(simd, &self.coordinates, vector * width);
            let is_near = is_within_reach::<S>([x - place.x, y - place.y, z - place.z]);
            let indices = S::u32s::from_slice(simd, &self.indices[vector * width..][..width]);
            indices.compress(is_near).store_slice(&mut self.hits[count..count + width]);
            count += is_near.to_bitmask().count_ones() as usize;
        }
        let count = count.min(MOST_NEIGHBOURS);
        copy_padded(simd, &self.hits, count, list);
        count
    }
}

/// Fills `list` with the first `count` of the `hits`, and then with `NOBODY`.
#[inline(always)]
fn copy_padded<S: Simd>(simd: S, hits: &[u32; ROOM], count: usize, list: &mut List) {
    let (lanes, nobody) = (u16x32::from_fn(simd, |lane| lane as u16), u16x32::splat(simd, NOBODY));
    for first in (0..MOST_NEIGHBOURS).step_by(2 * LANES) {
        let low = u32x16::from_slice(simd, &hits[first..][..LANES]);
        let high = u32x16::from_slice(simd, &hits[first + LANES..][..LANES]);
        let is_hit = (lanes + first as u16).simd_lt(count as u16);
        is_hit.select(low.relaxed_narrow(high), nobody).store_slice(&mut list[first..][..2 * LANES]);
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
