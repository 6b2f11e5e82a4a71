//! A hole through the blocks, by which the camera sees a character who has gone indoors.
//!
//! It opens only under a roof. Out of doors one can orbit instead, and a wall that is being built must stay in sight.

use glam::Vec3;

use super::camera::Camera;
use super::frame::Frame;
use crate::physics::contact::Aabb;

/// As in `shaders/blocks.wgsl`, it begins this far from the character.
const START: f32 = 0.4;
/// It widens to its radius over this length.
const TAPER: f32 = 1.2;
const RADIUS: f32 = 2.2;
/// A block this far overhead counts as a roof.
const HIGHEST_ROOF: f32 = 24.0;
/// A camera that looks further than this from the character has been drawn back to see the build whole.
const FURTHEST_FOCUS: f32 = 2.5;

/// One with no radius hides nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Peephole {
    pub(crate) subject: Vec3,
    pub(crate) radius: f32,
    eye: Vec3,
}

impl Peephole {
    pub(crate) fn new(frame: &Frame, Camera { eye, focus }: Camera) -> Self {
        let followed = frame.items.iter().find(|item| frame.followed.first() == Some(&item.part));
        let Some(subject) = followed.map(|item| item.anchor).filter(|own| own.distance(focus) < FURTHEST_FOCUS) else {
            return Self::default();
        };
        let is_blocked = |way: Vec3| {
            let (direction, length) = way.normalize_and_length();
            frame.blocks.grid.cast(subject, direction, length, |block, _| block.family().is_solid()).is_some()
        };
        let is_needed = is_blocked(Vec3::Y * HIGHEST_ROOF) && is_blocked(eye - subject);
        Self { subject, radius: if is_needed { RADIUS } else { 0.0 }, eye }
    }

    /// Whether the blocks are left out at a point. The floor never is.
    pub(crate) fn hides(&self, point: Vec3) -> bool {
        let (arm, direction) = (point - self.subject, (self.eye - self.subject).normalize_or(Vec3::Y));
        let along = arm.dot(direction);
        arm.y > 0.0 && (arm - direction * along).length() < self.radius * ((along - START) / TAPER).min(1.0)
    }

    pub(crate) fn may_reach(&self, bounds: &Aabb) -> bool {
        self.radius > 0.0 && bounds.grown(self.radius).clip(self.subject, self.eye).is_some()
    }
}
