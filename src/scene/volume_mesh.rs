//! The volume's surface, as bricks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Affine3A, UVec3, Vec3};

use super::frame::placed_normal;
use super::ray::Ray;
use crate::field::BitGrid;
use crate::field::volume::Survey;
use crate::limits::OutOfMemory;
use crate::mesh::{Isosurface, SurfaceVertex};
use crate::physics::contact::Aabb;

pub(crate) const MOST_TRIANGLES: usize = 8_000_000;

/// Why a mesh is not built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MeshRefusal {
    #[error(
        "the volume's surface would have {0} triangles, and the most is {MOST_TRIANGLES}; move `volume.threshold` out \
         of the noise, or cut some away with `volume.clip`"
    )]
    TooManyTriangles(usize),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// What the panel and the mouse need of the volume. It holds no samples, so a stroke never has to copy them.
#[derive(Clone, Debug)]
pub(crate) struct VolumeView {
    pub(crate) mesh: Arc<VolumeMesh>,
    /// Why the mesh is an old one, if it is.
    pub(crate) refusal: Option<MeshRefusal>,
    pub(crate) survey: Arc<Survey>,
    /// If it is a label map, its labels and their names.
    pub(crate) labels: Arc<BTreeMap<u32, String>>,
    pub(crate) size: UVec3,
    pub(crate) spacing: Vec3,
    /// From the mesh to the coordinates in which it is exported alone. It may shear and mirror.
    pub(crate) own_coordinates: Affine3A,
    pub(crate) threshold: f32,
    /// In blocks, along the finest axis.
    pub(crate) sample_width: f32,
    /// How many strokes can be undone, and how many redone.
    pub(crate) undo_depth: [usize; 2],
}

/// The surface of the samples that the clipping plane leaves, in cell units from the lowest of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct VolumeMesh {
    /// The bricks that have any surface, by their lowest cell.
    pub(crate) bricks: BTreeMap<[u32; 3], Arc<Isosurface>>,
    pub(crate) occluders: Option<Arc<BitGrid>>,
    pub(crate) placement: Affine3A,
    pub(crate) brick_side: u32,
    pub(crate) triangle_count: usize,
}

impl VolumeMesh {
    pub(crate) fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// All the bricks as one surface, in which the vertices that they repeat along their seams are shared.
    pub(crate) fn welded(&self) -> Isosurface {
        let (mut whole, mut seams) = (Isosurface::default(), HashMap::new());
        let is_on_seam =
            |position: Vec3| position.to_array().iter().any(|at| (at + 0.5) % self.brick_side as f32 == 0.0);
        for brick in self.bricks.values() {
            let vertices = &mut whole.triangles.vertices;
            let place = |vertex: &SurfaceVertex| {
                let mut add = || {
                    vertices.push(*vertex);
                    vertices.len() as u32 - 1
                };
                match is_on_seam(vertex.position) {
                    true => *seams.entry(vertex.position.to_array().map(f32::to_bits)).or_insert_with(add),
                    false => add(),
                }
            };
            let places: Vec<u32> = brick.triangles.vertices.iter().map(place).collect();
            whole.triangles.indices.extend(brick.triangles.indices.iter().map(|&index| places[index as usize]));
            whole.quads.extend_from_slice(&brick.quads);
        }
        whole
    }

    /// Where a ray through the world first meets the surface, and the normal there.
    pub(crate) fn pick(&self, ray: Ray) -> Option<(Vec3, Vec3)> {
        let local = ray.transformed(self.placement.inverse());
        let is_crossed = |corner: [u32; 3]| {
            let min = UVec3::from(corner).as_vec3() - 1.0;
            let block = Aabb { min, max: min + (self.brick_side + 2) as f32 };
            local.origin.clamp(block.min, block.max) == local.origin || local.enters(&block).is_some()
        };
        let crossed = self.bricks.iter().filter(|(corner, _)| is_crossed(**corner));
        let hits = crossed.filter_map(|(_, surface)| local.hits_surface(surface));
        let (distance, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((self.placement.transform_point3(local.at(distance)), placed_normal(self.placement, normal)))
    }
}
