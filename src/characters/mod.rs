//! The slime, the player, the cape, the banners and the blobs. Each advances by one tick at a time, as a client of `physics`, and
//! knows nothing of meshes, files or the clock.

#[cfg(test)]
mod arena;
pub(crate) mod banner;
pub(crate) mod blobs;
pub(crate) mod cape;
pub(crate) mod controls;
pub(crate) mod droplets;
pub(crate) mod player;
pub(crate) mod slime;
pub(crate) mod wind;

use glam::Vec3;

use crate::physics::Environment;
use crate::physics::colliders::{Block, Collider, Colliders, Filter, Motion, Shape};

/// Ticks in a simulated second.
pub(crate) const TICK_RATE: u32 = 60;

/// The length of a tick, in seconds.
pub(crate) const DT: f32 = 1.0 / TICK_RATE as f32;

/// The kinds of body. The characters show different shapes to each.
const SLIMES: Filter = Filter(1);
const PLAYERS: Filter = Filter(2);
const CAPES: Filter = Filter(4);
/// Cloth that the player does not wear meets all that a cape does, and the player's limbs as well.
const LIMBS: Filter = Filter(128);
const OTHER_CLOTH: Filter = Filter(CAPES.0 | LIMBS.0);

parameters! {
    /// What holds for everything in the scene.
    struct PhysicsSettings {
        /// A multiplier on the gravity of the slime, its droplets, the player and all cloth. Jumps leave the ground just
        /// as fast, so they go higher when it is low. At 0, whatever leaves the ground floats away.
        #[schemars(title = "Gravity", range(min = 0.0, max = 2.0), extend("unit" = "×"))]
        gravity: f32 = 1.0,
    }
}

/// Where the characters are: among some colliders, under some gravity.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) colliders: &'a Colliders,
    pub(crate) physics: &'a PhysicsSettings,
}

impl<'a> Surroundings<'a> {
    /// One tick, for a kind of body that normally falls at `gravity`.
    fn environment(self, kind: Filter, gravity: f32) -> Environment<'a> {
        let gravity = Vec3::NEG_Y * (gravity * self.physics.gravity);
        Environment { colliders: self.colliders.view(kind), gravity, dt: DT }
    }
}

/// A block whose top throws the slimes and the player back up. The player sinks into it, as into a slime.
pub(crate) fn trampoline(block: Block) -> [Collider; 2] {
    const GIVE: f32 = 0.3;
    [
        Collider { give: GIVE, filter: Filter(!PLAYERS.0), ..Collider::fixed(Shape::Block(block)) },
        Collider { give: GIVE, filter: PLAYERS, ..Collider::moving(Shape::Block(block), Motion::default()) },
    ]
}
