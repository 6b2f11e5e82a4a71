//! Contact with boxes, the floor and the walls.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Mat3, Vec3};

use super::lanes::{Wide, each_axis};
use super::sheet::Sheet;
use crate::characters::player::PIXEL;
use crate::physics::colliders::OrientedBox;

/// How far particles keep from solids: half the cloth's thickness, and a little for a corner between two particles.
pub(super) const MARGIN: f32 = 0.6 * PIXEL;

/// The coefficient of friction on blocks and the slime.
const FRICTION: f32 = 0.7;

/// A box's motion over one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub(super) from: OrientedBox,
    pub(super) to: OrientedBox,
}

impl Sweep {
    pub(super) fn still(at: OrientedBox) -> Self {
        Self { from: at, to: at }
    }

    /// Becomes the next tick's sweep.
    pub(super) fn extend(&mut self, to: OrientedBox) {
        *self = Self { from: self.to, to };
    }

    /// The box at `time`, from 0 to 1.
    pub(super) fn at(&self, time: f32) -> Solid {
        // Unlike `lerp`, this leaves a still box exactly still.
        let blend = |from: Vec3, to: Vec3| to + (from - to) * (1.0 - time);
        let (from, to) = (self.from.rotation, self.to.rotation);
        let to_world = Mat3::from_quat(if from == to { to } else { from.lerp(to, time) });
        Solid {
            centre: blend(self.from.centre, self.to.centre),
            half_extents: blend(self.from.half_extents, self.to.half_extents),
            to_world,
            to_local: to_world.transpose(),
        }
    }
}

/// A box at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub(super) centre: Vec3,
    pub(super) half_extents: Vec3,
    pub(super) to_world: Mat3,
    to_local: Mat3,
}

impl Solid {
    /// Moves every particle that is within the margin out to it, by the shortest way. For friction, `rub` gives where
    /// the particles began the substep and how far the box has moved since.
    #[inline(always)]
    pub(super) fn repel<S: Simd>(&self, simd: S, positions: &mut Sheet, rub: Option<(&Sheet, Vec3)>) {
        let (centre, zero) = (Wide::splat(simd, self.centre), f32x16::splat(simd, 0.0));
        for (index, pack) in positions.packs.iter_mut().enumerate() {
            let local = (pack.load(simd) - centre).transformed(&self.to_local);
            let beyond = each_axis!(a = local, half = self.half_extents => a.abs() - half);
            let outside = each_axis!(a = beyond => a.max(zero));
            let distance_squared = outside.length_squared();
            if !distance_squared.simd_lt(MARGIN * MARGIN).any_true() {
                continue;
            }
            let distance = distance_squared.sqrt().max(1e-9);
            let rounded = outside * ((-distance + MARGIN).max(zero) / distance);
            let nearest_face = beyond.x.max(beyond.y).max(beyond.z);
            let through_face = each_axis!(a = beyond => a.simd_eq(nearest_face).select(-a + MARGIN, zero));
            let is_inside = nearest_face.simd_lt(1e-6);
            let push = each_axis!(a = through_face, b = rounded, c = local => is_inside.select(a, b).copysign(c));
            let push = push.transformed(&self.to_world);
            if let Some((starts, moved)) = rub {
                pack.add(friction(pack.load(simd) - starts.packs[index].load(simd) - Wide::splat(simd, moved), push));
            }
            pack.add(push);
        }
    }

    /// Where `point` must go to be `margin` clear, if it is not. From inside it leaves on the side of `neighbour`, so
    /// that cloth is never split between two sides of a limb.
    pub(super) fn expel(&self, point: Vec3, neighbour: Vec3, margin: f32) -> Option<Vec3> {
        let mut local = self.to_local * (point - self.centre);
        let nearest = local.clamp(-self.half_extents, self.half_extents);
        if local.distance_squared(nearest) >= margin * margin {
            return None;
        }
        if let Some(outward) = (local - nearest).try_normalize() {
            local = nearest + outward * margin;
        } else {
            let neighbour = self.to_local * (neighbour - self.centre);
            let axis = (neighbour.abs() - self.half_extents).max_position();
            local[axis] = (self.half_extents[axis] + margin).copysign(neighbour[axis]);
        }
        Some(self.centre + self.to_world * local)
    }
}

/// Takes back as much of the `slip` along a surface as the `push` out of it allows.
#[inline(always)]
fn friction<S: Simd>(slip: Wide<S>, push: Wide<S>) -> Wide<S> {
    let push_squared = push.length_squared();
    let along = slip - push * (slip.dot(push) / push_squared.max(1e-20));
    -along * ((push_squared / along.length_squared().max(1e-20)).sqrt() * FRICTION).min(1.0)
}
