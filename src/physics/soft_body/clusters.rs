//! Groups of particles that keep their shape together: the joints between parts, and a figure's posture.
//!
//! Each particle is pulled toward its place in the group's best-fit rigid copy, as in Müller, Heidelberger, Teschner
//! and Gross, "Meshless Deformations Based on Shape Matching" (2005). The fit is weighted by the same stiffnesses as the
//! pull, which makes the pull the gradient of an energy. So it keeps the momentum and the angular momentum.

use glam::{Mat3, Quat, Vec3, Vec3A};

use super::Lattice;
use super::arrays::Vectors;
use super::particles::Particles;
use crate::physics::rotation;

/// A rotation is sought from that of the last substep, in this many steps.
const ROTATION_STEPS: usize = 2;
/// Keeps an inertia invertible when the particles lie in a line.
const INERTIA_PADDING: f32 = 1.0001;

#[derive(Clone, Copy, Debug)]
struct Member {
    particle: u32,
    slot: u32,
    stiffness: f32,
}

#[derive(Debug)]
pub(super) struct Cluster {
    members: Vec<Member>,
    total_stiffness: f32,
    /// The square of the highest angular frequency at which it swings a particle.
    top_frequency_squared: f32,
}

/// The rigid copy that comes closest to a cluster.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    centre: Vec3,
    rest_centre: Vec3,
    rotation: Mat3,
}

impl Match {
    #[inline]
    fn way_to_goal(&self, particles: &Particles, rest: &[Vec3], particle: u32) -> Vec3 {
        let particle = particle as usize;
        self.rotation * (rest[particle] - self.rest_centre) - (particles.positions[particle] - self.centre)
    }
}

/// How a cluster's pull changes as its particles move. It resists all but their rigid motion.
#[derive(Debug, Default)]
pub(super) struct ClusterTangent {
    /// For each particle: its slot, its stiffness times the square of the time step, and the way to it from the centre.
    members: Vec<(usize, f32, Vec3A)>,
    per_total: f32,
    inverse_inertia: Mat3,
}

impl Cluster {
    /// `stiffness` has an entry for every particle of the lattice.
    pub(super) fn new(lattice: &Lattice, particles: impl Iterator<Item = u32>, stiffness: &[f32]) -> Self {
        let member = |particle: u32| Member {
            particle,
            slot: lattice.packing.slot(particle as usize) as u32,
            stiffness: stiffness[particle as usize],
        };
        let members: Vec<Member> = particles.map(member).collect();
        let frequencies = members.iter().map(|own| own.stiffness / lattice.masses[own.particle as usize]);
        Self {
            total_stiffness: members.iter().map(|own| own.stiffness).sum(),
            top_frequency_squared: frequencies.fold(0.0, f32::max),
            members,
        }
    }

    /// Takes `rotation` on to the best fit.
    pub(super) fn fit(&self, particles: &Particles, rotation: &mut Quat) -> Match {
        // Measuring from one of its particles keeps the sums precise far from the origin.
        let (rest, origin) = (particles.rest(), particles.positions[self.members[0].particle as usize]);
        let (mut arms, mut rests, mut moment) = (Vec3A::ZERO, Vec3A::ZERO, [Vec3A::ZERO; 3]);
        for &Member { particle, stiffness, .. } in &self.members {
            let arm = Vec3A::from(particles.positions[particle as usize] - origin) * stiffness;
            let own = rest[particle as usize];
            (arms, rests) = (arms + arm, rests + Vec3A::from(own) * stiffness);
            moment = [moment[0] + arm * own.x, moment[1] + arm * own.y, moment[2] + arm * own.z];
        }
        let rest_centre = Vec3::from(rests) / self.total_stiffness;
        let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(moment[axis] - arms * rest_centre[axis]));
        *rotation = rotation::nearest(Mat3::from_cols(x, y, z), *rotation, ROTATION_STEPS);
        Match {
            centre: origin + Vec3::from(arms) / self.total_stiffness,
            rest_centre,
            rotation: Mat3::from_quat(*rotation),
        }
    }

    /// Adds what its pull gives over `dt` to `impulses`.
    pub(super) fn pull(&self, fit: &Match, particles: &Particles, dt: f32, impulses: &mut Vectors) {
        let (rest, mut total) = (particles.rest(), Vec3::ZERO);
        let mut add = |slot: u32, impulse: Vec3| impulses.set(slot as usize, impulses.get(slot as usize) + impulse);
        for &Member { particle, slot, stiffness } in &self.members {
            let impulse = fit.way_to_goal(particles, rest, particle) * (stiffness * dt);
            add(slot, impulse);
            total += impulse;
        }
        // A joint is so stiff that the rounding of its centre alone would push the body along.
        let excess = total / self.total_stiffness;
        self.members.iter().for_each(|member| add(member.slot, excess * -member.stiffness));
    }

    /// The share of its pull that is stable over `dt` without a tangent.
    pub(super) fn stable_share(&self, dt: f32) -> f32 {
        (self.top_frequency_squared * dt * dt).max(1.0).recip()
    }

    pub(super) fn linearise(&self, fit: &Match, particles: &Particles, dt: f32, tangent: &mut ClusterTangent) {
        let mut spread = Mat3::ZERO;
        tangent.members.clear();
        for &Member { particle, slot, stiffness } in &self.members {
            let (arm, weight) = (particles.positions[particle as usize] - fit.centre, stiffness * dt * dt);
            tangent.members.push((slot as usize, weight, arm.into()));
            let share = arm * (stiffness / self.total_stiffness);
            spread += Mat3::from_cols(share * arm.x, share * arm.y, share * arm.z);
        }
        let trace = (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) * INERTIA_PADDING + 1e-10;
        tangent.per_total = (self.total_stiffness * dt * dt).recip();
        tangent.inverse_inertia = (Mat3::from_diagonal(Vec3::splat(trace)) - spread).inverse();
    }

    pub(super) fn energy(&self, particles: &Particles, mut rotation: Quat) -> f32 {
        let (fit, rest) = (self.fit(particles, &mut rotation), particles.rest());
        let stored = |own: &Member| own.stiffness * fit.way_to_goal(particles, rest, own.particle).length_squared();
        self.members.iter().map(stored).sum::<f32>() / 2.0
    }
}

impl ClusterTangent {
    /// Adds the impulse that moving at `velocities` for one time step would take away.
    pub(super) fn resist(&self, velocities: &Vectors, impulses: &mut Vectors) {
        let (mut linear, mut angular) = (Vec3A::ZERO, Vec3A::ZERO);
        for &(slot, weight, arm) in &self.members {
            let weighted = Vec3A::from(velocities.get(slot)) * weight;
            (linear, angular) = (linear + weighted, angular + arm.cross(weighted));
        }
        let spin = Vec3A::from(self.inverse_inertia * Vec3::from(angular * self.per_total));
        let mean = linear * self.per_total;
        for &(slot, weight, arm) in &self.members {
            let parting = Vec3A::from(velocities.get(slot)) - mean - spin.cross(arm);
            impulses.set(slot, impulses.get(slot) + Vec3::from(parting * weight));
        }
    }
}
