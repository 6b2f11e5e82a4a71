//! How the faces of voxels are laid out for drawing.
//!
//! A quad is stored once for each of its corners. As an instance it would take a quarter of the memory, but software
//! starts a draw anew for every instance. Quads are also sorted by the direction that they face, so that those which
//! point away from the eye or from the sun are left out before any vertex of them is shaded.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};
use wgpu::util::DeviceExt;

use super::Gpu;
use super::bounds::Bounds;
use crate::mesh::{FACE_COUNT, Flow, Quad};

/// The triangles of a quad, by the corners that `shaders/geometry.wgsl` makes of it.
const TRIANGLES: [u16; 6] = [0, 1, 2, 2, 1, 3];
/// One draw takes at most this many quads. Their indices stay under 65,535, which GL reserves.
pub(super) const LONGEST_DRAW: u32 = 16_000;

pub(super) type Corners = [Quad; 4];

/// The indices that all quads share.
pub(super) struct QuadIndices(wgpu::Buffer);

/// Which of the six directions of faces are drawn, numbered as a [`Quad`] numbers them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Facings([bool; FACE_COUNT]);

/// Where a projection looks from, in homogeneous coordinates. The sun's is a direction.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint(Vec4);

/// Where the quads of each direction end, once they have been sorted.
#[derive(Clone, Copy, Default)]
pub(super) struct Runs([u32; FACE_COUNT]);

impl Facings {
    pub(super) const ALL: Self = Self([true; FACE_COUNT]);
}

impl Viewpoint {
    /// Depth is reversed, so all the lines of sight meet where it is infinite.
    pub(super) fn of(clip_from_world: Mat4) -> Self {
        Self(clip_from_world.inverse() * Vec4::Z)
    }

    /// The directions in which a face may show its front, if it belongs to geometry with these `bounds` in the world.
    pub(super) fn facings(self, placement: Affine3A, bounds: Bounds) -> Facings {
        let ways = bounds.corners().map(|corner| self.0.xyz() - corner * self.0.w);
        Facings(std::array::from_fn(|face| {
            let normal: Vec3 = placement.transform_vector3(Quad::normal_of(face));
            ways.iter().any(|way| way.dot(normal) > 0.0)
        }))
    }
}

impl Runs {
    /// Replaces `sorted` with the `quads` in the order of their directions.
    pub(super) fn sort(quads: &[Quad], sorted: &mut Vec<Corners>) -> Self {
        Self::sort_beside(quads, quads.iter().map(|&quad| [quad; 4]), sorted)
    }

    /// Replaces `sorted` with the flow at the corners of the `quads`, in the same order and as the shader numbers those.
    pub(super) fn sort_flow(quads: &[Quad], flow: &[Flow], sorted: &mut Vec<[Flow; 4]>) {
        Self::sort_beside(quads, flow.as_chunks().0.iter().map(|&[a, b, c, d]| [a, b, d, c]), sorted);
    }

    /// There is one of the `values` for each quad.
    fn sort_beside<T: Clone + Default>(quads: &[Quad], values: impl Iterator<Item = T>, sorted: &mut Vec<T>) -> Self {
        let (mut places, mut total) = ([0; FACE_COUNT], 0);
        quads.iter().for_each(|quad| places[quad.face()] += 1);
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        sorted.resize(quads.len(), T::default());
        for (quad, value) in quads.iter().zip(values) {
            sorted[places[quad.face()] as usize] = value;
            places[quad.face()] += 1;
        }
        Self(places)
    }

    /// The stretches of the sorted quads that hold the `facings`.
    pub(super) fn of(self, facings: Facings) -> impl Iterator<Item = Range<u32>> {
        let runs = (0..FACE_COUNT).filter(move |&face| facings.0[face]);
        let run = move |face: usize| face.checked_sub(1).map_or(0, |before| self.0[before])..self.0[face];
        runs.map(run).filter(|run| !run.is_empty())
    }
}

impl QuadIndices {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let indices: Vec<u16> =
            (0..LONGEST_DRAW as u16).flat_map(|quad| TRIANGLES.map(|corner| 4 * quad + corner)).collect();
        let (contents, usage) = (bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX);
        Self(gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }))
    }

    /// Draws some `runs` of the quads whose [`Corners`] are in `buffer`, with their `flow` if they have any.
    pub(super) fn draw(
        &self,
        buffer: &wgpu::Buffer,
        flow: Option<&wgpu::Buffer>,
        runs: impl Iterator<Item = Range<u32>>,
        pass: &mut wgpu::RenderPass,
    ) {
        pass.set_index_buffer(self.0.slice(..), wgpu::IndexFormat::Uint16);
        for run in runs {
            for first in run.clone().step_by(LONGEST_DRAW as usize) {
                pass.set_vertex_buffer(0, buffer.slice(u64::from(first) * size_of::<Corners>() as u64..));
                if let Some(flow) = flow {
                    pass.set_vertex_buffer(1, flow.slice(u64::from(first) * size_of::<[Flow; 4]>() as u64..));
                }
                pass.draw_indexed(0..(run.end - first).min(LONGEST_DRAW) * TRIANGLES.len() as u32, 0, 0..1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{Quat, UVec3, Vec2};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;
    use crate::mesh::Isosurface;
    use crate::scene::camera::{Camera, CameraSettings, View};
    use crate::scene::frame::Geometry;

    #[test]
    fn every_quad_that_faces_the_eye_is_drawn_and_many_others_are_not() {
        let mut random = Pcg32::seed_from_u64(2);
        let mut cell = || UVec3::from([(); 3].map(|()| random.random_range(0..8)));
        let quads: Vec<Quad> = (0..300).map(|index| Quad::new(cell(), UVec3::ONE, index % FACE_COUNT)).collect();
        let (mut sorted, mut drawn_count) = (Vec::new(), 0);
        let runs = Runs::sort(&quads, &mut sorted);
        let surface = Geometry::Surface(Arc::new(Isosurface { quads: quads.clone(), ..Isosurface::default() }));
        for _ in 0..100 {
            let [yaw, pitch, turn] = [-180.0..180.0, 0.0..80.0, 0.0..2.0].map(|range| random.random_range(range));
            let camera = Camera::orbit(&CameraSettings { yaw, pitch, distance: 6.0, ..Default::default() }, Vec3::Y);
            let turn = Quat::from_rotation_y((turn - 1.0_f32).max(0.0));
            let placement = Affine3A::from_scale_rotation_translation(Vec3::new(0.1, 0.3, 0.2), turn, Vec3::ZERO);
            let viewpoint = Viewpoint::of(View::new(camera, Vec2::splat(100.0), 0.0).clip_from_world);
            let facings = viewpoint.facings(placement, Bounds::of(&surface).placed(placement));
            let drawn: Vec<Quad> = runs.of(facings).flatten().map(|index| sorted[index as usize][0]).collect();
            for quad in quads.iter().filter(|quad| !drawn.contains(quad)) {
                let to_eye = camera.eye - placement.transform_point3(quad.corners()[0]);
                assert!(to_eye.dot(placement.transform_vector3(quad.normal())) < 1e-3);
            }
            drawn_count += drawn.len();
        }
        assert!(drawn_count < 100 * quads.len() * 2 / 3);
    }
}
