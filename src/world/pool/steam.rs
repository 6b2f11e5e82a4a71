//! The puffs that rise where lava meets water or jelly. They touch nothing.

use glam::Vec3;

use crate::characters::DT;
use crate::physics::hash::StateHash;

/// There are never more than this many.
const MOST_PUFFS: usize = 160;
/// No more than this many begin in a tick.
const MOST_NEW_PUFFS: usize = 2;
/// A puff lasts between these numbers of seconds.
const LIVES: [f32; 2] = [0.7, 1.3];
/// It sets off at up to this speed to the side.
const SCATTER: f32 = 1.1;
const RISING: Vec3 = Vec3::new(0.0, 1.7, 0.0);
/// It takes on the rising velocity at this rate, per second.
const DRAG: f32 = 2.5;
/// Its greatest edge is between these lengths.
const SIZES: [f32; 2] = [0.12, 0.3];

#[derive(Clone, Copy, Debug)]
pub(super) struct Puff {
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
    /// From 0 to 1. A large one lasts longer.
    bulk: f32,
    /// The share of its life that is over.
    age: f32,
}

impl Puff {
    /// The length of its edge. It swells quickly, and then dwindles.
    pub(super) fn size(&self) -> f32 {
        let [smallest, largest] = SIZES;
        (smallest + (largest - smallest) * self.bulk) * (0.3 + 4.0 * self.age).min(2.0 - 2.0 * self.age).min(1.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Steam(Vec<Puff>);

impl Steam {
    pub(super) fn puffs(&self) -> &[Puff] {
        &self.0
    }

    /// Lets off puffs at a few of the `places`. Each comes with three numbers from 0 to 1 that look random.
    pub(super) fn hiss(&mut self, places: &[(Vec3, Vec3)]) {
        let chosen = places.iter().step_by(places.len().div_ceil(MOST_NEW_PUFFS).max(1));
        for &(position, quirk) in chosen.take(MOST_PUFFS - self.0.len()) {
            let velocity = ((quirk - 0.5) * (2.0 * SCATTER)).with_y(RISING.y);
            self.0.push(Puff { position, velocity, bulk: quirk.y, age: 0.0 });
        }
    }

    pub(super) fn step(&mut self) {
        self.0.retain_mut(|puff| {
            puff.velocity = puff.velocity.lerp(RISING, DRAG * DT);
            puff.position += puff.velocity * DT;
            puff.age += DT / (LIVES[0] + (LIVES[1] - LIVES[0]) * puff.bulk);
            puff.age < 1.0
        });
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        self.0.iter().for_each(|puff| hash.add(&[puff.position.extend(puff.age), puff.velocity.extend(puff.bulk)]));
    }
}
