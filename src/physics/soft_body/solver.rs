//! One linearised backward Euler step, after Baraff and Witkin, "Large Steps in Cloth Simulation" (1998).
//!
//! Conjugate gradients solve `(inertia + dt² stiffness) change = impulse` without forming the matrix. The
//! preconditioner is the inertia alone, so that in free flight every iterate keeps the momentum, however early the
//! iteration stops. Contacts are constraints, which filter the search as in that paper.

use fearless_simd::{dispatch, prelude::*};
use glam::{Quat, Vec3};

use super::Lattice;
use super::arrays::{Lanes, Scalars, Vectors};
use super::barrier::TightCorner;
use super::elasticity::Elasticity;
use super::packing::Packing;
use super::particles::Particles;
use super::springs::Springs;
use crate::physics::contact::Manifold;
use crate::physics::simd::{self, Wide, total};

/// A soft body gets this many iterations. A stiff one gets more, with the root of its condition number.
const LEAST_ITERATIONS: usize = 8;
const ITERATIONS_PER_ROOT_CONDITION: f32 = 1.5;
/// The iteration ends when the residual has fallen to this share of its start,
const TOLERANCE: f32 = 0.01;
/// or to this speed, which is rounding error.
const NEGLIGIBLE_SPEED: f32 = 1e-6;

/// How a substep gets from forces to velocities, and from those to positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Integrator {
    /// The forces at the end of the substep give the new velocities, and those move the particles.
    Implicit,
    /// The forces at its start give the new velocities, and those move the particles.
    Symplectic,
    /// The forces at its start give the new velocities, but the old ones move the particles.
    Explicit,
}

#[derive(Debug)]
pub(super) struct Solver {
    packing: Packing,
    elasticity: Elasticity,
    positions: Vectors,
    /// Each particle's mass plus the drag of friction on it, and one over that.
    inertia: Scalars,
    mobility: Scalars,
    /// For each particle, the symmetric matrix that projects onto the directions in which no contact holds it: its
    /// diagonal, and then its YZ, ZX and XY entries.
    freedom: [Vectors; 2],
    change: Vectors,
    residual: Vectors,
    /// The guessed velocities at first, and then the direction of the search.
    direction: Vectors,
    response: Vectors,
}

impl Solver {
    pub(super) fn new(lattice: &Lattice, springs: &Springs) -> Self {
        let packing = &lattice.packing;
        let mut solver = Self {
            packing: packing.clone(),
            elasticity: Elasticity::new(lattice, springs),
            positions: packing.vectors(),
            inertia: packing.scalars(),
            mobility: packing.scalars(),
            freedom: [packing.vectors(), packing.vectors()],
            change: packing.vectors(),
            residual: packing.vectors(),
            direction: packing.vectors(),
            response: packing.vectors(),
        };
        lattice.masses.iter().enumerate().for_each(|(particle, &mass)| solver.release(particle, mass));
        solver
    }

    /// Sets a particle's row: the velocity from which its change is measured, and what acts on it apart from
    /// elasticity if it moves so.
    #[inline]
    pub(super) fn set(&mut self, particle: usize, position: Vec3, guess: Vec3, impulse: Vec3) {
        let slot = self.packing.slot(particle);
        self.positions.set(slot, position);
        self.direction.set(slot, guess);
        self.residual.set(slot, impulse);
    }

    /// Keeps a particle's velocity as guessed along the normals of its contacts, until it is released.
    #[inline]
    pub(super) fn hold(&mut self, particle: usize, inertia: f32, contacts: &Manifold) {
        let [x, y, z] = Vec3::AXES.map(|axis| contacts.free_part(axis));
        self.constrain(particle, inertia, [Vec3::new(x.x, y.y, z.z), Vec3::new(y.z, z.x, x.y)]);
    }

    #[inline]
    pub(super) fn release(&mut self, particle: usize, mass: f32) {
        self.constrain(particle, mass, [Vec3::ONE, Vec3::ZERO]);
    }

    #[inline]
    fn constrain(&mut self, particle: usize, inertia: f32, [diagonal, rest]: [Vec3; 2]) {
        let slot = self.packing.slot(particle);
        (self.inertia[slot], self.mobility[slot]) = (inertia, inertia.recip());
        self.freedom[0].set(slot, diagonal);
        self.freedom[1].set(slot, rest);
    }

    /// How far a particle's new velocity is from the guess.
    #[inline]
    pub(super) fn change(&self, particle: usize) -> Vec3 {
        self.change.get(self.packing.slot(particle))
    }

    /// The impulse on a particle that the solution leaves unexplained. Its contacts supply the opposite.
    #[inline]
    pub(super) fn residual(&self, particle: usize) -> Vec3 {
        self.residual.get(self.packing.slot(particle))
    }

    /// The sum of those impulses. It is not zero where the rows push the body as a whole, and the iteration stopped early.
    pub(super) fn total_residual(&self) -> Vec3 {
        self.residual.total()
    }

    /// Adds the pulls of the joints and of the posture to the rows. `rotations` has that of each.
    pub(super) fn pull_clusters(&mut self, springs: &Springs, particles: &Particles, rotations: &mut [Quat], dt: f32) {
        for ((joint, tangent), rotation) in springs.joints.iter().zip(&mut self.elasticity.joints).zip(&mut *rotations)
        {
            let fit = joint.fit(particles, rotation);
            joint.pull(&fit, particles, dt, &mut self.residual);
            joint.linearise(&fit, particles, dt, tangent);
        }
        // The posture is soft enough to be explicit, and a tangent over every particle would double the cost of a step.
        if let Some((posture, rotation)) = springs.posture.as_ref().zip(rotations.last_mut()) {
            posture.pull(
                &posture.fit(particles, rotation),
                particles,
                dt * posture.stable_share(dt),
                &mut self.residual,
            );
        }
    }

    /// Solves for the rows that were set since the last call, which must be all of them.
    pub(super) fn solve(
        &mut self,
        springs: &Springs,
        tight_corners: impl Iterator<Item = TightCorner>,
        integrator: Integrator,
        dt: f32,
    ) {
        self.elasticity.tight_corners.clear();
        self.elasticity.tight_corners.extend(tight_corners);
        dispatch!(simd::level(), simd => {
            self.elasticity.linearise(simd, springs, &self.positions, dt, &mut self.residual);
            match integrator {
                Integrator::Implicit => self.iterate(simd, springs, dt),
                Integrator::Symplectic | Integrator::Explicit => self.divide_by_inertia(simd),
            }
        });
    }

    /// Without the stiffness, each particle's row stands alone.
    #[inline(always)]
    fn divide_by_inertia<S: Simd>(&mut self, simd: S) {
        for slot in self.packing.runs() {
            let residual = self.residual.load(simd, slot);
            let free = self.free_part(simd, slot, residual);
            self.change.store(slot, free * self.mobility.load(simd, slot));
            self.residual.store(slot, residual - free);
        }
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, springs: &Springs, dt: f32) {
        let root_condition = dt * springs.top_frequency_squared.sqrt();
        let iterations = LEAST_ITERATIONS.max((ITERATIONS_PER_ROOT_CONDITION * root_condition) as usize);
        let (mut error, mut goal) = (0.0, 0.0);
        // The first round only accounts for the guess. Sharing the loop keeps one copy of the inlined kernels.
        for round in 0..=iterations {
            self.elasticity.resist(simd, springs, &self.direction, &mut self.response);
            let previous = error;
            if round == 0 {
                error = self.advance(simd, 1.0);
                goal = (error * TOLERANCE * TOLERANCE).max(NEGLIGIBLE_SPEED * NEGLIGIBLE_SPEED);
                for slot in self.packing.runs() {
                    self.change.store(slot, Wide::zero(simd));
                }
            } else {
                let curvature = self.add_inertia(simd);
                error = self.advance(simd, if curvature > 0.0 { error / curvature } else { 0.0 });
            }
            if error <= goal {
                break;
            }
            self.turn(simd, if round == 0 { 0.0 } else { error / previous });
        }
    }

    /// Completes the response to the direction, and returns their product.
    #[inline(always)]
    fn add_inertia<S: Simd>(&mut self, simd: S) -> f32 {
        let mut curvature = Lanes::splat(simd, 0.0);
        for slot in self.packing.runs() {
            let direction = self.direction.load(simd, slot);
            let response = self.response.load(simd, slot) + direction * self.inertia.load(simd, slot);
            self.response.store(slot, response);
            curvature += direction.dot(response);
        }
        total(curvature)
    }

    /// Moves along the direction, and returns the squared error that remains.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, distance: f32) -> f32 {
        let (distance, mut error) = (Lanes::splat(simd, distance), Lanes::splat(simd, 0.0));
        for slot in self.packing.runs() {
            self.change.add(simd, slot, self.direction.load(simd, slot) * distance);
            let residual = self.residual.load(simd, slot) - self.response.load(simd, slot) * distance;
            self.residual.store(slot, residual);
            error += self.free_part(simd, slot, residual).length_squared() * self.mobility.load(simd, slot);
        }
        total(error)
    }

    #[inline(always)]
    fn free_part<S: Simd>(&self, simd: S, slot: usize, vector: Wide<S>) -> Wide<S> {
        let (diagonal, rest) = (self.freedom[0].load(simd, slot), self.freedom[1].load(simd, slot));
        Wide {
            x: Wide { x: diagonal.x, y: rest.z, z: rest.y }.dot(vector),
            y: Wide { x: rest.z, y: diagonal.y, z: rest.x }.dot(vector),
            z: Wide { x: rest.y, y: rest.x, z: diagonal.z }.dot(vector),
        }
    }

    /// Picks the next direction, keeping the share `kept` of the last.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, kept: f32) {
        let kept = Lanes::splat(simd, kept);
        for slot in self.packing.runs() {
            let downhill = self.free_part(simd, slot, self.residual.load(simd, slot)) * self.mobility.load(simd, slot);
            self.direction.store(slot, downhill + self.direction.load(simd, slot) * kept);
        }
    }
}
