//! What can be read from a slime.

use glam::Vec3;
use rand::RngExt;

use super::{GRAVITY, Slime};
use crate::characters::droplets::Droplet;
use crate::characters::{CAPES, PLAYERS, PhysicsSettings};
use crate::physics::colliders::{Block, Collider, Shape};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;

/// The player is stopped by a cube of this half-edge about the slime's centre. It is a little smaller than the
/// slime, so that the player dents and shoves it, but can never crush it.
const CORE: f32 = 0.42;

impl Slime {
    /// Its mass is 1, and its face is at +Z.
    pub(crate) fn body(&self) -> &SoftBody {
        &self.body
    }

    /// Particles along each edge.
    pub(crate) fn side(&self) -> usize {
        self.body.lattice().counts.x as usize
    }

    /// The body's positions, but for the easing after a scramble or a mirroring.
    pub(crate) fn drawn_positions(&self) -> &[Vec3] {
        self.easing.positions().unwrap_or(self.body.positions())
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.body.fit().centre
    }

    /// What the player runs into, and what the cape lies on.
    pub(crate) fn colliders(&self) -> [Collider; 2] {
        let core = Shape::Block(Block::about(self.centre(), Vec3::splat(CORE)));
        [(core, PLAYERS), (Shape::Box(self.body.best_fit()), CAPES)]
            .map(|(shape, filter)| Collider { filter, ..Collider::moving(shape, self.motion) })
    }

    /// Its kinetic, elastic and gravitational energy.
    pub(crate) fn energy(&self, physics: &PhysicsSettings) -> f32 {
        self.body.energy() + GRAVITY * physics.gravity * self.centre().y
    }

    pub(crate) fn droplets(&self) -> &[Droplet] {
        self.droplets.all()
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.body.hash(hash);
        self.drive.hash(hash);
        self.droplets.hash(hash);
        self.grab.iter().for_each(|grab| grab.hash(hash));
        self.trick.iter().for_each(|trick| trick.hash(hash));
        hash.add(&[self.motion.velocity, self.motion.spin]);
        hash.add(&[
            self.rebound_ticks,
            self.snagged_ticks,
            self.calm_ticks,
            self.easing.ticks_left,
            self.random.clone().random(),
        ]);
    }
}
