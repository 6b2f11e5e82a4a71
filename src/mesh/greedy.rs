//! The voxel surface in merged quads: Lysenko's greedy meshing, done on rows of bits.
//!
//! The first face that is left grows as far as it can one way, then the other way, and is struck out. The quads
//! cover exactly the voxel mesher's faces, once each, and merge across the whole brick. They are few, but not the
//! fewest possible, and they meet in T-junctions.

use fearless_simd::{dispatch, prelude::*, u64x8};
use glam::UVec3;

use super::masks::MASK_LANES;
use super::quad::{FACE_COUNT, Part, Quad, collect};
use crate::field::{BitGrid, Brick, low_bits};
use crate::physics::simd::{self, SetBits};

/// A brick of up to this many cells is one task.
const CELLS_PER_TASK: usize = 1 << 18;

/// How thick a task is across each axis. Faces merge only within their plane, so the cuts change no quad.
const THICKNESS: [u32; 3] = [64, 64, 16];

pub(super) fn mesh(inside: &BitGrid, brick: Brick, parts: &mut Vec<Part>, quads: &mut Vec<Quad>) {
    let merge = |part: &mut Part| {
        for face in part.faces.clone() {
            dispatch!(simd::level(), simd => merge_faces(simd, inside, face, part));
        }
    };
    if brick.cell_count() <= CELLS_PER_TASK {
        collect(std::iter::once((0..FACE_COUNT, brick)), parts, quads, merge);
    } else {
        let slabs = |face: usize| brick.slabs(face / 2, THICKNESS[face / 2]).map(move |slab| (face..face + 1, slab));
        collect((0..FACE_COUNT).flat_map(slabs), parts, quads, merge);
    }
}

#[inline(always)]
fn merge_faces<S: Simd>(simd: S, inside: &BitGrid, face: usize, part: &mut Part) {
    let (slab, Part { quads, masks, .. }) = (part.slab, part);
    let mut faces = Faces::find(inside, slab, face, masks);
    for (column, word) in slab.word_range().enumerate() {
        for (layer, z) in (slab.min.z..slab.max.z).enumerate() {
            let line = column * faces.word_step + layer * faces.z_step;
            for bottom in (0..slab.size().y as usize).step_by(64) {
                for row in SetBits(occupied(simd, &faces.masks[line + bottom..line + faces.z_step])) {
                    let (at, y) = (line + bottom + row, slab.min.y + (bottom + row) as u32);
                    let mut left = faces.masks[at];
                    while left != 0 {
                        let x = left.trailing_zeros();
                        let size = faces.take_rectangle(face / 2, at, &mut left);
                        quads.grow::<1>(1)[0] = Quad::new(UVec3::new(64 * word as u32 + x, y, z), size, face);
                    }
                }
            }
        }
    }
}

/// The faces of one direction that no quad covers yet. Y runs fastest, then Z, then the word along X.
///
/// A zero follows the last row and the last layer, so growing stops there with no test of its own.
struct Faces<'a> {
    masks: &'a mut [u64],
    z_step: usize,
    word_step: usize,
}

impl<'a> Faces<'a> {
    #[inline(always)]
    fn find(inside: &BitGrid, slab: Brick, face: usize, masks: &'a mut Vec<u64>) -> Self {
        let height = slab.size().y as usize;
        let z_step = (height + 1).next_multiple_of(MASK_LANES);
        let word_step = z_step * (slab.size().z as usize + 1);
        masks.clear();
        masks.resize(word_step * slab.word_range().len(), 0);
        for (layer, z) in (slab.min.z..slab.max.z).enumerate() {
            for (column, word) in slab.word_range().enumerate() {
                find_exposed(inside, slab, face, word, z, &mut masks[column * word_step + layer * z_step..]);
            }
        }
        Self { masks, z_step, word_step }
    }

    /// Grows a quad across `axis` from the lowest bit of `left`, the faces that remain at `at`. Returns its size.
    #[inline(always)]
    fn take_rectangle(&mut self, axis: usize, at: usize, left: &mut u64) -> UVec3 {
        let lowest = *left & left.wrapping_neg();
        if axis == 0 {
            *left ^= lowest;
            let height = self.take_rows(at, 1, lowest);
            return UVec3::new(1, height as u32, self.take_columns(at, height, lowest));
        }
        // The carry ripples through the lowest run of ones, and clears it.
        let run = *left & !left.wrapping_add(lowest);
        *left ^= run;
        let step = if axis == 1 { self.z_step } else { 1 };
        let length = self.take_rows(at, step, run);
        let width = run.count_ones() + if run >> 63 == 1 { self.take_next_words(at, step, length) } else { 0 };
        if axis == 1 { UVec3::new(width, 1, length as u32) } else { UVec3::new(width, length as u32, 1) }
    }

    /// Strikes `run` from each following row that has all of it. Returns how many rows the quad then spans.
    #[inline(always)]
    fn take_rows(&mut self, at: usize, step: usize, run: u64) -> usize {
        let mut length = 1;
        while self.masks[at + length * step] & run == run {
            self.masks[at + length * step] ^= run;
            length += 1;
        }
        length
    }

    /// Strikes `bit` from `height` rows of each following layer that has it in all. Returns the quad's depth.
    #[inline(always)]
    fn take_columns(&mut self, at: usize, height: usize, bit: u64) -> u32 {
        let mut depth = 1;
        loop {
            let column = &mut self.masks[at + depth * self.z_step..][..height];
            if column.iter().any(|mask| mask & bit == 0) {
                return depth as u32;
            }
            column.iter_mut().for_each(|mask| *mask ^= bit);
            depth += 1;
        }
    }

    /// Widens a quad that has reached the end of its word. Returns the cells gained.
    fn take_next_words(&mut self, at: usize, step: usize, length: usize) -> u32 {
        let mut gained = 0;
        for start in (at + self.word_step..self.masks.len()).step_by(self.word_step) {
            let rows = (0..length).map(|row| start + row * step);
            let width = rows.clone().fold(u64::MAX, |common, row| common & self.masks[row]).trailing_ones();
            rows.for_each(|row| self.masks[row] ^= low_bits(width));
            gained += width;
            if width < 64 {
                break;
            }
        }
        gained
    }
}

/// For each of the brick's rows at `z`, finds the cells of one word that are inside and bare on `face`.
#[inline(always)]
fn find_exposed(inside: &BitGrid, brick: Brick, face: usize, word: usize, z: u32, masks: &mut [u64]) {
    let (stride, own) = (inside.words_per_row(), brick.word_mask(word));
    let (first, end) = (brick.min.y as usize * stride, brick.max.y as usize * stride);
    let layer = inside.layer(z);
    let neighbours: &[u64] = match face {
        0 if word > 0 => &layer[first + word - 1..],
        1 if word + 1 < stride => &layer[first + word + 1..],
        2 => &layer[first.saturating_sub(stride) + word..],
        3 => layer.get(first + stride + word..).unwrap_or_default(),
        4 if z > 0 => &inside.layer(z - 1)[first + word..],
        5 if z + 1 < inside.size().z => &inside.layer(z + 1)[first + word..],
        _ => &[],
    };
    let (mut cells, mut masks) = (&layer[first + word..end], &mut masks[..brick.size().y as usize]);
    if face == 2 && first == 0 {
        masks[0] = cells[0] & own;
        (cells, masks) = (cells.get(stride..).unwrap_or_default(), &mut masks[1..]);
    }
    match face {
        0 => combine(cells, neighbours, stride, masks, |cell, before| cell & own & !(cell << 1 | before >> 63)),
        1 => combine(cells, neighbours, stride, masks, |cell, after| cell & own & !(cell >> 1 | after << 63)),
        _ => combine(cells, neighbours, stride, masks, |cell, cover| cell & own & !cover),
    }
}

/// Applies `rule` to every `stride`-th cell word and its neighbour, which is zero once `neighbours` runs out.
#[inline(always)]
fn combine(cells: &[u64], neighbours: &[u64], stride: usize, masks: &mut [u64], rule: impl Fn(u64, u64) -> u64) {
    if stride == 1 {
        // Contiguous words vectorise.
        let (paired, alone) = masks.split_at_mut(neighbours.len().min(masks.len()));
        for ((mask, &cell), &neighbour) in paired.iter_mut().zip(cells).zip(neighbours) {
            *mask = rule(cell, neighbour);
        }
        for (mask, &cell) in alone.iter_mut().zip(&cells[paired.len()..]) {
            *mask = rule(cell, 0);
        }
    } else {
        for (row, mask) in masks.iter_mut().enumerate() {
            *mask = rule(cells[row * stride], neighbours.get(row * stride).copied().unwrap_or(0));
        }
    }
}

/// A bit for each of the first 64 masks that is not zero. Most are, and a branch for each would be mispredicted.
#[inline(always)]
fn occupied<S: Simd>(simd: S, masks: &[u64]) -> u64 {
    let mut bits = 0;
    for (index, vector) in masks[..masks.len().min(64)].as_chunks::<MASK_LANES>().0.iter().enumerate() {
        bits |= u64x8::from_slice(simd, vector).simd_ne(0).to_bitmask() << (index * MASK_LANES);
    }
    bits
}
