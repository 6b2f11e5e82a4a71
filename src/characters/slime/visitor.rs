//! The moving box that pushes and dents the slime.
//!
//! It pushes every particle out through the same face, so that it cannot split the slime, and it is soft and reaches
//! only so deep, so that the arena wins where the slime is pinched.

use glam::Vec3;

use super::obstacles::{depth, grown, overlap};
use crate::physics::colliders::Block;

/// How fast it pushes a particle out, per unit of depth.
const EXPULSION_RATE: f32 = 40.0;
const FASTEST_EXPULSION: f32 = 3.0;
/// Particles further than this behind the pushing face are left alone.
const REACH: f32 = 0.35;

/// A box that the slime cannot move, such as the player's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Visitor {
    pub(crate) block: Block,
    pub(crate) velocity: Vec3,
}

impl Visitor {
    pub(super) fn is_within(&self, distance: f32, bounds: Block) -> bool {
        overlap(&grown(self.block, Vec3::splat(distance)), &bounds)
    }

    /// How it presses on a slime whose centre is at `centre`.
    pub(super) fn press(&self, centre: Vec3) -> Press {
        let offset = centre - self.block.centre();
        let mut gaps = offset.abs() - self.block.half_extents();
        if offset.y < 0.0 && gaps.y < 0.0 {
            // There is no way out downwards for a slime that is not under it already.
            gaps.y = f32::NEG_INFINITY;
        }
        let axis = gaps.max_position();
        let normal = Vec3::AXES[axis] * offset[axis].signum();
        let face = self.block.centre().dot(normal) + self.block.half_extents()[axis];
        Press { block: self.block, normal, face, speed: self.velocity.dot(normal) }
    }
}

/// The face of a visitor that is turned to the slime.
#[derive(Clone, Copy, Debug)]
pub(super) struct Press {
    block: Block,
    pub(super) normal: Vec3,
    /// How far the face lies along its normal, and how fast it moves that way.
    face: f32,
    speed: f32,
}

impl Press {
    /// How much faster along the normal a particle must move to get clear, if it is in the way.
    pub(super) fn lacking_velocity(&self, position: Vec3, velocity: Vec3, dt: f32) -> Option<f32> {
        let behind = self.face - position.dot(self.normal);
        if behind > REACH || depth(&self.block, position + velocity * dt) <= 0.0 {
            return None;
        }
        let expulsion = if behind > 0.0 { (behind * EXPULSION_RATE).min(FASTEST_EXPULSION) } else { behind / dt };
        Some(self.speed.max(0.0).max(expulsion) + expulsion.min(0.0) - velocity.dot(self.normal))
            .filter(|&lacking| lacking > 0.0)
    }
}
