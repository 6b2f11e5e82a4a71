//! A deforming surface: the outside of a soft body, or a cloth. It is any mesh of quads whose corners are particles.
//!
//! Quads and corners are kept in groups of sixteen that lie together at rest, and so stay together. A query culls the
//! groups and then their quads sixteen at a time, and measures each quad that is left against all its points at once.

mod queries;
mod topology;

use std::sync::Arc;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Vec2, Vec3, Vec3A};

pub(crate) use self::topology::Topology;
use super::{Aabb, Points};
use crate::physics::simd::{LANES, Pack, SetBits, Wide, each_axis};

const TINY: f32 = 1e-30;

/// A quad as the parallelogram that comes closest to it.
#[derive(Clone, Copy, Debug, Default)]
struct Face {
    centre: Vec3A,
    normal: Vec3A,
    /// A dot product with these takes an offset to the quad's two axes, along which it reaches from -0.5 to 0.5.
    duals: [Vec3A; 2],
    lengths: Vec2,
}

impl Face {
    #[inline]
    fn new([a, b, c, d]: [Vec3A; 4]) -> Self {
        let (across, along) = ((b - a + (d - c)) * 0.5, (c - a + (d - b)) * 0.5);
        let area = across.cross(along);
        let per_area = (area.length_squared() + TINY).sqrt().recip();
        let normal = area * per_area;
        Self {
            centre: a + (b - a + (c - a) + (d - a)) * 0.25,
            normal,
            duals: [along.cross(normal) * per_area, normal.cross(across) * per_area],
            lengths: Vec2::new(across.length(), along.length()),
        }
    }

    #[inline]
    fn height(&self, point: Vec3A) -> f32 {
        (point - self.centre).dot(self.normal)
    }

    #[inline]
    fn coordinates(&self, offset: Vec3A) -> Vec2 {
        Vec2::new(offset.dot(self.duals[0]), offset.dot(self.duals[1]))
    }

    #[inline(always)]
    fn distances_squared<S: Simd>(&self, simd: S, points: Wide<S>) -> f32x16<S> {
        let offset = points - Wide::splat(simd, self.centre.into());
        let height = offset.dot(Wide::splat(simd, self.normal.into()));
        let across = (offset.dot(Wide::splat(simd, self.duals[0].into())).abs() - 0.5).max(0.0) * self.lengths.x;
        let along = (offset.dot(Wide::splat(simd, self.duals[1].into())).abs() - 0.5).max(0.0) * self.lengths.y;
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
    fn set(&mut self, lane: usize, (min, max): (Vec3A, Vec3A)) {
        self.0[0].set_lane(lane, min.into());
        self.0[1].set_lane(lane, max.into());
    }

    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, region: &Aabb) -> SetBits {
        let (min, max) = (self.0[0].load(simd), self.0[1].load(simd));
        let gaps =
            each_axis!(min = min, max = max, low = region.min, high = region.max => (min - high).max(-max + low));
        SetBits(gaps.x.max(gaps.y).max(gaps.z).simd_lt(0.0).to_bitmask())
    }
}

const NO_BOUNDS: (Vec3A, Vec3A) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);

#[inline]
fn grown((min, max): (Vec3A, Vec3A), point: Vec3A) -> (Vec3A, Vec3A) {
    (min.min(point), max.max(point))
}

fn to_aabb((min, max): (Vec3A, Vec3A)) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}

/// A skin as it was when it was last updated.
#[derive(Clone, Debug)]
pub(crate) struct Skin {
    topology: Arc<Topology>,
    vertices: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    points: Vec<Points>,
    faces: Vec<Face>,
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
            vertices: vec![Vec3A::ZERO; vertex_count],
            normals: vec![Vec3A::ZERO; vertex_count],
            points: points.collect(),
            faces: vec![Face::default(); quad_count],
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
            *vertex = (positions[particle as usize] + origin).into();
        }
        self.update_faces();
        (self.bounds, self.velocities) = (Aabb::EMPTY, Aabb::EMPTY);
        for (points, first) in self.points.iter_mut().zip((0..).step_by(LANES)) {
            let (mut bounds, mut speeds) = (NO_BOUNDS, NO_BOUNDS);
            for lane in 0..LANES {
                let vertex = first + lane.min(points.count - 1);
                points.positions.set_lane(lane, self.vertices[vertex].into());
                points.normals.set_lane(lane, self.normals[vertex].normalize_or_zero().into());
                bounds = grown(bounds, self.vertices[vertex]);
                speeds = grown(speeds, velocities[points.particles[lane] as usize].into());
            }
            (points.bounds, points.velocities) = (to_aabb(bounds), to_aabb(speeds).moved(velocity));
            (self.bounds, self.velocities) =
                (self.bounds.union(&points.bounds), self.velocities.union(&points.velocities));
        }
    }

    fn update_faces(&mut self) {
        self.normals.fill(Vec3A::ZERO);
        for (group, (quads, faces)) in self.topology.quads.chunks(LANES).zip(self.faces.chunks_mut(LANES)).enumerate() {
            let mut all = NO_BOUNDS;
            for (lane, (quad, face)) in quads.iter().zip(faces).enumerate() {
                let corners = quad.map(|vertex| self.vertices[vertex as usize]);
                let bounds = corners.into_iter().fold(NO_BOUNDS, grown);
                (*face, all) = (Face::new(corners), grown(grown(all, bounds.0), bounds.1));
                self.face_bounds[group].set(lane, bounds);
                if self.topology.is_closed {
                    quad.iter().for_each(|&vertex| self.normals[vertex as usize] += face.normal);
                }
            }
            self.group_bounds[group / LANES].set(group % LANES, all);
        }
    }

    /// Its vertices, as what meets other surfaces.
    pub(crate) fn points(&self) -> &[Points] {
        &self.points
    }

    /// Each corner of each quad: its particle, and a quarter of the quad's area along its normal.
    pub(crate) fn areas(&self) -> impl Iterator<Item = (usize, Vec3)> {
        self.topology.quads.iter().flat_map(|quad| {
            let [a, b, c, d] = quad.map(|vertex| self.vertices[vertex as usize]);
            let quarter = Vec3::from((d - a).cross(c - b)) / 8.0;
            quad.map(|vertex| (self.topology.particles[vertex as usize] as usize, quarter))
        })
    }
}
