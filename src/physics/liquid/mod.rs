//! Liquid: position-based fluids (Macklin and Müller, 2013), in small steps at a fixed stiffness.
//!
//! No step loses a particle, makes a NaN, or ends with a particle inside or through a fixed collider. Time and memory
//! follow the number of particles, however far apart they are. docs/liquid.md gives the methods and their limits.
//!
//! It may hold several kinds. Density is then counted in particles and not in mass, after Solenthaler and Pajarola,
//! "Density Contrast SPH Interfaces" (2008).
//!
//! Calls take and give metres. Within the module, lengths are in spacings: the distance between particles at rest.

mod batch;
mod bins;
mod cohesion;
mod coupling;
mod displacing;
mod edits;
mod kinds;
mod layering;
mod neighbours;
mod pressure;
mod rates;
mod regrouping;
mod sharing;
mod solids;
mod sorting;
mod spout;
mod step;
#[cfg(test)]
pub(crate) mod tests;
mod workspace;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

pub(crate) use self::batch::read_row;
pub(crate) use self::bins::{Bin, Bins};
pub(crate) use self::edits::{Inflow, MOST_SITES, Seed};
use self::kinds::Mixture;
pub(crate) use self::kinds::{KindSet, MOST_KINDS, Material};
#[cfg(test)]
pub(crate) use self::sharing::FEWEST_SHARED;
pub(crate) use self::spout::Spout;
use self::workspace::Workspace;
use super::Scratch;
use super::contact::{Aabb, Membership};
use super::hash::StateHash;

/// So many take about 300 MB while they are stepped. Their batches of sixteen are numbered in 16 bits.
pub(crate) const MOST_PARTICLES: usize = 500_000;
/// That of water, in kg/m³.
pub(crate) const DENSITY: f32 = 1000.0;
/// No particle moves faster, in m/s.
pub(crate) const SPEED_CAP: f32 = 15.0;
/// No particle goes further from the origin along any axis, in spacings. Beyond this, `f32` is too coarse.
const HORIZON: f32 = 32_000.0;
/// A particle's centre keeps this far from a solid.
const CLEARANCE: f32 = 0.5;
/// Particles that are further apart than this do not feel each other.
const REACH: f32 = 2.0;
/// The sum of the kernel over a cubic lattice, which is the liquid at rest.
const REST_SUM: f32 = 2.4746;

/// One particle, in spacings. It begins with three rows of four numbers, each of which can be loaded at once.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Particle {
    pub(crate) position: Vec3,
    /// Of the liquid alone, as a share of that at rest. A lone drop has 0.4.
    pub(crate) density: f32,
    pub(crate) velocity: Vec3,
    /// How much it is covered, from 0 to 1: by air that it has trapped, or by a crust. That fades, and changes no motion.
    pub(crate) foam: f32,
    /// Its acceleration by surface tension, which is held for a step.
    pull: Vec3,
    /// How many particles were added before it. It wraps round.
    serial: u32,
    /// How far it has soaked away, from 0 to 1.
    soaked: f32,
    /// Tells apart what added it. The solver only carries it along.
    pub(crate) source: u16,
    pub(crate) kind: u8,
    /// The other kinds that it touched at the end of its last step in a mixture.
    pub(crate) touching: KindSet,
}

#[derive(Clone, Debug)]
pub(crate) struct Liquid {
    pub(crate) membership: Membership,
    /// In metres.
    spacing: f32,
    mixture: Mixture,
    /// Each step sorts them, so that those which lie together are listed together.
    particles: Vec<Particle>,
    /// Always the box around the particles' centres.
    bounds: Aabb,
    next_serial: u32,
    /// The root mean square of the particles' speeds after the last step, and the greatest of them, in m/s.
    agitation: f32,
    top_speed: f32,
    /// Whether any of it felt a fixed solid in the last step.
    is_touching: bool,
    /// It grows whenever a particle changes.
    revision: u64,
    workspace: Scratch<Box<Workspace>>,
}

impl Liquid {
    /// No liquid yet. Each particle will stand for a cube with an edge of `spacing`. Every kind starts with this `material`.
    pub(crate) fn new(spacing: f32, material: Material) -> Self {
        Self {
            membership: Membership::default(),
            spacing,
            mixture: Mixture { materials: [material; _], present: KindSet::default() },
            particles: Vec::new(),
            bounds: Aabb::around([]),
            next_serial: 0,
            agitation: 0.0,
            top_speed: 0.0,
            is_touching: false,
            revision: 0,
            workspace: Scratch::default(),
        }
    }

    pub(crate) fn spacing(&self) -> f32 {
        self.spacing
    }

    pub(crate) fn material(&self, kind: u8) -> Material {
        *self.mixture.material(kind)
    }

    pub(crate) fn set_material(&mut self, kind: u8, material: Material) {
        let old = std::mem::replace(&mut self.mixture.materials[usize::from(kind)], material);
        if old != material && self.kinds().has(kind) {
            self.wake();
        }
    }

    /// Those of which it has any particles.
    pub(crate) fn kinds(&self) -> KindSet {
        self.mixture.present
    }

    pub(crate) fn count(&self) -> usize {
        self.particles.len()
    }

    /// The volume that it takes at rest.
    pub(crate) fn volume(&self) -> f32 {
        self.count() as f32 * self.spacing.powi(3)
    }

    /// How far from the origin a particle can be along each axis.
    pub(crate) fn horizon(&self) -> f32 {
        HORIZON * self.spacing
    }

    /// In spacings, and in an order that changes with every step.
    pub(crate) fn particles(&self) -> &[Particle] {
        &self.particles
    }

    pub(crate) fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.particles.iter().map(|particle| particle.position * self.spacing)
    }

    pub(crate) fn velocities(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.particles.iter().map(|particle| particle.velocity * self.spacing)
    }

    /// How many particles have been added since one of its own, and with it.
    pub(crate) fn age_of(&self, particle: &Particle) -> u32 {
        self.next_serial.wrapping_sub(particle.serial)
    }

    /// The box around all the liquid, if there is any.
    pub(crate) fn bounds(&self) -> Option<Aabb> {
        (self.count() > 0).then(|| self.bounds.grown(CLEARANCE).scaled(self.spacing))
    }

    /// Keeps it awake for at least another second.
    pub(crate) fn wake(&mut self) {
        self.membership.sleep.wake();
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.membership.sleep.is_asleep()
    }

    /// Tells the states of one liquid apart without reading its particles, for whoever keeps a mesh of it.
    pub(crate) fn stamp(&self) -> StateHash {
        let mut hash = StateHash::default();
        hash.add(&[self.revision, self.count() as u64]);
        hash.add(&[self.bounds.min, self.bounds.max, Vec3::new(self.spacing, self.agitation, 0.0)]);
        hash
    }

    /// Adds all that decides its later steps, apart from its description.
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.particles);
        hash.add(&[self.agitation, self.top_speed, f32::from(self.is_touching)]);
        hash.add(&[self.next_serial]);
        self.membership.sleep.hash(hash);
    }

    fn note_edit(&mut self) {
        (self.bounds, self.revision) = (bounds_of(&self.particles), self.revision + 1);
        self.mixture.present = self.particles.iter().map(|particle| particle.kind).collect();
        self.wake();
    }
}

#[inline]
fn bounds_of(particles: &[Particle]) -> Aabb {
    let grow = |(min, max): (Vec3A, Vec3A), at: Vec3A| (min.min(at), max.max(at));
    let (min, max) = particles.iter().map(Particle::place).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grow);
    Aabb { min: min.into(), max: max.into() }
}

type Numbers = [f32; size_of::<Particle>() / size_of::<f32>()];

impl Particle {
    /// Its position, in one load.
    #[inline(always)]
    pub(crate) fn place(&self) -> Vec3A {
        Vec3A::from_vec4(self.rows()[0].into())
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> &[[f32; 4]] {
        bytemuck::cast_ref::<_, Numbers>(self).as_chunks().0
    }

    #[inline(always)]
    fn rows_mut(&mut self) -> &mut [[f32; 4]] {
        bytemuck::cast_mut::<_, Numbers>(self).as_chunks_mut().0
    }

    /// Whether it has begun to soak away.
    pub(crate) fn is_soaking(&self) -> bool {
        self.soaked > 0.0
    }

    /// Three numbers from 0 to 1 that look random, and that it keeps for life.
    pub(crate) fn quirk(&self) -> Vec3 {
        // The R3 sequence (Roberts, 2018), in 32-bit fractions.
        const STEPS: [u32; 3] = [0xd1b5_4a33, 0xabc9_8389, 0x8cb9_2ba7];
        Vec3::from(STEPS.map(|step| (step.wrapping_mul(self.serial) >> 8) as f32 / (1 << 24) as f32))
    }
}
