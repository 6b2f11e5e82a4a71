//! The voxel surface in merged quads: Lysenko's greedy meshing, done on rows of bits.
//!
//! The first face that is left grows as far as it can along its row, then over the following rows, and is struck out.
//! The quads cover exactly the voxel mesher's faces, once each, and merge across the whole brick. They are few, but
//! not the fewest possible, and they meet in T-junctions.
//!
//! `faces` lays out a slab of parallel planes as rows of bits, and `merge` turns those into quads.

mod faces;
mod merge;
mod transpose;

use fearless_simd::dispatch;

use super::quad::{Part, Quad, QuadList, collect};
use crate::field::{BitGrid, Brick};
use crate::physics::simd;
use faces::{Faces, Line, PLANES_PER_SLAB, Staging};
use merge::Taken;

/// A brick of up to this many cells is one task.
const CELLS_PER_TASK: usize = 1 << 18;

/// One task's working memory.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    lines: Vec<Line>,
    staging: Staging,
    taken: Taken,
}

pub(super) fn mesh(inside: &BitGrid, brick: Brick, parts: &mut Vec<Part>, quads: &mut Vec<Quad>) {
    let merge = |part: &mut Part| {
        // A panic drops the scratch, so that no faces are left in it for the next mesh.
        let mut scratch = part.greedy.take().unwrap_or_default();
        for axis in part.axes.clone() {
            let mesh_slab = [mesh_slab::<0>, mesh_slab::<1>, mesh_slab::<2>][axis];
            for slab in part.slab.slabs(axis, PLANES_PER_SLAB) {
                mesh_slab(inside, slab, &mut scratch, &mut part.quads);
            }
        }
        part.greedy = Some(scratch);
    };
    if brick.cell_count() <= CELLS_PER_TASK {
        collect(std::iter::once((0..3, brick)), parts, quads, merge);
    } else {
        let slabs = |axis: usize| brick.slabs(axis, PLANES_PER_SLAB).map(move |slab| (axis..axis + 1, slab));
        collect((0..3).flat_map(slabs), parts, quads, merge);
    }
}

/// Appends the quads that face either way along `AXIS`. Faces merge only within their plane, so slabs change no quad.
fn mesh_slab<const AXIS: usize>(inside: &BitGrid, slab: Brick, scratch: &mut Scratch, quads: &mut QuadList) {
    let mut faces = Faces::<AXIS>::new(slab, &mut scratch.lines);
    dispatch!(simd::level(), simd => faces.find(simd, inside, &mut scratch.staging));
    dispatch!(simd::level(), simd => merge::take_all(simd, faces, &mut scratch.taken, quads));
}
