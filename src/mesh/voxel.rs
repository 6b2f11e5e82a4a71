//! One quad for each face between a cell that is inside and one that is outside or beyond the grid.
//!
//! The exposed faces of 64 cells are `row & !neighbour`, so the cost follows the surface more than the volume. A
//! brick owns the faces of its own inside cells.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::UVec3;

use super::quad::{FACE_COUNT, MASK_LANES, Part, Quad, collect, find_exposed, occupied};
use crate::field::{BitGrid, Brick, SetBits};

/// Fewer cells than this are not worth handing to another thread.
const CELLS_PER_TASK: u32 = 1 << 19;

/// Quads written at a time, needed or not: cheaper than a mispredicted loop over the few that a row usually has.
const BURST: usize = 4;

pub(super) fn mesh(inside: &BitGrid, brick: Brick, parts: &mut Vec<Part>, quads: &mut Vec<Quad>) {
    let slabs: Vec<_> = brick.slabs(2, CELLS_PER_TASK.div_ceil(brick.size().x * brick.size().y)).collect();
    collect(&slabs, parts, quads, |&slab, part| dispatch!(Level::new(), simd => mesh_slab(simd, inside, slab, part)));
}

/// How many quads [`mesh`] would make.
pub(super) fn count_faces(inside: &BitGrid, brick: Brick) -> usize {
    let (mut masks, mut count) = (vec![0; brick.size().y as usize], 0);
    for z in brick.min.z..brick.max.z {
        for word in brick.word_range() {
            for face in 0..FACE_COUNT {
                find_exposed(inside, brick, face, word, z, &mut masks);
                count += masks.iter().map(|mask| mask.count_ones() as usize).sum::<usize>();
            }
        }
    }
    count
}

#[inline(always)]
fn mesh_slab<S: Simd>(simd: S, inside: &BitGrid, slab: Brick, Part { quads, masks }: &mut Part) {
    masks.clear();
    masks.resize((slab.size().y as usize).next_multiple_of(MASK_LANES), 0);
    for z in slab.min.z..slab.max.z {
        for word in slab.word_range() {
            for face in 0..FACE_COUNT {
                find_exposed(inside, slab, face, word, z, masks);
                for (bottom, masks) in (slab.min.y..).step_by(64).zip(masks.chunks(64)) {
                    for row in SetBits(occupied(simd, masks)) {
                        let start = UVec3::new(64 * word as u32, bottom + row as u32, z);
                        push_faces(Quad::new(start, UVec3::ONE, face), masks[row], quads);
                    }
                }
            }
        }
    }
}

/// Appends a copy of `first` moved along X to each set bit of `mask`.
#[inline(always)]
fn push_faces(Quad([cell, shape]): Quad, mut mask: u64, quads: &mut Vec<Quad>) {
    let end = quads.len() + mask.count_ones() as usize;
    while mask != 0 {
        let mut burst = [Quad::default(); BURST];
        for quad in &mut burst {
            *quad = Quad([cell + mask.trailing_zeros(), shape]);
            mask &= mask.wrapping_sub(1);
        }
        quads.extend_from_slice(&burst);
    }
    quads.truncate(end);
}
