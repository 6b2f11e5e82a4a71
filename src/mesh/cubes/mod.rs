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

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::scratch::at_least;
use super::{Mesh, SurfaceVertex};
use crate::field::{BitGrid, Brick, Field};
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

    let (mut vertices, mut indices) = (mesh.vertices.as_mut_slice(), mesh.indices.as_mut_slice());
    let outputs: Vec<_> = layers
        .iter()
        .filter_map(|layer| {
            vertices.split_off_mut(..layer.vertex_count()).zip(indices.split_off_mut(..layer.index_count()))
        })
        .collect();
    outputs.into_par_iter().with_min_len(per_task).with_max_len(1).enumerate().for_each(|(z, (vertices, indices))| {
        let origin = lattice.origin.with_z(lattice.origin.z + z as i32);
        dispatch!(Level::new(), simd => vertices::place(simd, field, origin, &layers[z], vertices));
        if let Some(above) = layers.get(z + 1) {
            dispatch!(Level::new(), simd => stitch::write_indices(simd, &layers[z], above, indices));
        }
    });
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
