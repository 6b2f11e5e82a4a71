//! A floor with walls and blocks, for the characters' tests.

use super::{PhysicsSettings, Surroundings};
use crate::model::Shelf;
use crate::physics::contact::{Aabb, Collider, Colliders, Shape};

#[derive(Clone, Debug, Default)]
pub(super) struct Arena {
    pub(super) walls: Option<f32>,
    /// Each is the collider of the same index.
    pub(super) blocks: Vec<Aabb>,
    pub(super) moving: Vec<Collider>,
    pub(super) physics: PhysicsSettings,
    pub(super) shelf: Shelf,
}

impl Arena {
    pub(super) fn new(walls: Option<f32>, blocks: &[Aabb]) -> Self {
        Self { walls, blocks: blocks.to_vec(), ..Self::default() }
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(Surroundings) -> T) -> T {
        let blocks = self.blocks.iter().map(|&block| Collider::fixed(Shape::Aabb(block)));
        let planes = self.walls.into_iter().flat_map(Collider::walls).chain([Collider::floor()]);
        let colliders: Colliders = blocks.chain(planes).chain(self.moving.clone()).collect();
        work(Surroundings { colliders: &colliders, physics: &self.physics, shelf: &self.shelf })
    }
}
