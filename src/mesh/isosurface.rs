//! The three 3D meshers behind one switch. Their output is in cell units: cell i spans i to i + 1.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::quad::Quad;
use super::scratch::MeshScratch;
use super::{Flow, Mesh, SurfaceVertex, cubes, greedy, voxel};
use crate::field::{BitGrid, Brick, Field};

choices! {
    /// How a field becomes a surface.
    enum Mesher {
        /// A square for each exposed face of each cell.
        #[schemars(title = "blocks")]
        Voxel,
        /// The same blocks, with neighbouring faces merged into fewer, larger rectangles.
        #[schemars(title = "merged")]
        Greedy,
        /// Marching cubes: a smooth skin between the samples.
        Smooth,
    }
}

impl Mesher {
    /// Replaces `quads` and `triangles` with one brick's share of the surface, leaving the unused one empty.
    ///
    /// `inside` must be up to date with `field`. Bricks that tile the grid give the whole surface with no seams.
    pub(crate) fn mesh_brick(
        self,
        field: &impl Field,
        inside: &BitGrid,
        brick: Brick,
        scratch: &mut MeshScratch,
        quads: &mut Vec<Quad>,
        triangles: &mut Mesh<SurfaceVertex>,
    ) {
        assert!(inside.size() == field.size() && brick.max.cmple(inside.size()).all(), "{brick:?} is not in the grid");
        let is_empty = brick.cell_count() == 0;
        if is_empty || self == Self::Smooth {
            quads.clear();
        }
        if is_empty || self != Self::Smooth {
            triangles.clear();
        }
        match self {
            _ if is_empty => {}
            Self::Voxel => voxel::mesh(inside, brick, &mut scratch.parts, quads),
            Self::Greedy => greedy::mesh(inside, brick, &mut scratch.parts, quads),
            Self::Smooth => cubes::mesh(field, inside, brick, &mut scratch.cubes, triangles),
        }
    }

    /// How many triangles a brick would have, found without building them. For `Greedy` it is an upper bound.
    pub(crate) fn count_triangles(self, inside: &BitGrid, brick: Brick) -> usize {
        match self {
            _ if brick.cell_count() == 0 => 0,
            Self::Voxel | Self::Greedy => 2 * voxel::count_faces(inside, brick),
            Self::Smooth => cubes::count_triangles(inside, brick),
        }
    }
}

/// The surface of a whole grid. The blocky meshers fill `quads`, and the smooth one `triangles`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Isosurface {
    pub(crate) quads: Vec<Quad>,
    pub(crate) inside: BitGrid,
    pub(crate) triangles: Mesh<SurfaceVertex>,
    /// A liquid that moves has one for each vertex, or for each of the corners of each quad. Other surfaces have none.
    pub(crate) flow: Vec<Flow>,
}

impl Isosurface {
    /// Meshes all of a field, on rayon's current pool.
    pub(crate) fn rebuild(&mut self, mesher: Mesher, field: &impl Field, scratch: &mut MeshScratch) {
        field.classify(&mut self.inside);
        mesher.mesh_brick(field, &self.inside, self.inside.whole(), scratch, &mut self.quads, &mut self.triangles);
    }

    /// Replaces it with the exposed faces of one brick of some cells.
    pub(crate) fn rebuild_voxels(&mut self, inside: BitGrid, brick: Brick, scratch: &mut MeshScratch) {
        voxel::mesh(&inside, brick, &mut scratch.parts, &mut self.quads);
        self.inside = inside;
    }

    /// Replaces it with the faces of a blocky surface, merged.
    pub(crate) fn merge_from(&mut self, blocky: &Self, scratch: &mut MeshScratch) {
        greedy::mesh(&blocky.inside, blocky.inside.whole(), &mut scratch.parts, &mut self.quads);
    }

    pub(crate) fn triangle_count(&self) -> usize {
        2 * self.quads.len() + self.triangles.triangle_count()
    }

    /// The surface as triangles, whichever mesher made it.
    pub(crate) fn to_triangles(&self) -> Mesh<SurfaceVertex> {
        let mut mesh = self.triangles.clone();
        for quad in &self.quads {
            mesh.push_quad(quad.corners().map(|position| SurfaceVertex { position, normal: quad.normal() }));
        }
        mesh
    }

    /// The share of the grid's volume that the surface encloses.
    pub(crate) fn enclosed_share(&self) -> f32 {
        let cells =
            if self.triangles.indices.is_empty() { self.inside.count() as f64 } else { self.triangles.volume() };
        (cells / self.inside.whole().cell_count().max(1) as f64) as f32
    }
}

impl Mesh<SurfaceVertex> {
    /// The volume that a closed mesh encloses: the sum of the columns under its triangles.
    pub(crate) fn volume(&self) -> f64 {
        const TRIANGLES_PER_TASK: usize = 1 << 14;
        /// Whole numbers add up to the same total in any order, and so on any number of threads.
        const STEPS_PER_UNIT: f64 = (1 << 20) as f64;
        let sum_columns = |triangles: &[[u32; 3]]| {
            let columns = triangles.iter().map(|triangle| {
                let [a, b, c] = triangle.map(|index| Vec3A::from(self.vertices[index as usize].position));
                f64::from((b - a).cross(c - a).x * (a + b + c).x)
            });
            (columns.sum::<f64>() * STEPS_PER_UNIT).round() as i64
        };
        let steps: i64 = self.indices.as_chunks().0.par_chunks(TRIANGLES_PER_TASK).map(sum_columns).sum();
        steps as f64 / STEPS_PER_UNIT / 6.0
    }
}

impl SurfaceVertex {
    /// A unit vector perpendicular to the normal. It runs level round the surface, except where that faces up or down.
    pub(crate) fn tangent(&self) -> Vec3 {
        const STEEPEST: f32 = 0.999;
        let guide = if self.normal.y.abs() < STEEPEST { Vec3::Y } else { Vec3::NEG_Z };
        guide.cross(self.normal).normalize_or(Vec3::X)
    }
}

#[cfg(test)]
pub(crate) mod tests;
