//! From a material in metres and seconds to what one substep does, in spacings.

use glam::Vec3;

use super::{Material, SPEED_CAP};
use crate::physics::Environment;

/// The pressure for each unit of excess density, and the substeps in a second for each spacing in a metre. Together they
/// set the speed of sound, and with that how far the liquid is squeezed under its own weight. Water boils at a stiffness
/// of 2.7. A thick or tacky liquid does so sooner, so it is softer and takes more substeps.
const RUNNY: [f32; 2] = [2.25, 22.5];
const THICK: [f32; 2] = [1.2, 29.0];
/// Past this gravity the substeps grow in number with its root.
const USUAL_GRAVITY: f32 = 10.0;
/// Neighbours are listed again after at most this many substeps.
pub(super) const SUBSTEPS_PER_LISTING: usize = 3;
/// The viscosity that a whole blend in each substep gives, in spacings squared for each substep.
const BLEND_VISCOSITY: f32 = 0.18;
/// A liquid is runny if its blends between two listings add up to less than this. It gets them all at once.
const RUNNY_BLEND: f32 = 0.4;
/// The share of solid around a particle that lies against a wall.
const WALL_SHARE: f32 = 0.125;
/// Cohesion, adhesion and tack are held to these, in spacings for each substep squared. More would boil.
const MOST_COHESION: f32 = 0.03;
const MOST_ADHESION: f32 = 0.015;
const MOST_TACK: f32 = 0.015;
/// Cohesion is held for a whole step, and so also to this many spacings for each step squared.
const MOST_HELD_COHESION: f32 = 1.1;

/// What holds for all the particles during a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rates {
    pub(super) substep_count: usize,
    /// The length of a substep.
    pub(super) dt: f32,
    pub(super) gravity: Vec3,
    pub(super) speed_cap: f32,
    /// The pressure for each unit of excess density, as a move.
    pub(super) stiffness: f32,
    /// The share of the way to its neighbours' mean velocity that a particle goes in a substep.
    pub(super) blend: f32,
    is_runny: bool,
    /// The share of its velocity along a solid that a particle loses, for each unit of solid around it.
    pub(super) drag: f32,
    /// The accelerations up the slope of the liquid, and up that of the solid around a particle.
    pub(super) cohesion: f32,
    pub(super) adhesion: f32,
    /// The strength of the springs between neighbours, as a move.
    pub(super) tack: f32,
    /// The share of its velocity that a particle keeps.
    pub(super) kept: f32,
}

impl Rates {
    /// All motion is damped at the rate `damping`.
    pub(super) fn new(material: Material, spacing: f32, environment: &Environment, damping: f32) -> Self {
        let blend_rate = material.viscosity / (BLEND_VISCOSITY * spacing * spacing);
        let is_runny =
            material.tack == 0.0 && blend_rate * spacing / RUNNY[1] * (SUBSTEPS_PER_LISTING as f32) < RUNNY_BLEND;
        let [stiffness, speed] = if is_runny { RUNNY } else { THICK };
        let weight = (environment.gravity.length() / USUAL_GRAVITY).max(1.0).sqrt();
        let substep_count = environment.substep_count(speed / spacing * weight);
        let dt = environment.dt / substep_count as f32;
        let limited = |strength: f32, most: f32| (strength / spacing.powi(3)).min(most / (dt * dt));
        let blend = blend_rate * dt;
        Self {
            substep_count,
            dt,
            gravity: environment.gravity / spacing,
            speed_cap: SPEED_CAP / spacing,
            stiffness,
            blend: blend / (1.0 + blend * blend).sqrt(),
            is_runny,
            drag: material.drag * dt / (WALL_SHARE * spacing),
            cohesion: limited(material.cohesion, MOST_COHESION).min(MOST_HELD_COHESION / environment.dt.powi(2)),
            adhesion: limited(material.adhesion, MOST_ADHESION),
            tack: limited(material.tack, MOST_TACK) * dt * dt,
            kept: (1.0 + dt * damping).recip(),
        }
    }

    /// The rates for the substep with this `index`, of the `count` that follow a listing.
    pub(super) fn of_substep(self, index: usize, count: usize) -> Self {
        match (self.is_runny, index) {
            (false, _) => self,
            (true, 0) => Self { blend: self.blend * count as f32, ..self },
            (true, _) => Self { blend: 0.0, ..self },
        }
    }
}
