//! The shapes that simulations collide with. The world passes them in; simulations never see each other.

use glam::{Quat, Vec3};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Block {
    pub(crate) fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn half_extents(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }
}

/// A box in any orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OrientedBox {
    pub(crate) centre: Vec3,
    pub(crate) half_extents: Vec3,
    pub(crate) rotation: Quat,
}

/// Everything that stands still. The floor is always there, at y = 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arena {
    /// Four endlessly tall walls stand this far from the origin along X and Z. Without them the floor is endless.
    pub(crate) walls: Option<f32>,
    /// Solid blocks that stand on the floor. They may touch each other and the walls.
    pub(crate) blocks: Vec<Block>,
}
