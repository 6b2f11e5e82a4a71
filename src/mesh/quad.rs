//! Faces of boxes of cells, packed for a vertex shader to expand, and what the two blocky meshers share.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::greedy;
use super::scratch::at_least;
use crate::field::Brick;

/// Faces are numbered -X, +X, -Y, +Y, -Z, +Z.
pub(crate) const FACE_COUNT: usize = 6;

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

    /// Both words as one number, the first lowest, so that adding to it moves the cell.
    #[inline(always)]
    pub(super) fn to_bits(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }

    #[inline(always)]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self([bits as u32, (bits >> 32) as u32])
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
        Self::normal_of(self.face())
    }

    pub(crate) fn normal_of(face: usize) -> Vec3 {
        let mut normal = Vec3::ZERO;
        normal[face / 2] = if face % 2 == 1 { 1.0 } else { -1.0 };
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

/// A list of quads that is written over whatever the last mesh left, which saves clearing it.
#[derive(Debug, Default)]
pub(super) struct QuadList {
    buffer: Vec<Quad>,
    len: usize,
}

impl QuadList {
    /// Lengthens the list by `count`, and returns the place for them with room for `N` in all.
    #[inline(always)]
    pub(super) fn grow<const N: usize>(&mut self, count: usize) -> &mut [Quad] {
        /// Filling is done in steps of this many, so that it is seldom called for.
        const STEP: usize = 256;
        let start = self.len;
        if self.buffer.len() < start + N {
            self.buffer.resize(start + N + STEP, Quad::default());
        }
        self.len += count;
        &mut self.buffer[start..start + N]
    }
}

/// One task of a blocky mesher, with its working memory.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) axes: Range<usize>,
    pub(super) slab: Brick,
    pub(super) quads: QuadList,
    pub(super) masks: Vec<u64>,
    pub(super) greedy: Option<Box<greedy::Scratch>>,
}

/// Runs the tasks in parallel. Each is a slab's faces along some axes. Their results replace `quads`, in order.
pub(super) fn collect(
    tasks: impl Iterator<Item = (Range<usize>, Brick)> + Clone,
    parts: &mut Vec<Part>,
    quads: &mut Vec<Quad>,
    run: impl Fn(&mut Part) + Sync,
) {
    let parts = at_least(parts, tasks.clone().count());
    parts.iter_mut().for_each(|part| part.quads.len = 0);
    if parts.len() == 1 || rayon::current_num_threads() == 1 {
        // With nothing to share out, the quads can go straight to where they belong.
        let part = &mut parts[0];
        std::mem::swap(&mut part.quads.buffer, quads);
        for task in tasks {
            (part.axes, part.slab) = task;
            run(part);
        }
        std::mem::swap(&mut part.quads.buffer, quads);
        quads.truncate(part.quads.len);
        return;
    }
    parts.iter_mut().zip(tasks).for_each(|(part, task)| (part.axes, part.slab) = task);
    parts.par_iter_mut().with_max_len(1).for_each(|part| {
        // Neighbouring parts share a cache line, which threads would fight over at every quad.
        let mut own = std::mem::take(part);
        run(&mut own);
        *part = own;
    });
    quads.resize(quad_count(parts), Quad::default());
    concatenate(parts, quads);
}

fn quad_count(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.quads.len).sum()
}

/// Copies the parts' quads into place, in parallel.
fn concatenate(parts: &[Part], quads: &mut [Quad]) {
    if let [part] = parts {
        return quads.copy_from_slice(&part.quads.buffer[..quads.len()]);
    }
    let (first, second) = parts.split_at(parts.len() / 2);
    let (head, tail) = quads.split_at_mut(quad_count(first));
    rayon::join(|| concatenate(first, head), || concatenate(second, tail));
}
