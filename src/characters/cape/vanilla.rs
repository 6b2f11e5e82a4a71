//! The unmodded game's cape: a stiff plate, tilted by how far a point that follows the player lags behind.
//!
//! The game applies its rule 20 times a second and interpolates. Here it runs every tick, with the same steady angles.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use crate::characters::player::Player;
use crate::physics::hash::StateHash;
use crate::physics::rotation;

const TICKS_PER_GAME_TICK: f32 = 3.0;
/// The share of the lag that is left after a tick, which makes a steady lag of three of the game's ticks.
const LAG_KEPT: f32 = 0.9;
/// The share of the gap to its target that the bob closes in a tick: 40% in one of the game's.
const BOB_EASE: f32 = 0.157;
const MAX_BOB: f32 = 0.1;
/// Radians of flutter for each block walked.
const FLUTTER_RATE: f32 = 3.6;
/// The pitch, in degrees, of a standing player's cape, and what sneaking adds.
const REST_PITCH: f32 = 6.0;
const SNEAK_PITCH: f32 = 25.0;

/// The state of the game's rule.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Follower {
    /// From the player to the point that follows.
    lag: Vec3,
    bob: f32,
    flutter_phase: f32,
}

impl Follower {
    pub(super) fn step(&mut self, player: &Player) {
        let walked = player.travel().with_y(0.0).length();
        let bob = if player.has_footing() { (walked * TICKS_PER_GAME_TICK).min(MAX_BOB) } else { 0.0 };
        self.lag = (self.lag - player.travel()) * LAG_KEPT;
        self.bob += BOB_EASE * (bob - self.bob);
        self.flutter_phase = (self.flutter_phase + FLUTTER_RATE * walked) % TAU;
    }

    /// Turns a plate that hangs along -Y, with its outside toward -Z, to where the game would have it.
    pub(super) fn rotation(&self, player: &Player) -> Quat {
        let lag = player.rotation().inverse() * self.lag;
        let lean = (-100.0 * lag.z).clamp(0.0, 150.0);
        let flap = (10.0 * lag.y).clamp(-6.0, 32.0) + 32.0 * self.bob * libm::sinf(self.flutter_phase);
        let side = (100.0 * lag.x).clamp(-20.0, 20.0);
        let pitch = REST_PITCH + lean / 2.0 + flap + SNEAK_PITCH * player.crouch();
        let roll = (side / 2.0).to_radians();
        [(Vec3::X, pitch.to_radians()), (Vec3::Z, roll), (Vec3::Y, -roll)]
            .into_iter()
            .fold(player.rotation(), |turn, (axis, angle)| rotation::product(turn, rotation::about(axis, angle)))
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.lag]);
        hash.add(&[self.bob, self.flutter_phase]);
    }
}
