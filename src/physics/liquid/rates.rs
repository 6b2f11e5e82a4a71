//! From materials in metres and seconds to what one substep does, in spacings.

use glam::Vec3;

use super::{KindSet, MOST_KINDS, Material, Mixture, SPEED_CAP};
use crate::physics::Environment;

/// The pressure for each unit of excess density, and the substeps in a second for each spacing in a metre. Together they
/// set the speed of sound, and with that how far the liquid is squeezed under its own weight. Water boils at a stiffness
/// of 2.7. A thick or tacky liquid does so sooner, and so does a mixture, so those are softer and take more substeps.
const RUNNY: [f32; 2] = [2.25, 22.5];
const THICK: [f32; 2] = [1.2, 29.0];
/// Past this gravity the substeps grow in number with its root.
const USUAL_GRAVITY: f32 = 10.0;
/// A light particle is thrown about by the pressure of heavy ones. Past this ratio of densities, the substeps grow in
/// number with its root.
pub(super) const USUAL_CONTRAST: f32 = 2.5;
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
/// Unlike neighbours push each other apart as this much excess density would, which keeps each kind to itself.
const PARTING_EXCESS: f32 = 0.012;
/// A particle begins to foam when it moves through its neighbours at the first of these speeds, in m/s, and is all foam
/// at the second.
const FOAMING_SPEEDS: [f32; 2] = [0.35, 1.5];
/// Foam fades in this many seconds.
const FOAM_LIFE: f32 = 1.1;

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
    /// The pressure between unlike neighbours, as a move of the lightest kind.
    pub(super) parting: f32,
    /// The speeds between which a particle foams, and the foam that it loses in a substep.
    pub(super) foaming_speeds: [f32; 2],
    pub(super) fading: f32,
    pub(super) present: KindSet,
    pub(super) kinds: [KindRates; MOST_KINDS],
    /// The share of its velocity that a particle keeps.
    pub(super) kept: f32,
}

/// What holds for the particles of one kind.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KindRates {
    /// As a multiple of that of the lightest kind.
    pub(super) mass: f32,
    /// The share of the way to its neighbours' mean velocity that a particle goes in a substep.
    pub(super) blend: f32,
    is_runny: bool,
    /// The share of its velocity along a solid that a particle loses, for each unit of solid around it.
    pub(super) drag: f32,
    /// The accelerations up the slope of its own kind, and up that of the solid around a particle.
    pub(super) cohesion: f32,
    pub(super) adhesion: f32,
    /// The strength of the springs between neighbours, as a move.
    pub(super) tack: f32,
}

impl Rates {
    /// The substeps that a liquid needs in a step.
    pub(super) fn least_substeps(mixture: &Mixture, spacing: f32, environment: &Environment) -> usize {
        let count = substeps_for_stiffness(mixture, spacing, environment) as f32;
        (count * (mixture.contrast() / USUAL_CONTRAST).max(1.0).sqrt()).ceil() as usize
    }

    /// The liquid behaves alike however many substeps it takes beyond those that it needs.
    pub(super) fn new(mixture: &Mixture, spacing: f32, environment: &Environment, substep_count: usize) -> Self {
        let least = substeps_for_stiffness(mixture, spacing, environment);
        let stiffness = pace(mixture, spacing)[0] * (least as f32 / substep_count as f32).powi(2);
        let dt = environment.dt / substep_count as f32;
        let held_substeps = substep_count.div_ceil((environment.dt / LONGEST_HOLD).ceil() as usize);
        let limited = |strength: f32, most: f32| (strength / spacing.powi(3)).min(most / (dt * dt));
        let mut kinds = [KindRates::default(); _];
        for kind in mixture.present.iter() {
            let material = mixture.material(kind);
            let blend = blend_rate(material, spacing) * dt;
            kinds[usize::from(kind)] = KindRates {
                mass: material.density / mixture.least_density(),
                blend: blend / (1.0 + blend * blend).sqrt(),
                is_runny: is_runny(material, spacing),
                drag: material.drag * dt / (WALL_SHARE * spacing),
                cohesion: limited(material.cohesion, MOST_COHESION)
                    .min(MOST_HELD_COHESION / (held_substeps as f32 * dt).powi(2)),
                adhesion: limited(material.adhesion, MOST_ADHESION),
                tack: limited(material.tack, MOST_TACK) * dt * dt,
            };
        }
        Self {
            substep_count,
            dt,
            listed_substeps: SUBSTEPS_PER_LISTING * substep_count / least,
            held_substeps,
            gain: environment.gravity / spacing * dt,
            speed_cap: SPEED_CAP / spacing,
            stiffness,
            parting: PARTING_EXCESS * stiffness,
            foaming_speeds: FOAMING_SPEEDS.map(|speed| speed / spacing),
            fading: dt / FOAM_LIFE,
            present: mixture.present,
            kinds,
            kept: 1.0,
        }
    }

    /// The rates for the substep with this `index`, of the `count` that follow a listing.
    pub(super) fn of_substep(mut self, index: usize, count: usize) -> Self {
        for own in self.kinds.iter_mut().filter(|own| own.is_runny) {
            own.blend *= if index == 0 { count as f32 } else { 0.0 };
        }
        self
    }

    pub(super) fn of_kind(&self, kind: u8) -> &KindRates {
        &self.kinds[usize::from(kind) % MOST_KINDS]
    }
}

/// `RUNNY` or `THICK`.
fn pace(mixture: &Mixture, spacing: f32) -> [f32; 2] {
    if mixture.present.only().is_some_and(|kind| is_runny(mixture.material(kind), spacing)) { RUNNY } else { THICK }
}

fn substeps_for_stiffness(mixture: &Mixture, spacing: f32, environment: &Environment) -> usize {
    let speed = pace(mixture, spacing)[1];
    environment.substep_count(speed / spacing * (environment.gravity.length() / USUAL_GRAVITY).max(1.0).sqrt())
}

fn blend_rate(material: &Material, spacing: f32) -> f32 {
    material.viscosity / (BLEND_VISCOSITY * spacing * spacing)
}

fn is_runny(material: &Material, spacing: f32) -> bool {
    material.tack == 0.0
        && blend_rate(material, spacing) * spacing / RUNNY[1] * (SUBSTEPS_PER_LISTING as f32) < RUNNY_BLEND
}
