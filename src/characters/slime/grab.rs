//! Holding the slime with the mouse.
//!
//! The hand is a damped spring. A limited part of its force goes to the particles that it holds, which pulls them out
//! in a bulge, and the rest carries the whole slime, so that no yank can tear it.

use glam::Vec3;

use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;

/// Particles within this distance of the nearest one are held, the nearer the more firmly.
const RADIUS: f32 = 0.45;
/// The hand's spring and damper, per unit mass.
const STIFFNESS: f32 = 180.0;
const DAMPING: f32 = 20.0;
const STRONGEST_PULL: f32 = 90.0;
/// The most that the held particles bear alone.
const STRONGEST_PINCH: f32 = 7.0;
/// A hand that is further away pulls no harder.
const LONGEST_REACH: f32 = 2.5;
/// How quickly the swing of a held slime dies away, per second.
const SWING_DAMPING: f32 = 3.0;

#[derive(Clone, Debug)]
pub(super) struct Grab {
    /// The held place in the undeformed cube, which outlasts a change of lattice.
    anchor: Vec3,
    /// From the hand to the middle of the held particles, when it took hold.
    offset: Vec3,
    pub(super) hand: Vec3,
}

impl Grab {
    pub(super) fn new(body: &SoftBody, at: Vec3) -> Self {
        let distances = body.positions().iter().map(|position| position.distance_squared(at));
        let nearest = distances.zip(&body.lattice().rest).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut grab = Self { anchor: nearest.map_or(Vec3::ZERO, |(_, &rest)| rest), offset: Vec3::ZERO, hand: at };
        grab.offset = grab.held(body).0 - at;
        grab
    }

    fn firmness(&self, rest: Vec3) -> f32 {
        (1.0 - rest.distance_squared(self.anchor) / (RADIUS * RADIUS)).max(0.0).powi(2)
    }

    /// The middle of the held particles, and their mass.
    fn held(&self, body: &SoftBody) -> (Vec3, f32) {
        let weights =
            body.lattice().rest.iter().zip(&body.lattice().masses).map(|(&rest, mass)| mass * self.firmness(rest));
        let mass: f32 = weights.clone().sum();
        (weights.zip(body.positions()).map(|(weight, &position)| position * weight).sum::<Vec3>() / mass, mass)
    }

    pub(super) fn accelerate(&self, body: &mut SoftBody) {
        let ((middle, held_mass), fit) = (self.held(body), *body.fit());
        let spring = (self.hand + self.offset - middle).clamp_length_max(LONGEST_REACH) * STIFFNESS;
        let pull = (spring - fit.velocity * DAMPING).clamp_length_max(STRONGEST_PULL);
        let pinch = (spring / 2.0).clamp_length_max(STRONGEST_PINCH);
        body.accelerate(|body, particle| {
            let swing = fit.spin.cross(body.positions()[particle] - fit.centre);
            pull - pinch + pinch * (self.firmness(body.lattice().rest[particle]) / held_mass) - swing * SWING_DAMPING
        });
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.anchor, self.offset, self.hand]);
    }
}
