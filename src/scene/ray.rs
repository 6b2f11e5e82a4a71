//! Rays, for picking with the mouse.

use glam::{Affine3A, Vec3};

use crate::mesh::Isosurface;
use crate::physics::contact::Aabb;

/// Each test below gives the distance to the hit, which is never behind the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3,
    /// Of unit length.
    pub(crate) direction: Vec3,
}

impl Ray {
    pub(crate) fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in other coordinates.
    pub(crate) fn transformed(&self, transform: Affine3A) -> Self {
        let direction = transform.transform_vector3(self.direction).normalize_or(Vec3::Z);
        Self { origin: transform.transform_point3(self.origin), direction }
    }

    /// The nearest hit on the outside of a surface, and the normal there.
    pub(crate) fn hits_surface(&self, surface: &Isosurface) -> Option<(f32, Vec3)> {
        let vertex = |index: u32| surface.triangles.vertices[index as usize];
        let triangles = surface
            .triangles
            .indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|triangle| (triangle.map(|index| vertex(index).position), vertex(triangle[0]).normal));
        let halves = surface.quads.iter().flat_map(|quad| {
            let [a, b, c, d] = quad.corners();
            [([a, b, c], quad.normal()), ([a, c, d], quad.normal())]
        });
        let facing = triangles.chain(halves).filter(|([a, b, c], _)| (b - a).cross(c - a).dot(self.direction) < 0.0);
        let hits = facing.filter_map(|(corners, normal)| Some((self.hits_triangle(corners)?, normal)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Where it enters a block from outside.
    pub(crate) fn enters(&self, block: &Aabb) -> Option<f32> {
        let [low, high] = [block.min, block.max].map(|corner| (corner - self.origin) / self.direction);
        let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
        (0.0 <= entry && entry <= exit).then_some(entry)
    }

    pub(crate) fn hits_plane(&self, point: Vec3, normal: Vec3) -> Option<f32> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then_some(distance)
    }

    pub(crate) fn hits_sphere(&self, centre: Vec3, radius: f32) -> Option<f32> {
        let nearest = (centre - self.origin).dot(self.direction);
        let half_chord = (radius * radius - self.at(nearest).distance_squared(centre)).sqrt();
        (nearest >= half_chord).then_some(nearest - half_chord)
    }

    pub(crate) fn hits_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        let normal = (b - a).cross(c - a);
        let distance = self.hits_plane(a, normal)?;
        let inside = |(from, to): (Vec3, Vec3)| (to - from).cross(self.at(distance) - from).dot(normal) >= 0.0;
        [(a, b), (b, c), (c, a)].into_iter().all(inside).then_some(distance)
    }
}
