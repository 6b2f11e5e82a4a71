//! Soft padding round the edges and corners of fixed boxes.
//!
//! Only particles collide, so a bare edge would reach between them and catch one like a barb. A cushion is the plane
//! that touches a box at its nearest point to the body's centre. Particles near the box that have got behind that
//! plane are pushed back by a spring, which spreads an edge's load and lets the surface slide round it. A body that
//! lies flat against a face has no particle behind the plane, and feels nothing.

use glam::Vec3;

use crate::physics::colliders::{Block, OrientedBox, Plane, SKIN, View};

/// The padding fades to nothing at this distance from the box, as a share of the body's size.
const THICKNESS: f32 = 0.3;
/// Per unit mass. The force is explicit, so in a long substep it is limited to the second figure over the square of that.
const STIFFNESS: f32 = 30_000.0;
const STABLE_STIFFNESS: f32 = 0.53;
/// A particle that is further behind the plane than this share of the body's size is pushed no harder.
const DEEPEST: f32 = 0.15;
/// A particle that lies on a face is no further behind the plane than this, by rounding.
const TOUCHING: f32 = SKIN / 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cushion {
    pub(super) collider: usize,
    shape: OrientedBox,
    plane: Plane,
    scale: f32,
}

impl Cushion {
    /// The cushions in `region` for a body of size `scale`, with its centre at `centre`.
    pub(super) fn all(colliders: View, region: &Block, centre: Vec3, scale: f32) -> Vec<Self> {
        let fixed = colliders.fixed(region);
        let cushion = |collider: usize, shape: OrientedBox| {
            let shape = OrientedBox { half_extents: shape.half_extents + SKIN, ..shape };
            let point = shape.nearest(centre);
            let normal = Some(centre - point).filter(|away| away.length() > SKIN)?.normalize();
            Some(Self { collider, shape, plane: Plane { point, normal }, scale })
        };
        let all: Vec<Self> = fixed.filter_map(|(index, collider)| cushion(index, collider.shape.as_box()?)).collect();
        // Where a nearer box touches this one, there is a seam and no edge.
        let is_seam = |Self { plane, .. }: &Self| {
            let is_nearer =
                |other: &Self| other.plane.point.distance_squared(centre) < plane.point.distance_squared(centre);
            all.iter().any(|other| is_nearer(other) && other.shape.nearest(plane.point).distance(plane.point) < SKIN)
        };
        all.iter().filter(|cushion| !is_seam(cushion)).copied().collect()
    }

    /// The acceleration of a particle at `position` in a substep of `dt`, if there is any.
    #[inline]
    pub(super) fn push(&self, position: Vec3, dt: f32) -> Option<Vec3> {
        let behind = -self.plane.height(position);
        if behind <= TOUCHING {
            return None;
        }
        let nearness = 1.0 - position.distance(self.shape.nearest(position)) / (THICKNESS * self.scale);
        let stiffness = STIFFNESS.min(STABLE_STIFFNESS / (dt * dt));
        (nearness > 0.0)
            .then(|| self.plane.normal * (stiffness * behind.min(DEEPEST * self.scale) * nearness * nearness))
    }
}
