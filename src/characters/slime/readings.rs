//! What can be read from a slime.

use glam::Vec3;
use rand::RngExt;

use super::{GRAVITY, Slime};
use crate::characters::droplets::Droplet;
use crate::characters::{CAPES, PLAYERS, PhysicsSettings};
use crate::physics::colliders::{Block, Collider, Shape};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;

/// The player is stopped at this share of the slime's size from its centre. That is a little inside it, so that the
/// player dents and shoves it, but can never crush it.
const CORE: f32 = 0.42;
/// The top that the player bounces on lies this share of its size above its foot, and no more than the second share
/// above its centre. It gives way by the third.
const TOP: f32 = 0.96;
const TOP_OVER_CENTRE: f32 = 0.65;
const GIVE: f32 = 0.42;

/// Per unit mass.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Energy {
    pub(crate) kinetic: f32,
    pub(crate) elastic: f32,
    /// From a height of 0.
    pub(crate) potential: f32,
}

impl Energy {
    pub(crate) fn total(&self) -> f32 {
        self.kinetic + self.elastic + self.potential
    }
}

impl Slime {
    /// No other slime of its scene has had the same.
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    /// Its mass is in tonnes, and its face is at +Z.
    pub(crate) fn body(&self) -> &SoftBody {
        &self.body
    }

    /// The length of its edge at rest.
    pub(crate) fn size(&self) -> f32 {
        self.body.lattice().size.x
    }

    /// Particles along each edge.
    pub(crate) fn side(&self) -> usize {
        self.body.lattice().counts.x as usize
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.body.fit().centre
    }

    /// What the player runs into and bounces on, and what cloth lies on.
    pub(crate) fn colliders(&self) -> [Collider; 2] {
        let (centre, size) = (self.centre(), self.size());
        let mut core = Block::about(centre, Vec3::splat(CORE * size));
        core.max.y = (self.body.bounds().min.y + TOP * size).min(centre.y + TOP_OVER_CENTRE * size);
        [
            Collider { filter: PLAYERS, give: GIVE * size, ..Collider::moving(Shape::Block(core), self.motion) },
            Collider { filter: CAPES, ..Collider::moving(Shape::Box(self.body.best_fit()), self.motion) },
        ]
    }

    pub(crate) fn energy(&self, physics: &PhysicsSettings) -> Energy {
        let potential = GRAVITY * physics.gravity * self.centre().y;
        Energy { kinetic: self.body.kinetic_energy(), elastic: self.body.elastic_energy(), potential }
    }

    pub(crate) fn droplets(&self) -> &[Droplet] {
        self.droplets.all()
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        self.body.hash(hash);
        self.drive.hash(hash);
        hash.add(&[self.landing_speed]);
        self.droplets.hash(hash);
        self.grab.iter().for_each(|grab| grab.hash(hash));
        self.trick.iter().for_each(|trick| trick.hash(hash));
        self.whim.hash(hash);
        self.recovery.iter().for_each(|recovery| recovery.hash(hash));
        self.joining.iter().for_each(|joining| joining.hash(hash));
        hash.add(&[self.motion.velocity, self.motion.spin]);
        hash.add(&[self.size(), self.goal_size]);
        hash.add(self.unlimited_size.as_slice());
        hash.add(&[
            self.rebound_ticks,
            self.tacky_ticks,
            self.snagged_ticks,
            self.calm_ticks,
            self.random.clone().random(),
        ]);
    }
}
