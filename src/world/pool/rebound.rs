//! How a coat of gel throws back whatever runs into it.
//!
//! A body squashes, and any gel that lies on the coat slows it before it gets there. So the throw waits until the body has
//! stopped, goes by the speed that it had before, and is kept up until it is clear of the gel.

use glam::{IVec3, Vec3};

use super::LiquidKind;
use super::bodies::FreeLiquid;
use super::coats::Coats;
use crate::characters::DT;
use crate::physics::contact::Aabb;
use crate::physics::hash::StateHash;

/// The share of its speed that a body is thrown back with.
const RESTITUTION: f32 = 0.9;
/// It is not thrown if it is slower than this many blocks/s.
const SLOWEST: f32 = 2.0;
/// Nor is it if it is slower than a fall from this height would make it.
const LOWEST_DROP: f32 = 0.3;
/// It has stopped when it has only this share of its speed left.
const STOPPED_SHARE: f32 = 0.1;
/// A speed is remembered for this many ticks.
const REMEMBERED_TICKS: u32 = 45;
/// It has to stop this near to the coat.
const REACH: f32 = 0.15;
/// Where gel lies, it may stop this far above it.
const DEEPEST_GEL: f32 = 1.5;
/// The outermost share of its width does not count, so that it is not thrown by a patch that it only grazes.
const RIM_SHARE: f32 = 0.15;
const THROWING_TICKS: u32 = 15;

/// A body as the coat meets it.
pub(super) struct Mover {
    pub(super) bounds: Aabb,
    pub(super) velocity: Vec3,
    pub(super) gravity: Vec3,
}

/// How one body has lately moved.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rebound {
    /// Along each axis: its greatest velocity on its present way, and the ticks since it had that.
    fastest: Vec3,
    ages: [u32; 3],
    /// The least velocity that it is to have along the one axis that it is thrown along, and for how many more ticks.
    throw: Vec3,
    throwing_ticks: u32,
}

impl Rebound {
    /// Follows the body for a tick. Returns the velocity that is to be added to its own.
    pub(super) fn follow(&mut self, mover: &Mover, coats: &Coats, liquid: FreeLiquid) -> Vec3 {
        for axis in 0..3 {
            let (now, fastest) = (mover.velocity[axis], self.fastest[axis]);
            let has_stopped = now * fastest < STOPPED_SHARE * fastest * fastest;
            let normal = IVec3::AXES[axis] * -fastest.signum() as i32;
            if has_stopped && is_fast(fastest, mover.gravity[axis]) && is_against_coat(mover, normal, coats, liquid) {
                (self.throw, self.throwing_ticks) = (Vec3::AXES[axis] * (-RESTITUTION * fastest), THROWING_TICKS);
            }
            self.ages[axis] += 1;
            if has_stopped || now.abs() >= fastest.abs() || self.ages[axis] > REMEMBERED_TICKS {
                (self.fastest[axis], self.ages[axis]) = (now, 0);
            }
        }
        self.keep_throwing(mover)
    }

    fn keep_throwing(&mut self, mover: &Mover) -> Vec3 {
        let (direction, speed) = self.throw.normalize_and_length();
        if self.throwing_ticks == 0 || speed == 0.0 {
            return Vec3::ZERO;
        }
        self.throw = direction * (speed + mover.gravity.dot(direction) * DT).max(0.0);
        self.throwing_ticks -= 1;
        direction * (speed - mover.velocity.dot(direction)).max(0.0)
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.fastest, self.throw]);
        hash.add(&self.ages);
        hash.add(&[self.throwing_ticks]);
    }
}

fn is_fast(speed: f32, gravity: f32) -> bool {
    speed * speed > (SLOWEST * SLOWEST).max(2.0 * gravity.abs() * LOWEST_DROP)
}

/// Whether a body lies against a coat that has this normal.
fn is_against_coat(mover: &Mover, normal: IVec3, coats: &Coats, liquid: FreeLiquid) -> bool {
    let is_in_gel = normal == IVec3::Y && liquid.has_near(LiquidKind::Gel, &mover.bounds);
    let across = mover.bounds.half_extents() * (1.0 - 2.0 * RIM_SHARE * (1 - normal.abs()).as_vec3());
    let body = Aabb::about(mover.bounds.centre(), across);
    let region = body.union(&body.moved(normal.as_vec3() * -if is_in_gel { DEEPEST_GEL } else { REACH }));
    coats.within(region).any(|patch| patch.normal == normal)
}
