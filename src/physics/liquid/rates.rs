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
const SUBSTEPS_PER_LISTING: usize = 3;
/// Cohesion is found again after at most this many seconds.
const LONGEST_HOLD: f32 = 1.0 / 59.0;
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
/// Cohesion is held for many substeps, and so also to this many spacings for each such time squared.
const MOST_HELD_COHESION: f32 = 1.1;

/// What holds for all the particles during a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates {
    pub(super) substep_count: usize,
    /// The length of a substep.
    pub(super) dt: f32,
    /// The most substeps from one listing to the next, and those for which cohesion is held.
    pub(super) listed_substeps: usize,
    pub(super) held_substeps: usize,
    /// The velocity that every particle gains in a substep.
    pub(super) gain: Vec3,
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
    /// The substeps that a liquid needs in a step.
    pub(super) fn least_substeps(material: Material, spacing: f32, environment: &Environment) -> usize {
        let speed = if is_runny(material, spacing) { RUNNY[1] } else { THICK[1] };
        environment.substep_count(speed / spacing * (environment.gravity.length() / USUAL_GRAVITY).max(1.0).sqrt())
    }

    /// The liquid behaves alike however many substeps it takes beyond those that it needs.
    pub(super) fn new(material: Material, spacing: f32, environment: &Environment, substep_count: usize) -> Self {
        let (is_runny, least) = (is_runny(material, spacing), Self::least_substeps(material, spacing, environment));
        let stiffness = if is_runny { RUNNY[0] } else { THICK[0] } * (least as f32 / substep_count as f32).powi(2);
        let dt = environment.dt / substep_count as f32;
        let held_substeps = substep_count.div_ceil((environment.dt / LONGEST_HOLD).ceil() as usize);
        let limited = |strength: f32, most: f32| (strength / spacing.powi(3)).min(most / (dt * dt));
        let blend = blend_rate(material, spacing) * dt;
        Self {
            substep_count,
            dt,
            listed_substeps: SUBSTEPS_PER_LISTING * substep_count / least,
            held_substeps,
            gain: environment.gravity / spacing * dt,
            speed_cap: SPEED_CAP / spacing,
            stiffness,
            blend: blend / (1.0 + blend * blend).sqrt(),
            is_runny,
            drag: material.drag * dt / (WALL_SHARE * spacing),
            cohesion: limited(material.cohesion, MOST_COHESION)
                .min(MOST_HELD_COHESION / (held_substeps as f32 * dt).powi(2)),
            adhesion: limited(material.adhesion, MOST_ADHESION),
            tack: limited(material.tack, MOST_TACK) * dt * dt,
            kept: 1.0,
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

fn blend_rate(material: Material, spacing: f32) -> f32 {
    material.viscosity / (BLEND_VISCOSITY * spacing * spacing)
}

fn is_runny(material: Material, spacing: f32) -> bool {
    material.tack == 0.0
        && blend_rate(material, spacing) * spacing / RUNNY[1] * (SUBSTEPS_PER_LISTING as f32) < RUNNY_BLEND
}
