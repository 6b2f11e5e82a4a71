//! Questions that are put to a space between steps: what a ray hits, and where there is room.

use glam::Vec3;

use super::{BodyKey, Member, Space};
use crate::physics::contact::{Aabb, Piece, Plane, Shape, Skin, View};

/// A ray is taken to have met a collider within this distance of it.
const RAY_TOLERANCE: f32 = 1e-4;
/// A field is searched in a bounded number of steps, so a ray is cast at it this many of its cells at a time.
const FIELD_STRETCH: f32 = 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Body(BodyKey),
    Collider(usize),
}

/// Where a ray first meets something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) target: Target,
    pub(crate) distance: f32,
    /// Of the surface, on the ray's side.
    pub(crate) normal: Vec3,
}

/// The room that the jellies and the moving colliders take.
#[derive(Default)]
pub(crate) struct Occupancy {
    skins: Vec<Skin>,
    pieces: Vec<Piece>,
}

impl Occupancy {
    /// The moving colliders alone.
    pub(crate) fn of_colliders(colliders: View) -> Self {
        let mut pieces = colliders.near(&Aabb::EVERYWHERE);
        pieces.retain(|piece| !piece.is_fixed());
        Self { skins: Vec::new(), pieces }
    }

    /// Whether a point is inside any of them, or within `margin` of one.
    pub(crate) fn is_taken(&self, point: Vec3, margin: f32) -> bool {
        self.pieces.iter().any(|piece| piece.shape.buries(point, -margin))
            || self.skins.iter().any(|skin| skin.distance(point, margin).is_some())
    }
}

impl<M: Member> Space<M> {
    pub(crate) fn occupancy(&self, colliders: View) -> Occupancy {
        let skins = self.members().filter_map(|(_, member)| member.body().new_skin());
        Occupancy { skins: skins.collect(), ..Occupancy::of_colliders(colliders) }
    }

    /// The first thing within `length` along a ray, whose `direction` is of unit length. A collider that the ray starts in
    /// is hit at once.
    pub(crate) fn cast_ray(&self, colliders: View, from: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let to = from + direction * length;
        let on_colliders =
            colliders.near(&Aabb::around([from, to]).grown(RAY_TOLERANCE)).into_iter().filter_map(|piece| {
                let plane = first_plane(&piece.shape, from, to)?;
                let distance =
                    (plane.height(from) / -direction.dot(plane.normal).min(-f32::EPSILON)).clamp(0.0, length);
                Some(Hit { target: Target::Collider(piece.collider), distance, normal: plane.normal })
            });
        let on_bodies = self.members().filter_map(|(key, member)| {
            let (distance, normal) = member.body().cast_ray(from, direction).filter(|hit| hit.0 <= length)?;
            Some(Hit { target: Target::Body(key), distance, normal })
        });
        on_colliders.chain(on_bodies).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

fn first_plane(shape: &Shape, from: Vec3, to: Vec3) -> Option<Plane> {
    let Shape::Field(field) = shape else {
        let inside = shape.tangent(from).filter(|plane| plane.height(from) < 0.0);
        return inside.or_else(|| shape.cast(from, to, 0.0, RAY_TOLERANCE));
    };
    let [from, to] = shape.bounds().grown(field.cell_width()).clip(from, to)?.map(|share| from.lerp(to, share));
    let count = (from.distance(to) / (FIELD_STRETCH * field.cell_width())).ceil().max(1.0);
    let end = |stretch: u32| from.lerp(to, stretch as f32 / count);
    (0..count as u32).find_map(|stretch| shape.cast(end(stretch), end(stretch + 1), 0.0, 0.0))
}
