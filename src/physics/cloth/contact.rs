//! Contact between a cloth's particles and the colliders that do not give way. It is resolved in every substep.

use fearless_simd::{Simd, prelude::*};
use glam::Vec3;

use super::grid::Vectors;
use super::{Carrier, Fabric};
use crate::physics::contact::{Aabb, Impulse, Piece, Shape, Solid};
use crate::physics::simd::{LANES, Pack, Wide};

/// The limiter keeps particles this share of their margin away, so that it leaves cloth at rest on a collider alone.
pub(super) const CLEARANCE: f32 = 0.7;

/// A moment of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    /// The share of the step that is still to come.
    pub(super) left: f32,
    pub(super) step_length: f32,
    pub(super) substep_length: f32,
}

/// A piece of a collider at one moment, in the cloth's frame.
#[derive(Debug)]
pub(super) struct Obstacle {
    /// Its collider, if that is one of the world's.
    collider: Option<usize>,
    solid: Solid,
    /// The point that it turns about, and how far it has moved and turned in the substep.
    centre: Vec3,
    shift: Vec3,
    turn: Vec3,
    friction: f32,
    margin: f32,
    /// No point outside this is within the margin.
    reach: Aabb,
}

impl Obstacle {
    /// `carrier` is none for a piece that is described in the cloth's frame already.
    pub(super) fn new(piece: &Piece, carrier: Option<&Carrier>, fabric: &Fabric, moment: Moment) -> Self {
        let (origin, travel) = carrier.map_or((Vec3::ZERO, Vec3::ZERO), |carrier| (carrier.origin, carrier.travel));
        let ((offset, turn), motion) =
            (piece.pose_before(moment.left * moment.step_length), piece.motion.unwrap_or_default());
        let offset = offset + (travel * moment.left - origin);
        let solid = Solid::new(piece.posed(offset, turn));
        // A field knows the distance to its surface only within a cell of it.
        let widest = if let Shape::Field(field) = &solid.shape { field.cell_width() / 2.0 } else { f32::INFINITY };
        let margin = fabric.margin().min(widest);
        Self {
            collider: carrier.map(|_| piece.collider),
            centre: piece.centre + offset,
            shift: (motion.velocity - travel / moment.step_length) * moment.substep_length,
            turn: motion.spin * moment.substep_length,
            friction: piece.friction * fabric.friction,
            margin,
            reach: solid.bounds.grown(margin),
            solid,
        }
    }

    /// Moves every particle that is within the margin out to it, by the shortest way. The result is the opposite of all
    /// those moves together, which is what the collider receives once it is multiplied by a particle's mass over time.
    /// The moves out of the world's colliders are added to `backings`, if there are any of those.
    #[inline(always)]
    pub(super) fn repel<S: Simd>(
        &self,
        simd: S,
        [positions, starts]: [&mut Vectors; 2],
        mobility: &[[f32; LANES]],
        origin: Vec3,
        backings: &mut [Pack],
    ) -> Option<Impulse> {
        let (mut linear, mut moment, mut is_touched) = (Wide::zero(simd), Wide::zero(simd), false);
        for (index, ((pack, start), &mobility)) in
            positions.packs.iter_mut().zip(&starts.packs).zip(mobility).enumerate()
        {
            let (position, start) = (pack.load(simd), start.load(simd) + Wide::splat(simd, self.shift));
            let Some(nearest) = self.solid.nearest_from(start, position, self.margin) else { continue };
            let depth = (-nearest.distance + self.margin).max(0.0);
            let mut push = nearest.normal * depth;
            if let Some(backing) = backings.get_mut(index).filter(|_| self.collider.is_some()) {
                backing.add(push);
            }
            if self.friction > 0.0 {
                let slip =
                    position - start - Wide::splat(simd, self.turn).cross(position - Wide::splat(simd, self.centre));
                let along = slip - nearest.normal * slip.dot(nearest.normal);
                push = push - along * (depth * self.friction / along.length_squared().sqrt().max(1e-10)).min(1.0);
            }
            pack.add(push);
            (linear, moment, is_touched) = (linear - push * mobility, moment - position.cross(push * mobility), true);
        }
        let collider = self.collider.filter(|_| is_touched)?;
        let linear = linear.total();
        Some(Impulse { collider, linear, moment: moment.total() + origin.cross(linear) })
    }

    /// Where `point` must go to be clear, if it is not. From inside a box it leaves on the side of `neighbour`, so that
    /// cloth is never split between two sides of a limb.
    #[inline]
    pub(super) fn expel(&self, point: Vec3, neighbour: Vec3) -> Option<Vec3> {
        if self.reach.depth(point) < 0.0 {
            return None;
        }
        let mut plane = self.solid.shape.tangent(point)?;
        if let Some(shape) = self.solid.shape.as_box().filter(|_| plane.height(point) <= 0.0) {
            plane = shape.face_toward(neighbour);
        }
        let depth = CLEARANCE * self.margin - plane.height(point);
        (depth > 0.0).then(|| point + plane.normal * depth)
    }
}
