//! What a driver asks of a character during one tick.

use glam::Vec3;

use crate::physics::hash::StateHash;
use crate::physics::rotation;

/// The held controls. The default is standing still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Controls {
    pub(crate) forward: bool,
    pub(crate) back: bool,
    pub(crate) left: bool,
    pub(crate) right: bool,
    pub(crate) jump: bool,
    pub(crate) sprint: bool,
    pub(crate) sneak: bool,
    /// Where `forward` points, in degrees about +Y: 0 is +Z and 90 is +X.
    pub(crate) heading: f32,
}

impl Controls {
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.forward, self.back, self.left, self.right, self.jump, self.sprint, self.sneak]);
        hash.add(&[self.heading]);
    }

    /// The level unit vector that the movement controls ask for, or zero.
    pub(crate) fn direction(&self) -> Vec3 {
        let axis = |positive: bool, negative: bool| f32::from(positive) - f32::from(negative);
        // Someone facing +Z has +X on their left.
        let local = Vec3::new(axis(self.left, self.right), 0.0, axis(self.forward, self.back));
        rotation::about(Vec3::Y, self.heading.to_radians()) * local.normalize_or_zero()
    }
}

/// The angle about +Y, in radians, from +Z to a direction. Maths libraries disagree on the last bit of an arctangent, so
/// it is taken in double precision.
pub(crate) fn heading_of(direction: Vec3) -> f32 {
    libm::atan2f(direction.x, direction.z)
}
