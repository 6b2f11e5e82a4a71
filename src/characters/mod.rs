//! The slimes, the player, the capes, the banners, the sheets and the blobs. They know nothing of meshes, files or the clock.
//!
//! Their bodies are in a space, which they never step. In each tick a character first prepares, by pushing its bodies, and
//! concludes once the space has stepped.

#[cfg(test)]
mod arena;
pub(crate) mod banner;
pub(crate) mod blobs;
pub(crate) mod cape;
pub(crate) mod controls;
pub(crate) mod droplets;
mod footing;
pub(crate) mod player;
pub(crate) mod sheet;
pub(crate) mod slime;
pub(crate) mod wind;

use glam::Vec3;

pub(crate) use self::footing::{HONEY_FRICTION, ICE_FRICTION};
use crate::model::Shelf;
use crate::physics::contact::{Collider, Colliders, Filter, Motion, Shape};
use crate::physics::space::Space;
use crate::physics::{Environment, GRAVITY};

/// Ticks in a simulated second.
pub(crate) const TICK_RATE: u32 = 60;

/// The length of a tick, in seconds.
pub(crate) const DT: f32 = 1.0 / TICK_RATE as f32;

/// The kinds of body. A collider names those that meet it.
pub(crate) const SLIMES: Filter = Filter(1);
pub(crate) const PLAYERS: Filter = Filter(2);
/// The player's own cape, which meets their limbs in its own frame.
const WORN: Filter = Filter(4);
const CLOTH: Filter = Filter(8);
pub(crate) const LIQUID: Filter = Filter(16);

parameters! {
    /// What holds for everything in the scene.
    struct PhysicsSettings {
        /// A multiplier on the gravity of the slimes, the player, all cloth and all liquid. Jumps leave the ground just
        /// as fast, so they go higher when it is low. At 0, whatever leaves the ground floats away.
        #[schemars(title = "Gravity", range(min = 0.0, max = 2.0), extend("unit" = "×"))]
        gravity: f32 = 1.0,
    }
}

/// Where the characters are: among some colliders, under some gravity, with some models at hand.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) colliders: &'a Colliders,
    pub(crate) physics: &'a PhysicsSettings,
    pub(crate) shelf: &'a Shelf,
}

impl<'a> Surroundings<'a> {
    pub(crate) fn gravity(self) -> Vec3 {
        Vec3::NEG_Y * (GRAVITY * self.physics.gravity)
    }

    /// One tick, for a kind of body.
    fn environment(self, kind: Filter) -> Environment<'a> {
        Environment { colliders: self.colliders.view(kind), gravity: self.gravity(), dt: DT }
    }

    /// Advances the bodies by one tick.
    pub(crate) fn step(self, space: &mut Space) {
        space.step(self.colliders, self.gravity(), DT);
    }
}

/// A box, or many boxes, whose top throws the slimes and the player back up. The player sinks into it, as into a slime.
pub(crate) fn trampoline(shape: Shape) -> [Collider; 2] {
    const GIVE: f32 = 0.3;
    [
        Collider { give: GIVE, filter: PLAYERS.opposite(), ..Collider::fixed(shape.clone()) },
        Collider { give: GIVE, filter: PLAYERS, ..Collider::moving(shape, Motion::default()) },
    ]
}
