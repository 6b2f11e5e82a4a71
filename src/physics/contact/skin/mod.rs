//! A deforming surface: the outside of a soft body, or a cloth. It is any mesh of quads whose corners are particles.
//!
//! Quads and corners are kept in groups of sixteen that lie together at rest, and so stay together. A query culls the
//! groups and then their quads sixteen at a time, and measures each quad that is left against all its points at once.

mod queries;
mod topology;

use std::sync::Arc;

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{Vec2, Vec3, Vec3A, Vec4};

pub(crate) use self::topology::Topology;
use super::{Aabb, Points};
use crate::physics::simd::{self, LANES, Pack, SetBits, Wide, each_axis, lane_numbers, read_rows, write_rows};

const TINY: f32 = 1e-30;

/// A quad as the parallelogram that comes closest to it.
#[derive(Clone, Copy, Debug)]
struct Face {
    centre: Vec3A,
    normal: Vec3A,
    /// A dot product with these takes an offset to the quad's two axes, along which it reaches from -0.5 to 0.5.
    duals: [Vec3A; 2],
}

impl Face {
    #[inline]
    fn height(&self, point: Vec3A) -> f32 {
        (point - self.centre).dot(self.normal)
    }

    #[inline]
    fn coordinates(&self, offset: Vec3A) -> Vec2 {
        Vec2::new(offset.dot(self.duals[0]), offset.dot(self.duals[1]))
    }
}

/// Sixteen of those, with the lengths of their two axes.
#[derive(Clone, Copy, Debug, Default)]
struct Faces {
    centres: Pack,
    normals: Pack,
    duals: [Pack; 2],
    lengths: [[f32; LANES]; 2],
}

impl Faces {
    #[inline(always)]
    fn fit<S: Simd>(&mut self, [a, b, c, d]: [Wide<S>; 4]) {
        self.centres.store(a + (b - a + (c - a) + (d - a)) * 0.25);
        let (across, along) = ((b - a + (d - c)) * 0.5, (c - a + (d - b)) * 0.5);
        self.lengths = [across.length_squared().sqrt().to_array(), along.length_squared().sqrt().to_array()];
        let area = across.cross(along);
        let per_area = (area.length_squared() + TINY).sqrt().recip();
        let normal = area * per_area;
        self.normals.store(normal);
        self.duals[0].store(along.cross(normal) * per_area);
        self.duals[1].store(normal.cross(across) * per_area);
    }

    /// From each of some points to the face in one lane.
    #[inline(always)]
    fn distances_squared<S: Simd>(&self, simd: S, lane: usize, points: Wide<S>) -> f32x16<S> {
        let offset = points - Wide::splat(simd, self.centres.lane(lane));
        let height = offset.dot(Wide::splat(simd, self.normals.lane(lane)));
        let across =
            (offset.dot(Wide::splat(simd, self.duals[0].lane(lane))).abs() - 0.5).max(0.0) * self.lengths[0][lane];
        let along =
            (offset.dot(Wide::splat(simd, self.duals[1].lane(lane))).abs() - 0.5).max(0.0) * self.lengths[1][lane];
        height * height + across * across + along * along
    }
}

/// Sixteen boxes.
#[derive(Clone, Copy, Debug)]
struct Boxes([Pack; 2]);

impl Default for Boxes {
    fn default() -> Self {
        Self([Pack::splat(Vec3::INFINITY), Pack::splat(Vec3::NEG_INFINITY)])
    }
}

impl Boxes {
    #[inline]
    fn set(&mut self, lane: usize, bounds: Aabb) {
        self.0[0].set_lane(lane, bounds.min);
        self.0[1].set_lane(lane, bounds.max);
    }

    /// Puts a box round each of the first `count` quads, leaves the rest empty, and returns the box round them all.
    #[inline(always)]
    fn fit<S: Simd>(&mut self, simd: S, [a, b, c, d]: [Wide<S>; 4], count: usize) -> Aabb {
        let (is_present, far) = (lane_numbers(simd).simd_lt(count as f32), f32x16::splat(simd, f32::INFINITY));
        let min = each_axis!(a = a, b = b, c = c, d = d => is_present.select(a.min(b).min(c).min(d), far));
        let max = each_axis!(a = a, b = b, c = c, d = d => is_present.select(a.max(b).max(c).max(d), -far));
        self.0[0].store(min);
        self.0[1].store(max);
        Aabb { min: min.bounds().min, max: max.bounds().max }
    }

    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, region: &Aabb) -> SetBits {
        let (min, max) = (self.0[0].load(simd), self.0[1].load(simd));
        let gaps =
            each_axis!(min = min, max = max, low = region.min, high = region.max => (min - high).max(-max + low));
        SetBits(gaps.x.max(gaps.y).max(gaps.z).simd_lt(0.0).to_bitmask())
    }
}

/// A skin as it was when it was last updated.
#[derive(Clone, Debug)]
pub(crate) struct Skin {
    topology: Arc<Topology>,
    /// The fourth number of each is spare.
    vertices: Vec<Vec4>,
    normals: Vec<Vec4>,
    points: Vec<Points>,
    faces: Vec<Faces>,
    /// The bounds of each quad, and of each sixteen of them.
    face_bounds: Vec<Boxes>,
    group_bounds: Vec<Boxes>,
    /// The boxes around its positions, and around its velocities.
    pub(crate) bounds: Aabb,
    pub(crate) velocities: Aabb,
}

impl Skin {
    /// It must be updated before it is asked anything.
    pub(crate) fn new(topology: Arc<Topology>) -> Self {
        let (vertex_count, quad_count) = (topology.particles.len(), topology.quads.len());
        let points = topology.particles.chunks(LANES).zip((0..).step_by(LANES)).map(|(group, first)| Points {
            numbers: std::array::from_fn(|lane| first + lane as u32),
            particles: std::array::from_fn(|lane| group[lane.min(group.len() - 1)]),
            count: group.len(),
            ..Points::default()
        });
        Self {
            vertices: vec![Vec4::ZERO; vertex_count],
            normals: vec![Vec4::ZERO; vertex_count],
            points: points.collect(),
            faces: vec![Faces::default(); quad_count.div_ceil(LANES)],
            face_bounds: vec![Boxes::default(); quad_count.div_ceil(LANES)],
            group_bounds: vec![Boxes::default(); quad_count.div_ceil(LANES * LANES)],
            bounds: Aabb::EMPTY,
            velocities: Aabb::EMPTY,
            topology,
        }
    }

    pub(crate) fn cell(&self) -> f32 {
        self.topology.cell
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.topology.is_closed
    }

    /// Takes up the particles, which are measured from `origin` in a frame that moves at `velocity`.
    pub(crate) fn update(&mut self, positions: &[Vec3], velocities: &[Vec3], origin: Vec3, velocity: Vec3) {
        for (vertex, &particle) in self.vertices.iter_mut().zip(&self.topology.particles) {
            *vertex = (Vec3A::from(positions[particle as usize]) + Vec3A::from(origin)).extend(0.0);
        }
        dispatch!(simd::level(), simd => {
            self.update_faces(simd);
            self.update_points(simd);
        });
        (self.bounds, self.velocities) = (Aabb::EMPTY, Aabb::EMPTY);
        for points in &mut self.points {
            points.velocities =
                Aabb::around(points.particles.iter().map(|&own| velocities[own as usize])).moved(velocity);
            (self.bounds, self.velocities) =
                (self.bounds.union(&points.bounds), self.velocities.union(&points.velocities));
        }
    }

    #[inline(always)]
    fn update_faces<S: Simd>(&mut self, simd: S) {
        self.normals.fill(Vec4::ZERO);
        for (group, (quads, faces)) in self.topology.quads.chunks(LANES).zip(&mut self.faces).enumerate() {
            let mut corners = [Wide::zero(simd); 4];
            for (corner, own) in corners.iter_mut().enumerate() {
                *own = read_rows(
                    simd,
                    #[inline(always)]
                    |lane| self.vertices[quads[lane.min(quads.len() - 1)][corner] as usize].as_ref(),
                )
                .0;
            }
            faces.fit(corners);
            self.group_bounds[group / LANES]
                .set(group % LANES, self.face_bounds[group].fit(simd, corners, quads.len()));
            if self.topology.is_closed {
                let mut normals = [[0.0; 4]; LANES];
                write_rows(faces.normals.load(simd), f32x16::splat(simd, 0.0), &mut normals);
                for (quad, normal) in quads.iter().zip(normals) {
                    quad.iter().for_each(|&vertex| self.normals[vertex as usize] += Vec4::from(normal));
                }
            }
        }
    }

    #[inline(always)]
    fn update_points<S: Simd>(&mut self, simd: S) {
        let groups = self.vertices.chunks(LANES).zip(self.normals.chunks(LANES));
        for (points, (vertices, normals)) in self.points.iter_mut().zip(groups) {
            let positions = read_rows(
                simd,
                #[inline(always)]
                |lane| vertices[lane.min(vertices.len() - 1)].as_ref(),
            )
            .0;
            points.positions.store(positions);
            points.bounds = positions.bounds();
            let normals = read_rows(
                simd,
                #[inline(always)]
                |lane| normals[lane.min(normals.len() - 1)].as_ref(),
            )
            .0;
            let (per_length, zero) = (normals.length_squared().sqrt().recip(), f32x16::splat(simd, 0.0));
            points.normals.store(each_axis!(own = normals => per_length.is_finite().select(own * per_length, zero)));
        }
    }

    #[inline]
    fn face(&self, index: usize) -> Face {
        let (Faces { centres, normals, duals, .. }, lane) = (&self.faces[index / LANES], index % LANES);
        let duals = [duals[0].lane(lane).into(), duals[1].lane(lane).into()];
        Face { centre: centres.lane(lane).into(), normal: normals.lane(lane).into(), duals }
    }

    #[inline]
    fn corners(&self, [a, b, c, d]: [u32; 4]) -> [Vec3A; 4] {
        let vertex = |number: u32| Vec3A::from_vec4(self.vertices[number as usize]);
        [vertex(a), vertex(b), vertex(c), vertex(d)]
    }

    /// Its vertices, as what meets other surfaces.
    pub(crate) fn points(&self) -> &[Points] {
        &self.points
    }

    /// Each corner of each quad: its particle, and a quarter of the quad's area along its normal.
    pub(crate) fn areas(&self) -> impl Iterator<Item = (usize, Vec3)> {
        self.topology.quads.iter().flat_map(|quad| {
            let [a, b, c, d] = self.corners(*quad);
            let quarter = Vec3::from((d - a).cross(c - b)) / 8.0;
            quad.map(|vertex| (self.topology.particles[vertex as usize] as usize, quarter))
        })
    }
}
