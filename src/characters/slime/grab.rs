//! Holding the slime with the mouse.
//!
//! The hand is a damped spring. A limited part of its force goes to the particles that it holds, which pulls them out
//! in a bulge, and the rest carries the whole slime, so that no yank can tear it.

use glam::Vec3;

use crate::physics::contact::{Aabb, Obstacles, View};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{HORIZON, SoftBody};

/// Particles within this share of the slime's size from the nearest one are held, the nearer the more firmly.
const RADIUS: f32 = 0.45;
/// The hand's spring and damper, per unit mass.
const STIFFNESS: f32 = 180.0;
const DAMPING: f32 = 20.0;
const STRONGEST_PULL: f32 = 90.0;
/// The most that the held particles bear alone.
const STRONGEST_PINCH: f32 = 10.0;
/// A hand that is further away pulls no harder.
const LONGEST_REACH: f32 = 2.5;
/// How quickly the swing of a held slime dies away, per second.
const SWING_DAMPING: f32 = 2.6;
/// The hand brings the slime's centre no nearer to a surface than this share of its size, so it cannot crush it.
const CLEARANCE: f32 = 0.4;

#[derive(Clone, Debug)]
pub(super) struct Grab {
    /// The held place in the undeformed cube of edge 1, which outlasts a change of lattice or of size.
    anchor: Vec3,
    /// From the hand to the middle of the held particles, when it took hold.
    offset: Vec3,
    pub(super) hand: Vec3,
}

impl Grab {
    pub(super) fn new(body: &SoftBody, at: Vec3) -> Self {
        let distances = body.positions().iter().map(|position| position.distance_squared(at));
        let nearest = distances.zip(&body.lattice().rest).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut grab = Self {
            anchor: nearest.map_or(Vec3::ZERO, |(_, &rest)| rest / body.lattice().scale),
            offset: Vec3::ZERO,
            hand: at,
        };
        grab.offset = grab.held(body).0 - at;
        grab
    }

    fn firmness(&self, body: &SoftBody, particle: usize) -> f32 {
        (1.0 - (body.lattice().rest[particle] / body.lattice().scale).distance_squared(self.anchor) / (RADIUS * RADIUS))
            .max(0.0)
            .powi(2)
    }

    /// The middle of the held particles, and their mass.
    fn held(&self, body: &SoftBody) -> (Vec3, f32) {
        let weights =
            body.lattice().masses.iter().enumerate().map(|(particle, mass)| mass * self.firmness(body, particle));
        let mass: f32 = weights.clone().sum();
        (weights.zip(body.positions()).map(|(weight, &position)| position * weight).sum::<Vec3>() / mass, mass)
    }

    pub(super) fn accelerate(&self, body: &mut SoftBody, colliders: View) {
        let ((middle, held_mass), fit) = (self.held(body), *body.fit());
        let spring = unobstructed((self.hand + self.offset - middle).clamp_length_max(LONGEST_REACH), body, colliders)
            * STIFFNESS;
        // Damping the held place, and not the centre, leaves the slime free to swing under it.
        let velocity = fit.velocity + fit.spin.cross(middle - fit.centre);
        let pull = (spring - velocity * DAMPING).clamp_length_max(STRONGEST_PULL);
        let pinch = pull.clamp_length_max(STRONGEST_PINCH);
        body.accelerate(|body, particle| {
            let swing = fit.spin.cross(body.positions()[particle] - fit.centre);
            pull - pinch + pinch * (self.firmness(body, particle) / held_mass) - swing * SWING_DAMPING
        });
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.anchor, self.offset, self.hand]);
    }
}

/// What is left of a move of the whole slime when it may press on the surfaces in its way only a little.
fn unobstructed(way: Vec3, body: &SoftBody, colliders: View) -> Vec3 {
    let (centre, size) = (body.fit().centre, body.lattice().scale);
    let probe = centre + way + way.normalize_or_zero() * size;
    let region = Aabb::around([centre, probe]);
    let Some(slide) = Obstacles::for_points(colliders, &region, HORIZON).slide(centre, probe) else { return way };
    slide.contacts.as_slice().iter().fold(way, |way, contact| {
        way + contact.plane.normal * (CLEARANCE * size - contact.plane.height(centre + way)).max(0.0)
    })
}
