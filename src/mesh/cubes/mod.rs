//! Marching cubes (Lorensen and Cline, 1987), with the counted passes of Flying Edges (Schroeder and others, 2015).
//!
//! 1. `scan` lists the cubes that the surface passes through, from the inside bits, and counts what each layer makes.
//! 2. The counts give every layer its own stretch of the output, so threads write in place and in a fixed order.
//! 3. `vertices` puts one vertex on each crossed edge, and `stitch` writes the indices.
//!
//! The mesh is closed, manifold and wound outward on any field. Beyond the grid everything is outside, and the
//! surface is capped half a cell past the last sample, with a bevel where two caps meet. An ambiguous face always
//! separates its inside corners, so a neck thinner than a cell may break.
//!
//! The cube with index `c` has the samples `c - 1` and `c` for corners. A brick owns the cubes with its cells'
//! indices, and those past the last sample if it ends there. Bricks that touch repeat the vertices between them,
//! bit for bit.

mod scan;
mod stitch;
pub(crate) mod table;
mod vertices;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::scratch::at_least;
use super::{Mesh, SurfaceVertex};
use crate::field::{BitGrid, Brick, Field};
use crate::physics::simd;
use scan::{Lattice, Layer, Scanner};

/// Fewer cubes than this, crossed or not, are not worth handing to another thread.
const CUBES_PER_TASK: usize = 1 << 16;

/// The fewest layers in a task. Each task reads one layer of bits that its neighbour reads too.
const LEAST_LAYERS_PER_TASK: usize = 8;

/// Working memory that is kept between meshes.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    layers: Vec<Layer>,
    scanners: Vec<Scanner>,
}

pub(super) fn mesh(
    field: &impl Field,
    inside: &BitGrid,
    brick: Brick,
    scratch: &mut Scratch,
    mesh: &mut Mesh<SurfaceVertex>,
) {
    let lattice = Lattice::new(inside, brick);
    let per_task = CUBES_PER_TASK.div_ceil((lattice.size.x * lattice.size.y) as usize).max(LEAST_LAYERS_PER_TASK);
    let layers = at_least(&mut scratch.layers, lattice.size.z as usize);
    let scanners = at_least(&mut scratch.scanners, layers.len().div_ceil(per_task));
    layers.par_chunks_mut(per_task).zip(scanners).with_max_len(1).enumerate().for_each(|(task, (layers, scanner))| {
        for (z, layer) in (task * per_task..).zip(layers) {
            scanner.scan(&lattice, z as u32, z > task * per_task, layer);
        }
    });

    let (mut vertex_count, mut index_count) = (0, 0);
    for layer in layers.iter_mut() {
        layer.first_vertex = vertex_count as u32;
        vertex_count += layer.vertex_count();
        index_count += layer.index_count();
    }
    // Not cleared first: everything is overwritten, and only growth needs filling.
    mesh.vertices.resize(vertex_count, SurfaceVertex::default());
    mesh.indices.resize(index_count, 0);

    let write = |z: usize, vertices: &mut [SurfaceVertex], indices: &mut [u32]| {
        let origin = lattice.origin.with_z(lattice.origin.z + z as i32);
        dispatch!(simd::level(), simd => vertices::place(simd, field, origin, &layers[z], vertices));
        if let Some(above) = layers.get(z + 1) {
            dispatch!(simd::level(), simd => stitch::write_indices(simd, &layers[z], above, indices));
        }
    };
    Stretch { first: 0, layers, vertices: &mut mesh.vertices, indices: &mut mesh.indices }.fill(per_task, &write);
}

/// Some consecutive layers, and their part of the output.
struct Stretch<'a> {
    first: usize,
    layers: &'a [Layer],
    vertices: &'a mut [SurfaceVertex],
    indices: &'a mut [u32],
}

impl Stretch<'_> {
    fn split(self, count: usize) -> (Self, Self) {
        let (lower, upper) = self.layers.split_at(count);
        let vertices = self.vertices.split_at_mut(lower.iter().map(Layer::vertex_count).sum());
        let indices = self.indices.split_at_mut(lower.iter().map(Layer::index_count).sum());
        (
            Self { first: self.first, layers: lower, vertices: vertices.0, indices: indices.0 },
            Self { first: self.first + count, layers: upper, vertices: vertices.1, indices: indices.1 },
        )
    }

    /// Calls `write` with each layer's number and output. A thread takes no fewer than `per_task` layers.
    fn fill(mut self, per_task: usize, write: &(impl Fn(usize, &mut [SurfaceVertex], &mut [u32]) + Sync)) {
        let half = self.layers.len() / 2;
        if half >= per_task {
            let (lower, upper) = self.split(half);
            rayon::join(|| lower.fill(per_task, write), || upper.fill(per_task, write));
            return;
        }
        while !self.layers.is_empty() {
            let (layer, rest) = self.split(1);
            write(layer.first, layer.vertices, layer.indices);
            self = rest;
        }
    }
}

/// How many triangles [`mesh`] would make. It holds one layer at a time.
pub(super) fn count_triangles(inside: &BitGrid, brick: Brick) -> usize {
    let (lattice, mut scanner, mut layer) = (Lattice::new(inside, brick), Scanner::default(), Layer::default());
    let count_layer = |z| {
        scanner.scan(&lattice, z, z > 0, &mut layer);
        layer.index_count() / 3
    };
    (0..lattice.size.z).map(count_layer).sum()
}
