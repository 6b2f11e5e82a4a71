//! The surfaces that hold one point back, and what they leave free.

use glam::{Mat3, Vec3};

use super::Plane;

/// Normals that agree to this cosine belong to one surface, and the later plane replaces the earlier.
const SAME_SURFACE: f32 = 0.95;
/// A normal with less than this square length outside the span of the others takes away no further freedom.
const LEAST_INDEPENDENCE: f32 = 0.01;

/// A point's contact with one collider.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contact {
    pub(crate) plane: Plane,
    /// The limit of the coordinates, where there is no collider, stops a point too.
    pub(crate) collider: Option<usize>,
}

/// Up to three contacts, whose normals are independent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manifold {
    contacts: [Contact; 3],
    /// For each, the unit direction that it takes away and the earlier ones had left free.
    directions: [Vec3; 3],
    count: usize,
}

impl Manifold {
    /// Holds a point where it is, in every direction.
    pub(crate) fn pinned(point: Vec3) -> Self {
        let contacts = Vec3::AXES.map(|normal| Contact { plane: Plane { point, normal }, collider: None });
        Self { contacts, directions: Vec3::AXES, count: 3 }
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[Contact] {
        &self.contacts[..self.count]
    }

    #[inline]
    pub(crate) fn normals(&self) -> impl Iterator<Item = Vec3> {
        self.as_slice().iter().map(|contact| contact.plane.normal)
    }

    #[inline]
    pub(crate) fn add(&mut self, contact: Contact) {
        let normal = contact.plane.normal;
        self.retain(|known| known.dot(normal) < SAME_SURFACE);
        let free = self.free_part(normal);
        if self.count < self.contacts.len() && free.length_squared() > LEAST_INDEPENDENCE {
            let direction = if self.count == 0 { normal } else { free.normalize() };
            (self.contacts[self.count], self.directions[self.count]) = (contact, direction);
            self.count += 1;
        }
    }

    /// Keeps the contacts whose normals pass a test.
    #[inline]
    pub(crate) fn retain(&mut self, keeps: impl Fn(Vec3) -> bool) {
        if !self.normals().all(&keeps) {
            let all = std::mem::take(self);
            all.as_slice().iter().filter(|contact| keeps(contact.plane.normal)).for_each(|&contact| self.add(contact));
        }
    }

    /// The part of a vector that runs along all the surfaces.
    #[inline]
    pub(crate) fn free_part(&self, vector: Vec3) -> Vec3 {
        self.directions[..self.count].iter().fold(vector, |rest, &direction| rest - direction * direction.dot(rest))
    }

    /// The point nearest to `point` that lies on all the planes.
    pub(super) fn project(&self, point: Vec3) -> Vec3 {
        self.as_slice().iter().zip(self.directions).fold(point, |point, (Contact { plane, .. }, direction)| {
            point - direction * (plane.height(point) / plane.normal.dot(direction))
        })
    }

    /// How much of each normal it takes to make up the part of a vector that is not free.
    #[inline]
    pub(crate) fn shares(&self, vector: Vec3) -> [f32; 3] {
        let [first, second, third] = self.contacts.map(|contact| contact.plane.normal);
        match self.count {
            0 | 1 => [first.dot(vector), 0.0, 0.0],
            2 => (Mat3::from_cols(first, second, first.cross(second)).inverse() * vector).to_array(),
            _ => (Mat3::from_cols(first, second, third).inverse() * vector).to_array(),
        }
    }

    /// The velocity of a point that the surfaces have let travel only at `allowed`. It keeps its own along them, and
    /// gains none from being lifted clear of them.
    #[inline]
    pub(crate) fn arrest(&self, velocity: Vec3, allowed: Vec3) -> Vec3 {
        let approach = allowed - self.free_part(allowed);
        let approach = self.normals().fold(approach, |rest, normal| rest - normal * normal.dot(rest).max(0.0));
        self.free_part(velocity) + approach
    }
}
