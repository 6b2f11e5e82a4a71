//! Marching cubes (Lorensen and Cline, 1987), with the counted passes of Flying Edges (Schroeder and others, 2015).
//!
//! 1. `scan` lists the cubes that the surface passes through, from the inside bits, and counts what each layer makes.
//! 2. The counts give every layer its own stretch of the output, so threads write in place and in a fixed order.
//! 3. `edges` lists the crossed edges, `vertices` puts one vertex on each, and `stitch` writes the indices.
//!
//! The mesh is closed, manifold and wound outward on any field. Beyond the grid everything is outside, and the
//! surface is capped half a cell past the last sample, with a bevel where two caps meet. An ambiguous face always
//! separates its inside corners, so a neck thinner than a cell may break.
//!
//! The cube with index `c` has the samples `c - 1` and `c` for corners. A brick owns the cubes with its cells'
//! indices, and those past the last sample if it ends there. Bricks that touch repeat the vertices between them,
//! bit for bit.

mod edges;
mod scan;
mod stitch;
pub(crate) mod table;
mod vertices;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::scratch::at_least;
use super::{Mesh, SurfaceVertex};
use crate::field::{BitGrid, Brick, Field, PROBE_SIDE};
use crate::physics::simd;
use edges::{EdgeList, block_of};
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
    edge_lists: Vec<EdgeList>,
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

    let slab_count = block_of(lattice.origin.z + lattice.size.z as i32 - 1) - block_of(lattice.origin.z) + 1;
    let edge_lists = at_least(&mut scratch.edge_lists, slab_count as usize);
    let whole = Stretch { first: 0, layers, edge_lists, vertices: &mut mesh.vertices, indices: &mut mesh.indices };
    whole.fill(&lattice, per_task, &|slab| write_slab(field, &lattice, layers, slab));
}

fn write_slab(field: &impl Field, lattice: &Lattice, all_layers: &[Layer], slab: Stretch) {
    let Stretch { first, layers, edge_lists, vertices, mut indices } = slab;
    if !vertices.is_empty() {
        let (list, origin) = (&mut edge_lists[0], lattice.origin.with_z(lattice.origin.z + first as i32));
        dispatch!(simd::level(), simd => list.fill(simd, origin, layers));
        if field.has_local_probes() {
            dispatch!(simd::level(), _ => list.sort_by_block(lattice));
        }
        dispatch!(simd::level(), simd => vertices::place(simd, field, list, vertices));
    }
    for (layer, above) in layers.iter().zip(&all_layers[first + 1..]) {
        let (own, rest) = indices.split_at_mut(layer.index_count());
        dispatch!(simd::level(), simd => stitch::write_indices(simd, layer, above, own));
        indices = rest;
    }
}

/// The layers in some consecutive slabs of blocks, with an edge list for each slab, and their part of the output.
struct Stretch<'a> {
    first: usize,
    layers: &'a [Layer],
    edge_lists: &'a mut [EdgeList],
    vertices: &'a mut [SurfaceVertex],
    indices: &'a mut [u32],
}

impl Stretch<'_> {
    fn split(self, lattice: &Lattice, slab_count: usize) -> (Self, Self) {
        let bottom = lattice.origin.z + self.first as i32;
        let count = (((block_of(bottom) + slab_count as u32) * PROBE_SIDE) as i32 - bottom) as usize;
        let (lower, upper) = self.layers.split_at(count);
        let lists = self.edge_lists.split_at_mut(slab_count);
        let vertices = self.vertices.split_at_mut(lower.iter().map(Layer::vertex_count).sum());
        let indices = self.indices.split_at_mut(lower.iter().map(Layer::index_count).sum());
        let (first, middle) = (self.first, self.first + count);
        (
            Self { first, layers: lower, edge_lists: lists.0, vertices: vertices.0, indices: indices.0 },
            Self { first: middle, layers: upper, edge_lists: lists.1, vertices: vertices.1, indices: indices.1 },
        )
    }

    /// Calls `write` with each slab. Fewer than `per_task` layers are not worth a thread.
    fn fill(self, lattice: &Lattice, per_task: usize, write: &(impl Fn(Stretch) + Sync)) {
        let half = self.edge_lists.len() / 2;
        if half == 0 {
            return write(self);
        }
        let (lower, upper) = self.split(lattice, half);
        if lower.layers.len().min(upper.layers.len()) >= per_task {
            rayon::join(|| lower.fill(lattice, per_task, write), || upper.fill(lattice, per_task, write));
        } else {
            lower.fill(lattice, per_task, write);
            upper.fill(lattice, per_task, write);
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
