//! The voxel surface in merged quads: Lysenko's greedy meshing, done on rows of bits.
//!
//! The first face that is left grows as far as it can one way, then the other way, and is struck out. The quads
//! cover exactly the voxel mesher's faces, once each, and merge across the whole brick. They are few, but not the
//! fewest possible, and they meet in T-junctions.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::UVec3;

use super::quad::{FACE_COUNT, MASK_LANES, Part, Quad, collect, find_exposed, occupied};
use crate::field::{BitGrid, Brick, SetBits, low_bits};

/// A brick of up to this many cells is one task.
const CELLS_PER_TASK: usize = 1 << 18;

/// How thick a task is across each axis. Faces merge only within their plane, so the cuts change no quad.
const THICKNESS: [u32; 3] = [64, 64, 16];

pub(super) fn mesh(inside: &BitGrid, brick: Brick, parts: &mut Vec<Part>, quads: &mut Vec<Quad>) {
    let tasks: Vec<(Range<usize>, Brick)> = if brick.cell_count() <= CELLS_PER_TASK {
        vec![(0..FACE_COUNT, brick)]
    } else {
        let slabs = |face: usize| brick.slabs(face / 2, THICKNESS[face / 2]).map(move |slab| (face..face + 1, slab));
        (0..FACE_COUNT).flat_map(slabs).collect()
    };
    collect(&tasks, parts, quads, |(faces, slab), part| {
        for face in faces.clone() {
            dispatch!(Level::new(), simd => merge_faces(simd, inside, *slab, face, part));
        }
    });
}

#[inline(always)]
fn merge_faces<S: Simd>(simd: S, inside: &BitGrid, slab: Brick, face: usize, Part { quads, masks }: &mut Part) {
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
                        quads.push(Quad::new(UVec3::new(64 * word as u32 + x, y, z), size, face));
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
