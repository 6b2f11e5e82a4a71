//! Colliders with a mass, as they give way within a step.
//!
//! The owner has said how such a collider moves through the step. All that is kept here is how far the contacts have
//! taken it from that motion.

use glam::{Vec3, Vec3A};

use crate::physics::Environment;
use crate::physics::contact::{Inertia, Kind, Piece};

/// A body holds a collider up if it bears this share of its weight.
const LEAST_SUPPORT: f32 = 0.2;

/// What a step did to a group of colliders, beyond the motion that they were given.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deflection {
    pub(crate) velocity: Vec3,
    pub(crate) offset: Vec3,
    /// The kind of solid body that held them up, if one did.
    pub(crate) footing: Option<Kind>,
}

#[derive(Debug)]
pub(super) struct Rigid {
    collider: usize,
    inertia: Inertia,
    /// One of the bodies that may touch it. It moves on with that body's island.
    pub(super) companion: usize,
    fall: Vec3,
    velocity: Vec3,
    spin: Vec3,
    /// How far it has been moved, and turned.
    pub(super) offset: Vec3,
    pub(super) turn: Vec3,
    received: Vec3,
    footing: Option<Kind>,
}

impl Rigid {
    pub(super) fn new(piece: &Piece, inertia: Inertia, companion: usize, environment: &Environment) -> Self {
        let fall =
            Vec3::select(inertia.mobility.cmpgt(Vec3::ZERO), environment.gravity * inertia.gravity_scale, Vec3::ZERO);
        let (motion, half_step) = (piece.motion.unwrap_or_default(), environment.dt / 2.0);
        let [velocity, offset, turn] = match inertia.is_followed {
            // A motion that has the fall in it is the mean over the step, and so is too fast at first.
            true => [fall * -half_step, Vec3::ZERO, Vec3::ZERO],
            // An engine applies the impulses where the collider now is. They are those of the time around that moment only
            // if it runs half a step ahead. Otherwise they would lag, and pump energy into every bounce.
            false => [Vec3::ZERO, motion.velocity * half_step, motion.spin * half_step],
        };
        let (collider, spin, received) = (piece.collider, Vec3::ZERO, Vec3::ZERO);
        Self { collider, inertia, companion, fall, velocity, spin, offset, turn, received, footing: None }
    }

    pub(super) fn has(&self, collider: usize, inertia: &Inertia) -> bool {
        self.collider == collider || (inertia.group.is_some() && self.inertia.group == inertia.group)
    }

    /// The velocity that it has gained at the point that is `arm` from its centre.
    #[inline]
    pub(super) fn velocity_at(&self, arm: Vec3A) -> Vec3A {
        Vec3A::from(self.velocity) + Vec3A::from(self.spin).cross(arm)
    }

    /// How much speed that point gains along a unit `direction`, for each unit of impulse along it.
    pub(super) fn mobility(&self, arm: Vec3, direction: Vec3) -> f32 {
        let lever = arm.cross(direction);
        direction.dot(self.inertia.mobility * direction) + lever.dot(self.inertia.turning * lever)
    }

    #[inline]
    pub(super) fn push(&mut self, arm: Vec3A, impulse: Vec3A) {
        self.received += Vec3::from(impulse);
        self.velocity += self.inertia.mobility * Vec3::from(impulse);
        self.spin += self.inertia.turning * Vec3::from(arm.cross(impulse));
    }

    pub(super) fn accelerate(&mut self, dt: f32) {
        self.velocity += self.fall * dt;
    }

    pub(super) fn drift(&mut self, dt: f32) {
        (self.offset, self.turn) = (self.offset + self.velocity * dt, self.turn + self.spin * dt);
    }

    /// Notes that a body of some kind presses on it with a `force`.
    pub(super) fn note_force(&mut self, kind: Kind, force: Vec3) {
        let lift = -(self.inertia.mobility * force).dot(self.fall);
        if kind != Kind::Liquid && lift > LEAST_SUPPORT * self.fall.length_squared() {
            self.footing = Some(kind);
        }
    }

    pub(super) fn deflection(&self, group: u32) -> Option<Deflection> {
        let velocity = self.inertia.mobility * self.received;
        (self.inertia.group == Some(group) && velocity != Vec3::ZERO).then_some(Deflection {
            velocity,
            offset: self.offset,
            footing: self.footing,
        })
    }
}
