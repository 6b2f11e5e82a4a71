//! One quad for each face between a cell that is inside and one that is outside or beyond the grid.
//!
//! The exposed faces of 64 cells are `row & !neighbour`, so the cost follows the surface more than the volume. A
//! brick owns the faces of its own inside cells.

use fearless_simd::{dispatch, prelude::*, u64x8};
use glam::UVec3;

use super::masks::{MASK_LANES, load};
use super::quad::{FACE_COUNT, Part, Quad, collect};
use super::scratch::at_least;
use crate::field::{BitGrid, Brick};
use crate::physics::simd;

/// Fewer cells than this are not worth handing to another thread.
const CELLS_PER_TASK: u32 = 1 << 19;

/// Quads written at a time, needed or not: cheaper than a mispredicted loop over the few that a row usually has.
const BURST: usize = 4;

pub(super) fn mesh(inside: &BitGrid, brick: Brick, parts: &mut Vec<Part>, quads: &mut Vec<Quad>) {
    let slabs = brick.slabs(2, CELLS_PER_TASK.div_ceil(brick.size().x * brick.size().y));
    let tasks = slabs.map(|slab| (0..3, slab));
    collect(tasks, parts, quads, |part| dispatch!(simd::level(), simd => mesh_slab(simd, inside, part.slab, part)));
}

/// How many quads [`mesh`] would make.
pub(super) fn count_faces(inside: &BitGrid, brick: Brick) -> usize {
    let mut memory = Vec::new();
    let mut sweep = Sweep::new(inside, brick, &mut memory);
    let count_layer = |z| {
        let (masks, _) = dispatch!(simd::level(), simd => sweep.find_exposed(simd, z));
        masks.iter().map(|mask| mask.count_ones() as usize).sum::<usize>()
    };
    (brick.min.z..brick.max.z).map(count_layer).sum()
}

#[inline(always)]
fn mesh_slab<S: Simd>(simd: S, inside: &BitGrid, slab: Brick, part: &mut Part) {
    let (mut sweep, mut quads) = (Sweep::new(inside, slab, &mut part.masks), std::mem::take(&mut part.quads));
    for z in slab.min.z..slab.max.z {
        let (masks, firsts) = sweep.find_exposed(simd, z);
        for (&mask, &first) in masks.iter().zip(firsts) {
            write_faces(mask, first, quads.grow::<64>(mask.count_ones() as usize));
        }
    }
    part.quads = quads;
}

/// Writes a copy of the quad `first` moved along X to each set bit of `mask`, and perhaps some rubbish after them.
#[inline(always)]
fn write_faces(mut mask: u64, first: u64, quads: &mut [Quad]) {
    for burst in quads.as_chunks_mut::<BURST>().0 {
        for quad in burst {
            *quad = Quad::from_bits(first + u64::from(mask.trailing_zeros()));
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            break;
        }
    }
}

/// Goes through a brick a layer at a time.
///
/// Layers are copied into lines. A line is one word of each row, with a row to spare at each end, and there is a
/// spare line at each side. So all six neighbours of eight words are one load each, even at the edge of the grid.
struct Sweep<'a> {
    inside: &'a BitGrid,
    brick: Brick,
    line_length: usize,
    /// The layers behind, at and ahead of the last z.
    layers: [&'a mut [u64]; 3],
    masks: &'a mut [u64],
    firsts: &'a mut [u64],
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    fn new(inside: &'a BitGrid, brick: Brick, memory: &'a mut Vec<u64>) -> Self {
        let (line_length, line_count) =
            ((brick.size().y as usize).next_multiple_of(MASK_LANES) + 2, brick.word_range().len());
        let (layer_size, list_size) = (line_length * (line_count + 2), FACE_COUNT * line_length * line_count);
        let (layers, lists) = at_least(memory, 3 * layer_size + 2 * list_size).split_at_mut(3 * layer_size);
        layers.fill(0);
        let (behind, rest) = layers.split_at_mut(layer_size);
        let ((layer, ahead), (masks, firsts)) = (rest.split_at_mut(layer_size), lists.split_at_mut(list_size));
        let mut sweep = Self { inside, brick, line_length, layers: [behind, layer, ahead], masks, firsts };
        sweep.advance(brick.min.z.wrapping_sub(1));
        sweep.advance(brick.min.z);
        sweep
    }

    /// Drops the layer behind, and reads the one at `z` as the layer ahead.
    #[inline(always)]
    fn advance(&mut self, z: u32) {
        self.layers.swap(0, 1);
        self.layers.swap(1, 2);
        let (inside, brick, lines) = (self.inside, self.brick, &mut *self.layers[2]);
        if z >= inside.size().z {
            return lines.fill(0);
        }
        let (stride, words) = (inside.words_per_row(), brick.word_range());
        let rows = brick.min.y.saturating_sub(1) as usize..inside.size().y.min(brick.max.y + 1) as usize;
        let source = &inside.layer(z)[rows.start * stride..rows.end * stride];
        for word in words.start.saturating_sub(1)..stride.min(words.end + 1) {
            let start = (word + 1 - words.start) * self.line_length + usize::from(brick.min.y == 0);
            let line = &mut lines[start..start + rows.len()];
            if stride == 1 {
                line.copy_from_slice(source);
            } else {
                line.iter_mut().zip(source.chunks_exact(stride)).for_each(|(target, row)| *target = row[word]);
            }
        }
    }

    /// For the next layer, which is at `z`: the masks of exposed faces that are not zero, and each one's quad at bit 0.
    #[inline(always)]
    fn find_exposed<S: Simd>(&mut self, simd: S, z: u32) -> (&[u64], &[u64]) {
        self.advance(z + 1);
        let ([behind, layer, ahead], brick, line) = (&self.layers, self.brick, self.line_length);
        let (height, mut count) = (brick.size().y as usize, 0);
        let lanes = u64x8::load_array(simd, std::array::from_fn(|lane| lane as u64));
        let row_steps = lanes * Quad::new(UVec3::Y, UVec3::ONE, 0).to_bits();
        for (column, word) in brick.word_range().enumerate() {
            let own = u64x8::splat(simd, brick.word_mask(word));
            for row in (0..height).step_by(MASK_LANES) {
                let at = (column + 1) * line + row + 1;
                let all = load(simd, layer, at);
                let cells = lanes.simd_lt((height - row) as u64).select(all & own, u64x8::splat(simd, 0));
                if !cells.simd_ne(0).any_true() {
                    continue;
                }
                let covers = [
                    all << 1 | load(simd, layer, at - line) >> 63,
                    all >> 1 | load(simd, layer, at + line) << 63,
                    load(simd, layer, at - 1),
                    load(simd, layer, at + 1),
                    load(simd, behind, at),
                    load(simd, ahead, at),
                ];
                let cell = UVec3::new(64 * word as u32, brick.min.y + row as u32, z);
                for (face, cover) in covers.into_iter().enumerate() {
                    let (exposed, first) = (cells & !cover, row_steps + Quad::new(cell, UVec3::ONE, face).to_bits());
                    let kept = exposed.simd_ne(0);
                    exposed.compress(kept).store_slice(&mut self.masks[count..count + MASK_LANES]);
                    first.compress(kept).store_slice(&mut self.firsts[count..count + MASK_LANES]);
                    count += kept.to_bitmask().count_ones() as usize;
                }
            }
        }
        (&self.masks[..count], &self.firsts[..count])
    }
}
