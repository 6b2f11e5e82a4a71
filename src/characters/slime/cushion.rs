//! Soft padding round the edges and corners of blocks.
//!
//! Only particles collide, so a bare edge would reach between them and catch one like a barb. A cushion is the plane
//! that touches a block at its nearest point to the slime's centre. Particles near the block that have got behind
//! that plane are pushed back by a spring, which spreads an edge's load and lets the surface slide round it. A slime
//! that lies flat against a face has no particle behind the plane, and feels nothing.

use glam::Vec3;

use super::obstacles::{Obstacles, SKIN, depth};
use crate::physics::colliders::Block;

/// The padding fades to nothing at this distance from the block.
const THICKNESS: f32 = 0.3;
/// Per unit mass. The force is explicit, so this must stay well under one over the square of a substep.
const STIFFNESS: f32 = 30_000.0;
/// A particle that is further behind the plane is pushed no harder.
const DEEPEST: f32 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cushion {
    /// The block's index in the arena.
    pub(super) index: usize,
    block: Block,
    point: Vec3,
    normal: Vec3,
}

impl Cushion {
    /// The cushions that a slime with its centre at `centre` meets.
    pub(super) fn all(obstacles: &Obstacles, centre: Vec3) -> impl Iterator<Item = Self> {
        let nearest = move |block: &Block| centre.clamp(block.min, block.max);
        obstacles.blocks().iter().filter_map(move |&(index, block)| {
            let point = nearest(&block);
            // Where a nearer block touches this one, there is a seam and no edge.
            let is_seam = obstacles.blocks().iter().any(|(_, other)| {
                depth(other, point) > -SKIN && nearest(other).distance_squared(centre) < point.distance_squared(centre)
            });
            (centre - point).try_normalize().filter(|_| !is_seam).map(|normal| Self { index, block, point, normal })
        })
    }

    /// The acceleration of a particle at `position`, if there is any.
    #[inline]
    pub(super) fn push(&self, position: Vec3) -> Option<Vec3> {
        let behind = (self.point - position).dot(self.normal);
        if behind <= 0.0 {
            return None;
        }
        let nearness = 1.0 - position.distance(position.clamp(self.block.min, self.block.max)) / THICKNESS;
        (nearness > 0.0).then(|| self.normal * (STIFFNESS * behind.min(DEEPEST) * nearness * nearness))
    }
}
