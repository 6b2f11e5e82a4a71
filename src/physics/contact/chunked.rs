//! A fixed collider of very many boxes, kept in chunks, so that an edit or a search costs only what is near it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec3, UVec3, Vec3};

use super::{Aabb, BoundsTree};

const CHUNK_SIDE: f32 = 16.0;
/// A box's number has its place in its chunk in this many bits.
const PLACE_BITS: u32 = 16;
/// Above those it has this many bits of each of the chunk's coordinates. So it fits in 32 bits, and is shared only by
/// boxes that lie far apart.
const AXIS_BITS: u32 = 5;

#[derive(Debug)]
struct Chunk {
    boxes: Vec<Aabb>,
    tree: BoundsTree,
}

/// Clones share their chunks.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChunkedBoxes(Arc<BTreeMap<[i32; 3], Arc<Chunk>>>);

impl ChunkedBoxes {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives the chunk whose corner is 16 times `key` new boxes, which must lie within it.
    pub(crate) fn replace(&mut self, key: [i32; 3], boxes: Vec<Aabb>) {
        if self.0.get(&key).map_or(&[][..], |old| &old.boxes) == boxes {
            return;
        }
        let (chunks, tree) = (Arc::make_mut(&mut self.0), BoundsTree::new(boxes.iter().copied().enumerate()));
        match boxes.is_empty() {
            true => chunks.remove(&key),
            false => chunks.insert(key, Arc::new(Chunk { boxes, tree })),
        };
    }

    /// Whether any box comes within `reach` of a point along every axis.
    pub(crate) fn is_within(&self, reach: f32, point: Vec3) -> bool {
        let mut is_found = false;
        self.overlapping(&Aabb::about(point, Vec3::splat(reach)), |_, _| is_found = true);
        is_found
    }

    /// Calls `visit` with the number and the shape of each box that overlaps `region`.
    pub(crate) fn overlapping(&self, region: &Aabb, mut visit: impl FnMut(usize, Aabb)) {
        let [first, last] = [region.min, region.max].map(|corner| (corner / CHUNK_SIDE).floor().as_ivec3());
        if first.cmpgt(last).any() {
            return;
        }
        for (key, Chunk { boxes, tree }) in
            self.0.range(first.to_array()..=last.to_array()).map(|(key, own)| (key, &**own))
        {
            if IVec3::from(*key).clamp(first, last) == IVec3::from(*key) {
                let chunk =
                    key.iter().fold(0, |bits, &axis| bits << AXIS_BITS | axis.rem_euclid(1 << AXIS_BITS) as usize);
                tree.overlapping(region, &mut |place| visit(chunk << PLACE_BITS | place, boxes[place]));
            }
        }
    }
}

/// Covers the solid cells of a grid with as few boxes as a greedy search finds. X runs fastest, then Y, then Z.
pub(crate) fn merge_cells(mut is_solid: Vec<bool>, size: UVec3) -> Vec<Aabb> {
    let index = move |at: UVec3| (at.x + (at.y + at.z * size.y) * size.x) as usize;
    let mut boxes = Vec::new();
    for first in cells_between(UVec3::ZERO, size) {
        if !is_solid[index(first)] {
            continue;
        }
        let mut end = first + 1;
        for axis in 0..3 {
            let next_layer =
                |end: UVec3| cells_between(first + UVec3::AXES[axis] * (end - first), end + UVec3::AXES[axis]);
            while end[axis] < size[axis] && next_layer(end).all(|at| is_solid[index(at)]) {
                end[axis] += 1;
            }
        }
        cells_between(first, end).for_each(|at| is_solid[index(at)] = false);
        boxes.push(Aabb { min: first.as_vec3(), max: end.as_vec3() });
    }
    boxes
}

/// From `first` up to, and without, `end`.
fn cells_between(first: UVec3, end: UVec3) -> impl Iterator<Item = UVec3> {
    let rows = (first.z..end.z).flat_map(move |z| (first.y..end.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (first.x..end.x).map(move |x| UVec3::new(x, y, z)))
}
