//! Coming back from a scramble or a mirroring, by shape matching: Müller, Heidelberger, Teschner and Gross, "Meshless
//! Deformations Based on Shape Matching" (2005).
//!
//! Springs cannot tell a cell from its mirror image, so they go slack, and a damped spring pulls each particle to its
//! place in the whole shape about the slime's centre instead. That spring starts weak, so that the wreck slumps and can be seen,
//! and tightens until the shape stands.

use glam::Quat;

use crate::physics::contact::View;
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{Material, SoftBody};

/// The pull's angular frequency at its start and at its end. It is constant through a tick, so it must stay well under
/// the rate of ticks.
const FREQUENCIES: [f32; 2] = [4.0, 40.0];
/// It rises over this many ticks.
const TIGHTENING_TICKS: u32 = 90;
const DAMPING_RATIO: f32 = 0.55;
/// The springs take over once it is this near to its shape, as a share of its size.
const RECOVERED_DISTORTION: f32 = 0.012;
/// They take over after this many ticks in any case.
const LONGEST_RECOVERY_TICKS: u32 = 150;
/// Slack springs keep a trace of stiffness, in m²/s², so that they are still drawn.
const SLACK_STIFFNESS: f32 = 1e-4;

pub(super) fn slackened(material: Material) -> Material {
    Material { stiffness: SLACK_STIFFNESS, posture: 0.0, is_protected: false, ..material }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Recovery {
    /// A wreck has no rotation of its own, so it keeps the one that the slime had.
    rotation: Quat,
    ticks: u32,
}

impl Recovery {
    pub(super) fn new(rotation: Quat) -> Self {
        Self { rotation, ticks: 0 }
    }

    pub(super) fn rotation(&self) -> Quat {
        self.rotation
    }

    /// Pulls on the particles for the next tick.
    pub(super) fn accelerate(&self, body: &mut SoftBody, colliders: View) {
        let share = (self.ticks as f32 / TIGHTENING_TICKS as f32).min(1.0);
        let frequency = FREQUENCIES[0] + (FREQUENCIES[1] - FREQUENCIES[0]) * share.powi(3);
        let (fit, whole) = (*body.fit(), body.free_placement(body.fit().centre, self.rotation, colliders));
        // A shape that has to make room is braked as a whole, or it would be thrown clear.
        let is_cramped = fit.centre.distance(whole.translation.into()) > 0.0;
        let drift = if is_cramped { glam::Vec3::ZERO } else { fit.velocity };
        body.accelerate(|body, particle| {
            let way = whole.transform_point3(body.rest()[particle]) - body.positions()[particle];
            (way * frequency - (body.velocities()[particle] - drift) * (2.0 * DAMPING_RATIO)) * frequency
        });
    }

    /// What is left of it after another tick.
    pub(super) fn advanced(self, body: &SoftBody) -> Option<Self> {
        let is_over = body.distortion() < RECOVERED_DISTORTION || self.ticks == LONGEST_RECOVERY_TICKS;
        (!is_over).then_some(Self { ticks: self.ticks + 1, ..self })
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.rotation]);
        hash.add(&[self.ticks]);
    }
}
