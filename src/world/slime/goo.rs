//! The one skin that slimes share while they merge, so that necks form and they flow together as metaballs do.
//!
//! Each slime is a rounded box in a field of distances, and the boxes are joined by a smooth minimum (Quilez, 2013).

use glam::{Quat, UVec3, Vec2, Vec3};

use super::draw::SHELL_UNWRAP;
use crate::characters::DT;
use crate::characters::slime::Slime;
use crate::field::StoredField;
use crate::mesh::cuboid::Side;
use crate::mesh::{Isosurface, MeshScratch, Mesher, Vertex};
use crate::physics::contact::Aabb;
use crate::scene::frame::MovingMesh;

/// The grid has about this many cells, whatever it covers.
const CELL_COUNT: f32 = 50_000.0;
/// A slime that melts reaches for its neighbours from this many of its own widths away.
const REACH: f32 = 1.5;
/// It turns to goo in this first share of its melting.
const SOFTENING: f32 = 0.4;
/// The radius of a cube's edges, as a share of half its width. Any rounder, and its core would stick out.
const DRIVEN_ROUNDING: f32 = 0.12;
const MOLTEN_ROUNDING: f32 = 0.55;
/// A model keeps its own skin, and the goo wells out of a ball within it, which is this share of its box.
const MODEL_SHARE: f32 = 0.8;

/// One slime's share of the field.
#[derive(Clone, Copy)]
struct Drop {
    centre: Vec3,
    rotation: Quat,
    half_extents: Vec3,
    radius: f32,
    /// It joins whatever is within this distance.
    reach: f32,
    velocity: Vec3,
}

impl Drop {
    /// `softness` goes from 0 to 1 as it turns to goo.
    fn new(slime: Slime, softness: f32) -> Self {
        let (fit, is_driven) = (slime.body().fit(), slime.melting().is_none());
        let own = Aabb::around(slime.body().positions().iter().map(|&at| fit.rotation.inverse() * (at - fit.centre)));
        let (share, rounding) = match slime.figure() {
            Some(_) => (MODEL_SHARE * softness, 1.0),
            None => (1.0, softness * if is_driven { DRIVEN_ROUNDING } else { MOLTEN_ROUNDING }),
        };
        let half_extents = (own.half_extents() * share).max(Vec3::splat(f32::EPSILON));
        Self {
            centre: fit.centre + fit.rotation * own.centre(),
            rotation: fit.rotation,
            half_extents,
            radius: rounding * half_extents.min_element(),
            reach: if is_driven { 0.0 } else { REACH * softness * 2.0 * half_extents.max_element() },
            velocity: fit.velocity,
        }
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.centre)
    }

    fn distance(&self, point: Vec3) -> f32 {
        let beyond = self.local(point).abs() - self.half_extents + self.radius;
        beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - self.radius
    }

    /// Joins it to whatever is at `distance` from a point.
    fn joined(&self, distance: f32, point: Vec3) -> f32 {
        let own = self.distance(point);
        let overlap = (self.reach - (distance - own).abs()).max(0.0);
        distance.min(own) - overlap * overlap / (4.0 * self.reach).max(f32::MIN_POSITIVE)
    }

    /// The box around it, and around the most that it can swell the skin by.
    fn bounds(&self) -> Aabb {
        let along = |axis: usize| (self.rotation * Vec3::AXES[axis]).abs() * self.half_extents[axis];
        Aabb::about(self.centre, along(0) + along(1) + along(2) + self.reach / 4.0)
    }

    /// Where a point is on the unit cube, as seen from its centre.
    fn on_cube(&self, point: Vec3) -> Vec3 {
        let way = self.local(point) / self.half_extents;
        way / (2.0 * way.abs().max_element().max(f32::MIN_POSITIVE)) + 0.5
    }
}

#[derive(Default)]
pub(super) struct GooMesher {
    samples: Vec<f32>,
    surface: Isosurface,
    scratch: MeshScratch,
}

impl GooMesher {
    /// Replaces `skin`. The driven slime comes first among the `slimes`, and all the others are melting into it.
    pub(super) fn mesh(&mut self, slimes: &[Slime], skin: &mut MovingMesh) {
        let softness = |slime: &Slime| slime.melting().map(|share| (share / SOFTENING).min(1.0));
        let softest = slimes.iter().filter_map(softness).fold(0.0, f32::max);
        let drops: Vec<Drop> =
            slimes.iter().map(|slime| Drop::new(*slime, softness(slime).unwrap_or(softest))).collect();
        let bounds = drops.iter().map(Drop::bounds).fold(drops[0].bounds(), |all, own| all.union(&own));
        let cell = ((bounds.max - bounds.min).element_product() / CELL_COUNT).cbrt().max(f32::EPSILON);
        let bounds = bounds.grown(cell);
        let size = ((bounds.max - bounds.min) / cell).ceil().as_uvec3().clamp(UVec3::ONE, UVec3::splat(128));
        self.sample(&drops, bounds.min, cell, size);
        self.surface.rebuild(Mesher::Smooth, &StoredField::new(&self.samples, size, 0.0), &mut self.scratch);
        self.unwrap(&drops, bounds.min, cell, skin);
    }

    fn sample(&mut self, drops: &[Drop], corner: Vec3, cell: f32, size: UVec3) {
        let cells = (0..size.z).flat_map(|z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| [x, y, z])));
        let points = cells.map(|at| corner + (UVec3::from(at).as_vec3() + 0.5) * cell);
        self.samples.clear();
        self.samples
            .extend(points.map(|point| -drops.iter().fold(f32::MAX, |nearest, drop| drop.joined(nearest, point))));
    }

    /// Each triangle wears the side of the nearest slime's outer cube that it lies before, and moves with that slime.
    fn unwrap(&self, drops: &[Drop], corner: Vec3, cell: f32, MovingMesh { mesh, motion, .. }: &mut MovingMesh) {
        mesh.clear();
        motion.clear();
        let nearest = |point: Vec3| {
            drops
                .iter()
                .fold(&drops[0], |best, own| if own.distance(point) < best.distance(point) { own } else { best })
        };
        let triangles = &self.surface.triangles;
        for indices in triangles.indices.as_chunks::<3>().0 {
            let vertices = indices.map(|index| triangles.vertices[index as usize]);
            let positions = vertices.map(|vertex| corner + vertex.position * cell);
            let middle = positions.into_iter().sum::<Vec3>() / 3.0;
            let drop = nearest(middle);
            let facing = |side: &Side| side.normal().dot(drop.on_cube(middle) - 0.5);
            let side = Side::ALL.into_iter().max_by(|a, b| facing(a).total_cmp(&facing(b))).unwrap_or(Side::Top);
            for (position, vertex) in positions.into_iter().zip(vertices) {
                mesh.indices.push(mesh.vertices.len() as u32);
                let uv = SHELL_UNWRAP.uv(side, place_on(side, drop.on_cube(position)));
                mesh.vertices.push(Vertex { position, normal: vertex.normal, uv });
                motion.push((nearest(position).velocity * DT).extend(1.0));
            }
        }
    }
}

/// Where a point of the unit cube is in a side's picture.
fn place_on(side: Side, point: Vec3) -> Vec2 {
    let origin = side.point(Vec2::ZERO);
    Vec2::from([Vec2::X, Vec2::Y].map(|along| (point - origin).dot(side.point(along) - origin).clamp(0.0, 1.0)))
}
