//! Lists the crossed edges of a slab in bins, each of parallel edges that one probe of the field can serve.

use std::ops::Range;

use fearless_simd::{i32x16, mask32x16, prelude::*};
use glam::{IVec3, UVec3};

use super::scan::{Cube, Lattice, Layer};
use crate::field::{LANES, PROBE_SIDE};
use crate::mesh::scratch::at_least;

/// An edge is packed as its cube is. The lowest bit of the case, which says whether the edge starts inside, is kept,
/// and the rest gives way to the layer within the slab.
const LAYER_SHIFT: u32 = 1;
const LAYER_BITS: i32 = (1 << Cube::X_SHIFT) - (1 << LAYER_SHIFT);

/// The block that a sample is in, along one axis. The first also holds the samples at -1.
#[inline(always)]
pub(super) fn block_of(sample: i32) -> u32 {
    sample.max(0) as u32 / PROBE_SIDE
}

/// Some parallel edges. Until the list is sorted, they are all put down to block zero.
#[derive(Debug)]
pub(super) struct Bin {
    pub(super) block: UVec3,
    pub(super) axis: usize,
    /// Where its edges are in the list.
    pub(super) places: Range<usize>,
}

/// The crossed edges of the layers in one slab of blocks.
#[derive(Debug, Default)]
pub(super) struct EdgeList {
    /// The lowest sample of the first layer.
    origin: IVec3,
    /// A vector's worth of anything follows the last.
    edges: Vec<i32>,
    /// The number of each edge's vertex within the slab.
    pub(super) vertices: Vec<u32>,
    pub(super) bins: Vec<Bin>,
    sorter: Sorter,
}

/// Working memory for [`EdgeList::sort_by_block`].
#[derive(Debug, Default)]
struct Sorter {
    edges: Vec<i32>,
    keys: Vec<u16>,
    cursors: Vec<u32>,
}

impl EdgeList {
    /// Takes the edges in the order of their vertices, with a bin for each layer and axis.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, origin: IVec3, layers: &[Layer]) {
        let count: usize = layers.iter().map(Layer::vertex_count).sum();
        at_least(&mut self.edges, count + LANES);
        self.origin = origin;
        self.vertices.clear();
        self.vertices.extend(0..count as u32);
        self.bins.clear();
        let mut end = 0;
        for (z, layer) in (0..).zip(layers) {
            let (vectors, rest) = bytemuck::cast_slice::<Cube, i32>(&layer.cubes).as_chunks::<LANES>();
            let mut last = [0; LANES];
            last[..rest.len()].copy_from_slice(rest);
            for axis in 0..3 {
                let start = end;
                for vector in vectors.iter().chain([&last]) {
                    let cubes = i32x16::load_array_ref(simd, vector);
                    let (edges, kept) = (cubes & !LAYER_BITS | z << LAYER_SHIFT, Cube::have_vertices(cubes, axis));
                    edges.compress(kept).store_slice(&mut self.edges[end..end + LANES]);
                    end += kept.to_bitmask().count_ones() as usize;
                }
                self.bins.push(Bin { block: UVec3::ZERO, axis, places: start..end });
            }
        }
    }

    /// Rearranges a list that has just been filled, with a bin for each block and axis. This is a counting sort.
    #[inline(always)]
    pub(super) fn sort_by_block(&mut self, lattice: &Lattice) {
        let (origin, count, Sorter { edges, keys, cursors }) = (self.origin, self.vertices.len(), &mut self.sorter);
        let first = UVec3::from_array(origin.to_array().map(block_of));
        let [columns, rows] = [0, 1].map(|axis| block_of(origin[axis] + lattice.size[axis] as i32) - first[axis] + 1);
        let (keys, cursors) = (at_least(keys, count), at_least(cursors, (3 * columns * rows) as usize));
        for bin in &self.bins {
            for (key, &edge) in keys[bin.places.clone()].iter_mut().zip(&self.edges[bin.places.clone()]) {
                let column = block_of(((edge & Cube::X_BITS) >> Cube::X_SHIFT) + origin.x) - first.x;
                let row = block_of((edge >> Cube::Y_SHIFT) + origin.y) - first.y;
                *key = (3 * (row * columns + column) + bin.axis as u32) as u16;
            }
        }
        cursors.fill(0);
        keys.iter().for_each(|&key| cursors[usize::from(key)] += 1);

        self.bins.clear();
        let mut end = 0;
        for (key, cursor) in (0..).zip(cursors.iter_mut()).filter(|(_, cursor)| **cursor > 0) {
            let start = end;
            end += std::mem::replace(cursor, start as u32) as usize;
            let block = first + UVec3::new(key / 3 % columns, key / 3 / columns, 0);
            self.bins.push(Bin { block, axis: key as usize % 3, places: start..end });
        }

        let (sorted, vertices) = (at_least(edges, count + LANES), self.vertices.as_mut_slice());
        for (vertex, (&key, &edge)) in (0..).zip(keys.iter().zip(&self.edges)) {
            let place = cursors[usize::from(key)];
            cursors[usize::from(key)] = place + 1;
            (sorted[place as usize], vertices[place as usize]) = (edge, vertex);
        }
        self.edges[..count].copy_from_slice(&sorted[..count]);
    }

    /// The samples at which the edges from `place` on start, and which of those are inside.
    #[inline(always)]
    pub(super) fn starts<S: Simd>(&self, simd: S, place: usize) -> ([i32x16<S>; 3], mask32x16<S>) {
        let edges = i32x16::from_slice(simd, &self.edges[place..place + LANES]);
        let (x, y) = ((edges & Cube::X_BITS) >> Cube::X_SHIFT, edges >> Cube::Y_SHIFT);
        let z = (edges & LAYER_BITS) >> LAYER_SHIFT;
        ([x + self.origin.x, y + self.origin.y, z + self.origin.z], (edges & 1).simd_eq(1))
    }
}
