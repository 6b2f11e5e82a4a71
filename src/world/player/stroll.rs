//! What the player does while nobody drives them: a round of the garden, with pauses.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::characters::controls::{Controls, heading_of};
use crate::physics::hash::StateHash;

/// Each stop's x and z, and the ticks spent there.
pub(in crate::world) type Round = [(Vec2, u32); 6];

pub(super) const GARDEN_ROUND: Round = [
    (Vec2::new(-2.0, -1.5), 70),
    (Vec2::new(-3.0, 1.0), 0),
    (Vec2::new(-1.5, -1.0), 0),
    (Vec2::new(1.5, -2.0), 90),
    (Vec2::new(3.5, 1.5), 50),
    (Vec2::new(3.0, -1.0), 0),
];
const NEAR_ENOUGH: f32 = 0.4;
/// After this many ticks on one leg something must be in the way, so the player hops...
const TICKS_BEFORE_HOPPING: u32 = 150;
/// ...and after this many, makes for the next stop.
const TICKS_BEFORE_GIVING_UP: u32 = 300;

#[derive(Clone, Debug, Default)]
pub(super) struct Stroll {
    stop: usize,
    ticks_walked: u32,
    ticks_to_rest: u32,
}

impl Stroll {
    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.stop as u32, self.ticks_walked, self.ticks_to_rest]);
    }

    /// The controls for this tick, for a player whose feet are at `position`.
    pub(super) fn steer(&mut self, position: Vec3, round: &Round) -> Controls {
        if self.ticks_to_rest > 0 {
            self.ticks_to_rest -= 1;
            return Controls::default();
        }
        let (goal, rest) = round[self.stop];
        let way = goal - position.xz();
        self.ticks_walked += 1;
        if way.length() < NEAR_ENOUGH || self.ticks_walked > TICKS_BEFORE_GIVING_UP {
            *self = Self { stop: (self.stop + 1) % round.len(), ticks_walked: 0, ticks_to_rest: rest };
        }
        let jump = self.ticks_walked > TICKS_BEFORE_HOPPING;
        Controls {
            forward: true,
            jump,
            heading: heading_of(Vec3::new(way.x, 0.0, way.y)).to_degrees(),
            ..Controls::default()
        }
    }
}
