//! Faces of boxes of cells, packed for a vertex shader to expand, and what the two blocky meshers share.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u64x8};
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::field::{BitGrid, Brick};

/// Faces are numbered -X, +X, -Y, +Y, -Z, +Z.
pub(super) const FACE_COUNT: usize = 6;

/// One face of a box of cells, in cell units.
///
/// The first word is the lowest cell, `x | y << 10 | z << 20`. The second is the box's size less one and the face,
/// `x | y << 9 | z << 18 | face << 27`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub(crate) struct Quad(pub(crate) [u32; 2]);

impl Quad {
    #[inline(always)]
    pub(crate) fn new(cell: UVec3, size: UVec3, face: usize) -> Self {
        let extent = (size.x - 1) | (size.y - 1) << 9 | (size.z - 1) << 18;
        Self([cell.x | cell.y << 10 | cell.z << 20, extent | (face as u32) << 27])
    }

    /// The box's lowest cell.
    pub(crate) fn cell(self) -> UVec3 {
        UVec3::new(self.0[0], self.0[0] >> 10, self.0[0] >> 20) & 0x3ff
    }

    /// The box's size in cells.
    pub(crate) fn size(self) -> UVec3 {
        (UVec3::new(self.0[1], self.0[1] >> 9, self.0[1] >> 18) & 0x1ff) + 1
    }

    pub(crate) fn face(self) -> usize {
        (self.0[1] >> 27) as usize
    }

    /// Points out of the box.
    pub(crate) fn normal(self) -> Vec3 {
        let mut normal = Vec3::ZERO;
        normal[self.face() / 2] = if self.face() % 2 == 1 { 1.0 } else { -1.0 };
        normal
    }

    /// Counter-clockwise when seen from outside.
    pub(crate) fn corners(self) -> [Vec3; 4] {
        let (axis, size) = (self.face() / 2, self.size().as_vec3());
        let [across, first, second] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * size);
        let low = self.cell().as_vec3();
        let (start, u, v) = if self.face() % 2 == 1 { (low + across, first, second) } else { (low, second, first) };
        [start, start + u, start + u + v, start + v]
    }
}

/// Working memory for one task of a blocky mesher.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) quads: Vec<Quad>,
    pub(super) masks: Vec<u64>,
}

/// Runs the tasks in parallel, and replaces `quads` with their results in order.
pub(super) fn collect<T: Sync>(
    tasks: &[T],
    parts: &mut Vec<Part>,
    quads: &mut Vec<Quad>,
    run: impl Fn(&T, &mut Part) + Sync,
) {
    if parts.len() < tasks.len().max(1) {
        parts.resize_with(tasks.len().max(1), Part::default);
    }
    if tasks.len() == 1 || rayon::current_num_threads() == 1 {
        // With nothing to share out, the quads can go straight to where they belong.
        let part = &mut parts[0];
        std::mem::swap(&mut part.quads, quads);
        part.quads.clear();
        tasks.iter().for_each(|task| run(task, part));
        std::mem::swap(&mut part.quads, quads);
        return;
    }
    let parts = &mut parts[..tasks.len()];
    parts.par_iter_mut().zip(tasks).with_max_len(1).for_each(|(part, task)| {
        // Neighbouring parts share a cache line, which threads would fight over at every push.
        let mut own = std::mem::take(part);
        own.quads.clear();
        run(task, &mut own);
        *part = own;
    });
    quads.resize(parts.iter().map(|part| part.quads.len()).sum(), Quad::default());
    let mut rest = quads.as_mut_slice();
    let copies: Vec<_> =
        parts.iter().filter_map(|part| Some((rest.split_off_mut(..part.quads.len())?, part))).collect();
    copies.into_par_iter().for_each(|(target, part)| target.copy_from_slice(&part.quads));
}

/// For each of the brick's rows at `z`, finds the cells of one word that are inside and bare on `face`.
#[inline(always)]
pub(super) fn find_exposed(inside: &BitGrid, brick: Brick, face: usize, word: usize, z: u32, masks: &mut [u64]) {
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

/// Masks that are tested at once. A line of masks is padded to a multiple of this.
pub(super) const MASK_LANES: usize = 8;

/// A bit for each of the first 64 masks that is not zero. Most are, and a branch for each would be mispredicted.
#[inline(always)]
pub(super) fn occupied<S: Simd>(simd: S, masks: &[u64]) -> u64 {
    let mut bits = 0;
    for (index, vector) in masks[..masks.len().min(64)].as_chunks::<MASK_LANES>().0.iter().enumerate() {
        bits |= u64x8::from_slice(simd, vector).simd_ne(0).to_bitmask() << (index * MASK_LANES);
    }
    bits
}
